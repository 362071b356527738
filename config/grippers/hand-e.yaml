# Robotiq Hand-E on its coupling, with the fingers along the flange's x, as on a UR.
# The dimensions are those of robotiq_hande_description. The pinch point is 10 mm before the tips.
yaw_rad: 1.5708
palm_size_m: [0.075, 0.075, 0.11]
opening_m: 0.05
force_n: 100
rgb: [0.45, 0.45, 0.47]
tool_distance_m: 0.1465
fingertip_distance_m: 0.1565
