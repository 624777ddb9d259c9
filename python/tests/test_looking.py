"""Queries and pictures."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from limpet2d import Scene
from support import drift


@pytest.fixture
def scene():
    return Scene(drift())


def bodies(scene, table):
    return pd.DataFrame(table)["body"].map(scene.names()).tolist()


def test_rays(scene):
    hits = scene.rays([[-3, 0], [-3, 30], [-3, 5]], [[20, 0], [20, 30], [20, 5]])
    assert (bodies(scene, hits), hits["query"].tolist()) == (["ball", "wall"], [0, 2])
    assert hits["distance"] == pytest.approx([2.5, 12.5])
    assert hits["normal_x"] == pytest.approx([-1, -1])
    assert bodies(scene, scene.rays((-3, 0), [(20, 0)], every=True)) == ["ball", "wall"]
    assert bodies(scene, scene.rays((-3, 0), (20, 0), exclude="ball")) == ["wall"]
    assert bodies(scene, scene.rays((-3, 0), (20, 0), kind="static")) == ["wall"]
    assert bodies(scene, scene.rays((-3, 0), [])) == []


def test_points_and_shapes(scene):
    assert scene.at_points([[5, 5], [10, 3]])["query"].tolist() == [1]
    assert scene.nearest([[3, 4], [8, 0]])["distance"] == pytest.approx([4.5, 1.5])
    assert bodies(scene, scene.nearest([[3, 4], [8, 0]], 2)) == ["wall"]
    probe = {"circle": 1, "offset": [6, 0]}
    assert bodies(scene, scene.near(probe, 5)) == ["wall", "ball"]
    assert scene.cast(probe, [-10, 0])["distance"] == pytest.approx([4.5], abs=0.01)


def test_a_query_sees_what_was_just_written(scene):
    scene.step()
    scene.write("position", "ball", [5, 5])
    assert bodies(scene, scene.at_points([5, 5])) == ["ball"]


def test_contacts_bear_the_weight(scene):
    scene.configure(gravity=[10, 0], sleep=False)
    scene.step(200)
    contacts = scene.contacts("ball")
    assert bodies(scene, contacts) == ["wall"]
    assert contacts["impulse"].sum() == pytest.approx(math.pi / 4 * 10 / 60, rel=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.rays(np.ones((2, 2)), np.ones((3, 2))), "2 starts, but 3 ends"),
        (lambda s: s.rays([0, 0], [math.nan, 0]), "finite"),
        (lambda s: s.at_points([1, 2, 3, 4]), "shape"),
        (lambda s: s.at_points([1, 2], masks=1), "masks"),
        (lambda s: s.near({"circl": 1}), "nearest is `circle`"),
        (lambda s: s.png((0, 10)), "from 1 to 8192"),
        (lambda s: s.png(center=[0, 0], width=math.nan), "width"),
    ],
)
def test_bad_questions_are_refused(scene, call, message):
    with pytest.raises(ValueError, match=message):
        call(scene)


def test_a_picture_shows_the_ball_at_its_size(scene):
    def pixels():
        png = scene.png((200, 100), center=(0, 0), width=4)
        return np.asarray(Image.open(io.BytesIO(png)), int)

    with_ball = pixels()
    scene.despawn("ball")
    rows, columns = np.nonzero(abs(with_ball - pixels()).sum(axis=2) > 30)
    assert [columns.min(), columns.max(), rows.min(), rows.max()] == pytest.approx(
        [75, 124, 25, 74], abs=2
    )


def test_a_notebook_gets_a_picture_and_a_line():
    assert Image.open(io.BytesIO(Scene()._repr_png_())).size == (800, 450)
    assert repr(Scene(drift())) == "<Scene at step 0, bodies: 2>"
