"""Pieces that every MuJoCo model here is built from."""

from typing import Any

import mujoco
import numpy as np

from maskgcrl.core.arrays import Floats, Vector3

PHYSICS_STEP_S = 0.01
GROUND = "ground"
NO_CONTACT = {"contype": 0, "conaffinity": 0}
# The robot's parts meet the world and its objects; the safety filter keeps them from each other.
ROBOT_CONTACT = {"contype": 1, "conaffinity": 0}


def new_spec(period_s: float) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.option.timestep = period_s / max(round(period_s / PHYSICS_STEP_S), 1)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    _add_look(spec)
    return spec


def _add_look(spec: mujoco.MjSpec) -> None:
    """A lamp, and a texture for the OpenGL camera to paint. Rays see neither."""
    spec.worldbody.add_light(name="lamp", pos=[0, 0, 2], cutoff=50, exponent=0)
    spec.add_texture(
        name=GROUND,
        type=mujoco.mjtTexture.mjTEXTURE_2D,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
        width=256,
        height=256,
    )
    material = spec.add_material(name=GROUND, texuniform=True, texrepeat=[4, 4], specular=0.1)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = GROUND


def placed(frame: Floats) -> dict[str, Floats]:
    """A 4×4 frame as the `pos` and `quat` of a MuJoCo element."""
    quat = np.empty(4)
    mujoco.mju_mat2Quat(quat, frame[:3, :3].flatten())
    return {"pos": frame[:3, 3], "quat": quat}


def add_camera(parent: mujoco.MjsBody, frame: Floats) -> mujoco.MjsBody:
    """The site `camera` stays where the robot's description has it. The body `lens` sees."""
    parent.add_site(name="camera", **placed(frame))
    return parent.add_body(name="lens", **placed(frame))


def add_geom(body: mujoco.MjsBody, kind: str, size: Any, rgb: Vector3, **options: Any) -> None:
    body.add_geom(
        type=getattr(mujoco.mjtGeom, f"mjGEOM_{kind.upper()}"),
        size=[*size, 0, 0, 0][:3],
        rgba=[*rgb, 1],
        material=GROUND if kind == "plane" else "",
        **options,
    )


def add_motor(spec: mujoco.MjSpec, joint: str, force: float) -> mujoco.MjsActuator:
    return spec.add_actuator(
        name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=[-force, force]
    )
