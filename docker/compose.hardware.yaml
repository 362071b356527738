# A real robot and one computer:
#   docker compose -f docker/compose.hardware.yaml run --rm up GRAPH NAME:=VALUE ...
#   docker compose -f docker/compose.hardware.yaml run --rm call resume
name: maskgcrl

services:
  call: &call
    image: maskgcrl-hardware
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        EXTRAS: franka,ur,realsense,models
        FRANKA: ${FRANKA:-fr3}
        TORCH_BUILD: ${TORCH_BUILD:-cpu}
    entrypoint: [/ros_entrypoint.sh, maskgcrl, call]
    init: true
    # The robot and DDS need the computer's own network, and Fast DDS its shared memory.
    network_mode: host
    ipc: host
    environment: [ROS_DOMAIN_ID, ROS_AUTOMATIC_DISCOVERY_RANGE, RMW_IMPLEMENTATION]

  up:
    <<: *call
    entrypoint: [/ros_entrypoint.sh, maskgcrl, up]
    stop_signal: SIGINT
    stop_grace_period: 2m
    cap_add: [SYS_NICE]
    ulimits: {rtprio: 99, memlock: -1}
    # Video and USB devices. All of /dev is mounted so that a camera can be plugged in again.
    device_cgroup_rules: ["c 81:* rmw", "c 189:* rmw"]
    volumes:
      - ../runs:/data/runs
      - ../bags:/data/bags
      - /dev:/dev
