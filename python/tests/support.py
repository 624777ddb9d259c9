"""Scenes, and ways to run the program and scripts."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCENES = ROOT / "scenes"


def program(*arguments):
    """Returns the report of `limpet2d run`."""
    path = os.environ.get("LIMPET2D", ROOT / "target/release/limpet2d")
    return json.loads(subprocess.check_output([path, "run", *map(str, arguments), "--json"]))


def script(text, **options):
    """Starts Python on a script that has no `__main__` guard."""
    Path("script.py").write_text(textwrap.dedent(text))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "script.py"], **pipes, **options)


def output(text, **options):
    """Returns what a script prints. It must succeed."""
    with script(text, **options) as process:
        printed, errors = process.communicate()
    assert process.returncode == 0, errors
    return printed


def wait_for(condition):
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


def drift():
    """A ball of radius 0.5 at the origin, and a wall whose face is at x = 9.5, with no gravity."""
    return {
        "world": {"gravity": [0, 0], "steps": 30},
        "bodies": [
            {"name": "ball", "shapes": [{"circle": 0.5}]},
            {"name": "wall", "kind": "static", "position": [10, 0], "shapes": [{"box": [1, 40]}]},
        ],
    }


def firing():
    """That, with a gun that sprays the wall."""
    gun = {"name": "gun", "position": [2, 0], "rate": 60, "speed": [50, 90], "spread": 1, "seed": 5}
    return {**drift(), "emitters": [gun]}
