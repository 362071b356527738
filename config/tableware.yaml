# Tableware for ur10e_sort, in the form of objects.yaml. Each piece is narrower than the gripper's
# 85 mm, and high enough for fingers that keep clear of the table.

plate:
  color: blue
  mass_kg: 0.15
  shapes:
    - {type: cylinder, size: [0.024, 0.004], pos: [0, 0, 0.004], rgb: [0.1, 0.2, 0.9]}  # foot
    - {type: cylinder, size: [0.034, 0.011], pos: [0, 0, 0.019], rgb: [0.1, 0.2, 0.9]}
    - {type: cylinder, size: [0.026, 0.001], pos: [0, 0, 0.0293], rgb: [0.2, 0.32, 1]}  # well

cup:
  color: red
  mass_kg: 0.1
  shapes:
    - {type: cylinder, size: [0.025, 0.032], pos: [0, 0, 0.032], rgb: [0.85, 0.08, 0.08]}
    - {type: cylinder, size: [0.021, 0.001], pos: [0, 0, 0.0633], rgb: [0.55, 0.05, 0.05]}  # inside

tissue:
  color: yellow
  mass_kg: 0.03
  shapes:
    - {type: box, size: [0.035, 0.024, 0.013], pos: [0, 0, 0.013], rgb: [0.95, 0.85, 0.08]}  # pack
    - {type: ellipsoid, size: [0.016, 0.003, 0.008], pos: [0, 0, 0.026], rgb: [1, 0.95, 0.35]}

bowl:
  color: green
  mass_kg: 0.12
  shapes:
    - {type: cylinder, size: [0.02, 0.004], pos: [0, 0, 0.004], rgb: [0.1, 0.7, 0.15]}  # foot
    - {type: ellipsoid, size: [0.033, 0.033, 0.02], pos: [0, 0, 0.022], rgb: [0.1, 0.7, 0.15]}
    - {type: cylinder, size: [0.033, 0.012], pos: [0, 0, 0.033], rgb: [0.1, 0.7, 0.15]}
    - {type: cylinder, size: [0.029, 0.001], pos: [0, 0, 0.0443], rgb: [0.06, 0.45, 0.1]}  # inside

spoon:
  color: magenta
  mass_kg: 0.04
  shapes:
    - {type: cylinder, size: [0.018, 0.012], pos: [0.032, 0, 0.012], rgb: [0.9, 0.1, 0.8]}  # scoop
    - {type: cylinder, size: [0.014, 0.001], pos: [0.032, 0, 0.0233], rgb: [0.62, 0.07, 0.55]}
    - {type: box, size: [0.034, 0.008, 0.013], pos: [-0.016, 0, 0.013], rgb: [0.9, 0.1, 0.8]}
