//! Ricochets off bodies that are taken to be still during the step, and far heavier.

use limpet2d_benches::bullet::{MASS, RADIUS};
use limpet2d_benches::{Kind, Plan, Shot};

use super::flock::Flock;
use super::surface::{Nearby, Touch, path_of};
use crate::engine::{DT, Engine, Vec2};

const MAX_BOUNCES: usize = 8;

#[derive(Default)]
struct Log {
    hits: usize,
    /// Body, impulse and point.
    pushes: Vec<(usize, Vec2, Vec2)>,
    after_bounce: Nearby,
}

/// Returns the number of hits.
pub fn fly<E: Engine>(bullets: &mut Flock, engine: &mut E, plan: &Plan) -> usize {
    let logs = bullets.advance((engine, plan), RADIUS, |shot, nearby, log: &mut Log| {
        let (mut left, mut ahead) = (DT, nearby.first::<E>(shot, RADIUS, DT, None));
        for _ in 0..MAX_BOUNCES {
            let Some(touch) = ahead else {
                shot.position += shot.velocity * left;
                break;
            };
            shot.position += shot.velocity * touch.time;
            left -= touch.time;
            bounce(shot, &touch, engine, plan, log);
            let nearby = log.after_bounce.search(path_of(shot, RADIUS, left), engine, plan);
            ahead = nearby.first::<E>(shot, RADIUS, left, Some(touch.body));
        }
        true
    });
    for &(body, impulse, point) in logs.iter().flat_map(|log| &log.pushes) {
        engine.push(body, impulse, point);
    }
    logs.iter().map(|log| log.hits).sum()
}

fn bounce(shot: &mut Shot, touch: &Touch, engine: &impl Engine, plan: &Plan, log: &mut Log) {
    let point = shot.position - touch.normal * RADIUS;
    let movable = plan.bodies[touch.body].kind == Kind::Dynamic;
    let surface = if movable { engine.velocity_at(touch.body, point) } else { Vec2::ZERO };
    let approach = (shot.velocity - surface).dot(touch.normal);
    if approach < 0.0 {
        let lost = touch.normal * 2.0 * approach;
        shot.velocity -= lost;
        log.hits += 1;
        log.pushes.extend(movable.then_some((touch.body, lost * MASS, point)));
    }
}
