"""Calls one of the driver's services, where ROS's own command line is absent."""

import os

import rclpy
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from std_srvs.srv import Trigger

from maskgcrl.core.errors import UserError
from maskgcrl.ros import topics
from maskgcrl.ros.namespaces import absolute_namespace

_POLL_S = 0.05


def call_driver(service: str, namespace: str, wait_s: float) -> None:
    """Returns once the driver has done it. `wait_s` bounds only the search for the driver."""
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = rclpy.create_node(f"call_{os.getpid()}", namespace=absolute_namespace(namespace))
        client = node.create_client(Trigger, service)
        name = node.resolve_service_name(service)
        # The driver's state shows that it knows this client. Before that, its reply would be lost.
        known, state = Future(), topics.DRIVER_STATE
        node.create_subscription(state.type, state.name, known.set_result, state.qos(realtime=True))
        if not client.wait_for_service(wait_s):
            raise UserError(
                f"No driver offers {name}. Check that the graph is running, and that --namespace "
                "and ROS_DOMAIN_ID are the graph's."
            )
        if service == "stop":
            # It must not wait for that, and does no harm twice.
            client.call_async(Trigger.Request())
        rclpy.spin_until_future_complete(node, known, timeout_sec=wait_s)
        reply = client.call_async(Trigger.Request())
        while not reply.done():
            if not client.service_is_ready():
                raise UserError(f"The driver went away before it answered {name}.")
            rclpy.spin_until_future_complete(node, reply, timeout_sec=_POLL_S)
        if not reply.result().success:
            raise UserError(f"The driver refused {service}: {reply.result().message}")
    finally:
        rclpy.try_shutdown()
