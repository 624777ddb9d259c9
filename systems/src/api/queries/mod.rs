//! Questions about the world between steps. They change nothing.

mod casts;
mod filter;
mod overlay;
mod preview;
mod proximity;
mod shapes;
mod slide;

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::Found;

pub use filter::QueryFilter;
use overlay::Overlay;
pub use preview::Preview;
pub use proximity::{Separation, separation};
pub use shapes::QueryShape;
pub use slide::Slide;

use crate::api::simulation::{MIN_SHARED_ENTITIES, Simulation};
use crate::engine::bodies::Role;
use crate::engine::events::ShapePoint;
use crate::engine::projectiles::Scenery;

/// A point on a body's surface that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryHit {
    /// The body, or a solid mine on it.
    pub entity: Entity,
    /// On its surface. A ray that starts inside a body hits it where it starts.
    pub point: Vec2,
    /// Out of the surface.
    pub normal: Vec2,
    /// How far the ray or shape went, or how far the surface is: negative inside.
    pub distance: f32,
    /// Where on the body.
    pub shape: ShapePoint,
}

/// A hit, with the id of its part.
type Finding = (u32, QueryHit);

type Predicate<'a> = &'a (dyn Fn(Entity, ShapePoint) -> bool + Sync);

/// The bodies as they stood when it was made. Share it between threads. A point that is not finite finds
/// nothing.
pub struct Queries<'a> {
    scene: Overlay<'a>,
    simulation: &'a Simulation,
    predicate: Option<Predicate<'a>>,
}

impl Simulation {
    /// The bodies as their components now have them, even if they were spawned, moved or removed since the
    /// last step. Finding that out takes a pass over them, so make one [`Queries`] and ask it many things.
    pub fn queries<'a>(&'a self, world: &World) -> Queries<'a> {
        let (bodies, tuning) = (&self.state.bodies, &self.tuning);
        let worthwhile = bodies.len() >= 16 * MIN_SHARED_ENTITIES as usize;
        let scene = self.threads.with_brief_executor(worthwhile, false, |exec| {
            Overlay::new(exec, world, bodies, tuning)
        });
        Queries { scene, simulation: self, predicate: None }
    }

    /// The bodies as the last step, or [`prepare`](Self::prepare), left them. It costs nothing to make, and
    /// knows of no write, spawn or despawn since then.
    pub fn stepped_queries(&self) -> Queries<'_> {
        Queries { scene: Overlay::unchanged(&self.state.bodies), simulation: self, predicate: None }
    }
}

impl Queries<'_> {
    /// The same, but seeing only the shapes that also pass `predicate`, in place of any earlier one. That is
    /// given a body and the middle of a piece of its shape, in no fixed order. Previews do not ask it.
    pub fn matching<'b>(
        &'b self,
        predicate: &'b (dyn Fn(Entity, ShapePoint) -> bool + Sync),
    ) -> Queries<'b> {
        Queries {
            scene: self.scene.clone(),
            simulation: self.simulation,
            predicate: Some(predicate),
        }
    }

    /// Asks `query` about each of `items` on the simulation's threads, and returns the answers in order.
    /// `query` may use rayon, or call this again.
    pub fn batch<T: Sync, R: Send>(
        &self,
        items: &[T],
        query: impl Fn(&Self, &T) -> R + Sync,
    ) -> Vec<R> {
        let mut answers = crate::exec::Pages::<Vec<R>>::default();
        self.simulation.threads.with_brief_executor(items.len() > 256, false, |exec| {
            exec.ranges_into((items.len(), 64), &mut answers, |range, answers| {
                answers.extend(items[range].iter().map(|item| query(self, item)));
            });
        });
        answers.drain().collect()
    }

    fn seen(&self, found: Found, filter: QueryFilter) -> impl Iterator<Item = u32> {
        found.into_iter().filter(move |&id| {
            let (part, piece) = self.scene.part(id);
            (matches!(part.role, Role::Solid | Role::Sticky)
                || part.role == Role::Sensor && filter.sensors)
                && part.filter.layers & filter.mask != 0
                && filter.kind.is_none_or(|kind| kind == part.kind)
                && filter
                    .exclude
                    .is_none_or(|body| body != part.entity && body != self.scene.body_of(id))
                && self.predicate.is_none_or(|accepts| {
                    accepts(part.entity, self.scene.shape_point(id, piece.centroid))
                })
        })
    }

    /// A hit on a part from `depth` inside it, unless the filter lets that pass through.
    fn finding(
        &self,
        id: u32,
        [point, normal]: [Vec2; 2],
        [distance, depth]: [f32; 2],
        filter: QueryFilter,
    ) -> Option<Finding> {
        let (part, pose) = (self.scene.part(id).0, self.scene.motion(id).start);
        let passes = filter.one_way
            && part.one_way != Vec2::ZERO
            && (depth > 2.0 * self.simulation.tuning.slop || !part.blocks(pose.rotation, normal));
        let shape = self.scene.shape_point(id, pose.localize(point));
        (!passes).then_some((id, QueryHit { entity: part.entity, point, normal, distance, shape }))
    }
}

fn order(a: &Finding, b: &Finding) -> std::cmp::Ordering {
    a.1.distance.total_cmp(&b.1.distance).then(a.0.cmp(&b.0))
}

fn nearest_of(findings: impl Iterator<Item = Finding>) -> Option<QueryHit> {
    findings.min_by(order).map(|(_, hit)| hit)
}

/// The nearest of each `key`, nearest first.
fn nearest_of_each<K: Ord>(
    findings: impl Iterator<Item = Finding>,
    key: impl Fn(&QueryHit) -> K,
) -> Vec<QueryHit> {
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by(|a, b| key(&a.1).cmp(&key(&b.1)).then(order(a, b)));
    findings.dedup_by_key(|(_, hit)| key(hit));
    findings.sort_by(order);
    findings.into_iter().map(|(_, hit)| hit).collect()
}
