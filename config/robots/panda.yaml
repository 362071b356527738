# Franka Emika Panda with the Franka Hand. Kinematics and limits are Franka's published ones.
kind: arm
name: panda
driver: franka
joints:
  - {name: panda_joint1, a_m: 0, d_m: 0.333, alpha_deg: 0, range_rad: [-2.8973, 2.8973], speed_rad_s: 2.175, acceleration_rad_s2: 15, torque_nm: 87, link_mass_kg: 4.97}
  - {name: panda_joint2, a_m: 0, d_m: 0, alpha_deg: -90, range_rad: [-1.7628, 1.7628], speed_rad_s: 2.175, acceleration_rad_s2: 7.5, torque_nm: 87, link_mass_kg: 0.65}
  - {name: panda_joint3, a_m: 0, d_m: 0.316, alpha_deg: 90, range_rad: [-2.8973, 2.8973], speed_rad_s: 2.175, acceleration_rad_s2: 10, torque_nm: 87, link_mass_kg: 3.23}
  - {name: panda_joint4, a_m: 0.0825, d_m: 0, alpha_deg: 90, range_rad: [-3.0718, -0.0698], speed_rad_s: 2.175, acceleration_rad_s2: 12.5, torque_nm: 87, link_mass_kg: 3.59}
  - {name: panda_joint5, a_m: -0.0825, d_m: 0.384, alpha_deg: -90, range_rad: [-2.8973, 2.8973], speed_rad_s: 2.61, acceleration_rad_s2: 15, torque_nm: 12, link_mass_kg: 1.23}
  - {name: panda_joint6, a_m: 0, d_m: 0, alpha_deg: 90, range_rad: [-0.0175, 3.7525], speed_rad_s: 2.61, acceleration_rad_s2: 20, torque_nm: 12, link_mass_kg: 1.67}
  - {name: panda_joint7, a_m: 0.088, d_m: 0, alpha_deg: 90, range_rad: [-2.8973, 2.8973], speed_rad_s: 2.61, acceleration_rad_s2: 20, torque_nm: 12, link_mass_kg: 0.74}
flange_m: 0.107
frames:
  default_base: panda_link0
  default_flange: panda_link8
  base:
    panda_link0: {xyz_m: [0, 0, 0]}
  flange:
    panda_link8: {xyz_m: [0, 0, 0.107]}
    panda_hand: {xyz_m: [0, 0, 0.107], rpy_rad: [0, 0, -0.7853981633974483]}
capsules:
  - {link: 0, start_m: [-0.06, 0, 0.05], end_m: [0, 0, 0.05], radius_m: 0.095}
  - {link: 1, start_m: [0, 0, -0.19], end_m: [0, 0, -0.03], radius_m: 0.065}
  - {link: 2, start_m: [0, 0, -0.06], end_m: [0, 0, 0.06], radius_m: 0.068, rgb: [0.3, 0.3, 0.32]}
  - {link: 3, start_m: [0, 0, -0.22], end_m: [0, 0, -0.07], radius_m: 0.065}
  - {link: 3, start_m: [0, 0, -0.07], end_m: [0.0825, 0, 0], radius_m: 0.06}
  - {link: 4, start_m: [0, 0, -0.055], end_m: [0, 0, 0.055], radius_m: 0.062, rgb: [0.3, 0.3, 0.32]}
  - {link: 5, start_m: [0, 0, -0.31], end_m: [0, 0, -0.21], radius_m: 0.06}
  - {link: 5, start_m: [0, 0.07, -0.19], end_m: [0, 0.08, -0.03], radius_m: 0.04}
  - {link: 6, start_m: [0, 0, -0.06], end_m: [0, 0, 0.01], radius_m: 0.055, rgb: [0.3, 0.3, 0.32]}
  - {link: 7, start_m: [0, 0, -0.04], end_m: [0, 0, 0.07], radius_m: 0.047}
neighbours: [[0, 2], [1, 3], [3, 5], [4, 6]]
gripper: {yaw_rad: -0.7854, palm_size_m: [0.05, 0.2, 0.06], opening_m: 0.08, force_n: 70, rgb: [0.92, 0.92, 0.92]}
# The simulator's rig.
rig:
  home_rad: [0, -0.875, 0, -2.29, 0, 1.72, 0.78]
  workspace: {low_m: [0.15, -0.65, 0.02], high_m: [0.9, 0.65, 0.85]}
  table_height_m: 0
  tool_offset_m: [0, 0, 0.1034]
  payload: {mass_kg: 0.83, centre_m: [0, 0, 0.03]}
  camera: {xyz_m: [0.0495, -0.0495, 0.01], rpy_rad: [-0.1222, 0, 0.7854]}
  row: {ahead_m: [0.59, 0.71]}
