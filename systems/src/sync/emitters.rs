//! Spawns what emitters fire.

use std::f64::consts::TAU;

use glam::Vec2;
use hecs::{Entity, EntityBuilder, World};
use limpet2d_core::internal::{Course, Internal};
use limpet2d_core::math::direction;
use limpet2d_core::{
    Ballistics, Crater, Emitter, Explosive, MineState, MineTimer, Projectile, RigidBody, Transform,
};

use super::Exchange;
use crate::engine::bodies::Bodies;
use crate::engine::events::Fired;
use crate::engine::report::blame;

/// A projectile or mine that is about to be spawned.
pub struct Shot {
    emitter: Entity,
    /// How many that had fired before it.
    number: u64,
    transform: Transform,
    projectile: Projectile,
    mine: Option<MineState>,
    extras: (Option<Explosive>, Option<Ballistics>, Option<MineTimer>, Option<Crater>),
}

impl Exchange<'_> {
    /// Returns how many shots there were.
    pub(super) fn fire_emitters(&mut self) -> usize {
        let (world, report, shots) =
            (&mut *self.world, &mut *self.step.report, &mut self.scratch.shots);
        if !self.step.mechanics.emitters {
            return 0;
        }
        for (entity, emitter) in &mut world.query::<(Entity, &mut Emitter)>() {
            if let Err(fault) = blame(entity, "Emitter", emitter.validate()) {
                report.faults.push(fault);
            } else if let Some(muzzle) = find_muzzle(emitter, world, &self.step.state.bodies) {
                fire_one(entity, emitter, muzzle, self.step.tuning.dt, shots);
            }
        }
        shots.sort_unstable_by_key(|shot| (shot.emitter.id(), shot.number));
        let mut builder = EntityBuilder::new();
        for Shot { emitter, transform, projectile, mine, extras, .. } in shots.drain(..) {
            let shot = match (mine, extras) {
                (None, (None, None, None, None)) => world.spawn((transform, projectile)),
                (Some(mine), (None, None, None, None)) => {
                    world.spawn((transform, projectile, mine))
                }
                (mine, (explosive, ballistics, timer, crater)) => {
                    builder.add_bundle((transform, projectile));
                    mine.into_iter().for_each(|mine| _ = builder.add(mine));
                    explosive.into_iter().for_each(|explosive| _ = builder.add(explosive));
                    ballistics.into_iter().for_each(|ballistics| _ = builder.add(ballistics));
                    timer.into_iter().for_each(|timer| _ = builder.add(timer));
                    crater.into_iter().for_each(|crater| _ = builder.add(crater));
                    world.spawn(builder.build())
                }
            };
            report.events.fired.push(Fired { emitter, shot });
        }
        report.events.fired.len()
    }
}

/// The muzzle's pose and velocity in the world.
fn find_muzzle(emitter: &Emitter, world: &World, bodies: &Bodies) -> Option<(Transform, Vec2)> {
    let Some(carrier) = emitter.muzzle.entity else {
        return Some((Transform::new(emitter.muzzle.point, 0.0), Vec2::ZERO));
    };
    let transform =
        *world.get::<&Transform>(carrier).ok().filter(|transform| transform.validate().is_ok())?;
    let position = transform.to_world(emitter.muzzle.point);
    let center =
        bodies.slot(carrier).map_or(Vec2::ZERO, |slot| bodies.state[slot as usize].local_center);
    let rigid = world
        .get::<&RigidBody>(carrier)
        .ok()
        .filter(|rigid| rigid.is_awake() && rigid.validate().is_ok());
    let velocity = rigid.map_or(Vec2::ZERO, |rigid| {
        rigid.velocity + (position - transform.to_world(center)).perp() * rigid.spin
    });
    Some((Transform::new(position, transform.angle), velocity))
}

fn fire_one(
    entity: Entity,
    emitter: &mut Emitter,
    muzzle: (Transform, Vec2),
    dt: f32,
    shots: &mut Vec<Shot>,
) {
    let (intervals, pellets) =
        (f64::from(emitter.rate) * f64::from(dt), u64::from(emitter.pellets));
    let mut state = *emitter.state();
    // A shot that is due just as the step ends belongs to the next, whatever the rounding.
    while state.wait < intervals * (1.0 - 1e-4) && state.fired < emitter.count {
        // Shots leave at their own moments within the step, so that a stream is even.
        let (delay, first) = ((state.wait.max(0.0) / intervals) as f32 * dt, state.fired);
        state.fired = first.saturating_add(pellets).min(emitter.count);
        shots.extend(
            (first..state.fired).map(|number| make_shot((entity, emitter), number, muzzle, delay)),
        );
        let rests = (state.fired / pellets).is_multiple_of(emitter.burst.into());
        state.wait +=
            1.0 + if rests { f64::from(emitter.pause) * f64::from(emitter.rate) } else { 0.0 };
    }
    state.wait = (state.wait - intervals).max(0.0);
    *emitter.state_mut() = state;
}

fn make_shot(
    (entity, emitter): (Entity, &Emitter),
    number: u64,
    (muzzle, carried): (Transform, Vec2),
    delay: f32,
) -> Shot {
    let ([chance, pace], pellets) = (random_pair(emitter.seed, number), u64::from(emitter.pellets));
    let (firing, pellet) = (number / pellets, (number % pellets) as f32);
    let across = match (emitter.even, pellets) {
        (false, _) => (chance - 0.5) * emitter.spread,
        // The two edges of a full turn are one.
        (true, _) if f64::from(emitter.spread) > TAU - 0.02 => pellet / pellets as f32 * TAU as f32,
        (true, 1) => 0.0,
        (true, _) => (pellet / (pellets - 1) as f32 - 0.5) * emitter.spread,
    };
    let spiral = libm::remainder(firing as f64 * f64::from(emitter.turn), TAU) as f32;
    let mut projectile = emitter.projectile.clone();
    projectile.velocity = carried
        + direction(muzzle.angle + emitter.angle + across + spiral)
            * (emitter.speed[0] + (emitter.speed[1] - emitter.speed[0]) * pace);
    projectile.owner = projectile.owner.or(emitter.muzzle.entity);
    *projectile.state_mut() = Default::default();
    projectile.state_mut().course = Course::Delayed(delay);
    projectile.lifetime += delay;
    let (mut mine, mut timer) = (emitter.mine.clone(), emitter.timer);
    mine.iter_mut().for_each(|mine| *mine.state_mut() = Default::default());
    timer.iter_mut().filter(|timer| !timer.waits_to_stick).for_each(|timer| timer.seconds += delay);
    let (transform, extras) = (
        Transform::new(muzzle.position + carried * delay, 0.0),
        (emitter.explosive, emitter.ballistics, timer, emitter.crater),
    );
    Shot { emitter: entity, number, transform, projectile, mine, extras }
}

/// Two numbers from 0 to 1 that depend only on the seed and the shot's number.
fn random_pair(seed: u64, shot: u64) -> [f32; 2] {
    let bits = xxhash_rust::xxh3::xxh3_64_with_seed(&shot.to_le_bytes(), seed);
    [bits >> 40, bits & 0xFF_FFFF].map(|bits| bits as f32 / 16_777_216.0)
}
