"""Steps, their events, copies, threads, signals and forks."""

import copy
import json
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import limpet2d
from limpet2d import Scene
from support import SCENES, drift, firing, output, program, script

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


def stepped(scene, steps):
    scene.step(steps)
    return scene


@pytest.mark.parametrize("n", [-1, 1.5, float("nan"), 2**64, "3", None, True])
def test_a_bad_count_of_steps_is_refused(n):
    with pytest.raises((TypeError, ValueError), match="whole number"):
        Scene().step(n)


def test_settings_can_be_changed():
    scene = Scene(drift())
    scene.configure(gravity=np.array([0, -4]), hz=10)
    with pytest.raises(limpet2d.SceneError, match="hz"):
        scene.configure(gravity=[0, 9], hz=0)
    scene.step(np.int8(5))
    assert scene.read("velocity", "ball") == pytest.approx([0, -2])


def test_events_of_every_step_are_those_that_the_program_writes():
    program("range", "--steps", 300, "--events", "events.jsonl")
    lines = map(json.loads, Path("events.jsonl").read_text().splitlines())
    expected = [line for line in lines if line["kind"] == "hit"]
    scene = Scene.load("range")
    hits = pd.DataFrame(scene.step(300, events="hit"))
    assert hits["step"].nunique() > 1
    assert hits["step"].tolist() == [line["step"] for line in expected]
    points = np.array([line["point"] for line in expected], np.float32)
    assert np.array_equal(hits[["point_x", "point_y"]], points)
    names = [line["body"] if isinstance(line["body"], str) else None for line in expected]
    assert [scene.names().get(body) for body in hits["body"]] == names


def test_each_kind_is_a_table_as_long_as_the_reports_count():
    scene = Scene.load("battle")
    tables = scene.step(240, events=limpet2d.EVENT_KINDS)
    lengths = {kind: len(pd.DataFrame(table)) for kind, table in tables.items()}
    assert scene.report()["events"].items() <= lengths.items()
    assert set(tables["spent"]["cause"]) >= {"hit"}
    none = scene.step(0, events="spent")
    assert {key: len(it) for key, it in none.items()} == dict.fromkeys(tables["spent"], 0)


def test_a_misspelt_kind_is_refused_before_any_step():
    scene = Scene()
    with pytest.raises(ValueError, match=r'"hits".* hit,'):
        scene.step(5, events=["hits"])
    assert scene.total_steps == 0


def test_events_do_not_fill_the_memory(monkeypatch):
    monkeypatch.setattr("limpet2d._scene.MAX_EVENTS", 100)
    with pytest.raises(MemoryError, match="fewer steps"):
        Scene(firing()).step(10**12, events="hit")


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))]
)
@pytest.mark.parametrize("name", ["battle", "hills", SCENES / "raid.toml"])
@pytest.mark.parametrize("start", [0, 200])
def test_a_copy_goes_on_bit_for_bit(duplicate, name, start):
    scene = stepped(Scene.load(name), start)
    scene.spawn("bodies", {"name": "late", "position": [3, 12], "shapes": [{"circle": 0.3}]})
    scene.blast([3, 11], 3, 0.5)
    twin = duplicate(scene)
    reports = [stepped(each, 110).report() for each in (scene, twin)]
    for key in ("hash", "steps", "events", "entities"):
        assert reports[0][key] == reports[1][key]


def test_snapshots_pass_to_and_from_the_program():
    whole = program("minefield", "--steps", 100)["hash"]
    Path("half").write_bytes(stepped(Scene.load("minefield"), 50).snapshot())
    assert program("--resume", "half", "--steps", 25, "--save", "more")["total_steps"] == 75
    assert stepped(Scene.restore(Path("more").read_bytes()), 25).hash() == whole


def test_threads_share_one_scene_or_have_their_own():
    expected = stepped(Scene.load("battle"), 120).hash()

    def own(threads):
        scene = Scene.load("battle")
        scene.threads = threads
        report = stepped(scene, 120).report()
        return report["threads"], report["hash"]

    shared = Scene.load("battle")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(own, [1, 3, 3])) == [(1, expected), (3, expected), (3, expected)]
        list(pool.map(lambda _: stepped(shared, 3).report(), range(40)))
    assert shared.hash() == expected


def test_other_threads_run_during_a_step():
    # With this interval, the GIL changes hands only when it is let go.
    printed = output("""
        import sys, threading, limpet2d
        scene, go, seen = limpet2d.Scene.load("battle"), threading.Event(), []
        thread = threading.Thread(target=lambda: go.wait() and seen.append("during"))
        sys.setswitchinterval(1000)
        thread.start()
        go.set()
        scene.step(300)
        print(seen)
    """)
    assert printed == "['during']\n"


@posix
def test_ctrl_c_stops_between_steps():
    text = """
        import signal, limpet2d
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene = limpet2d.Scene.load("minefield")
        try:
            print("stepping", flush=True)
            scene.step(10**15)
        except KeyboardInterrupt:
            scene.step()
            print(scene.total_steps, scene.hash())
    """
    with script(text) as process:
        process.stdout.readline()
        threading.Event().wait(0.2)
        process.send_signal(signal.SIGINT)
        steps, digest = process.communicate()[0].split()
    assert stepped(Scene.load("minefield"), int(steps)).hash() == digest


@posix
def test_a_forked_child_steps_on_threads_of_its_own():
    printed = output("""
        import os, threading, time, psutil, limpet2d
        scene, busy = limpet2d.Scene.load("battle"), limpet2d.Scene()
        scene.threads = 3
        scene.step(100)
        threading.Thread(target=busy.step, args=(10**15,), daemon=True).start()
        while busy._lock.acquire(blocking=False):
            busy._lock.release()
            time.sleep(0.01)
        if child := os.fork():
            os.waitpid(child, 0)
        else:
            try:
                busy.step()
            except RuntimeError as error:
                print(error)
        scene.step(100)
        print(scene.hash(), psutil.Process().num_threads() > 3, flush=True)
        os._exit(0)
    """)
    expected = f"{stepped(Scene.load('battle'), 200).hash()} True"
    refusal = "another thread was using this scene when the process forked"
    assert printed.splitlines() == [refusal, expected, expected]


def test_python_can_end_while_a_thread_is_stepping():
    printed = output("""
        import threading, time, limpet2d
        threading.Thread(target=limpet2d.Scene().step, args=(10**15,), daemon=True).start()
        time.sleep(0.25)
        print("done")
    """)
    assert printed == "done\n"
