"""Many simulated robots as one Gymnasium vector environment."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from maskgcrl.core import masks
from maskgcrl.core.arrays import Array, Bools, Floats, Image, Mask, Observation
from maskgcrl.core.episodes import Episodes, EpisodeTimer
from maskgcrl.core.errors import UserError
from maskgcrl.core.observations import Observer, layouts, planes
from maskgcrl.core.picking import Grasp
from maskgcrl.core.rewards import Judge, Verdict
from maskgcrl.core.safety import safety_filter
from maskgcrl.core.task import Split, Task
from maskgcrl.core.tasks import AnyTask
from maskgcrl.sim.randomisation import Randomiser
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.scenes import make_scenes

Info = dict[str, Any]
_UNBOUNDED = np.finfo(np.float32).max


def checked_actions(actions: Floats, count: int, task: AnyTask) -> Floats:
    actions, axes = np.asarray(actions, np.float32), len(task.action_names)
    if actions.shape != (count, axes) or not np.isfinite(actions).all():
        raise UserError(f"Each action must be {axes} finite numbers: {actions}")
    limited: Floats = np.minimum(np.maximum(actions, -1), 1)
    return limited


class RobotVectorEnv(VectorEnv[Observation, Floats, Array], ABC):
    """A robot whose episode ended starts the next one on the next step, ignoring its action.

    Episodes are numbered as they start, and `reset(options={"episode": n})` starts from number n.
    `options={"reset_mask": chosen}` resets only some robots, as in Gymnasium's own vectors.
    `info` holds each robot's `episode_index`, `target`, `is_success`, `lost`, `distance_m`, and
    `has_target`: whether its observed mask is not empty, or it holds the target.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["rgb_array"],
    }

    def __init__(
        self, task: Task, num_envs: int, split: Split, evaluation: bool, render_mode: str | None
    ) -> None:
        settings = task.settings
        self.task, self.num_envs, self.render_mode = task, num_envs, render_mode
        self.metadata = self.metadata | {"render_fps": round(1 / settings.period)}  # type: ignore[misc]
        self.scenes: list[Scene] = []
        self.masks: list[Mask] = [np.zeros((1, 1), np.uint8)] * num_envs
        self._episodes = Episodes(task, settings.seed, split, evaluation)
        for target in settings.targets:
            task.object_named(target)
        self._others = task.distractors(split)
        self.single_action_space = spaces.Box(-1, 1, (len(task.action_names),), np.float32)
        self.single_observation_space = spaces.Dict(
            {
                key: spaces.Box(0, 255, layout.shape, np.uint8)
                if layout.dtype is np.uint8
                else spaces.Box(-_UNBOUNDED, _UNBOUNDED, layout.shape, np.float32)
                for key, layout in layouts(task).items()
            }
        )
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.next_episode = 0

    def reseed(self, seed: int) -> None:
        self._episodes, self.next_episode = replace(self._episodes, seed=seed), 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        options = options or {}
        if seed is not None:
            self.reseed(seed)
        self.next_episode = options.get("episode", self.next_episode)
        return self._reset_robots(options.get("reset_mask", np.ones(self.num_envs, bool)))

    @abstractmethod
    def _reset_robots(self, reset_mask: Bools) -> tuple[Observation, Info]: ...

    def render(self) -> tuple[Image, ...] | None:
        """Each robot's camera image."""
        return tuple(scene.image() for scene in self.scenes) if self.render_mode else None


class GoalVectorEnv(RobotVectorEnv):
    """Robots that share one cell, and so one safety filter and one observer."""

    def __init__(
        self,
        task: Task,
        num_envs: int,
        split: Split = "train",
        evaluation: bool = False,
        embeddings: Mapping[str, Floats] | None = None,
        render_mode: str | None = None,
        lost_steps: int = 0,
    ) -> None:
        """`embeddings` holds each object's vector for the clip goal; see `EpisodeTimer` too."""
        settings = task.settings
        super().__init__(task, num_envs, split, evaluation, render_mode)
        self.scenes = make_scenes(task, num_envs)
        self._observation: Observation = {}
        self._observer, self._judge = Observer(task, num_envs), Judge(task)
        self._filter = safety_filter(task.robot, settings.speed, settings.period)
        self._periods = np.ones((num_envs, 1))
        varies = settings.randomise or settings.photos
        self._randomiser = Randomiser(task, num_envs) if varies else None
        self._goals = self._goal_table(embeddings)
        self._index = np.zeros(num_envs, int)
        self._timer = EpisodeTimer(settings.episode_steps, lost_steps, num_envs)
        self._velocity: Floats = np.zeros((num_envs, len(task.max_velocity)))
        self._joints = np.zeros((num_envs, len(task.joint_origin_rad)))
        self._ended = np.ones(num_envs, bool)
        self._has_target = np.zeros(num_envs, bool)

    def _goal_table(self, embeddings: Mapping[str, Floats] | None) -> Mapping[str, Array] | None:
        names = self.task.objects
        if self.task.settings.goal == "one-hot":
            return dict(zip(names, np.eye(len(names)), strict=True))
        if layout := self._observer.layouts.get("target_image"):
            return {name: planes(self.scenes[0].close_up(name), layout.shape[1:]) for name in names}
        return embeddings

    def _reset_robots(self, reset_mask: Bools) -> tuple[Observation, Info]:
        rows = np.flatnonzero(reset_mask)
        for i in rows:
            self._restart(i)
        self._ended = self._ended & ~reset_mask
        if rows.size:
            fresh = self._observe(
                reset_mask[rows], np.zeros((rows.size, len(self.task.command_names))), rows
            )
            for key, values in fresh.items():
                self._observation = {
                    **self._observation,
                    key: self._observation.get(key, values).copy(),
                }
                self._observation[key][rows] = values
        none = np.zeros(self.num_envs, bool)
        return self._observation, self._info(none, none, self._verdict(reset_mask)[1])

    def step(self, actions: Floats) -> tuple[Observation, Floats, Bools, Bools, Info]:
        actions, first = checked_actions(actions, self.num_envs, self.task), self._ended
        command = self._observer.adapter.to_joint_velocity(actions, self._joints)
        self._move(command, first)
        self._observation = self._observe(first, command, slice(None))
        visible, verdict = self._verdict(first)
        success = verdict.success & ~first
        over, lost = self._timer(first, visible)
        truncated = over & ~success
        self._ended = success | truncated
        reward = np.where(first, 0.0, verdict.reward)
        return self._observation, reward, success, truncated, self._info(success, lost, verdict)

    def _move(self, command: Floats, first: Bools) -> None:
        period_s, vary = self.task.settings.period, self._randomiser
        wanted = vary.delayed(command) if vary else command
        self._velocity = self._filter(wanted, self._velocity, self._joints)
        for i, (scene, restart) in enumerate(zip(self.scenes, first.tolist(), strict=True)):
            if restart:
                self._restart(i)
            else:
                if vary:
                    self._periods[i] = 1 + vary.is_slow(i) * scene.model.opt.timestep / period_s
                scene.step(self._velocity[i], period_s * self._periods.item(i))
                self._joints[i] = scene.joints()

    def _restart(self, i: Any) -> None:
        episode = self._index[i] = self.next_episode
        self.next_episode += 1
        target = self.task.object_named(self._episodes.target(episode))

        def reset() -> None:
            self.scenes[i].reset(target, self._others, self._episodes.scene_rng(episode))

        if self._randomiser:
            rng = self._episodes.variation_rng(episode)
            self._randomiser.restart(i, self.scenes[i], reset, rng)
        else:
            reset()
        self._velocity[i], self._joints[i] = 0, self.scenes[i].joints()
        self._timer.restart(i)

    def _observe(self, first: Bools, command: Floats, rows: Array | slice) -> Observation:
        settings, numbers = self.task.settings, np.arange(self.num_envs)[rows].tolist()
        scenes, images = [self.scenes[i] for i in numbers], []
        for i, scene in zip(numbers, scenes, strict=True):
            image, silhouette = scene.view(with_image=settings.image_shrink > 0)
            self.masks[i] = masks.shaped(silhouette, settings.mask_shape)
            images += [] if image is None else [image]
        goal = None
        if settings.goal == "position":
            goal = np.array([scene.goal_position() for scene in scenes])
        elif self._goals:
            goal = np.array([self._goals[scene.target] for scene in scenes])
        seen = [self.masks[i] for i in numbers]
        if vary := self._randomiser:
            seen, images = vary.masks(numbers, seen), vary.images(numbers, images)
        joints, periods, grasp = self._joints[rows], self._periods[rows], self._feel(numbers)
        self._has_target[rows] = [mask.any() for mask in seen]
        if grasp:
            self._has_target[rows] |= grasp.held
        observation = self._observer(
            first, command, joints, seen, images, goal, periods, rows, grasp
        )
        if vary and settings.action == "joints":
            # Speeds worked out from such noisy positions would be nothing but noise.
            observation["state"][:, : joints.shape[1]] += vary.joint_errors(numbers)
        return observation

    def _feel(self, numbers: list[int]) -> Grasp | None:
        """What these robots' grippers feel, in a task that uses them."""
        return None

    def _targets(self) -> Floats:
        return np.array([scene.target_in_camera() for scene in self.scenes])

    def _verdict(self, first: Bools) -> tuple[Bools, Verdict]:
        """Also whether each target is in view."""
        areas = np.array([masks.area(mask) for mask in self.masks])
        return areas > 0, self._judge(areas, self._targets())

    def _info(self, success: Bools, lost: Bools, verdict: Verdict) -> Info:
        return {
            "episode_index": self._index.copy(),
            "target": np.array([scene.target for scene in self.scenes], object),
            "is_success": success.copy(),
            "lost": lost.copy(),
            "has_target": self._has_target.copy(),
            "distance_m": verdict.distance_m,
        }
