"""Starts a Ray cluster of two nodes and checks sweeps on it. `test_cluster.py` runs this."""

import importlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import pandas as pd
import pytest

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


def check_a_stopped_process_is_replaced(whole_node):
    """Stops a worker in the middle of a run, or with it the process that is its node."""
    notes = Path(tempfile.mkdtemp(dir=HOME))
    go = notes.with_suffix(".go")

    def measure(scene):
        ray = sys.modules.get("ray")
        if ray and ray.is_initialized():
            node = ray.get_runtime_context().get_node_id()
            (notes / f"{node} {os.getpid()} {os.getppid()} {scene.hash()}").touch()
            wait_for(go.exists)
        return scene.report()["events"]

    def stop_one():
        try:
            wait_for(lambda: len(list(notes.iterdir())) == 2)
            nodes = sys.modules["ray"].nodes()
            (second,) = (it for it in nodes if "node:__internal_head__" not in it["Resources"])
            (note,) = notes.glob(f"{second['NodeID']} *")
            _, worker, node, run = note.name.split()
            for process in [worker, node] if whole_node else [worker]:
                os.kill(int(process), signal.SIGKILL)
            return run
        finally:
            go.touch()

    with ThreadPoolExecutor() as pool:
        stopped = pool.submit(stop_one)
        rows = on_both("battle", {"world.substeps": [2, 4]}, 4, 60, measure)
    assert rows["error"].isna().all()
    assert rows["hash"].nunique() == 8
    runs = sorted(note.name.split()[-1] for note in notes.iterdir())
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


def check_ctrl_c_frees_the_cluster_and_keeps_the_users_connection():
    import ray

    assert not ray.is_initialized()
    ray.init(ADDRESS)
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def press_ctrl_c():
        wait_for(lambda: not ray.available_resources().get("CPU"))
        os.kill(os.getpid(), signal.SIGINT)

    with ThreadPoolExecutor() as pool:
        pool.submit(press_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            limpet2d.sweep(firing(), {}, 4, 10**15, address="auto", progress=False)
    # This could not end if those runs went on.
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
        check_a_stopped_process_is_replaced(whole_node=False)
        check_files_and_modules_reach_the_nodes()
        check_a_deadly_variant_is_a_row()
        check_ctrl_c_frees_the_cluster_and_keeps_the_users_connection()
        check_a_stopped_process_is_replaced(whole_node=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"] and is_isolated():
        serve()
    else:
        # The path of a socket must be short.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            main(folder)
