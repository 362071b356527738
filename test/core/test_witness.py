import pytest

from maskgcrl.core.driver import DriverState
from maskgcrl.core.witness import Witness


@pytest.fixture
def witness():
    witness = Witness()
    witness.hear(DriverState("ready", "", 2), 10)
    witness.begin()
    witness.start_ns = 100
    return witness


def test_the_episode_s_own_homing_may_be_reported_late(witness):
    witness.hear(DriverState("homing", "", 2), 90)
    witness.hear(DriverState("ready", "", 2), 110)
    assert (witness.disturbed, witness.vouched_ns) == (False, 110)


@pytest.mark.parametrize(
    "report",
    [("stopped", "why", 3), ("ready", "", 3), ("stopped", "why", 2), ("homing", "", 2)],
    ids=["a stop", "a stop whose report was skipped", "a new driver", "a call of home"],
)
def test_nothing_is_vouched_for_after(witness, report):
    witness.hear(DriverState("ready", "", 2), 110)
    witness.hear(DriverState(*report), 120)
    witness.hear(DriverState("ready", "", report[2]), 130)
    assert (witness.disturbed, witness.vouched_ns) == (True, 110)
    witness.end()
    witness.begin()
    witness.hear(DriverState("ready", "", report[2]), 140)
    assert (witness.disturbed, witness.vouched_ns) == (False, 140)
