//! Hands a world to the caller's renderer.

use std::ffi::c_void;

use limpet2d::prelude::*;
use limpet2d::{Draw, DrawOptions, DrawnShape};

use crate::memory;
use crate::mine::{L2dMinePhase, phase_of};
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// One shape of a body: everything within `radius` of `points`, and inside them if it is `closed`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct L2dDrawnShape {
    /// Its size in this library. It may grow.
    pub size: usize,
    /// The body.
    pub entity: L2dEntity,
    /// In the world: one for a circle, two for a capsule or segment, more for the rest.
    pub points: *const L2dVec2,
    /// How many there are.
    pub point_count: usize,
    /// Where the body is drawn.
    pub pose: L2dPose,
    /// How far the surface lies outside the points.
    pub radius: f32,
    /// The shape's `tag`.
    pub tag: u32,
    /// Whether the points are a polygon, which may be concave, and not a line.
    pub closed: bool,
    /// Whether it is a sensor.
    pub sensor: bool,
    /// Whether the body is awake.
    pub awake: bool,
    /// Whether it is left out of the simulation, for a bad value.
    pub set_aside: bool,
}

/// A renderer. Any function may be null. What they are pointed to lasts only for the call, and they may
/// not use the world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct L2dDraw {
    /// Set by `l2d_draw_init`.
    pub size: usize,
    /// Given to each function.
    pub user: *mut c_void,
    /// A shape of a body. A region comes as convex polygons.
    pub shape: Option<unsafe extern "C" fn(user: *mut c_void, shape: *const L2dDrawnShape)>,
    /// A joint, with its two anchors.
    pub joint:
        Option<unsafe extern "C" fn(user: *mut c_void, entity: L2dEntity, a: L2dVec2, b: L2dVec2)>,
    /// A rope's whole path.
    pub rope: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            entity: L2dEntity,
            points: *const L2dVec2,
            count: usize,
        ),
    >,
    /// Then each stretch of that: a span, with any arc before it, and its tension in newtons.
    pub rope_span: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            entity: L2dEntity,
            points: *const L2dVec2,
            count: usize,
            tension: f32,
        ),
    >,
    /// A mine. `radius` is that of its projectile, or 0 if it has none.
    pub mine: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            entity: L2dEntity,
            position: L2dVec2,
            radius: f32,
            phase: L2dMinePhase,
        ),
    >,
    /// A projectile that is not a mine, with how far it went in the last step.
    pub projectile: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            entity: L2dEntity,
            position: L2dVec2,
            radius: f32,
            travel: L2dVec2,
        ),
    >,
    /// A corner that a rope bends round.
    pub pivot: Option<unsafe extern "C" fn(user: *mut c_void, point: L2dVec2)>,
    /// Where awake bodies touch.
    pub contact: Option<unsafe extern "C" fn(user: *mut c_void, point: L2dVec2, normal: L2dVec2)>,
    /// A box of the broad phase.
    pub bounds: Option<unsafe extern "C" fn(user: *mut c_void, min: L2dVec2, max: L2dVec2)>,
    /// Draws between the last two steps, for `l2d_advance`.
    pub interpolate: bool,
    /// Lets slack ropes hang in curves.
    pub sag: bool,
}

impl memory::Growable for L2dDraw {}

/// It is made only of functions that the caller has vouched for.
struct Renderer(L2dDraw);

const _: () = assert!(size_of::<Vec2>() == size_of::<L2dVec2>());

macro_rules! call {
    ($renderer:ident.$name:ident($($argument:expr),+)) => {
        if let Some(function) = $renderer.0.$name {
            // SAFETY: the crate's contract covers the caller's functions.
            unsafe { function($renderer.0.user, $($argument),+) }
        }
    };
}

impl Draw for Renderer {
    fn shape(&mut self, drawn: &DrawnShape) {
        let shape = L2dDrawnShape {
            size: size_of::<L2dDrawnShape>(),
            entity: handle(drawn.entity),
            points: drawn.points.as_ptr().cast(),
            point_count: drawn.points.len(),
            pose: drawn.transform.into(),
            radius: drawn.radius,
            tag: drawn.shape.tag,
            closed: drawn.closed,
            sensor: drawn.shape.sensor,
            awake: drawn.body.is_awake(),
            set_aside: drawn.set_aside,
        };
        call!(self.shape(&shape));
    }

    fn projectile(
        &mut self,
        entity: Entity,
        projectile: &Projectile,
        position: Vec2,
        travel: Vec2,
    ) {
        call!(self.projectile(handle(entity), position.into(), projectile.radius, travel.into()));
    }

    fn mine(&mut self, entity: Entity, mine: &MineState, position: Vec2, radius: f32) {
        call!(self.mine(handle(entity), position.into(), radius, phase_of(mine)));
    }

    fn rope(&mut self, entity: Entity, _: &RopeAnchors, path: &[Vec2]) {
        call!(self.rope(handle(entity), path.as_ptr().cast(), path.len()));
    }

    fn rope_span(&mut self, entity: Entity, _: &RopeAnchors, path: &[Vec2], tension: f32) {
        call!(self.rope_span(handle(entity), path.as_ptr().cast(), path.len(), tension));
    }

    fn joint(&mut self, entity: Entity, _: &Joint, [a, b]: [Vec2; 2]) {
        call!(self.joint(handle(entity), a.into(), b.into()));
    }

    fn pivot(&mut self, point: Vec2) {
        call!(self.pivot(point.into()));
    }

    fn contact(&mut self, point: Vec2, normal: Vec2) {
        call!(self.contact(point.into(), normal.into()));
    }

    fn bounds(&mut self, min: Vec2, max: Vec2) {
        call!(self.bounds(min.into(), max.into()));
    }
}

/// Fills in a renderer that draws nothing. `size` is `sizeof *draw`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_draw_init(draw: *mut L2dDraw, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe { memory::initialise("draw", draw, size, L2dDraw::default()) })
}

/// Calls the renderer's functions, in the order of its fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_draw(world: Option<&mut L2dWorld>, draw: *const L2dDraw) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let (draw, mut options) = (unsafe { memory::read("draw", draw) }?, DrawOptions::default());
        (options.interpolate, options.sag) = (draw.interpolate, draw.sag);
        (options.pivots, options.contacts, options.bounds) =
            (draw.pivot.is_some(), draw.contact.is_some(), draw.bounds.is_some());
        engine.simulation.draw(&engine.world, options, &mut Renderer(draw));
        Ok(())
    })
}
