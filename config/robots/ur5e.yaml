# Universal Robots UR5e with a Robotiq 2F-85, in the controller's base frame. The published
# standard DH table is written here in modified form. The accelerations are this package's choice.
like: ur10e
name: ur5e
joints:
  - {name: shoulder_pan_joint, a_m: 0, d_m: 0.1625, alpha_deg: 0, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 8, torque_nm: 150, link_mass_kg: 3.761}
  - {name: shoulder_lift_joint, a_m: 0, d_m: 0, alpha_deg: 90, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 8, torque_nm: 150, link_mass_kg: 8.058}
  - {name: elbow_joint, a_m: -0.425, d_m: 0, alpha_deg: 0, range_rad: [-3.1415, 3.1415], speed_rad_s: 3.1415, acceleration_rad_s2: 8, torque_nm: 150, link_mass_kg: 2.846}
  - {name: wrist_1_joint, a_m: -0.3922, d_m: 0.1333, alpha_deg: 0, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 12, torque_nm: 28, link_mass_kg: 1.37}
  - {name: wrist_2_joint, a_m: 0, d_m: 0.0997, alpha_deg: 90, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 12, torque_nm: 28, link_mass_kg: 1.3}
  - {name: wrist_3_joint, a_m: 0, d_m: 0.0996, alpha_deg: -90, range_rad: [-6.2831, 6.2831], speed_rad_s: 3.1415, acceleration_rad_s2: 12, torque_nm: 28, link_mass_kg: 0.365}
capsules:
  - {link: 0, start_m: [0, 0, 0], end_m: [0, 0, 0.06], radius_m: 0.078, rgb: [0.35, 0.35, 0.37]}
  - {link: 1, start_m: [0, 0, -0.005], end_m: [0, -0.016, 0], radius_m: 0.084, rgb: [0.55, 0.7, 0.8]}
  - {link: 2, start_m: [0, 0, 0.1], end_m: [0, 0, 0.17], radius_m: 0.073, rgb: [0.55, 0.7, 0.8]}
  - {link: 2, start_m: [0, 0, 0.138], end_m: [-0.425, 0, 0.138], radius_m: 0.056, rgb: [0.8, 0.8, 0.82]}
  - {link: 2, start_m: [-0.425, 0, 0.1], end_m: [-0.425, 0, 0.17], radius_m: 0.072, rgb: [0.55, 0.7, 0.8]}
  - {link: 3, start_m: [0, 0, 0.015], end_m: [0, 0, 0.06], radius_m: 0.064, rgb: [0.55, 0.7, 0.8]}
  - {link: 3, start_m: [0, 0, 0.007], end_m: [-0.3922, 0, 0.007], radius_m: 0.049, rgb: [0.8, 0.8, 0.82]}
  - {link: 3, start_m: [-0.3922, 0, -0.025], end_m: [-0.3922, 0, 0.045], radius_m: 0.047, rgb: [0.55, 0.7, 0.8]}
  - {link: 4, start_m: [0, 0.012, -0.061], end_m: [0, -0.013, -0.061], radius_m: 0.041, rgb: [0.35, 0.35, 0.37]}
  - {link: 4, start_m: [0, 0.018, -0.016], end_m: [0, -0.013, -0.006], radius_m: 0.061, rgb: [0.55, 0.7, 0.8]}
  - {link: 5, start_m: [0, -0.018, -0.008], end_m: [0, 0.028, -0.008], radius_m: 0.055, rgb: [0.55, 0.7, 0.8]}
  - {link: 6, start_m: [0, 0, -0.04], end_m: [0, 0, -0.02], radius_m: 0.044, rgb: [0.8, 0.8, 0.82]}
gripper: robotiq-2f-85
# The simulator's rig. From this home pose the arm faces +y.
rig:
  home_rad: [4.71, -1.92, 2.2, 3.8, -1.57, 0]
  workspace: {low_m: [-0.6, 0.15, 0], high_m: [0.6, 0.9, 0.8]}
  table_height_m: 0
  tool_offset_m: [0, 0, 0.156]
  payload: {mass_kg: 1.0, centre_m: [0, 0, 0.06]}
  camera: {xyz_m: [0, -0.07, 0.04]}
  row: {ahead_m: [0.6, 0.72], heading_rad: 1.5708}
