# The mask paper, V-A2.
robot: ur10e
