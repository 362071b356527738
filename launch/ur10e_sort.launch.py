"""The ur10e_sort graph. `--show-args` lists its arguments."""

from pathlib import Path
from runpy import run_path

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    actions = run_path(str(Path(__file__).with_name("actions.py")))
    return actions["launch_description"]("ur10e_sort")
