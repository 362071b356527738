"""The tracker on drawn scenes, with a model whose answers and duration the test dictates."""

import threading
from contextlib import closing

import cv2
import numpy as np
import pytest

from maskgcrl.core.boxes import box_of, clipped, filled, iou
from maskgcrl.perception.detection import Detector, Thresholds
from maskgcrl.perception.follower import REST_NS, Follower

SHAPE, PERIOD_NS, DELAY = (180, 320), 40_000_000, 5
HERE, THERE = np.array([40.0, 60, 80, 100]), np.array([220.0, 60, 260, 100])


def texture(seed):
    noise = np.random.default_rng(seed).uniform(60, 200, (23, 40))
    return np.dstack([cv2.resize(noise, SHAPE[::-1]).astype(np.uint8)] * 3)


def scene(*boxes, seed=0):
    image = texture(seed)
    for box in boxes:
        image[filled(box, SHAPE) > 0] = 200, 20, 20
    return image


class Told:
    thresholds, now, boxes = Thresholds(0.2, 0.1), 0.0, ()

    def look(self, image, phrases):
        self.now += (DELAY - 0.5) * PERIOD_NS / 1e9
        scores = 0.9 - 0.1 * np.arange(len(self.boxes))
        return np.reshape(self.boxes, (-1, 4)), scores[:, None]


def masks(frames, prompted_at=(0,), **parts):
    """Each frame's mask. A frame is an image and what the model would say of it, best first."""
    model = Told()
    with closing(Follower(Detector(model, **parts), False, clock=lambda: model.now)) as follower:
        for number, (image, told) in enumerate(frames):
            model.boxes = told
            if number in prompted_at:
                follower.aim(("block",))
            yield follower(image, number * PERIOD_NS)
            if follower._job:
                follower._job.result()


def follow(*arguments, **options):
    return list(map(box_of, masks(*arguments, **options)))


def shown(boxes):
    return [box is not None for box in boxes]


def test_a_late_detection_is_carried_to_the_present_frame_once_it_has_persisted():
    truth = [HERE + np.array([6, 1, 6, 1]) * step for step in range(30)]
    boxes = follow((scene(box), [box]) for box in truth)
    assert shown(boxes) == [False] * 2 * DELAY + [True] * 20
    assert iou(np.array(boxes[-20:]), np.array(truth[-20:])).min() > 0.9


def test_scale_is_tracked_until_the_target_fills_the_image_though_detection_fails():
    truth = [[150, 90] * 2 + np.array([-15, -15, 15, 15]) * 1.05**step for step in range(60)]
    boxes = follow((scene(box), [box] if step < 15 else []) for step, box in enumerate(truth))
    assert iou(np.array(boxes[10:]), clipped(np.array(truth[10:]), SHAPE)).min() > 0.9
    assert filled(boxes[-1], SHAPE).all()


def test_an_object_with_the_colours_of_its_background_is_followed_by_flow():
    def frame(left):
        image = texture(0)
        image[50:110, left : left + 60] = texture(1)[:60, :60]
        return image, [np.array([left, 50, left + 60, 110.0])]

    assert iou(follow(map(frame, range(20, 90, 3)))[-1], frame(89)[1][0]) > 0.8


def test_detections_that_flicker_or_hop_give_no_mask():
    image = scene(HERE, THERE)
    for answers in ([HERE], []), ([HERE], [THERE]):
        assert not any(shown(follow((image, answers[i // DELAY % 2]) for i in range(40))))


@pytest.mark.parametrize("answer", [[THERE], [np.array([0.0, 0, 200, 180])]])
def test_a_jump_in_place_or_size_is_rejected(answer):
    boxes = follow((scene(HERE, THERE), answer if 15 <= i < 45 else [HERE]) for i in range(60))
    assert iou(np.array(boxes[10:]), HERE).min() > 0.9


def test_among_look_alikes_it_keeps_to_one():
    boxes = follow((scene(HERE, THERE), [HERE, THERE][:: 1 if i < 3 else -1]) for i in range(50))
    assert iou(np.array(boxes[10:]), HERE).min() > 0.9


def test_a_target_that_vanishes_or_that_the_model_disowns_is_given_up():
    seen = [(scene(HERE), [HERE])] * 15
    assert not any(shown(follow(seen + [(scene(), [])] * 10))[19:])
    assert shown(follow(seen + [(scene(HERE), [])] * 45))[14::45] == [True, False]


def test_a_target_that_leaves_gives_no_mask_and_is_known_when_it_returns():
    shifts = [0] * 11 + [*range(0, 100, 5), *range(100, -1, -5)]
    images = (np.roll(scene(HERE), -shift, axis=1) for shift in shifts)
    frames = [(image[:, :200], [HERE] if i < 11 else []) for i, image in enumerate(images)]
    boxes = follow(frames)
    assert not any(shown(boxes)[28:35])
    assert iou(boxes[-1], HERE) > 0.9


def test_a_jump_of_the_view_or_a_new_prompt_starts_afresh():
    wanted = [False] * 10 + [True] * 2
    jump = [(scene(HERE, seed=i // 12), [HERE]) for i in range(24)]
    assert shown(follow(jump)) == 2 * wanted
    assert shown(follow(jump[:12] * 2, prompted_at=(0, 12))) == 2 * wanted


class Judge:
    """A checker that knows the block by its colour."""

    thresholds = Thresholds(0.5, 0.1)

    def __init__(self):
        self.asked = []

    def scores(self, image, box, phrases):
        self.asked.append(box)
        return np.array([(image[filled(box, SHAPE) > 0, 1] == 20).mean()])


def test_a_checker_overrules_the_model_and_look_alikes_do_not_crowd_out_the_target():
    assert not any(shown(follow([(scene(HERE), [THERE])] * 20, checker=Judge())))
    crowd = [THERE + [0, down] * 2 for down in (-55, 0, 55)]
    frames = [(scene(HERE), [THERE, HERE])] * 10 + [(scene(HERE, *crowd), [*crowd, HERE])] * 70
    assert iou(np.array(follow(frames, checker=Judge())[10:]), HERE).min() > 0.9


@pytest.mark.parametrize(("box", "wanted"), [(HERE, True), (np.add(HERE, [0, 0, 60, 60]), False)])
def test_a_checker_is_shown_small_things_that_the_model_cannot_name(monkeypatch, box, wanted):
    monkeypatch.setattr(Told, "thresholds", Thresholds(0.99, 0.95))
    assert shown(follow([(scene(box), [box])] * 12, checker=Judge()))[-1] == wanted
    assert not any(shown(follow([(scene(box), [box])] * 12)))


@pytest.mark.parametrize(("own_threshold", "wanted"), [(0.2, True), (0.5, False)])
def test_a_doubtful_checker_gives_way_only_to_a_sure_model(monkeypatch, own_threshold, wanted):
    monkeypatch.setattr(Told, "thresholds", Thresholds(own_threshold, 0.1))
    monkeypatch.setattr(Judge, "scores", lambda *_: np.array([0.05]))
    assert shown(follow([(scene(HERE), [HERE])] * 12, checker=Judge()))[-1] == wanted


def test_the_models_rest_while_they_agree_with_the_tracker():
    follow([(scene(HERE), [HERE])] * (3 * REST_NS // PERIOD_NS), checker=(judge := Judge()))
    assert len(judge.asked) == 4


def test_a_silhouette_is_carried_to_frames_that_the_outliner_never_saw():
    def frame(step):
        image, (x, radius) = texture(0), (250 + 2 * step, 20 + step // 2)
        cv2.circle(image, (x, 90), radius, (200, 20, 20), -1)
        return image, [box_of(disc(image))]

    def disc(image, box=None):
        return np.uint8(255) * (image[..., 1] == 20)

    frames = list(map(frame, range(32)))
    for mask, (image, _) in list(zip(masks(frames, outliner=disc), frames, strict=True))[10:]:
        assert (mask & disc(image)).sum() > 0.93 * (mask | disc(image)).sum()


def test_in_real_time_no_frame_waits_for_the_model():
    release, model = threading.Event(), Told()
    model.look = lambda *_: release.wait() and (HERE[None], np.ones((1, 1)))
    with closing(Follower(Detector(model), realtime=True)) as follower:
        follower.aim(("block",))
        try:
            assert not any(follower(scene(HERE), stamp).any() for stamp in range(150))
        finally:
            release.set()
        for stamp in 150, 151:
            follower._job.result()
            box = box_of(follower(scene(HERE), stamp))
    assert iou(box, HERE) > 0.9
