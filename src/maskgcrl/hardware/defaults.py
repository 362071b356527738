"""The task settings of a real arm, where they differ from the simulator's."""

# The speed and epsilon are those of the mask paper's real Franka. At that speed, far objects take
# more steps than the simulator's episodes have.
ARM_DEFAULTS = {"speed": 0.275, "epsilon": 0.13, "episode_steps": 300}
