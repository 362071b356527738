"""The Create 3's own topics. Nothing else in the package publishes `cmd_vel`."""

import time
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from maskgcrl.core.arrays import Floats
from maskgcrl.core.robots import Base
from maskgcrl.core.urdf import BASE_FRAME
from maskgcrl.hardware.create3 import Create3
from maskgcrl.ros import messages, topics
from maskgcrl.ros.node import GraphNode

# Stamped ones come last, since the robot's clock is often not in step with the computer's.
VELOCITY_TOPICS = (
    topics.Topic("cmd_vel", Twist, "reliable"),
    topics.Topic("cmd_vel_unstamped", Twist, "reliable"),
    topics.Topic("cmd_vel", TwistStamped, "reliable"),
    topics.Topic("cmd_vel_stamped", TwistStamped, "reliable"),
)


def subscribers(node: Node, topic: topics.Topic) -> list[str]:
    """The names of the nodes that take one of `VELOCITY_TOPICS`, with its type."""
    ends = node.get_subscriptions_info_by_topic(node.resolve_topic_name(topic.name))
    kind = f"geometry_msgs/msg/{topic.type.__name__}"
    return [end.node_name for end in ends if end.topic_type == kind]


class VelocityLink:
    """Publishes on the first of `VELOCITY_TOPICS` that has a subscriber of its type."""

    def __init__(self, node: GraphNode[Any]) -> None:
        self._node = node
        self._topic: topics.Topic | None = None
        self._publisher: Any = None

    def connect(self) -> bool:
        topic = next((x for x in VELOCITY_TOPICS if subscribers(self._node, x)), None)
        if topic and topic != self._topic:
            if self._publisher:
                self._node.destroy_publisher(self._publisher)
            # A velocity that has been replaced must never be sent again, so only one is kept.
            self._publisher = self._node.create_publisher(topic.type, topic.name, 1)
            self._topic = topic
        return topic is not None

    def send(self, velocity: Floats) -> None:
        message = messages.stamped(TwistStamped, time.time_ns(), BASE_FRAME)
        message.twist.linear.x, message.twist.angular.z = map(float, velocity)
        self._publisher.publish(message.twist if self._publisher.msg_type is Twist else message)


def connect_create3(node: GraphNode[Any], base: Base) -> Create3:
    robot = Create3(base, VelocityLink(node))

    def on_odometry(message: Any) -> None:
        twist = message.twist.twist
        robot.on_odometry(messages.stamp_of(message), twist.linear.x, twist.angular.z)

    node.listen(topics.ODOMETRY, on_odometry)
    if find_spec("irobot_create_msgs"):
        from irobot_create_msgs.msg import HazardDetectionVector

        hazards = topics.Topic("hazard_detection", HazardDetectionVector, "sensor")
        node.listen(hazards, lambda found: robot.on_hazards(x.type for x in found.detections))
    else:
        node.get_logger().warning(
            "Bumps and cliffs will not stop the graph, only the robot's own reflexes. "
            "To stop on them, install the ROS package irobot_create_msgs."
        )
    return robot
