"""From a policy's observations and actions to the robot's velocities."""
