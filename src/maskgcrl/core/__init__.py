"""Logic that the simulator, the nodes and the learners share. No torch, no ROS."""
