"""`maskgcrl calibrate`."""

import sys
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from maskgcrl.cli.flags import add_flags
from maskgcrl.core.arrays import Vector3
from maskgcrl.core.devices import DeviceFault
from maskgcrl.core.errors import UserError
from maskgcrl.core.files import expanded
from maskgcrl.core.poses import transform_point
from maskgcrl.core.rig import YAML_SUFFIXES, ArmSelection, Payload, Rig, is_robot_file
from maskgcrl.core.robot.gripper import DEFAULT_GRIPPERS
from maskgcrl.core.robot.mounting import apply_rig
from maskgcrl.core.robots import Arm, load_description
from maskgcrl.core.settings import UserPath
from maskgcrl.doctor.files import simulator_doubts
from maskgcrl.hardware.access import DeviceSettings
from maskgcrl.hardware.board import Board, save_board
from maskgcrl.hardware.calibration import Calibration
from maskgcrl.hardware.cameras import open_camera
from maskgcrl.hardware.draft import Draft
from maskgcrl.hardware.guiding import GuidedArm
from maskgcrl.hardware.survey import Survey
from maskgcrl.hardware.watching import first_frame, open_monitor

Point = Annotated[Vector3, BeforeValidator(lambda x: x.split(",") if isinstance(x, str) else x)]


class RigSettings(ArmSelection):
    """The rig."""

    out: UserPath = Field(Path("rig.yaml"), validate_default=True)
    """The rig file to write, which must not exist yet."""
    gripper: str | None = None
    """robotiq-2f-85, hand-e or franka-hand. Default: a YAML robot's own, or else the first for a
    UR and the last for a Franka."""
    tool_offset: Point | None = None
    """The tool point as x,y,z in metres in the flange frame. Default: the gripper's."""
    payload_mass: float | None = Field(None, ge=0, le=20)
    """The kilograms of gripper, camera and mount together. Default: the robot's own."""
    payload_centre: Point | None = None
    """Their centre of mass as x,y,z in metres in the flange frame. Default: the robot's own."""


class BoardSettings(Board):
    """The printed board, of columns × rows squares."""

    write_board: UserPath | None = None
    """Only write the board to this PNG file, to be printed at 100%."""


def declare(parser: ArgumentParser) -> None:
    parser.usage = "maskgcrl calibrate --robot X --robot-ip X [options] | --write-board FILE"
    parser.epilog = "The default camera is realsense. The same command resumes an unfinished run."
    for settings in (DeviceSettings, RigSettings, BoardSettings):
        add_flags(parser, settings)


def run(arguments: dict[str, Any]) -> int:
    devices, wanted = DeviceSettings.pick(arguments), RigSettings.pick(arguments)
    board = BoardSettings.pick(arguments)
    if board.write_board:
        return _write_board(board, board.write_board)
    if not (devices.robot and devices.robot_ip):
        raise UserError(
            "Give the arm as --robot (panda, fr3, ur5e, ur10e or a file) and --robot-ip."
        )
    _refuse_existing(wanted.out)
    arm = apply_rig_settings(devices.robot, wanted)
    # The rig must find a description of the user's own from any working directory.
    robot = (
        str(expanded(devices.robot).absolute()) if is_robot_file(devices.robot) else devices.robot
    )
    draft = Draft(wanted.out, arm.name)
    try:
        with (
            closing(open_camera(devices.camera or "realsense", devices.camera_fovy)) as camera,
            closing(open_monitor(devices.robot_ip, arm)) as monitor,
        ):
            survey = Survey(arm, robot, board, devices.epsilon, draft, first_frame(camera))
            print(f"Connected. Put the {arm.name} into hand-guiding (freedrive) mode.")
            guided = GuidedArm(monitor, camera)
            Calibration(survey, guided, input, print, simulator_doubts).run(wanted.out)
    except EOFError:
        raise UserError("The input ended before the rig was written.") from None
    except DeviceFault as fault:
        raise UserError(str(fault)) from None
    finally:
        if draft.started:
            kept = f"\nYour poses are kept in {draft.folder}. The same command goes on from there."
            print(kept, file=sys.stderr)
    return 0


def _refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise UserError(f"{path} exists already. Move it away, or choose another name.")


def _write_board(board: Board, path: Path) -> int:
    if path.suffix.lower() != ".png":
        raise UserError(f"The board is a PNG image, so end its name in .png, unlike {path.name}.")
    _refuse_existing(path)
    save_board(board, path)
    print(
        f"Wrote {path}. Print it at 100%, in landscape, and measure a square: "
        f"if it is not {board.square_m * 1000:g} mm, give its side in metres as --square-m."
    )
    return 0


def apply_rig_settings(robot: str, settings: RigSettings) -> Arm:
    """The arm with the frames, gripper, tool offset and payload that the rig file will state."""
    arm = load_description(robot, settings)
    if not isinstance(arm, Arm):
        raise UserError(f"Only an arm has a rig file: the {arm.name} needs no calibration.")
    own_rig, own_flange = arm.rig, arm.flange.matrix()
    selection = {key: value for key, value in ArmSelection.pick(dict(settings)) if value}
    values = dict(own_rig) | selection
    arm = apply_rig(arm, Rig.parse(values), robot)
    transform = np.linalg.inv(arm.flange.matrix()) @ own_flange
    values["payload"] = Payload(
        mass_kg=own_rig.payload.mass_kg if settings.payload_mass is None else settings.payload_mass,
        centre_m=settings.payload_centre or transform_point(transform, own_rig.payload.centre_m),
    )
    values["tool_offset_m"] = settings.tool_offset or transform_point(
        transform, own_rig.tool_offset_m
    )
    # A shipped arm's own gripper may be the simulator's, which is smaller than the real one.
    is_users_description = robot.lower().endswith(YAML_SUFFIXES)
    default_gripper = None if is_users_description else DEFAULT_GRIPPERS.get(arm.driver or "")
    if gripper := settings.gripper or default_gripper:
        values["gripper"] = gripper
        if not settings.tool_offset:
            del values["tool_offset_m"]
    return apply_rig(arm, Rig.parse(values), robot)
