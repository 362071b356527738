"""A policy's task, fitted to a recording."""

from collections.abc import Mapping
from typing import Any

from maskgcrl.bags.header import read_header
from maskgcrl.bags.reader import Bag
from maskgcrl.bags.roles import choose_topics
from maskgcrl.bags.settings import BagSettings
from maskgcrl.core.settings import TaskSettings
from maskgcrl.core.task import Task


def read_task_name(bag: Bag, given: Mapping[str, Any]) -> str:
    """The task in the bag's header, or for a bag without one the user's."""
    topics = choose_topics(bag, BagSettings.pick(given))
    header = read_header(bag, topics["header"]) if "header" in topics else None
    return (header.task.settings if header else TaskSettings.pick(given)).task


def as_deployed(task: Task, recorded: Task) -> Task:
    """On the recorded rig, and under the recorded terms of success.

    A camera policy also takes the recorded speed, as far as it serves that, and the recorded lens.
    """
    terms = recorded.settings.model_dump(include={"epsilon", "central", "episode_steps"})
    if task.settings.action == "camera":
        terms["speed"] = min(recorded.settings.speed, task.max_speed)
    return copy_to_recorded_cell(task, recorded).copy_with(**terms)


def copy_to_recorded_cell(task: Task, recorded: Task) -> Task:
    """With the recorded robot and rig, and the recorded lens unless the task depends on its own."""
    lens_settings = {"fovy", "image_height", "image_width"} if task.is_lens_independent else set()
    return task.copy_with(recorded.robot, **recorded.settings.model_dump(include=lens_settings))
