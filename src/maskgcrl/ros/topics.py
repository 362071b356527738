"""Every topic of the graph: its name, its type and how it is delivered."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, TwistStamped, Vector3Stamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from std_msgs.msg import Bool, String

Delivery = Literal["sensor", "reliable", "latched"]


@dataclass(frozen=True)
class Topic:
    name: str
    type: Any
    delivery: Delivery

    def qos(self, realtime: bool) -> QoSProfile:
        """Sensor topics are best-effort in real time, and reliable in lock-step."""
        if self.delivery == "latched":
            return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        if self.delivery == "sensor" and realtime:
            return QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
        return QoSProfile(depth=10)


IMAGE = Topic("camera/image_raw", Image, "sensor")
CAMERA_INFO = Topic("camera/camera_info", CameraInfo, "sensor")
JOINT_STATES = Topic("joint_states", JointState, "sensor")
ODOMETRY = Topic("odom", Odometry, "sensor")
JOINT_COMMAND = Topic("joint_velocity_command", JointState, "sensor")
BASE_COMMAND = Topic("base_velocity_command", TwistStamped, "sensor")
GRIPPER_COMMAND = Topic("gripper/close", Bool, "reliable")
GRIPPER_STATE = Topic("gripper/state", JointState, "sensor")
DRIVER_STATE = Topic("driver/state", DiagnosticArray, "latched")
ROBOT_DESCRIPTION = Topic("robot_description", String, "latched")
PROMPT = Topic("goal/prompt", String, "latched")
DETECTING = Topic("goal/detecting", String, "latched")
MASK = Topic("goal/mask", Image, "sensor")
OVERLAY = Topic("goal/overlay", Image, "sensor")
REWARD = Topic("goal/reward", Vector3Stamped, "sensor")
EPISODE_EVENTS = Topic("episode/events", String, "reliable")
OUTCOME = Topic("episode/outcome", String, "latched")
TRUTH_MASK = Topic("truth/mask", Image, "sensor")
TRUTH_TARGET = Topic("truth/target", PointStamped, "sensor")
TRUTH_GRASP = Topic("truth/grasp", JointState, "sensor")
TRUTH_SCORE = Topic("truth/score", String, "sensor")
BAG_NEXT = Topic("bag/next", String, "latched")
CLOCK = Topic("clock", Clock, "reliable")
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, "reliable")

RESET_SERVICE = "scene/reset"
GRIPPER = "gripper"
"""Its name among joints. In a command, above 0 closes it, below 0 opens it, and 0 leaves it."""
SIMULATED = "simulated"
"""The `frame_id` of commands that are meant for a simulator, which a real driver refuses."""


def image_at(name: str, compressed: bool) -> Topic:
    """The names are those of `image_transport`."""
    if compressed:
        return Topic(f"{name}/compressed", CompressedImage, "sensor")
    return replace(IMAGE, name=name)


def camera_info_beside(image_name: str) -> Topic:
    folder, slash, _ = image_name.rpartition("/")
    return replace(CAMERA_INFO, name=f"{folder}{slash}camera_info")


def pairing_of(node: str) -> Topic:
    """What the node put together with each frame, which a replay needs to be exact."""
    return Topic(f"{node}/pairing", String, "reliable")
