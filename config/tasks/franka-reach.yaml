# The mask paper, V-A1.
robot: panda
