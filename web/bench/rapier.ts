import RAPIER from "@dimforge/rapier2d-simd-compat";
import { Flock } from "./flock.js";
import { BULLET, DT, FRICTION, type Plan, type Simulation, SUBSTEPS } from "./plan.js";

function build({ gravity, bodies }: Plan): [RAPIER.World, RAPIER.RigidBody[]] {
  const world = new RAPIER.World({ x: 0, y: -gravity });
  world.numSolverIterations = SUBSTEPS;
  const { Fixed, KinematicVelocityBased, Dynamic } = RAPIER.RigidBodyType;
  const kinds = { static: Fixed, kinematic: KinematicVelocityBased, dynamic: Dynamic };
  const made = bodies.map((body) => {
    const placed = new RAPIER.RigidBodyDesc(kinds[body.kind])
      .setTranslation(...body.position)
      .setRotation(body.angle ?? 0)
      .setLinvel(...(body.velocity ?? ([0, 0] as const)))
      .setAngvel(body.spin ?? 0)
      .setCanSleep(false);
    const handle = world.createRigidBody(placed);
    for (const part of body.parts) {
      const shape =
        "box" in part
          ? RAPIER.ColliderDesc.cuboid(part.box[0] / 2, part.box[1] / 2)
          : RAPIER.ColliderDesc.ball(part.circle);
      shape
        .setTranslation(...(part.offset ?? ([0, 0] as const)))
        .setDensity(body.density ?? 1)
        .setFriction(FRICTION)
        .setRestitution(body.restitution ?? 0)
        .setRestitutionCombineRule(RAPIER.CoefficientCombineRule.Max);
      world.createCollider(shape, handle);
    }
    return handle;
  });
  return [world, made];
}

/** Flies the bullets for a step, and returns their hits so far. */
type Flight = () => number;

function byHand(plan: Plan, bodies: RAPIER.RigidBody[]): Flight {
  const flock = new Flock(plan);
  const moving = [...bodies.entries()].filter(([, body]) => body.isDynamic());
  return () => {
    for (const [index, body] of moving) {
      const [at, velocity] = [body.translation(), body.linvel()];
      flock.place(index, at.x, at.y, body.rotation(), velocity.x, velocity.y, body.angvel());
    }
    flock.fly();
    for (const [index, body] of moving) {
      const [x = 0, y = 0, turn = 0] = flock.pushes.subarray(3 * index, 3 * index + 3);
      if (x === 0 && y === 0) continue;
      body.applyImpulse({ x, y }, false);
      body.applyTorqueImpulse(turn, false);
    }
    return flock.hits;
  };
}

/** Rays are the cheapest of Rapier's casts, so here a bullet has no radius. */
function byRays({ bullets: { positions, velocities } }: Plan, world: RAPIER.World): Flight {
  const pair = (values: Float64Array, at: number) => ({
    x: values[at] ?? 0,
    y: values[at + 1] ?? 0,
  });
  const rays = Array.from({ length: positions.length / 2 }, (_, index) => {
    return new RAPIER.Ray(pair(positions, 2 * index), pair(velocities, 2 * index));
  });
  let hits = 0;
  return () => {
    for (const ray of rays) {
      const { origin, dir: velocity } = ray;
      let last: RAPIER.Collider | undefined;
      for (let bounces = 0, left = DT; bounces < BULLET.maxBounces; bounces++) {
        const hit = world.castRayAndGetNormal(ray, left, false, undefined, undefined, last);
        const time = hit?.timeOfImpact ?? left;
        origin.x += velocity.x * time;
        origin.y += velocity.y * time;
        const body = hit?.collider.parent();
        if (!hit || !body) break;
        const [{ x, y }, moves] = [hit.normal, body.isDynamic()];
        const surface = moves ? body.velocityAtPoint(origin) : { x: 0, y: 0 };
        const lost = 2 * ((velocity.x - surface.x) * x + (velocity.y - surface.y) * y);
        velocity.x -= lost * x;
        velocity.y -= lost * y;
        const push = BULLET.mass * lost;
        if (moves) body.applyImpulseAtPoint({ x: push * x, y: push * y }, origin, false);
        last = hit.collider;
        left -= time;
        hits += 1;
      }
    }
    return hits;
  };
}

export async function rapier(plan: Plan, bullets: "rays" | "by hand"): Promise<Simulation> {
  await RAPIER.init();
  const [world, bodies] = build(plan);
  let fly: Flight = () => 0;
  if (plan.bullets.positions.length > 0) {
    fly = bullets === "rays" ? byRays(plan, world) : byHand(plan, bodies);
  }
  let hits = 0;
  return {
    step: () => {
      world.step();
      hits = fly();
    },
    positions: () => bodies.map((body) => [body.translation().x, body.translation().y]),
    hits: () => hits,
    free: () => world.free(),
  };
}
