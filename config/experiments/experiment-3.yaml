title: "Experiment 3: picking up"
description: The agent sees the mask's geometry, or the target's position, and no pixels.
tasks: [ur10e-pick]
seeds: 3
settings: {agent: mask, action: joints, practice: [], steps: 60000, trials: 60}
variants:
  mask goal, mask reward: {goal: mask, reward: mask}
  mask goal, distance reward: {goal: mask, reward: distance}
  position goal, distance reward: {goal: position, reward: distance}
plots: [success, trials]
