import json
import pickle

import numpy as np
import pytest
from safetensors.numpy import save_file

from maskgcrl.core import stored
from maskgcrl.core.errors import UserError
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy


def saved(folder, **settings):
    plan = make_plan(settings)
    policy = Policy(plan.task, plan.network)
    for parameter in policy.network.parameters():
        parameter.data.normal_(std=0.1)
    policy.save(folder / "policy.safetensors", steps=0)
    return policy


@pytest.mark.parametrize("task", ["franka-reach", "create3-navigate"])
@pytest.mark.parametrize("agent", ["mask", "rgb-mask", "paper"])
def test_a_loaded_policy_acts_as_the_saved_one(tmp_path, task, agent):
    policy = saved(tmp_path, task=task, agent=agent, seed=3, speed=0.5)
    loaded = Policy.load(tmp_path)
    observation, _ = vector_env(policy.task, 2).reset()
    np.testing.assert_array_equal(loaded.act(observation), policy.act(observation))
    assert loaded.task.model_dump() == policy.task.model_dump()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"robot": "fr3"}, "robot panda, not fr3"),
        ({"speed": 0.275}, "speed 1.0, not 0.275"),
        ({"period": 0.05}, "period 0.04, not 0.05"),
        ({"fovy": 58}, "fovy 65.0, not 58"),
        ({"image_width": 120}, "image_width 160, not 120"),
        ({"mask_shape": "silhouette"}, "mask_shape box, not silhouette"),
        ({"task": "ur10e-reach"}, "task franka-reach, not ur10e-reach"),
    ],
)
def test_another_setting_is_refused_by_name(tmp_path, change, message):
    saved(tmp_path, action="joints")
    with pytest.raises(UserError, match=message):
        Policy.load(tmp_path, change)


def test_another_seed_keeps_the_held_out_objects(tmp_path):
    assert saved(tmp_path, seed=1).task.held_out == Policy.load(tmp_path, {"seed": 2}).task.held_out


def test_files_that_are_no_policy_are_named(tmp_path):
    saved(tmp_path)
    path = tmp_path / "policy.safetensors"
    whole, (header, weights) = path.read_bytes(), stored.read(path, "policy")

    def rewrite(weights, **changes):
        save_file(weights, path, {"maskgcrl": json.dumps(header | changes)})

    damages = {
        "Cannot read": lambda: path.write_bytes(whole[:-100]),
        "Cannot read the policy": lambda: path.write_bytes(pickle.dumps({"weights": 1})),
        "not a maskgcrl policy": lambda: save_file(weights, path),
        "format version 3": lambda: rewrite(weights, format_version=3),
        "not finite": lambda: rewrite(
            {k: x * np.nan for k, x in weights.items()}, format_version=1
        ),
        "damaged: Error": lambda: rewrite(dict(list(weights.items())[1:]), format_version=1),
        "no policy at": path.unlink,
    }
    for message, damage in damages.items():
        damage()
        with pytest.raises(UserError, match=message):
            Policy.load(tmp_path)


def test_any_flipped_bit_is_refused(tmp_path):
    saved(tmp_path)
    path, rng = tmp_path / "policy.safetensors", np.random.default_rng(0)
    original = path.read_bytes()
    header_size = 8 + int.from_bytes(original[:8], "little")
    for index in [*rng.integers(header_size, size=150), *rng.integers(len(original), size=20)]:
        damaged = bytearray(original)
        damaged[index] ^= 1 << rng.integers(8)
        path.write_bytes(damaged)
        with pytest.raises(UserError):
            Policy.load(tmp_path)
