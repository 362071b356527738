"""A recording's frames with their masks and rewards, as the detector and reward nodes make them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from maskgcrl.bags.frames import Camera, Frame
from maskgcrl.core.arrays import Mask
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.errors import UserError
from maskgcrl.core.feeling import grasp_of
from maskgcrl.core.framing import Framing
from maskgcrl.core.images import decode_mask
from maskgcrl.core.rewards import Verdict
from maskgcrl.core.scoring import Scorer, SuccessSettings
from maskgcrl.core.task import Task
from maskgcrl.evaluation.offline.masking import Masker
from maskgcrl.evaluation.offline.recording import Recording
from maskgcrl.perception.finders import Sighting


@dataclass(frozen=True)
class Scored:
    frame: Frame
    sighting: Sighting
    """In the camera's whole view."""
    mask: Mask
    """In the task's view."""
    verdict: Verdict
    recorded_mask: Mask | None
    """In the camera's whole view, if the mask was made anew."""


@lru_cache(maxsize=16)
def framing(wanted: Pinhole, camera: Camera) -> Framing:
    return Framing(wanted, *camera)


def _scorer(recording: Recording, task: Task) -> Scorer:
    header, given = recording.header, recording.given
    if not (header and header.positions) or given["positions"] != header.settings["positions"]:
        return Scorer(task, SuccessSettings.pick(given))
    with TemporaryDirectory() as folder:
        (path := Path(folder, "positions.yaml")).write_text(header.positions, "utf-8")
        return Scorer(task, SuccessSettings.pick(given | {"positions": path}))


def scored_frames(recording: Recording, task: Task | None = None) -> Iterator[Scored]:
    """The frames of the episodes, scored for `task` or else for the recording's own."""
    # Joint states are most of a bag's messages.
    unread = ["joints"] * recording.has_its_joints
    bag, frames = recording.bag, recording.frames(unread)
    task = task or recording.task
    score, counts, fault = _scorer(recording, task), Counter[str](), ""
    as_recorded = recording.detector == "recorded"
    with closing(Masker(recording.detector, task, recording.given)) as masker:
        for frame in frames:
            pieces, inside = frame.pieces, frame.episode is not None
            pairing = pieces.get("reward_pairing")
            # An estimate of the target's place depends on each frame that the reward node took.
            skipped = as_recorded and not pairing and "reward_pairing" in recording.topics
            unaimed = masker.source == "image" and not frame.prompt
            if (
                masker.source not in pieces
                or skipped
                or unaimed
                or (task.picks and not frame.grasp)
            ):
                counts["unscored"] += inside
                continue
            masker.aim(frame.prompt)
            try:
                sighting = masker(frame)
                recorded = (
                    None if as_recorded or "mask" not in pieces else decode_mask(pieces["mask"])
                )
            except UserError as error:
                counts["bad"], fault = counts["bad"] + 1, str(error)
                continue
            assert frame.camera
            mask = framing(task.camera, frame.camera).mask(sighting.mask)
            joints, prompt = frame.joints if recording.knows_optics else None, frame.prompt
            # With the simulator's truth the reward node takes neither joints nor prompts.
            if pairing and pairing["joints"]:
                joints, prompt = np.array(pairing["joints"]), recording.prompt or pairing["prompt"]
            grasp = grasp_of(*pairing["grasp"]) if pairing and "grasp" in pairing else frame.grasp
            verdict = score(mask, joints, prompt, frame.truth_m, grasp)
            if inside:
                counts["scored"] += 1
                counts["jointless"] += frame.joints is None
                yield Scored(frame, sighting, mask, verdict, recorded)
    if counts["bad"]:
        bag.note(f"{counts['bad']:,} images are left out. {fault}")
    if counts["unscored"]:
        lack = "a recorded mask or its reward" if as_recorded else "an image or a prompt"
        bag.note(f"{counts['unscored']:,} frames of its episodes lack {lack}, and are left out.")
    if counts["jointless"] and "joints" in recording.topics and not unread:
        bag.note(f"{counts['jointless']:,} frames have no joint state near their stamps.")
    if not counts["scored"]:
        raise bag.problem("No frame of it has a mask and lies in an episode.")
