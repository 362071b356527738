"""The world behind the simulator's bridge: a scene, its robot's driver, and its episodes."""

import numpy as np

from maskgcrl.core.driver import Driver
from maskgcrl.core.episodes import Episodes
from maskgcrl.core.safety import SIM_LATENCY_S, safety_filter
from maskgcrl.core.task import Split
from maskgcrl.sim.device import SimulatedGripper, SimulatedRobot
from maskgcrl.sim.referee import Referee
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.settings import WorldSettings
from maskgcrl.sim.sliding import Slider
from maskgcrl.sim.tabletop import Tabletop
from maskgcrl.sim.variation import Variation

CAMERA_OFF_M, CAMERA_OFF_RAD = 0.01, np.radians(3)
DELAY_S = 0.08
GAINS = 0.5, 1.6


def transfer_variation(rng: np.random.Generator) -> Variation:
    """The camera's errors have their full size, each in a direction of its own."""
    shift, turn = (x / np.linalg.norm(x) for x in rng.normal(size=(2, 3)))
    errors = tuple(CAMERA_OFF_M * shift), tuple(CAMERA_OFF_RAD * turn)
    return Variation(*errors, gain=float(rng.choice(GAINS)))


class Stage:
    def __init__(
        self, scene: Scene, settings: WorldSettings, tick_s: float, split: Split = "train"
    ) -> None:
        """`split` selects the scenes and the distractors."""
        self._split = split
        self.scene, self._settings, self._tick_s, task = scene, settings, tick_s, scene.task
        delay_s = DELAY_S * (settings.world == "transfer")
        self.robot = SimulatedRobot(scene, delay_s)
        self.gripper = SimulatedGripper(scene) if isinstance(scene, Tabletop) else None
        # Like a real driver's, the filter allows for its robot's latency.
        guard = safety_filter(task.robot, task.settings.speed, tick_s, SIM_LATENCY_S + delay_s)
        self.driver = Driver(task, self.robot, guard)
        self.driver.resume()
        self.referee: Referee | None = None
        self._slider: Slider | None = None

    def reset(
        self, episode: int, target: str = "", evaluation: bool = False, own_color: bool = False
    ) -> np.random.Generator:
        """With `own_color`, nothing else has the target's. Returns the scene's generator."""
        scene, task = self.scene, self.scene.task
        episodes = Episodes(task, task.settings.seed, self._split, evaluation)
        name = task.object_named(target or episodes.target(episode))
        others = task.distractors(self._split)
        if own_color:
            others = tuple(other for other in others if task.objects[other] != task.objects[name])
        if self._settings.world == "transfer":
            scene.vary(transfer_variation(episodes.variation_rng(episode)))
        scene.reset(name, others, rng := episodes.scene_rng(episode))
        if isinstance(scene, Tabletop):
            speed = self._settings.target_speed
            self.referee, self._slider = Referee(scene), Slider(scene, speed) if speed else None
        self.robot.rest()
        self.driver.rest()
        return rng

    def aim(self, prompt: str) -> None:
        """The truth is told of this object from now on, if the simulator has it."""
        self.scene.target = self.scene.task.find_object(prompt) or self.scene.target

    def tick(self, now: float) -> None:
        self.driver.saw_image(now)
        self.driver.tick(now)
        if self._slider:
            self._slider.advance(self._tick_s)
        self.robot.advance(self._tick_s)
        if self.referee:
            self.referee.watch()
