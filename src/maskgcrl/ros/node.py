"""What all nodes share: settings from parameters, diagnostics, and a clean end."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from maskgcrl.core.errors import UserError
from maskgcrl.core.heap import settle_heap
from maskgcrl.core.interrupts import Interrupt, deferred_interrupts
from maskgcrl.core.task import Task, make_task, policy_task
from maskgcrl.ros import messages, topics
from maskgcrl.ros.graphs import LAUNCHER_VARIABLE
from maskgcrl.ros.matching import MatchingSubscription
from maskgcrl.ros.settings import Wiring
from maskgcrl.ros.transport import image_transport

Settings = TypeVar("Settings", bound=Wiring)
_MATCH_EVERY_S = 0.5


class Interrupted(Exception):
    """Unwinds a node that has been told to end."""


class GraphNode(Node, Generic[Settings]):  # type: ignore[misc]
    """Subclasses wire themselves up in `start`, and release what they hold in `close`."""

    NAME: ClassVar[str]
    SENDS_IMAGES: ClassVar[bool] = False
    SETTINGS: type[Settings]

    def __init__(self, interrupt: Interrupt) -> None:
        super().__init__(self.NAME)
        self._interrupt = interrupt
        self._launcher = os.getppid() if LAUNCHER_VARIABLE in os.environ else None
        self._loop = SingleThreadedExecutor()
        self._loop.add_node(self)
        self.settings = self._read_parameters()
        self.given = self.settings.given()
        self.counts: dict[str, Any] = {}
        """Figures for the diagnostics."""
        self.problem = ""
        self._diagnostics = self.publisher(topics.DIAGNOSTICS)
        self.every(1.0, self._report)

    def _read_parameters(self) -> Settings:
        given = {name: parameter.value for name, parameter in self._parameter_overrides.items()}
        given.pop("use_sim_time", None)
        settings = self.SETTINGS.parse(given)
        for name, value in settings.model_dump(mode="json").items():
            text = self.SETTINGS.model_fields[name].description or ""
            about = ParameterDescriptor(description=text, read_only=True, dynamic_typing=True)
            self.declare_parameter(name, value if name in given else None, about)
        return settings

    @cached_property
    def task(self) -> Task:
        if self.settings.recorded_task:
            return Task.model_validate_json(self.settings.recorded_task)
        policy = self.settings.policy
        return policy_task(policy, self.given) if policy else make_task(self.given)

    @property
    def image_topic(self) -> topics.Topic:
        return topics.image_at(self.settings.camera_topic, self.settings.compressed)

    def publisher(self, topic: topics.Topic) -> Any:
        # Each event handler slows every turn of the executor, and a subscriber has its own.
        events = PublisherEventCallbacks(use_default_callbacks=False)
        qos = topic.qos(self.settings.realtime)
        return self.create_publisher(topic.type, topic.name, qos, event_callbacks=events)

    def listen(
        self,
        topic: topics.Topic,
        callback: Callable[..., None],
        newest: bool = False,
        raw: bool = False,
        depth: int = 0,
    ) -> None:
        """With `newest`, a node that falls behind real time skips messages and gathers no lag."""

        def subscribe(best_effort: bool) -> Any:
            events = SubscriptionEventCallbacks(use_default_callbacks=topic.delivery != "sensor")
            qos = topic.qos(best_effort)
            qos.depth = 1 if newest and self.settings.realtime else depth or qos.depth
            return self.create_subscription(
                topic.type, topic.name, callback, qos, event_callbacks=events, raw=raw
            )

        foreign_mask = topic == topics.MASK and self.settings.detector == "external"
        if foreign_mask or (topic == self.image_topic and self.settings.realtime):
            self.every(_MATCH_EVERY_S, MatchingSubscription(self, topic.name, subscribe).update)
        else:
            subscribe(self.settings.realtime)

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """A timer on the monotonic clock, which ticks even where simulated time stands still."""
        self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def spin(self, timeout_s: float = 0.05) -> None:
        """Run at most one callback."""
        # A launcher that was killed outright could not end its nodes.
        if self._interrupt.raised or self._launcher not in (None, os.getppid()):
            raise Interrupted
        self._loop.spin_once(timeout_s)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """For long work that does not spin and has nothing to lose."""
        self._interrupt.error = Interrupted
        try:
            yield
        finally:
            self._interrupt.error = None

    def _report(self) -> None:
        name = self.get_fully_qualified_name()
        self._diagnostics.publish(
            messages.status_message(name, self.problem, self.counts, time.time_ns())
        )

    def complain(self, problem: str) -> None:
        """Put a problem in the diagnostics, and log it if it is new. "" says that all is well."""
        if problem and problem != self.problem:
            self.get_logger().warning(problem)
        self.problem = problem

    def count(self, what: str) -> None:
        self.counts[what] = self.counts.get(what, 0) + 1

    def start(self) -> None:
        raise NotImplementedError

    def run(self) -> None:
        while True:
            self.spin()

    def close(self) -> None:
        """Called however the node ends, while it can still publish."""


def run_node(kind: type[GraphNode[Any]]) -> None:
    """The `main` of a node's executable."""
    if kind.SENDS_IMAGES:
        os.environ |= image_transport(os.environ)
    with deferred_interrupts() as interrupt:
        # rclpy's own handlers would shut the context down before a driver could send its stop.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        try:
            node = kind(interrupt)
            try:
                node.start()
                settle_heap()
                node.run()
            except Interrupted:
                pass
            finally:
                node.close()
                node.destroy_node()
        except (UserError, OSError) as error:
            sys.exit(f"{kind.NAME}: {error}")
        finally:
            rclpy.try_shutdown()
