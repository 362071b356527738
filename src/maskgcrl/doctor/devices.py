"""A camera and a robot, which are only looked at."""

import time
from contextlib import closing

from maskgcrl.core.clearance import Clearance
from maskgcrl.core.devices import DEAD_MAN_S, DeviceFault
from maskgcrl.core.errors import UserError
from maskgcrl.core.framing import Framing, widest_fovy
from maskgcrl.core.rig import Rig
from maskgcrl.core.robot.winding import describe_winding
from maskgcrl.core.robots import Arm
from maskgcrl.core.task import Task
from maskgcrl.core.vision.lens import fit_task_to_camera
from maskgcrl.doctor.create3 import check_base
from maskgcrl.doctor.files import task_of
from maskgcrl.doctor.findings import DoctorSettings, Finding, Findings
from maskgcrl.hardware.cameras import open_camera
from maskgcrl.hardware.watching import first_frame, open_monitor

_COUNTING_S = 1.5
_RATE_SLACK = 0.9


def check_camera(settings: DoctorSettings) -> Findings:
    with closing(open_camera(settings.camera, settings.camera_fovy)) as camera:
        frame = first_frame(camera)
        frames, started = 0, time.monotonic()
        while (elapsed_s := time.monotonic() - started) < _COUNTING_S:
            frames += camera.read() is not None
    (height, width), rate = frame.image.shape[:2], frames / elapsed_s
    yield Finding("ok", f"{settings.camera} gives {width}×{height} at {rate:.0f} frames a second.")
    task = task_of(settings)
    if rate * task.settings.period < _RATE_SLACK:
        yield Finding(
            "fail" if rate * DEAD_MAN_S < 1 else "note",
            f"That is below the control rate of {1 / task.settings.period:.0f} Hz. Use a USB 3 "
            "port, and add light so that exposures are short.",
        )
    fitted = fit_task_to_camera(task, (frame.intrinsics, height, width))
    if settings.policy:
        task.check_lens(fitted.settings.fovy)
    task = fitted
    try:
        Framing(task.camera, frame.intrinsics, height, width)
    except UserError as error:
        if settings.policy or settings.rig:
            raise
        yield Finding("note", f"{error} A rig from `maskgcrl calibrate` sets fovy for you.")
        return
    fovy = widest_fovy(task.camera, frame.intrinsics, height, width)
    requirement = f"{task.settings.fovy:g}° are needed"
    if task.is_lens_independent:
        requirement = "a policy with camera actions takes that view"
    yield Finding("ok", f"It covers {fovy:g}° vertically; {requirement}.")


def check_robot(settings: DoctorSettings) -> Findings:
    if not (settings.robot or settings.policy or (settings.rig and Rig.read(settings.rig).robot)):
        raise UserError("Say which robot it is, with --robot.")
    task = task_of(settings)
    robot = task.robot
    if not isinstance(robot, Arm):
        if settings.robot_ip:
            raise UserError(f"The {robot.name} is found through ROS. Leave --robot-ip out.")
        yield from check_base(settings.namespace)
    elif not settings.robot_ip:
        yield Finding("note", f"The {robot.name} was not contacted. To check it, give --robot-ip.")
    else:
        try:
            yield from _check_arm(task, robot, settings)
        except DeviceFault as fault:
            yield Finding("fail", str(fault))


def _check_arm(task: Task, arm: Arm, settings: DoctorSettings) -> Findings:
    with closing(open_monitor(settings.robot_ip, arm)) as monitor:
        joints, problems = monitor.read().position, monitor.problems()
        flange_error = getattr(monitor, "flange_error", None)
    yield Finding("ok", f"The {arm.name} at {settings.robot_ip} answers.")
    if flange_error:
        yield Finding(
            "ok", f"Its controller's flange pose is {flange_error} from the description's."
        )
    else:
        yield Finding("note", "Its controller reports no pose, so its kinematics are unchecked.")
    yield from (Finding("fail", problem) for problem in problems)
    if not settings.rig:
        yield Finding("note", "An arm needs a rig file. Run `maskgcrl calibrate`, and give --rig.")
        return
    if request := describe_winding(arm, joints, arm.home):
        yield Finding(
            "fail" if task.settings.action == "joints" else "note",
            f"It is a whole revolution from home_rad, which a policy with joint actions refuses: "
            f"{request}.",
        )
    if broken := Clearance(arm).broken(joints):
        yield Finding(
            "fail",
            f"Its pose leaves too little room between {'; '.join(broken)}. Guide it back inside "
            "the rig's limits.",
        )
    else:
        yield Finding("ok", "Its pose is inside the rig's limits.")
