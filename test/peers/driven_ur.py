"""The real driver node on a UR peer, with a probe in the place of the camera and the policy."""

import time
from contextlib import ExitStack

import numpy as np

from maskgcrl.core.robots import load_robot
from maskgcrl.ros import messages, topics
from peers.graph import GraphNode
from peers.probe import Probe, is_hiccup
from peers.process import wait_for
from peers.props import write_rig

UR10E = load_robot("ur10e")
SPEED_RAD_S = 0.05
_TRIES = 10


def tiny_image():
    return messages.image_message(np.zeros((16, 16, 3), np.uint8), time.time_ns())


def command(velocity, names=UR10E.action_names, age_s=0.0, frame=""):
    stamp_ns = time.time_ns() - round(age_s * 1e9)
    return messages.joint_message(names, stamp_ns, frame, velocity=velocity)


class DrivenUr(ExitStack):
    def __init__(self, controller, folder, **arguments):
        super().__init__()
        self.controller = controller
        self.probe = self.enter_context(Probe())
        arguments = {"rig": write_rig(folder, "ur10e"), **arguments}
        self.node = self.enter_context(
            GraphNode(
                *("driver", "ur10e_learn"),
                **{key: value for key, value in arguments.items() if value is not None},
                side="robot",
                robot_ip=controller.address,
                namespace=self.probe.namespace,
            )
        )
        try:
            self.probe.streams[topics.IMAGE] = tiny_image
            for topic in (topics.JOINT_COMMAND, topics.IMAGE):
                self.node.until(self.probe.publisher(topic).get_subscription_count)
            self.node.until(lambda: self.probe.state)
        except BaseException:
            self.close()
            raise

    def stream(self, *arguments, **options):
        self.probe.streams[topics.JOINT_COMMAND] = lambda: command(*arguments, **options)

    def get_going(self):
        """Turn the wrist, slowly. Returns once the controller is doing so."""
        self.stream([0, 0, 0, 0, 0, SPEED_RAD_S])

        def going():
            if self.probe.state.mode == "stopped":
                self.probe.resume()
            return self.is_told_to_move() and self.probe.state.mode == "ready"

        self.node.until(going, 60)

    def is_told_to_move(self):
        return any(self.controller.state()["target"])

    def stop_reason(self):
        """Wait until the driver has stopped and the controller knows it."""
        wait_for(lambda: self.probe.state.mode == "stopped" and not self.is_told_to_move())
        return self.probe.state.reason

    def stopped_by(self, cause, expected):
        """Why the moving arm stops after `cause()`; tried again if a hiccup stopped it first."""
        for _ in range(_TRIES):
            self.get_going()
            cause()
            if expected in (reason := self.stop_reason()) or not is_hiccup(reason):
                break
            self.probe.streams[topics.IMAGE] = tiny_image
        return reason

    def speeds(self):
        """Every set of joint speeds that the controller has been sent, (N, 6)."""
        return np.array([x[:6] for _, _, x in self.controller.log("speedJ")]).reshape(-1, 6)
