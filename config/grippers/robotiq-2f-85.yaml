# Robotiq 2F-85 on its coupling, with the fingers along the flange's x, as on a UR.
# The distances are those of MuJoCo Menagerie's model. The fingertips are furthest when closed.
yaw_rad: 1.5708
palm_size_m: [0.075, 0.085, 0.086]
opening_m: 0.085
force_n: 100
rgb: [0.45, 0.45, 0.47]
tool_distance_m: 0.156
fingertip_distance_m: 0.173
linkages:
  - {start_m: [0, 0.062, 0.066], end_m: [0, 0.062, 0.112], radius_m: 0.0195}
  - {start_m: [0, -0.062, 0.066], end_m: [0, -0.062, 0.112], radius_m: 0.0195}
