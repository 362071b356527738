"""What every robot checks last, because the vendors' libraries pass on whatever they are given."""

import numpy as np

from maskgcrl.core.arrays import Floats
from maskgcrl.core.devices import DeviceFault
from maskgcrl.core.robots import Arm, Base

NOT_READY = "The robot has not been readied since the start or its last fault. Call resume."


def check_velocity(robot: Arm | Base, velocity: Floats) -> None:
    limits = robot.action_scale(np.inf)
    # The filter's arithmetic may leave a value one rounding step past its limit.
    if np.shape(velocity) != limits.shape or not (np.abs(velocity) <= limits + 1e-9).all():
        raise DeviceFault(
            f"Refused the speeds {velocity}: {robot.name} takes {len(limits)} finite values "
            f"within ±{limits}. Pass commands through the safety filter."
        )
