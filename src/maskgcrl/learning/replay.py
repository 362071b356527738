"""Replay that stores each frame once, and each mask at one bit a pixel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from maskgcrl.core.arrays import Array, Bools, Floats, Observation
from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import FRAMES, Layout
from maskgcrl.learning.compute import choose_device, get_free_bytes
from maskgcrl.learning.networks import Tensors
from maskgcrl.learning.settings import SacSettings

_IMAGE_KEYS = ("rgb", "mask")
# For the networks and an update's activations, which are allocated after replay.
_GPU_RESERVE_BYTES = 2 * 10**9
# The table of target images grows in blocks, since a CUDA graph is captured anew when it moves.
_TARGET_IMAGE_BLOCK = 64


@dataclass(frozen=True)
class Step:
    """One instant of each robot, and how it came about. Each array has one row a robot."""

    observation: Observation
    action: Floats
    reward: Floats
    success: Bools
    first: Bools
    """No transition leads here: an episode starts, or goes on after a gap."""
    lost: Bools
    """The episode was given up here, with its target out of view."""


@dataclass(frozen=True)
class Batch:
    """Transitions on the host, whose observations hold indices into `storage` in place of images.

    `stacking.load_observation` resolves them. A later `Replay.add` may overwrite their frames.
    """

    observation: Observation
    action: Floats
    reward: Floats
    """The discounted sum of the rewards up to `next_observation`."""
    discount: Floats
    """The weight of `next_observation`'s value: 0 after a success or a lost target."""
    next_observation: Observation
    storage: Tensors
    """Replay's images, on the learner's device."""


def row_layouts(layouts: dict[str, Layout], actions: int) -> dict[str, Layout]:
    """What is stored of one step of one robot."""
    row = {
        "state": layouts["state"],
        "action": Layout((actions,), np.float32),
        "reward": Layout((), np.float32),
        "success": Layout((), np.bool_),
        "lost": Layout((), np.bool_),
        "age": Layout((), np.int32),
    }
    if "geometry" in layouts:
        row["geometry"] = Layout((layouts["geometry"].shape[0] // FRAMES,), np.float32)
    if "image" in layouts:
        channels, height, width = layouts["image"].shape
        row["rgb"] = Layout((height, width, 3), np.uint8)
        if channels == 4 * FRAMES:
            row["mask"] = Layout((math.ceil(height * width / 8),), np.uint8)
    if "target_image" in layouts:
        row["target_index"] = Layout((), np.int32)
    return row


def replay_bytes(layouts: dict[str, Layout], actions: int, steps: int) -> int:
    return steps * _count_bytes(row_layouts(layouts, actions))


def _count_bytes(row: dict[str, Layout]) -> int:
    return sum(math.prod(part.shape) * np.dtype(part.dtype).itemsize for part in row.values())


def _require_memory(required_bytes: int, device: torch.device) -> None:
    free_bytes, memory_name = get_free_bytes(device), "memory"
    if device.type == "cuda":
        free_bytes, memory_name = max(free_bytes - _GPU_RESERVE_BYTES, 0), "GPU memory"
    if required_bytes > free_bytes:
        raise UserError(
            f"Replay needs {required_bytes / 1e9:.1f} GB and {free_bytes / 1e9:.1f} GB of "
            f"{memory_name} is free for it. Set a smaller `replay`."
        )


class Replay:
    """A ring buffer of rows, one for each `Step`. Row indices count from the run's start.

    Images are stored on the learner's device. The other columns, which sampling branches on and
    which are a few hundred bytes a step, are on the host.
    """

    def __init__(
        self, layouts: dict[str, Layout], actions: int, settings: SacSettings, prefilled: int = 0
    ) -> None:
        self._settings = settings
        self._robots = settings.envs
        self._device = choose_device(settings, "image" in layouts)
        steps = settings.steps + prefilled
        # A run has at most two rows a step.
        max_rows = 2 * steps // settings.envs + 8 * FRAMES
        self.capacity = min(max(settings.replay // settings.envs, 8 * FRAMES), max_rows)
        self._slot_count = self.capacity * self._robots
        self._columns: dict[str, Array] = {}
        self._images: Tensors = {}
        self._row_layouts = row_layouts(layouts, actions)
        self._allocate(expected_steps=min(settings.replay, steps))
        self.target_images: list[Array] = []
        self.rows = self.oldest = 0
        self._age = np.zeros(self._robots, np.int32)
        self._powers = settings.discount ** np.arange(settings.return_steps + 1, dtype=np.float32)

    def _allocate(self, expected_steps: int) -> None:
        row = self._row_layouts
        on_gpu = {key: row[key] for key in _IMAGE_KEYS if key in row and self._device.type != "cpu"}
        on_host = {key: layout for key, layout in row.items() if key not in on_gpu}
        # Host pages that are never written take no memory, but a GPU allocates every slot.
        _require_memory(expected_steps * _count_bytes(on_host), torch.device("cpu"))
        if on_gpu:
            _require_memory(self._slot_count * _count_bytes(on_gpu), self._device)
        for key, layout in row.items():
            shape = self._slot_count, *layout.shape
            if key in on_gpu:
                self._images[key] = torch.zeros(shape, dtype=torch.uint8, device=self._device)
            elif key in _IMAGE_KEYS:
                self._images[key] = torch.from_numpy(np.zeros(shape, layout.dtype))
            else:
                self._columns[key] = np.zeros(shape, layout.dtype)

    def add(self, step: Step) -> None:
        observation = step.observation
        self._age = np.where(step.first, 0, self._age + 1)
        row = {"state": observation["state"], "action": step.action, "reward": step.reward}
        row |= {"success": step.success, "lost": step.lost, "age": self._age}
        if "geometry" in observation:
            row["geometry"] = observation["geometry"][:, : self._columns["geometry"].shape[1]]
        if "target_image" in observation:
            images = observation["target_image"]
            row["target_index"] = np.array([self.register_target_image(x) for x in images])
        start = self.rows % self.capacity * self._robots
        slots = slice(start, start + self._robots)
        for key, values in row.items():
            self._columns[key][slots] = values
        if "rgb" in self._images:
            _upload(observation["image"][:, :3].transpose(0, 2, 3, 1), self._images["rgb"][slots])
        if "mask" in self._images:
            masks = observation["image"][:, 3].reshape(self._robots, -1)
            _upload(np.packbits(masks, axis=1), self._images["mask"][slots])
        self.rows += 1
        self.oldest = max(self.oldest, self.rows - self.capacity)

    def register_target_image(self, image: Array) -> int:
        """The index of `image` in `target_images`, to which it is appended if it is new."""
        for index, registered in enumerate(self.target_images):
            if np.array_equal(registered, image):
                return index
        index = len(self.target_images)
        self.target_images.append(image.copy())
        if index % _TARGET_IMAGE_BLOCK == 0:
            table = np.pad(self.target_images, [(0, _TARGET_IMAGE_BLOCK - 1), *[(0, 0)] * 3])
            self._images["target_images"] = torch.from_numpy(table).to(self._device)
        _upload(image, self._images["target_images"][index])
        return index

    def export(self, first_row: int) -> dict[str, Array]:
        """A copy, on the host, of the rows from `first_row` on."""
        count = (self.rows - first_row) * self._robots
        arrays: dict[str, Array] = {
            key: np.empty((count, *layout.shape), layout.dtype)
            for key, layout in self._row_layouts.items()
        }
        for stored, exported in self._match_segments(first_row, arrays):
            exported.copy_(stored)
        return arrays

    def restore(self, first_row: int, arrays: dict[str, Array]) -> None:
        """Write back what `export` returned. Call it in the order of the rows."""
        if first_row != self.rows:
            self.oldest = first_row
        self.rows = first_row + len(arrays["age"]) // self._robots
        self.oldest = max(self.oldest, self.rows - self.capacity)
        for stored, exported in self._match_segments(max(first_row, self.oldest), arrays):
            stored.copy_(exported)

    def _match_segments(
        self, first_row: int, arrays: dict[str, Array]
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Matching views of the ring buffer and of `arrays`, which end with the newest row.

        They cover the rows from `first_row` on, in two segments where those wrap around.
        """
        start = first_row % self.capacity * self._robots
        count = (self.rows - first_row) * self._robots
        head_count = min(count, self._slot_count - start)
        for key in self._row_layouts:
            ring = self._images[key] if key in _IMAGE_KEYS else torch.from_numpy(self._columns[key])
            linear = torch.from_numpy(arrays[key][len(arrays[key]) - count :])
            yield ring[start : start + head_count], linear[:head_count]
            yield ring[: count - head_count], linear[head_count:]

    def sample(self, count: int, rng: np.random.Generator) -> Batch:
        """`count` transitions, of which replay must hold at least one."""
        robots, end = self._robots, self.rows * self._robots
        # The oldest rows of a ring that has turned have lost the frames before them.
        low = (self.oldest + (FRAMES - 1 if self.oldest else 0)) * robots
        starts = np.zeros(0, int)
        while len(starts) < count:
            drawn = rng.integers(low, end - robots, count + count // 4 + 4)
            starts = np.append(starts, drawn[self._read("age", drawn + robots) > 0])[:count]
        ahead = starts[:, None] + robots * np.arange(1, len(self._powers))
        follows = np.logical_and.accumulate((self._read("age", ahead) > 0) & (ahead < end), axis=1)
        length = follows.sum(axis=1)
        ends = starts + robots * length
        reward = (self._read("reward", ahead) * follows * self._powers[:-1]).sum(axis=1)
        # Nothing is known of what follows a lost target, and critics left to guess come to favour
        # it. It counts as lost for good, with its last reward for ever.
        lost, discount = self._read("lost", ends), self._powers[length]
        reward += lost * discount * self._read("reward", ends) / (1 - self._powers[1])
        # A state and its successor share one shift.
        shifts = rng.integers(-self._settings.shift, self._settings.shift + 1, (count, 2))
        return Batch(
            observation=self._read_observation(starts, shifts),
            action=self._read("action", starts + robots),
            reward=reward,
            discount=discount * ~(self._read("success", ends) | lost),
            next_observation=self._read_observation(ends, shifts),
            storage=self._images,
        )

    def _read(self, key: str, slots: Array) -> Array:
        return self._columns[key].take(slots % self._slot_count, axis=0)

    def _read_observation(self, slots: Array, shifts: Array) -> Observation:
        frame_ages = np.minimum(np.arange(FRAMES), self._read("age", slots)[:, None])
        frames = slots[:, None] - self._robots * frame_ages
        observation = {"state": self._read("state", slots)}
        if "geometry" in self._columns:
            observation["geometry"] = self._read("geometry", frames).reshape(len(slots), -1)
        if "rgb" in self._images:
            observation |= {"frame_slots": frames % self._slot_count, "shift": shifts}
        if "target_index" in self._columns:
            observation["target_index"] = self._read("target_index", slots)
        return observation


def _upload(array: Array, destination: Tensor) -> None:
    if destination.is_cuda:
        # A copy from pageable memory would wait for the queued updates.
        staging = torch.empty_like(destination, device="cpu", pin_memory=True)
        staging.numpy()[:] = array
        destination.copy_(staging, non_blocking=True)
    else:
        destination.numpy()[:] = array
