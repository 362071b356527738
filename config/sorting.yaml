# The simulated UR10e's table. Places are in metres in the base frame.
zones:
  blue: {xy_m: [-0.44, 0.58]}
  red: {xy_m: [-0.22, 0.58]}
  yellow: {xy_m: [0, 0.58]}
  green: {xy_m: [0.22, 0.58]}
  magenta: {xy_m: [0.44, 0.58]}
objects: [plate, cup, tissue, bowl, spoon]
