import { init, Scene } from "../dist/index.js";
import { BULLET, FRICTION, type Pair, type Plan, type Simulation, SUBSTEPS } from "./plan.js";

export async function limpet({ gravity, bodies, bullets }: Plan): Promise<Simulation> {
  await init();
  const scene = new Scene({
    world: { gravity: [0, -gravity], substeps: SUBSTEPS, sleep: false },
    bodies: bodies.map(({ parts, density, restitution, ...body }) => {
      const shapes = parts.map((part) => ({ ...part, density, restitution, friction: FRICTION }));
      return { ...body, shapes };
    }),
  });
  const { radius, mass } = BULLET;
  const columns = { position: bullets.positions, velocity: bullets.velocities };
  const count = bullets.positions.length / 2;
  scene.spawnMany("projectiles", { radius, mass, on_hit: "ricochet" }, count, columns);
  return {
    step: () => scene.step(),
    positions: () =>
      Array.from(scene.ids("bodies"), (id) => [...scene.read("position", id)] as Pair),
    hits: () => scene.report().events.hit,
    free: () => scene.free(),
  };
}
