"""The settings of the graph bag_replay, which takes what the user leaves out from its bag."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from maskgcrl.bags.settings import BagSettings
from maskgcrl.core.errors import UserError
from maskgcrl.core.scoring import SuccessSettings, choose_locator
from maskgcrl.core.task import policy_task, select_servo_task
from maskgcrl.evaluation.offline.settings import TASK_SETTINGS
from maskgcrl.perception.settings import OpenVocabSettings
from maskgcrl.ros.settings import GraphSettings

_ARGUMENTS = {
    *("bag", "policy", "prompt", "detector", "episodes", "realtime", "record", "namespace"),
    *TASK_SETTINGS,
    *BagSettings.model_fields,
    *SuccessSettings.model_fields,
    *OpenVocabSettings.model_fields,
}


def bag_values(typed: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters of the graph's nodes."""
    from maskgcrl.bags.reader import Bag
    from maskgcrl.evaluation.offline.recording import Recording
    from maskgcrl.evaluation.offline.tasks import read_task_name

    if misplaced := sorted(typed.keys() - _ARGUMENTS):
        raise UserError(
            f"{', '.join(misplaced)}: bag_replay does not take this. It moves no robot."
        )
    if not (settings := GraphSettings.parse(typed)).bag:
        raise UserError("Give the bag to play, as bag:=FOLDER.")
    # Someone else's detector needs the images, as the colour filter does.
    external = settings.detector == "external"
    given = {**typed, "detector": "color"} if external else typed
    with closing(Bag(settings.bag)) as bag:
        user = None
        if policy := settings.policy:
            user = policy_task(policy, select_servo_task(policy, read_task_name(bag, given)))
        recording = Recording(bag, given, user)
        task = recording.resolve_task()
    values = recording.given
    locates = choose_locator(task, SuccessSettings.pick(values))
    if locates and task.joint_origin_rad and "joints" not in recording.topics:
        raise bag.problem("The reward node needs them. `maskgcrl replay` does not.")
    if not recording.knows_optics:
        raise bag.problem("The reward node needs the camera's optics.")
    detector = "external" if external or recording.detector == "recorded" else recording.detector
    return values | {
        "recorded_task": task.model_dump_json(),
        "detector": detector,
        "masks": recording.detector,
        "prompt": recording.prompt,
        "paced": settings.realtime,
        "realtime": False,
    }
