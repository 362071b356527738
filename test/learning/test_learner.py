import random
import resource
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from peers.gpu import DEVICES, requires_gpu
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from maskgcrl.core import stored
from maskgcrl.core.errors import UserError
from maskgcrl.core.runs import CHECKPOINT_FILE
from maskgcrl.core.schema import read_yaml
from maskgcrl.evaluation.training import train
from maskgcrl.learning.learner import LocalLearner
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy, weights_of
from maskgcrl.learning.run_folder import read_episodes

SHORT = {"steps": 600, "warmup": 200, "episode_steps": 20}


def run(folder, should_stop=lambda _: False, **settings):
    """The learner as it was at its last step."""
    seen = []
    train(make_plan({"out": folder, **settings}), lambda x: seen.append(x) or should_stop(x))
    return seen[-1]


def saved_steps(folder):
    return stored.read_header(folder / CHECKPOINT_FILE, "checkpoint")["counters"]["steps"]


def test_the_same_seed_gives_the_same_run(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(tmp_path / name, seed=seed, **SHORT)
    a, b, c = ((tmp_path / name / "policy.safetensors").read_bytes() for name in "abc")
    assert a == b != c


def test_a_run_folder_holds_its_settings_episodes_and_events(tmp_path):
    learner = run(tmp_path, **SHORT | {"steps": 1200})
    rows, events = read_episodes(tmp_path), EventAccumulator(str(tmp_path)).Reload()
    assert len(rows) == learner.counters.episodes > 20
    returns = [event.value for event in events.Scalars("episode/return")]
    assert returns == pytest.approx([float(row["return"]) for row in rows], abs=1e-3)
    assert events.Scalars("sac/critic_loss")
    again = make_plan(read_yaml(tmp_path / "settings.yaml"))
    assert again.settings() == learner.plan.settings()


@pytest.mark.parametrize(
    "settings",
    [
        {"replay": 1000, "steps": 2000, "checkpoint_seconds": 0.05},
        {"goal": "target-image", "batch": 8, "device": "cpu"},
        pytest.param({"goal": "target-image", "batch": 8, "device": "cuda"}, marks=requires_gpu),
        pytest.param({"device": "cuda"}, marks=requires_gpu),
    ],
)
def test_resuming_restores_networks_optimisers_replay_and_counters(tmp_path, settings):
    before = run(tmp_path, **SHORT | settings)
    after = LocalLearner(make_plan({"out": tmp_path, "resume": True}))
    after.close()
    torch.testing.assert_close(after.sac.state(), before.sac.state(), atol=0, rtol=0)
    assert after.sac.updates == before.sac.updates > 0
    assert (after.counters.steps, after.counters.episodes) == (
        before.counters.steps,
        before.counters.episodes,
    )
    batches = [vars(x.replay.sample(500, np.random.default_rng(0))) for x in (after, before)]
    torch.testing.assert_close(*batches, atol=0, rtol=0)

    longer = run(tmp_path, resume=True, steps=before.counters.steps + 400)
    episodes = [row["episode"] for row in read_episodes(tmp_path)]
    assert len(set(episodes)) == len(episodes) == longer.counters.episodes
    assert longer.sac.updates > before.sac.updates


def test_a_run_folder_is_never_overwritten_shared_or_resumed_as_something_else(tmp_path):
    def meanwhile(_):
        with pytest.raises(UserError, match="Another run is using"):
            LocalLearner(make_plan({"out": tmp_path, "resume": True}))
        return True

    run(tmp_path, lambda learner: learner.counters.steps > 400 and meanwhile(learner), **SHORT)
    with pytest.raises(UserError, match="never overwritten"):
        make_plan({"out": tmp_path})
    with pytest.raises(UserError, match="reward mask, not sparse"):
        make_plan({"out": tmp_path, "resume": True, "reward": "sparse"})
    with pytest.raises(UserError, match="no run to resume"):
        make_plan({"out": tmp_path / "other", "resume": True})


def test_a_kill_at_any_moment_leaves_a_run_that_resumes(tmp_path):
    command = [sys.executable, "-m", "maskgcrl", "train", "franka-reach", "--out", tmp_path]
    command += ["--checkpoint-seconds", "0.001", "--replay", "1000", "--steps", "1000000"]
    rng, steps = random.Random(0), 0
    for attempt in range(4):
        process = subprocess.Popen(command + ["--resume"] * (attempt > 0))
        while not (tmp_path / CHECKPOINT_FILE).exists() or saved_steps(tmp_path) < steps + 400:
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        process.wait()
        steps = saved_steps(tmp_path)
        Policy.load(tmp_path)
    learner = run(tmp_path, resume=True, steps=steps + 100)
    assert len(read_episodes(tmp_path)) == learner.counters.episodes
    assert not list(tmp_path.rglob(".partial*"))


def test_a_write_that_fails_stops_the_run_and_keeps_the_checkpoint(tmp_path):
    run(tmp_path, **SHORT)
    checkpoint = (tmp_path / CHECKPOINT_FILE).read_bytes()
    command = [sys.executable, "-m", "maskgcrl", "train", "franka-reach", "--resume"]
    result = subprocess.run(
        [*command, "--out", tmp_path, "--steps", "100000"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr
    assert (tmp_path / CHECKPOINT_FILE).read_bytes() == checkpoint
    assert run(tmp_path, resume=True, steps=800).counters.steps > 700


def test_a_nan_stops_the_run_with_the_last_good_checkpoint(tmp_path):
    def poison(learner):
        # On a slow disk the first checkpoint might still be the only one.
        if 300 < learner.counters.steps < 350:
            learner.save()
        if learner.counters.steps > 500:
            learner.sac.state()["critics"][0] = np.nan

    with pytest.raises(UserError, match="NaN at step"):
        run(tmp_path, poison, **SHORT | {"steps": 2000, "checkpoint_seconds": 0.001})
    assert 200 < saved_steps(tmp_path) < 560
    assert run(tmp_path, resume=True, steps=900).sac.is_finite()


@pytest.mark.parametrize("agent", ["mask", "rgb-mask"])
def test_fine_tuning_starts_from_the_policy_and_holds_it_while_the_critics_catch_up(
    tmp_path, agent
):
    run(tmp_path / "first", **SHORT, agent=agent, speed=0.5)
    tuned = run(tmp_path / "second", policy=tmp_path / "first", **SHORT)
    assert tuned.plan.task.settings.speed == 0.5
    policies = (weights_of(Policy.load(tmp_path / name).network) for name in ("first", "second"))
    np.testing.assert_equal(*policies)


@requires_gpu
def test_a_run_resumes_on_another_device(tmp_path):
    run(tmp_path, **SHORT, agent="rgb-mask", device="cuda")
    for steps, device in ((700, "cpu"), (800, "cuda")):
        learner = run(tmp_path, resume=True, steps=steps, device=device)
        assert learner.sac.device.type == device
        assert learner.sac.updates > (steps - 250) // 4 and learner.sac.is_finite()


@requires_gpu
def test_the_sets_agent_learns_on_a_gpu(tmp_path):
    learner = run(tmp_path, task="tray-sort", steps=400, warmup=200, device="cuda")
    assert learner.sac.updates > 0 and learner.sac.is_finite()


@pytest.mark.parametrize("device", DEVICES)
def test_asynchronous_updates_keep_pace_and_are_saved(tmp_path, device):
    agent = "rgb-mask" if device == "cuda" else "mask"
    run(tmp_path, asynchronous=True, updates_per_step=1, agent=agent, device=device, **SHORT)
    assert saved_steps(tmp_path) >= 600
    assert stored.read_header(tmp_path / CHECKPOINT_FILE, "checkpoint")["updates"] > 300
