# The paper's size. It shares its `mask` runs with experiment-1a-full, given that sweep's folder.
like: experiment-1b-full
title: "Experiment 2: the mask's size as the reward"
description: The paper's SAC with the mask goal. The variant "mask" has the distance reward.
variants:
  mask: {reward: distance}
  mask with mask reward: {reward: mask}
plots: [steps, success, trials]
