"""What keeps a real robot still, whatever its own state: its set-up and the graph around it."""

from collections.abc import Callable, Mapping

IDLE_S = 3.0
"""A robot that was being driven and is left alone for this long needs a new `resume`."""
NO_RIG = "an arm needs its rig file: write one with `maskgcrl calibrate`, and give it as rig"


class Interlocks:
    """It reads no clock. Every `now` is in seconds on a clock that never jumps."""

    def __init__(
        self, lacks_rig: bool, exclusive: Mapping[str, str], publishers: Callable[[str], int]
    ) -> None:
        """`exclusive` holds each topic that one node may publish, with the advice if more do."""
        self._lacks_rig, self._exclusive, self._publishers = lacks_rig, exclusive, publishers
        self._driven_at: float | None = None

    def refusal(self) -> str:
        """Why the robot may not move, if it may not."""
        if self._lacks_rig:
            return NO_RIG
        for topic, advice in self._exclusive.items():
            if self._publishers(topic) > 1:
                return f"more than one node publishes {topic}: {advice}"
        return ""

    def driven(self, now: float) -> None:
        self._driven_at = now

    def stopped(self) -> None:
        self._driven_at = None

    def abandoned(self, now: float) -> str:
        """Without this, plugging a camera or a cable back in would set a resting robot going."""
        if self._driven_at is not None and now - self._driven_at > IDLE_S:
            return f"no command has come for {IDLE_S:g} s, so moving again needs resume"
        return ""
