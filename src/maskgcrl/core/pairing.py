"""Putting together the pieces of one instant, which arrive apart, late or never."""

from bisect import bisect_left
from collections import deque
from collections.abc import Collection
from typing import Any

from maskgcrl.core.arrays import Floats

JOINT_TOLERANCE_NS = 30_000_000
_MOST_PENDING = 64


class JointHistory:
    def __init__(self) -> None:
        self._samples: deque[tuple[int, Floats, Floats]] = deque(maxlen=2000)

    def add(self, stamp_ns: int, position: Floats, velocity: Floats) -> None:
        if not self._samples or stamp_ns > self._samples[-1][0]:
            self._samples.append((stamp_ns, position, velocity))

    def at(self, stamp_ns: int, tolerance_ns: int) -> Floats | None:
        """The joints at this stamp, or None if no sample lies within the tolerance of it.

        Between two samples they are interpolated; past the last, it is carried on at its speed.
        """
        after = bisect_left(self._samples, stamp_ns, key=lambda sample: sample[0])
        if after < len(self._samples) and self._samples[after][0] == stamp_ns:
            return self._samples[after][1]
        if after == 0:
            return None
        before_ns, position, velocity = self._samples[after - 1]
        if after == len(self._samples):
            late_ns = stamp_ns - before_ns
            return position + velocity * (late_ns / 1e9) if late_ns <= tolerance_ns else None
        after_ns, later, _ = self._samples[after]
        if min(stamp_ns - before_ns, after_ns - stamp_ns) > tolerance_ns:
            return None
        return position + (later - position) * ((stamp_ns - before_ns) / (after_ns - before_ns))


class Pairer:
    """Gives each stamp's pieces once they are all there. Stamps only ever go forward."""

    def __init__(self, pieces: Collection[str], exact_joints: bool) -> None:
        """The piece "joints" comes from `joints`; with `exact_joints`, never estimated."""
        self.joints = JointHistory()
        self._with_joints = "joints" in pieces
        self._count = len(pieces) - self._with_joints
        self._tolerance_ns = 0 if exact_joints else JOINT_TOLERANCE_NS
        self._pending: dict[int, dict[str, Any]] = {}
        self.last_ns = -1

    def add(self, piece: str, stamp_ns: int, value: Any) -> None:
        if stamp_ns > self.last_ns:
            self._pending.setdefault(stamp_ns, {})[piece] = value
            if len(self._pending) > _MOST_PENDING:
                del self._pending[next(iter(self._pending))]

    def take(self) -> tuple[int, dict[str, Any]] | None:
        """The newest whole instant. Older ones, whole or not, are given up."""
        whole = (stamp for stamp, pieces in self._pending.items() if len(pieces) == self._count)
        for stamp_ns in sorted(whole, reverse=True):
            pieces = self._pending[stamp_ns]
            if self._with_joints:
                if (joints := self.joints.at(stamp_ns, self._tolerance_ns)) is None:
                    continue
                pieces["joints"] = joints
            self.last_ns = stamp_ns
            self._pending = {s: waiting for s, waiting in self._pending.items() if s > stamp_ns}
            return stamp_ns, pieces
        return None
