# The tray paper's observation, as one vector for a perceptron.
steps: 100000
envs: 32
warmup: 3000
updates_per_step: 0.2
discount: 0.5
entropy: 0
entropy_drop: 1.5
cooling_updates: 12000
# Without it too few picks succeed to learn from.
practice_radius: 0.4
