"""A camera policy sees a bag through the lens that the bag's CameraInfo describes."""

from contextlib import closing

import numpy as np
import pytest
from peers.bags import POLICY, crop_camera, save, sensors_only

from maskgcrl.bags.reader import Bag
from maskgcrl.core.errors import UserError
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.offline.recording import Recording
from maskgcrl.evaluation.offline.run import replay_bag
from maskgcrl.evaluation.offline.stretches import stretches

SETTINGS = {"prompt": "red apple"}


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    """Two frames at 65°, and the same at 47°, 4:3 and off-centre. Both show the whole target."""
    directory, rows = tmp_path_factory.mktemp("bags"), sensors_only()[:8]
    narrow_rows = crop_camera(rows, top=14, bottom=76, left=38, right=126)
    return save(directory / "wide", rows), save(directory / "narrow", narrow_rows)


def test_replay_gives_the_same_actions_through_either_lens(bags):
    wide, narrow = (replay_bag(bag, SETTINGS, ["servo"])[1].actions("policy1") for bag in bags)
    assert np.abs(wide).max() > 0.1
    np.testing.assert_allclose(narrow, wide, atol=0.02)
    with pytest.raises(UserError, match="needs a vertical field of view of 65°"):
        replay_bag(bags[1], SETTINGS, [str(POLICY)])


def test_prefill_gives_the_same_mask_angles_through_either_lens(bags):
    task = make_task({"task": "franka-reach", "targets": ["red apple"], "speed": 3.0})

    def read_geometry(path):
        with closing(Bag(path)) as bag:
            (steps,) = stretches(Recording(bag, {}, task), task, lost_steps=0)
        return [step.observation["geometry"] for step in steps]

    np.testing.assert_allclose(*map(read_geometry, bags), atol=0.03)
