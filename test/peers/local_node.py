"""Runs one of the package's nodes in the test's process, so the test fixes the message order."""

from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

from maskgcrl.core.interrupts import Interrupt
from peers.probe import new_namespace


class LocalNode:
    def __init__(self, node):
        self.node = node

    def deliver(self, topic, message):
        """Run the node's subscription callback for `topic`."""
        self._find_endpoint(self.node.subscriptions, topic).callback(message)

    def capture(self, topic):
        """A list that receives what the node publishes on `topic`."""
        published = []
        self._find_endpoint(self.node.publishers, topic).publish = published.append
        return published

    def _find_endpoint(self, endpoints, topic):
        name = self.node.resolve_topic_name(topic.name)
        (endpoint,) = (endpoint for endpoint in endpoints if endpoint.topic_name == name)
        return endpoint


@contextmanager
def run_local_node(node_class, **parameters):
    arguments = ["--ros-args", "-r", f"__ns:=/{new_namespace()}"]
    for name, value in parameters.items():
        arguments += ["-p", f"{name}:={value}"]
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = node_class(Interrupt())
        try:
            node.start()
            yield LocalNode(node)
        finally:
            node.close()
            node.destroy_node()
    finally:
        rclpy.shutdown()
