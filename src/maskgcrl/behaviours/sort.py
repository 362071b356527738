"""Sort: look at each object from home, ask the sorting policy, then pick and place each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from maskgcrl.behaviours.behaviour import NOT_FOUND, Report
from maskgcrl.behaviours.moves import Script
from maskgcrl.behaviours.ordering import Orderer
from maskgcrl.behaviours.pick_and_place import PickAndPlace
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.behaviours.sighting import Sighting, sight
from maskgcrl.core.arrays import Floats
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.objects import normal_name
from maskgcrl.core.task import Task
from maskgcrl.core.zones import Sorting
from maskgcrl.learning.pilot import Instant
from maskgcrl.learning.policy import Policy

_STEADY_FRAMES = 3
_LEAST_WAIT_S = 0.5


@dataclass(frozen=True)
class Sorted(Report):
    zone: str | None = None
    """None for an object that was not seen."""


class Sort(PickAndPlace):
    """Each look and each move is an episode of its own, in one scene."""

    def __init__(
        self, task: Task, mind: Policy, settings: BehaviourSettings, sorting: Sorting
    ) -> None:
        super().__init__(task, mind, settings)
        self._sorting, self._order = sorting, Orderer(settings.sorter)
        self._expect(looks=True)
        self._sighting: Sighting | None = None

    def sort(self, prompts: Sequence[str], play: Callable[[str], Outcome]) -> Iterator[Sorted]:
        """How each object of one scene fares. `play` runs an episode of this pilot."""
        seen, looks = dict[str, Sighting](), dict[str, Sorted]()
        self._expect(looks=True)
        for prompt in prompts:
            looks[prompt] = Sorted(**asdict(play(prompt)))
            if self._sighting:
                seen[prompt] = self._sighting
            else:
                yield looks[prompt]
        self._expect(looks=False)
        moves = self._moves(seen) if seen else {}
        zones, counts = self._sorting.zones, Counter(moves.values())
        free = {zone: zones[zone].places(count) for zone, count in counts.items()}
        for prompt, zone in moves.items():
            if free[zone]:
                self.place = free[zone].pop(0)
                yield Sorted(**asdict(play(prompt)), zone=zone)
            else:
                yield replace(looks[prompt], result="zone full", zone=zone)

    def _expect(self, looks: bool) -> None:
        self._looking, self.sees = looks, looks or self.task.settings.image_shrink > 0

    def _moves(self, seen: dict[str, Sighting]) -> dict[str, str]:
        """Each prompt in its turn, with its zone."""
        prompts, sorting, zones = list(seen), self._sorting, list(self._sorting.zones)
        moves = self._order(list(seen.values()), list(map(sorting.rgb, zones)))
        chosen = {prompts[slot]: zones[zone] for slot, zone in moves}
        return {x: sorting.objects[normal_name(x)] or zone for x, zone in chosen.items()}

    def step(self, instant: Instant) -> Floats | Outcome:
        self._instant = instant
        return super().step(instant)

    def script(self) -> Script[str]:
        return (yield from self._look() if self._looking else super().script())

    def _look(self) -> Script[str]:
        self._sighting = None
        if self.senses.holding:
            return "hand full"
        if not (yield from self.moves.home()):
            return "blocked"
        yield from self._measure_target(max(self.settings.first_mask_wait, _LEAST_WAIT_S))
        if not self._sighting and self.settings.search and (yield from self.search.find_target()):
            yield from self._measure_target(_LEAST_WAIT_S)
        return "found" if self._sighting else NOT_FOUND

    def _measure_target(self, timeout_s: float) -> Script[None]:
        """Set `_sighting` from the first steady mask within `timeout_s`."""
        steady = 0
        for _ in self.moves.during(timeout_s):
            # The first masks after a new prompt may still be of the last one.
            steady = (steady + 1) * self.senses.visible
            if steady == _STEADY_FRAMES:
                instant, table_m = self._instant, self.arm.rig.table_height_m
                assert instant.image is not None
                pose = self.senses.camera_pose
                self._sighting = sight(instant.mask, instant.image, self.task.camera, pose, table_m)
                return
            yield self.moves.rest
