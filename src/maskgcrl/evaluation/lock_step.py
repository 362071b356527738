"""The lock-step graph without ROS: a `RobotConnection` to the simulator, with true masks."""

from collections.abc import Callable

from maskgcrl.behaviours.connection import EpisodeRequest
from maskgcrl.behaviours.executor import BehaviourExecutor
from maskgcrl.core import masks
from maskgcrl.core.arrays import Floats, Mask
from maskgcrl.core.episodes import Outcome
from maskgcrl.core.feeling import Feeler, grasp_of
from maskgcrl.core.picking import Grasp
from maskgcrl.core.robots import Arm
from maskgcrl.core.scoring import Scorer, SuccessSettings
from maskgcrl.core.task import Split
from maskgcrl.learning.pilot import Instant, Pilot
from maskgcrl.sim.scene import Scene
from maskgcrl.sim.settings import WorldSettings
from maskgcrl.sim.stage import Stage
from maskgcrl.sim.tabletop import Tabletop


class LockStepSimulation:
    """Commands pass through the same driver and safety filter as in the graph, and frames have the
    same stamps. Each command advances the simulator by one control period."""

    def __init__(self, scene: Scene, world: WorldSettings, split: Split = "train") -> None:
        self.scene, self.task = scene, scene.task
        self.stage = Stage(scene, world, self.task.settings.period, split)
        robot = self.task.robot
        self.grasp_estimator = Feeler(robot) if isinstance(robot, Arm) else None
        self.process_mask: Callable[[Mask], Mask] = lambda mask: mask
        """Stands between the true mask and the controller, as a detector's faults do."""
        self._scorer = Scorer(self.task, SuccessSettings.parse({"success": "truth"}))
        self._period_ns = round(self.task.settings.period * 1e9)
        # The graph's simulator has published one frame before the first reset.
        self._stamp_ns = self._period_ns
        self._controller: Pilot | None = None
        self._prompt = ""

    def create_executor(self, controller: Pilot) -> BehaviourExecutor:
        self._controller = controller
        return BehaviourExecutor(controller, self)

    def open_episode(self, request: EpisodeRequest) -> None:
        self._prompt = request.target
        self.stage.aim(request.target)

    def get_persistent_grasp(self) -> None:
        """A reset empties the simulated gripper."""

    def start_in_place(self) -> int:
        self._advance()
        return self._stamp_ns

    def move_to_start(self, request: EpisodeRequest) -> int:
        self.stage.reset(request.episode, request.target, evaluation=True)
        self._stamp_ns += self._period_ns
        return self._stamp_ns

    def report_start(self, request: EpisodeRequest, start_ns: int) -> None:
        """Nothing records this simulation."""

    def receive_frame(self) -> Instant:
        assert self._controller
        image, silhouette = self.scene.view(self._controller.sees)
        mask = self.process_mask(masks.shaped(silhouette, self.task.settings.mask_shape))
        joints = self.scene.joints()
        grasp = self._read_grasp(joints)
        score = self._scorer(mask, joints, self._prompt, self.scene.target_in_camera(), grasp)
        return Instant(
            stamp_ns=self._stamp_ns,
            mask=mask,
            reward=float(score.reward[0]),
            success=bool(score.success[0]),
            joints=joints,
            image=image,
            grasp=grasp,
        )

    def skip_frame(self, frame: Instant) -> None:
        self._advance()

    def answer_frame(self, frame: Instant, command: Floats | None) -> int:
        if command is not None:
            self._advance(command)
        return frame.stamp_ns

    def stop_motion(self) -> int:
        return self._stamp_ns

    def close_episode(self) -> None:
        """A command lasts for one period, so none is in force."""

    def report_end(self, request: EpisodeRequest, outcome: Outcome | None) -> None:
        """The executor returns the outcome."""

    def _read_grasp(self, joints: Floats) -> Grasp | None:
        """As in the graph, pick-up has the true contacts and a behaviour the gripper's state."""
        if not (isinstance(self.scene, Tabletop) and self.grasp_estimator):
            return None
        if self.task.picks:
            return grasp_of(*self.scene.feeling())
        return self.grasp_estimator(self.scene.grip_state(), joints)

    def _advance(self, command: Floats | None = None) -> None:
        """One period with `command`, which may end with the gripper's, or with zero velocity."""
        names, stage = self.task.robot.action_names, self.stage
        values = [0.0] * len(names) if command is None else command.tolist()
        if stage.gripper and any(values[len(names) :]):
            stage.gripper.command(close=values[-1] > 0)
        self._stamp_ns += self._period_ns
        now_s = self._stamp_ns / 1e9
        stage.driver.command(names, values[: len(names)], 0.0, now_s)
        stage.driver.renew_command(now_s)
        stage.tick(now_s)
