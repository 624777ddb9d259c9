"""Sweeps on this machine."""

import os
import signal
from collections import namedtuple
from dataclasses import make_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from limpet2d import SceneWarning, sweep, variant
from support import SCENES, drift, firing, output, program, script, wait_for


def test_rows_follow_the_grid():
    grid = {"ball.velocity": [(-2, 0), (-4, 0)], "ball.spin": np.arange(3)}
    rows = sweep(firing(), grid, [7, 2], 30, lambda scene: scene.state("ball"))
    assert [*rows.columns[:4], *rows.columns[-2:]] == [*grid, "seed", "position", "hash", "error"]
    assert rows["seed"].tolist() == [7, 2] * 6
    assert [x for x, _ in rows["position"]] == pytest.approx([-1] * 6 + [-2] * 6)
    assert rows["error"].isna().all()
    for _, row in rows.iterrows():
        scene = variant(firing(), {name: row[name] for name in grid}, row["seed"])
        scene.step(30)
        assert scene.hash() == row["hash"]
    assert rows["hash"].nunique() == 12


def test_by_default_a_row_is_the_programs_run(capsys):
    expected = program(SCENES / "raid.toml")
    (row,) = sweep(SCENES / "raid.toml").to_dict("records")
    assert {**expected["counts"], **expected["events"]}.items() <= row.items()
    assert row["hash"] == expected["hash"]
    assert "1/1" in capsys.readouterr().err
    assert list(Path("cache/limpet2d").iterdir()) == []


def test_no_run_affects_the_next():
    tables = drift()

    def make(seed, push):
        tables["bodies"][0]["spin"] = tables["bodies"][0].get("spin", 0) + push + seed
        return tables

    rows = sweep(make, {"push": [10, 20]}, 2, 0, lambda s: s.read("spin", "ball"), workers=1)
    assert rows["value"].tolist() == [10, 11, 20, 21]


def test_a_measure_may_return_any_record():
    def measure(scene):
        forms = [
            dict,
            namedtuple("Row", "a"),
            make_dataclass("Row", ["a"]),
            lambda a: pd.Series({"a": a}),
        ]
        return forms[scene.planned_steps](a=np.float32(2))

    assert sweep({}, {"world.steps": range(4)}, measure=measure)["a"].tolist() == [2] * 4


def test_functions_of_the_wrong_form_are_errors():
    with pytest.raises(TypeError, match="function of the scene alone"):
        sweep(drift(), measure=lambda scene, seed: 1)
    with pytest.raises(TypeError, match="must return a dict or a Scene"):
        variant(lambda seed: None)


def test_a_failure_is_a_row_and_a_lost_worker_is_replaced():
    def measure(scene):
        spin = int(scene.read("spin", "ball"))
        with Path(f"attempts {spin}").open("a") as attempts:
            attempts.write("x")
        if spin == 2 or (spin == 1 and Path("attempts 1").read_text() == "x"):
            os._exit(9)
        return {"hash": 0} if spin == 3 else {"ratio": 6 / spin}

    with pytest.warns(UserWarning, match="4 of 6 runs failed"):
        rows = sweep(drift(), {"ball.spin": [0, 1, 2, 3, "fast", 6]}, 1, 0, measure)
    assert rows["error"].fillna("").tolist() == [
        "ZeroDivisionError: division by zero",
        "",
        "its worker died on each of 3 attempts",
        "ValueError: `measure` returned `hash`, which is already a column",
        'SceneError: bodies[0].spin: invalid type: string "fast", expected a number',
        "",
    ]
    assert rows["ratio"].dropna().tolist() == [6, 1]
    assert [len(Path(f"attempts {spin}").read_text()) for spin in (0, 1, 2, 6)] == [1, 2, 3, 1]


def test_seeds_that_change_nothing_and_faults_in_runs_are_warned_of():
    rope = {"from": {"point": [12, 0]}, "to": {"point": [0, 0], "body": "ball"}}
    with (
        pytest.warns(UserWarning, match="this scene has none"),
        pytest.warns(SceneWarning, match="2 of 2 runs gave warnings.* starts through"),
    ):
        sweep({**drift(), "ropes": [rope]}, seeds=2, steps=1, workers=1)


# The run with a spin of 3 goes on for ever while the file `stall` is there.
STALLING = """
    import os, signal, limpet2d
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def measure(scene):
        spin = int(scene.read("spin", "ball"))
        with open("runs", "a") as runs:
            runs.write(str(spin))
        if spin == 3 and os.path.exists("stall"):
            scene.step(10**15)
        return spin

    ball = {"bodies": [{"name": "ball", "shapes": [{"circle": 1}]}]}
    print(limpet2d.sweep(ball, {"ball.spin": range(5)}, 1, 0, measure, workers=1).value.tolist())
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_an_interrupted_script_leaves_no_process_and_resumes(how):
    Path("stall").touch()
    Path("runs").touch()
    with script(STALLING, start_new_session=True) as process:
        wait_for(lambda: Path("runs").read_text() == "0123")
        started = psutil.Process(process.pid).children(recursive=True)
        if how == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        errors = process.communicate()[1]

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert started
    wait_for(lambda: not any(map(is_alive, started)))
    assert errors.count("Traceback") == (how == "ctrl-c")
    Path("stall").unlink()
    assert output(STALLING) == "[0, 1, 2, 3, 4]\n"
    assert Path("runs").read_text() == "012334"


def test_text_stays_text_through_the_store():
    words = ["=1+1", "007", "1e5", "NaN", "<b>", 'a"\n\u2028é']
    arguments = (lambda seed, word: {"bodies": [{"name": word, "shapes": [{"circle": 1}]}]},)
    arguments += ({"word": words}, 1, 0, lambda scene: next(iter(scene.names().values())))
    rows = sweep(*arguments, store="rows", workers=1)
    assert rows["word"].tolist() == rows["value"].tolist() == words
    pd.testing.assert_frame_equal(sweep(*arguments, store="rows"), rows)
    assert "<b>" not in rows._repr_html_()
