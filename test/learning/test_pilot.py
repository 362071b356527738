"""What a learner hears of a robot whose frames are late, missing or never vouched for."""

from dataclasses import replace

import numpy as np
import pytest

from maskgcrl.core.episodes import Outcome
from maskgcrl.core.feeling import grasp_of
from maskgcrl.core.picking import HIDDEN_STEPS
from maskgcrl.core.task import make_task
from maskgcrl.learning.pilot import Instant, Pilot
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.settings import NetworkSettings

MS = 10**6
TASK = make_task({"episode_steps": 6, "action": "joints"})


class Listener:
    def __init__(self):
        self.steps, self.outcomes = [], []
        self.add, self.record = self.steps.append, self.outcomes.append

    def act(self, observation):
        return np.full((1, 7), 0.5, np.float32)

    def learn(self):
        pass

    def transitions(self):
        """The stamps, in ms, of the instants that a transition leads to."""
        return [step.reward[0] for step in self.steps if not step.first[0]]


def instant(stamp_ms, success=False, visible=True):
    """Its reward is its stamp, which tells the steps apart."""
    mask = np.zeros((90, 160), np.uint8)
    mask[40:50, 70:90] = 255 * visible
    return Instant(stamp_ms * MS, mask, float(stamp_ms), success, TASK.robot.home, None)


def fly(pilot, *stamps_ms):
    return [pilot.step(instant(stamp)) for stamp in stamps_ms][-1]


@pytest.fixture
def learner():
    return Listener()


@pytest.fixture
def pilot(learner):
    return Pilot(TASK, learner)


def test_steps_after_the_driver_last_vouched_are_dropped_with_their_episode(pilot, learner):
    fly(pilot, 1000, 1040, 1080)
    assert pilot.step(instant(1120, success=True)).success
    pilot.confirm(1050 * MS)
    pilot.begin(1, "apple")
    fly(pilot, 1160, 1200)
    pilot.confirm(2000 * MS)
    assert learner.transitions() == [1040, 1200]
    assert not learner.outcomes


def test_no_transition_spans_a_gap_or_a_rest(pilot, learner):
    fly(pilot, 1000, 1040, 1140, 1180)
    pilot.interrupt()
    outcome = fly(pilot, 1220, 1260, 1300)
    pilot.confirm(2000 * MS)
    assert learner.transitions() == [1040, 1180, 1260, 1300]
    assert isinstance(outcome, Outcome)
    assert learner.outcomes == [outcome]


@pytest.mark.parametrize("fps", [25, 30, 60, 90])
def test_any_camera_gives_25_steps_a_second(learner, fps):
    pilot = Pilot(make_task({"episode_steps": 1000, "action": "joints"}), learner)
    jitter_ms = np.random.default_rng(0).integers(-2, 3, 10 * fps)
    for stamp in (np.arange(10 * fps) * 1000 // fps + 1000 + jitter_ms).tolist():
        if pilot.is_due(stamp * MS):
            pilot.step(instant(stamp))
    pilot.confirm(10**12)
    assert len(learner.steps) == pytest.approx(250, abs=1)
    assert len(learner.transitions()) == len(learner.steps) - 1


def test_a_deployed_arm_rests_while_it_sees_no_target():
    pilot = Pilot(TASK, Policy(TASK, NetworkSettings()))
    assert pilot.step(instant(1000)).any()
    assert not pilot.step(instant(1040, visible=False)).any()


def test_a_deployed_pick_up_goes_on_briefly_while_its_hand_hides_the_target():
    task, free = make_task({"task": "ur10e-pick"}), grasp_of(0, 0, 1, 0)
    pilot = Pilot(task, Policy(task, NetworkSettings()))

    def moves(step, visible):
        seen = replace(instant(40 * step, visible=visible), joints=task.robot.home, grasp=free)
        return bool(pilot.step(seen).any())

    moving = [moves(step, visible=step == 1) for step in range(HIDDEN_STEPS + 2)]
    assert moving == [False, *[True] * HIDDEN_STEPS, False]


def test_an_outcome_names_the_target_that_a_new_prompt_chose(pilot):
    pilot.begin(0, "apple")
    fly(pilot, 1000)
    pilot.retarget("cup")
    assert pilot.step(instant(1040, success=True)).target == "cup"
