"""Writes recordings that the real RealSense pipeline plays."""

import time

import numpy as np
import pytest


def write_recording(path, images, intrinsics, fps=30, encoding="rgb8", serial="1"):
    """`path` ends in .db3. The recorder stamps by the wall clock, so this runs in real time."""
    rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)
    height, width = images[0].shape[:2]
    lens = rs.intrinsics()
    lens.width, lens.height, lens.model = width, height, rs.distortion.none
    lens.fx, lens.fy, lens.ppx, lens.ppy = (
        intrinsics.fx,
        intrinsics.fy,
        intrinsics.cx,
        intrinsics.cy,
    )
    stream = rs.video_stream()
    stream.type, stream.fmt, stream.bpp = rs.stream.color, getattr(rs.format, encoding), 3
    stream.width, stream.height, stream.fps = width, height, fps
    stream.index, stream.uid, stream.intrinsics = 0, 1, lens

    device = rs.software_device()
    device.register_info(rs.camera_info.serial_number, serial)
    sensor = device.add_sensor("RGB Camera")
    profile = sensor.add_video_stream(stream)
    recorder = rs.recorder(str(path), device)
    sensor.open(profile)
    sensor.start(lambda frame: None)
    started = time.monotonic()
    for count, image in enumerate(images, start=1):
        frame = rs.software_video_frame()
        frame.bpp, frame.stride, frame.pixels = 3, 3 * width, np.ascontiguousarray(image)
        frame.timestamp, frame.domain = time.time() * 1000, rs.timestamp_domain.global_time
        frame.frame_number, frame.profile = count, profile.as_video_stream_profile()
        sensor.on_video_frame(frame)
        time.sleep(max(0.0, started + count / fps - time.monotonic()))
    sensor.stop()
    sensor.close()
    del recorder
    return path
