"""In lock-step a frame is shown again while nothing answers it, ever more seldom."""

_WAITS_S = 0.5, 1.0, 2.0, 4.0, 8.0


def answer_wait_s(repeats: int) -> float:
    """How long to wait for the answer to a frame that has been repeated this often."""
    return _WAITS_S[min(repeats, len(_WAITS_S) - 1)]
