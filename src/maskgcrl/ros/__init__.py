"""ROS 2 nodes and the graphs that they form."""
