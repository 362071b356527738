import numpy as np
import pytest
import torch
from peers.gpu import DEVICES

from maskgcrl.learning.stacking import gather_stacks, stack_images


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("has_mask", [True, False])
def test_both_kernels_match_edge_padding_and_cropping(device, has_mask):
    rng = np.random.default_rng(0)
    # 63 pixels do not fill the mask's last byte.
    frames = rng.integers(256, size=(10, 7, 9, 4), dtype=np.uint8)
    frames[..., 3] = 255 * (frames[..., 3] > 127)
    slots, shifts = rng.integers(10, size=(40, 3)), rng.integers(-3, 4, (40, 2))
    padded = np.pad(frames[..., : 3 + has_mask], ((0, 0), (3, 3), (3, 3), (0, 0)), "edge")
    expected = [
        np.concatenate(padded[indices, 3 - dy : 10 - dy, 3 - dx : 12 - dx], axis=2)
        for indices, (dy, dx) in zip(slots, shifts, strict=True)
    ]
    arrays = frames[..., :3].copy(), np.packbits(frames[..., 3].reshape(10, -1), 1), slots, shifts
    rgb, mask_bits, *indices = (torch.from_numpy(array).to(device) for array in arrays)
    arguments = rgb, mask_bits if has_mask else None, *indices
    np.testing.assert_array_equal(gather_stacks(*arguments).cpu(), expected)
    np.testing.assert_array_equal(stack_images(*arguments).permute(0, 2, 3, 1).cpu(), expected)
