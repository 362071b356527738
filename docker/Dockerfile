ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base

SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# The base image's archive keeps only the newest version of a package, so a pin would not last.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libosmesa6 libusb-1.0-0 python3-venv "ros-${ROS_DISTRO}-foxglove-bridge" \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv

# cpu, or one of PyTorch's CUDA builds, such as cu130. Those bring their own CUDA libraries.
ARG TORCH_BUILD=cpu
RUN /opt/venv/bin/pip install --no-cache-dir torch==2.13.0 \
    --index-url "https://download.pytorch.org/whl/${TORCH_BUILD}"

# A comma-separated list, such as franka,realsense.
ARG EXTRAS=""
COPY . /opt/maskgcrl
RUN /opt/venv/bin/pip install --no-cache-dir "/opt/maskgcrl${EXTRAS:+[$EXTRAS]}"

# fr3 keeps PyPI's franky. panda, or the server version that a robot names, takes franky's own wheel.
ARG FRANKA=fr3
RUN if [ "$FRANKA" != fr3 ]; then \
        version=$([ "$FRANKA" = panda ] && echo 5 || echo "$FRANKA"); \
        /opt/venv/bin/pip install --no-cache-dir --force-reinstall --no-deps "franky-control>=2.0,<3" \
            --index-url "https://timschneider42.github.io/franky/whl/by-robot-server-version/${version}/"; \
    fi

# The base image's entry point sources ROS, which keeps what AMENT_PREFIX_PATH already holds.
ENV AMENT_PREFIX_PATH=/opt/venv PATH=/opt/venv/bin:$PATH HF_HOME=/data/runs/.models
WORKDIR /data
CMD ["ros2", "launch", "maskgcrl", "franka_learn.launch.py"]
