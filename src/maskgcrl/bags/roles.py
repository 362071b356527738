"""Which of a bag's topics holds what."""

from typing import NamedTuple

from maskgcrl.bags.reader import Bag
from maskgcrl.bags.settings import BagSettings

_IMAGES = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_JOINTS, _TEXT = ("sensor_msgs/msg/JointState",), ("std_msgs/msg/String",)
_TWISTS = "geometry_msgs/msg/TwistStamped", "geometry_msgs/msg/Twist"
_INFO = ("sensor_msgs/msg/CameraInfo",)
HEADER_TOPIC = "recording/header"


class Role(NamedTuple):
    names: tuple[str, ...]
    """How its topic's name usually ends, the likeliest first. Stored bags depend on these."""
    types: tuple[str, ...]
    setting: str = ""
    by_type: tuple[str, ...] = ()
    """A topic of one of these types takes the role whatever its name, if it has no rival."""


_ROLES = {
    "header": Role((HEADER_TOPIC,), _TEXT),
    "events": Role(("episode/events",), _TEXT),
    "prompt": Role(("goal/prompt",), _TEXT),
    "policy_pairing": Role(("policy/pairing",), _TEXT),
    "reward_pairing": Role(("reward/pairing",), _TEXT),
    "reward": Role(("goal/reward",), ("geometry_msgs/msg/Vector3Stamped",)),
    "driver": Role(("driver/state",), ("diagnostic_msgs/msg/DiagnosticArray",)),
    "gripper": Role(("gripper/state",), _JOINTS),
    "truth": Role(("truth/target",), ("geometry_msgs/msg/PointStamped",)),
    "truth_grasp": Role(("truth/grasp",), _JOINTS),
    "truth_mask": Role(("truth/mask",), _IMAGES),
    "overlay": Role(("goal/overlay",), _IMAGES),
    "mask": Role(("goal/mask", "mask"), _IMAGES, "bag_masks"),
    "image": Role(("camera/image_raw",), _IMAGES, "bag_images", _IMAGES),
    "camera": Role((), _INFO, "bag_camera_info", _INFO),
    "command": Role(
        ("joint_velocity_command", "base_velocity_command", "cmd_vel"),
        _JOINTS + _TWISTS,
        "bag_commands",
    ),
    "joints": Role(("joint_states",), _JOINTS, "bag_joints", _JOINTS),
}


def choose_topics(bag: Bag, settings: BagSettings, of_base: bool = False) -> dict[str, str]:
    """The topic of each role that the bag fills. Only a base takes a twist for its command."""
    chosen = {
        name: _named(bag, role, typed)
        for name, role in _ROLES.items()
        if role.setting and (typed := getattr(settings, role.setting))
    }
    inside = f"/{settings.bag_namespace.strip('/')}/".replace("//", "/")
    offered = {name: kind for name, kind in bag.types.items() if _rooted(name).startswith(inside)}
    # image_transport sends each image in both forms.
    offered = {t: kind for t, kind in offered.items() if t == _plain(t) or _plain(t) not in offered}
    for name, role in _ROLES.items():
        if name in chosen:
            continue
        if name == "command":
            role = role._replace(by_type=_TWISTS) if of_base else role._replace(types=_JOINTS)
        taken = set(map(_plain, chosen.values()))
        free = [t for t, kind in offered.items() if kind in role.types and _plain(t) not in taken]
        endings = role.names
        if name == "camera" and "image" in chosen:
            endings = (_rooted(_plain(chosen["image"])).rpartition("/")[0] + "/camera_info",)
        by_name = ([t for t in free if _rooted(_plain(t)).endswith(_rooted(e))] for e in endings)
        found = next(filter(None, by_name), [t for t in free if offered[t] in role.by_type])
        if len(found) > 1:
            setting = role.setting or "bag_namespace"
            raise bag.problem(f"Choose with {setting} among the topics {', '.join(found)}.")
        if found:
            chosen[name] = found[0]
    if not chosen.keys() & {"image", "mask"}:
        raise bag.problem(f"No images or masks are under {inside}. {_contents(bag)}")
    return chosen


def _rooted(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _plain(topic: str) -> str:
    return topic.removesuffix("/compressed")


def _named(bag: Bag, role: Role, typed: str) -> str:
    fitting = [topic for topic, kind in bag.types.items() if kind in role.types]
    for topic in fitting:
        if _rooted(topic) == _rooted(typed):
            return topic
    choices = f"Choose among {', '.join(fitting)}." if fitting else _contents(bag)
    raise bag.problem(f"{role.setting}: no topic {typed} is of type {role.types[0]}. {choices}")


def _contents(bag: Bag) -> str:
    topics = (f"{topic} ({bag.counts[topic]:,} of {kind})" for topic, kind in bag.types.items())
    return f"It holds {', '.join(topics) or 'no messages'}."
