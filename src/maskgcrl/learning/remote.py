"""A learner in a process of its own, so that neither an update nor a save delays an action."""

import multiprocessing
import os
import queue
import signal
import time
from typing import Any

import numpy as np

from maskgcrl.core.arrays import Floats, Observation
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.errors import UserError
from maskgcrl.learning.compute import use_threads
from maskgcrl.learning.exploration import Explorer
from maskgcrl.learning.learner import Counters, LocalLearner
from maskgcrl.learning.plan import Plan
from maskgcrl.learning.policy import AnyPolicy, weights_of
from maskgcrl.learning.replay import Step

_WEIGHTS_EVERY_S = 0.2
_LEAD_UPDATES = 64
_POLL_S = 0.05
_ENDING_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


class _Ended(UserError):
    """The learner's process has ended, and all that it sent has been read."""


class RemoteLearner:
    """With `paced`, `learn` waits whenever the robots run far ahead of the updates."""

    def __init__(self, plan: Plan, paced: bool) -> None:
        use_threads(1)
        context = multiprocessing.get_context("spawn")
        self._inbox, self._outbox = context.Queue(), context.Queue()
        self._plan, self._paced = plan, paced
        self._policy = AnyPolicy(plan.task, plan.network)
        arguments = plan.model_dump(mode="json"), self._outbox, self._inbox
        self._process = context.Process(target=_serve, args=arguments, name="learner")
        # Signals are for this process, which then asks for a save. The child inherits the block.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING_SIGNALS)
        try:
            self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        self._outbox.cancel_join_thread()
        # With this end open, a learner that died in mid-message would be waited for without end.
        self._inbox._writer.close()  # type: ignore[attr-defined]
        self._updates, self._ended = -1, False
        self.counters = Counters()
        while self._updates < 0:
            self._receive(wait=True)
        self._explorer = Explorer(plan, self.counters.steps)

    def act(self, observation: Observation) -> Floats:
        return self._explorer.act(self._policy.act, observation, self.counters.steps)

    def add(self, step: Step) -> None:
        self.counters.count(step)
        self._outbox.put(step)

    def record(self, outcome: Outcome) -> None:
        self.counters.record(outcome)
        self._outbox.put(outcome)

    def learn(self) -> None:
        earned = self._plan.updates_earned(self.counters.steps)
        while self._receive(wait=False):
            pass
        while self._paced and earned - self._updates > _LEAD_UPDATES:
            self._receive(wait=True)

    def close(self) -> None:
        if self._ended:
            return
        self._outbox.put(None)
        try:
            while True:
                self._receive(wait=True)
        except _Ended:
            if self._process.exitcode:
                raise

    def _receive(self, wait: bool) -> bool:
        try:
            message = self._inbox.get(wait, _POLL_S)
        except queue.Empty:
            return False
        except (EOFError, OSError):
            self._process.join()
            self._ended = True
            raise _Ended(f"The learner process died with code {self._process.exitcode}.") from None
        if isinstance(message, Exception):
            raise message
        self.counters = message.get("counters", self.counters)
        self._updates = message["updates"]
        if "weights" in message:
            self._policy.set_weights(message["weights"])
        return True


def _serve(plan: dict[str, Any], inbox: Any, outbox: Any) -> None:
    # Control comes before updates.
    os.nice(10)
    parent = multiprocessing.parent_process()
    assert parent
    try:
        learner = LocalLearner(Plan.parse(plan))
        try:
            outbox.put({"counters": learner.counters, **_news(learner, with_weights=True)})
            _learn(learner, inbox, outbox, parent)
        finally:
            learner.close()
    except (UserError, OSError) as error:
        outbox.put(error)
    if not parent.is_alive():
        outbox.cancel_join_thread()


def _news(learner: LocalLearner, with_weights: bool) -> dict[str, Any]:
    weights = {"weights": weights_of(learner.sac.network)} if with_weights else {}
    finite = all(np.isfinite(x).all() for x in weights.get("weights", {}).values())
    learner.require_finite(finite)
    return {"updates": learner.sac.updates, **weights}


def _learn(learner: LocalLearner, inbox: Any, outbox: Any, parent: Any) -> None:
    sent = time.monotonic()
    while parent.is_alive():
        try:
            message = inbox.get(not learner.updates_due(), _POLL_S)
        except queue.Empty:
            working = learner.updates_due()
            learner.learn(draws=1)
            # Weights that nobody collects, as during a pause, must not pile up.
            fresh = time.monotonic() - sent > _WEIGHTS_EVERY_S and outbox.qsize() < 4
            if working:
                outbox.put(_news(learner, with_weights=fresh))
                sent = time.monotonic() if fresh else sent
            continue
        if message is None:
            return
        learner.add(message) if isinstance(message, Step) else learner.record(message)
