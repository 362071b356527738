# The arms' runs of experiment-1a. Given that sweep's folder, it trains nothing again.
like: experiment-1a
title: "Experiment 1b: reaching trained and unseen objects"
description: The final policies of Experiment 1a. Each seed holds five of the twenty objects out.
tasks: [franka-reach, ur10e-reach]
plots: [trials]
