"""The files that the manual hands to users."""

import json
import runpy
import sys
from functools import reduce
from pathlib import Path

import cv2
import pytest
from peers.graph import Running
from peers.probe import Probe
from std_msgs.msg import String

from maskgcrl.core.errors import UserError
from maskgcrl.core.images import decode_mask
from maskgcrl.core.robots import Arm
from maskgcrl.core.schema import CONFIG, read_yaml
from maskgcrl.evaluation.environments import make_vec
from maskgcrl.ros import messages, topics

EXAMPLES = Path(__file__).parent.parent / "docs/examples"


def test_another_detector_finds_another_object_from_another_arm():
    own = {"robot": str(EXAMPLES / "iiwa14.yaml"), "object_file": EXAMPLES / "objects.yaml"}
    env = make_vec(targets="traffic cone", image_height=450, image_width=800, seed=0, **own)
    env.reset()
    with Probe(realtime=False) as probe:
        masks = probe.record(topics.MASK)
        probe.publish(topics.PROMPT, String(data="orange traffic cone"))
        image = messages.image_message(env.scenes[0].image(), 7)
        namespace = ["--ros-args", "-r", f"__ns:=/{probe.namespace}"]
        with Running([sys.executable, EXAMPLES / "detector.py", *namespace]) as node:
            node.until(
                lambda: probe.publish(topics.IMAGE, image) or (masks and any(masks[-1].data))
            )
    assert messages.stamp_of(masks[-1]) == 7
    found = cv2.resize(decode_mask(masks[-1]), (800, 450)) > 127
    assert (found & (env.masks[0] > 0)).sum() / (found | (env.masks[0] > 0)).sum() > 0.7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arm: arm["capsules"].pop(), "link 7 needs a capsule"),
        (lambda arm: arm["neighbours"].append([6, 8]), "no link 8"),
        (lambda arm: arm["joints"][0].update(name="a2"), "a name of its own"),
    ],
)
def test_a_mistake_in_an_arm_is_named(change, message):
    change(arm := read_yaml(EXAMPLES / "iiwa14.yaml"))
    with pytest.raises(UserError, match=message):
        Arm.parse(arm)


def test_the_live_view_shows_topics_and_fields_that_exist():
    types = {x.name: x.type for x in vars(topics).values() if isinstance(x, topics.Topic)}
    words = json.dumps(json.loads((CONFIG / "foxglove.json").read_text())).split('"')
    paths = [word.removeprefix("/live/").split(".") for word in words if word.startswith("/")]
    assert len(paths) >= 8
    for topic, *fields in paths:
        assert reduce(getattr, fields, types[topic]()) is not None


def test_the_parameter_reference_is_the_settings_own():
    page = runpy.run_path(str(EXAMPLES.parent / "write_parameters.py"))["page"]()
    assert (EXAMPLES.parent / "parameters.md").read_text() == page, "Run write_parameters.py."
