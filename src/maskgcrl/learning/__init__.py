"""SAC, replay, policy files and run folders."""
