"""Robot descriptions: grippers, named frames, and arms derived from URDF."""
