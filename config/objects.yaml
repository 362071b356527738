# Table-top objects, each built from a few MuJoCo primitives that serve as both
# its appearance and its collision geometry.
#
# Lengths are in metres. The origin is on the table under the middle of the
# footprint, z is up and the lowest point is at z = 0. Every object fits within
# a radius of 0.065 and a height of 0.15, and has at most 12 shapes.
#
#   color      the dominant colour: red, orange, yellow, green, cyan, blue,
#              purple, magenta, brown, black, white or gray
#   mass_kg    the mass of the whole object
#   pick_scale its size in the pick-up task, where the gripper must fit around it
#   shapes     a list of:
#     type       sphere, ellipsoid, box, cylinder or capsule
#     size       half sizes as in MuJoCo; the radius alone with fromto
#     pos        the centre, with optional euler_deg (intrinsic xyz)
#     fromto     both ends of the axis, in place of pos (capsule and cylinder)
#     rgb        an opaque colour, 0 to 1

apple:
  color: red
  mass_kg: 0.15
  pick_scale: 0.7
  shapes:
    - {type: ellipsoid, size: [0.039, 0.039, 0.035], pos: [0, 0, 0.035], rgb: [0.82, 0.07, 0.07]}
    - {type: capsule, size: [0.0025], fromto: [0, 0, 0.066, 0.004, 0, 0.086], rgb: [0.3, 0.18, 0.08]}  # stem
    - {type: ellipsoid, size: [0.016, 0.008, 0.002], pos: [-0.012, 0.003, 0.078], euler_deg: [0, 22, -15], rgb: [0.08, 0.65, 0.15]}  # leaf
    - {type: cylinder, size: [0.012, 0.002], pos: [0, 0, 0.002], rgb: [0.82, 0.07, 0.07]}  # base

green block:
  color: green
  mass_kg: 0.08
  pick_scale: 0.75
  shapes:
    - {type: box, size: [0.028, 0.028, 0.028], pos: [0, 0, 0.028], rgb: [0.08, 0.65, 0.15]}

donut:
  color: magenta
  mass_kg: 0.06
  pick_scale: 0.75
  shapes:
    - {type: capsule, size: [0.015], fromto: [0.033, 0, 0.019, 0.025, 0.0219, 0.019], rgb: [0.95, 0.22, 0.68]}  # icing
    - {type: capsule, size: [0.015], fromto: [0.025, 0.0219, 0.019, 0.0049, 0.0335, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: capsule, size: [0.015], fromto: [0.0049, 0.0335, 0.019, -0.018, 0.0294, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: capsule, size: [0.015], fromto: [-0.018, 0.0294, 0.019, -0.0329, 0.0116, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: capsule, size: [0.015], fromto: [-0.0329, 0.0116, 0.019, -0.0329, -0.0116, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: capsule, size: [0.015], fromto: [-0.0329, -0.0116, 0.019, -0.018, -0.0294, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: capsule, size: [0.015], fromto: [-0.018, -0.0294, 0.019, 0.0049, -0.0335, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: capsule, size: [0.015], fromto: [0.0049, -0.0335, 0.019, 0.025, -0.0219, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: capsule, size: [0.015], fromto: [0.025, -0.0219, 0.019, 0.033, 0, 0.019], rgb: [0.95, 0.22, 0.68]}
    - {type: cylinder, size: [0.047, 0.0075], pos: [-0.001, 0, 0.0075], rgb: [0.8, 0.5, 0.2]}  # dough

flask:
  color: green
  mass_kg: 0.15
  pick_scale: 0.7
  shapes:
    - {type: cylinder, size: [0.024, 0.003], pos: [0, 0, 0.003], rgb: [0.15, 0.8, 0.3]}  # base
    - {type: ellipsoid, size: [0.041, 0.041, 0.038], pos: [0, 0, 0.039], rgb: [0.15, 0.8, 0.3]}  # liquid
    - {type: ellipsoid, size: [0.029, 0.029, 0.024], pos: [0, 0, 0.06], rgb: [0.78, 0.92, 0.95]}  # shoulder
    - {type: cylinder, size: [0.012, 0.025], pos: [0, 0, 0.1], rgb: [0.78, 0.92, 0.95]}  # neck
    - {type: cylinder, size: [0.016, 0.003], pos: [0, 0, 0.125], rgb: [0.78, 0.92, 0.95]}  # lip
    - {type: cylinder, size: [0.0105, 0.0008], pos: [0, 0, 0.1278], rgb: [0.2, 0.32, 0.35]}  # mouth

duck:
  color: yellow
  mass_kg: 0.05
  pick_scale: 0.75
  shapes:
    - {type: ellipsoid, size: [0.043, 0.033, 0.026], pos: [-0.0035, 0, 0.026], rgb: [0.98, 0.84, 0.06]}  # body
    - {type: cylinder, size: [0.02, 0.003], pos: [-0.0035, 0, 0.003], rgb: [0.98, 0.84, 0.06]}  # base
    - {type: sphere, size: [0.022], pos: [0.0185, 0, 0.062], rgb: [0.98, 0.84, 0.06]}  # head
    - {type: ellipsoid, size: [0.015, 0.012, 0.0045], pos: [0.0415, 0, 0.058], rgb: [0.98, 0.45, 0.04]}  # beak
    - {type: ellipsoid, size: [0.02, 0.014, 0.009], pos: [-0.0405, 0, 0.04], euler_deg: [0, 42, 0], rgb: [0.98, 0.84, 0.06]}  # tail
    - {type: sphere, size: [0.004], pos: [0.0315, 0.014, 0.069], rgb: [0.06, 0.06, 0.07]}  # eyes
    - {type: sphere, size: [0.004], pos: [0.0315, -0.014, 0.069], rgb: [0.06, 0.06, 0.07]}
    - {type: ellipsoid, size: [0.023, 0.037, 0.012], pos: [-0.0085, 0, 0.031], euler_deg: [0, 15, 0], rgb: [0.96, 0.74, 0.04]}  # wings

banana:
  color: yellow
  mass_kg: 0.1
  pick_scale: 1.3
  shapes:
    - {type: capsule, size: [0.011], fromto: [-0.0465, 0.0044, 0.011, -0.0323, -0.0079, 0.011], rgb: [0.98, 0.84, 0.06]}
    - {type: capsule, size: [0.013], fromto: [-0.0323, -0.0079, 0.013, -0.0119, -0.0159, 0.013], rgb: [0.98, 0.84, 0.06]}
    - {type: capsule, size: [0.013], fromto: [-0.0119, -0.0159, 0.013, 0.0109, -0.0159, 0.013], rgb: [0.98, 0.84, 0.06]}
    - {type: capsule, size: [0.013], fromto: [0.0109, -0.0159, 0.013, 0.0313, -0.0079, 0.013], rgb: [0.98, 0.84, 0.06]}
    - {type: capsule, size: [0.011], fromto: [0.0313, -0.0079, 0.011, 0.0448, 0.0036, 0.011], rgb: [0.98, 0.84, 0.06]}
    - {type: capsule, size: [0.0045], fromto: [0.0448, 0.0036, 0.011, 0.0525, 0.024, 0.014], rgb: [0.45, 0.42, 0.1]}  # stalk
    - {type: sphere, size: [0.0045], pos: [-0.0519, 0.0121, 0.011], rgb: [0.3, 0.18, 0.08]}  # tip

alarm clock:
  color: red
  mass_kg: 0.2
  pick_scale: 0.7
  shapes:
    - {type: cylinder, size: [0.04], fromto: [-0.016, 0, 0.0458, 0.016, 0, 0.0458], rgb: [0.82, 0.07, 0.07]}  # case
    - {type: cylinder, size: [0.034], fromto: [-0.017, 0, 0.0458, 0.017, 0, 0.0458], rgb: [0.96, 0.96, 0.95]}  # dials, front and back
    - {type: box, size: [0.018, 0.002, 0.013], pos: [0, 0, 0.0588], rgb: [0.06, 0.06, 0.07]}  # minute hand
    - {type: box, size: [0.018, 0.01, 0.0024], pos: [0, 0.0085, 0.0408], euler_deg: [-30, 0, 0], rgb: [0.06, 0.06, 0.07]}  # hour hand
    - {type: ellipsoid, size: [0.017, 0.018, 0.01], pos: [0, 0.026, 0.0868], euler_deg: [-32, 0, 0], rgb: [0.82, 0.07, 0.07]}  # bells
    - {type: ellipsoid, size: [0.017, 0.018, 0.01], pos: [0, -0.026, 0.0868], euler_deg: [32, 0, 0], rgb: [0.82, 0.07, 0.07]}
    - {type: capsule, size: [0.003], fromto: [0, -0.026, 0.0968, 0, 0.026, 0.0968], rgb: [0.62, 0.64, 0.68]}  # handle
    - {type: box, size: [0.016, 0.004, 0.009], pos: [0, 0.025, 0.0098], euler_deg: [25, 0, 0], rgb: [0.62, 0.64, 0.68]}  # feet
    - {type: box, size: [0.016, 0.004, 0.009], pos: [0, -0.025, 0.0098], euler_deg: [-25, 0, 0], rgb: [0.62, 0.64, 0.68]}

cup:
  color: orange
  mass_kg: 0.2
  pick_scale: 0.7
  shapes:
    - {type: cylinder, size: [0.036, 0.039], pos: [-0.0145, 0, 0.039], rgb: [0.98, 0.45, 0.04]}
    - {type: cylinder, size: [0.0335, 0.0007], pos: [-0.0145, 0, 0.0777], rgb: [0.96, 0.96, 0.95]}  # rim
    - {type: cylinder, size: [0.03, 0.0009], pos: [-0.0145, 0, 0.0779], rgb: [0.2, 0.1, 0.04]}  # coffee
    - {type: capsule, size: [0.0055], fromto: [0.0205, 0, 0.065, 0.0445, 0, 0.06], rgb: [0.98, 0.45, 0.04]}  # handle
    - {type: capsule, size: [0.0055], fromto: [0.0445, 0, 0.06, 0.0445, 0, 0.032], rgb: [0.98, 0.45, 0.04]}
    - {type: capsule, size: [0.0055], fromto: [0.0445, 0, 0.032, 0.0205, 0, 0.018], rgb: [0.98, 0.45, 0.04]}

water bottle:
  color: blue
  mass_kg: 0.25
  pick_scale: 0.8
  shapes:
    - {type: cylinder, size: [0.026, 0.048], pos: [0, 0, 0.048], rgb: [0.08, 0.28, 0.9]}
    - {type: ellipsoid, size: [0.026, 0.026, 0.028], pos: [0, 0, 0.096], rgb: [0.08, 0.28, 0.9]}  # shoulder
    - {type: cylinder, size: [0.0265, 0.014], pos: [0, 0, 0.056], rgb: [0.75, 0.9, 0.98]}  # label
    - {type: cylinder, size: [0.0105, 0.008], pos: [0, 0, 0.126], rgb: [0.08, 0.28, 0.9]}  # neck
    - {type: cylinder, size: [0.013, 0.007], pos: [0, 0, 0.14], rgb: [0.96, 0.96, 0.95]}  # cap

light bulb:
  color: yellow
  mass_kg: 0.04
  pick_scale: 0.8
  shapes:
    - {type: sphere, size: [0.031], pos: [0.0225, 0, 0.031], rgb: [1, 0.93, 0.35]}  # globe
    - {type: ellipsoid, size: [0.035, 0.021, 0.021], pos: [0.0041, 0, 0.0262], euler_deg: [0, -14.5, 0], rgb: [1, 0.93, 0.35]}  # neck
    - {type: cylinder, size: [0.0135], fromto: [-0.0162, 0, 0.021, -0.0453, 0, 0.0135], rgb: [0.42, 0.43, 0.46]}  # screw base
    - {type: cylinder, size: [0.015], fromto: [-0.0259, 0, 0.0185, -0.0293, 0, 0.0176], rgb: [0.75, 0.76, 0.8]}  # thread
    - {type: cylinder, size: [0.015], fromto: [-0.0337, 0, 0.0165, -0.037, 0, 0.0156], rgb: [0.75, 0.76, 0.8]}
    - {type: sphere, size: [0.0075], pos: [-0.0462, 0, 0.0132], rgb: [0.06, 0.06, 0.07]}  # contact

wine glass:
  color: purple
  mass_kg: 0.12
  pick_scale: 0.7
  shapes:
    - {type: cylinder, size: [0.03, 0.002], pos: [0, 0, 0.002], rgb: [0.78, 0.92, 0.95]}  # foot
    - {type: cylinder, size: [0.004, 0.0345], pos: [0, 0, 0.0375], rgb: [0.78, 0.92, 0.95]}  # stem
    - {type: ellipsoid, size: [0.032, 0.032, 0.033], pos: [0, 0, 0.1], rgb: [0.42, 0.08, 0.62]}  # bowl
    - {type: cylinder, size: [0.031, 0.014], pos: [0, 0, 0.116], rgb: [0.42, 0.08, 0.62]}
    - {type: cylinder, size: [0.0315, 0.003], pos: [0, 0, 0.131], rgb: [0.78, 0.92, 0.95]}  # rim
    - {type: cylinder, size: [0.0285, 0.0008], pos: [0, 0, 0.1338], rgb: [0.3, 0.04, 0.45]}  # wine

bowl:
  color: cyan
  mass_kg: 0.18
  pick_scale: 0.6
  shapes:
    - {type: cylinder, size: [0.035, 0.0035], pos: [0.001, 0, 0.0035], rgb: [0.5, 0.9, 0.93]}  # base
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [0.044, 0, 0.022], euler_deg: [0, 28, 0], rgb: [0.05, 0.75, 0.82]}  # wall
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [0.0372, 0.0232, 0.022], euler_deg: [-16, 23.3, 36], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [0.0189, 0.0391, 0.022], euler_deg: [-25.8, 11.2, 68], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [-0.0051, 0.0426, 0.022], euler_deg: [-27.8, -3.8, 97.2], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [-0.0272, 0.0325, 0.022], euler_deg: [-21.9, -17.9, 127.4], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [-0.0403, 0.0121, 0.022], euler_deg: [-8.5, -26.8, 161.6], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [-0.0403, -0.0121, 0.022], euler_deg: [8.5, -26.8, -161.6], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [-0.0272, -0.0325, 0.022], euler_deg: [21.9, -17.9, -127.4], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [-0.0051, -0.0426, 0.022], euler_deg: [27.8, -3.8, -97.2], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [0.0189, -0.0391, 0.022], euler_deg: [25.8, 11.2, -68], rgb: [0.05, 0.75, 0.82]}
    - {type: box, size: [0.002, 0.0158, 0.022], pos: [0.0372, -0.0232, 0.022], euler_deg: [16, 23.3, -36], rgb: [0.05, 0.75, 0.82]}

headphones:
  color: blue
  mass_kg: 0.15
  pick_scale: 0.7
  shapes:
    - {type: capsule, size: [0.006], fromto: [0.0417, -0.0164, 0.02, 0.0427, 0.0202, 0.012], rgb: [0.08, 0.28, 0.9]}  # headband
    - {type: capsule, size: [0.006], fromto: [0.0427, 0.0202, 0.012, 0.018, 0.0453, 0.006], rgb: [0.08, 0.28, 0.9]}
    - {type: capsule, size: [0.006], fromto: [0.018, 0.0453, 0.006, -0.018, 0.0453, 0.006], rgb: [0.08, 0.28, 0.9]}
    - {type: capsule, size: [0.006], fromto: [-0.018, 0.0453, 0.006, -0.0427, 0.0202, 0.012], rgb: [0.08, 0.28, 0.9]}
    - {type: capsule, size: [0.006], fromto: [-0.0427, 0.0202, 0.012, -0.0417, -0.0164, 0.02], rgb: [0.08, 0.28, 0.9]}
    - {type: ellipsoid, size: [0.014, 0.022, 0.022], pos: [0.034, -0.03, 0.022], euler_deg: [0, 0, -18], rgb: [0.08, 0.28, 0.9]}  # ear cup
    - {type: cylinder, size: [0.021, 0.0045], pos: [0.024, -0.027, 0.021], euler_deg: [90, 72, -90], rgb: [0.06, 0.06, 0.07]}  # cushion
    - {type: ellipsoid, size: [0.014, 0.022, 0.022], pos: [-0.034, -0.03, 0.022], euler_deg: [0, 0, 18], rgb: [0.08, 0.28, 0.9]}  # ear cup
    - {type: cylinder, size: [0.021, 0.0045], pos: [-0.024, -0.027, 0.021], euler_deg: [-90, 72, 90], rgb: [0.06, 0.06, 0.07]}  # cushion

hammer:
  color: red
  mass_kg: 0.3
  shapes:
    - {type: capsule, size: [0.0062], fromto: [-0.0177, -0.005, 0.0096, 0.0418, -0.005, 0.0096], rgb: [0.82, 0.07, 0.07]}  # handle
    - {type: capsule, size: [0.0091], fromto: [-0.0436, -0.005, 0.0091, -0.0062, -0.005, 0.0091], rgb: [0.82, 0.07, 0.07]}  # grip
    - {type: box, size: [0.0082, 0.0163, 0.0091], pos: [0.0428, -0.0098, 0.0091], rgb: [0.3, 0.32, 0.36]}  # head
    - {type: cylinder, size: [0.0096], fromto: [0.0428, -0.0252, 0.0096, 0.0428, -0.0357, 0.0096], rgb: [0.62, 0.64, 0.68]}  # face
    - {type: box, size: [0.0058, 0.0096, 0.0067], pos: [0.0418, 0.0132, 0.0091], euler_deg: [0, 0, 15], rgb: [0.3, 0.32, 0.36]}  # claw
    - {type: box, size: [0.0029, 0.0096, 0.0058], pos: [0.0351, 0.0267, 0.0091], euler_deg: [0, 0, 40], rgb: [0.3, 0.32, 0.36]}

camera:
  color: black
  mass_kg: 0.3
  pick_scale: 0.7
  shapes:
    - {type: box, size: [0.018, 0.05, 0.028], pos: [-0.016, 0, 0.028], rgb: [0.13, 0.13, 0.14]}  # body
    - {type: box, size: [0.0185, 0.0505, 0.004], pos: [-0.016, 0, 0.057], rgb: [0.62, 0.64, 0.68]}  # top plate
    - {type: box, size: [0.015, 0.015, 0.007], pos: [-0.015, 0, 0.067], rgb: [0.13, 0.13, 0.14]}  # viewfinder
    - {type: cylinder, size: [0.024], fromto: [0.002, 0, 0.028, 0.034, 0, 0.028], rgb: [0.2, 0.2, 0.22]}  # lens
    - {type: cylinder, size: [0.017], fromto: [0.033, 0, 0.028, 0.0346, 0, 0.028], rgb: [0.2, 0.35, 0.65]}  # glass
    - {type: cylinder, size: [0.006, 0.0035], pos: [-0.016, -0.035, 0.0635], rgb: [0.82, 0.07, 0.07]}  # shutter button
    - {type: box, size: [0.001, 0.029, 0.018], pos: [-0.034, 0.004, 0.027], rgb: [0.35, 0.45, 0.58]}  # screen

stapler:
  color: blue
  mass_kg: 0.2
  pick_scale: 0.8
  shapes:
    - {type: box, size: [0.059, 0.015, 0.004], pos: [0, 0, 0.004], rgb: [0.08, 0.28, 0.9]}  # base
    - {type: box, size: [0.011, 0.013, 0.012], pos: [-0.046, 0, 0.018], rgb: [0.06, 0.06, 0.07]}  # hinge
    - {type: box, size: [0.048, 0.008, 0.0045], pos: [0.002, 0, 0.027], euler_deg: [0, -11, 0], rgb: [0.62, 0.64, 0.68]}  # magazine
    - {type: capsule, size: [0.012], fromto: [-0.047, 0, 0.03, 0.045, 0, 0.051], rgb: [0.08, 0.28, 0.9]}  # arm
    - {type: box, size: [0.01, 0.009, 0.001], pos: [0.043, 0, 0.0085], rgb: [0.62, 0.64, 0.68]}  # anvil

egg:
  color: white
  mass_kg: 0.06
  pick_scale: 0.9
  shapes:
    - {type: ellipsoid, size: [0.031, 0.023, 0.023], pos: [0, 0, 0.023], rgb: [0.98, 0.96, 0.92]}

toy train:
  color: green
  mass_kg: 0.15
  pick_scale: 0.7
  shapes:
    - {type: box, size: [0.052, 0.019, 0.005], pos: [0.0015, 0, 0.02], rgb: [0.82, 0.07, 0.07]}  # chassis
    - {type: cylinder, size: [0.018], fromto: [-0.0135, 0, 0.041, 0.0495, 0, 0.041], rgb: [0.08, 0.65, 0.15]}  # boiler
    - {type: box, size: [0.018, 0.02, 0.025], pos: [-0.0315, 0, 0.049], rgb: [0.08, 0.65, 0.15]}  # cab
    - {type: box, size: [0.022, 0.023, 0.003], pos: [-0.0315, 0, 0.076], rgb: [0.08, 0.65, 0.15]}  # roof
    - {type: box, size: [0.01, 0.0205, 0.008], pos: [-0.0315, 0, 0.06], rgb: [0.98, 0.84, 0.06]}  # side windows
    - {type: cylinder, size: [0.0085, 0.0135], pos: [0.0345, 0, 0.0685], rgb: [0.06, 0.06, 0.07]}  # chimney
    - {type: cylinder, size: [0.017], fromto: [-0.0305, -0.025, 0.017, -0.0305, 0.025, 0.017], rgb: [0.06, 0.06, 0.07]}  # wheels
    - {type: cylinder, size: [0.012], fromto: [0.0055, -0.025, 0.012, 0.0055, 0.025, 0.012], rgb: [0.06, 0.06, 0.07]}
    - {type: cylinder, size: [0.012], fromto: [0.0345, -0.025, 0.012, 0.0345, 0.025, 0.012], rgb: [0.06, 0.06, 0.07]}

teapot:
  color: purple
  mass_kg: 0.3
  pick_scale: 0.7
  shapes:
    - {type: ellipsoid, size: [0.038, 0.038, 0.032], pos: [-0.001, 0, 0.033], rgb: [0.48, 0.12, 0.72]}  # body
    - {type: cylinder, size: [0.024, 0.004], pos: [-0.001, 0, 0.004], rgb: [0.48, 0.12, 0.72]}  # foot
    - {type: ellipsoid, size: [0.021, 0.021, 0.006], pos: [-0.001, 0, 0.063], rgb: [0.72, 0.5, 0.9]}  # lid
    - {type: sphere, size: [0.0065], pos: [-0.001, 0, 0.073], rgb: [0.96, 0.96, 0.95]}  # knob
    - {type: capsule, size: [0.0085], fromto: [0.031, 0, 0.026, 0.046, 0, 0.039], rgb: [0.48, 0.12, 0.72]}  # spout
    - {type: capsule, size: [0.0055], fromto: [0.047, 0, 0.04, 0.058, 0, 0.062], rgb: [0.48, 0.12, 0.72]}
    - {type: capsule, size: [0.0042], fromto: [-0.029, 0, 0.052, -0.057, 0, 0.056], rgb: [0.48, 0.12, 0.72]}  # handle
    - {type: capsule, size: [0.0042], fromto: [-0.057, 0, 0.056, -0.059, 0, 0.033], rgb: [0.48, 0.12, 0.72]}
    - {type: capsule, size: [0.0042], fromto: [-0.059, 0, 0.033, -0.034, 0, 0.018], rgb: [0.48, 0.12, 0.72]}

eyeglasses:
  color: black
  mass_kg: 0.03
  pick_scale: 0.8
  shapes:
    - {type: cylinder, size: [0.022, 0.002], pos: [0.025, 0.027, 0.0134], euler_deg: [0, 32, 0], rgb: [0.06, 0.06, 0.07]}  # rim
    - {type: cylinder, size: [0.015, 0.0024], pos: [0.025, 0.027, 0.0134], euler_deg: [0, 32, 0], rgb: [0.68, 0.84, 0.92]}  # lens
    - {type: capsule, size: [0.003], fromto: [0.0174, 0.047, 0.0181, -0.025, 0.045, 0.0174], rgb: [0.06, 0.06, 0.07]}  # temple
    - {type: capsule, size: [0.0032], fromto: [-0.025, 0.045, 0.0174, -0.042, 0.037, 0.0032], rgb: [0.06, 0.06, 0.07]}  # earpiece
    - {type: cylinder, size: [0.022, 0.002], pos: [0.025, -0.027, 0.0134], euler_deg: [0, 32, 0], rgb: [0.06, 0.06, 0.07]}  # rim
    - {type: cylinder, size: [0.015, 0.0024], pos: [0.025, -0.027, 0.0134], euler_deg: [0, 32, 0], rgb: [0.68, 0.84, 0.92]}  # lens
    - {type: capsule, size: [0.003], fromto: [0.0174, -0.047, 0.0181, -0.025, -0.045, 0.0174], rgb: [0.06, 0.06, 0.07]}  # temple
    - {type: capsule, size: [0.0032], fromto: [-0.025, -0.045, 0.0174, -0.042, -0.037, 0.0032], rgb: [0.06, 0.06, 0.07]}  # earpiece
    - {type: capsule, size: [0.003], fromto: [0.0191, -0.007, 0.0171, 0.0191, 0.007, 0.0171], rgb: [0.06, 0.06, 0.07]}  # bridge
