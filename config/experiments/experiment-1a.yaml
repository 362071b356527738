title: "Experiment 1a: how fast each goal representation learns"
description: >-
  Every variant has the distance reward, the same budget and the same agent, which sees RGB at 18×32.
  The mask is one more channel, with no geometry and no early end for a lost target.
tasks: [franka-reach, ur10e-reach, create3-navigate]
seeds: 3
settings:
  agent: rgb-mask
  geometry: false
  lost_steps: 0
  reward: distance
  image_height: 54
  image_width: 96
  image_shrink: 3
  envs: 16
  batch: 64
  precision: float32
  steps: 10000
  trials: 32
variants:
  mask: {goal: mask}
  position: {goal: position}
  one-hot: {goal: one-hot}
  clip: {goal: clip}
  target-image: {goal: target-image}
plots: [return, success, trials]
