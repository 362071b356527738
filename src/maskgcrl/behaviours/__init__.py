"""What a deployed arm does with a reaching policy: reach and stop, follow, pick and place."""
