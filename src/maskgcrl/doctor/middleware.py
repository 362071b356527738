"""The ROS 2 installation, from its packages to a message that really arrives."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from maskgcrl.core.errors import UserError
from maskgcrl.doctor.findings import DoctorSettings, Finding, Findings
from maskgcrl.ros.installed import NO_ROS

_JAZZY_RCLPY = 7
_LAST_DOMAIN = 232
_DELIVERY_S = 10.0
# Each of these can name another computer.
_PEER_VARIABLES = (
    *("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI"),
    *("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"),
    *("ZENOH_SESSION_CONFIG_URI", "ZENOH_CONFIG_OVERRIDE"),
)


def check_ros(_: DoctorSettings) -> Findings:
    spec = find_spec("rclpy")
    if not (spec and spec.origin):
        yield Finding("note", NO_ROS)
        return
    yield from _installation(Path(spec.origin).parent)
    try:
        from rclpy.utilities import get_rmw_implementation_identifier

        import maskgcrl.ros.topics  # noqa: F401
    except ImportError as error:
        yield Finding(
            "fail",
            f"Cannot import {error.name} ({str(error).splitlines()[0]}). Use the Python that your "
            "ROS 2 was built for, and install its packages with `rosdep install --from-paths .`",
        )
        return
    rmw, domain = get_rmw_implementation_identifier(), os.environ.get("ROS_DOMAIN_ID") or "0"
    if not (domain.isdecimal() and int(domain) <= _LAST_DOMAIN):
        raise UserError(f"ROS_DOMAIN_ID is {domain!r}. Set it to a number up to {_LAST_DOMAIN}.")
    yield Finding("ok", f"The RMW is {rmw}, in domain {domain}.")
    if shutil.which("ros2") and find_spec("launch_ros") and find_spec("ros2launch"):
        yield Finding("ok", "`ros2 launch` is installed.")
    else:
        yield Finding("note", "There is no `ros2 launch`. Start graphs with `maskgcrl up`.")
    if find_spec("tf2_msgs"):
        yield Finding("ok", "tf2_msgs is installed.")
    else:
        yield Finding("note", "No tf2_msgs, so no TF for RViz. For that, use ROS 2 from apt.")
    yield _round_trip()


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _installation(folder: Path) -> Findings:
    wheel = _version("ros-rclpy")
    version = wheel or _version("rclpy")
    yield Finding("ok", f"rclpy {version or 'of unknown version'} is in {folder}.")
    if (major := version.partition(".")[0]).isdecimal() and int(major) < _JAZZY_RCLPY:
        yield Finding("fail", "This ROS 2 is older than Jazzy. Install Jazzy or Kilted.")
    prefixes = [Path(x) for x in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if x]
    sourced = [x for x in prefixes if any(x.glob("lib/python*/*-packages/rclpy"))]
    # Even where Python finds the sourced rclpy first, the wheels put their libraries on its path.
    if wheel and (others := [x for x in sourced if not _holds_wheels(x)]):
        yield Finding(
            "fail",
            f"ROS wheels shadow the installation sourced from {others[0]}. Use a virtual "
            "environment without the ros-wheels extra, or a shell in which ROS is not sourced.",
        )


def _holds_wheels(prefix: Path) -> bool:
    return any(prefix.glob("lib/python*/*-packages/ros_rclpy-*"))


@contextmanager
def lone_node(name: str, namespace: str = "") -> Iterator[tuple[Any, Any]]:
    """A node and its executor, in a context of their own."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    context = rclpy.Context()
    context.init(args=[])
    try:
        node = rclpy.create_node(
            name,
            context=context,
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
        )
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        yield node, executor
        node.destroy_node()
    finally:
        context.try_shutdown()


def _round_trip() -> Finding:
    from std_msgs.msg import String

    for name in _PEER_VARIABLES:
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # What ROS before Jazzy reads in its place.
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
    namespace, heard = f"/maskgcrl_doctor_{os.getpid()}", list[Any]()
    with (
        lone_node("talker", namespace) as (talker, _),
        lone_node("listener", namespace) as (listener, executor),
    ):
        listener.create_subscription(String, "ping", heard.append, 1)
        publisher = talker.create_publisher(String, "ping", 1)
        deadline = time.monotonic() + _DELIVERY_S
        while not heard and time.monotonic() < deadline:
            publisher.publish(String(data="ping"))
            executor.spin_once(0.05)
    if heard:
        return Finding("ok", "A message was published and received on localhost.")
    return Finding(
        "fail",
        "A message published on localhost did not arrive. Bring `lo` up, let the firewall pass "
        "UDP on it, and with rmw_zenoh start its router.",
    )
