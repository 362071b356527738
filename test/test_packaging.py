"""Installs a copy of the checkout as pip and as colcon would, and uses it from elsewhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from maskgcrl.ros.graphs import GRAPHS, NODES

ROOT = Path(__file__).parent.parent
FOLDERS = ["config", "launch", "resource", "src"]
FILES = ["LICENSE", "MANIFEST.in", "package.xml", "pyproject.toml", "setup.py"]
# Under `colcon test`, setup.py would take pip for colcon.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "COLCON"} | {
    "VIRTUAL_ENV": sys.prefix
}


def run(*command, cwd, check=True, **environment):
    result = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | environment, capture_output=True, text=True
    )
    assert not (check and result.returncode), result.stdout + result.stderr
    return result.stdout + result.stderr


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "src/maskgcrl"
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=litter)
    for file in FILES:
        shutil.copy(ROOT / file, copy)
    return copy


def check_installation(prefix, use):
    """`use` runs a command as someone who has installed to `prefix` would."""
    assert {path.name for path in (prefix / "bin").iterdir()} == {"maskgcrl"}
    assert {path.name for path in (prefix / "lib/maskgcrl").iterdir()} == set(NODES)
    for graph in GRAPHS:
        assert (prefix / f"share/maskgcrl/launch/{graph}.launch.py").is_file()
    code = "import torch; from maskgcrl.core.schema import CONFIG; print(CONFIG)"
    config = Path(use(prefix / "share/maskgcrl/python", "-c", code).strip())
    assert not config.is_relative_to(ROOT)
    assert files_in(config) == files_in(ROOT / "config")
    assert "Did you mean 'apple'" in use(
        prefix / "bin/maskgcrl", "up", "franka_learn", "prompt:=aple"
    )
    node = prefix / "lib/maskgcrl/reward"
    assert "reward: Unknown task 'nil'" in use(node, "--ros-args", "-p", "task:=nil")


def test_a_wheel_built_from_the_sdist_works_elsewhere(checkout, tmp_path):
    build = "from setuptools.build_meta import build_sdist; build_sdist('dist')"
    run(sys.executable, "-c", build, cwd=checkout)
    prefix, (sdist,) = tmp_path / "prefix", checkout.glob("dist/*.tar.gz")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    install = ["pip", "install", *offline, "--ignore-installed", "--prefix", prefix, sdist]
    run(sys.executable, "-m", *install, cwd=tmp_path)
    shutil.rmtree(checkout)
    (package,) = prefix.glob("lib/*/site-packages")
    path = os.pathsep.join(filter(None, [str(package), os.environ.get("PYTHONPATH")]))
    check_installation(prefix, lambda *words: run(*words, cwd="/", check=False, PYTHONPATH=path))


@pytest.mark.skipif(not shutil.which("colcon"), reason="Needs colcon.")
@pytest.mark.parametrize("options", [[], ["--symlink-install"]], ids=["copied", "linked"])
def test_a_colcon_build_remembers_the_environment_with_torch(checkout, tmp_path, options):
    run("colcon", "build", *options, cwd=tmp_path)
    shell = ["sh", "-c", '. install/local_setup.sh && exec "$@"', "sh"]
    check_installation(
        tmp_path / "install/maskgcrl",
        lambda *words: run(*shell, *words, cwd=tmp_path, check=False, VIRTUAL_ENV=""),
    )
