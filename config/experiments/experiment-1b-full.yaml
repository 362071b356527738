# The arms' runs of experiment-1a-full. Given that sweep's folder, it trains nothing again.
like: experiment-1a-full
title: "Experiment 1b: reaching trained and unseen objects"
tasks: [franka-reach, ur10e-reach]
plots: [trials]
