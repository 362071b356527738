# The tray paper. Its episodes start out 20 steps long, so that is taken for its limit.
episode_steps: 20
# An action earns its reward at once, and has no momentum.
return_steps: 1
noise_memory: 0
