# Franka Hand, with the dimensions of franka_description.
yaw_rad: -0.7854
palm_size_m: [0.063, 0.208, 0.066]
opening_m: 0.08
force_n: 70
rgb: [0.92, 0.92, 0.92]
tool_distance_m: 0.1034
fingertip_distance_m: 0.1123
