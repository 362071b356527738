"""Stand-ins for robots and cameras that the real vendor clients accept."""
