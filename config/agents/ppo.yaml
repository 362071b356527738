# The mask paper's PPO for sim-to-real, with the figures of its authors' code. A full run needs a GPU.
geometry: false
image_shrink: 1
image_height: 120
image_width: 212
encoder: nature
latent: 256
width: 256
steps: 2500000
envs: 4
lost_steps: 0
batch: 64
learning_rate: 3.0e-4
discount: 0.99
threads: 0
