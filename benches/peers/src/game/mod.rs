//! Projectiles, mines and ropes, as a careful game would build them on a rigid-body engine.

mod bullets;
mod flock;
mod mines;
mod ropes;
mod surface;

use std::time::Instant;

use limpet2d_benches::Plan;

use crate::engine::Engine;
use crate::score::{Run, Work};

/// Times all the plan's steps, but not its loading.
pub fn play<E: Engine>(plan: &Plan) -> Run {
    let (mut engine, mut work) = (E::load(plan), Work::default());
    let mut bullets = (!plan.bullets.is_empty()).then(|| flock::Flock::new(plan, &plan.bullets));
    let mut mines = (!plan.mines.is_empty()).then(|| mines::Minefield::new(plan));
    let mut ropes = ropes::lay(plan);
    let start = Instant::now();
    for step in 0..plan.steps {
        engine.step();
        if let Some(bullets) = &mut bullets {
            work.hit += bullets::fly(bullets, &mut engine, plan);
        }
        if let Some(mines) = &mut mines {
            work.stuck += mines.land(&mut engine, plan, step);
            work.detonated += mines.blow_up(&mut engine, plan, step);
        }
        work.wrapped += ropes::wrap(&mut ropes, &mut engine, plan);
    }
    let step_ms = start.elapsed().as_secs_f64() * 1e3 / plan.steps as f64;
    Run { step_ms, work, height: plan.watched.map(|body| engine.pose(body).translation.y.into()) }
}
