"""Pictures of a policy at work: a robot with its camera's view and mask, or the tray."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Picture

from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.core import masks
from maskgcrl.core.arrays import Image, Mask
from maskgcrl.core.camera import Pinhole
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.sorting import TrayTask
from maskgcrl.core.task import Split, Task
from maskgcrl.core.tasks import AnyTask
from maskgcrl.core.tray import HALF_TRAY_M
from maskgcrl.evaluation.behaviour_trials import TrialRunner, can_search
from maskgcrl.evaluation.environments import vector_env
from maskgcrl.evaluation.rollouts import Act, rollout
from maskgcrl.learning.policy import AnyPolicy
from maskgcrl.sim.raycast import RayCamera
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.settings import WorldSettings
from maskgcrl.sim.tray_env import TrayVectorEnv
from maskgcrl.sim.tray_model import TrayModel

_HEIGHT, _WIDTH, _TITLE_PX = 270, 340, 22
_EPISODES, _MOST_FRAMES = 4, 150
_TRAY_FRAME_S = 0.3
Frames = Iterator[tuple[Image, bool, list[Outcome]]]
"""Each image, whether it starts an episode, and the episodes that it ends."""
_SceneSteps = Iterator[tuple[Scene, Mask, bool, list[Outcome]]]


def frames(policy: AnyPolicy, split: Split, first_episode: int = 0) -> Frames:
    """The trials from `first_episode` on, without end."""
    if isinstance(policy.task, TrayTask):
        return _tray_frames(policy.task, policy.act, split, first_episode)
    return _robot_frames(policy.task, policy.act, split, first_episode)


def frame_seconds(task: AnyTask) -> float:
    """How long to show a frame: a robot moves at half speed."""
    return _TRAY_FRAME_S if isinstance(task, TrayTask) else 2 * task.settings.period


def animate(policy: AnyPolicy, split: Split, path: Path) -> None:
    """The first trials as they come, failures included."""
    pictures, durations = [], []
    for frame, is_start, outcomes in islice(frames(policy, split), _MOST_FRAMES):
        pictures.append(Picture.fromarray(frame).quantize(128, Picture.Quantize.FASTOCTREE))
        durations.append(700 if outcomes or is_start else 1000 * frame_seconds(policy.task))
        if outcomes and outcomes[0].episode == _EPISODES - 1:
            break
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=durations, loop=0)


def _robot_frames(task: Task, act: Act, split: Split, first_episode: int) -> Frames:
    """A task that a graph could deploy is shown as deployed, with any search."""
    get_steps = _run_deployed if can_search(task) else _run_in_environment
    camera, spectator = task.camera, None
    inset = _HEIGHT // 2 * camera.width // camera.height, _HEIGHT // 2
    success_label = ": lifted" if task.picks else ": reached"
    for scene, mask, is_start, outcomes in get_steps(task, act, split, first_episode):
        if spectator is None or is_start:
            spectator = RayCamera(scene.model, Pinhole(_HEIGHT, _WIDTH, 50))
        views = scene.image(), cv2.cvtColor(mask, cv2.COLOR_GRAY2RGB)
        side = np.vstack(
            [cv2.resize(view, inset, interpolation=cv2.INTER_LINEAR) for view in views]
        )
        frame = np.hstack([scene.picture(spectator, *scene.spectator()), side])
        suffix = "".join(success_label if outcome.success else ": missed" for outcome in outcomes)
        _label(frame, scene.target + suffix, 8, 20)
        _label(frame, "camera", _WIDTH + 6, 16)
        _label(frame, "mask", _WIDTH + 6, _HEIGHT // 2 + 16)
        yield frame, is_start, outcomes


def _run_in_environment(task: Task, act: Act, split: Split, first_episode: int) -> _SceneSteps:
    env = vector_env(task, 1, split, evaluation=True)
    for step, outcomes in rollout(env, act, first_episode, deployed=True):
        yield env.scenes[0], env.masks[0], bool(step.first[0]), outcomes


def _run_deployed(task: Task, act: Act, split: Split, first_episode: int) -> _SceneSteps:
    runner = TrialRunner(task, act, BehaviourSettings.parse({}), WorldSettings.parse({}), split)
    executor, scene = runner.executor, runner.simulation.scene
    for episode in count(first_episode):
        executor.submit(runner.create_request(episode))
        is_start = is_running = True
        while is_running:
            is_running = executor.step()
            mask = masks.shaped(scene.view(with_image=False)[1], task.settings.mask_shape)
            yield scene, mask, is_start, [executor.outcome] if executor.outcome else []
            is_start = False


def _tray_frames(task: TrayTask, act: Act, split: Split, first_episode: int) -> Frames:
    env, rules = TrayVectorEnv(task, 1, split, evaluation=True), task.settings.rules
    scene, episode = None, first_episode
    for step, outcomes in rollout(env, act, first_episode):
        if scene != (scene := env.scene_now(0)):
            model = TrayModel(scene, _HEIGHT)
            view = model.top_view()
        frame = np.pad(view, ((_TITLE_PX, 0), (0, 0), (0, 0)))
        if not step.first[0]:
            mark = cv2.MARKER_CROSS if step.action[0, 3] > 0 else cv2.MARKER_SQUARE
            x, y = model.pixel(step.action[0, :2] * HALF_TRAY_M)
            cv2.drawMarker(frame, (x, y + _TITLE_PX), (0, 0, 0), mark, 12, 2)
        ending = "".join(": all right" if outcome.success else ": missed" for outcome in outcomes)
        _label(frame, rules[episode % len(rules)] + ending, 8, 16)
        episode += len(outcomes)
        yield frame, bool(step.first[0]), outcomes


def _label(frame: Image, text: str, x: int, y: int) -> None:
    cv2.putText(frame, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
