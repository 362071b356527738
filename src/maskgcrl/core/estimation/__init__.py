"""Where the target is, from masks and joint positions."""
