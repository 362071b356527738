traffic cone:
  color: orange
  mass_kg: 0.08
  shapes:
    - {type: box, size: [0.035, 0.035, 0.004], pos: [0, 0, 0.004], rgb: [0.98, 0.45, 0.04]}
    - {type: cylinder, size: [0.024, 0.02], pos: [0, 0, 0.028], rgb: [0.98, 0.45, 0.04]}
    - {type: cylinder, size: [0.013, 0.02], pos: [0, 0, 0.068], rgb: [0.98, 0.45, 0.04]}
