# The driver and the camera beside the robot, and the rest on a computer with a GPU. On each, one of:
#   docker compose -f docker/compose.two-machines.yaml run --rm robot GRAPH NAME:=VALUE ...
#   docker compose -f docker/compose.two-machines.yaml run --rm policy GRAPH NAME:=VALUE ...
name: maskgcrl

services:
  robot:
    extends: {file: compose.hardware.yaml, service: up}
    entrypoint: [/ros_entrypoint.sh, sh, -c, 'exec maskgcrl up "$$@" side:=robot compressed:=true', sh]
    environment: [ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET]

  policy:
    extends: {file: compose.hardware.yaml, service: call}
    image: maskgcrl-hardware-cuda
    build:
      args:
        TORCH_BUILD: cu130
    entrypoint: [/ros_entrypoint.sh, sh, -c, 'exec maskgcrl up "$$@" side:=policy hardware:=true compressed:=true', sh]
    environment: [ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET]
    stop_signal: SIGINT
    stop_grace_period: 2m
    volumes:
      - ../runs:/data/runs
      - ../bags:/data/bags
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
