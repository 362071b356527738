# The paper's size: 33 runs, each of which needs a GPU.
like: experiment-3
description: The paper's SAC, with Eq. 5 as it is printed, for a million steps.
seeds: 11
settings: {agent: paper, practice: [], pick_reward: paper, steps: 1000000, trials: 300}
