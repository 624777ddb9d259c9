//! Rays, and shapes that are moved along a line.

use glam::Vec2;
use limpet2d_collision::{Found, Motion, Path, Touch, sweep_disc, time_of_impact};
use limpet2d_core::math::direction;
use limpet2d_core::{BodyKind, Invalid, Shape, Transform};

use super::shapes::pieces_of;
use super::{Finding, Queries, QueryFilter, QueryHit, QueryShape, nearest_of, nearest_of_each};
use crate::engine::projectiles::Scenery;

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
        nearest_of_each(self.ray_hits(from, to, [from, to], filter), |hit| hit.entity)
    }

    /// The first thing that `shape` touches as it moves from `start` by `travel`, without turning.
    pub fn cast(
        &self,
        shape: &Shape,
        start: Transform,
        travel: Vec2,
        filter: QueryFilter,
    ) -> Result<Option<QueryHit>, Invalid> {
        self.cast_any(shape, start, travel, filter)
    }

    /// As [`cast`](Self::cast), for a whole collider or one of parry2d's shapes too.
    pub fn cast_any(
        &self,
        shape: &(impl QueryShape + ?Sized),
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
                let ((_, target), still) = (self.scene.part(id), self.scene.motion(id));
                let impact = time_of_impact((target, &still), (piece, &motion), touch)?;
                let manifold = impact.manifold;
                let normal = still.start.rotation.rotate(manifold.normal);
                // A shape that starts in touch can slide along the surface, or leave it.
                let blocked = normal.dot(travel) < -touch || manifold.distance < -10.0 * touch;
                let point = still
                    .start
                    .apply(manifold.points[usize::from(manifold.gaps[1] < manifold.gaps[0])]);
                self.finding(
                    id,
                    [point, normal],
                    [impact.time * travel.length(), -manifold.distance],
                    filter,
                )
                .filter(|_| blocked)
            })
        });
        Ok(nearest_of(hits))
    }

    /// The hits of a ray on the parts near the stretch of it between `ends`.
    fn ray_hits(
        &self,
        from: Vec2,
        to: Vec2,
        ends: [Vec2; 2],
        filter: QueryFilter,
    ) -> impl Iterator<Item = Finding> {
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
            self.finding(
                id,
                [point.as_vec2(), touch.normal.as_vec2()],
                [distance as f32, touch.depth as f32],
                filter,
            )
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
            self.surfaces(
                point + way * reach,
                0.01 * reach,
                QueryFilter { one_way: false, ..filter },
            )
            .any(|(other, _)| is_neighbour(other))
        })
    }
}
