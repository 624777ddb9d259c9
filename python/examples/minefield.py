"""How dense must a minefield be to stop nine raids in ten?

Seen from above, three raiders rush across a field of scattered mines, whose blasts throw them back.
A raid is stopped if none is across when time is up. Usage: minefield.py [PLOT.png]
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import limpet2d

DEPTH, WIDTH = 30, 30  # m
SPEED = 8  # m/s
RAIDERS = 3
AIM = 0.9
# Raiders drive over the ground that the mines are stuck in.
GROUND, ABOVE = 1, 2


def raid(seed: int, density: float, trigger_radius: float) -> limpet2d.Scene:
    """Makes one raid, on `density` mines per 100 m²."""
    random = np.random.default_rng(seed)
    scene = limpet2d.Scene({"world": {"gravity": [0, 0]}})
    soil = {"box": [DEPTH, WIDTH], "layers": GROUND}
    scene.spawn("bodies", {"kind": "static", "position": [DEPTH / 2, 0], "shapes": [soil]})

    raider = {
        "velocity": [SPEED, 0],
        "shapes": [{"circle": 0.5, "density": 100, "layers": ABOVE, "mask": ABOVE}],
    }
    lanes = (np.arange(RAIDERS) - RAIDERS // 2) * 8 + random.uniform(-3, 3, RAIDERS)
    for index, lane in enumerate(lanes):
        scene.spawn("bodies", {**raider, "name": f"raider {index}", "position": [-5, lane]})

    count = round(density * DEPTH * WIDTH / 100)
    mine = {"mask": GROUND, "trigger_radius": trigger_radius, "blast_impulse": 6000}
    spots = random.uniform([0, -WIDTH / 2], [DEPTH, WIDTH / 2], (count, 2))
    scene.spawn("mines", mine, {"position": spots})
    return scene


def outcome(scene: limpet2d.Scene) -> dict[str, bool]:
    x, y = scene.read("position", list(scene.names())).T
    return {"stopped": not np.any((x > DEPTH) & (abs(y) < WIDTH / 2))}


def plot(rows: pd.DataFrame, file: str) -> None:
    figure, axes = plt.subplots(figsize=(7.2, 4.2), layout="constrained")
    axes.axhline(100 * AIM, color="grey", linestyle="--", linewidth=1)
    for radius, runs in rows.groupby("trigger_radius"):
        stopped = runs.groupby("density")["stopped"]
        share, error = 100 * stopped.mean(), 100 * stopped.sem()
        enough = share.index[share >= 100 * AIM]
        answer = f"{enough[0]:g} per 100 m²" if len(enough) else "none of these is enough"
        label = f"trigger radius {radius} m: {answer}"
        (line,) = axes.plot(share, marker="o", markersize=3, label=label)
        low, high = share - 2 * error, share + 2 * error
        axes.fill_between(share.index, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        print(label)
    axes.set(xlabel="mines per 100 m²", ylabel="raids stopped, %", xlim=0, ylim=(0, 101))
    axes.set_title("The density that stops nine raids in ten")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False, title="Bands are two standard errors")
    figure.savefig(file, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", nargs="?", default="minefield.png")
    parser.add_argument("--seeds", type=int, default=200)
    options = parser.parse_args()
    grid = {"trigger_radius": [0.5, 1.0, 2.0], "density": [0, 1, 1.5, 2, 2.5, *range(3, 13)]}
    plot(limpet2d.sweep(raid, grid, options.seeds, steps=360, measure=outcome), options.plot)
