"""Scripted, noisy approaches to a target, with what a locator would be given and the truth."""

from functools import cache

import numpy as np

from maskgcrl.core import masks
from maskgcrl.core.robots import Arm
from maskgcrl.core.safety import safety_filter
from maskgcrl.core.task import make_task
from maskgcrl.sim.scenes import make_scenes
from peers.bench import joint_velocity


@cache
def scene_of(name):
    return make_scenes(make_task({"task": name}))[0]


def approach(name, episode):
    """(mask, joints, the target in the camera's frame) for each step, to well within epsilon."""
    scene, rng = scene_of(name), np.random.default_rng(episode)
    task, steps = scene.task, []
    names, tool, period_s = list(task.objects), task.robot.tool_in_camera(), task.settings.period
    scene.reset(names[episode % len(names)], names, rng)
    guard = safety_filter(task.robot, 1.0, period_s)
    velocity, pace = np.zeros((1, len(task.max_velocity))), rng.uniform(0.15, 0.5)
    aim = rng.uniform(-0.25, 0.25, 2)
    for _ in range(200):
        target = scene.target_in_camera()
        steps.append((masks.shaped(scene.view(False)[1], "box"), scene.joints(), target))
        gap = target - tool
        if np.linalg.norm(gap) < 0.6 * task.settings.epsilon:
            break
        if isinstance(task.robot, Arm):
            turn = 2 * np.cross([*aim, 1], target / np.linalg.norm(target))
            twist = [pace * gap / np.linalg.norm(gap), turn] @ scene.data.site(
                "camera"
            ).xmat.reshape(3, 3).T
            wanted = joint_velocity(scene, *twist)
        else:
            bearing = np.arctan2(target[0], target[2]) - aim[0] / 2
            wanted = np.array([pace * (abs(bearing) < 0.4), -3 * bearing])
        wanted += 0.2 * task.max_velocity * rng.normal(size=len(wanted))
        velocity = guard(wanted[None], velocity, scene.joints()[None])
        scene.step(velocity[0], period_s)
    return steps
