# KUKA LBR iiwa 14 with a parallel gripper. The hull, masses and accelerations are estimates.
kind: arm
name: iiwa14
joints:
  - {name: a1, a_m: 0, d_m: 0.36, alpha_deg: 0, range_rad: [-2.967, 2.967], speed_rad_s: 1.48, acceleration_rad_s2: 8, torque_nm: 320, link_mass_kg: 5.8}
  - {name: a2, a_m: 0, d_m: 0, alpha_deg: -90, range_rad: [-2.094, 2.094], speed_rad_s: 1.48, acceleration_rad_s2: 8, torque_nm: 320, link_mass_kg: 6.4}
  - {name: a3, a_m: 0, d_m: 0.42, alpha_deg: 90, range_rad: [-2.967, 2.967], speed_rad_s: 1.74, acceleration_rad_s2: 8, torque_nm: 176, link_mass_kg: 3.5}
  - {name: a4, a_m: 0, d_m: 0, alpha_deg: 90, range_rad: [-2.094, 2.094], speed_rad_s: 1.3, acceleration_rad_s2: 8, torque_nm: 176, link_mass_kg: 3.5}
  - {name: a5, a_m: 0, d_m: 0.4, alpha_deg: -90, range_rad: [-2.967, 2.967], speed_rad_s: 2.26, acceleration_rad_s2: 12, torque_nm: 110, link_mass_kg: 3.5}
  - {name: a6, a_m: 0, d_m: 0, alpha_deg: -90, range_rad: [-2.094, 2.094], speed_rad_s: 2.35, acceleration_rad_s2: 12, torque_nm: 40, link_mass_kg: 1.8}
  - {name: a7, a_m: 0, d_m: 0, alpha_deg: 90, range_rad: [-3.054, 3.054], speed_rad_s: 2.35, acceleration_rad_s2: 12, torque_nm: 40, link_mass_kg: 1.2}
flange_m: 0.126
capsules:
  - {link: 0, start_m: [0, 0, 0], end_m: [0, 0, 0.08], radius_m: 0.11}
  - {link: 1, start_m: [0, 0, -0.18], end_m: [0, 0, 0], radius_m: 0.08}
  - {link: 2, start_m: [0, 0, 0], end_m: [0, -0.2, 0], radius_m: 0.08, rgb: [1, 0.45, 0.05]}
  - {link: 3, start_m: [0, 0, -0.2], end_m: [0, 0, 0], radius_m: 0.072}
  - {link: 4, start_m: [0, 0, 0], end_m: [0, 0.18, 0], radius_m: 0.072, rgb: [1, 0.45, 0.05]}
  - {link: 5, start_m: [0, 0, -0.2], end_m: [0, 0, 0], radius_m: 0.065}
  - {link: 6, start_m: [0, 0, -0.02], end_m: [0, 0, 0.02], radius_m: 0.06, rgb: [1, 0.45, 0.05]}
  - {link: 7, start_m: [0, 0, 0], end_m: [0, 0, 0.08], radius_m: 0.06}
neighbours: [[0, 2], [1, 3], [2, 4], [3, 5], [4, 6], [5, 7]]
gripper: {yaw_rad: 0, palm_size_m: [0.06, 0.11, 0.07], opening_m: 0.085, force_n: 100, rgb: [0.3, 0.3, 0.3]}
rig:
  home_rad: [0, 0, 0, -1.9, 0, 0.95, 0]
  workspace: {low_m: [0.25, -0.65, 0.02], high_m: [0.85, 0.65, 0.85]}
  table_height_m: 0
  tool_offset_m: [0, 0, 0.125]
  payload: {mass_kg: 1.0, centre_m: [0, 0, 0.05]}
  camera: {xyz_m: [-0.07, 0, 0.01], rpy_rad: [0, 0, -1.5708]}
