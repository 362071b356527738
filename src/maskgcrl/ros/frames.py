"""The robot's description and its frames, for RViz and other TF listeners."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from std_msgs.msg import String

from maskgcrl.core.arrays import Floats
from maskgcrl.core.poses import quaternion, rotation
from maskgcrl.core.urdf import Link, links, urdf
from maskgcrl.ros import messages, topics
from maskgcrl.ros.node import GraphNode


def transform(link: Link, angle_rad: float, stamp_ns: int) -> Any:
    frame = link.origin @ rotation(2, angle_rad)
    message = messages.stamped(TransformStamped, stamp_ns, link.parent)
    message.child_frame_id = link.name
    messages.set_xyz(message.transform.translation, frame[:3, 3])
    turn = message.transform.rotation
    turn.w, turn.x, turn.y, turn.z = quaternion(frame).tolist()
    return message


class FramePublisher:
    """TF needs `tf2_msgs`, which every ROS installation has and the ROS wheels lack."""

    def __init__(self, node: GraphNode[Any], prefix: str) -> None:
        """`prefix` is "/" for the shared TF topics, and "" for the namespace's own."""
        self._links = links(node.task.robot)
        node.publisher(topics.ROBOT_DESCRIPTION).publish(String(data=urdf(node.task.robot)))
        self._moving = None
        if find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            fixed = [transform(link, 0.0, 0) for link in self._links if not link.joint]
            static = node.publisher(topics.Topic(f"{prefix}tf_static", TFMessage, "latched"))
            static.publish(TFMessage(transforms=fixed))
            self._moving = node.publisher(topics.Topic(f"{prefix}tf", TFMessage, "reliable"))

    def publish(self, joints: Floats, stamp_ns: int) -> None:
        if self._moving and np.size(joints) and self._moving.get_subscription_count():
            pairs = zip(self._links, joints, strict=False)
            transforms = [transform(link, angle, stamp_ns) for link, angle in pairs]
            self._moving.publish(self._moving.msg_type(transforms=transforms))
