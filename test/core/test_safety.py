from itertools import repeat

import numpy as np
import pytest
from peers.bench import ARMS, OPEN_BOX, PAPER_BOX, Bench, arm_task, commands

from maskgcrl.core.robots import load_robot
from maskgcrl.core.safety import safety_filter

PERIOD_S = 0.04


def run(bench, speed, source, seconds, period_s=PERIOD_S):
    """Drive as the environments do, holding every command to the arm's speed and acceleration."""
    guard = safety_filter(bench.arm, speed, period_s)
    top = np.minimum([joint.speed_rad_s for joint in bench.arm.joints], speed)
    velocity, travel = np.zeros((1, bench.count)), np.zeros(bench.count)
    for _ in range(round(seconds / period_s)):
        previous, velocity = velocity, guard(next(source)[None], velocity, bench.joints()[None])
        assert (abs(velocity) <= top + 1e-9).all()
        assert (abs(velocity - previous) <= bench.acceleration * period_s + 1e-9).all()
        bench.move(velocity[0])
        bench.advance(period_s)
        bench.judge()
        travel += abs(velocity[0]) * period_s
    return travel


def steer(bench, tool_velocity):
    while True:
        yield bench.resolve(tool_velocity())


@pytest.mark.parametrize("box", [None, OPEN_BOX], ids=["own box", "open box"])
@pytest.mark.parametrize("speed", [1.0, 3.0])
@pytest.mark.parametrize("robot", ARMS)
def test_hostile_commands_break_no_limit(robot, speed, box):
    bench = Bench(arm_task(robot, speed, box))
    source = commands(bench.arm, np.random.default_rng(1), bench.joints, PERIOD_S)
    run(bench, speed, source, 60)
    assert min(bench.least.values()) > 0, bench.least
    assert min(bench.least.values()) < 0.02, "the commands never came near a limit"


@pytest.mark.parametrize("period_s", [0.01, 0.08])
def test_the_shortest_and_longest_periods_break_no_limit(period_s):
    bench = Bench(arm_task("panda", 3.0, PAPER_BOX))
    source = commands(bench.arm, np.random.default_rng(2), bench.joints, period_s)
    run(bench, 3.0, source, 1500 * period_s, period_s)
    assert min(bench.least.values()) > 0, bench.least


@pytest.mark.parametrize("robot", ARMS)
def test_each_joint_pushed_both_ways_stays_in_range(robot):
    for push in np.vstack([sign * np.eye(len(load_robot(robot).joints)) for sign in (3, -3)]):
        bench = Bench(arm_task(robot, 3.0, OPEN_BOX))
        run(bench, 3.0, repeat(push), 3.5)
        assert min(bench.least.values()) > 0, (push, bench.least)


@pytest.mark.parametrize(
    ("robot", "box"), [("panda", PAPER_BOX), ("fr3", OPEN_BOX), ("ur10e", None)]
)
def test_scraping_along_the_floor_neither_sinks_nor_sticks(robot, box):
    bench = Bench(arm_task(robot, 1.0, box))
    ahead = bench.tool() * [1, 1, 0] / np.linalg.norm(bench.tool()[:2])
    side, start, sweeps = np.cross([0, 0, 1], ahead), bench.tool() + 0.15 * ahead, []

    def to_and_fro():
        offset = bench.tool() - start
        if offset @ side * (-1) ** len(sweeps) > 0.15:
            sweeps.append(offset)
        return 0.3 * (-1) ** len(sweeps) * side - [0, 0, 0.3] - 2 * (offset @ ahead) * ahead

    run(bench, 1.0, steer(bench, to_and_fro), 60)
    assert 0 < min(bench.least["box"], bench.least["table"]) < 0.025
    assert len(sweeps) > 40, "unhindered, a sweep takes about a second"


@pytest.mark.parametrize("robot", ARMS)
@pytest.mark.parametrize("stop", [0.0, np.nan, np.inf])
def test_a_stop_only_ever_slows_the_arm_wherever_it_is(robot, stop):
    arm, rng = arm_task(robot).robot, np.random.default_rng(0)
    low, high = arm.joint_limits_rad
    joints = rng.uniform(low, high, (200, len(low)))
    guard, velocity = safety_filter(arm, 1.0, PERIOD_S), rng.uniform(-1, 1, joints.shape)
    for _ in range(8):
        previous, velocity = velocity, guard(np.full_like(joints, stop), velocity, joints)
        assert (abs(velocity) <= abs(previous)).all() and (velocity * previous >= 0).all()
    assert not velocity.any()


def test_unknown_joint_positions_allow_no_motion():
    guard = safety_filter(load_robot("panda"), 1.0, PERIOD_S)
    assert not guard(np.ones((1, 7)), np.zeros((1, 7)), np.full((1, 7), np.nan)).any()


def test_a_safe_command_passes_unchanged():
    arm, wanted = load_robot("panda"), np.linspace(-0.2, 0.2, 7)[None]
    assert (safety_filter(arm, 1.0, PERIOD_S)(wanted, 0 * wanted, arm.home[None]) == wanted).all()


def test_robots_in_a_batch_do_not_affect_each_other():
    arm, rng = arm_task("panda", 1.0, PAPER_BOX).robot, np.random.default_rng(0)
    wanted, previous = rng.uniform(-1, 1, (2, 64, 7))
    joints = arm.home + rng.uniform(-0.3, 0.3, (64, 7))
    guard = safety_filter(arm, 1.0, PERIOD_S)
    alone = [guard(wanted[[i]], previous[[i]], joints[[i]])[0] for i in range(64)]
    np.testing.assert_allclose(guard(wanted, previous, joints), alone, atol=1e-8)


def test_an_arm_outside_its_box_goes_no_further_out_and_can_be_brought_back():
    bench = Bench(arm_task("panda", 1.0, PAPER_BOX), start=[0, -1.3, 0, -2.29, 0, 1.3, 0.78])
    outside = bench.gaps()["box"]
    assert outside < -0.1
    run(bench, 1.0, steer(bench, lambda: [-0.3, 0, 0]), 2)
    assert bench.least["box"] > outside - 1e-3
    run(bench, 1.0, steer(bench, lambda: 2 * ([0.5, 0, 0.4] - bench.tool())), 4)
    assert bench.gaps()["box"] > 0.1


@pytest.mark.parametrize("robot", ARMS)
def test_a_joint_past_its_margin_goes_no_further_and_can_be_brought_back(robot):
    arm = arm_task(robot).robot
    start, last = arm.home, np.eye(len(arm.joints))[-1]
    start[-1] = arm.joints[-1].range_rad[1] - 0.005
    bench = Bench(arm_task(robot), start=start)
    run(bench, 1.0, repeat(last), 1)
    assert bench.least["joint"] > 0.0049
    run(bench, 1.0, repeat(-last), 1)
    assert bench.joints()[-1] < start[-1] - 0.8


@pytest.mark.parametrize("share", [0.5, 1.0, 3.0])
def test_a_base_keeps_each_wheel_within_its_limits(share):
    guard, rng = safety_filter(load_robot("create3"), share, 0.06), np.random.default_rng(0)
    velocity, nowhere = np.zeros((50, 2)), np.zeros((50, 0))

    def wheels(twist):
        return twist[:, :1] + twist[:, 1:] * [-0.233 / 2, 0.233 / 2]

    for scale in [0.1, 1, 10, 1e300, np.nan, 1, np.inf]:
        wanted = scale * rng.uniform(-1, 1, (50, 2))
        for _ in range(13):
            previous, velocity = velocity, guard(wanted, velocity, nowhere)
            assert abs(wheels(velocity)).max() <= 0.306 + 1e-9
            assert abs(wheels(velocity - previous)).max() <= 0.9 * 0.06 + 1e-9
            assert (abs(velocity) <= min(share, 1) * np.array([0.306, 1.9]) + 1e-9).all()
        if scale == 0.1:
            np.testing.assert_allclose(velocity, wanted)
    assert not velocity.any()
