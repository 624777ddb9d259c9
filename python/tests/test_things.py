"""Spawning, reading, writing and acting."""

import math

import numpy as np
import pandas as pd
import pytest

from limpet2d import Scene, SceneError
from support import drift

DISC = {"shapes": [{"circle": 0.1}]}
GRID = np.array([[0, 2], [1, 3], [2, 4]])


@pytest.fixture
def scene():
    return Scene(drift())


def test_spawning_by_columns_is_spawning_each_table(scene):
    radii = [0.1, 0.2, 0.3]
    ids = scene.spawn(
        "bodies", DISC, {"position": GRID, "shapes[0].circle": radii, "team": range(3)}
    )
    other = Scene(drift())
    tables = [
        {"position": at, "team": team, "shapes": [{"circle": radius}]}
        for team, (at, radius) in enumerate(zip(GRID, radii, strict=True))
    ]
    assert (
        other.spawn("bodies", tables).tolist() == ids.tolist() == scene.ids("bodies")[2:].tolist()
    )
    assert other.snapshot() == scene.snapshot()
    scene.step()
    assert scene.read("mass", ids) == pytest.approx(math.pi * np.square(radii))


def test_a_column_may_hold_words_or_flags(scene):
    rows = {
        "name": ["x", "y"],
        "kind": np.array(["static", "dynamic"]),
        "position": [[0, 3], [0, 6]],
    }
    ids = scene.spawn("bodies", DISC, pd.DataFrame({**rows, "lock_rotation": [False, True]}))
    assert [scene.names()[each] for each in ids] == ["x", "y"]
    scene.act(impulse="y", value=[1, 0], point=[0, 7])
    scene.step()
    assert scene.read("spin", "y") == 0 < scene.read("velocity", "y")[0]
    assert scene.at_points([0, 3], kind="static")["body"].tolist() == [ids[0]]


def test_ids_stand_for_names(scene):
    discs = scene.spawn("bodies", DISC, {"position": GRID})
    links = {"b": discs, "anchor_b": GRID}
    joints = scene.spawn("joints", {"kind": "distance", "a": "wall", "anchor_a": [9, 0]}, links)
    scene.act(impulse=discs[0], value=(-1, 0))
    scene.step(60)
    lengths = np.linalg.norm(scene.read("position", discs) - (9, 0), axis=1)
    assert lengths == pytest.approx(np.linalg.norm(GRID - (9, 0), axis=1), abs=0.01)
    assert scene.read("force", joints)[0] > 0


@pytest.mark.parametrize(
    "values",
    [
        GRID.tolist(),
        [tuple(row) for row in GRID],
        GRID.astype(np.uint8),
        GRID.astype(np.float16),
        GRID.astype(">f8"),
        GRID.astype(object),
        np.asfortranarray(GRID, np.float32),
        np.repeat(GRID, 2, axis=1)[:, ::2],
        GRID[::-1].astype(np.float32)[::-1],
        pd.DataFrame(GRID),
        pd.Series(GRID.tolist()),
    ],
)
def test_any_array_is_taken(scene, values):
    ids = scene.spawn("bodies", DISC, {"position": values})
    scene.write("velocity", ids, values)
    scene.step(30)
    assert scene.read("position", ids) == pytest.approx(GRID * 1.5, abs=1e-4)


@pytest.mark.parametrize(
    "convert", [list, tuple, iter, pd.Series, lambda ids: ids.astype(">u8"), lambda ids: ids / 1]
)
def test_any_list_of_ids_is_taken(scene, convert):
    ids = scene.spawn("bodies", DISC, {"position": GRID})
    assert scene.read("position", convert(ids[::-2])).tolist() == [[2, 4], [0, 2]]


def test_one_thing_has_no_axis_and_one_value_serves_all(scene):
    scene.write("pose", ["ball", scene.id("wall")], [1, 2, 0.5])
    assert scene.read("position", "ball").tolist() == scene.state("wall")["position"] == [1, 2]
    assert isinstance(scene.read("angle", "wall"), np.float32)
    assert scene.read("position", []).shape == (0, 2)
    scene.write("position", [], [])
    assert scene.spawn("mines", {}, {"position": np.empty((0, 2))}).shape == (0,)


def test_what_is_read_is_a_copy(scene):
    scene.read("position", "ball")[:] = 7
    assert scene.read("position", "ball").tolist() == [0, 0]


BOTH = ["ball", "wall"]
MASKED = np.ma.masked_equal([1, 2], 2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: s.write("position", BOTH, [1, 2, 3, 4]), ValueError, r"\(4,\).*needs \(2, 2\)"),
        (lambda s: s.write("position", BOTH, [[1], [2]]), ValueError, "shape"),
        (lambda s: s.write("position", BOTH, [[1, 2], [3]]), ValueError, "different lengths"),
        (lambda s: s.write("angle", BOTH, [1, math.nan]), SceneError, r"angle\[1\].*finite"),
        (lambda s: s.write("angle", BOTH, [1, 1e300]), SceneError, r"angle\[1\].*finite"),
        (lambda s: s.write("position", BOTH, [[1, 1], [1e20, 0]]), SceneError, r"position\[1\]"),
        (lambda s: s.write("angle", BOTH, ["1", "2"]), TypeError, "must be numbers"),
        (lambda s: s.write("angle", BOTH, [1, None]), TypeError, "must be numbers"),
        (lambda s: s.write("angle", BOTH, [1, 2j]), TypeError, "must be numbers"),
        (lambda s: s.write("angle", BOTH, MASKED), ValueError, "masked"),
        (lambda s: s.write("angle", ["ball", "bal"], 1), KeyError, "bal"),
        (lambda s: s.write("mass", "ball", 1), SceneError, "only be read"),
        (lambda s: s.read("postion", "ball"), SceneError, "position"),
        (lambda s: s.read("tension", "ball"), SceneError, "only ropes"),
        (lambda s: s.read("angle", np.array([-1])), ValueError, "an id is -1"),
        (lambda s: s.read("angle", np.array([True, False])), TypeError, "not a bool"),
        (lambda s: s.read("angle", s.ids("bodies").astype("f4")), TypeError, "do not fit"),
        (lambda s: s.despawn(["ball", 0]), KeyError, "the id 0"),
        (lambda s: s.spawn("body", DISC), SceneError, "`bodies`"),
        (lambda s: s.spawn("bodies", [DISC, {}]), SceneError, r"bodies\[1\].*shapes"),
        (lambda s: s.spawn("bodies", DISC, {"spin": [1, math.nan]}), SceneError, r"spin\[1\]"),
        (lambda s: s.spawn("bodies", DISC, {"spn": [1]}), SceneError, "nearest is `spin`"),
        (lambda s: s.spawn("bodies", DISC, {"position": GRID.T}), ValueError, r"\(2, 3\)"),
        (lambda s: s.spawn("bodies", DISC, {"position": GRID, "spin": [1]}), ValueError, "length"),
        (lambda s: s.act(detonate="ball"), SceneError, "not a mine"),
        (lambda s: s.blast([0, 0], math.nan, 1), SceneError, "radius"),
    ],
)
def test_a_bad_call_changes_nothing(scene, call, error, message):
    with pytest.raises(error, match=message):
        call(scene)
    untouched = Scene(drift())
    for each in (scene, untouched):
        each.step()
    assert scene.hash() == untouched.hash()


def test_a_stale_id_is_not_taken_for_what_has_its_place(scene):
    old = scene.id("ball")
    scene.despawn("ball")
    new = scene.spawn("bodies", DISC)
    with pytest.raises(KeyError, match="removed"):
        scene.write("spin", [new, old], 3)
    assert (scene.read("spin", new), scene.state(old), scene.names()[old]) == (0, None, "ball")


def test_a_blast_falls_off_in_a_straight_line(scene):
    scene.blast((-1.5, 0), radius=4, impulse=2)
    scene.step(2)
    assert scene.read("velocity", "ball") == pytest.approx([2 * 0.75 / (math.pi / 4), 0])
