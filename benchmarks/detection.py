"""The open-vocabulary detector against the simulator's truth, and beside `transformers`.

    python benchmarks/detection.py tracking --episodes 200
    python benchmarks/detection.py speed --episodes 40

Each detection arrives as many frames late as it took. Times are the processor's, on one thread.
"""

import argparse
import json
import time
import zlib
from contextlib import closing
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
import torch
from approaches import SPLITS, Approaches
from PIL import Image as Pillow
from transformers import pipeline

from maskgcrl.core.arrays import Floats, Image, Mask
from maskgcrl.core.boxes import box_of, iou
from maskgcrl.perception.detection import Detector, Model
from maskgcrl.perception.follower import Follower
from maskgcrl.perception.open_vocab import load_detector
from maskgcrl.perception.prompts import phrases, rivals, with_article
from maskgcrl.perception.settings import OpenVocabSettings

WAIT_FRAMES = 30
"""The arm starts with the first mask, or after this many frames without one."""
Frames = list[tuple[Image, Mask]]


def overlap(box: Floats | None, truth: Floats | None) -> float:
    return 0.0 if box is None or truth is None else float(iou(box, truth))


class Shared:
    """The model for one episode. It looks at each frame once, for both prompts, and `clock`
    charges each later question about that frame the same time again."""

    def __init__(self, model: Model, every_phrase: tuple[str, ...]) -> None:
        self._model, self._phrases, self.thresholds = model, every_phrase, model.thresholds
        self._looks: dict[int, tuple[Floats, Floats, float]] = {}
        self._spared_s = 0.0

    def clock(self) -> float:
        return time.thread_time() + self._spared_s

    def look(self, image: Image, asked: tuple[str, ...]) -> tuple[Floats, Floats]:
        if (key := zlib.crc32(image.data)) in self._looks:
            self._spared_s += self._looks[key][2]
        else:
            started = time.thread_time()
            self._looks[key] = *self._model.look(image, self._phrases), time.thread_time() - started
        boxes, scores, _ = self._looks[key]
        return boxes, scores[:, [self._phrases.index(phrase) for phrase in asked]]

    def plain(self, frames: Frames, prompt: str, period_s: float) -> Floats:
        """For each frame, the model's own best score in the last look that had arrived."""
        best = np.zeros(len(frames))
        for number, (image, _) in enumerate(frames):
            if look := self._looks.get(zlib.crc32(image.data)):
                arrival = number and number + int(np.ceil(look[2] / period_s))
                best[arrival:] = look[1][:, self._phrases.index(prompt)].max()
        return best


def watch(
    detector: Detector, shared: Shared, asked: tuple[str, ...], frames: Frames, period_s: float
) -> dict[str, Any]:
    """One prompt through one episode."""
    rows, first_s, detector = [], None, replace(detector, model=shared)
    with closing(Follower(detector, realtime=False, clock=shared.clock)) as follower:
        follower.aim(asked)
        stamps = iter(range(0, 10**12, round(period_s * 1e9)))
        for waited in range(WAIT_FRAMES):
            if follower(frames[0][0], next(stamps)).any():
                first_s = waited * period_s
                break
        for image, truth in frames:
            started = time.thread_time()
            mask = follower(image, next(stamps))
            seconds, box = time.thread_time() - started, box_of(mask)
            pixels = np.count_nonzero(mask & truth) / max(np.count_nonzero(mask | truth), 1)
            rows.append((truth.any(), mask.any(), overlap(box, box_of(truth)), pixels, seconds))
    return {"rows": np.array(rows), "first_s": first_s}


def tracking(detector: Detector, world: Approaches, episodes: int, listed: bool) -> None:
    """Every second round of the objects is watched again, for one that is not in the scene."""
    present, absent, task = [], [], world.task
    names, period_s = tuple(map(task.described, world.names)), task.settings.period
    detector.warm_up(rivals(names))
    for episode in range(episodes):
        target, missing = world.start(episode)
        frames = [(world.image(), world.silhouette())]
        frames += [(world.image(), world.silhouette()) for _ in world.moves()]
        shared, others = Shared(detector.model, rivals(names)), names if listed else ()
        asked = phrases(task.described(target), others)
        present.append(watch(detector, shared, asked, frames, period_s) | {"name": target})
        if episode // len(names) % 2 == 0:
            lacking = phrases(task.described(missing[episode % len(missing)]), others)
            run = watch(detector, shared, lacking, frames, period_s)
            in_view = run["rows"][:, 0] > 0
            run["plain, present"] = shared.plain(frames, asked[0], period_s)[in_view]
            absent.append(run | {"plain": shared.plain(frames, lacking[0], period_s)})
        if (episode + 1) % len(names) == 0 or episode + 1 == episodes:
            print(json.dumps(summary(present, absent)), flush=True)


def joined(runs: list[dict[str, Any]], key: str) -> Floats:
    return np.concatenate([run[key] for run in runs])


def table(runs: list[dict[str, Any]]) -> Floats:
    """The columns of the frames with the target in view."""
    rows = joined(runs, "rows")
    return rows[rows[:, 0] > 0, 1:].T


def summary(present: list[dict[str, Any]], absent: list[dict[str, Any]]) -> dict[str, Any]:
    masked, overlaps, pixels, seconds = table(present)
    false, plain_absent = joined(absent, "rows")[:, 1], joined(absent, "plain")
    threshold = np.quantile(joined(absent, "plain, present"), 1 - masked.mean())
    firsts = [run["first_s"] for run in present if run["first_s"] is not None]
    last = [run["rows"][-5:] for run in present]
    figures = {
        "episodes": len(present),
        "frames in view": len(masked),
        "mean IoU in view": overlaps.mean(),
        "in each episode's last five frames": np.mean([r[2] for e in last for r in e if r[0]]),
        "mean IoU where there is a mask": overlaps[masked > 0].mean(),
        "the same with the true silhouette": pixels[masked > 0].mean(),
        "recall": masked.mean(),
        "frames with the target absent": len(false),
        "false masks": false.mean(),
        "episodes with one": sum(run["rows"][:, 1].any() for run in absent),
        "false masks of a plain threshold at that recall": (plain_absent >= threshold).mean(),
        "masks a processor second": 1 / seconds.mean(),
        "ms for a mask, 99th percentile": 1000 * np.quantile(seconds, 0.99),
        "episodes with a mask before moving": len(firsts),
        "median s to that mask": np.median(firsts or [np.nan]),
    }
    for name in dict.fromkeys(run["name"] for run in present):
        figures[f"IoU, {name}"] = table([r for r in present if r["name"] == name])[1].mean()
    return {key: round(float(value), 4) for key, value in figures.items()}


def speed(detector: Detector, world: Approaches, episodes: int, name: str) -> None:
    """One prompt on each episode's first frame. Each side's best box counts, whatever its score."""
    theirs = pipeline("zero-shot-object-detection", name, device="cpu")

    def by_pipeline(image: Image, prompt: str) -> Floats:
        labels = [f"a photo of {with_article(prompt)}"]
        (best,) = theirs(Pillow.fromarray(image), labels, threshold=0.0, top_k=1)
        return np.array(list(best["box"].values()), float)

    def by_maskgcrl(image: Image, prompt: str) -> Floats | None:
        return next((found.box for found in detector.detect(image, phrases(prompt))), None)

    sides = {"pipeline": by_pipeline, "maskgcrl": by_maskgcrl}
    results: dict[str, list[tuple[float, float]]] = {side: [] for side in sides}
    for episode in range(episodes):
        prompt, image = world.task.described(world.start(episode)[0]), world.image()
        truth = box_of(world.silhouette())
        for side, find in sides.items():
            started = time.process_time()
            box = find(image, prompt)
            results[side].append((time.process_time() - started, overlap(box, truth)))
    for side, rows in results.items():
        seconds, overlaps = np.array(rows).T
        print(f"{side}: median {1000 * np.median(seconds):.0f} ms, mean IoU {overlaps.mean():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["tracking", "speed"])
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unlisted", action="store_true", help="Only the background competes.")
    parser.add_argument("--silhouettes", action="store_true", help="Outline with SAM 2.")
    arguments, settings = parser.parse_args(), OpenVocabSettings(detector_device="cpu")
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    detector = load_detector(settings, "silhouette" if arguments.silhouettes else "box")
    world = Approaches(arguments.split, arguments.seed)
    if arguments.what == "speed":
        speed(detector, world, arguments.episodes, settings.detector_model)
    else:
        tracking(detector, world, arguments.episodes, listed=not arguments.unlisted)


if __name__ == "__main__":
    main()
