//! Questions about the world between steps.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use limpet2d::prelude::*;
use limpet2d::{Queries, QueryHit};

use crate::body::{L2dBodyKind, body_kind};
use crate::character::L2dCharacter;
use crate::memory;
use crate::ordnance::L2dOrdnance;
use crate::projectile::L2dProjectile;
use crate::shape::{L2dShape, read_shape};
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// Which shapes a query sees. A null filter sees every solid one.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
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
    /// Unless it is null, only the shapes that this passes are seen. It is given the middle of a piece of
    /// one, in no fixed order, and may not use the world.
    pub predicate: Option<unsafe extern "C" fn(user: *mut c_void, shape: L2dShapePoint) -> bool>,
    /// Given to `predicate`.
    pub user: *mut c_void,
    /// Whether it sees a one-way shape only from outside, on its solid side.
    pub one_way: bool,
    /// Sees the bodies as the last step left them, which needs no pass over them.
    pub stepped: bool,
}

impl memory::Growable for L2dQueryFilter {
    const EARLIER_SIZES: &[usize] = &[std::mem::offset_of!(Self, predicate)];
}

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
            predicate: None,
            user: std::ptr::null_mut(),
            one_way: false,
            stepped: false,
        }
    }
}

/// Runs `query` under the caller's filter, which may be null.
unsafe fn ask<R>(
    world: &mut L2dWorld,
    from: *const L2dQueryFilter,
    query: impl FnOnce(&Queries, QueryFilter) -> Outcome<R>,
) -> Outcome<R> {
    let standard = L2dQueryFilter::standard();
    let from = if from.is_null() {
        standard
    } else {
        // SAFETY: the crate's contract.

        unsafe { memory::read_over("filter", from, standard) }?
    };
    world.ask(from.stepped, |engine, queries| {
        let (mut filter, user) =
            (QueryFilter::default().with_mask(from.mask), from.user.expose_provenance());
        engine.refer("exclude", from.exclude, &mut filter.exclude)?;
        filter.kind = from.has_kind.then(|| body_kind(from.kind)).transpose()?;
        (filter.sensors, filter.one_way) = (from.sensors, from.one_way);
        let Some(predicate) = from.predicate else { return query(queries, filter) };
        // SAFETY: the contract covers the caller's function, and no query here leaves this thread.
        let passes = |entity, shape| unsafe {
            predicate(std::ptr::with_exposed_provenance_mut(user), L2dShapePoint::of(entity, shape))
        };
        query(&queries.matching(&passes), filter)
    })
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

/// Converts hits, and keeps their shapes for `l2d_query_shapes`.
fn keep(world: &mut L2dWorld, hits: &[QueryHit]) -> Vec<L2dQueryHit> {
    world.found.clear();
    world.found.extend(hits.iter().map(|hit| L2dShapePoint::of(hit.entity, hit.shape)));
    let convert = |&QueryHit { entity, point, normal, distance, .. }| L2dQueryHit {
        entity: handle(entity),
        point: point.into(),
        normal: normal.into(),
        distance,
    };
    hits.iter().map(convert).collect()
}

fn put_hit(
    world: &mut L2dWorld,
    out: Option<&mut MaybeUninit<L2dQueryHit>>,
    hit: Option<QueryHit>,
) -> Outcome {
    memory::put("out", out, keep(world, hit.as_slice()).pop().unwrap_or_default())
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
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let hit = unsafe {
            ask(world, filter, |queries, filter| Ok(queries.ray(from.into(), to.into(), filter)))
        }?;
        put_hit(world, out, hit)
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
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let hits = unsafe {
            ask(world, filter, |queries, filter| {
                Ok(queries.ray_all(from.into(), to.into(), filter))
            })
        }?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(keep(world, &hits), out, capacity, count) }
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
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let shape = unsafe { read_shape("shape", shape) }?;
        // SAFETY: the crate's contract.
        let hit = unsafe {
            ask(world, filter, |queries, filter| {
                Ok(queries.cast(&shape, start.checked()?, travel.into(), filter)?)
            })
        }?;
        put_hit(world, out, hit)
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
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let hit = unsafe {
            ask(world, filter, |queries, filter| {
                Ok(queries.nearest(point.into(), max_distance, filter))
            })
        }?;
        put_hit(world, out, hit)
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
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let found = unsafe {
            ask(world, filter, |queries, filter| Ok(queries.at_point(point.into(), filter)))
        }?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(found.into_iter().map(handle), out, capacity, count) }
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
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let shape = unsafe { read_shape("shape", shape) }?;
        // SAFETY: the crate's contract.
        let found = unsafe {
            ask(world, filter, |queries, filter| {
                Ok(queries.overlapping(&shape, pose.checked()?, filter)?)
            })
        }?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(found.into_iter().map(handle), out, capacity, count) }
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
    // SAFETY: the crate's contract.
    unsafe {
        l2d_query_preview_with(
            world,
            position,
            projectile,
            std::ptr::null(),
            seconds,
            out,
            capacity,
            count,
        )
    }
}

/// As `l2d_query_preview`, with the acceleration and friction of `ordnance` unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_preview_with(
    world: Option<&mut L2dWorld>,
    position: L2dVec2,
    projectile: *const L2dProjectile,
    ordnance: *const L2dOrdnance,
    seconds: f32,
    out: *mut L2dVec2,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let (shot, ordnance) = unsafe {
            (memory::read("projectile", projectile)?, memory::read_optional("ordnance", ordnance)?)
        };
        let (ballistics, ..) = ordnance.map(L2dOrdnance::build).transpose()?.unwrap_or_default();
        let preview = world.ask(false, |engine, queries| {
            Ok(queries.preview_with(
                position.into(),
                &shot.build(engine)?,
                ballistics.as_ref(),
                seconds,
            )?)
        })?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(preview.path.into_iter().map(L2dVec2::from), out, capacity, count) }
    })
}

/// Lists each shape of a body that is within `max_distance` of `shape` at `pose`, nearest first. With 0, those
/// are its contacts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_near(
    world: Option<&mut L2dWorld>,
    shape: *const L2dShape,
    pose: L2dPose,
    max_distance: f32,
    filter: *const L2dQueryFilter,
    out: *mut L2dQueryHit,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let shape = unsafe { read_shape("shape", shape) }?;
        // SAFETY: the crate's contract.
        let hits = unsafe {
            ask(world, filter, |queries, filter| {
                Ok(queries.near(&shape, pose.checked()?, max_distance, filter)?)
            })
        }?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(keep(world, &hits), out, capacity, count) }
    })
}

/// Moves `shape` from `*pose` by `travel`, sliding along what it meets, and writes where it got to. It climbs and keeps
/// its feet by the `max_slope`, `step_height` and `up` of `rules`. `ground` gets what it then stands on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_move_and_slide(
    world: Option<&mut L2dWorld>,
    shape: *const L2dShape,
    pose: Option<&mut L2dPose>,
    travel: L2dVec2,
    rules: *const L2dCharacter,
    filter: *const L2dQueryFilter,
    ground: Option<&mut MaybeUninit<L2dQueryHit>>,
) -> L2dStatus {
    guard(world, |world| {
        // SAFETY: the crate's contract.
        let (shape, rules) = unsafe {
            (read_shape("shape", shape)?, memory::read("rules", rules)?.onto(Default::default())?)
        };
        let pose = pose.ok_or_else(|| Failure::null("pose"))?;
        // SAFETY: the crate's contract.
        let slide = unsafe {
            ask(world, filter, |queries, filter| {
                Ok(queries.move_and_slide(
                    &shape,
                    pose.checked()?,
                    travel.into(),
                    &rules,
                    filter,
                )?)
            })
        }?;
        put_hit(world, ground, slide.ground)?;
        pose.position = slide.position.into();
        Ok(())
    })
}

/// Finds the point of `a` that is nearest to `b`, or deepest in it. That of `b` is `distance` along `normal`
/// from there. The hit has no entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_separation(
    world: Option<&mut L2dWorld>,
    a: *const L2dShape,
    pose_a: L2dPose,
    b: *const L2dShape,
    pose_b: L2dPose,
    out: Option<&mut MaybeUninit<L2dQueryHit>>,
) -> L2dStatus {
    guard(world, |_| {
        // SAFETY: the crate's contract.
        let (a, b) = unsafe { (read_shape("a", a)?, read_shape("b", b)?) };
        let limpet2d::Separation { distance, normal, points, .. } =
            limpet2d::separation(&a, pose_a.checked()?, &b, pose_b.checked()?)?;
        memory::put(
            "out",
            out,
            L2dQueryHit {
                entity: L2D_NO_ENTITY,
                point: points[0].into(),
                normal: normal.into(),
                distance,
            },
        )
    })
}

/// Lists the shape, tag and local point of each hit of the last ray, cast, nearest or near query, in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_query_shapes(
    world: Option<&mut L2dWorld>,
    out: *mut L2dShapePoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    // SAFETY: the crate's contract.
    guard(world, |world| unsafe { memory::list(world.found.iter().copied(), out, capacity, count) })
}
