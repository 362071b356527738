"""A bag's frames as the messages that a camera and a driver would send. None is a command."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rosgraph_msgs.msg import Clock

from maskgcrl.bags.frames import Frame
from maskgcrl.core.feeling import FELT, felt
from maskgcrl.core.images import decode_mask
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.core.urdf import CAMERA_FRAME
from maskgcrl.ros import messages, topics

MASKS = {"mask": topics.MASK, "truth_mask": topics.TRUTH_MASK}


def frame_messages(frame: Frame, task: Task, source: str) -> Iterator[tuple[topics.Topic, Any]]:
    """`source` is the role that the masks are made from."""
    stamp_ns, pieces = frame.stamp_ns, frame.pieces
    assert frame.camera
    yield topics.CAMERA_INFO, messages.camera_info(*frame.camera, stamp_ns)
    if frame.joints is not None and np.size(frame.joints):
        names = task.robot.action_names
        yield topics.JOINT_STATES, messages.joint_message(names, stamp_ns, position=frame.joints)
    if frame.grasp and isinstance(task.robot, Arm):
        yield topics.TRUTH_GRASP, messages.joint_message(FELT, stamp_ns, position=felt(frame.grasp))
        width_m = frame.grasp.opening * task.robot.gripper.opening_m
        columns = {"position": width_m, "effort": frame.grasp.held.astype(float)}
        yield (
            topics.GRIPPER_STATE,
            messages.joint_message([topics.GRIPPER], stamp_ns, "", **columns),
        )
    target = messages.stamped(PointStamped, stamp_ns, CAMERA_FRAME)
    if frame.truth_m is not None:
        messages.set_xyz(target.point, frame.truth_m)
        yield topics.TRUTH_TARGET, target
    if "image" in pieces:
        yield topics.IMAGE, messages.image_message(frame.image, stamp_ns)
    if source in MASKS:
        yield MASKS[source], messages.image_message(decode_mask(pieces[source]), stamp_ns)
    yield topics.CLOCK, Clock(clock=target.header.stamp)
