"""The Create 3's driver on its own topics, and its graph with someone else's camera driver."""

import time
from array import array
from dataclasses import replace

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from peers.create3_robot import FIRMWARE, Create3Robot
from peers.driven_ur import tiny_image
from peers.graph import Graph, GraphNode
from peers.probe import Probe
from peers.process import wait_for
from peers.props import table_picture, write_policy

from maskgcrl.core import masks
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.framing import intrinsics_of
from maskgcrl.core.images import decode_mask
from maskgcrl.core.robots import load_robot
from maskgcrl.ros import messages, topics

pytestmark = pytest.mark.realtime

CREATE3 = load_robot("create3")


def forward():
    return messages.command_message(CREATE3, np.array([9.0, 0.0]), time.time_ns(), False)


def get_going(driver, probe, robot):
    probe.streams = {topics.IMAGE: tiny_image, topics.BASE_COMMAND: forward}

    def going():
        if probe.state and probe.state.mode == "stopped":
            probe.resume()
        return robot.velocity[0] > 0.3

    driver.until(going, 60)


@pytest.mark.parametrize(
    ("firmware", "topic"),
    [("I", "cmd_vel"), ("simulator", "cmd_vel_unstamped"), ("stamped only", "cmd_vel")],
)
def test_the_driver_speaks_each_firmware_and_stops_it(firmware, topic):
    with Probe() as probe:
        where = {"hardware": True, "side": "robot", "namespace": probe.namespace}
        with (
            Create3Robot(probe.namespace, firmware) as robot,
            GraphNode("driver", "create3_learn", **where) as driver,
        ):
            probe.streams = {topics.IMAGE: tiny_image, topics.BASE_COMMAND: forward}
            driver.until(lambda: probe.state)
            assert not robot.node.count_publishers(topic)

            get_going(driver, probe, robot)
            robot.odometry = False
            wait_for(lambda: probe.state.mode == "stopped" and not any(robot.velocity))
            robot.odometry = True

            get_going(driver, probe, robot)
            joystick = topics.Topic(topic, FIRMWARE[firmware][topic], "reliable")
            probe.publisher(joystick)
            wait_for(lambda: probe.state.mode == "stopped" and not any(robot.velocity))
            wait_for(lambda: f"publishes {topic}" in probe.call("resume").message)
            probe.withdraw(joystick)

            get_going(driver, probe, robot)
            driver.ctrl_c()
            assert driver.wait() == 0
            wait_for(lambda: not any(robot.velocity))
    assert {name for _, name, *_ in robot.heard} == {topic}
    assert max(linear for *_, linear, _ in robot.heard) <= CREATE3.speed_m_s + 1e-9


def foreign_image(encoding, padding, size=(120, 212)):
    pixels = table_picture(*size)
    if encoding != "rgb8":
        pixels = cv2.cvtColor(pixels, getattr(cv2, f"COLOR_RGB2{encoding[:-1].upper()}"))
    message = messages.image_message(pixels, time.time_ns())
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)))
    message.encoding, message.step = encoding, rows.shape[1]
    message.data = array("B", rows.tobytes())
    return message


def test_the_graph_runs_on_a_foreign_camera_and_says_what_that_lacks(tmp_path):
    image, info = topics.image_at("eye/image", False), topics.camera_info_beside("eye/image")
    arguments = {"hardware": True, "camera": "external", "camera_topic": image.name}
    policy = write_policy(
        tmp_path / "policy.safetensors", task="create3-navigate", randomise="lens"
    )
    arguments |= {"policy": policy, "prompt": "red door", "episodes": 0, "episode_steps": 10}

    def camera_info(fovy_deg):
        return lambda: messages.camera_info(intrinsics_of(Pinhole(120, 212, fovy_deg)), 120, 212, 0)

    with (
        Probe() as probe,
        Create3Robot(probe.namespace) as robot,
        Graph("create3_deploy", namespace=probe.namespace, **arguments) as graph,
    ):
        seen = probe.record(topics.MASK, lambda x: (messages.stamp_of(x), decode_mask(x)))
        probe.streams[image] = lambda: foreign_image("rgb8", 0)
        graph.says("eye/camera_info. Is the camera running? A camera driver of your own must")
        probe.streams[info] = camera_info(42)

        before = replace(image, delivery="reliable")
        # At full size, and with Fast DDS's default buffers, only a reliable subscriber gets images.
        for delivery, *kind in [
            ("sensor", "bgr8", 4),
            ("reliable", "rgba8", 0, (480, 848)),
            ("sensor", "bgra8", 16),
        ]:
            source = replace(image, delivery=delivery)
            probe.streams = {
                info: camera_info(42),
                source: lambda kind=kind: foreign_image(*kind),
            }
            probe.withdraw(before)
            before = source
            since_ns = time.time_ns() + 10**8
            graph.until(lambda since_ns=since_ns: seen and seen[-1][0] > since_ns)
            assert masks.geometry(seen[-1][1])[:2] == pytest.approx((-0.3, 0), abs=0.02)

        assert not robot.heard
        probe.attend(graph, lambda: "red door: missed after 10 steps" in graph.output)
        # An episode can be over before the robot has discovered who publishes its velocities.
        probe.attend(graph, lambda: any(linear > 0 for *_, linear, _ in robot.heard), 60)

        probe.streams[info] = camera_info(30)
        assert graph.wait() == 1
        wait_for(lambda: not any(robot.velocity))
    assert "CameraInfo changed" in graph.output
    assert "Traceback" not in graph.output
