"""Arguments of a graph that cannot go together."""

from maskgcrl.bags.settings import BagSettings
from maskgcrl.core.errors import UserError
from maskgcrl.core.positions import Listed
from maskgcrl.core.robots import Arm
from maskgcrl.core.scoring import choose_locator
from maskgcrl.core.task import Task
from maskgcrl.perception.prompts import normal_prompt
from maskgcrl.perception.settings import OpenVocabSettings
from maskgcrl.ros.behaving import check_behaviour
from maskgcrl.ros.settings import GraphSettings

_HARDWARE_ONLY = {
    *("camera", "camera_fovy", "camera_topic", "compressed"),
    *("gripper", "recoveries", "side"),
}
NO_TARGETS = (
    'Say what the real robot is to reach, as prompt:="red block" or '
    'targets:="red block,green pear".'
)


def check_graph(task: Task, settings: GraphSettings) -> None:
    if task.settings.goal != "mask":
        raise UserError(
            f"Graphs serve the mask goal. Use `maskgcrl train` for {task.settings.goal}."
        )
    if task.settings.randomise or task.settings.photos:
        raise UserError(
            "Graphs do not randomise. Use `maskgcrl train` or `maskgcrl eval` for that."
        )
    if settings.learn and task.settings.agent == "ppo":
        raise UserError("PPO learns with `maskgcrl train`. A _deploy graph then runs its policy.")
    if settings.hardware:
        _check_hardware(task, settings)
    elif misplaced := _HARDWARE_ONLY & settings.model_fields_set:
        raise UserError(f"{', '.join(sorted(misplaced))}: only a graph on hardware takes this.")
    check_behaviour(task, settings)
    _check_bags(settings)
    if settings.side == "robot":
        return
    _check_open_vocab(task, settings)
    locator = choose_locator(task, settings)
    if isinstance(locator, Listed) and not settings.hardware:
        raise UserError("Listed success is for hardware: the simulator moves its objects about.")
    for target in task.settings.targets:
        if not settings.hardware:
            task.object_named(target)
        if settings.detector == "color":
            task.color_of(target)
        if isinstance(locator, Listed):
            locator.place(target)


def _check_bags(settings: GraphSettings) -> None:
    if settings.bag and not settings.record:
        raise UserError("bag: add record:=true to record into it, or play it with bag_replay.")
    if not settings.prefill and (
        misplaced := BagSettings.model_fields.keys() & settings.model_fields_set
    ):
        raise UserError(f"{', '.join(sorted(misplaced))}: only prefill and bag_replay take this.")
    if (
        settings.record
        and settings.bag
        and settings.out
        and settings.bag.is_relative_to(settings.out)
    ):
        raise UserError("The run folder must start empty, so give bag a folder outside it.")


def _check_open_vocab(task: Task, settings: GraphSettings) -> None:
    if settings.detector != "open-vocab":
        if misplaced := OpenVocabSettings.model_fields.keys() & settings.model_fields_set:
            raise UserError(f"{', '.join(sorted(misplaced))}: only detector open-vocab takes this.")
        return
    for prompt in (*task.settings.targets, *settings.others):
        normal_prompt(prompt)


def _check_hardware(task: Task, settings: GraphSettings) -> None:
    is_arm = isinstance(task.robot, Arm)
    if is_arm and not settings.robot_ip and settings.side != "policy":
        raise UserError("A real arm needs its address, as robot_ip.")
    if not is_arm and settings.robot_ip:
        raise UserError("The Create 3 is found through ROS. Give hardware:=true, not robot_ip.")
    if not settings.realtime:
        raise UserError("A real robot runs in real time: leave realtime out.")
    if "truth" in (settings.detector, settings.success):
        raise UserError("Only the simulator knows the truth. Choose another detector or success.")
    # A policy's own targets are the simulator's, unless its run is being resumed.
    targets = task.settings.targets if settings.resume else settings.targets
    if not targets and settings.side != "robot":
        raise UserError(NO_TARGETS)
    if is_arm and settings.side == "policy" and not settings.rig:
        raise UserError("The policy's side needs the same rig file as the robot's. Give it as rig.")
