"""Real arms, grippers and cameras behind small protocols."""
