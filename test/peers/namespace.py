"""Runs a command or a test in a network namespace that has only loopback."""

import functools
import inspect
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from peers.process import TEST_ROOT

_ENTER = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
_TIMEOUT_S = 1200
_results = {}


def is_isolated():
    """Whether loopback is this process's only working interface."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    fallback_tunnels = ("tunl", "sit", "gre", "erspan", "ip_vti", "ip6")
    names = [name for _, name in socket.if_nameindex() if not name.startswith(fallback_tunnels)]
    return names == ["lo"] and not routes


@functools.cache
def _available():
    try:
        return subprocess.run([*_ENTER, "true"], capture_output=True).returncode == 0
    except OSError:
        return False


def isolate(command):
    """`command`, made to run in a new namespace. Skips the test where none can be had."""
    if not _available():
        pytest.skip("Needs unprivileged network namespaces, `unshare` and iproute2's `ip`.")
    return [*_ENTER, *map(str, command)]


def isolated(test):
    """The outermost decorator of a test function that must run, with its fixtures, in a namespace.

    A module's isolated tests share one child pytest, and each then reports its own result.
    """
    if is_isolated():
        return test

    def outside(request, **_):
        node = request.node
        if node.nodeid not in _results:
            _run([i for i in request.session.items if i.path == node.path and _is_outside(i)])
        failure, skip = _results[node.nodeid]
        if failure is not None:
            pytest.fail(failure, pytrace=False)
        if skip is not None:
            pytest.skip(skip)

    names = ["request"]
    for mark in getattr(test, "pytestmark", []):
        if mark.name == "parametrize":
            given = mark.args[0]
            names += given.replace(",", " ").split() if isinstance(given, str) else given
    outside.__dict__.update(test.__dict__, runs_isolated=True)
    outside.__name__, outside.__doc__ = test.__name__, test.__doc__
    keyword = inspect.Parameter.KEYWORD_ONLY
    outside.__signature__ = inspect.Signature([inspect.Parameter(n, keyword) for n in names])
    return outside


def _is_outside(item):
    return getattr(getattr(item, "function", None), "runs_isolated", False)


def _run(items):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        options = ["-q", "-m", "", "-p", "no:cacheprovider", "--import-mode=importlib"]
        options += ["-o", f"pythonpath={TEST_ROOT}", f"--junitxml={report}"]
        tests = [f"{item.path}::{item.name}" for item in items]
        # Nothing in a namespace can raise its priority as a driver does. Without the right to do
        # so out here either, `nice` only complains.
        urgent = ["nice", "-n", "-10"] if items[0].get_closest_marker("realtime") else []
        child = subprocess.run(
            [*urgent, *isolate([sys.executable, "-m", "pytest", *options, *tests])],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=_TIMEOUT_S,
        )
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    print(child.stdout)
    for item in items:
        own = [case for case in cases if case.get("name") == item.name]
        notes = [note for case in own for note in case]
        failures = [note.text or "" for note in notes if note.tag in ("failure", "error")]
        skips = [note.get("message") for note in notes if note.tag == "skipped"]
        if not own or child.returncode not in (0, 1):
            failures.append(f"pytest exited with {child.returncode}:\n{child.stdout}")
        _results[item.nodeid] = ("\n".join(failures) if failures else None, next(iter(skips), None))
