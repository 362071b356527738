"""Reading and writing rosbag2 recordings, with no ROS installed."""
