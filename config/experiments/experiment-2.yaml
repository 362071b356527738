title: "Experiment 2: the mask's size as the reward"
description: >-
  The goal is the mask, and the agent sees its geometry. Returns differ in kind, so the
  episodes' length is compared.
tasks: [franka-reach, ur10e-reach]
seeds: 3
settings: {agent: mask, action: joints, steps: 20000, trials: 100}
variants:
  distance reward: {reward: distance}
  mask reward: {reward: mask}
plots: [steps, success, trials]
