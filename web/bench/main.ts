// npm run bench -- [WORKLOAD...] [--rounds N] [--scale X] [--only ENGINE...]

import { parseArgs } from "node:util";
import { enginesFor, type Outcome, trial } from "./trial.js";
import { WORKLOADS } from "./workloads.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "3" },
    scale: { type: "string", default: "1" },
    only: { type: "string", multiple: true },
  },
});
const [rounds, scale] = [Number(values.rounds), Number(values.scale)];
if (!(rounds >= 1 && scale > 0)) throw new Error("--rounds and --scale take positive numbers");

function median(figures: number[]): number {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? NaN;
}

console.log("| Workload | Engine | Step, ms | Our lead | Hits | Mean height, m |");
console.log("| --- | --- | ---: | ---: | ---: | ---: |");
for (const workload of positionals.length > 0 ? positionals : Object.keys(WORKLOADS)) {
  const plan = WORKLOADS[workload]?.(scale);
  if (!plan) throw new Error(`the workloads are ${Object.keys(WORKLOADS).join(", ")}`);
  const runs = Object.entries(enginesFor(plan))
    .filter(([name], index) => index === 0 || (values.only?.includes(name) ?? true))
    .map(([name, engine]) => ({ name, engine, outcomes: [] as Outcome[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { engine, outcomes } of runs) outcomes.push(await trial(plan, engine));
  }
  const ours = runs[0]?.outcomes ?? [];
  for (const { name, outcomes } of runs) {
    const of = (key: keyof Outcome) => median(outcomes.map((outcome) => outcome[key]));
    // Within each round, so that a slow drift of the machine cancels.
    const lead = median(outcomes.map(({ stepMs }, round) => stepMs / (ours[round]?.stepMs ?? NaN)));
    const figures = [
      of("stepMs").toFixed(1),
      `${lead.toFixed(1)}×`,
      of("hits"),
      of("height").toFixed(2),
    ];
    console.log(`| ${[workload, name, ...figures].join(" | ")} |`);
  }
}
