"""`maskgcrl detect`."""

import json
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain, islice
from typing import Any, Literal

from pydantic import Field

from maskgcrl.cli.flags import add_flags
from maskgcrl.core.arrays import Image
from maskgcrl.core.boxes import box_of
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded
from maskgcrl.core.masks import MaskShape
from maskgcrl.core.schema import Record
from maskgcrl.core.settings import UserPath
from maskgcrl.core.task import make_task
from maskgcrl.hardware.cameras import open_camera
from maskgcrl.hardware.realsense import RECORDING_SUFFIXES
from maskgcrl.perception.finders import ColorFinder, Finder, OpenVocabFinder, Sighting
from maskgcrl.perception.footage import Recorder, read_image, read_video
from maskgcrl.perception.overlay import overlay
from maskgcrl.perception.prompts import normal_prompt
from maskgcrl.perception.settings import OpenVocabSettings

# Opening a camera asks for its optics, which detection does not use.
_ANY_FOVY_DEG = 60.0


class DetectSettings(Record):
    """What to look for."""

    prompt: str = ""
    """The object, in words."""
    detector: Literal["open-vocab", "color"] = "open-vocab"
    """A pretrained model, or the colour filter."""
    mask_shape: MaskShape = "box"
    """For open-vocab: a filled box, or the outline by SAM 2."""
    out: UserPath | None = None
    """Write the overlay to this image (of the last frame), or to this .mp4 or .avi video."""
    frames: int | None = Field(None, ge=1, le=10**9)
    """Stop after this many frames. Otherwise a camera runs until Ctrl-C."""


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl detect SOURCE --prompt TEXT [options]"
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="An image, a video, or a camera: realsense, realsense:SERIAL, an index or /dev path.",
    )
    parser.add_argument("--json", action="store_true", default=False, help="Print one JSON object.")
    add_flags(parser, DetectSettings)
    add_flags(parser, OpenVocabSettings)


def run(arguments: dict[str, Any]) -> int:
    settings, source = DetectSettings.pick(arguments), arguments["source"]
    prompt, path = normal_prompt(settings.prompt), expanded(source)
    if settings.out and settings.out.resolve() == path.resolve():
        raise UserError(f"--out would overwrite {source}. Name another file.")
    live = not path.is_file() or path.suffix in RECORDING_SUFFIXES
    still = None if live else read_image(path)
    with ExitStack() as stack:
        recorder = settings.out and stack.enter_context(closing(Recorder(settings.out)))
        frames = _camera(source, stack) if live else read_video(path)
        first = next(frames) if still is None else (still, 0)
        finder = stack.enter_context(closing(_finder(settings, arguments, live)))
        finder.aim(prompt)
        if live:
            # This frame, and the one that the camera kept, are from before the models loaded.
            first = next(islice(frames, 1, None))
        result, seen, found = dict[str, Any](), 0, 0
        with suppress(KeyboardInterrupt):
            stream = chain([first], frames if still is None else [])
            for image, stamp_ns in islice(stream, settings.frames):
                sighting = finder.frame(image, stamp_ns) if still is None else finder.still(image)
                before, result = result.get("found"), _result(sighting)
                seen, found = seen + 1, found + result["found"]
                if recorder:
                    recorder.add(overlay(image, sighting.mask, sighting.detections), stamp_ns)
                if result["found"] != before and not arguments["json"]:
                    print(("" if still is not None else f"Frame {seen}: ") + _say(prompt, result))
    if not seen:
        return 130
    if arguments["json"]:
        print(json.dumps({"prompt": prompt, **result, "frames": seen, "frames_found": found}))
    elif still is None:
        print(f"Found in {found} of {seen} frames.")
    return 0


def _camera(source: str, stack: ExitStack) -> Iterator[tuple[Image, int]]:
    camera = stack.enter_context(closing(open_camera(source, _ANY_FOVY_DEG)))
    while True:
        if frame := camera.read():
            yield frame.image, frame.stamp_ns


def _finder(settings: DetectSettings, arguments: dict[str, Any], live: bool) -> Finder:
    if settings.detector == "color":
        if misplaced := sorted(OpenVocabSettings.pick(arguments).given()):
            raise UserError(f"{', '.join(misplaced)}: only detector open-vocab takes this.")
        return ColorFinder(make_task({}).color_of)
    from maskgcrl.perception.open_vocab import load_detector

    chosen = OpenVocabSettings.pick(arguments)
    detector = load_detector(chosen, settings.mask_shape)
    return OpenVocabFinder(detector, chosen.others, realtime=live)


def _result(sighting: Sighting) -> dict[str, Any]:
    box = box_of(sighting.mask)
    return {
        "found": box is not None,
        "score": round(sighting.score, 4),
        "box": None if box is None else box.astype(int).tolist(),
        "rival": (sighting.detections and sighting.detections[0].rival) or None,
    }


def _say(prompt: str, result: dict[str, Any]) -> str:
    if result["found"]:
        return f"{prompt} at {result['box']}, score {result['score']:.2f}."
    rival = f", but {result['rival']!r} fits that box better" if result["rival"] else ""
    return f"No {prompt}. The best score is {result['score']:.2f}{rival}."
