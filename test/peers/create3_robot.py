"""A Create 3 as ROS shows it: odometry at 20 Hz, and velocities on its firmware's topics."""

import time

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry

from maskgcrl.ros import messages, topics
from peers.probe import Probe

FIRMWARE = {
    "H": {"cmd_vel": Twist},
    "I": {"cmd_vel": Twist, "cmd_vel_stamped": TwistStamped},
    "simulator": {"cmd_vel_unstamped": Twist, "cmd_vel": TwistStamped},
    "stamped only": {"cmd_vel": TwistStamped},
}


class Create3Robot(Probe):
    """`heard` holds (`time.monotonic()`, topic, linear, angular). Its clock is an hour slow."""

    def __init__(self, namespace, firmware="I"):
        super().__init__(namespace)
        self.heard, self.odometry = [], True
        for name, kind in FIRMWARE[firmware].items():
            self.listen(topics.Topic(name, kind, "sensor"), self._hearing(name))
        self.node.create_timer(0.05, self._report)

    @property
    def velocity(self):
        return self.heard[-1][2:] if self.heard else (0.0, 0.0)

    def _hearing(self, name):
        def hear(message):
            twist = getattr(message, "twist", message)
            self.heard.append((time.monotonic(), name, twist.linear.x, twist.angular.z))

        return hear

    def _report(self):
        if self.odometry:
            message = messages.stamped(Odometry, time.time_ns() - 3600 * 10**9, "odom")
            message.twist.twist.linear.x, message.twist.twist.angular.z = self.velocity
            self.publish(topics.ODOMETRY, message)
