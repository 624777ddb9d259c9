//! Ropes that wrap.

use std::mem::MaybeUninit;

use limpet2d::prelude::*;

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// A massless rope that bends round solid shapes. An end on a projectile makes a grappling hook.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dRope {
    /// Set by `l2d_rope_init`.
    pub size: usize,
    /// One end.
    pub from: L2dAnchor,
    /// The other.
    pub to: L2dAnchor,
    /// How long it may be.
    pub length: f32,
    /// Paying out stops at this length. Infinite by default.
    pub max_length: f32,
    /// The rate at which `length` changes, in m/s. Negative winds in.
    pub reel: f32,
    /// Winding in stalls at this tension, in newtons.
    pub reel_force: f32,
    /// It breaks at a greater tension than this, in newtons. Infinite by default.
    pub break_force: f32,
    /// The layers that it bends round. All by default.
    pub mask: u32,
    /// Read only: its mean tension over the last step, in newtons.
    pub tension: f32,
    /// Whether `length` counts. If not, it becomes the length of the tight path.
    pub has_length: bool,
    /// Whether `reel_force` counts. If not, ten times the weight on the rope does.
    pub has_reel_force: bool,
    /// Its tension may differ across a bend of t radians by up to exp(friction * t). 0 by default.
    pub friction: f32,
    /// Its tension for each metre that it is stretched, in N/m. Infinite by default.
    pub stiffness: f32,
    /// The damping ratio of that stretch. 0 by default.
    pub damping: f32,
    /// Whether a projectile that crosses it cuts it.
    pub shootable: bool,
    /// Whether it bends round the bodies at its ends too.
    pub wraps_ends: bool,
}

impl memory::Growable for L2dRope {
    const EARLIER_SIZES: &[usize] = &[std::mem::offset_of!(Self, friction)];
}

fn standard() -> RopeAnchors {
    RopeAnchors::new(Vec2::ZERO, Vec2::ZERO)
}

impl L2dRope {
    fn of(rope: &RopeAnchors) -> Self {
        Self {
            size: size_of::<Self>(),
            from: rope.from.into(),
            to: rope.to.into(),
            length: rope.length.unwrap_or(0.0),
            max_length: rope.max_length,
            reel: rope.reel,
            reel_force: rope.reel_force.unwrap_or(0.0),
            break_force: rope.break_force,
            mask: rope.mask,
            tension: rope.tension(),
            has_length: rope.length.is_some(),
            has_reel_force: rope.reel_force.is_some(),
            friction: rope.friction,
            stiffness: rope.stiffness,
            damping: rope.damping,
            shootable: rope.shootable,
            wraps_ends: rope.wraps_ends,
        }
    }

    fn apply(self, engine: &Engine, rope: &mut RopeAnchors) -> Outcome {
        self.from.apply("from", engine, &mut rope.from)?;
        self.to.apply("to", engine, &mut rope.to)?;
        rope.length = self.has_length.then_some(self.length);
        rope.max_length = self.max_length;
        rope.reel = self.reel;
        rope.reel_force = self.has_reel_force.then_some(self.reel_force);
        rope.break_force = self.break_force;
        rope.mask = self.mask;
        rope.friction = self.friction;
        rope.stiffness = self.stiffness;
        rope.damping = self.damping;
        rope.shootable = self.shootable;
        rope.wraps_ends = self.wraps_ends;
        Ok(rope.validate()?)
    }
}

/// Fills in the defaults: a tight rope that never breaks. `size` is `sizeof *rope`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_rope_init(rope: *mut L2dRope, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe { memory::initialise("rope", rope, size, L2dRope::of(&standard())) })
}

/// Adds a rope, threaded through up to 4096 world points `via`. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_rope_add(
    world: Option<&mut L2dWorld>,
    rope: *const L2dRope,
    via: *const L2dVec2,
    via_count: usize,
    out: Option<&mut MaybeUninit<L2dEntity>>,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let (from, via) = unsafe {
            (
                memory::read_over("rope", rope, L2dRope::of(&standard()))?,
                memory::slice("via", via, via_count)?,
            )
        };
        let mut rope = standard().via(via.iter().map(|&point| point.into()));
        from.apply(engine, &mut rope)?;
        engine.spawn((rope,), out);
        Ok(())
    })
}

/// Reads a rope into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_rope_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dRope,
) -> L2dStatus {
    reading(world, |engine| {
        let (_, rope) = engine.get::<RopeAnchors>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dRope::of(&rope)) }
    })
}

/// Changes a rope. Moving an end to another entity lays it afresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_rope_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    rope: *const L2dRope,
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |engine, target| {
            // SAFETY: the crate's contract.
            unsafe { memory::read_over("rope", rope, L2dRope::of(target)) }?.apply(engine, target)
        })
    })
}

/// Breaks a rope at the next step, with an event.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_rope_cut(world: Option<&mut L2dWorld>, entity: L2dEntity) -> L2dStatus {
    writing(world, |engine| {
        engine.change::<RopeAnchors>(entity, |_, target| {
            target.cut();
            Ok(())
        })
    })
}

/// Lists the points of a rope's path, which has none until a step has laid it. With `sag`, slack
/// hangs in curves, which are only for drawing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_rope_path(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    sag: bool,
    out: *mut L2dVec2,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    reading(world, |engine| {
        let (rope, _) = engine.get::<RopeAnchors>("entity", entity)?;
        let trace = if sag { Simulation::sagging_rope_path } else { Simulation::rope_path };
        let path = trace(&engine.simulation, rope).into_iter().map(L2dVec2::from);
        // SAFETY: the crate's contract.
        unsafe { memory::list(path, out, capacity, count) }
    })
}

/// Lists the mean tension of each straight span over the last step, in newtons, from `from` to `to`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_rope_tensions(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut f32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    reading(world, |engine| {
        let (rope, _) = engine.get::<RopeAnchors>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(engine.simulation.rope_tensions(rope), out, capacity, count) }
    })
}
