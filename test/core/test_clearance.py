import numpy as np
import pytest
from peers.bench import ARMS, Bench, arm_task

from maskgcrl.core.clearance import JOINT_MARGIN_RAD, MARGIN_M, Clearance


@pytest.mark.parametrize("robot", ARMS)
def test_clearances_never_exceed_mujocos_distances(robot):
    bench, rng = Bench(arm_task(robot)), np.random.default_rng(0)
    clearance = Clearance(bench.arm)
    words = {"joint": "limit", "box": "box", "table": "table"}
    kinds = np.array(
        [next((k for k, word in words.items() if word in n), "arm") for n in clearance.names]
    )
    low, high = np.array([joint.range_rad for joint in bench.arm.joints]).T
    poses, touching = rng.uniform(low, high, (400, len(low))), set()
    for joints, values in zip(poses, clearance(poses), strict=True):
        bench.place(joints)
        gaps = bench.gaps(within_m=0.3)
        assert values[kinds == "joint"].min() + JOINT_MARGIN_RAD == pytest.approx(gaps["joint"])
        assert values[kinds == "box"].min() + MARGIN_M == pytest.approx(gaps["box"])
        for kind in ("table", "arm"):
            guarded, true = np.clip([values[kinds == kind].min() + MARGIN_M, gaps[kind]], 0, 0.3)
            assert true - 0.04 < guarded < true + 1e-5, kind
            touching |= {kind} if true == 0 else set()
    assert touching == {"table", "arm"}


def test_what_is_broken_is_named():
    arm = arm_task("panda").robot
    clearance, joints = Clearance(arm), arm.home
    assert clearance.broken(joints) == []
    joints[6] = 2.89
    assert clearance.broken(joints) == ["panda_joint7 and its upper limit"]
    assert "the tool and the table" in clearance.broken(np.array([0, 1.2, 0, -1.8, 0, 2.5, 0]))
