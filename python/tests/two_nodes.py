"""Starts a Ray cluster of two nodes and checks sweeps on it. `test_cluster.py` runs this."""

import importlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import pandas as pd

import limpet2d
from support import SCENES, firing, wait_for

ADDRESS = "127.0.0.1:6379"
HOME = Path.cwd()
# The nodes see an empty folder here, as other machines would.
PROJECT = HOME / "project"


def is_isolated():
    """Whether there is no way out. A new namespace may have tunnels, but they have no routes."""
    return not subprocess.check_output(["ip", "route"]) + subprocess.check_output(
        ["ip", "-6", "route", "show", "default"]
    )


def isolate(sockets):
    if os.getpid() != 1 or not is_isolated():
        sys.exit("this must be the first process in namespaces of its own, with only loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Ray looks up names as it starts. In this namespace of mounts, no server is known to ask.
    (HOME / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    subprocess.run(["mount", "--bind", HOME / "resolv.conf", "/etc/resolv.conf"], check=True)
    os.environ.update(
        HOME=str(HOME),
        RAY_USAGE_STATS_ENABLED="0",
        # Keeps Ray on loopback, and from looking for a route out to learn its own address.
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        # The cluster makes a token in that home.
        RAY_AUTH_MODE="token",
        RAY_TMPDIR=sockets,
    )
    # Without this file, Ray asks metadata services which cloud it is on, even with statistics off.
    (HOME / "ray_bootstrap_config.yaml").write_text("{}")


def serve():
    """Starts the nodes, says so, and keeps them until its input ends."""
    from ray.cluster_utils import Cluster

    subprocess.run(["mount", "-t", "tmpfs", "none", PROJECT], check=True)
    node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 80_000_000}
    cluster = Cluster()
    cluster.add_node(**node, gcs_server_port=6379, include_dashboard=False)
    cluster.add_node(**node)
    print("ready", flush=True)
    sys.stdin.read()
    cluster.shutdown()


def on_both(*arguments):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* runs failed")
        rows = limpet2d.sweep(*arguments, address=ADDRESS, progress=False)
        pd.testing.assert_frame_equal(rows, limpet2d.sweep(*arguments, progress=False))
    return rows


def check_a_stopped_worker_is_replaced():
    notes = HOME / "notes"
    notes.mkdir()

    def measure(scene):
        if ray := sys.modules.get("ray"):
            node = ray.get_runtime_context().get_node_id()
            (notes / f"{node} {os.getpid()} {scene.hash()}").touch()
            while not (HOME / "go").exists():
                time.sleep(0.02)
        return scene.report()["events"]

    def stop_one():
        try:
            # Each node is then in the middle of a run.
            wait_for(lambda: len({note.name.split()[0] for note in notes.iterdir()}) == 2)
            _, worker, run = next(notes.iterdir()).name.split()
            os.kill(int(worker), signal.SIGKILL)
            return run
        finally:
            (HOME / "go").touch()

    with ThreadPoolExecutor() as pool:
        stopped = pool.submit(stop_one)
        rows = on_both("battle", {"world.substeps": [2, 4]}, 4, 60, measure)
    assert rows["error"].isna().all()
    assert rows["hash"].nunique() == 8
    runs = sorted(note.name.split()[2] for note in notes.iterdir())
    assert runs == sorted([*rows["hash"], stopped.result()])


def check_files_and_modules_reach_the_nodes():
    for name in ("raid.toml", "quarry.tmx", "quarry.png"):
        shutil.copy(SCENES / name, name)
    Path("scoring.py").write_text("def height(scene): return scene.read('position', 'ball')[1]")
    sys.path.insert(0, str(PROJECT))
    height = importlib.import_module("scoring").height
    rows = on_both(PROJECT / "raid.toml", {"ball.spin": [0, 9, "fast"]}, 1, 320, height)
    assert rows["error"].isna().tolist() == [True, True, False]
    rows = on_both(lambda seed: limpet2d.Scene.load("raid.toml"), {}, 2, 20, height)
    assert rows["error"].isna().all()


def check_a_deadly_variant_is_a_row():
    def measure(scene):
        return os._exit(9) if scene.read("spin", "ball") else 1

    rows = on_both(firing(), {"ball.spin": [1, 0]}, 1, 0, measure)
    assert rows["error"].fillna("").tolist() == ["its worker died on each of 3 attempts", ""]


def check_a_connection_of_the_users_is_kept():
    import ray

    assert not ray.is_initialized()
    ray.init(ADDRESS)
    assert limpet2d.sweep(firing(), address="auto", progress=False)["error"].isna().all()
    assert len(ray.nodes()) == 2
    ray.shutdown()


def main(sockets):
    isolate(sockets)
    PROJECT.mkdir()
    command = ["unshare", "--mount", sys.executable, __file__, "serve"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as nodes:
        assert "ready\n" in nodes.stdout
        os.chdir(PROJECT)
        check_a_stopped_worker_is_replaced()
        check_files_and_modules_reach_the_nodes()
        check_a_deadly_variant_is_a_row()
        check_a_connection_of_the_users_is_kept()


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"] and is_isolated():
        serve()
    else:
        # The path of a socket must be short.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            main(folder)
