"""Times Limpet2D and pymunk on the same scenes, each on one thread and with a call for each step.

Limpet2D has its default of 4 sub-steps. Pymunk has its default of one step with 10 iterations.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np
import pymunk
import pymunk.batch
import workloads
from workloads import Tables

import limpet2d

ROUNDS = 5
KINDS = {
    "dynamic": pymunk.Body.DYNAMIC,
    "kinematic": pymunk.Body.KINEMATIC,
    "static": pymunk.Body.STATIC,
}


def shape_of(body: pymunk.Body, table: Tables) -> pymunk.Shape:
    shape: pymunk.Shape
    x, y = table.get("offset", (0, 0))
    if "circle" in table:
        shape = pymunk.Circle(body, table["circle"], (x, y))
    else:
        width, height = table["box"]
        corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        shape = pymunk.Poly(body, [(x + i * width / 2, y + j * height / 2) for i, j in corners])
    # Pymunk multiplies a pair's frictions, where Limpet2D takes their geometric mean.
    shape.density, shape.friction = 1, 0.6**0.5
    return shape


def space_of(tables: Tables) -> pymunk.Space:
    space, named = pymunk.Space(), {}
    space.gravity = tables["world"]["gravity"]
    # Its default of 0.1 suits pixels. These scenes are in metres.
    space.collision_slop = 0.005
    for table in tables["bodies"]:
        body = pymunk.Body(body_type=KINDS[table.get("kind", "dynamic")])
        body.position, body.angular_velocity = table.get("position", (0, 0)), table.get("spin", 0)
        space.add(body, *(shape_of(body, shape) for shape in table["shapes"]))
        named[table.get("name")] = body
    for table in tables["joints"]:
        hinge = pymunk.PivotJoint(named[table["a"]], named[table["b"]], table["anchor"])
        hinge.collide_bodies = False
        space.add(hinge)
    return space


def milliseconds(work: Callable[[], object], times: int) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) * 1e3 / times


def steps(tables: Tables) -> tuple[float, float, str]:
    """The time of a step in each, and the mean height that each leaves the bodies at."""
    scene, space, count = limpet2d.Scene(tables), space_of(tables), tables["world"]["steps"]
    scene.threads = 1
    start = scene.read("position", scene.ids("bodies"))[:, 1].mean()
    ours, theirs = milliseconds(scene.step, count), milliseconds(lambda: space.step(1 / 60), count)
    end = scene.read("position", scene.ids("bodies"))[:, 1].mean()
    their_end = np.mean([body.position.y for body in space.bodies])
    return ours, theirs, f"mean height {start:.2f} m, then {end:.2f} and {their_end:.2f}"


def reads(tables: Tables) -> tuple[float, float, str]:
    """The time to get every position as an array, through pymunk's batch interface."""
    scene, space, buffer = limpet2d.Scene(tables), space_of(tables), pymunk.batch.Buffer()
    ids = scene.ids("bodies")

    def theirs() -> np.ndarray:
        buffer.clear()
        pymunk.batch.get_space_bodies(space, pymunk.batch.BodyFields.POSITION, buffer)
        return np.frombuffer(buffer.float_buf()).reshape(-1, 2)

    work = f"{len(scene.read('position', ids))} and {len(theirs())} rows"
    return milliseconds(lambda: scene.read("position", ids), 500), milliseconds(theirs, 500), work


def rays(tables: Tables) -> tuple[float, float, str]:
    """The time for 10,000 rays, which pymunk casts one at a time."""
    scene, space, anything = limpet2d.Scene(tables), space_of(tables), pymunk.ShapeFilter()
    scene.threads = 1
    starts = np.random.default_rng(1).uniform([-40, 52], [40, 60], (10_000, 2))
    ends = starts - (0, 40)
    pairs = list(zip(map(tuple, starts.tolist()), map(tuple, ends.tolist()), strict=True))

    def theirs() -> int:
        return sum(space.segment_query_first(a, b, 0, anything) is not None for a, b in pairs)

    work = f"{len(scene.rays(starts, ends)['body'])} and {theirs()} hits"
    return milliseconds(lambda: scene.rays(starts, ends), 5), milliseconds(theirs, 1), work


def main() -> None:
    print("| Work | Limpet2D ms | pymunk ms | Lead | Outcome |\n| --- | ---: | ---: | ---: | --- |")
    for name, time_both, tables in [
        ("A step of a pyramid of 1,275 boxes", steps, workloads.pyramid()),
        ("A step of 2,025 shapes in a tumbler", steps, workloads.tumbler()),
        ("A step of chains with 2,500 hinges", steps, workloads.chains()),
        ("A step of 10 boxes", steps, workloads.toy()),
        ("The pyramid's positions as an array", reads, workloads.pyramid()),
        ("10,000 rays at the pyramid", rays, workloads.pyramid()),
    ]:
        ours, theirs, outcomes = zip(*(time_both(tables) for _ in range(ROUNDS)), strict=True)
        lead = statistics.median(b / a for a, b in zip(ours, theirs, strict=True))
        times = f"{statistics.median(ours):.3g} | {statistics.median(theirs):.3g}"
        print(f"| {name} | {times} | {lead:.1f}\N{MULTIPLICATION SIGN} | {outcomes[0]} |")


if __name__ == "__main__":
    main()
