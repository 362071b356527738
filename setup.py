"""The metadata is here because `colcon build --symlink-install` does not see pyproject.toml."""

import os
import sys
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

DEPENDENCIES = [
    "gymnasium>=1.1",
    "jinja2>=3.1",
    "matplotlib>=3.8",
    "mcap>=1.7",
    "mujoco>=4.2",
    "numpy>=1.26",
    "opencv-python-headless>=4.10",
    "pillow>=10.1",
    "psutil>=5.9",
    "pydantic>=2.9,<3",
    "pyyaml>=6",  # For apt's rclpy, which cannot see apt's copy from a virtual environment.
    "rich>=13.7",
    "rosbags>=0.11,<0.12",
    "ruamel.yaml>=0.18",
    "safetensors>=0.4.3",
    "scipy>=1.11",
    "tensorboard>=2.18",
    "torch>=2.6",
    "trimesh>=4.6",
    "yourdfpy>=0.0.58",
    "zstandard>=0.22",
]
EXTRAS = {
    # Community builds, for a computer without ROS. They must not be installed over a real one.
    "ros-wheels": [
        "ros-rclpy[fastrtps]==9.1.2",
        "ros-diagnostic-msgs==5.5.1",
        "ros-geometry-msgs==5.5.1",
        "ros-nav-msgs==5.5.1",
        "ros-rosgraph-msgs==2.3.0",
        "ros-sensor-msgs==5.5.1",
        "ros-std-msgs==5.5.1",
        "ros-std-srvs==5.5.1",
        "ros-wheels-bootstrapper==0.1.2",
    ],
    "franka": ["franky-control>=2.0,<3"],
    "ur": ["ur_rtde>=1.6,<1.7"],
    "realsense": ["pyrealsense2>=2.55"],
    "models": ["transformers>=4.56"],
    "sim2real": ["kornia>=0.7", "stable-baselines3>=2.7"],
    "cluster": ["distributed>=2024.8", "dask-jobqueue>=0.9"],
    "benchmarks": ["stable-baselines3>=2.7", "threadpoolctl>=3.5"],
}
TESTED_EXTRAS = ["franka", "ur", "realsense", "models", "sim2real", "cluster", "benchmarks"]
EXTRAS["dev"] = [
    "franky-sim==1.0.4",
    "hypothesis>=6.100",
    "import-linter>=2.5",
    "mypy~=2.5.0",
    "pytest>=8",
    "pytest-xdist>=3.5",
    "ruff~=0.17.8",
    "setuptools>=70.1",
    "types-psutil",
    *(package for extra in TESTED_EXTRAS for package in EXTRAS[extra]),
]
BY_COLCON = "COLCON" in os.environ


def files(pattern: str) -> list[str]:
    return sorted(str(path) for path in Path().glob(pattern))


def record_interpreters() -> None:
    """Tell `resource/python` where to look when no virtual environment is active."""
    environments = [os.environ.get("VIRTUAL_ENV"), Path(__file__).resolve().parent / ".venv"]
    pythons = [sys.executable, *(f"{folder}/bin/python" for folder in environments if folder)]
    # colcon points sys.prefix at the package's place in the workspace.
    Path(sys.prefix, "share/maskgcrl/interpreters").write_text("\n".join(pythons) + "\n")


manifest = ElementTree.parse("package.xml")
distribution = setup(
    name="maskgcrl",
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    author=manifest.findtext("maintainer"),
    license=manifest.findtext("license"),
    python_requires=">=3.11",
    install_requires=DEPENDENCIES,
    extras_require=EXTRAS,
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={"maskgcrl": ["config/**/*.*", "evaluation/report/page.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/maskgcrl"]),
        ("share/maskgcrl", ["package.xml", "resource/python"]),
        ("share/maskgcrl/launch", files("launch/*.py")),
        ("lib/maskgcrl", files("resource/nodes/*")),
        # An entry point would be tied to colcon's own Python.
        *([("bin", ["resource/bin/maskgcrl"])] if BY_COLCON else []),
    ],
    entry_points={"console_scripts": [] if BY_COLCON else ["maskgcrl = maskgcrl.cli.main:main"]},
)
if BY_COLCON and any(distribution.have_run.get(command) for command in ("install", "develop")):
    record_interpreters()
