"""A node holds its frames until its latched inputs arrive, in whatever order DDS delivers them."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from peers.local_node import run_local_node
from std_msgs.msg import String

from maskgcrl.core.framing import intrinsics_of
from maskgcrl.core.kinematics import Kinematics
from maskgcrl.core.schema import write_yaml
from maskgcrl.ros import messages, topics
from maskgcrl.ros.nodes.reward import Reward


def test_reward_node_scores_a_frame_that_precedes_the_first_prompt_when_it_arrives(tmp_path):
    target_m, stamp_ns = [0.1, 0.9, 0.03], 5
    write_yaml(positions := tmp_path / "positions.yaml", {"red block": target_m})
    with run_local_node(Reward, task="ur10e-reach", success="listed", positions=positions) as local:
        arm, camera = local.node.task.robot, local.node.task.camera
        rewards = local.capture(topics.REWARD)
        size = camera.height, camera.width
        local.deliver(
            topics.CAMERA_INFO, messages.camera_info(intrinsics_of(camera), *size, stamp_ns)
        )
        local.deliver(
            topics.JOINT_STATES,
            messages.joint_message(arm.action_names, stamp_ns, position=arm.home),
        )
        local.deliver(topics.MASK, messages.image_message(np.zeros(size, np.uint8), stamp_ns))
        assert not rewards
        assert topics.PROMPT.name in local.node.problem

        # In lock-step no further frame comes until this one is answered.
        local.deliver(topics.PROMPT, String(data="red block"))
        assert [messages.stamp_of(reward) for reward in rewards] == [stamp_ns]
        expected_distance_m = np.linalg.norm(Kinematics(arm).tool(arm.home) - target_m)
        assert rewards[0].vector.z == pytest.approx(expected_distance_m)
        assert not local.node.problem
