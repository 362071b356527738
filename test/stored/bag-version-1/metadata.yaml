rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time: {nanoseconds_since_epoch: 1799063633243154931}
  duration: {nanoseconds: 54257950746}
  message_count: 2089
  topics_with_message_count:
  - topic_metadata: {name: /sim/recording/header, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 1\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 1
  - topic_metadata: {name: /sim/camera/image_raw, type: sensor_msgs/msg/Image, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47}
    message_count: 92
  - topic_metadata: {name: /sim/camera/camera_info, type: 
        sensor_msgs/msg/CameraInfo, serialization_format: cdr, 
        offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275}
    message_count: 92
  - topic_metadata: {name: /sim/joint_states, type: sensor_msgs/msg/JointState, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e}
    message_count: 92
  - topic_metadata: {name: /sim/odom, type: nav_msgs/msg/Odometry, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0}
    message_count: 0
  - topic_metadata: {name: /sim/joint_velocity_command, type: 
        sensor_msgs/msg/JointState, serialization_format: cdr, 
        offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e}
    message_count: 81
  - topic_metadata: {name: /sim/base_velocity_command, type: 
        geometry_msgs/msg/TwistStamped, serialization_format: cdr, 
        offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64}
    message_count: 0
  - topic_metadata: {name: /sim/gripper/close, type: std_msgs/msg/Bool, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9}
    message_count: 0
  - topic_metadata: {name: /sim/gripper/state, type: sensor_msgs/msg/JointState, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e}
    message_count: 554
  - topic_metadata: {name: /sim/driver/state, type: 
        diagnostic_msgs/msg/DiagnosticArray, serialization_format: cdr, 
        offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e}
    message_count: 462
  - topic_metadata: {name: /sim/robot_description, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 1\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 1
  - topic_metadata: {name: /sim/goal/prompt, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 1\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 2
  - topic_metadata: {name: /sim/goal/detecting, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 1\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 2
  - topic_metadata: {name: /sim/goal/mask, type: sensor_msgs/msg/Image, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47}
    message_count: 85
  - topic_metadata: {name: /sim/goal/reward, type: 
        geometry_msgs/msg/Vector3Stamped, serialization_format: cdr, 
        offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_d4829622288cbb443886e7ea94ea5671a3b1be6bab4ad04224432a65f7d7887a}
    message_count: 85
  - topic_metadata: {name: /sim/episode/events, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 4
  - topic_metadata: {name: /sim/episode/outcome, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 1\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 2
  - topic_metadata: {name: /sim/truth/mask, type: sensor_msgs/msg/Image, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47}
    message_count: 92
  - topic_metadata: {name: /sim/truth/target, type: 
        geometry_msgs/msg/PointStamped, serialization_format: cdr, 
        offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_4c0296af86e01e562e9e0405d138a01537247580076c58ea38d7923ac1045897}
    message_count: 92
  - topic_metadata: {name: /sim/truth/grasp, type: sensor_msgs/msg/JointState, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e}
    message_count: 92
  - topic_metadata: {name: /sim/truth/score, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 92
  - topic_metadata: {name: /sim/reward/pairing, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 83
  - topic_metadata: {name: /sim/policy/pairing, type: std_msgs/msg/String, 
        serialization_format: cdr, offered_qos_profiles: "- avoid_ros_namespace_conventions:
        false\n  deadline: {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 0, sec: 0}\n  reliability: 1", type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18}
    message_count: 83
  compression_format: ''
  compression_mode: ''
  relative_file_paths: [bag-version-1_0.mcap]
  files:
  - path: bag-version-1_0.mcap
    starting_time: {nanoseconds_since_epoch: 1799063633243154931}
    duration: {nanoseconds: 54257950746}
    message_count: 2089
  custom_data: null
  ros_distro: ''
