import gc
import os
import sys

import pytest

# Whatever the shell has set, tests speak only on loopback, in a ROS domain of their own.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
_worker = os.environ.get("PYTEST_XDIST_WORKER")
_number = os.getppid() + int(_worker.removeprefix("gw")) if _worker else os.getpid()
os.environ["ROS_DOMAIN_ID"] = str(20 + _number % 80)
for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
    os.environ.pop(name, None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Hundreds of processes start, and each would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_configure(config):
    config.addinivalue_line("markers", "long: starts first, so that no worker waits for it last")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish():
    # A full collection over the libraries' objects would silence a probe for longer than a
    # driver allows.
    gc.freeze()


@pytest.fixture(autouse=True)
def _same_random_numbers():
    """Whatever ran before it, a test draws the same from torch."""
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
