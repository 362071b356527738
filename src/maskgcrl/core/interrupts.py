"""Ctrl-C and SIGTERM as a flag, so that work ends between steps and never in the middle of one."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Interrupt:
    raised: bool = False
    error: type[Exception] | None = None
    """While this is set, an interrupt raises it at once."""


@contextmanager
def deferred_interrupts() -> Iterator[Interrupt]:
    interrupt = Interrupt()

    def note(*_: object) -> None:
        interrupt.raised = True
        if error := interrupt.error:
            interrupt.error = None
            raise error

    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    handlers = {number: signal.signal(number, note) for number in numbers}
    try:
        yield interrupt
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextmanager
def block_signals() -> Iterator[None]:
    """Defer asynchronous signals on this thread, for native code that fails on `EINTR`.

    Their handlers run when the block ends. Threads started inside it keep the signals blocked.
    """
    synchronous = {signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV}
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals() - synchronous)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)
