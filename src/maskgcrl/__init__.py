"""Name an object, and a robot learns to reach it from its own camera."""

import gymnasium

ENVIRONMENTS = {
    "maskgcrl/FrankaReach-v0": "franka-reach",
    "maskgcrl/UR10eReach-v0": "ur10e-reach",
    "maskgcrl/UR10ePick-v0": "ur10e-pick",
    "maskgcrl/Create3Navigate-v0": "create3-navigate",
}
"""Those with a robot. Each has joint actions, and a twin ending in Camera-v0 has camera actions."""

_ARGUMENTS: dict[str, dict[str, object]] = {}
for _name, _task in ENVIRONMENTS.items():
    _ARGUMENTS[_name] = {"task": _task, "action": "joints"}
    _ARGUMENTS[_name.replace("-v0", "Camera-v0")] = {"task": _task, "action": "camera"}
_ARGUMENTS["maskgcrl/TraySort-v0"] = {"task": "tray-sort", "agent": "paper", "practice_radius": 0}

for _name, _arguments in _ARGUMENTS.items():
    gymnasium.register(
        _name,
        entry_point="maskgcrl.evaluation.environments:make",
        vector_entry_point="maskgcrl.evaluation.environments:make_vec",
        kwargs=_arguments,
    )
