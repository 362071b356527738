"""The pixels of ROS image messages, whichever library read them."""

from typing import Any

import cv2
import numpy as np

from maskgcrl.core.arrays import Array, Image, Mask
from maskgcrl.core.errors import UserError, unknown

# Channels, and OpenCV's conversion to RGB.
_FAMILIES: dict[str, tuple[int, int | None]] = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2RGB),
}
_ENCODINGS = {
    **{f"{name}{bits}": layout for bits in (8, 16) for name, layout in _FAMILIES.items()},
    "8UC1": _FAMILIES["mono"],
    **dict.fromkeys(("yuv422", "uyvy"), (2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": (1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1, cv2.COLOR_YUV2RGB_NV21),
}


def _pixels(message: Any) -> Array:
    """(rows, width, channels), of 8 or 16 bits."""
    encoding, height, width, step = message.encoding, message.height, message.width, message.step
    if encoding not in _ENCODINGS:
        raise unknown("image encoding", encoding, _ENCODINGS)
    deep, channels = encoding.endswith("16"), _ENCODINGS[encoding][0]
    # The colours of NV12 and NV21 follow the brightness, in half as many rows.
    rows, row = height * 3 // 2 if encoding[:2] == "nv" else height, width * channels * (1 + deep)
    data = np.frombuffer(message.data, np.uint8)
    if not 0 < row <= step or not 0 < rows * step <= len(data):
        raise UserError(
            f"An image of {width}×{height} {encoding} pixels with rows of {step} "
            f"bytes does not fit its {len(data)} bytes."
        )
    pixels = data[: rows * step].reshape(rows, step)[:, :row]
    if deep:
        pixels = pixels.view(">u2" if message.is_bigendian else "<u2")
    return pixels.reshape(rows, width, channels)


def _decompressed(message: Any, flags: int) -> Array:
    data = np.frombuffer(message.data, np.uint8)
    if (pixels := cv2.imdecode(data, flags) if len(data) else None) is None:
        raise UserError(f"Cannot decode a compressed image of format {message.format!r}.")
    return pixels


def decode_image(message: Any) -> Image:
    """An `Image` or a `CompressedImage` as RGB."""
    if hasattr(message, "format"):
        # image_transport writes "ENCODING; CODEC compressed ENCODING", before and after.
        source, _, packed = message.format.partition(";")
        mosaic = source.startswith("bayer") and source in _ENCODINGS and "bgr" not in packed
        pixels = _decompressed(message, cv2.IMREAD_GRAYSCALE if mosaic else cv2.IMREAD_COLOR)
        encoding = source if mosaic else "rgb8" if "compressed rgb" in packed else "bgr8"
    else:
        pixels, encoding = _pixels(message), message.encoding
    if pixels.itemsize == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    if (conversion := _ENCODINGS[encoding][1]) is None:
        return pixels
    try:
        return np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)
    except cv2.error:
        raise UserError(f"An image in {encoding} must have an even width and height.") from None


def encode_jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def decode_mask(message: Any) -> Mask:
    """An image in which every pixel that is not black is on the target."""
    black = 0
    if hasattr(message, "format"):
        pixels = _decompressed(message, cv2.IMREAD_COLOR)
        # JPEG leaves ripples around an edge.
        black = int(pixels.max()) // 2 if bytes(message.data[:2]) == b"\xff\xd8" else 0
    else:
        pixels = _pixels(message)
    level = pixels[..., 0] if pixels.shape[2] == 1 else pixels[..., :3].max(axis=2)
    return (level > black).view(np.uint8) * np.uint8(255)


def resized(image: Image, height: int, width: int) -> Image:
    shrinks = height * width < image.shape[0] * image.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), np.uint8)
