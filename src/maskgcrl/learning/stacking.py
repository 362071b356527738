"""Stored frames back into the stacks that a policy observes, with the random shift."""

import cv2
import numpy as np
import torch
from torch import Tensor

from maskgcrl.core.arrays import Array
from maskgcrl.learning.networks import Tensors

# A few stacks at a time stay in the cache from one pass to the next.
_CHUNK_PIXELS = 100_000


def load_observation(sampled: Tensors, storage: Tensors) -> Tensors:
    """An observation of a `Batch`, with the images from its `storage` in place of their indices."""
    observation = dict(sampled)
    if "frame_slots" in observation:
        indices = observation.pop("frame_slots"), observation.pop("shift")
        observation["image"] = stack_images(storage["rgb"], storage.get("mask"), *indices)
    if "target_index" in observation:
        observation["target_image"] = storage["target_images"][observation.pop("target_index")]
    return observation


def stack_images(rgb: Tensor, mask_bits: Tensor | None, frames: Tensor, shifts: Tensor) -> Tensor:
    """(B, channels, H, W), channels last in memory, from stored (slots, H, W, 3) and packed masks.

    Stack b holds the slots `frames[b]`, moved by `shifts[b]` pixels down and right with the edge
    repeated.
    """
    if rgb.is_cuda or torch.compiler.is_compiling():
        return gather_stacks(rgb, mask_bits, frames, shifts).permute(0, 3, 1, 2)
    # On a CPU, row copies are over ten times as fast as an uncompiled gather of single pixels.
    masks = None if mask_bits is None else mask_bits.numpy()
    stacks = _stack_with_opencv(rgb.numpy(), masks, frames.numpy(), shifts.numpy())
    return torch.from_numpy(stacks).permute(0, 3, 1, 2)


def gather_stacks(rgb: Tensor, mask_bits: Tensor | None, frames: Tensor, shifts: Tensor) -> Tensor:
    """`stack_images` as one gather, (B, H, W, channels)."""
    _, height, width, _ = rgb.shape
    rows = (torch.arange(height, device=rgb.device) - shifts[:, :1]).clamp(0, height - 1)
    columns = (torch.arange(width, device=rgb.device) - shifts[:, 1:]).clamp(0, width - 1)
    pixel_index = rows[:, :, None, None] * width + columns[:, None, :, None]
    slots = frames[:, None, None, :]
    colors = rgb.flatten(1, 2)[slots, pixel_index]
    if mask_bits is None:
        return colors.flatten(3)
    bit_index = (7 - (pixel_index & 7)).to(torch.uint8)
    mask = ((mask_bits[slots, pixel_index >> 3] >> bit_index) & 1).int()
    # One little-endian RGBA word for each pixel and frame needs a quarter of the index arithmetic.
    red, green, blue = colors.int().unbind(4)
    words = red | (green << 8) | (blue << 16) | (-mask << 24)
    return words.contiguous().view(torch.uint8)


def _stack_with_opencv(rgb: Array, mask_bits: Array | None, frames: Array, shifts: Array) -> Array:
    _, height, width, _ = rgb.shape
    channels = frames.shape[1] * (3 if mask_bits is None else 4)
    stacks = np.empty((len(frames), height, width, channels), np.uint8)
    rows = max(_CHUNK_PIXELS // (height * width), 1)
    for start in range(0, len(frames), rows):
        slots = frames[start : start + rows].T
        chunk = _interleave(rgb[slots], None if mask_bits is None else mask_bits[slots])
        for i, (dy, dx) in enumerate(shifts[start : start + rows].tolist()):
            top, bottom, left, right = max(dy, 0), max(-dy, 0), max(dx, 0), max(-dx, 0)
            crop = chunk[i, bottom : height - top, right : width - left]
            cv2.copyMakeBorder(
                crop, top, bottom, left, right, cv2.BORDER_REPLICATE, stacks[start + i]
            )
    return stacks


def _interleave(rgb: Array, mask_bits: Array | None) -> Array:
    """(frames, B, H, W, 3) and the masks to (B, H, W, channels)."""
    frames, count, height, width, _ = rgb.shape
    if mask_bits is None:
        return np.concatenate(list(rgb), axis=3)
    rgba = cv2.cvtColor(rgb.reshape(-1, width, 3), cv2.COLOR_RGB2RGBA)
    mask = np.unpackbits(mask_bits, axis=2, count=height * width)
    cv2.insertChannel(np.negative(mask, out=mask).reshape(-1, width), rgba, 3)
    # As one 32-bit word a pixel, the frames interleave four times as fast.
    words = cv2.merge(list(rgba.view(np.int32).reshape(frames, count * height, width)))
    return words.view(np.uint8).reshape(count, height, width, -1)
