// Matter.js is tuned for pixels and milliseconds, and gives velocities per sixtieth of a second.
// It takes one update a step with its default iterations, which is less work than four sub-steps.

import Matter from "matter-js";
import { Flock } from "./flock.js";
import { type Body, DT, FRICTION, type Plan, type Simulation } from "./plan.js";

const PIXELS = 50;
const SPEED = PIXELS * DT;

/** The types lack the last argument, with which a static body drags what it touches. */
const rotate = Matter.Body.rotate.bind(Matter.Body) as (
  body: Matter.Body,
  angle: number,
  about: Matter.Vector,
  updateVelocity: boolean,
) => void;

/** One body for each part. Only those that are not dynamic have more than one. */
function build(body: Body): Matter.Body[] {
  const { angle = 0, density = 1, restitution = 0, velocity: [vx, vy] = [0, 0], spin = 0 } = body;
  const isStatic = body.kind !== "dynamic";
  const options = { isStatic, angle, restitution, density: density / PIXELS ** 2, frictionAir: 0 };
  return body.parts.map((part) => {
    const x = (body.position[0] + (part.offset?.[0] ?? 0)) * PIXELS;
    const y = (body.position[1] + (part.offset?.[1] ?? 0)) * PIXELS;
    const made =
      "box" in part
        ? Matter.Bodies.rectangle(x, y, part.box[0] * PIXELS, part.box[1] * PIXELS, options)
        : Matter.Bodies.circle(x, y, part.circle * PIXELS, options);
    made.friction = FRICTION;
    if (isStatic) return made;
    Matter.Body.setVelocity(made, Matter.Vector.create(vx * SPEED, vy * SPEED));
    Matter.Body.setAngularVelocity(made, spin * DT);
    return made;
  });
}

function fly(flock: Flock, moving: [number, Matter.Body][]): void {
  for (const [index, { position, angle, velocity, angularVelocity }] of moving) {
    const [x, y] = [position.x / PIXELS, position.y / PIXELS];
    flock.place(index, x, y, angle, velocity.x / SPEED, velocity.y / SPEED, angularVelocity / DT);
  }
  flock.fly();
  // From N·s to a force, in kg·px/ms², that lasts a step.
  const force = PIXELS / DT / 1e6;
  for (const [index, body] of moving) {
    body.force.x += (flock.pushes[3 * index] ?? 0) * force;
    body.force.y += (flock.pushes[3 * index + 1] ?? 0) * force;
    body.torque += (flock.pushes[3 * index + 2] ?? 0) * force * PIXELS;
  }
}

export function matter(plan: Plan): Simulation {
  const gravity = { x: 0, y: -1, scale: (plan.gravity * PIXELS) / 1e6 };
  const engine = Matter.Engine.create({ gravity });
  const made = plan.bodies.map((body, index) => ({ body, index, parts: build(body) }));
  Matter.Composite.add(
    engine.world,
    made.flatMap(({ parts }) => parts),
  );
  const drums = made.filter(({ body }) => body.kind === "kinematic");
  const moving = made
    .filter(({ body }) => body.kind === "dynamic")
    .flatMap(({ index, parts }) => parts.map((part): [number, Matter.Body] => [index, part]));
  const flock = plan.bullets.positions.length > 0 ? new Flock(plan) : undefined;
  return {
    step: () => {
      for (const { body, parts } of drums) {
        const hub = Matter.Vector.create(body.position[0] * PIXELS, body.position[1] * PIXELS);
        for (const wall of parts) rotate(wall, (body.spin ?? 0) * DT, hub, true);
      }
      Matter.Engine.update(engine, 1000 * DT);
      if (flock) fly(flock, moving);
    },
    positions: () =>
      made.map(({ body, parts: [first] }) => {
        if (body.kind !== "dynamic" || !first) return body.position;
        return [first.position.x / PIXELS, first.position.y / PIXELS];
      }),
    hits: () => flock?.hits ?? 0,
    free: () => Matter.Engine.clear(engine),
  };
}
