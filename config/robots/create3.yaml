# iRobot Create 3, with a forward camera on its faceplate.
kind: base
name: create3
radius_m: 0.17
wheel_radius_m: 0.03575
track_m: 0.233
speed_m_s: 0.306
turn_rad_s: 1.9
acceleration_m_s2: 0.9
backup_limit_m: 0.15
camera: {xyz_m: [0.12, 0, 0.135], rpy_rad: [-1.5708, 0, -1.5708]}
