"""The settings of the nodes and of the graphs, beyond those of the task and the learner."""

from typing import Literal

from pydantic import Field

from maskgcrl.bags.settings import BagSettings, PrefillSettings
from maskgcrl.behaviours.settings import BehaviourChoice, BehaviourSettings
from maskgcrl.core.scoring import SuccessSettings
from maskgcrl.core.settings import PolicyPath, TaskSettings, UserPath
from maskgcrl.core.settings_file import SettingsFile
from maskgcrl.core.vision.lens import CROP_SETTINGS
from maskgcrl.learning.plan import LearnSettings
from maskgcrl.perception.settings import OpenVocabSettings
from maskgcrl.sim.settings import WorldSettings


class Wiring(TaskSettings):
    """What every node is told."""

    policy: PolicyPath | None = None
    """A policy file, run folder or shipped name, to fine-tune or deploy. Deploying: the task's."""
    realtime: bool = False
    """Run on the wall clock, as hardware always does, and not one step for each command."""
    detector: Literal["truth", "color", "open-vocab", "external"] = "truth"
    """Where masks come from. On hardware the default is color; external is your own node."""
    compressed: bool = False
    """Images travel compressed, on the camera topic's /compressed: for a slow network."""
    camera_topic: str = Field("camera/image_raw", pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")
    """The topic of a real camera's images, with camera_info beside it."""
    record: bool = False
    """Record a rosbag2, in the folder `bag` or else in bags/GRAPH-DATE-TIME."""
    recorded_task: str = ""
    """The task as JSON, which bag_replay takes from its bag."""

    @property
    def detects_by_model(self) -> bool:
        """Such a detector needs large images, and takes a while over its first mask."""
        return self.detector in ("open-vocab", "external")


class BridgeSettings(WorldSettings, BehaviourChoice, Wiring):
    """What the simulator is told."""


class DetectorSettings(OpenVocabSettings, Wiring):
    """What the detector is told."""


class RewardSettings(SuccessSettings, Wiring):
    """What the reward node is told."""


class DriverSettings(Wiring):
    robot_ip: str = ""
    """The address of a real arm. Without one, the graph runs in the simulator."""
    gripper: bool = True
    """Whether the real arm has a gripper to connect to."""
    recoveries: int = Field(0, ge=0, le=10)
    """How many reflexes in ten minutes the driver clears by itself; 3 while learning."""


class CameraSettings(Wiring):
    camera: str = "realsense"
    """realsense, realsense:SERIAL, a recording, a video, an OpenCV device, or external."""
    camera_fovy: float | None = Field(None, ge=10, le=170)
    """The vertical field of view in degrees of a video or an OpenCV device."""


class RecorderSettings(BehaviourSettings, DetectorSettings, RewardSettings):
    bag: UserPath | None = None
    """The bag that bag_replay plays. In other graphs, the new folder that record fills."""

    @staticmethod
    def of_replay() -> set[str]:
        """The settings that a bag keeps, so that its replay works as its graph did."""
        return {"detector", "others"}.union(
            CROP_SETTINGS, SuccessSettings.model_fields, BehaviourSettings.model_fields
        )


class PolicySettings(PrefillSettings, LearnSettings, BehaviourSettings, SuccessSettings, Wiring):
    learn: bool = False
    """Whether to learn. The graph's name sets it."""
    hardware: bool = False
    """Whether the robot is real. robot_ip sets it; for the Create 3, set it yourself."""
    prompt: str = ""
    """One target, in place of a list of targets."""
    episodes: int = Field(0, ge=0)
    """Stop after this many episodes; 0 for no limit. Deploying: 10 simulated, 1 on hardware."""


class BagPolicySettings(PolicySettings):
    @property
    def detects_by_model(self) -> bool:
        """A bag has its own words for its targets, and has waited for their first masks."""
        return False


class PlayerSettings(BagSettings, RewardSettings):
    bag: UserPath
    """The bag to play."""
    prompt: str = ""
    """The target, in place of the recorded prompts."""
    masks: Literal["recorded", "truth", "color", "open-vocab"] = "recorded"
    """What the masks are made from."""
    paced: bool = False
    """Play no faster than the bag was recorded."""
    episodes: int = Field(0, ge=0)
    """Stop after this many of the bag's episodes; 0 for no limit."""


class GraphSettings(
    PolicySettings,
    BridgeSettings,
    RecorderSettings,
    DriverSettings,
    CameraSettings,
    SettingsFile,
):
    namespace: str = ""
    """The nodes' namespace. A simulated graph takes one of its own; hardware takes the root."""
    side: Literal["both", "robot", "policy"] = "both"
    """On two computers: robot starts the driver and the camera, and policy the rest."""
