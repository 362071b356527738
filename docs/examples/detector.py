"""A detector for `detector:=external`. It needs nothing of maskgcrl: put your model in `find`."""

import contextlib

import cv2
import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import String

HUES = {"orange": (9, 16), "green": (50, 75), "blue": (105, 120)}


def find(rgb: np.ndarray, prompt: str) -> np.ndarray:
    """The filled box of the largest vivid patch of the prompt's colour, or all black."""
    mask = np.zeros(rgb.shape[:2], np.uint8)
    for low, high in (HUES[word] for word in prompt.split() if word in HUES):
        vivid = cv2.inRange(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV), (low, 200, 80), (high, 255, 255))
        if patches := cv2.findContours(vivid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            cv2.rectangle(
                mask, cv2.boundingRect(max(patches, key=cv2.contourArea)), 255, cv2.FILLED
            )
    return mask


class Detector(Node):
    def __init__(self) -> None:
        super().__init__("my_detector")
        self.prompt = ""
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.masks = self.create_publisher(Image, "goal/mask", 10)
        self.create_subscription(String, "goal/prompt", self.on_prompt, latched)
        self.create_subscription(Image, "camera/image_raw", self.on_image, qos_profile_sensor_data)

    def on_prompt(self, message: String) -> None:
        self.prompt = message.data

    def on_image(self, image: Image) -> None:
        rgb = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        mask = find(cv2.resize(rgb, None, fx=0.4, fy=0.4), self.prompt)
        height, width = mask.shape
        answer = Image(
            header=image.header, height=height, width=width, step=width, encoding="mono8"
        )
        answer.data.frombytes(mask.tobytes())
        self.masks.publish(answer)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Detector())
