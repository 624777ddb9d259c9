//! Move-and-slide, for a character that you move yourself.

use glam::Vec2;
use limpet2d_core::math::Pose;
use limpet2d_core::{Character, Invalid, Transform};

use super::shapes::pieces_of;
use super::{Queries, QueryFilter, QueryHit, QueryShape};
use crate::engine::characters::footing::{Gait, Meeting, Surroundings};
use crate::engine::characters::up_of;

/// The most surfaces that one move slides along, or is pushed out of.
const MAX_SLIDES: usize = 6;

/// Where a shape got to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// Of its origin.
    pub position: Vec2,
    /// What it stands on there.
    pub ground: Option<QueryHit>,
    /// What it ran into, in order.
    pub hits: Vec<QueryHit>,
}

/// Casts that stop a skin short, so that the shape never touches a seam.
struct Mover<'a, S: ?Sized> {
    queries: &'a Queries<'a>,
    shape: &'a S,
    at: Transform,
    filter: QueryFilter,
    skin: f32,
}

fn meeting(hit: QueryHit) -> Meeting<QueryHit> {
    Meeting { distance: hit.distance, point: hit.point, normal: hit.normal, what: hit }
}

impl<S: QueryShape + ?Sized> Surroundings for Mover<'_, S> {
    type What = QueryHit;

    fn cast(&self, shift: Vec2, way: Vec2, length: f32) -> Option<Meeting<QueryHit>> {
        let start = Transform::new(self.at.position + shift, self.at.angle);
        let hit = self
            .queries
            .cast_any(self.shape, start, way * (length + self.skin), self.filter)
            .ok()??;
        let distance = hit.distance - self.skin / (-hit.normal.dot(way)).max(0.1);
        Some(Meeting { distance: distance.clamp(0.0, length), ..meeting(hit) })
    }

    fn ray(&self, from: Vec2, way: Vec2, length: f32) -> Option<Meeting<QueryHit>> {
        self.queries.ray(from, from + way * length, self.filter).map(meeting)
    }
}

impl Queries<'_> {
    /// Moves `shape` from `start` by `travel`, sliding along what it meets, and keeps it 5 mm from everything.
    ///
    /// It takes the `max_slope`, `step_height` and `up` of `rules`: it climbs steps, does not slide down ground or up
    /// walls, and keeps its feet unless `travel` rises. It honours one-way shapes, and pushes nothing.
    pub fn move_and_slide(
        &self,
        shape: &(impl QueryShape + ?Sized),
        start: Transform,
        travel: Vec2,
        rules: &Character,
        filter: QueryFilter,
    ) -> Result<Slide, Invalid> {
        rules.validate()?;
        Transform::new(travel, 0.0)
            .validate()
            .map_err(|error| Invalid::new("travel", error.reason))?;
        let (tuning, pieces) = (&self.simulation.tuning, pieces_of(shape, start)?.0);
        let (skin, filter, up) =
            (tuning.slop, filter.honouring_one_way(), up_of(rules, tuning.gravity));
        let mut mover = Mover { queries: self, shape, at: start, filter, skin };
        let gait = |mover: &Mover<_>| {
            let pose = Pose::new(mover.at.position, mover.at.angle);
            up.map(|up| {
                Gait::new(
                    (pieces.iter(), pose),
                    up,
                    [libm::cosf(rules.max_slope) - 1e-4, rules.step_height, tuning.speculative],
                )
            })
        };
        for _ in 0..MAX_SLIDES {
            let Some(&deepest) = self.near(shape, mover.at, 0.5 * skin, filter)?.first() else {
                break;
            };
            mover.at.position += deepest.normal * (skin - deepest.distance);
        }
        let footing = |mover: &Mover<_>, depth: f32| gait(mover)?.descend(mover, Vec2::ZERO, depth);
        let rising = up.is_some_and(|up| travel.dot(up) > 0.0);
        let mut ground =
            footing(&mover, 2.0 * skin).filter(|_| !rising).map(|foothold| foothold.ground);
        let along =
            |way: Vec2, normal: Vec2| up.map_or(way, |up| normal.perp() * up.perp().dot(way));
        let (mut left, mut hits) =
            (ground.map_or(travel, |ground| along(travel, ground.normal)), Vec::new());
        for _ in 0..MAX_SLIDES {
            let Some(way) = left.try_normalize() else { break };
            let hit = mover.cast(Vec2::ZERO, way, left.length());
            let gone = hit.map_or(left, |hit| way * hit.distance);
            (mover.at.position, left) = (mover.at.position + gone, left - gone);
            let Some(hit) = hit else { break };
            hits.push(hit.what);
            let gait = gait(&mover);
            if gait.is_some_and(|gait| gait.is_walkable(hit.normal)) && !rising {
                // A fall ends here, and a walk goes on at the same speed.
                let onwards = along(left, hit.normal);
                left = if ground.replace(hit).is_some() {
                    onwards.normalize_or_zero() * left.length()
                } else {
                    onwards
                };
            } else if let Some((gait, from)) = gait.zip(ground) {
                let step = gait.climb(
                    &mover,
                    way * left.length().max(3.0 * skin),
                    [from.point, from.normal],
                );
                mover.at.position += step.map_or(Vec2::ZERO, |step| step.shift);
                break;
            } else {
                let slid = left.reject_from_normalized(hit.normal);
                // A wall does not turn a push into a climb.
                left = up
                    .filter(|up| {
                        slid.dot(*up) > left.dot(*up).max(0.0) && hit.normal.dot(*up) > 0.0
                    })
                    .map_or(slid, |up| up * left.dot(up));
            }
        }
        let foothold =
            footing(&mover, if ground.is_some() { rules.step_height } else { 0.0 } + 2.0 * skin)
                .filter(|_| !rising);
        Ok(Slide {
            position: mover.at.position + foothold.map_or(Vec2::ZERO, |foothold| foothold.shift),
            ground: foothold.map(|foothold| foothold.ground.what),
            hits,
        })
    }
}
