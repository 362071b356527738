import json
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from peers.process import wait_for

from maskgcrl.cli.main import main
from maskgcrl.core.schema import preset_names
from maskgcrl.evaluation.sweep.experiment import load_experiment
from maskgcrl.evaluation.sweep.runner import plan_jobs
from maskgcrl.learning.run_folder import read_episodes

SHORT = """
tasks: [franka-reach]
seeds: 1
settings: {steps: 64, warmup: 99999, episode_steps: 2, trials: 2, checkpoint_seconds: 0.1}
"""


def experiment(folder, text):
    (path := folder / "my test.yaml").write_text(text)
    return str(path)


def start_sweep(*words):
    command = [sys.executable, "-m", "maskgcrl", "sweep", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def wait_for_episodes(run):
    wait_for(lambda: (run / "episodes.csv").exists() and read_episodes(run), 90)


def assert_each_episode_once(run, steps):
    rows = read_episodes(run)
    assert len({row["episode"] for row in rows}) == len(rows)
    assert steps - 32 <= int(rows[-1]["total_steps"]) < steps + 32
    assert (run / "results.json").exists()


def test_a_failure_stops_no_other_run_and_a_second_sweep_redoes_only_it(tmp_path, capsys):
    (tmp_path / "things.yaml").write_text("cube: {color: red, mesh: absent.stl}")
    variants = "variants: {bad: {object_file: things.yaml}, Plain é: {geometry: true}}"
    words = ["sweep", experiment(tmp_path, SHORT + variants), "--out", str(tmp_path / "a b")]
    good = tmp_path / "a b/franka-reach/plain-é/seed-0"
    good.mkdir(parents=True)
    (tmp_path / "a b/maskgcrl-sweep").mkdir()
    (good / ".partial-settings.yaml").touch()
    assert main(words) == 1
    output = capsys.readouterr()
    assert "bad, seed 0 failed" in output.err
    assert str(tmp_path / "absent.stl") in output.err
    assert "Plain é, seed 0: train 0.0%, unseen 0.0%" in output.out
    before = {path: path.stat().st_mtime_ns for path in good.rglob("*")}

    assert main(words) == 1
    assert "2 runs, 1 to do" in capsys.readouterr().out
    assert main([*words, "--discount", "0.5"]) == 1
    assert "was trained with discount 0.92, not 0.5" in capsys.readouterr().err
    assert before == {path: path.stat().st_mtime_ns for path in good.rglob("*")}


def test_more_trials_need_no_checkpoint(tmp_path, capsys):
    words = ["sweep", experiment(tmp_path, SHORT), "--out", str(tmp_path / "out")]
    run = tmp_path / "out/franka-reach/default/seed-0"
    assert main(words) == 0
    shutil.rmtree(run / "checkpoint")
    trained_at = (run / "policy.safetensors").stat().st_mtime_ns
    assert main([*words, "--trials", "3"]) == 0
    assert json.loads((run / "results.json").read_text())["train"]["trials"] == 3
    assert (run / "policy.safetensors").stat().st_mtime_ns == trained_at
    assert main([*words, "--trials", "3"]) == 0
    assert "1 runs, 0 to do" in capsys.readouterr().out


def test_ctrl_c_saves_and_the_sweep_goes_on_from_there(tmp_path):
    words = experiment(tmp_path, SHORT), "--out", tmp_path / "out", "--workers", 1, "--seeds", 2
    run = tmp_path / "out/franka-reach/default/seed-0"
    with start_sweep(*words, "--steps", 10**6) as sweep:
        wait_for_episodes(run)
        sweep.send_signal(signal.SIGINT)
        assert "The same command goes on" in sweep.communicate()[0]
    assert sweep.returncode == 130
    assert not run.with_name("seed-1").exists()
    first = read_episodes(run)
    steps = int(first[-1]["total_steps"]) + 100
    assert main(["sweep", *map(str, words[:3]), "--steps", str(steps)]) == 0
    assert read_episodes(run)[: len(first)] == first
    assert_each_episode_once(run, steps)


def test_a_cluster_finishes_the_run_of_a_worker_that_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    run = tmp_path / "out/franka-reach/default/seed-0"
    with distributed.LocalCluster(n_workers=0, **local) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        workers = [psutil.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            # Some seconds' worth, so that the run cannot end before the kill.
            words = experiment(tmp_path, SHORT), "--out", tmp_path / "out", "--steps", 9600
            with start_sweep(*words, "--scheduler", address) as sweep:
                wait_for_episodes(run)
                next(worker for worker in workers if worker.children()).kill()
                assert "[1/1] franka-reach, default, seed 0: train" in sweep.communicate()[0]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert sweep.returncode == 0
    log = run.with_suffix(".log").read_text()
    assert "Saved at step" in log
    assert log.count("--resume\n") == 1
    assert_each_episode_once(run, 9600)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("tasks: [franka-reach]\nseed: 2", [], "Did you mean 'seeds'"),
        ("seeds: 2", [], "tasks: is required"),
        ("tasks: 5", [], "tasks: Input should be"),
        ("tasks: franka", [], "Unknown task 'franka'"),
        (SHORT + "variants: {a: {rewrd: mask}}", [], "a: Unknown setting 'rewrd'. Did you mean"),
        (SHORT + "variants: {a: {seed: 1}}", [], "the sweep sets each run's seed"),
        (SHORT + "variants: {a b: {}, A/b: {}}", [], "would share a folder"),
        (SHORT + "variants: {..: {}}", [], "needs a short name"),
        (SHORT + "variants: {a: {}, b: {goal: clip, agent: mask}}", [], "b: The mask agent sees"),
        (SHORT + "variants: {a: {goal: position}}", ["--goal", "mask"], "'a' sets goal"),
        (SHORT, ["--seeds", "10001"], "the limit is 10,000"),
        (SHORT, ["--trials", "0"], "nothing to compare"),
        (SHORT, ["--out", "."], "holds no sweep"),
    ],
)
def test_mistakes_are_named_before_any_run(tmp_path, monkeypatch, capsys, text, flags, message):
    monkeypatch.chdir(tmp_path)
    assert main(["sweep", experiment(tmp_path, text), "--out", "out", *flags]) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["my test.yaml"]


@pytest.mark.parametrize("name", preset_names("experiment"))
def test_a_shipped_experiment_plans_distinct_runs(tmp_path, name):
    jobs = plan_jobs(load_experiment(name)[1], tmp_path)
    assert len({str(job.resolved) for job in jobs}) == len(jobs) >= 3
