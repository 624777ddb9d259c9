"""Which rows are used again, and which never are."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from limpet2d import sweep
from support import SCENES, drift, firing, output


def counted(scene):
    with Path("runs").open("a") as runs:
        runs.write("x")
    return {"angle": scene.read("angle", "ball"), "missing": float("nan")}


def runs():
    count = len(Path("runs").read_text()) if Path("runs").exists() else 0
    Path("runs").unlink(missing_ok=True)
    return count


def spin(spins=(1, 2), seeds=1, **changes):
    arguments = {"scene": firing(), "steps": 6, "measure": counted, "store": "rows", **changes}
    return sweep(parameters={"ball.spin": spins}, seeds=seeds, workers=1, **arguments)


def test_a_grid_that_grows_runs_only_its_new_rows():
    spin()
    assert runs() == 2
    grown = spin([3, 2, 1, 2], seeds=2)
    assert runs() == 4
    pd.testing.assert_frame_equal(grown, spin([3, 2, 1, 2], seeds=2, store="fresh"))


@pytest.mark.parametrize(("keep", "lost"), [(-1, 0), (-20, 1), (30, 2), (0, 2)])
def test_a_store_that_was_cut_short_resumes(keep, lost):
    whole = spin()
    runs()
    Path("rows").write_bytes(Path("rows").read_bytes()[:keep])
    pd.testing.assert_frame_equal(spin(), whole)
    assert runs() == lost
    spin([1, 2, 3])
    pd.testing.assert_frame_equal(spin(), whole)
    assert runs() == 1


def test_another_sweeps_store_is_refused_and_kept():
    spin()
    before = Path("rows").read_bytes()
    for name, value in [("scene", drift()), ("steps", 7), ("measure", lambda scene: 1)]:
        with pytest.raises(ValueError, match=f"differs in its {name};"):
            spin(**{name: value})
    assert Path("rows").read_bytes() == before


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "{}", "\n"])
def test_a_file_that_is_no_store_is_left_alone(text):
    Path("rows").write_text(text)
    with pytest.raises(ValueError, match="not the store"):
        spin()
    assert Path("rows").read_text() == text


def test_a_row_is_run_again_if_a_file_of_its_scene_has_changed():
    for name in ("raid.toml", "quarry.tmx", "quarry.png"):
        shutil.copy(SCENES / name, name)
    shutil.copy("quarry.tmx", "other.tmx")

    def run():
        grid = {"maps[0].file": ["quarry.tmx", "other.tmx"]}
        sweep("raid.toml", grid, 1, 1, counted, store="rows", workers=1)
        return runs()

    assert [run(), run()] == [2, 0]
    Path("other.tmx").write_text(Path("other.tmx").read_text() + "\n")
    assert run() == 1
    Path("quarry.tmx").write_text(Path("quarry.tmx").read_text() + "\n")
    with pytest.raises(ValueError, match="differs in its scene"):
        run()


def test_a_cache_that_cannot_be_written_does_not_stop_a_sweep():
    Path("cache").touch()
    with pytest.warns(UserWarning, match="cannot be resumed"):
        assert len(spin(store=None)) == 2


MEASURE = """
import dataclasses, functools, threading
import numpy as np
import helpers, limpet2d
from limpet2d._sweep.fingerprint import Fingerprint

LIMIT, WEIGHTS, KINDS, LOCK = 3, np.array([1, 2]), {"hit", "stuck", "armed"}, threading.Lock()
LEVEL = limpet2d.Scene.load("minefield")

@dataclasses.dataclass
class Score:
    scale: float
    @property
    def half(self):
        return self.scale / 2

@functools.cache
def depth(n, start=10):
    return depth(n - 1) if n else start

def measure(bonus, scene):
    import late
    kinds = [kind for kind in KINDS if LIMIT and kind in {"a", "b", "c"}]
    return kinds, WEIGHTS, LOCK, LEVEL, Score(1.5).half, depth(2), helpers.used(), late.X, SCORE

SCORE, UNUSED = Score(4.5), 1
print(Fingerprint(functools.partial(measure, 7)).digest)
"""
HELPERS = "GAIN = 11\ndef used(): return GAIN\ndef unused(): return 12\n"


def test_a_fingerprint_follows_what_a_function_uses_and_nothing_else():
    def digest(old="", new="", hash_seed="1"):
        Path("helpers.py").write_text(HELPERS.replace(old, new))
        Path("late.py").write_text("X = 13".replace(old, new))
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONDONTWRITEBYTECODE": "1"}
        return output(MEASURE.replace(old, new), env=environment)

    first = digest()
    assert digest("\nLIMIT", "\n\n# A remark.\nLIMIT", hash_seed="2") == first
    assert digest("return 12", "return 0") == digest("(4.5), 1", "(4.5), 2") == first
    for old, new in [
        ("= 3,", "= 4,"),
        ("[1, 2]", "[1, 3]"),
        ('"armed"', '"broke"'),
        ("minefield", "range"),
        ("/ 2", "/ 3"),
        ("start=10", "start=9"),
        ("4.5", "5.5"),
        ("measure, 7", "measure, 8"),
        ("GAIN = 11", "GAIN = 0"),
        ("X = 13", "X = 0"),
    ]:
        assert digest(old, new) != first, old
