"""The learner in a process of its own."""

import multiprocessing
import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from peers.process import wait_for

from maskgcrl.core import runs, stored
from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import layouts
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.remote import RemoteLearner
from maskgcrl.learning.replay import Step


def start(folder, **settings):
    plan = make_plan({"out": folder, "warmup": 20, "batch": 16, **settings}, one_robot=True)
    learner = RemoteLearner(plan, paced=False)
    (child,) = (x for x in multiprocessing.active_children() if x.name == "learner")
    return plan, learner, child


def feed(plan, learner, steps):
    blank = {key: np.zeros((1, *x.shape), x.dtype) for key, x in layouts(plan.task).items()}
    for number in range(steps + 1):
        flags = np.array([False]), np.array([number == 0]), np.array([False])
        learner.add(Step(blank, learner.act(blank), np.zeros(1), *flags))
        learner.learn()


def test_it_outlives_ctrl_c_and_saves_every_step(tmp_path):
    plan, learner, child = start(tmp_path)
    os.kill(child.pid, signal.SIGINT)
    feed(plan, learner, 100)
    learner.close()
    header = stored.read_header(tmp_path / runs.CHECKPOINT_FILE, "checkpoint")
    assert header["counters"]["steps"] == 100


def test_its_death_is_reported(tmp_path):
    _, learner, child = start(tmp_path)
    child.kill()
    with pytest.raises(UserError, match="learner process died"):
        wait_for(learner.learn)
    learner.close()


def test_its_death_in_the_middle_of_a_message_is_no_hang(tmp_path):
    plan, learner, child = start(tmp_path, width=256)
    feed(plan, learner, 2000)

    def is_half_written():
        """These weights are larger than a pipe, so they stay so until somebody reads them."""
        learner.learn()
        time.sleep(0.25)
        return any(
            "pipe_write" in x.read_text() for x in Path(f"/proc/{child.pid}").glob("task/*/wchan")
        )

    wait_for(is_half_written)
    child.kill()
    with pytest.raises(UserError, match="learner process died with code -9"):
        wait_for(learner.learn)
    learner.close()


def test_a_death_before_the_last_save_is_not_taken_for_a_save(tmp_path):
    _, learner, child = start(tmp_path)
    child.kill()
    with pytest.raises(UserError, match="learner process died"):
        learner.close()
