"""Scenes from files, names and dicts agree with the program."""

import importlib.metadata
import inspect
import json
import math
import tomllib
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest
from PIL import Image

import limpet2d
from limpet2d import Scene, SceneError, SceneWarning
from support import ROOT, SCENES, drift, program


def untimed(report):

    return {**report, "step_ms": list(report["step_ms"]), "systems_ms": None, "serial_share": None}


@pytest.mark.parametrize(
    ("scene", "steps"),
    [("battle", 600), ("hills", 120), *((SCENES / n, 320) for n in ("ambush.json", "raid.toml"))],
)
def test_the_report_is_the_programs(scene, steps):
    loaded = Scene.load(scene)
    loaded.step(steps)
    expected = program(scene, "--steps", steps)
    assert untimed(loaded.report()) == untimed(expected)
    assert (loaded.hash(), loaded.total_steps) == (expected["hash"], steps)
    assert loaded.time == pytest.approx(steps / 60)


def test_it_is_one_typed_abi3_wheel_of_the_librarys_version():
    wheel = importlib.metadata.distribution("limpet2d")
    assert "-abi3-" in wheel.read_text("WHEEL")
    folder = Path(limpet2d.__file__).parent
    assert (folder / "py.typed").is_file()
    assert not folder.is_relative_to(ROOT / "python/package")
    workspace = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]
    assert limpet2d.__version__ == wheel.version == workspace["package"]["version"]


def test_each_public_item_has_a_docstring():
    items = [getattr(limpet2d, name) for name in limpet2d.__all__]
    items = [item for item in items if callable(item)]
    items += [item for name, item in inspect.getmembers(Scene) if not name.startswith("_")]
    assert [item for item in items if not item.__doc__] == []


def test_a_dict_may_hold_numpy_values_tuples_and_paths():
    def tables(two, point, corners, flag, file):
        picture = {"image": {"file": file, "pixels_per_metre": two}}
        return {
            "world": {"substeps": two, "sleep": flag},
            "bodies": [
                {"position": point, "shapes": [{"polygon": corners}]},
                {"kind": "static", "shapes": [picture]},
            ],
        }

    Image.new("RGBA", (4, 4), "red").save("ground.png")
    corners = [[0, 0], [1, 0], [0, 1]]
    plain = Scene(tables(2, [0.5, 3], corners, False, "ground.png"))
    point = (np.float32(0.5), np.longdouble(3))
    odd = tables(np.uint8(2), point, np.asfortranarray(corners), np.False_, Path("ground.png"))
    assert Scene(MappingProxyType(odd)).snapshot() == plain.snapshot()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_is_loaded_and_swept(encoding):
    text = "// Café\n" + json.dumps(drift(), indent=1)[:-1] + ",}"
    Path("É scene.JSON").write_text(text, encoding, newline="\r\n")
    assert Scene.load("É scene.JSON").hash() == Scene(drift()).hash()
    values = {"ball.spin": 2}
    assert limpet2d.variant("É scene.JSON", values).read("spin", "ball") == 2


def test_a_mistake_in_a_file_has_its_line():
    Path("ball.toml").write_text("[[bodies]]\npostion = [0, 5]\n")
    with pytest.raises(SceneError, match=r"ball.toml:2:1: bodies\[0\].postion: .* `position`"):
        Scene.load("ball.toml")


def looped():
    tables = {}
    tables["world"] = tables
    return tables


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Scene.load("batle"), SceneError, "batle.*battle"),
        (lambda: Scene.load("absent.json"), SceneError, "absent.json: cannot be read"),
        (lambda: Scene("battle"), TypeError, "Scene.load"),
        (lambda: Scene({"bodis": []}), SceneError, "^bodis: .* nearest is `bodies`"),
        (lambda: Scene({"world": {"hz": math.nan}}), SceneError, "^world.hz: is NaN"),
        (lambda: Scene({"world": {"gravity": [0, math.inf]}}), SceneError, "^world.gravity"),
        (lambda: Scene({"world": {"hz": 1j}}), TypeError, "complex"),
        (lambda: Scene(looped()), ValueError, "hold themselves"),
        (lambda: Scene.restore(b"LIMPET2D and so on"), SceneError, "cannot be resumed"),
        (lambda: Scene.restore(Scene().snapshot()[:-9]), SceneError, "cannot be resumed"),
    ],
)
def test_bad_scenes_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_infinity_is_taken_where_a_file_may_have_it():
    assert Scene({"world": {"max_speed": math.inf}}).snapshot() == Scene().snapshot()


def test_what_the_program_warns_of_is_a_warning():
    rope = {"from": {"point": [12, 0]}, "to": {"point": [0, 0], "body": "ball"}}
    scene = Scene({**drift(), "ropes": [rope]})
    with pytest.warns(SceneWarning, match="step 1: rope .* starts through body") as given:
        scene.step()
    assert given[0].filename == __file__
