# Universal Robots UR10e with a Robotiq 2F-85, in the controller's base frame. The published
# standard DH table is written here in modified form. The accelerations are this package's choice.
kind: arm
name: ur10e
driver: ur
joints:
  - {name: shoulder_pan_joint, a_m: 0, d_m: 0.1807, alpha_deg: 0, range_rad: [-6.2831, 6.2831], speed_rad_s: 2.0943, acceleration_rad_s2: 8, torque_nm: 330, link_mass_kg: 7.37}
  - {name: shoulder_lift_joint, a_m: 0, d_m: 0, alpha_deg: 90, range_rad: [-6.2831, 6.2831], speed_rad_s: 2.0943, acceleration_rad_s2: 8, torque_nm: 330, link_mass_kg: 13.05}
  - {name: elbow_joint, a_m: -0.6127, d_m: 0, alpha_deg: 0, range_rad: [-3.1415, 3.1415], speed_rad_s: 3.1415, acceleration_rad_s2: 8, torque_nm: 150, link_mass_kg: 3.99}
  - {name: wrist_1_joint, a_m: -0.57155, d_m: 0.17415, alpha_deg: 0, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 12, torque_nm: 54, link_mass_kg: 2.1}
  - {name: wrist_2_joint, a_m: 0, d_m: 0.11985, alpha_deg: 90, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 12, torque_nm: 54, link_mass_kg: 1.98}
  - {name: wrist_3_joint, a_m: 0, d_m: 0.11655, alpha_deg: -90, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 12, torque_nm: 54, link_mass_kg: 0.62}
flange_m: 0
frames:
  default_base: base
  default_flange: tool0
  base:
    base: {xyz_m: [0, 0, 0]}
    base_link: {xyz_m: [0, 0, 0], rpy_rad: [0, 0, 3.141592653589793]}
  flange:
    tool0: {xyz_m: [0, 0, 0]}
    flange: {xyz_m: [0, 0, 0], rpy_rad: [0, -1.5707963267948966, -1.5707963267948966]}
capsules:
  - {link: 0, start_m: [0, 0, 0], end_m: [0, 0, 0.04], radius_m: 0.095, rgb: [0.35, 0.35, 0.37]}
  - {link: 1, start_m: [0, 0, -0.06], end_m: [0, 0, 0.02], radius_m: 0.085, rgb: [0.55, 0.7, 0.8]}
  - {link: 2, start_m: [0, 0, 0.1], end_m: [0, 0, 0.19], radius_m: 0.085, rgb: [0.55, 0.7, 0.8]}
  - {link: 2, start_m: [0, 0, 0.176], end_m: [-0.6127, 0, 0.176], radius_m: 0.06, rgb: [0.8, 0.8, 0.82]}
  - {link: 3, start_m: [0, 0, 0.04], end_m: [0, 0, 0.18], radius_m: 0.068, rgb: [0.55, 0.7, 0.8]}
  - {link: 3, start_m: [0, 0, 0.039], end_m: [-0.57155, 0, 0.039], radius_m: 0.05, rgb: [0.8, 0.8, 0.82]}
  - {link: 4, start_m: [0, 0.01, 0], end_m: [0, -0.05, 0], radius_m: 0.052, rgb: [0.55, 0.7, 0.8]}
  - {link: 4, start_m: [0, 0, -0.1], end_m: [0, 0, 0], radius_m: 0.048, rgb: [0.35, 0.35, 0.37]}
  - {link: 5, start_m: [0, -0.02, 0], end_m: [0, 0.04, 0], radius_m: 0.052, rgb: [0.55, 0.7, 0.8]}
  - {link: 6, start_m: [0, 0, -0.06], end_m: [0, 0, -0.04], radius_m: 0.046, rgb: [0.8, 0.8, 0.82]}
neighbours: [[0, 2], [4, 6]]
gripper: {yaw_rad: 1.5708, palm_size_m: [0.06, 0.11, 0.07], opening_m: 0.085, force_n: 100, rgb: [0.45, 0.45, 0.47]}
# The simulator's rig. From this home pose the arm faces +y.
rig:
  home_rad: [4.78, -2.07, 2.62, 3.06, -1.58, 0]
  workspace: {low_m: [-0.7, 0.25, 0], high_m: [0.7, 1.2, 0.9]}
  table_height_m: 0
  tool_offset_m: [0, 0, 0.125]
  payload: {mass_kg: 1.0, centre_m: [0, 0, 0.05]}
  camera: {xyz_m: [0, -0.06, 0.01]}
  row: {ahead_m: [0.84, 0.96], heading_rad: 1.5708}
