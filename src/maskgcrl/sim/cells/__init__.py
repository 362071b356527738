"""Random cells: the arm, its rig, its lens and its speed, drawn anew for each episode."""
