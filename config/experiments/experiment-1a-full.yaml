# The paper's size: 165 runs, each of which needs a GPU.
like: experiment-1a
description: Every variant has the distance reward and the paper's SAC, for 300,000 steps.
seeds: 11
settings: {agent: paper, reward: distance, trials: 375}
