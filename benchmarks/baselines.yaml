# Stable-Baselines3's fastest settings found on franka-reach, and the variations that --tune tries.
sac:
  best:
    envs: 8
    lost_steps: 0
    width: 64
    normalise: []
    gamma: 0.92
    n_steps: 3
    batch_size: 128
    gradient_steps: 2
    learning_rate: 3.0e-3
    learning_starts: 500
    tau: 0.05
    ent_coef: auto_0.05
    target_entropy: 1.75
    buffer_size: 100000
  variations:
    - {}
    - {lost_steps: 3}
    - {gradient_steps: 1}
    - {tau: 0.1}
    - {normalise: [rewards]}
    - {normalise: [rewards], target_entropy: auto}
    - {normalise: [rewards], target_entropy: auto, lost_steps: 5}
    - {normalise: [rewards], target_entropy: auto, width: 128, learning_rate: 1.0e-3}
    - {normalise: [rewards], target_entropy: auto, envs: 16, batch_size: 256}
ppo:
  best:
    envs: 16
    lost_steps: 0
    width: 64
    normalise: [rewards]
    gamma: 0.92
    gae_lambda: 0.8
    n_steps: 32
    batch_size: 128
    n_epochs: 8
    learning_rate: 2.0e-3
  variations:
    - {}
    - {normalise: [rewards, observations]}
    - {normalise: [rewards, observations], learning_rate: 1.0e-3, gae_lambda: 0.6}
    - {normalise: [rewards, observations], batch_size: 256, n_epochs: 5}
    - {envs: 32, batch_size: 256, gae_lambda: 0.9, learning_rate: 1.0e-3}
    - {envs: 32, batch_size: 256, gae_lambda: 0.9, learning_rate: 3.0e-3}
    - {envs: 32, batch_size: 256, gae_lambda: 0.9, learning_rate: 1.0e-3, lost_steps: 5}
    - {envs: 32, batch_size: 256, gae_lambda: 0.9, learning_rate: 1.0e-3, normalise: [rewards, observations]}
