"""A deployment's sequence of episodes, and the result of each."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import count, islice
from typing import Any

from maskgcrl.behaviours.behaviour import Behaviour
from maskgcrl.behaviours.connection import EpisodeRequest
from maskgcrl.behaviours.executor import BehaviourExecutor
from maskgcrl.behaviours.sort import Sort, Sorted
from maskgcrl.core.episodes import Episodes, Outcome
from maskgcrl.learning.pilot import Pilot

ResultFields = dict[str, Any]


def get_success_label(controller: Pilot) -> str:
    """The `result` of a successful episode."""
    if isinstance(controller, Behaviour):
        return controller.SUCCESS
    return "lifted" if controller.task.picks else "reached"


class Deployment:
    """Runs episodes on `executor`, and passes the fields of each result to `publish`.

    An aborted episode is published as `stopped`. `episode_count` is 0 for no limit.
    """

    def __init__(
        self, executor: BehaviourExecutor, publish: Callable[[ResultFields], None]
    ) -> None:
        self._executor = executor
        self._publish = publish
        self._scenes_in_use = set[int]()

    def run_episode(self, request: EpisodeRequest) -> ResultFields:
        return self._publish_result(request, self._executor.run_episode(request))

    def run_episodes(self, episode_count: int) -> Iterator[ResultFields]:
        """The result of each episode, which is repeated until it is not aborted."""
        task = self._executor.controller.task
        episodes = Episodes(task, task.settings.seed, evaluation=True)
        for episode in islice(count(), episode_count or None):
            request = EpisodeRequest(episode, episodes.target(episode))
            yield self._publish_result(request, self._run_to_completion(request))

    def sort_scenes(self, sort: Sort, episode_count: int, simulated: bool) -> Iterator[Sorted]:
        """The result of each object. A `simulated` scene is reset only for its first episode."""
        for scene in islice(count(), episode_count or None):
            run_in_scene = partial(self._run_in_scene, scene, simulated)
            for placement in sort.sort(sort.task.settings.targets, run_in_scene):
                self._publish_result(EpisodeRequest(scene, placement.target), placement)
                yield placement

    def _run_in_scene(self, scene: int, simulated: bool, target: str) -> Outcome:
        same_scene = simulated and scene in self._scenes_in_use
        outcome = self._run_to_completion(EpisodeRequest(scene, target, same_scene))
        self._scenes_in_use.add(scene)
        return outcome

    def _run_to_completion(self, request: EpisodeRequest) -> Outcome:
        while not (outcome := self._executor.run_episode(request)):
            self._publish_result(request, None)
        return outcome

    def _publish_result(self, request: EpisodeRequest, outcome: Outcome | None) -> ResultFields:
        fields: ResultFields = {"episode": request.episode, "target": request.target}
        if outcome:
            label = get_success_label(self._executor.controller)
            fields |= {"result": label if outcome.success else "missed"} | asdict(outcome)
        else:
            fields |= {"success": False, "result": "stopped"}
        self._publish(fields)
        return fields
