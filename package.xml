<?xml version="1.0"?>
<package format="3">
  <name>maskgcrl</name>
  <version>0.1.0</version>
  <description>Name an object, and a robot learns to reach it from its own camera.</description>
  <!-- The format demands an address. This one is reserved and reaches nobody. -->
  <maintainer email="nobody@example.invalid">The maskgcrl authors</maintainer>
  <license>Apache-2.0</license>

  <!-- torch, MuJoCo, yourdfpy and the other Python libraries come from pip: see docs/install.md. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
