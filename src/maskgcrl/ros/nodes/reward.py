"""Scores each mask, and tells when the target has been reached."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3Stamped

from maskgcrl.core.devices import Intrinsics
from maskgcrl.core.messages import read_point
from maskgcrl.core.scoring import Scorer
from maskgcrl.core.vision.lens import fit_task_to_camera
from maskgcrl.ros import messages, topics
from maskgcrl.ros.framed_node import FramedNode
from maskgcrl.ros.node import run_node
from maskgcrl.ros.settings import RewardSettings


class Reward(FramedNode[RewardSettings]):
    NAME, SETTINGS = "reward", RewardSettings

    def start(self) -> None:
        self._score = Scorer(self.task, self.settings)
        self._rewards = self.publisher(topics.REWARD)
        self._last = None
        truth, picks = self.settings.success == "truth", self.task.picks
        joints = bool(self.task.joint_origin_rad) and (picks or not truth)
        self.gather(
            {"target": topics.TRUTH_TARGET} if truth else {},
            joints=joints,
            grasp=picks,
            truth=truth,
            latched={} if truth else {"prompt": topics.PROMPT},
        )

    def on_first_camera_info(self, camera: tuple[Intrinsics, int, int]) -> None:
        self.task = fit_task_to_camera(self.task, camera, self.given)
        self._score = Scorer(self.task, self.settings)

    def on_instant(self, stamp_ns: int, pieces: dict[str, Any]) -> None:
        joints, grasp = pieces.get("joints", np.zeros(0)), pieces.get("grasp")
        truth_m = read_point(pieces["target"]) if "target" in pieces else None
        prompt = pieces["prompt"].data if "prompt" in pieces else ""
        verdict = self._score(pieces["mask"], joints, prompt, truth_m, grasp)
        self._last = message = messages.stamped(Vector3Stamped, stamp_ns)
        messages.set_xyz(
            message.vector, [verdict.reward[0], verdict.success[0], verdict.distance_m[0]]
        )
        self._rewards.publish(message)
        self.tell_pairing(stamp_ns, grasp, joints=joints, prompt=prompt)

    def on_repeat(self) -> None:
        self._rewards.publish(self._last)


def main() -> None:
    run_node(Reward)


if __name__ == "__main__":
    main()
