//! Where a projectile would go.

use glam::{DVec2, Vec2};
use hecs::Entity;
use limpet2d_core::{Ballistics, Invalid, Projectile, Transform};

use super::Queries;
use crate::engine::events::Hit;
use crate::engine::projectiles::{Flight, FlightContext, Halt, Log};

const MAX_STEPS: f32 = 100_000.0;

/// A projectile's flight, worked out without firing it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// Where its centre starts, is after each step and at each hit, and ends.
    pub path: Vec<Vec2>,
    /// Its hits, with times from now. Their `projectile` is [`Entity::DANGLING`].
    pub hits: Vec<Hit>,
}

impl Queries<'_> {
    /// Flies a copy of `projectile` from `position` for `seconds`, or until it stops, with the same
    /// code as a real one. Bodies stand still, and are not pushed. At most 100,000 steps are flown.
    pub fn preview(
        &self,
        position: Vec2,
        projectile: &Projectile,
        seconds: f32,
    ) -> Result<Preview, Invalid> {
        self.preview_with(position, projectile, None, seconds)
    }

    /// As [`preview`](Self::preview), for a projectile that may have [`Ballistics`].
    pub fn preview_with(
        &self,
        position: Vec2,
        projectile: &Projectile,
        ballistics: Option<&Ballistics>,
        seconds: f32,
    ) -> Result<Preview, Invalid> {
        Transform::new(position, 0.0).validate()?;
        ballistics.map_or(Ok(()), Ballistics::validate)?;
        projectile.validate()?;
        let tuning = &self.simulation.tuning;
        let (mut projectile, mut path) = (projectile.clone(), vec![position]);
        let mut log = Log::trial();
        let mut last: Option<Flight> = None;
        for step in 0..(seconds / tuning.dt).round().clamp(0.0, MAX_STEPS) as u32 {
            let context = FlightContext {
                scenery: &self.scene,
                tuning,
                clock: f64::from(step) * f64::from(tuning.dt),
            };
            let start = last.as_ref().map_or(position, |last| last.position.as_vec2());
            let mut flight =
                Flight::new((Entity::DANGLING, 0), start, (&projectile, ballistics), tuning);
            (flight.hits, flight.passing) =
                last.take().map(|last| (last.hits, last.passing)).unwrap_or_default();
            let halt = flight.fly(&context, &mut log);
            path.extend(log.legs.drain(..).map(|leg| (leg.from + leg.travel).as_vec2()));
            if let Halt::Landed(strike) = halt {
                flight.report(
                    &strike,
                    DVec2::from(projectile.velocity * projectile.mass),
                    &context,
                    &mut log,
                );
            }
            (projectile.velocity, projectile.lifetime) =
                (flight.velocity.as_vec2(), (projectile.lifetime - tuning.dt).max(0.0));
            if !matches!(halt, Halt::Arrived) || projectile.validate().is_err() {
                break;
            }
            last = Some(flight);
        }
        Ok(Preview { path, hits: log.hits })
    }
}
