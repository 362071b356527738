"""The graphs under upstream's `ros2 launch`, from a sourced workspace that holds this package."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import psutil
import pytest
from peers.process import wait_for

pytestmark = pytest.mark.skipif(
    not (
        shutil.which("ros2")
        and find_spec("ros2launch")
        and subprocess.run(["ros2", "pkg", "prefix", "maskgcrl"], capture_output=True).stdout
    ),
    reason="Needs `ros2 launch`, and a sourced workspace with maskgcrl.",
)
LEARN = ["launch", "maskgcrl", "franka_learn.launch.py"]
PATIENCE_S = 180


class Ros2(subprocess.Popen):
    def __init__(self, folder, words):
        self._log = folder / "output.txt"
        environment = os.environ | {"ROS_LOG_DIR": str(folder / "log"), "PYTHONUNBUFFERED": "1"}
        with self._log.open("w") as log:
            super().__init__(
                ["ros2", *words],
                cwd=folder,
                env=environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def group(self):
        members = []
        for process in psutil.process_iter():
            with suppress(ProcessLookupError, psutil.NoSuchProcess):
                if os.getpgid(process.pid) == self.pid and process.status() != "zombie":
                    members.append(process)
        return members

    def finish(self):
        code = self.wait(PATIENCE_S)
        wait_for(lambda: not self.group())
        return code


@contextmanager
def ros2(folder, *words):
    with Ros2(folder, words) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for_an_episode(launch, run):
    table = run / "episodes.csv"
    wait_for(
        lambda: launch.poll() is not None or (table.exists() and table.read_text().count("\n") > 1),
        PATIENCE_S,
        0.1,
    )
    assert launch.poll() is None, launch.output


def test_learns_and_deploys_through_an_awkward_path(tmp_path):
    run = tmp_path / 'l\'été "a": #b $(c)'
    with ros2(tmp_path, *LEARN, "steps:=100", "trials:=2", f"out:={run}") as launch:
        assert launch.finish() == 0, launch.output
    assert "Unseen objects" in launch.output
    deploy = ["launch", "maskgcrl", "franka_deploy.launch.py", f"policy:={run}", "episodes:=1"]
    with ros2(tmp_path, *deploy) as launch:
        assert launch.finish() == 0, launch.output
    assert "of 1 targets" in launch.output
    assert "ERROR" not in launch.output


def test_describes_its_arguments(tmp_path):
    with ros2(tmp_path, *LEARN, "--show-args") as launch:
        assert launch.finish() == 0
    assert "'robot_ip':\n        The address of a real arm" in launch.output


def test_names_an_unknown_argument(tmp_path):
    with ros2(tmp_path, *LEARN, "stpes:=1") as launch:
        assert launch.finish() == 1
    assert "Unknown argument 'stpes'. Did you mean 'steps'?" in launch.output


def test_ctrl_c_saves(tmp_path):
    with ros2(tmp_path, *LEARN, "out:=run") as launch:
        wait_for_an_episode(launch, tmp_path / "run")
        os.killpg(launch.pid, signal.SIGINT)
        launch.finish()
    assert "Saved at step" in launch.output
    assert "Traceback" not in launch.output
    assert (tmp_path / "run/policy.safetensors").exists()


def test_a_dead_node_stops_the_graph(tmp_path):
    with ros2(tmp_path, *LEARN, "out:=run") as launch:
        wait_for_an_episode(launch, tmp_path / "run")
        next(p for p in launch.group() if "maskgcrl.ros.nodes.reward" in p.cmdline()).kill()
        assert launch.finish() == 1
    assert "The reward node has died" in launch.output
    assert "Saved at step" in launch.output


def test_another_launch_file_includes_it_and_keeps_its_own_arguments(tmp_path):
    (tmp_path / "outer.launch.xml").write_text("""
        <launch>
          <arg name="folder"/>
          <include file="$(find-pkg-share maskgcrl)/launch/franka_learn.launch.py">
            <arg name="out" value="$(var folder)"/>
            <arg name="steps" value="20"/>
            <arg name="trials" value="0"/>
          </include>
        </launch>""")
    with ros2(tmp_path, "launch", "outer.launch.xml", "folder:=run") as launch:
        assert launch.finish() == 0, launch.output
    assert (tmp_path / "run/policy.safetensors").exists()


def test_ros2_run_reaches_the_node(tmp_path):
    with ros2(tmp_path, "run", "maskgcrl", "reward", "--ros-args", "-p", "task:=nil") as node:
        assert node.finish() == 1
    assert "reward: Unknown task 'nil'" in node.output
