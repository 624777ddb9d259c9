"""Times `battle` from Python against the program. Usage: overhead.py PROGRAM

The two take turns, since a shared machine's speed drifts. The program's figure is the mean step of
its report. Python's is the wall time round the calls.
"""

import argparse
import json
import statistics
import subprocess
import time

import limpet2d

STEPS = 600


def from_rust(program: str, threads: int) -> tuple[float, str]:
    command = [program, "run", "battle", "--json", f"--steps={STEPS}", f"--threads={threads}"]
    report = json.loads(subprocess.check_output(command))
    return report["step_ms"]["mean"], report["hash"]


def from_python(threads: int, steps_a_call: int) -> tuple[float, str]:
    scene = limpet2d.Scene.load("battle")
    scene.threads = threads
    start = time.perf_counter()
    for _ in range(STEPS // steps_a_call):
        scene.step(steps_a_call)
    return (time.perf_counter() - start) * 1e3 / STEPS, scene.hash()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    print("| Threads | Program | `step(600)` | 600 of `step()` |\n| ---: | ---: | ---: | ---: |")
    for threads in (1, 2):
        rounds = []
        for _ in range(options.rounds):
            runs = [from_rust(options.program, threads)]
            runs += [from_python(threads, steps_a_call) for steps_a_call in (STEPS, 1)]
            if len({digest for _, digest in runs}) > 1:
                raise SystemExit(f"the runs differ: {runs}")
            rounds.append([ms for ms, _ in runs])
        cells = [f"{statistics.median(times):.3f} ms" for times in zip(*rounds, strict=True)]
        for way in (1, 2):
            ratio = statistics.median(times[way] / times[0] for times in rounds)
            cells[way] += f", {ratio - 1:+.1%}"
        print(f"| {threads} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
