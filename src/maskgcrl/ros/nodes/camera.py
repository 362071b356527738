"""Publishes a real camera's images, stamped with the time of their capture."""

from contextlib import closing

from maskgcrl.core.devices import Frame
from maskgcrl.hardware.cameras import open_camera
from maskgcrl.ros import messages, topics
from maskgcrl.ros.node import GraphNode, run_node
from maskgcrl.ros.settings import CameraSettings


class Camera(GraphNode[CameraSettings]):
    NAME, SETTINGS = "camera", CameraSettings
    SENDS_IMAGES = True

    def start(self) -> None:
        settings = self.settings
        self._images = self.publisher(self.image_topic)
        self._infos = self.publisher(topics.camera_info_beside(settings.camera_topic))
        self._pack = messages.compressed_message if settings.compressed else messages.image_message

    def run(self) -> None:
        with closing(open_camera(self.settings.camera, self.settings.camera_fovy)) as camera:
            while True:
                if frame := camera.read():
                    self._publish(frame)
                self.complain("" if frame else "No frames are coming from the camera.")
                self.spin(0.0)

    def _publish(self, frame: Frame) -> None:
        height, width = frame.image.shape[:2]
        self._images.publish(self._pack(frame.image, frame.stamp_ns))
        self._infos.publish(messages.camera_info(frame.intrinsics, height, width, frame.stamp_ns))
        self.count("frames")


def main() -> None:
    run_node(Camera)


if __name__ == "__main__":
    main()
