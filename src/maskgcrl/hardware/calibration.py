"""The dialogue that takes a user through the measurements of a rig."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from maskgcrl.core.errors import UserError, unknown
from maskgcrl.hardware.draft import Poses
from maskgcrl.hardware.guiding import GuidedArm
from maskgcrl.hardware.handeye import MIN_VIEWS
from maskgcrl.hardware.survey import Survey, metres_text


class Step(NamedTuple):
    field: str
    """Where `Poses` keeps it."""
    measure: Callable[[Survey], str]
    several: bool
    instruction: str


# Each step is checked against those before it, so that a fault shows where it can be mended.
STEPS = {
    "table": Step(
        *("table", Survey.table, False),
        "Point the tool down and touch the table with its tool point. Then press Enter.",
    ),
    "camera": Step(
        *("views", Survey.camera, True),
        "Fix the board flat on the table. Aim the camera at it from 25 to 50 cm, let go and press "
        f"Enter, for at least {MIN_VIEWS} views; a dozen is better. Between views tilt the camera "
        "by 20° or more each way, roll it, and change its distance. Type `drop N` to forget a "
        "view, and `done` to end.",
    ),
    "home": Step(
        *("home", Survey.home, False),
        "Guide the arm to where episodes start, with the camera looking at the place for the "
        "objects. Then press Enter.",
    ),
    "box": Step(
        *("box", Survey.box, True),
        "Guide the tool to corners of the space that it may use, and press Enter at each. Two "
        "opposite ones are enough: one just above the table, one above home. Type `done` to end.",
    ),
}


class Calibration:
    """`ask` may raise at any time: whatever was guided is in the survey's draft by then.

    `review` gives further doubts about a finished rig file.
    """

    def __init__(
        self,
        survey: Survey,
        arm: GuidedArm,
        ask: Callable[[str], str],
        say: Callable[[str], None],
        review: Callable[[Path], list[str]],
    ) -> None:
        self._survey, self._draft, self._arm = survey, survey.draft, arm
        self._ask, self._say, self._review = ask, say, review

    def run(self, out: Path) -> None:
        self._say("Only you move the arm. At any prompt, `redo STEP` takes a step again.")
        if self._draft.started:
            self._say(f"Going on from {self._draft.folder}. Redo whatever has moved since.")
        while not (all(self._complete(name) for name in STEPS) and self._confirm(out)):
            pass
        try:
            with out.open("xb") as file:
                file.write(self._draft.candidate.read_bytes())
        except FileExistsError:
            raise UserError(f"{out} has appeared meanwhile. Move it away.") from None
        self._draft.discard()
        self._say(f"Wrote {out}.")

    def _complete(self, name: str) -> bool:
        """False if the user has asked for a step again."""
        step = STEPS[name]
        self._say(f"\nStep {list(STEPS).index(name) + 1} of {len(STEPS)}: {name}")
        if name in self._draft.poses.done and self._measure(name):
            return True
        self._say(step.instruction)
        while True:
            taken = f" ({len(getattr(self._draft.poses, step.field))} so far)" * step.several
            try:
                match self._ask(f"{name}{taken}> ").lower().split():
                    case []:
                        self._take(name)
                        if not step.several and self._measure(name):
                            return True
                    case ["done"] if step.several:
                        if self._measure(name):
                            return True
                    case ["drop", number] if step.field == "views":
                        self._drop(number)
                    case ["redo", other]:
                        self._forget(other)
                        return False
                    case _:
                        self._say(step.instruction)
            except UserError as error:
                self._say(str(error))

    def _take(self, name: str) -> None:
        step = STEPS[name]
        if step.field == "views":
            self._say(self._survey.add_view(*self._arm.view()))
            return
        joints = tuple(self._arm.pose().tolist())
        kept = getattr(self._draft.poses, step.field)
        self._draft.change(**{step.field: (*kept, joints) if step.several else joints})
        if step.several:
            self._say(f"The tool is at {metres_text(self._survey.tool(joints))}.")

    def _measure(self, name: str) -> bool:
        try:
            result, sound = STEPS[name].measure(self._survey), True
        except UserError as error:
            result, sound = str(error), False
        self._draft.change(done=self._done_except(name) + [name] * sound)
        self._say(result)
        return sound

    def _drop(self, number: str) -> None:
        views = {str(key): joints for key, joints in self._draft.poses.views.items()}
        if views.pop(number, None) is None:
            raise unknown("view", number, views or ["none yet"])
        self._draft.change(views=views)

    def _forget(self, name: str) -> None:
        if name not in STEPS:
            raise unknown("step", name, STEPS)
        field = STEPS[name].field
        empty = Poses.model_fields[field].default
        self._draft.change(**{field: empty}, done=self._done_except(name))

    def _done_except(self, name: str) -> list[str]:
        return [other for other in self._draft.poses.done if other != name]

    def _confirm(self, out: Path) -> bool:
        self._say(f"\n{self._draft.candidate.read_text()}")
        for doubt in (*self._survey.doubts(), *self._review(self._draft.candidate)):
            self._say(f"Note: {doubt}")
        while True:
            self._say(f"Type `write` to write {out}, or `redo` and one of {', '.join(STEPS)}.")
            match self._ask("> ").lower().split():
                case ["write"]:
                    return True
                case ["redo", name] if name in STEPS:
                    self._forget(name)
                    return False
