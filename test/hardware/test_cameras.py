import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from peers.process import wait_for
from peers.realsense_recording import write_recording

from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.errors import UserError
from maskgcrl.hardware import reopening
from maskgcrl.hardware.cameras import open_camera
from maskgcrl.hardware.realsense import Mode, RealSenseCamera, best_mode

LENS = Intrinsics(60.0, 61.0, 31.5, 23.5)
IMAGES = [np.full((48, 64, 3), (200, 40 * count, 10), np.uint8) for count in range(5)]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(reopening, "_SILENCE_S", 0.3)
    monkeypatch.setattr(reopening, "_RETRY_S", 0.05)


def write_video(path):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 50, (64, 48))
    for image in IMAGES:
        writer.write(image[..., ::-1].copy())
    writer.release()
    return path


def software_context():
    rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)
    return rs.context({"dds": {"enabled": False}, "device-mask": int(rs.product_line.sw_only)})


@pytest.mark.parametrize("encoding", ["rgb8", "bgr8"])
def test_a_recording_loops_in_rgb_while_its_frames_are_kept(tmp_path, encoding):
    stored = [image[..., ::-1] if encoding == "bgr8" else image for image in IMAGES]
    path = write_recording(tmp_path / "clip.db3", stored, LENS, 90, encoding)
    started_ns = time.time_ns()
    with closing(open_camera(str(path))) as camera:
        frames = [wait_for(camera.read) for _ in range(40)]
        camera.close()
    assert all(any(np.array_equal(frame.image, image) for image in IMAGES) for frame in frames)
    assert len({frame.image[0, 0, 1] for frame in frames}) > 1
    assert frames[0].intrinsics == LENS
    assert (np.diff([started_ns, *(frame.stamp_ns for frame in frames), time.time_ns()]) > 0).all()


def test_a_recording_can_be_closed_while_it_restarts(tmp_path):
    # This recording ends every 2 ms, so opening and closing overlap with its restarts.
    path = write_recording(tmp_path / "clip.db3", IMAGES[:2], LENS, fps=1000)
    for _ in range(20):
        with closing(open_camera(str(path))) as camera:
            assert [wait_for(camera.read).intrinsics for _ in range(3)] == [LENS] * 3


def test_a_realsense_is_found_by_serial_and_reopened_after_an_unplug(tmp_path, impatient):
    started_ns = time.time_ns()
    path = str(write_recording(tmp_path / "clip.db3", IMAGES, LENS, serial="42"))
    recorded_ns = time.time_ns()
    context = software_context()
    # The context lists a device only while someone holds it.
    plugged = [context.load_device(path)]
    with pytest.raises(UserError, match="found: 42"):
        RealSenseCamera("7", context)
    with closing(RealSenseCamera(None, context)) as camera:
        frame = wait_for(camera.read)
        assert frame.image.shape == (48, 64, 3)
        captured = started_ns < frame.stamp_ns < recorded_ns
        assert captured or time.time_ns() - started_ns > reopening._OLDEST_STAMP_NS
        context.unload_device(path)
        wait_for(lambda: all(camera.read() is None for _ in range(6)))
        plugged.append(context.load_device(path))
        wait_for(camera.read)


def test_no_realsense_is_a_user_error():
    with pytest.raises(UserError, match="found: none"):
        RealSenseCamera(None, software_context())


@pytest.mark.parametrize(
    ("modes", "best"),
    [
        ([(1280, 720, 30), (848, 480, 30), (848, 480, 60), (848, 480, 90)], (848, 480, 60)),
        ([(848, 480, 10), (640, 480, 30), (424, 240, 60)], (640, 480, 30)),
        ([(848, 480, 6), (640, 480, 15)], (640, 480, 15)),
    ],
)
def test_the_best_mode(modes, best):
    assert best_mode(Mode(*mode) for mode in modes) == best


def test_a_video_loops_in_rgb_no_faster_than_its_rate(tmp_path):
    started = time.monotonic()
    with closing(open_camera(str(write_video(tmp_path / "clip.avi")), 90.0)) as camera:
        frames = [camera.read() for _ in range(12)]
    assert time.monotonic() - started >= 11 / 50
    for count, frame in enumerate(frames):
        np.testing.assert_allclose(frame.image.astype(int), IMAGES[count % 5], atol=6)
    assert vars(frames[0].intrinsics) == pytest.approx(vars(Intrinsics(24, 24, 31.5, 23.5)))


def test_a_source_that_goes_away_is_reopened(tmp_path, impatient):
    path = write_video(tmp_path / "clip.avi")
    with closing(open_camera(str(path), 60.0)) as camera:
        path.unlink()
        wait_for(lambda: camera.read() is None)
        assert [camera.read() for _ in range(5)] == [None] * 5
        write_video(path)
        wait_for(camera.read)


@pytest.mark.parametrize(
    ("name", "fovy_deg", "message"),
    [
        ("absent.avi", 60.0, "realsense:SERIAL"),
        ("text.avi", 60.0, "decode"),
        ("text.avi", None, "field of view"),
        ("text.avi", 180.0, "field of view"),
        ("text.db3", None, "RealSense recording|pyrealsense2"),
    ],
)
def test_a_bad_source_is_explained(tmp_path, name, fovy_deg, message):
    if name.startswith("text"):
        (tmp_path / name).write_text("not a video")
    with pytest.raises(UserError, match=message):
        open_camera(str(tmp_path / name), fovy_deg)
