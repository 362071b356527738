"""Runs the episodes, with a learner or with a finished policy. The graph ends when it does."""

from contextlib import closing
from itertools import count

from rclpy.duration import Duration

from maskgcrl.behaviours.choice import create_controller
from maskgcrl.behaviours.connection import EpisodeRequest
from maskgcrl.behaviours.deployment import Deployment, ResultFields, get_success_label
from maskgcrl.behaviours.executor import BehaviourExecutor
from maskgcrl.behaviours.sort import Sort
from maskgcrl.core.episodes import Episodes
from maskgcrl.core.errors import UserError
from maskgcrl.core.heap import settle_heap
from maskgcrl.core.progress import Progress
from maskgcrl.core.task import Task
from maskgcrl.core.zones import Sorting
from maskgcrl.learning.compute import use_threads
from maskgcrl.learning.learner import LocalLearner
from maskgcrl.learning.pilot import Pilot
from maskgcrl.learning.plan import make_plan
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.remote import RemoteLearner
from maskgcrl.ros import messages, topics
from maskgcrl.ros.checks import NO_TARGETS
from maskgcrl.ros.episode_node import EpisodeNode
from maskgcrl.ros.node import Interrupted, run_node
from maskgcrl.ros.settings import PolicySettings


class PolicyNode(EpisodeNode):
    NAME, SETTINGS = "policy", PolicySettings

    def start(self) -> None:
        self._outcomes = self.publisher(topics.OUTCOME)
        if self.settings.prompt:
            self.given["targets"] = [self.settings.prompt]
        if self.settings.hardware and not self.settings.realtime:
            raise UserError("A real robot runs in real time: set realtime to true.")
        if self.settings.hardware and not self.given.get("targets") and not self.settings.resume:
            raise UserError(NO_TARGETS)

    def run(self) -> None:
        if self.settings.learn:
            self._learn()
        else:
            self._deploy()

    def connect(self, controller: Pilot) -> BehaviourExecutor:
        executor = super().connect(controller)
        settle_heap()
        return executor

    def _set_task(self, task: Task) -> None:
        self.task = task
        # The simulator's camera has the task's lens already.
        if self.settings.hardware:
            self.apply_camera_intrinsics()
            if not self.settings.learn:
                task.check_lens(self.task.settings.fovy)

    def _learn(self) -> None:
        from maskgcrl.evaluation.offline.prefill import prefill
        from maskgcrl.evaluation.results import conclude

        with self.interruptible():
            plan = prefill(make_plan(self.given, one_robot=True), self.given)
        self._set_task(plan.robot_task)
        plan = plan.model_copy(update={"task": self.task})
        steps, limit = plan.sac.steps, self.settings.episodes
        apart = self.settings.realtime or plan.sac.asynchronous
        learner = RemoteLearner(plan, not self.settings.realtime) if apart else LocalLearner(plan)
        counters, episodes = learner.counters, Episodes(self.task, self.task.settings.seed)

        def is_finished() -> bool:
            progress.show(counters.steps)
            return counters.steps >= steps or 0 < limit <= counters.episodes

        try:
            with closing(learner), Progress("Learning", "steps", steps, counters.steps) as progress:
                executor = self.connect(Pilot(self.task, learner, plan.sac.lost_steps))
                for episode in count(counters.next_episode):
                    if is_finished():
                        break
                    request = EpisodeRequest(episode, episodes.target(episode))
                    if outcome := executor.run_episode(request, is_finished):
                        progress.episode(outcome.success)
        except Interrupted:
            print(
                f"Saved at step {counters.steps:,}. To go on, add resume:=true out:={plan.folder}"
            )
            raise
        with self.interruptible():
            conclude(plan.folder, 0 if self.settings.hardware else self.settings.trials)

    def _deploy(self) -> None:
        if not self.settings.policy:
            raise UserError("Give the policy to deploy, as policy:=RUN_FOLDER.")
        use_threads(1)
        policy = Policy.load(self.settings.policy, self.given)
        self._set_task(policy.task)
        if self.settings.behaviour == "sort":
            return self._sort(policy)
        controller = create_controller(self.task, policy, self.settings)
        deployment = Deployment(self.connect(controller), self.publish_result)
        successes = list[bool]()
        for fields in deployment.run_episodes(self.settings.episodes):
            successes.append(fields["success"])
            print(f"{fields['target']}: {fields['result']} after {fields['steps']} steps")
        label = get_success_label(controller).capitalize()
        print(f"{label} {sum(successes)} of {len(successes)} targets.")

    def _sort(self, policy: Policy) -> None:
        settings = self.settings
        sort = Sort(self.task, policy, settings, Sorting.load(settings.sorting, settings.hardware))
        deployment = Deployment(self.connect(sort), self.publish_result)
        successes = list[bool]()
        for item in deployment.sort_scenes(sort, settings.episodes, not settings.hardware):
            successes.append(item.success)
            result = f"placed in {item.zone}" if item.success else f"{item.result}, skipped"
            print(f"Scene {item.episode}, {item.target}: {result}")
        print(f"Placed {sum(successes)} of {len(successes)} objects.")

    def publish_result(self, fields: ResultFields) -> None:
        context = {"behaviour": self.settings.behaviour, "stamp_ns": self.pairer.last_ns}
        self._outcomes.publish(messages.json_message(**context, **fields))

    def close(self) -> None:
        self._outcomes.wait_for_all_acked(Duration(seconds=1))


def main() -> None:
    run_node(PolicyNode)


if __name__ == "__main__":
    main()
