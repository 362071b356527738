"""What a hardware graph needs besides its robot: a rig file, a camera's pictures and a policy."""

import cv2
import numpy as np

from maskgcrl.core.robots import load_robot
from maskgcrl.core.schema import write_yaml


def write_rig(folder, robot):
    """The simulator's rig, as `maskgcrl calibrate` would write it."""
    path = folder / f"{robot}-rig.yaml"
    write_yaml(path, load_robot(robot).rig.model_dump(mode="json") | {"robot": robot})
    return path


def table_picture(height=120, width=212):
    """RGB: a red block left of the middle, and a smaller green one right of it."""
    image = np.full((height, width, 3), 128, np.uint8)
    image[height * 4 // 10 : height * 6 // 10, width * 3 // 10 : width * 4 // 10] = 220, 20, 20
    image[height * 5 // 10 : height * 6 // 10, width * 6 // 10 : width * 7 // 10] = 20, 200, 20
    return image


def write_video(path, image, fps=50, seconds=20):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, image.shape[1::-1])
    for _ in range(fps * seconds):
        writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def write_policy(path, **settings):
    """An untrained policy that asks for about a fifth of its speed on the first axis."""
    from maskgcrl.core.task import make_task
    from maskgcrl.learning.policy import Policy
    from maskgcrl.learning.settings import NetworkSettings

    policy = Policy(make_task(settings), NetworkSettings())
    heads = policy.network.actor.heads
    heads.level(0.0)
    heads.bias2.view(-1)[0] = 0.2
    policy.save(path, steps=0)
    return path
