"""A UR10e's or UR5e's controller and its Robotiq gripper, as the real ur_rtde client sees them."""

import os

from peers.process import Peer


class UrController(Peer):
    """The ports are fixed, so by default each test process takes a loopback address of its own.

    `watchdog_slack_s` lengthens the watchdog, for tests that a busy machine must not trip.
    `model` is the dashboard's name for the arm, `UR10` or `UR5`, and selects its kinematics.
    """

    def __init__(self, home, address=None, watchdog_slack_s=0.0, model="UR10"):
        pid = os.getpid()
        self.address = address or f"127.{1 + (pid >> 16)}.{pid >> 8 & 255}.{pid & 255}"
        super().__init__(
            "peers.ur_server",
            address=self.address,
            home=list(home),
            slack_s=watchdog_slack_s,
            model=model,
        )

    def state(self):
        """The attributes of `ur_model.Model`: `position`, `velocity`, `runtime_state` and more."""
        return self.call("report")

    def log(self, *kinds):
        """`[time.monotonic(), kind, values]` for everything that it was told or did by itself.

        Kinds: `script`, `speedJ` (six speeds, acceleration, time), `speedStop`, `setPayload`,
        `setWatchdog`, `stopScript`, `watchdog` (it expired), `dashboard` and `gripper`.
        """
        return [entry for entry in self.call("history") if not kinds or entry[1] in kinds]

    def set(self, **attributes):
        """Such as `safety_mode=7`, `remote=False`, `tcp_offset=[...]` or `object_at=120`.

        With `stale=True` its clock stands still in what it reports, and it still obeys.
        """
        self.call("change", attributes)

    def protective_stop(self, active=True):
        self.set(safety_mode=3 if active else 1)

    def freeze(self, frozen=True):
        """Cut the link without closing it. The robot runs on."""
        self.set(frozen=frozen)
