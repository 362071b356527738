# Franka Research 3: the Panda's kinematics with limits of its own.
# Near the ends of a range its speed limit falls; the driver slows down to suit.
like: panda
name: fr3
joints:
  - {name: fr3_joint1, a_m: 0, d_m: 0.333, alpha_deg: 0, range_rad: [-2.7437, 2.7437], speed_rad_s: 2.62, acceleration_rad_s2: 10, torque_nm: 87, link_mass_kg: 2.93}
  - {name: fr3_joint2, a_m: 0, d_m: 0, alpha_deg: -90, range_rad: [-1.7837, 1.7837], speed_rad_s: 2.62, acceleration_rad_s2: 10, torque_nm: 87, link_mass_kg: 2.94}
  - {name: fr3_joint3, a_m: 0, d_m: 0.316, alpha_deg: 90, range_rad: [-2.9007, 2.9007], speed_rad_s: 2.62, acceleration_rad_s2: 10, torque_nm: 87, link_mass_kg: 2.24}
  - {name: fr3_joint4, a_m: 0.0825, d_m: 0, alpha_deg: 90, range_rad: [-3.0421, -0.1518], speed_rad_s: 2.62, acceleration_rad_s2: 10, torque_nm: 87, link_mass_kg: 2.62}
  - {name: fr3_joint5, a_m: -0.0825, d_m: 0.384, alpha_deg: -90, range_rad: [-2.8065, 2.8065], speed_rad_s: 5.26, acceleration_rad_s2: 10, torque_nm: 12, link_mass_kg: 2.33}
  - {name: fr3_joint6, a_m: 0, d_m: 0, alpha_deg: 90, range_rad: [0.5445, 4.5169], speed_rad_s: 4.18, acceleration_rad_s2: 10, torque_nm: 12, link_mass_kg: 1.82}
  - {name: fr3_joint7, a_m: 0.088, d_m: 0, alpha_deg: 90, range_rad: [-3.0159, 3.0159], speed_rad_s: 5.26, acceleration_rad_s2: 10, torque_nm: 12, link_mass_kg: 0.63}
frames:
  default_base: fr3_link0
  default_flange: fr3_link8
  base:
    fr3_link0: {xyz_m: [0, 0, 0]}
  flange:
    fr3_link8: {xyz_m: [0, 0, 0.107]}
    fr3_hand: {xyz_m: [0, 0, 0.107], rpy_rad: [0, 0, -0.7853981633974483]}
