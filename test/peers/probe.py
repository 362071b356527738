"""A ROS node in the test's own process, which listens to a graph and speaks to it."""

import os
import threading
import time
from collections import defaultdict
from itertools import count

import rclpy
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from maskgcrl.ros import messages, topics
from peers.process import PATIENCE_S, wait_for

_names = count()
# What a busy computer causes by itself, by keeping some process waiting for a tenth of a second.
_HICCUPS = ("stopped coming", "s old", "stalled", "watchdog heard nothing", "no command has come")
# Why a driver refuses a resume that comes before it has discovered its Create 3.
_UNDISCOVERED = ("No odom is coming", "No Create 3 subscribes")
# Messages that may wait for a probe that records them.
_BACKLOG = 1000


def new_namespace():
    return f"test_{os.getpid()}_{next(_names)}"


def is_hiccup(reason):
    return any(sign in reason for sign in _HICCUPS)


class Probe:
    """`streams` maps a topic to a function that makes its next message, sent at 50 Hz."""

    def __init__(self, namespace=None, realtime=True):
        self.namespace, self._realtime = namespace or new_namespace(), realtime
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node(
            f"probe_{next(_names)}",
            namespace=self.namespace,
            context=self._context,
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._loop = SingleThreadedExecutor(context=self._context)
        self._loop.add_node(self.node)
        self._publishers, self._closing = {}, False
        self._streaming = threading.RLock()
        # A service drops its reply to a client that it has not discovered. It discovers a process's
        # subscribers in order, so a driver whose state is heard knows these.
        self._clients = {x: self.node.create_client(Trigger, x) for x in ("resume", "stop", "home")}
        self.streams, self.sent_at, self.state = {}, defaultdict(float), None
        self.listen(topics.DRIVER_STATE, self._on_state)
        self.node.create_timer(0.02, self._stream)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def _spin(self):
        while not self._closing:
            self._loop.spin_once()

    def _on_state(self, message):
        self.state = messages.read_driver_state(message)

    def _stream(self):
        with self._streaming:
            for topic, make in list(self.streams.items()):
                self.publish(topic, make())

    def listen(self, topic, callback, depth=0):
        qos = topic.qos(self._realtime)
        qos.depth = depth or qos.depth
        self.node.create_subscription(topic.type, topic.name, callback, qos)

    def record(self, topic, keep=lambda message: message):
        """A list that grows with what `keep` makes of each of the topic's messages."""
        heard = []
        self.listen(topic, lambda message: heard.append(keep(message)), _BACKLOG)
        return heard

    def meet(self, graph):
        """Returns once the policy and the driver know of all that this probe listens to so far."""
        prompts, states = self.record(topics.PROMPT), self.record(topics.DRIVER_STATE)
        graph.until(lambda: prompts and states)

    def meet_first(self, graph):
        """`meet` a simulated graph that has just started, which takes no step until then."""
        (reward := graph.node("reward")).suspend()
        try:
            self.meet(graph)
        finally:
            reward.resume()

    def publisher(self, topic):
        with self._streaming:
            if topic not in self._publishers:
                qos = topic.qos(self._realtime)
                quiet = PublisherEventCallbacks(use_default_callbacks=False)
                self._publishers[topic] = self.node.create_publisher(
                    topic.type, topic.name, qos, event_callbacks=quiet
                )
            return self._publishers[topic]

    def publish(self, topic, message):
        self.publisher(topic).publish(message)
        self.sent_at[topic] = time.monotonic()

    def withdraw(self, topic):
        """Stop being a publisher of this topic."""
        with self._streaming:
            self.streams.pop(topic, None)
            if publisher := self._publishers.pop(topic, None):
                self.node.destroy_publisher(publisher)

    def call(self, service):
        """The response of `resume`, `stop` or `home`."""
        wait_for(lambda: self.state and self._clients[service].service_is_ready())
        reply = self._clients[service].call_async(Trigger.Request())
        wait_for(reply.done)
        return reply.result()

    def resume(self):
        """Returns once `state` is from after the resume, or with the driver's refusal."""
        before = wait_for(lambda: self.state)
        if (response := self.call("resume")).success:
            wait_for(lambda: self.state.mode != "stopped" or self.state.stops > before.stops)
        return response

    def attend(self, graph, done, timeout_s=3 * PATIENCE_S):
        """Wait for `done()` as an operator would: resume at the start, and after a hiccup."""

        def check():
            if value := done():
                return value
            reason = self.state.reason if self.state else ""
            if reason.startswith(("waiting for resume", *_UNDISCOVERED)) or is_hiccup(reason):
                self.resume()
            else:
                assert not reason or "is ending" in reason or "in a reflex" in reason, reason

        return graph.until(check, timeout_s)

    def close(self):
        self._closing = True
        self._thread.join()
        self._loop.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
