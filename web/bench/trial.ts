// Times one plan in one engine.

import { limpet } from "./limpet.js";
import { matter } from "./matter.js";
import type { Plan, Simulation } from "./plan.js";
import { rapier } from "./rapier.js";

/** Steps of a copy that is thrown away, so that the optimising compiler has run. */
const WARM_UP = 30;

type Engine = (plan: Plan) => Simulation | Promise<Simulation>;

export function enginesFor(plan: Plan): Record<string, Engine> {
  const Rapier: Engine = (plan) => rapier(plan, "rays");
  if (plan.bullets.positions.length === 0) return { Limpet2D: limpet, Rapier, "Matter.js": matter };
  return {
    Limpet2D: limpet,
    Rapier,
    "Rapier, bullets by hand": (plan) => rapier(plan, "by hand"),
    "Matter.js, bullets by hand": matter,
  };
}

export interface Outcome {
  /** The mean. */
  stepMs: number;
  hits: number;
  /** The mean of the dynamic bodies at the end, in metres. */
  height: number;
}

export async function trial(plan: Plan, engine: Engine): Promise<Outcome> {
  const rehearsal = await engine(plan);
  for (let step = 0; step < WARM_UP; step++) rehearsal.step();
  rehearsal.free();

  const simulation = await engine(plan);
  const start = performance.now();
  for (let step = 0; step < plan.steps; step++) simulation.step();
  const stepMs = (performance.now() - start) / plan.steps;
  const loose = simulation.positions().filter((_, index) => plan.bodies[index]?.kind === "dynamic");
  const height = loose.reduce((sum, [, y]) => sum + y, 0) / loose.length;
  const hits = simulation.hits();
  simulation.free();
  return { stepMs, hits, height };
}
