# The mask paper, Experiment 3.
robot: ur10e
lift: 0.3
targets: [apple, green block, donut, duck, banana, egg]
# The other four are learned by then.
practice: [banana, banana, banana, banana, donut]
practice_from: 1200
steps: 300000
envs: 16
warmup: 2000
updates_per_step: 0.25
width: 128
learning_rate: 1.0e-3
discount: 0.96
lost_steps: 10
averaging: 0.9995
# The safety filter lets only a calm hand down to a flat object.
entropy_drop: 1.5
motion_cost: 0.15
cooling_updates: 25000
