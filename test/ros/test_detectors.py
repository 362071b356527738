"""The graph with detectors that are late: the real OWL-ViT, and a node of the user's own."""

import json
from collections import deque

import cv2
import numpy as np
import pytest
from peers.graph import Graph, GraphNode
from peers.models import PHOTOGRAPH, needs_detector
from peers.probe import Probe
from std_msgs.msg import String

from maskgcrl.core.boxes import box_of, iou
from maskgcrl.core.errors import UserError
from maskgcrl.core.images import decode_image, decode_mask
from maskgcrl.perception.footage import read_image
from maskgcrl.ros import messages, topics
from maskgcrl.ros.graphs import describe

ONE_EPISODE = {"episodes": 1, "episode_steps": 8, "lost_steps": 2, "trials": 0}


def boxes_on(probe, topic):
    """Each mask's stamp, and its box as shares of the image."""

    def keep(message):
        box = box_of(decode_mask(message))
        size = [message.width, message.height] * 2
        return messages.stamp_of(message), None if box is None else box / size

    return probe.record(topic, keep)


@needs_detector
def test_an_episode_waits_for_the_first_mask_which_comes_as_late_as_detection_takes(tmp_path):
    with Probe(realtime=False) as probe:
        masks, truths = boxes_on(probe, topics.MASK), boxes_on(probe, topics.TRUTH_MASK)
        events = probe.record(topics.EPISODE_EVENTS, lambda event: json.loads(event.data))
        arguments = {"detector": "open-vocab", "prompt": "duck", "first_mask_wait": 60}
        arguments |= {"namespace": probe.namespace, "out": tmp_path / "run", **ONE_EPISODE}
        with Graph("franka_learn", **arguments) as graph:
            graph.until(lambda: len(events) == 2 and masks[-1][0] >= events[1]["stamp_ns"])
    start, end = events
    masks = {stamp: box for stamp, box in masks if stamp >= start["stamp_ns"]}
    found = {stamp: box for stamp, box in masks.items() if box is not None}
    assert (np.diff(sorted(masks)) == 40_000_000).all()
    assert end["steps"] == 8 and len(found) == 9 and len(masks) > 10
    assert np.mean([iou(box, dict(truths)[stamp]) for stamp, box in found.items()]) > 0.5


@needs_detector
def test_a_prompt_changes_the_target_while_running_and_a_bad_one_does_not(tmp_path):
    photograph, stamps = read_image(PHOTOGRAPH), iter(range(1, 10**15, 10**9))
    with Probe(realtime=False) as probe:
        masks, overlays = boxes_on(probe, topics.MASK), probe.record(topics.OVERLAY, decode_image)
        arguments = {"namespace": probe.namespace, "out": tmp_path / "run", "others": "cup"}
        with GraphNode("detector", "franka_learn", detector="open-vocab", **arguments) as node:
            detecting = probe.record(topics.DETECTING, lambda prompt: prompt.data)
            node.until(probe.publisher(topics.IMAGE).get_subscription_count)
            node.until(lambda: probe.node.count_publishers(topics.MASK.name))

            def next_box():
                seen = len(masks)
                probe.publish(topics.IMAGE, messages.image_message(photograph, next(stamps)))
                node.until(lambda: len(masks) > seen)
                return masks[-1][1]

            def find(prompt):
                probe.publish(topics.PROMPT, String(data=prompt))
                node.until(lambda: prompt in detecting)
                assert next_box() is None
                node.until(lambda: next_box() is not None)
                return masks[-1][1]

            face = find("A human face.")
            probe.publish(topics.PROMPT, String(data=" . "))
            node.says("Keeping the last prompt")
            assert iou(next_box(), face) > 0.7
            assert find("the HAT")[1] < face[1] - 0.1
            node.until(lambda: overlays and (overlays[-1] != photograph).any())


@pytest.mark.realtime
def test_external_masks_of_another_size_rate_and_delay(tmp_path):
    with Probe() as probe:
        waiting, sent = deque(), {}

        def answer(truth):
            """Every second frame, two frames late, at 96×54; empty for the first ten."""
            waiting.append(truth)
            if len(waiting) > 3:
                waiting.popleft()
                stamp_ns = messages.stamp_of(old := waiting.popleft())
                sent[stamp_ns] = cv2.resize(decode_mask(old), (96, 54)) * (len(sent) > 10)
                probe.publish(topics.MASK, messages.image_message(sent[stamp_ns], stamp_ns))

        probe.listen(topics.TRUTH_MASK, answer)
        rewards = probe.record(topics.REWARD, messages.stamp_of)
        widths = probe.record(topics.CAMERA_INFO, lambda info: info.width)
        events = probe.record(topics.EPISODE_EVENTS, lambda event: json.loads(event.data))
        arguments = {"detector": "external", "realtime": True, "namespace": probe.namespace}
        with Graph("franka_learn", out=tmp_path / "run", **arguments, **ONE_EPISODE) as graph:
            graph.until(lambda: events and events[-1]["event"] == "end")
    assert events[-1]["steps"] == 8 and set(widths) == {800}
    assert rewards and set(rewards) <= set(sent)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"detector": "open-vocab", "others": "cup,?"}, "names nothing"),
        ({"detector_threshold": "0.1"}, "only detector open-vocab"),
    ],
)
def test_arguments_that_do_not_go_together(tmp_path, arguments, message):
    with pytest.raises(UserError, match=message):
        describe("franka_learn", {"out": str(tmp_path / "run"), **arguments})
