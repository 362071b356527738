# The mask paper, V-A3.
robot: create3
period: 0.06
episode_steps: 200
epsilon: 0.15
central: 1.0
action_history: 15
# The base must search, so it is never given up as lost, and it looks further ahead.
lost_steps: 0
discount: 0.97
return_steps: 6
entropy: 0
noise_memory: 0.85
