"""A subscription to large messages from a publisher whose delivery is someone else's choice."""

from collections.abc import Callable
from typing import Any

from rclpy.qos import ReliabilityPolicy


class MatchingSubscription:
    """Reliable while every publisher is, and best-effort otherwise.

    A reliable subscriber never hears a best-effort camera. A best-effort one hears any, but loses
    a whole image with each lost fragment, and with Fast DDS's default buffers that is most images.
    """

    def __init__(self, node: Any, name: str, subscribe: Callable[[bool], Any]) -> None:
        """`subscribe(best_effort)` makes the subscription."""
        self._node, self._name, self._subscribe = node, node.resolve_topic_name(name), subscribe
        self._best_effort = True
        self._subscription = subscribe(True)

    def update(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._name)
        offered = {info.qos_profile.reliability for info in publishers}
        if (best_effort := offered != {ReliabilityPolicy.RELIABLE}) != self._best_effort:
            self._node.destroy_subscription(self._subscription)
            self._subscription, self._best_effort = self._subscribe(best_effort), best_effort
