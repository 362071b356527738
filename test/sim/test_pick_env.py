import gymnasium
import numpy as np
import pytest

from maskgcrl.core.bearings import Sighter
from maskgcrl.core.errors import UserError
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.task import make_task
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.evaluation.training import train
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy

PICK = "maskgcrl/UR10ePick-v0"
SIX = ("apple", "green block", "donut", "duck", "banana", "egg")
OPEN, CLOSE = -1, 1
TOUCH = slice(-3, -1)


class Hand:
    """Steers the tool, pointing down, by the simulator's truth."""

    def __init__(self, target, **settings):
        self.env = gymnasium.make(PICK, targets=target, episode_steps=1000, **settings)
        self.env.reset(seed=1)
        self.scene = self.env.unwrapped.batch.scenes[0]
        self.kinematics, self.place = (
            Kinematics(self.scene.task.robot),
            self.scene.target_position(),
        )
        self.steps = []

    def pose(self, joints):
        axes = self.kinematics.camera(joints)[..., :3, [0, 2]].swapaxes(-1, -2)
        return np.concatenate([self.kinematics.tool(joints), *0.2 * np.moveaxis(axes, -2, 0)], -1)

    def go(self, up_m, gripper, steps):
        for _ in range(steps):
            joints = self.scene.joints()
            error = [*self.place[:2], self.place[2] + up_m, 0.2, 0, 0, 0, 0, -0.2] - self.pose(
                joints
            )
            jacobian = (self.pose(joints + 1e-5 * np.eye(6)) - self.pose(joints)).T / 1e-5
            velocity = np.linalg.pinv(jacobian) @ (5 * error)
            self.steps.append(self.env.step([*velocity / max(1, *abs(velocity)), gripper]))
            if self.steps[-1][2]:
                break
        return self.steps[-1]

    def grasp(self):
        self.go(0.12, OPEN, 60)
        self.go(0, OPEN, 25)
        return self.go(0, CLOSE, 8)


@pytest.mark.parametrize("target", SIX)
def test_friction_alone_lifts_each_target_and_the_mask_is_blank_while_held(target):
    hand = Hand(target)
    observation = hand.grasp()[0]
    assert observation["state"][TOUCH].tolist() == [1, 1]
    assert not observation["geometry"][:6].any()
    assert hand.scene.model.neq == 0
    assert hand.go(0.4, CLOSE, 60)[2]
    assert 0.3 <= hand.scene.target_position()[2] - hand.place[2] < 0.33


def test_an_object_that_is_let_go_falls_and_is_seen_again():
    hand = Hand("green block")
    hand.grasp()
    hand.go(0.1, CLOSE, 20)
    observation, _, success, *_ = hand.go(0.1, OPEN, 20)
    assert not success
    assert not observation["state"][TOUCH].any()
    assert observation["geometry"][5] == 1
    assert hand.scene.target_position()[2] == pytest.approx(hand.place[2], abs=0.005)


def test_closed_fingertips_pressed_on_the_target_are_no_touch():
    hand = Hand("green block")
    hand.go(0.12, CLOSE, 60)
    hand.go(0.02, CLOSE, 30)
    assert hand.scene.data.contact.dist.min() < -0.001
    assert not any(step[0]["state"][TOUCH].any() for step in hand.steps)


def test_by_default_any_hold_pays_more_than_any_approach():
    hand = Hand("apple")
    hand.grasp()
    held = [reward for seen, reward, *_ in hand.steps if seen["state"][TOUCH].all()]
    free = [reward for seen, reward, *_ in hand.steps if not seen["state"][TOUCH].all()]
    assert max(free) < min(held) <= max(held) < 0
    assert free[-1] > free[0] + 0.5


def test_the_papers_reward_is_eq_5():
    hand = Hand("apple", pick_reward="paper", reward="distance")
    hand.grasp()
    assert hand.steps[0][1] == pytest.approx(-1.1 - hand.steps[0][4]["distance_m"])
    held = [reward for seen, reward, *_ in hand.steps if seen["state"][TOUCH].all()]
    on_table = 1 - 3.3 * 0.3
    assert held[:2] == pytest.approx([-1.1 + 10 + on_table, -1.1 + 0.1 + on_table], abs=0.02)
    assert hand.go(0, OPEN, 5)[1] == pytest.approx(-1.1)
    hand.go(0, CLOSE, 8)
    assert hand.go(0.4, CLOSE, 60)[1] == pytest.approx(-1.1 + 0.1 + 1 + 10)


def test_the_six_targets_stand_among_two_to_four_of_the_others():
    env = gymnasium.make(PICK, seed=0)
    scene, counts = env.unwrapped.batch.scenes[0], set()
    for episode in range(36):
        target = env.reset()[1]["target"]
        there = {
            name for name in scene.task.objects if scene.data.body(f"object/{name}").xpos[0] < 5
        }
        assert there & set(SIX) == {target} == {SIX[episode % 6]}
        counts.add(len(there) - 1)
    assert counts == {2, 3, 4}
    assert len(scene.task.split("unseen")) == 14


@pytest.mark.parametrize("given", [{"lift": 0.2}, {"task": "ur10e-pick", "lift": 0}])
def test_lift_belongs_to_pick_up(given):
    with pytest.raises(UserError, match="lift must be"):
        make_task(given)


@pytest.mark.parametrize(
    ("goal", "reward"), [("mask", "mask"), ("mask", "distance"), ("position", "distance")]
)
def test_the_papers_three_variants_learn(tmp_path, goal, reward):
    tiny = {"task": "ur10e-pick", "steps": 64, "envs": 2, "warmup": 16, "batch": 8}
    plan = make_plan(tiny | {"goal": goal, "reward": reward, "out": tmp_path})
    assert train(plan) >= 64
    policy = Policy.load(tmp_path)
    seen = vector_env(policy.task, 1).reset()[0]
    assert ("geometry" in seen) == (goal == "mask")
    assert (policy.act(seen) != Policy(plan.task, plan.network).act(seen)).all()


def test_boxes_tell_which_way_a_banana_lies_and_its_middle_once_the_hand_hides_that():
    hand = Hand("banana")
    task, scene, first = hand.scene.task, hand.scene, True
    sighter = Sighter(task.robot, task.camera, 1)
    for up_m in [0.15] * 50 + [0.0] * 25:
        geometry = hand.go(up_m, OPEN, 1)[0]["geometry"][None, :6]
        sight = sighter(slice(None), np.array([first]), scene.joints()[None], geometry)
        first = False
    x, y, _ = scene.data.body("object/banana").xmat[::3] @ scene.camera_view.rotation
    assert sight.slope.item() == pytest.approx(2 * x * y, abs=0.3) and abs(x * y) > 0.3
    assert np.linalg.norm(sight.place_m[0] - scene.target_position()) < 0.02
