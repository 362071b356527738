"""One learner's run to 95% on a task, in a process of its own. Prints one JSON object.

The clock starts when the process is started and stops for evaluations. 95% is reached at the
second of two successive evaluations, of 200 fresh trials each, that give at least 95%.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from maskgcrl.core.tasks import AnyTask, any_task
from maskgcrl.evaluation.environments import any_env
from maskgcrl.evaluation.rollouts import Act
from maskgcrl.evaluation.trials import trial_outcomes

TRIALS, ALLOWED_FAILURES = 200, 10


class Referee:
    """Evaluates every `every_s` seconds of learning or, if given, every `every_steps` steps."""

    def __init__(self, task: AnyTask, job: dict[str, Any]) -> None:
        self._task, self._job, self._env = task, job, None
        self._clock = time.process_time if job.get("cpu_time") else time.time
        self._started = 0.0 if job.get("cpu_time") else job["started"]
        self._passes = self._evaluations = self._last_steps = 0
        self._last_s = 0.0
        self.result: dict[str, Any] = {}

    def is_over(self, steps: int, act: Act) -> bool:
        now = self._clock()
        seconds = now - self._started
        if every := self._job.get("every_steps"):
            due = steps - self._last_steps >= every
        else:
            due = seconds - self._last_s >= self._job["every_s"]
        if not due:
            return False
        self._last_s, self._last_steps = seconds, steps
        self._passes = (self._passes + 1) * self._passes_trials(act)
        self._started += self._clock() - now
        self.result = {"reached": self._passes == 2, "seconds": round(seconds, 2), "steps": steps}
        return self._passes == 2 or seconds > self._job["limit_s"]

    def _passes_trials(self, act: Act) -> bool:
        self._env = self._env or any_env(self._task, 12, evaluation=True)
        self._evaluations += 1
        failures = 0
        for outcome in trial_outcomes(self._env, act, self._evaluations * TRIALS, TRIALS):
            failures += not outcome.success
            if failures > ALLOWED_FAILURES:
                return False
        return True


def _get_task_settings(job: dict[str, Any]) -> dict[str, Any]:
    return {"action": job["action"]} if "action" in job else {}


def run_ours(job: dict[str, Any]) -> Referee:
    from maskgcrl.evaluation.training import train
    from maskgcrl.learning.plan import make_plan
    from maskgcrl.learning.policy import act

    with tempfile.TemporaryDirectory() as folder:
        given = {"seed": job["seed"], "out": Path(folder), "steps": 10**6}
        given |= _get_task_settings(job) | job["options"]
        plan = make_plan(given)
        referee = Referee(plan.task, job)

        def is_over(learner: Any) -> bool:
            steps = learner.counters.steps
            return referee.is_over(steps, lambda x: act(learner.sac.average, x, None))

        train(plan, is_over)
    return referee


def run_peer(job: dict[str, Any]) -> Referee:
    import torch
    from baselines import make_peer

    options = dict(job["options"])
    torch.set_num_threads(options.pop("threads", 1))
    task = any_task({"seed": job["seed"], **_get_task_settings(job), **options.pop("task", {})})
    model, act = make_peer(job["learner"], task, options)
    referee = Referee(task, job)
    model.learn(10**8, callback=lambda *_: not referee.is_over(model.num_timesteps, act))
    return referee


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    print(json.dumps((run_ours if job["learner"] == "maskgcrl" else run_peer)(job).result))
