"""Scenes that both Limpet2D and pymunk can simulate, as tables of the scene format."""

import math
import random
from typing import Any

Tables = dict[str, Any]


def _scene(steps: int, bodies: list[Tables], joints: list[Tables] | None = None) -> Tables:
    world = {"gravity": [0, -10], "sleep": False, "steps": steps}
    return {"world": world, "bodies": bodies, "joints": joints or []}


def _floor(width: float) -> Tables:
    return {"kind": "static", "position": [0, -0.5], "shapes": [{"box": [width, 1]}]}


def pyramid(rows: int = 50) -> Tables:
    """A stack of 1,275 boxes, whose contacts last."""
    boxes = [
        {"position": [place - (rows - 1 - row) / 2, row + 0.5], "shapes": [{"box": [1, 1]}]}
        for row in range(rows)
        for place in range(rows - row)
    ]
    return _scene(300, [_floor(4 * rows), *boxes])


def tumbler(side: int = 45) -> Tables:
    """2,025 boxes and discs in a turning drum, whose contacts come and go."""
    jitter, reach = random.Random(1), side * 0.25
    long = 2 * reach + 1
    walls = [{"box": [long, 1], "offset": [0, way * reach]} for way in (-1, 1)]
    walls += [{"box": [1, long], "offset": [way * reach, 0]} for way in (-1, 1)]
    grains = []
    for index in range(side * side):
        x, y = ((place - side / 2) * 0.4 + jitter.random() / 20 for place in divmod(index, side))
        shape = {"circle": 0.15} if index % 2 else {"box": [0.3, 0.3]}
        grains.append({"position": [x, y], "shapes": [shape]})
    return _scene(300, [{"kind": "kinematic", "spin": math.tau / 15, "shapes": walls}, *grains])


def chains(count: int = 250, links: int = 10) -> Tables:
    """Chains that swing from a slant, with 2,500 hinges in all."""
    bodies: list[Tables] = [{"name": "beam", "kind": "static", "shapes": [{"circle": 0.1}]}]
    hinges = []
    for chain in range(count):
        above = "beam"
        for link in range(links):
            name, x, y = f"{chain} {link}", 4 * chain + 0.6 * link, 10 - 0.8 * link
            bodies.append(
                {"name": name, "position": [x + 0.3, y - 0.4], "shapes": [{"circle": 0.45}]}
            )
            hinges.append({"kind": "revolute", "a": above, "b": name, "anchor": [x, y]})
            above = name
    return _scene(300, bodies, hinges)


def toy() -> Tables:
    """A stack of 10 boxes, where the cost of a call shows."""
    tables = pyramid(4)
    tables["world"]["steps"] = 5000
    return tables
