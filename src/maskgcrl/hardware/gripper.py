"""Keeps a gripper's slow calls off the control thread."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress

from maskgcrl.core.devices import DeviceFault, Grip
from maskgcrl.core.errors import UserError

_POLL_S = 0.02
_RETRY_S = 0.5
_CLOSE_S = 5.0


class AbsentGripper:
    """One that could not be connected. It hinders nothing until it is asked to move."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def command(self, close: bool) -> None:
        raise DeviceFault(self._reason)

    def read(self) -> Grip:
        raise DeviceFault(self._reason)

    def close(self) -> None:
        """It has no connection."""


class PolledGripper(ABC):
    """A thread carries out the newest command, polls the state and reconnects after a failure.

    While the gripper is away `command` and `read` raise `DeviceFault`. A command that was pending
    is dropped, so that the fingers never move long after they were asked to.
    """

    def __init__(self, name: str, advice: str) -> None:
        self._name, self._advice = name, advice
        self._state: Grip | str = self._attach()
        if isinstance(self._state, str):
            raise UserError(self._state)
        self._pending: deque[bool] = deque(maxlen=1)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="gripper", daemon=True)
        self._thread.start()

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _actuate(self, close: bool) -> None: ...

    @abstractmethod
    def _sense(self) -> Grip: ...

    @abstractmethod
    def _disconnect(self) -> None: ...

    def command(self, close: bool) -> None:
        self.read()
        self._pending.append(close)

    def read(self) -> Grip:
        state = self._state
        if isinstance(state, str):
            raise DeviceFault(state)
        return state

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_S)

    def _attach(self) -> Grip | str:
        try:
            self._connect()
            return self._sense()
        except Exception as error:
            self._detach()
            return self._explain(error)

    def _detach(self) -> None:
        with suppress(Exception):
            self._disconnect()

    def _explain(self, error: Exception) -> str:
        return f"Cannot use {self._name}: {error}. {self._advice}"

    def _serve(self) -> None:
        done: bool | None = None
        while not self._closing.wait(_RETRY_S if isinstance(self._state, str) else _POLL_S):
            if isinstance(self._state, str):
                self._pending.clear()
                self._state, done = self._attach(), None
                continue
            try:
                if self._pending and (wanted := self._pending.pop()) != done:
                    self._actuate(wanted)
                    done = wanted
                self._state = self._sense()
            except Exception as error:
                self._state = self._explain(error)
                self._detach()
        self._detach()
