// The benchmark's engines must do the same work.

import assert from "node:assert/strict";
import { test } from "node:test";
import { enginesFor, trial } from "../bench/trial.js";
import { WORKLOADS } from "../bench/workloads.js";

for (const [name, workload] of Object.entries(WORKLOADS)) {
  test(`each engine ends a small ${name} alike`, async () => {
    const plan = workload(0.01);
    let ours;
    for (const [engine, start] of Object.entries(enginesFor(plan))) {
      const outcome = await trial(plan, start);
      ours ??= outcome;
      const both = `${engine}: ${JSON.stringify([outcome, ours])}`;
      assert.ok(Math.abs(outcome.hits - ours.hits) <= 0.1 * ours.hits, both);
      assert.equal(ours.hits > 0, name === "bullets");
      if (plan.gravity > 0) assert.ok(Math.abs(outcome.height - ours.height) < 0.25, both);
    }
  });
}
