"""The tray paper's environment, many trays at a time. As in the paper, no arm moves."""

from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from maskgcrl.core.arrays import Array, Bools, Floats, Image, Observation
from maskgcrl.core.errors import UserError
from maskgcrl.core.sorting import RULES, Rule, TrayTask
from maskgcrl.core.task import Split
from maskgcrl.core.tray import (
    HALF_TRAY_M,
    KINDS,
    SCENE_COUNTS,
    SceneSet,
    TrayScene,
    make_scene,
    scene_files,
)
from maskgcrl.core.trays import Trays, observe
from maskgcrl.sim.tray_model import TrayModel
from maskgcrl.sim.vector_env import Info, checked_actions

PARTIAL_COUNT = 3
_NAMES = list(KINDS)
_PROMPT_STEPS, _FREE_STEPS = 2, 10
_generated = lru_cache(SCENE_COUNTS["train"])(make_scene)


class Fate(NamedTuple):
    """What became of an object that was to be sorted."""

    name: str
    picked: bool
    right: bool
    distance_m: float
    """From its zone's centre to where it was put; NaN if it never was."""


class TrayVectorEnv(VectorEnv[Observation, Floats, Array]):
    """Episodes are numbered and restart as those of `GoalVectorEnv` do, and take the rules in turn.

    One terminates when its last object is put down, wherever that is. `info` holds each tray's
    `episode_index`, `target` (its rule), `is_success`, and its counts `objects`, `picked`, `right`.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["rgb_array"],
        "render_fps": 2,
    }

    def __init__(
        self,
        task: TrayTask,
        num_envs: int,
        split: Split = "train",
        evaluation: bool = False,
        render_mode: str | None = None,
    ) -> None:
        """The unseen split adds the withheld objects. It and `evaluation` use held-out scenes."""
        settings = task.settings
        if split == "unseen" and not settings.withheld:
            raise UserError("Nothing was withheld from training, so no object is unseen.")
        self.task, self.num_envs, self.render_mode = task, num_envs, render_mode
        self._absent = settings.withheld if split == "train" else ()
        self._set: SceneSet = "held-out" if evaluation or split == "unseen" else "train"
        files = scene_files(settings.scenes, self._set) if settings.scenes else []
        self.loaded = [TrayScene.read_json(path) for path in files]
        for path, scene in zip(files, self.loaded, strict=True):
            if all(piece.name in self._absent for piece in scene.objects):
                raise UserError(f"{path} holds only objects that are withheld.")
        self._trays = Trays.empty(num_envs)
        self._yaw_rad, self._distance_m = np.zeros((2, *self._trays.held.shape))
        self._asked, self._picked = np.zeros((2, *self._trays.held.shape), bool)
        self._goal_xy_m = np.zeros_like(self._trays.xy_m)
        self._index, self._steps, self._picked_at = np.zeros((3, num_envs), int)
        self._practice_m = settings.practice_radius * (self._set == "train")
        self._ended = np.ones(num_envs, bool)
        self.reseed(settings.seed)
        size = observe(self._trays, settings).shape[1:]
        self.single_action_space = spaces.Box(-1, 1, (len(task.action_names),), np.float32)
        self.single_observation_space = spaces.Dict({"state": spaces.Box(-1, 1, size, np.float32)})
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reseed(self, seed: int) -> None:
        self._seed, self.next_episode = seed, 0
        self._luck = np.random.default_rng([seed, 4])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        if seed is not None:
            self.reseed(seed)
        self.next_episode = (options or {}).get("episode", self.next_episode)
        self._restart((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        return self._observation(), self._info()

    def step(self, actions: Floats) -> tuple[Observation, Floats, Bools, Bools, Info]:
        actions, trays = checked_actions(actions, self.num_envs, self.task), self._trays
        point, grip, first = actions[:, :2] * HALF_TRAY_M, actions[:, 3], self._ended
        holding = trays.held.any(axis=1)
        self._steps += 1
        reward = self._pick(point, (grip > 0) & ~holding) + self._place(point, (grip < 0) & holding)
        reward -= 0.01 + 0.005 * trays.held.any(axis=1) + 0.1 * (self._steps > _FREE_STEPS)
        self._restart(first)
        info, terminated = self._info(), trays.wanted.sum(axis=1) == 0
        truncated = ~terminated & (self._steps >= self.task.settings.episode_steps)
        self._ended = terminated | truncated
        reward = np.where(first, 0.0, reward + 5.0 * info["is_success"])
        return self._observation(), reward, terminated, truncated, info

    def _pick(self, point: Floats, trying: Bools) -> Floats:
        trays = self._trays
        distance = np.where(trays.wanted, _length(trays.xy_m - point[:, None]), np.inf)
        practice_m = self._practice_m * self._luck.random(self.num_envs)
        got = trying & (distance.min(axis=1) <= practice_m.clip(self.task.settings.pick_radius))
        slot = distance.argmin(axis=1)[got]
        trays.held[got, slot] = self._picked[got, slot] = True
        self._picked_at[got] = self._steps[got]
        return np.where(got, 0.5, -0.1) * trying

    def _place(self, point: Floats, placing: Bools) -> Floats:
        trays, settings, reward = self._trays, self.task.settings, np.zeros(self.num_envs)
        put, point = trays.held & placing[:, None], point[placing]
        distance = self._distance_m[put] = _length(point - self._goal_xy_m[put])
        prompt = (self._steps - self._picked_at)[placing] <= _PROMPT_STEPS
        reward[placing] = 3 * np.exp(-1.5 * distance) + 0.5 * (distance < settings.epsilon)
        reward[placing] += 0.2 * prompt
        if settings.color_reward:
            zone = _length(trays.zone_xy_m[placing] - point[:, None]).argmin(axis=1)
            unlike = _length(trays.rgb[put] - trays.zone_rgb[placing, zone])
            reward[placing] += np.maximum(1 - unlike, 0)
        trays.xy_m[put], trays.held[put], trays.wanted[put] = point, False, False
        return reward

    def _restart(self, chosen: Bools) -> None:
        rules = self.task.settings.rules
        for i in np.flatnonzero(chosen).tolist():
            episode = self._index[i] = self.next_episode
            self.next_episode += 1
            rng = np.random.default_rng([self._seed, 2 + (self._set == "held-out"), episode])
            scene = self._scene(episode // len(rules), rng)
            self._lay(i, scene, rules[episode % len(rules)], rng)
        self._steps[chosen], self._picked[chosen], self._distance_m[chosen] = 0, False, np.nan
        self._ended = self._ended & ~chosen

    def _scene(self, number: int, rng: np.random.Generator) -> TrayScene:
        """Training draws its scenes. The held-out ones come in their order."""
        if self._set == "train":
            number = int(rng.integers(len(self.loaded) or SCENE_COUNTS["train"]))
        if self.loaded:
            return self.loaded[number % len(self.loaded)]
        return _generated(self._seed, self._set, number, self.task.settings.color_jitter)

    def _lay(self, i: int, scene: TrayScene, rule: Rule, rng: np.random.Generator) -> None:
        trays, settings = self._trays, self.task.settings
        pieces = [piece for piece in scene.objects if piece.name not in self._absent]
        rng.shuffle(pieces)
        zones, count = sorted(scene.zones, key=lambda zone: _NAMES.index(zone.name)), len(pieces)
        for array in vars(trays).values():
            array[i] = 0
        trays.rule[i], trays.zone_present[i], trays.present[i, :count] = RULES.index(rule), 1, 1
        trays.wanted[i, : min(count, PARTIAL_COUNT) if rule == "partial" else count] = True
        trays.zone_xy_m[i], trays.zone_rgb[i] = [z.xy_m for z in zones], [z.rgb for z in zones]
        if settings.shuffle_zones:
            rng.shuffle(trays.zone_xy_m[i])
        trays.kind[i, :count] = [_NAMES.index(piece.name) for piece in pieces]
        trays.size_m[i, :count] = [KINDS[piece.name].size_m[:2] for piece in pieces]
        trays.xy_m[i, :count] = [piece.xy_m for piece in pieces]
        trays.rgb[i, :count] = [piece.rgb for piece in pieces]
        self._yaw_rad[i, :count] = [piece.yaw_rad for piece in pieces]
        self._asked[i] = trays.wanted[i]
        goals = self._goal_xy_m[i, :count] = trays.zone_xy_m[i, self._right_zones(i, count, rule)]
        told = [[piece.name not in settings.withheld] for piece in pieces]
        trays.hint_xy_m[i, :count] = goals * told

    def _right_zones(self, i: int, count: int, rule: Rule) -> Array:
        trays, zones = self._trays, self._trays.kind[i, :count]
        if rule == "size":
            ranks = trays.size_m[i, :count].prod(axis=1).argsort().argsort()
            zones = trays.zone_xy_m[i, :, 0].argsort()[ranks]
        elif rule == "color":
            zones = _length(trays.rgb[i, :count, None] - trays.zone_rgb[i]).argmin(axis=1)
        right: Array = zones
        return right

    def _observation(self) -> Observation:
        return {"state": observe(self._trays, self.task.settings)}

    def _info(self) -> Info:
        objects = self._asked.sum(axis=1)
        right = (self._distance_m < self.task.settings.epsilon).sum(axis=1)
        return {
            "episode_index": self._index.copy(),
            "target": np.array(RULES, object)[self._trays.rule],
            "is_success": right == objects,
            "objects": objects,
            "picked": self._picked.sum(axis=1),
            "right": right,
        }

    def fates(self, episode: int) -> list[Fate]:
        """Of an episode that is on a tray now."""
        i = self._index.tolist().index(episode)
        columns = self._trays.kind, self._picked, self._distance_m
        rows = zip(*(column[i, self._asked[i]].tolist() for column in columns), strict=True)
        limit = self.task.settings.epsilon
        return [Fate(_NAMES[kind], picked, far < limit, far) for kind, picked, far in rows]

    def scene_now(self, i: int) -> TrayScene:
        trays = self._trays
        objects = [
            {"name": _NAMES[trays.kind[i, slot]], "yaw_rad": self._yaw_rad[i, slot]}
            | {"xy_m": trays.xy_m[i, slot].tolist(), "rgb": trays.rgb[i, slot].tolist()}
            for slot in np.flatnonzero(trays.present[i])
        ]
        rows = zip(KINDS, trays.zone_xy_m[i].tolist(), trays.zone_rgb[i].tolist(), strict=True)
        zones = [{"name": name, "xy_m": xy, "rgb": rgb} for name, xy, rgb in rows]
        return TrayScene.parse({"objects": objects, "zones": zones})

    def render(self) -> tuple[Image, ...] | None:
        """Each tray from above."""
        scenes = map(self.scene_now, range(self.num_envs))
        return tuple(TrayModel(scene).top_view() for scene in scenes) if self.render_mode else None


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1))
    return lengths
