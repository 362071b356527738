"""Random arms of three kinematic families. No maker's dimensions are among them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from maskgcrl.core.robots import Arm

_LINK_RADIUS_M = 0.04
_SHORT_LINK_M = 0.25
"""Two links that are joined by less than this length of others are not checked for collision."""
Uniform = Callable[[float, float], float]


@dataclass(frozen=True)
class Chain:
    """Modified Denavit-Hartenberg parameters, with one value a joint in each list."""

    a_m: list[float]
    d_m: list[float]
    alpha_deg: list[float]
    ranges_rad: list[tuple[float, float]]
    posture_rad: list[float]
    """An elbow-up pose in which the flange points roughly down."""


def _sample_offset_wrist_chain(uniform: Uniform) -> Chain:
    """Six joints, three of them parallel."""
    upper_arm_m, wrist_m = uniform(0.3, 0.7), uniform(0.08, 0.13)
    full_range = -2 * np.pi, 2 * np.pi
    return Chain(
        a_m=[0, 0, -upper_arm_m, -upper_arm_m * uniform(0.8, 1.1), 0, 0],
        d_m=[uniform(0.14, 0.25), 0, 0, uniform(0.1, 0.19), wrist_m, 0],
        alpha_deg=[0, 90, 0, 0, 90, -90],
        ranges_rad=[full_range, full_range, (-2.9, 2.9), full_range, full_range, full_range],
        posture_rad=[0, -1.6, 1.9, -1.9, -1.57, 0],
    )


def _sample_spherical_wrist_chain(uniform: Uniform) -> Chain:
    """Six joints, the last three of which intersect."""
    upper_arm_m = uniform(0.3, 0.6)
    return Chain(
        a_m=[0, uniform(0, 0.1), upper_arm_m, uniform(0, 0.08), 0, 0],
        d_m=[uniform(0.25, 0.45), 0, 0, upper_arm_m * uniform(0.9, 1.2), 0, 0],
        alpha_deg=[0, -90, 0, -90, 90, -90],
        ranges_rad=[(-3, 3), (-3.3, 0.6), (-3.3, 1.3), (-3.2, 3.2), (-2.2, 2.2), (-6, 6)],
        posture_rad=[0, -1.5, 0.2, 0, 1.2, 0],
    )


def _sample_redundant_chain(uniform: Uniform) -> Chain:
    """Seven joints, with offsets at the elbow and the wrist."""
    elbow_m, roll_rad, pitch_rad = uniform(0, 0.09), uniform(2.6, 3.1), uniform(1.7, 2.2)
    roll_range = -roll_rad, roll_rad
    return Chain(
        a_m=[0, 0, 0, elbow_m, -elbow_m, 0, uniform(0, 0.09)],
        d_m=[uniform(0.25, 0.4), 0, uniform(0.28, 0.48), 0, uniform(0.3, 0.46), 0, 0],
        alpha_deg=[0, -90, 90, 90, -90, 90, 90],
        ranges_rad=[
            *(roll_range, (-pitch_rad, pitch_rad), roll_range, (uniform(-3.1, -2.1), -0.1)),
            *(roll_range, (uniform(0, 1.1), uniform(3.7, 5.2)), roll_range),
        ],
        posture_rad=[0, -0.1, 0, -1.8, 0, 1.8, 0],
    )


_FAMILIES = _sample_offset_wrist_chain, _sample_spherical_wrist_chain, _sample_redundant_chain


def sample_arm(template: Arm, rng: np.random.Generator) -> Arm:
    """A random arm and gripper. Its rig is `template`'s, and needs a home and a bracket drawn."""
    chain = _FAMILIES[rng.integers(len(_FAMILIES))](rng.uniform)
    joint_count, flange_m = len(chain.a_m), rng.uniform(0.08, 0.13)
    acceleration = rng.uniform(7, 15)
    joints = [
        {
            "name": f"joint{index + 1}",
            "a_m": chain.a_m[index],
            "d_m": chain.d_m[index],
            "alpha_deg": chain.alpha_deg[index],
            "range_rad": chain.ranges_rad[index],
            "speed_rad_s": 3.0,
            "acceleration_rad_s2": acceleration,
            "torque_nm": 150 if index < 3 else 40,
            "link_mass_kg": 4 if index < 3 else 1.5,
        }
        for index in range(joint_count)
    ]
    # Each link's capsule runs from its own origin to the next link's.
    alpha_rad, d_m = np.radians(chain.alpha_deg), np.array(chain.d_m)
    origins_m = np.column_stack([chain.a_m, -np.sin(alpha_rad) * d_m, np.cos(alpha_rad) * d_m])
    ends_m = np.vstack([origins_m, [0, 0, flange_m - _LINK_RADIUS_M]])
    lengths_m = np.linalg.norm(ends_m, axis=1)
    palm_size_m = rng.uniform((0.05, 0.08, 0.05), (0.075, 0.2, 0.1))
    tool_offset_m = 0.0, 0.0, palm_size_m[2] + rng.uniform(0.04, 0.09)
    rig = {"home_rad": tuple(chain.posture_rad), "tool_offset_m": tool_offset_m, "gripper": None}
    return Arm.parse(
        {
            "kind": "arm",
            "name": "random arm",
            "joints": joints,
            "flange_m": flange_m,
            "capsules": [
                {"link": link, "start_m": (0, 0, 0.001), "end_m": end, "radius_m": _LINK_RADIUS_M}
                for link, end in enumerate(ends_m.tolist())
            ],
            "neighbours": [
                (first, second)
                for second in range(joint_count + 1)
                for first in range(second - 1)
                if lengths_m[first + 1 : second].sum() < _SHORT_LINK_M
            ],
            "gripper": template.gripper.model_copy(update={"palm_size_m": tuple(palm_size_m)}),
            "rig": template.rig.model_copy(update=rig),
        }
    )
