"""The create3_deploy graph. `--show-args` lists its arguments."""

from launch import LaunchDescription

from maskgcrl.ros.launch_description import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("create3_deploy")
