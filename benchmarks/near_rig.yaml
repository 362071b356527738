# The simulator's Panda, with a home from which 100 steps at 0.275 rad/s suffice. From the shipped
# home the joints cannot turn far enough in that time for nine targets in ten.
home_rad: [0, -0.2, 0, -1.95, 0, 2.0, 0.785]
workspace: {low_m: [0.15, -0.65, 0.02], high_m: [0.9, 0.65, 0.85]}
table_height_m: 0
tool_offset_m: [0, 0, 0.1034]
payload: {mass_kg: 0.83, centre_m: [0, 0, 0.03]}
camera: {xyz_m: [0.0495, -0.0495, 0.01], rpy_rad: [-0.1222, 0, 0.7854]}
row: {ahead_m: [0.59, 0.71]}
