"""Room for whole camera images in Fast DDS's shared memory."""

from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from maskgcrl.core.schema import CONFIG

_NEW_VARIABLE, _OLD_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_KILTED_RCLPY = 9
_PROFILE_FILES = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")


def image_transport(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to the environment of a node that sends images: nothing if the user chose."""
    chosen = any(map(environment.get, (_NEW_VARIABLE, _OLD_VARIABLE, "FASTDDS_BUILTIN_TRANSPORTS")))
    if chosen or any(Path(name).exists() for name in _PROFILE_FILES):
        return {}
    return {_variable(): str(CONFIG / "fastdds.xml")}


def _variable() -> str:
    """Jazzy reads only the old one. Kilted warns about that one, and fails on both together."""
    try:
        major = int(metadata.version("rclpy").split(".")[0])
    except metadata.PackageNotFoundError:
        return _OLD_VARIABLE
    return _NEW_VARIABLE if major >= _KILTED_RCLPY else _OLD_VARIABLE
