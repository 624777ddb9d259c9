"""What parameters and seeds do to a scene."""

import tomllib
from pathlib import Path

import pytest

from limpet2d import Scene, sweep, variant
from support import SCENES, drift, firing


def end(scene):
    scene.step(40)
    return scene.hash()


def test_paths_reach_keys_names_items_and_all_items():
    tables, expected = firing(), firing()
    for each in (tables, expected):
        each["emitters"][0]["name"] = "west.gun 1"
    values = {
        "world.gravity[1]": -3,
        "ball.shapes[0].circle": 1,
        "bodies[*].angle": 0.25,
        "west.gun 1.projectile.mass": 2,
    }
    expected["world"]["gravity"] = [0, -3]
    expected["bodies"][0]["shapes"][0]["circle"] = 1
    for body in expected["bodies"]:
        body["angle"] = 0.25
    expected["emitters"][0]["projectile"] = {"mass": 2}
    assert variant(tables, values).snapshot() == Scene(expected).snapshot()
    assert tables["bodies"] == drift()["bodies"]


def test_a_seed_moves_each_emitters_seed():
    expected = firing()
    expected["emitters"][0]["seed"] += 3 << 32
    assert end(variant(firing(), seed=3)) == end(Scene(expected)) != end(Scene(firing()))
    assert end(variant(Scene(firing()), seed=3)) == end(Scene(expected))


@pytest.mark.parametrize("scene", ["battle", *sorted(SCENES.glob("*.t*")), SCENES / "ambush.json"])
def test_seed_0_is_the_scene_as_it_is(scene):
    assert end(variant(scene)) == end(Scene.load(scene))


def test_a_files_infinity_is_kept():
    text = """
        bodies = [{ name = "ball", shapes = [{ circle = 0.5, density = 1000 }] }]
        [[ropes]]
        from.point = [0, 50]
        to = { point = [0, 0], body = "ball" }
        reel = -30
        reel_force = inf
    """
    Path("winch.toml").write_text(text)
    loaded = Scene.load("winch.toml").snapshot()
    assert variant("winch.toml").snapshot() == Scene(tomllib.loads(text)).snapshot() == loaded


def test_a_finished_scene_has_its_settings():
    scene = variant(Scene(drift()), {"world.gravity": (6, 0)})
    scene.step(30)
    assert scene.read("velocity", "ball") == pytest.approx([3, 0])


@pytest.mark.parametrize(
    ("scene", "parameters", "message"),
    [
        (drift(), {"bal.spin": [1]}, "`bal.spin`: .* nearest is `ball`"),
        (drift(), {"ball.spn": [1]}, r"`bodies\[0\]` has no key `spn`; the nearest is `spin`"),
        (drift(), {"ball.character.wlk": [1]}, "no key `wlk`"),
        (drift(), {"world.hz.low": [1]}, "no key `low`"),
        (drift(), {"bodies[2].spin": [1]}, r"ends at \[1\]"),
        (drift(), {"bodies.spin": [1]}, "is a list"),
        (drift(), {"mines[*].fuse": [1]}, "no list of items at `mines`"),
        (drift(), {"ball..spin": [1]}, "is not a path"),
        (drift(), {"ball.spin": [1], "bodies[*].spin": [1]}, "set the same value"),
        (drift(), {"world.gravity[0]": [1], "world": [{}]}, "set the same value"),
        (drift(), {"ball.spin": []}, "has no values"),
        (drift(), {"ball.kind": "static"}, "must be a list"),
        (drift(), {"ball.spin": range(10**12)}, "limit"),
        (drift(), {"ball.spin": range(2000), "ball.angle": range(2000)}, "4,000,000 runs"),
        ("battle", {"mines[0].fuse": [1]}, "has only world.gravity"),
        (lambda seed, spin: drift(), {"spn": [1]}, "unexpected keyword argument 'spn'"),
        (lambda spin: drift(), {"spin": [1]}, "'seed'"),
        ({"bodies": [{}]}, {}, "shapes"),
    ],
)
def test_a_bad_grid_is_refused_before_any_run(scene, parameters, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sweep(scene, parameters, store="rows")
    assert not Path("rows").exists()
