"""How a simulated world differs from what its task says, without the policy being told."""

from dataclasses import dataclass

from maskgcrl.core.arrays import Vector3


@dataclass(frozen=True)
class Variation:
    camera_shift_m: Vector3 = (0.0, 0.0, 0.0)
    camera_turn_rad: Vector3 = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw. Both are in the optical frame."""
    fovy_scale: float = 1.0
    gain: float = 1.0
    """Scales the velocity servos' gain: a lower one lags more."""
    table_m: float = 0.0
    """How far an arm's table is above its rig's."""
    size: float = 1.0
    """Scales the objects on the table, other than meshes."""
    start_rad: tuple[float, ...] = ()
    """Added to the first joints of the home pose."""
