name: maskgcrl

services:
  simulation: &simulation
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    # `ros2 launch` ends its nodes in order on SIGINT, and passes it on only when noninteractive.
    command: [ros2, launch, --noninteractive, maskgcrl, franka_learn.launch.py]
    stop_signal: SIGINT
    stop_grace_period: 2m
    # Fast DDS carries images through shared memory.
    shm_size: 512m
    volumes:
      - ../runs:/data/runs
      - ../bags:/data/bags

  simulation-cuda:
    <<: *simulation
    profiles: [cuda]
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        TORCH_BUILD: cu130
    command: [ros2, launch, --noninteractive, maskgcrl, franka_learn.launch.py, "device:=cuda"]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
