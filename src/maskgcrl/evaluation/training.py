"""Learning in the simulator, without ROS."""

from collections.abc import Callable
from contextlib import closing

from maskgcrl.core.errors import require
from maskgcrl.core.progress import Progress
from maskgcrl.evaluation.environments import any_env
from maskgcrl.evaluation.rollouts import rollout
from maskgcrl.learning.learner import Learner, LocalLearner
from maskgcrl.learning.plan import Plan
from maskgcrl.learning.remote import RemoteLearner


def train(plan: Plan, should_stop: Callable[[Learner | None], bool] = lambda _: False) -> int:
    """Learn until the plan's steps are done or `should_stop`, save, and return the steps done.

    `should_stop` is given SAC's learner, or None by PPO.
    """
    if plan.ppo:
        require("stable_baselines3", "sim2real")
        from maskgcrl.evaluation.ppo_training import PpoRun

        return PpoRun(plan).learn(lambda: should_stop(None))
    env = any_env(plan.task, plan.sac.envs, lost_steps=plan.sac.lost_steps)
    learner = RemoteLearner(plan, paced=True) if plan.sac.asynchronous else LocalLearner(plan)
    counters = learner.counters
    with (
        closing(learner),
        Progress("Learning", "steps", plan.sac.steps, counters.steps) as progress,
    ):
        for step, outcomes in rollout(env, learner.act, counters.next_episode):
            learner.add(step)
            for outcome in outcomes:
                learner.record(outcome)
                progress.episode(outcome.success)
            learner.learn()
            progress.show(counters.steps)
            if counters.steps >= plan.sac.steps or should_stop(learner):
                break
    return counters.steps
