"""Sweeps on a real Ray cluster, which `two_nodes.py` starts where it can reach nothing else."""

import importlib.util
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from limpet2d import sweep
from support import drift

# The namespace of processes ends them all when its first one ends.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]

needs_ray = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="Ray is not installed")


@needs_ray
def test_two_nodes_give_this_machines_rows_though_a_worker_is_stopped():
    if not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("a network namespace needs Linux's `unshare` and `ip`")
    trial = subprocess.run([*ISOLATED, "ip", "link", "set", "lo", "up"], capture_output=True)
    if trial.returncode:
        pytest.skip(f"a network namespace cannot be made: {trial.stderr.decode().strip()}")
    command = [*ISOLATED, sys.executable, Path(__file__).with_name("two_nodes.py")]
    run = subprocess.run(command, capture_output=True, text=True, timeout=220)
    assert run.returncode == 0, run.stdout + run.stderr


@needs_ray
def test_an_address_where_nothing_listens_is_refused():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="no Ray cluster answers"):
            sweep(drift(), address=f"127.0.0.1:{deaf.getsockname()[1]}")


def test_without_ray_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "limpet2d._sweep.cluster", raising=False)
    with pytest.raises(ImportError, match=r"limpet2d\[ray\]"):
        sweep(drift(), address="auto")
