"""Copy a run's policy into config/policies, with the default settings of a shipped one."""

import argparse
from pathlib import Path

from maskgcrl.core import stored
from maskgcrl.core.schema import CONFIG
from maskgcrl.hardware.defaults import ARM_DEFAULTS
from maskgcrl.learning.policy import Policy

ARM_SETTINGS = {"layout": "row", "speed": ARM_DEFAULTS["speed"]}
REACH_SETTINGS = ARM_SETTINGS | {"episode_steps": ARM_DEFAULTS["episode_steps"]}
SHIPPED_SETTINGS = {
    "franka-reach": REACH_SETTINGS | {"task": "franka-reach"},
    "franka-reach-fr3": REACH_SETTINGS | {"task": "franka-reach", "robot": "fr3"},
    "ur10e-reach": REACH_SETTINGS | {"task": "ur10e-reach"},
    "ur10e-pick": ARM_SETTINGS,
    "create3-navigate": {},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="A run directory.")
    parser.add_argument("names", nargs="+", choices=SHIPPED_SETTINGS)
    options = parser.parse_args()
    step_count = stored.read_header(stored.policy_path(options.run), "policy")["steps"]
    for name in options.names:
        policy = Policy.load(options.run, SHIPPED_SETTINGS[name])
        policy.save(CONFIG / "policies" / f"{name}.safetensors", step_count)


if __name__ == "__main__":
    main()
