"""The ur10e_learn graph. `--show-args` lists its arguments."""

from launch import LaunchDescription

from maskgcrl.ros.launch_description import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("ur10e_learn")
