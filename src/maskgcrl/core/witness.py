"""What a driver's reports say of an episode: until when the robot is known to have obeyed."""

from maskgcrl.core.driver import DriverState


class Witness:
    """Reports may be skipped, and may arrive after the replies of the driver's services."""

    def __init__(self) -> None:
        self.mode: str | None = None
        """The driver's, once it has been heard."""
        self.disturbed = False
        """Whether the driver has stopped, or been sent home by someone else, in this episode."""
        self.vouched_ns = 0
        self.start_ns: int | None = None
        """When the episode's first frame may be taken, once the robot is at its start."""
        self._stops = 0
        self._watching = False

    def begin(self) -> None:
        self._watching, self.disturbed = True, False

    def end(self) -> None:
        self._watching, self.disturbed, self.start_ns = False, False, None

    def hear(self, state: DriverState, stamp_ns: int) -> None:
        # The count alone would not do: a driver that was started again counts from zero.
        stopped = state.stops != self._stops or state.mode == "stopped"
        started = self.start_ns is not None and stamp_ns >= self.start_ns
        self.mode, self._stops = state.mode, state.stops
        if self._watching:
            self.disturbed |= stopped or (started and state.mode == "homing")
            if not self.disturbed:
                self.vouched_ns = stamp_ns
