"""A Create 3, seen from the ROS graph. No command publisher is ever made."""

import os
import time
from importlib.util import find_spec
from typing import Any

from maskgcrl.doctor.findings import Finding, Findings
from maskgcrl.doctor.middleware import lone_node
from maskgcrl.ros.installed import require_ros
from maskgcrl.ros.namespaces import absolute_namespace

PATIENCE_S = 8.0
_ENOUGH_ODOMETRY = 20


def check_base(namespace: str) -> Findings:
    require_ros()
    with lone_node(f"maskgcrl_doctor_{os.getpid()}", absolute_namespace(namespace)) as made:
        findings = list(_listen(*made))
    yield from findings
    if not find_spec("irobot_create_msgs"):
        yield Finding(
            "note",
            "Without irobot_create_msgs the driver does not hear of bumps and cliffs. Run: "
            "sudo apt install ros-$ROS_DISTRO-irobot-create-msgs",
        )


def _listen(node: Any, executor: Any) -> Findings:
    from maskgcrl.ros.create3 import VELOCITY_TOPICS, subscribers
    from maskgcrl.ros.topics import ODOMETRY

    heard: list[Any] = []
    odometry = node.create_subscription(
        ODOMETRY.type, ODOMETRY.name, heard.append, ODOMETRY.qos(realtime=True)
    ).topic_name
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        executor.spin_once(0.05)
        # A subscriber can be discovered a second later than its node's publisher.
        if len(heard) >= _ENOUGH_ODOMETRY and any(subscribers(node, x) for x in VELOCITY_TOPICS):
            break
    if heard:
        yield Finding("ok", f"{odometry} is coming.")
    else:
        names = (name for name, _ in node.get_topic_names_and_types() if name != odometry)
        elsewhere = ", ".join(name for name in names if name.endswith(f"/{ODOMETRY.name}"))
        mend = (
            f"There is {elsewhere}: give its namespace as --namespace."
            if elsewhere
            else "Match the namespace, ROS_DOMAIN_ID and RMW_IMPLEMENTATION to the robot's web "
            "page, and set ROS_AUTOMATIC_DISCOVERY_RANGE to SUBNET."
        )
        yield Finding("fail", f"Nothing came on {odometry} in {PATIENCE_S:g} s. {mend}")

    resolved = {topic: node.resolve_topic_name(topic.name) for topic in VELOCITY_TOPICS}
    topics = list(dict.fromkeys(resolved.values()))
    takers = [
        f"{subscriber} takes {topic.type.__name__} on {name}"
        for topic, name in resolved.items()
        for subscriber in subscribers(node, topic)
    ]
    if takers:
        yield Finding("ok", f"{'; '.join(takers)}.")
    else:
        yield Finding(
            "fail",
            f"Nothing subscribes to {topics[0]}. Check --namespace, and restart the robot's "
            "application from its web page.",
        )
    for topic in topics:
        for end in node.get_publishers_info_by_topic(topic):
            yield Finding("note", f"{end.node_name} publishes {topic}. End it before a run.")
