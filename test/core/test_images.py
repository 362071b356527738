from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.images import decode_image, decode_mask, encode_jpeg

RGB = np.random.default_rng(0).integers(256, size=(4, 5, 3), dtype=np.uint8)


def message(pixels, encoding, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=7)
    height, width = pixels.shape[:2]
    return SimpleNamespace(
        height=height, width=width, encoding=encoding, step=rows.shape[1], data=rows.tobytes()
    )


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize(
    ("encoding", "stored", "decoded"),
    [
        ("rgb8", [0, 1, 2], [0, 1, 2]),
        ("bgr8", [2, 1, 0], [0, 1, 2]),
        ("rgba8", [0, 1, 2, 0], [0, 1, 2]),
        ("bgra8", [2, 1, 0, 0], [0, 1, 2]),
        ("mono8", [1], [1, 1, 1]),
    ],
)
def test_each_encoding_gives_rgb(encoding, stored, decoded, padding):
    assert (decode_image(message(RGB[..., stored], encoding, padding)) == RGB[..., decoded]).all()


@pytest.mark.parametrize("order", "<>")
def test_sixteen_bits_are_read_in_either_byte_order(order):
    deep = message(
        (RGB[..., ::-1] * np.uint16(256) + 9).astype(f"{order}u2").view("u1"), "bgr16", 3
    )
    deep.is_bigendian = order == ">"
    assert (decode_image(deep) == RGB).all()


@pytest.mark.parametrize(
    ("encoding", "tile"),
    [
        ("bayer_rggb8", [[200, 30], [30, 10]]),
        ("bayer_bggr8", [[10, 30], [30, 200]]),
        ("bayer_gbrg8", [[30, 10], [200, 30]]),
        ("bayer_grbg8", [[30, 200], [10, 30]]),
        ("yuv422", [[[94, 84], [204, 84]]] * 2),
        ("yuv422_yuy2", [[[84, 94], [84, 204]]] * 2),
        ("nv12", [[84, 84], [84, 84], [94, 204]]),
        ("nv21", [[84, 84], [84, 84], [204, 94]]),
    ],
)
def test_mosaics_and_yuv_give_the_colour(encoding, tile):
    tile = np.uint8(tile)
    pixels = np.concatenate([tile] * 3, axis=1)
    stored = message(
        pixels.repeat(2, 0) if len(tile) == 3 else np.vstack([pixels] * 2), encoding, 2
    )
    stored.height = 4
    np.testing.assert_allclose(decode_image(stored), np.full((4, 6, 3), (200, 30, 10)), atol=2)


@pytest.mark.parametrize(
    ("form", "stored"),
    [
        ("png", RGB[..., ::-1]),
        ("rgb8; png compressed bgr8", RGB[..., ::-1]),
        ("rgb8; png compressed rgb8", RGB),
    ],
)
def test_a_compressed_image_is_read_in_its_stated_order(form, stored):
    data = cv2.imencode(".png", stored)[1]
    assert (decode_image(SimpleNamespace(format=form, data=data)) == RGB).all()


@pytest.mark.parametrize("codec", [".png", ".jpg"])
def test_a_compressed_mask_keeps_its_edges(codec):
    mask = np.pad(np.full((9, 11), 255, np.uint8), 10)
    compressed = SimpleNamespace(format=codec, data=cv2.imencode(codec, mask)[1])
    assert (decode_mask(compressed) == mask).all()


def test_a_jpeg_keeps_its_colours():
    red = np.full((16, 16, 3), (200, 30, 10), np.uint8)
    decoded = decode_image(SimpleNamespace(format="jpeg", data=encode_jpeg(red)))
    np.testing.assert_allclose(decoded.astype(int), red, atol=3)


def test_every_pixel_that_is_not_black_is_on_the_target():
    assert decode_mask(message(np.uint8([[0, 1, 255]]), "mono8", 1)).tolist() == [[0, 255, 255]]
    opaque = np.uint8([[[0, 0, 0, 255], [0, 0, 9, 255]]])
    assert decode_mask(message(opaque, "rgba8")).tolist() == [[0, 255]]


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"encoding": "16UC1"}, "Valid: rgb8"),
        ({"step": 14}, "does not fit"),
        ({"data": b"short"}, "does not fit"),
        ({"height": 0}, "does not fit"),
        ({"format": "jpeg"}, "Cannot decode"),
        ({"format": "jpeg", "data": b""}, "Cannot decode"),
    ],
)
def test_a_bad_image_is_named(change, text):
    with pytest.raises(UserError, match=text):
        decode_image(SimpleNamespace(**vars(message(RGB, "rgb8")) | change))
