# Objects and zones as sets, without their kinds and without the right zone.
steps: 16000
envs: 32
width: 32
batch: 64
updates_per_step: 0.125
learning_rate: 1.0e-2
discount: 0.7
temperature: 0.1
temperature_rate: 0.005
entropy: -0.5
cooling_updates: 1000
# Nearly every random pick fails, and many of those teach the actor to keep its hand open.
warmup: 64
# Among zones that never move, an object's colour would also tell its place by size.
shuffle_zones: true
