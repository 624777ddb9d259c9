//! Fixed steps under any frame rate.

use std::time::Duration;

use hecs::{Entity, World};
use limpet2d_core::internal::Internal;
use limpet2d_core::math::wrap_angle;
use limpet2d_core::{MineState, Projectile, Transform};

use crate::api::simulation::Simulation;
use crate::engine::events::Events;
use crate::engine::storage::NONE;

pub struct Pacing {
    /// The share of a step that has been asked for and not yet taken.
    pub owed: f64,
    max_steps: u32,
    /// Those of all the steps of the last frame.
    pub events: Events,
    /// Whether the last call was a frame, and not a single step.
    pub gathered: bool,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { owed: 0.0, max_steps: 8, events: Events::default(), gathered: false }
    }
}

impl Simulation {
    /// Takes as many steps as fit in a frame's `elapsed` time, and returns how many. The remainder
    /// is carried over. [`events`](Self::events) then holds the events of all of them.
    pub fn advance(&mut self, world: &mut World, elapsed: Duration) -> u32 {
        let owed = self.pacing.owed + elapsed.as_secs_f64() * f64::from(self.settings.hz);
        // A frame of exactly one step, rounded down to nanoseconds, still takes that step.
        let due = (owed + 1e-6).floor();
        self.pacing.owed = (owed - due).max(0.0);
        let steps = (due as u32).min(self.pacing.max_steps);
        self.pacing.events.clear();
        for _ in 0..steps {
            self.step(world);
            self.pacing.events.extend(&self.report.events);
        }
        self.pacing.gathered = true;
        steps
    }

    /// Sets the most steps that [`advance`](Self::advance) takes: 8 at first. Time beyond them is
    /// dropped, so that a slow frame slows the game instead of bringing on a slower one.
    pub fn set_max_catch_up(&mut self, steps: u32) {
        self.pacing.max_steps = steps.max(1);
    }

    /// How far the frame is from the last step towards the next, from 0 to 1.
    pub fn frame_fraction(&self) -> f32 {
        self.pacing.owed as f32
    }

    /// Where to draw an entity in this frame: between its last two poses, by
    /// [`frame_fraction`](Self::frame_fraction). `None` if it has no [`Transform`].
    pub fn interpolated(&self, world: &World, entity: Entity) -> Option<Transform> {
        let found = world.entity(entity).ok()?;
        let (mine, projectile) = (found.get::<&MineState>(), found.get::<&Projectile>());
        Some(self.pose_at(
            entity,
            *found.get::<&Transform>()?,
            mine.as_deref(),
            projectile.as_deref(),
            self.frame_fraction(),
        ))
    }

    /// An entity's pose after the share `time` of the last step.
    pub(crate) fn pose_at(
        &self,
        entity: Entity,
        now: Transform,
        mine: Option<&MineState>,
        projectile: Option<&Projectile>,
        time: f32,
    ) -> Transform {
        let (bodies, riders) = (&self.state.bodies, &self.state.riders);
        let rider = match mine.and_then(|mine| mine.state().grip()) {
            Some(grip) => {
                riders.find(entity, grip.serial, grip.host).filter(|_| grip.placed == now.position)
            }
            None => projectile.and_then(|projectile| {
                let perch = projectile.state().perch()?;
                riders
                    .find(entity, perch.serial, perch.host)
                    .filter(|rider| rider.written == [now.position, projectile.velocity])
            }),
        };
        let mount = match rider {
            Some(rider) => (rider.slot != NONE).then_some((rider.slot, rider.local)),
            None if projectile.is_some() => None,
            None => bodies
                .slot(entity)
                .filter(|&slot| bodies.mirrors[slot as usize].transform == now)
                .map(|slot| (slot, Transform::default())),
        };
        match (mount.filter(|_| time < 1.0), projectile) {
            (Some((slot, local)), _) => {
                let body = &bodies.state[slot as usize];
                let center = body.center - body.motion.shift * (1.0 - time);
                let angle = body.angle - body.motion.turn * (1.0 - time);
                let position =
                    Transform::new(center, angle).to_world(local.position - body.local_center);
                if body.motion.is_still() {
                    now
                } else {
                    Transform::new(position, wrap_angle(angle + local.angle))
                }
            }
            (None, Some(projectile)) => {
                Transform::new(now.position - projectile.state().travel() * (1.0 - time), now.angle)
            }
            (None, None) => now,
        }
    }
}
