//! Questions about the world between steps. They change nothing.

mod overlay;
mod preview;

use glam::{DVec2, Vec2};
use hecs::{Entity, World};
use limpet2d_collision::{
    Aabb, Convex, Found, Motion, Path, Touch, collide, convex_pieces, sweep_disc, time_of_impact,
};
use limpet2d_core::math::{Pose, direction};
use limpet2d_core::{BodyKind, Invalid, Shape, Transform};
use overlay::Overlay;
pub use preview::Preview;

use crate::api::simulation::MIN_SHARED_ENTITIES;
use crate::api::simulation::Simulation;
use crate::engine::bodies::Role;
use crate::engine::projectiles::Scenery;

/// Which shapes a query sees. By default, every solid one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryFilter {
    /// The layers that it sees.
    pub mask: u32,
    /// A body that it does not see, such as the one that asks.
    pub exclude: Option<Entity>,
    /// Whether it sees sensors too.
    pub sensors: bool,
    /// Sees only bodies of this kind.
    pub kind: Option<BodyKind>,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Self { mask: u32::MAX, exclude: None, sensors: false, kind: None }
    }
}

impl QueryFilter {
    /// Sets [`mask`](Self::mask).
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sets [`exclude`](Self::exclude).
    #[must_use]
    pub fn excluding(self, body: Entity) -> Self {
        Self { exclude: Some(body), ..self }
    }

    /// Turns on [`sensors`](Self::sensors).
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Sets [`kind`](Self::kind).
    #[must_use]
    pub fn only(self, kind: BodyKind) -> Self {
        Self { kind: Some(kind), ..self }
    }
}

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
}

/// The bodies as their components now have them, even if they were spawned, moved or removed since
/// the last step. Share it between threads. A point that is not finite finds nothing.
pub struct Queries<'a> {
    scene: Overlay<'a>,
    simulation: &'a Simulation,
}

impl Simulation {
    /// Looks at what has changed in `world`, which takes a pass over its bodies: make one
    /// [`Queries`] and ask it many things.
    pub fn queries<'a>(&'a self, world: &World) -> Queries<'a> {
        let (bodies, tuning) = (&self.state.bodies, &self.tuning);
        let worthwhile = bodies.len() >= 16 * MIN_SHARED_ENTITIES as usize;
        let scene = self
            .threads
            .with_brief_executor(worthwhile, |exec| Overlay::new(exec, world, bodies, tuning));
        Queries { scene, simulation: self }
    }
}

impl Queries<'_> {
    /// The first thing on the line from `from` to `to`.
    pub fn ray(&self, from: Vec2, to: Vec2, filter: QueryFilter) -> Option<QueryHit> {
        // A long ray is searched in growing stretches, since most of it may lie behind the first hit.
        let (length, mut stretch) = (from.distance(to), 16.0 * self.simulation.tuning.metre);
        let mut searched = 0.0;
        while length.is_finite() {
            let ends = [searched, searched + stretch].map(|distance| {
                if distance < length { from.lerp(to, distance / length) } else { to }
            });
            searched += stretch;
            let first = nearest_of(self.ray_hits(from, to, ends, filter));
            if searched >= length || first.is_some_and(|hit| hit.distance <= searched) {
                return first;
            }
            stretch *= 4.0;
        }
        None
    }

    /// Where the line from `from` to `to` first meets each body on it, nearest first.
    pub fn ray_all(&self, from: Vec2, to: Vec2, filter: QueryFilter) -> Vec<QueryHit> {
        let mut hits: Vec<_> = self.ray_hits(from, to, [from, to], filter).collect();
        hits.sort_by(|a, b| a.1.entity.cmp(&b.1.entity).then(order(a, b)));
        hits.dedup_by_key(|(_, hit)| hit.entity);
        hits.sort_by(order);
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    /// The first thing that `shape` touches as it moves from `start` by `travel`, without turning.
    pub fn cast(
        &self,
        shape: &Shape,
        start: Transform,
        travel: Vec2,
        filter: QueryFilter,
    ) -> Result<Option<QueryHit>, Invalid> {
        let (pieces, pose) = pieces_of(shape, start)?;
        Transform::new(travel, 0.0)
            .validate()
            .map_err(|error| Invalid::new("travel", error.reason))?;
        let motion = Motion { shift: travel, ..Motion::still(pose) };
        let touch = self.simulation.tuning.touch;
        let hits = pieces.iter().flat_map(|piece| {
            self.seen(
                self.scene.overlapping(&piece.bounds(pose).swept(travel).grown(touch)),
                filter,
            )
            .filter_map(move |id| {
                let ((part, target), still) = (self.scene.part(id), self.scene.motion(id));
                let impact = time_of_impact((target, &still), (piece, &motion), touch)?;
                let manifold = impact.manifold;
                let normal = still.start.rotation.rotate(manifold.normal);
                // A shape that starts in touch can slide along the surface, or leave it.
                let blocked = normal.dot(travel) < -touch || manifold.distance < -10.0 * touch;
                let point = still
                    .start
                    .apply(manifold.points[usize::from(manifold.gaps[1] < manifold.gaps[0])]);
                blocked.then_some((
                    id,
                    QueryHit {
                        entity: part.entity,
                        point,
                        normal,
                        distance: impact.time * travel.length(),
                    },
                ))
            })
        });
        Ok(nearest_of(hits))
    }

    /// The bodies that `point` is inside.
    pub fn at_point(&self, point: Vec2, filter: QueryFilter) -> Vec<Entity> {
        distinct(self.surfaces(point, 0.0, filter).map(|(_, hit)| hit.entity))
    }

    /// The bodies that `shape` overlaps when it is at `transform`.
    pub fn overlapping(
        &self,
        shape: &Shape,
        transform: Transform,
        filter: QueryFilter,
    ) -> Result<Vec<Entity>, Invalid> {
        let (pieces, pose) = pieces_of(shape, transform)?;
        Ok(distinct(pieces.iter().flat_map(|piece| {
            let near = self.seen(self.scene.overlapping(&piece.bounds(pose)), filter);
            let overlaps = move |&id: &u32| {
                collide(
                    self.scene.part(id).1,
                    piece,
                    self.scene.motion(id).start.relative(pose),
                    0.0,
                )
                .count
                    > 0
            };
            near.filter(overlaps).map(|id| self.scene.part(id).0.entity)
        })))
    }

    /// The surface that is closest to `point`, within `max_distance`, which may be infinite.
    pub fn nearest(&self, point: Vec2, max_distance: f32, filter: QueryFilter) -> Option<QueryHit> {
        let (mut range, most) = (self.simulation.tuning.metre, max_distance.clamp(0.0, 4e9));
        loop {
            let found = nearest_of(self.surfaces(point, range.min(most), filter));
            if found.is_some() || range >= most || most.is_nan() {
                return found;
            }
            range *= 4.0;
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
        self.simulation.threads.with_brief_executor(items.len() > 256, |exec| {
            exec.ranges_into((items.len(), 64), &mut answers, |range, answers| {
                answers.extend(items[range].iter().map(|item| query(self, item)));
            });
        });
        answers.drain().collect()
    }

    fn seen(&self, found: Found, filter: QueryFilter) -> impl Iterator<Item = u32> {
        found.into_iter().filter(move |&id| {
            let part = self.scene.part(id).0;
            (matches!(part.role, Role::Solid | Role::Sticky)
                || part.role == Role::Sensor && filter.sensors)
                && part.filter.layers & filter.mask != 0
                && filter.kind.is_none_or(|kind| kind == part.kind)
                && filter
                    .exclude
                    .is_none_or(|body| body != part.entity && body != self.scene.body_of(id))
        })
    }

    /// The hits of a ray on the parts near the stretch of it between `ends`.
    fn ray_hits(
        &self,
        from: Vec2,
        to: Vec2,
        ends: [Vec2; 2],
        filter: QueryFilter,
    ) -> impl Iterator<Item = (u32, QueryHit)> {
        let mut found = Found::new();
        if (to - from).is_finite() {
            self.scene.along(ends[0], ends[1], 0.0, &mut found);
        }
        let allowance = f64::from(self.simulation.tuning.allowance);
        let path = Path {
            from: from.as_dvec2(),
            travel: to.as_dvec2() - from.as_dvec2(),
            radius: allowance * 1e-4,
            start: 0.0,
            span: 1.0,
        };
        self.seen(found, filter).filter_map(move |id| {
            let (part, piece) = self.scene.part(id);
            let motion = self.scene.motion(id);
            let touch = sweep_disc(piece, &motion, &path, allowance);
            let start = part.seamed.then(|| piece.nearest_at(motion.start, path.from));
            let touch =
                match start.filter(|start| (-allowance..=path.radius).contains(&start.distance)) {
                    Some(start) if self.is_buried(from, id, filter) => {
                        Touch { along: 0.0, normal: start.normal, depth: allowance }
                    }
                    _ => touch?,
                };
            let (point, distance) =
                (path.from + path.travel * touch.along, path.travel.length() * touch.along);
            Some((
                id,
                QueryHit {
                    entity: part.entity,
                    point: point.as_vec2(),
                    normal: touch.normal.as_vec2(),
                    distance: distance as f32,
                },
            ))
        })
    }

    /// Whether a point at the rim of a part is deep inside what that makes with its neighbours.
    fn is_buried(&self, point: Vec2, id: u32, filter: QueryFilter) -> bool {
        let (part, reach) = (self.scene.part(id).0, self.simulation.tuning.allowance);
        let is_neighbour = |other: u32| {
            let other = self.scene.part(other).0;
            other.entity == part.entity
                || (other.kind, part.kind) == (BodyKind::Static, BodyKind::Static)
        };
        (0..9).map(|i| direction(0.7 * i as f32)).all(|way| {
            self.surfaces(point + way * reach, 0.01 * reach, filter)
                .any(|(other, _)| is_neighbour(other))
        })
    }

    fn surfaces(
        &self,
        point: Vec2,
        range: f32,
        filter: QueryFilter,
    ) -> impl Iterator<Item = (u32, QueryHit)> {
        let found = if point.is_finite() {
            self.scene.overlapping(&Aabb::at(point).grown(range))
        } else {
            Found::new()
        };
        self.seen(found, filter).filter_map(move |id| {
            let (part, piece) = self.scene.part(id);
            let nearest = piece.nearest_at(self.scene.motion(id).start, point.as_dvec2());
            let surface = (DVec2::from(point) - nearest.normal * nearest.distance).as_vec2();
            let hit = QueryHit {
                entity: part.entity,
                point: surface,
                normal: nearest.normal.as_vec2(),
                distance: nearest.distance as f32,
            };
            (hit.distance <= range).then_some((id, hit))
        })
    }
}

fn order(a: &(u32, QueryHit), b: &(u32, QueryHit)) -> std::cmp::Ordering {
    a.1.distance.total_cmp(&b.1.distance).then(a.0.cmp(&b.0))
}

fn nearest_of(hits: impl Iterator<Item = (u32, QueryHit)>) -> Option<QueryHit> {
    hits.min_by(order).map(|(_, hit)| hit)
}

fn distinct(entities: impl Iterator<Item = Entity>) -> Vec<Entity> {
    let mut entities: Vec<_> = entities.collect();
    entities.sort_unstable();
    entities.dedup();
    entities
}

fn pieces_of(shape: &Shape, transform: Transform) -> Result<(Vec<Convex>, Pose), Invalid> {
    shape.validate()?;
    transform.validate()?;
    let mut pieces = Vec::new();
    convex_pieces(shape, &mut pieces)?;
    Ok((pieces, Pose::new(transform.position, transform.angle)))
}
