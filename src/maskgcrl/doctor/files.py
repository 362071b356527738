"""A rig file and a policy, read as a graph on hardware reads them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from maskgcrl.core.camera import Pinhole
from maskgcrl.core.control.policy_spec import find_rig_differences
from maskgcrl.core.errors import UserError
from maskgcrl.core.framing import Framing, intrinsics_of
from maskgcrl.core.rig import Rig
from maskgcrl.core.robots import Arm, load_robot
from maskgcrl.core.task import Task, check_deployment, make_task, policy_task, select_servo_task
from maskgcrl.doctor.extras import model_finding
from maskgcrl.doctor.findings import DoctorSettings, Finding, Findings


def _given(settings: DoctorSettings) -> dict[str, Any]:
    given = {"robot": settings.robot, "rig": settings.rig, "epsilon": settings.epsilon}
    return {name: value for name, value in given.items() if value}


def task_of(settings: DoctorSettings) -> Task:
    given = _given(settings)
    is_base = settings.robot and not isinstance(load_robot(settings.robot, settings.rig), Arm)
    task_name = "create3-navigate" if is_base else "franka-reach"
    if not settings.policy:
        return make_task(given | {"task": task_name})
    task = policy_task(settings.policy, given | select_servo_task(settings.policy, task_name))
    check_deployment(settings.policy, task)
    return task


def check_rig(settings: DoctorSettings) -> Findings:
    assert settings.rig
    rig, given = Rig.read(settings.rig), _given(settings)
    task = make_task(given) if rig.robot else task_of(settings)
    robot, name = task.robot, task.settings.robot
    yield Finding(
        "ok",
        f"{settings.rig} suits a {robot.name}: home is clear of every limit, and the box lets the "
        f"tool come within {settings.epsilon} m of an object.",
    )
    if not rig.robot:
        yield Finding("note", f"The rig names no robot. Add `robot: {robot.name}` to it.")
    if not rig.fovy_deg:
        yield Finding("note", "The rig has no fovy_deg. Add the value that --camera reports.")
    yield from (Finding("note", doubt) for doubt in simulator_doubts(settings.rig, name))


def simulator_doubts(rig: Path, robot: str = "") -> list[str]:
    """Why the simulator would refuse this rig, if it would."""
    from maskgcrl.sim.tabletop import tabletops

    try:
        task = make_task({"rig": rig} | ({"robot": robot} if robot else {}))
        assert isinstance(task.robot, Arm)
        tabletops(task, task.robot, 1)
    except UserError as error:
        return [
            "The simulator cannot train with this rig, in which objects stand where the camera "
            f"looks from home unless it has a `row`. {error}"
        ]
    return []


def check_policy(settings: DoctorSettings) -> Findings:
    from maskgcrl.learning.policy import Policy

    assert settings.policy
    trained, task = Policy.load(settings.policy).task, task_of(settings)
    learnt = trained.settings
    yield Finding(
        "ok", f"A {learnt.agent} policy for {task.settings.task} on a {task.robot.name} loads."
    )
    if learnt.goal != "mask":
        yield Finding("note", f"Graphs serve the mask goal, not {learnt.goal}. Use it in `eval`.")
    if learnt.goal == "clip":
        yield model_finding(learnt.clip_model, "fail")
    if not (settings.rig and isinstance(trained.robot, Arm) and isinstance(task.robot, Arm)):
        return
    if task.is_lens_independent:
        yield Finding("ok", "Its actions are in the camera's frame, so it takes any rig and lens.")
        return
    rig, mend = task.robot.rig, f"Train with --rig {settings.rig}"
    if rig.fovy_deg and not _fills(rig.fovy_deg, task.camera):
        yield Finding(
            "fail",
            f"The policy needs a field of view of {learnt.fovy:g}°, and the rig's camera has "
            f"{rig.fovy_deg:g}°. {mend}.",
        )
    if changes := find_rig_differences(trained.robot, task.robot):
        yield Finding(
            "note",
            f"The policy sees pixels, and was trained with {'; '.join(changes)}. {mend}, or "
            "measure the effect with `maskgcrl eval` and --rig.",
        )
    else:
        yield Finding("ok", "The rig is close to the one that the policy was trained on.")


def _fills(fovy_deg: float, wanted: Pinhole) -> bool:
    lens = intrinsics_of(replace(wanted, fovy_deg=fovy_deg))
    try:
        Framing(wanted, lens, wanted.height, wanted.width)
    except UserError:
        return False
    return True
