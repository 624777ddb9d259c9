//! What is at or near a point or a shape.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, Convex, Found, Gap, gap_between, gap_to_point};
use limpet2d_core::math::Pose;
use limpet2d_core::{Invalid, Shape, Transform};

use super::shapes::pieces_of;
use super::{Finding, Queries, QueryFilter, QueryHit, QueryShape, nearest_of, nearest_of_each};
use crate::engine::projectiles::Scenery;

/// Further than any two valid points are apart.
const MAX_RANGE: f32 = 4e9;

/// How two shapes lie to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// Between their surfaces. In overlap it is minus the depth of their deepest two convex pieces.
    pub distance: f32,
    /// From the first towards the second.
    pub normal: Vec2,
    /// The nearest point of each, or the deepest.
    pub points: [Vec2; 2],
}

/// The distance, nearest points or contact of any two shapes. It compares every pair of their convex pieces.
pub fn separation(
    first: &(impl QueryShape + ?Sized),
    first_at: Transform,
    second: &(impl QueryShape + ?Sized),
    second_at: Transform,
) -> Result<Separation, Invalid> {
    let ((firsts, pose), (seconds, other)) =
        (pieces_of(first, first_at)?, pieces_of(second, second_at)?);
    let pairs = firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b)));
    let least = pairs.fold(None, |least: Option<Gap>, (a, b)| {
        gap_between(a, b, pose.relative(other), least.map_or(f32::MAX, |gap| gap.distance))
            .or(least)
    });
    let Gap { distance, normal, point } =
        least.ok_or_else(|| Invalid::new("polygon", "has no area"))?;
    Ok(Separation {
        distance,
        normal: pose.rotation.rotate(normal),
        points: [point, point + normal * distance].map(|point| pose.apply(point)),
    })
}

impl Queries<'_> {
    /// The bodies that `point` is inside.
    pub fn at_point(&self, point: Vec2, filter: QueryFilter) -> Vec<Entity> {
        distinct(self.surfaces(point, 0.0, filter))
    }

    /// The bodies that `shape` overlaps when it is at `transform`.
    pub fn overlapping(
        &self,
        shape: &Shape,
        transform: Transform,
        filter: QueryFilter,
    ) -> Result<Vec<Entity>, Invalid> {
        let (pieces, pose) = pieces_of(shape, transform)?;
        Ok(distinct(pieces.iter().flat_map(|piece| self.neighbours((piece, pose), 0.0, filter))))
    }

    /// Each shape of a body that is within `max_distance` of `shape` at `transform`, nearest first. With 0, those
    /// are its contacts. The nearest point of `shape` is at `point + normal * distance` of each hit.
    pub fn near(
        &self,
        shape: &(impl QueryShape + ?Sized),
        transform: Transform,
        max_distance: f32,
        filter: QueryFilter,
    ) -> Result<Vec<QueryHit>, Invalid> {
        let (pieces, pose) = pieces_of(shape, transform)?;
        if max_distance.is_nan() {
            return Err(Invalid::new("max_distance", "is not a number"));
        }
        let findings = pieces
            .iter()
            .flat_map(|piece| self.neighbours((piece, pose), max_distance.min(MAX_RANGE), filter));
        Ok(nearest_of_each(findings, |hit| (hit.entity, hit.shape.index)))
    }

    /// The surface that is closest to `point`, within `max_distance`, which may be infinite.
    pub fn nearest(&self, point: Vec2, max_distance: f32, filter: QueryFilter) -> Option<QueryHit> {
        let (mut range, most) = (self.simulation.tuning.metre, max_distance.clamp(0.0, MAX_RANGE));
        loop {
            let found = nearest_of(self.surfaces(point, range.min(most), filter));
            if found.is_some() || range >= most || most.is_nan() {
                return found;
            }
            range *= 4.0;
        }
    }

    pub(super) fn surfaces(
        &self,
        point: Vec2,
        range: f32,
        filter: QueryFilter,
    ) -> impl Iterator<Item = Finding> {
        let found = if point.is_finite() {
            self.scene.overlapping(&Aabb::at(point).grown(range))
        } else {
            Found::new()
        };
        self.gaps(found, filter, move |piece, pose| {
            Some(gap_to_point(piece, pose.localize(point))).filter(|gap| gap.distance <= range)
        })
    }

    fn neighbours(
        &self,
        (own, at): (&Convex, Pose),
        range: f32,
        filter: QueryFilter,
    ) -> impl Iterator<Item = Finding> {
        let found = self.scene.overlapping(&own.bounds(at).grown(range.max(0.0)));
        self.gaps(found, filter, move |piece, pose| {
            gap_between(piece, own, pose.relative(at), range)
        })
    }

    /// `measure` is given each piece with its body's pose.
    fn gaps(
        &self,
        found: Found,
        filter: QueryFilter,
        measure: impl Fn(&Convex, Pose) -> Option<Gap>,
    ) -> impl Iterator<Item = Finding> {
        self.seen(found, filter).filter_map(move |id| {
            let pose = self.scene.motion(id).start;
            let Gap { distance, normal, point } = measure(self.scene.part(id).1, pose)?;
            self.finding(
                id,
                [pose.apply(point), pose.rotation.rotate(normal)],
                [distance, -distance],
                filter,
            )
        })
    }
}

fn distinct(findings: impl Iterator<Item = Finding>) -> Vec<Entity> {
    let mut entities: Vec<_> = findings.map(|(_, hit)| hit.entity).collect();
    entities.sort_unstable();
    entities.dedup();
    entities
}
