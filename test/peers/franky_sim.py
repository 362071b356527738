"""franky-sim, an FR3 with its hand, at 127.0.0.1. Use it in tests marked `@isolated`."""

import importlib.util

import pytest

from peers.namespace import is_isolated
from peers.process import Peer


class FrankySim(Peer):
    """It may run slower than real time, so wait on `state()["time_s"]`.

    franky-sim has no reflexes or user stop. They are added here, and so is the real controller's
    rule that a motion whose packets stop ends in a reflex. That takes 20 ms on a robot, which no
    shared machine can keep to: `silence_s`, in simulated time, sets it.
    """

    address = "127.0.0.1"

    def __init__(self, home, silence_s=1.0):
        if importlib.util.find_spec("franky_sim") is None:
            pytest.skip("Needs franky-sim.")
        assert is_isolated(), "franky-sim binds UDP on every interface. Mark the test @isolated."
        super().__init__(
            "peers.franky_server", address=self.address, home=list(home), silence_s=silence_s
        )

    def state(self):
        """`time_s`, `position`, `velocity`, `mode`, `width_m`, `mass_kg` and `centre_m`."""
        return self.call("report")

    def reflex(self):
        self.call("interrupt", "kReflex")

    def user_stop(self):
        self.call("interrupt", "kUserStopped")

    def release(self):
        """Release the user stop."""
        self.call("interrupt", None)
