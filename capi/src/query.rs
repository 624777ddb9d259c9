//! Questions about the world between steps.

use std::mem::MaybeUninit;

use limpet2d::QueryHit;
use limpet2d::prelude::*;

use crate::body::{L2dBodyKind, body_kind};
use crate::memory;
use crate::projectile::L2dProjectile;
use crate::shape::{L2dShape, read_shape};
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// Which shapes a query sees. A null filter sees every solid one.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dQueryFilter {
    /// Set by `l2d_filter_init`.
    pub size: usize,
    /// A body that it does not see, or `L2D_NO_ENTITY`.
    pub exclude: L2dEntity,
    /// The layers that it sees. All by default.
    pub mask: u32,
    /// Sees only bodies of this kind.
    pub kind: L2dBodyKind,
    /// Whether `kind` counts.
    pub has_kind: bool,
    /// Whether it sees sensors too.
    pub sensors: bool,
}

impl memory::Growable for L2dQueryFilter {}

impl L2dQueryFilter {
    fn standard() -> Self {
        let QueryFilter { mask, sensors, .. } = QueryFilter::default();
        Self {
            size: size_of::<Self>(),
            exclude: L2D_NO_ENTITY,
            mask,
            kind: 0,
            has_kind: false,
            sensors,
        }
    }
}

unsafe fn read_filter(engine: &Engine, from: *const L2dQueryFilter) -> Outcome<QueryFilter> {
    let mut filter = QueryFilter::default();
    // SAFETY: the crate's contract.
    if let Some(from) = unsafe { memory::read_optional("filter", from) }? {
        engine.refer("exclude", from.exclude, &mut filter.exclude)?;
        filter.mask = from.mask;
        filter.kind = from.has_kind.then(|| body_kind(from.kind)).transpose()?;
        filter.sensors = from.sensors;
    }
    Ok(filter)
}

/// A point on a body's surface that a query found. It never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dQueryHit {
    /// The body, or `L2D_NO_ENTITY` if nothing was found.
    pub entity: L2dEntity,
    /// On its surface. A ray that starts inside a body hits it where it starts.
    pub point: L2dVec2,
    /// Out of the surface.
    pub normal: L2dVec2,
    /// How far the ray or shape went, or how far the surface is: negative inside.
    pub distance: f32,
}

impl L2dQueryHit {
    fn of(hit: QueryHit) -> Self {
        let QueryHit { entity, point, normal, distance, .. } = hit;
        Self { entity: handle(entity), point: point.into(), normal: normal.into(), distance }
    }
}

fn put_hit(out: Option<&mut MaybeUninit<L2dQueryHit>>, hit: Option<QueryHit>) -> Outcome {
    memory::put("out", out, hit.map(L2dQueryHit::of).unwrap_or_default())
}

/// Fills in a filter that sees every solid shape. `size` is `sizeof *filter`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_filter_init(filter: *mut L2dQueryFilter, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe { memory::initialise("filter", filter, size, L2dQueryFilter::standard()) })
}

/// Finds the first thing on the line from `from` to `to`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_ray(
    world: Option<&mut L2dWorld>,
    from: L2dVec2,
    to: L2dVec2,
    filter: *const L2dQueryFilter,
    out: Option<&mut MaybeUninit<L2dQueryHit>>,
) -> L2dStatus {
    querying(world, |engine, queries| {
        // SAFETY: the crate's contract.
        let filter = unsafe { read_filter(engine, filter) }?;
        put_hit(out, queries.ray(from.into(), to.into(), filter))
    })
}

/// Lists where the line from `from` to `to` first meets each body on it, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_ray_all(
    world: Option<&mut L2dWorld>,
    from: L2dVec2,
    to: L2dVec2,
    filter: *const L2dQueryFilter,
    out: *mut L2dQueryHit,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    querying(world, |engine, queries| {
        // SAFETY: the crate's contract.
        let filter = unsafe { read_filter(engine, filter) }?;
        let found =
            queries.ray_all(from.into(), to.into(), filter).into_iter().map(L2dQueryHit::of);
        // SAFETY: the crate's contract.
        unsafe { memory::list(found, out, capacity, count) }
    })
}

/// Finds the first thing that `shape` touches as it moves from `start` by `travel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_cast(
    world: Option<&mut L2dWorld>,
    shape: *const L2dShape,
    start: L2dPose,
    travel: L2dVec2,
    filter: *const L2dQueryFilter,
    out: Option<&mut MaybeUninit<L2dQueryHit>>,
) -> L2dStatus {
    querying(world, |engine, queries| {
        // SAFETY: the crate's contract.
        let filter = unsafe { read_filter(engine, filter) }?;
        // SAFETY: the crate's contract.
        let shape = unsafe { read_shape("shape", shape) }?;
        put_hit(out, queries.cast(&shape, start.checked()?, travel.into(), filter)?)
    })
}

/// Finds the surface that is closest to `point`, within `max_distance`, which may be infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_nearest(
    world: Option<&mut L2dWorld>,
    point: L2dVec2,
    max_distance: f32,
    filter: *const L2dQueryFilter,
    out: Option<&mut MaybeUninit<L2dQueryHit>>,
) -> L2dStatus {
    querying(world, |engine, queries| {
        // SAFETY: the crate's contract.
        let filter = unsafe { read_filter(engine, filter) }?;
        put_hit(out, queries.nearest(point.into(), max_distance, filter))
    })
}

/// Lists the bodies that `point` is inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_point(
    world: Option<&mut L2dWorld>,
    point: L2dVec2,
    filter: *const L2dQueryFilter,
    out: *mut L2dEntity,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    querying(world, |engine, queries| {
        // SAFETY: the crate's contract.
        let filter = unsafe { read_filter(engine, filter) }?;
        let found = queries.at_point(point.into(), filter).into_iter().map(handle);
        // SAFETY: the crate's contract.
        unsafe { memory::list(found, out, capacity, count) }
    })
}

/// Lists the bodies that `shape` overlaps when it is at `pose`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_overlap(
    world: Option<&mut L2dWorld>,
    shape: *const L2dShape,
    pose: L2dPose,
    filter: *const L2dQueryFilter,
    out: *mut L2dEntity,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    querying(world, |engine, queries| {
        // SAFETY: the crate's contract.
        let filter = unsafe { read_filter(engine, filter) }?;
        // SAFETY: the crate's contract.
        let shape = unsafe { read_shape("shape", shape) }?;
        let found = queries.overlapping(&shape, pose.checked()?, filter)?.into_iter().map(handle);
        // SAFETY: the crate's contract.
        unsafe { memory::list(found, out, capacity, count) }
    })
}

/// Lists the points that a projectile would fly through in `seconds`, if bodies stood still.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_preview(
    world: Option<&mut L2dWorld>,
    position: L2dVec2,
    projectile: *const L2dProjectile,
    seconds: f32,
    out: *mut L2dVec2,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    querying(world, |engine, queries| {
        // SAFETY: the crate's contract.
        let shot = unsafe { memory::read("projectile", projectile) }?.build(engine)?;
        let preview = queries.preview(position.into(), &shot, seconds)?;
        let found = preview.path.into_iter().map(L2dVec2::from);
        // SAFETY: the crate's contract.
        unsafe { memory::list(found, out, capacity, count) }
    })
}
