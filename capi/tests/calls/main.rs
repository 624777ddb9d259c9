//! Calls the functions as C would.

#![allow(unsafe_code, reason = "the interface takes raw pointers")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "every pointer is to a local, or null")]

mod mechanics;
mod queries;
mod refusals;
mod systems;
mod terrain;

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use limpet2d_c::*;

fn at(x: f32, y: f32) -> L2dVec2 {
    L2dVec2 { x, y }
}

fn pose(x: f32, y: f32) -> L2dPose {
    L2dPose { position: at(x, y), angle: 0.0 }
}

#[track_caller]
fn ok(status: L2dStatus) {
    assert_eq!(status, L2D_OK);
}

#[track_caller]
fn near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

/// What a call writes to its `out`.
#[track_caller]
fn output<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> L2dStatus) -> T {
    let mut out = MaybeUninit::uninit();
    ok(call(Some(&mut out)));
    unsafe { out.assume_init() }
}

fn defaults<T>(init: unsafe extern "C" fn(*mut T, usize) -> L2dStatus) -> T {
    output::<T>(|out| unsafe { init(out.unwrap().as_mut_ptr(), size_of::<T>()) })
}

/// Asks for the count, and then for the items.
fn list<T: Clone + Default>(
    mut call: impl FnMut(*mut T, usize, Option<&mut MaybeUninit<usize>>) -> L2dStatus,
) -> Vec<T> {
    let mut items = vec![T::default(); output(|count| call(null_mut(), 0, count))];
    assert_eq!(output(|count| call(items.as_mut_ptr(), items.len(), count)), items.len());
    items
}

fn circle() -> L2dShape {
    defaults(l2d_shape_init)
}

fn rect(width: f32, height: f32) -> L2dShape {
    L2dShape { kind: L2D_SHAPE_RECT, extent: at(width, height), ..circle() }
}

fn bullet(x: f32, y: f32) -> L2dProjectile {
    L2dProjectile { velocity: at(x, y), ..defaults(l2d_projectile_init) }
}

fn on(entity: L2dEntity) -> L2dAnchor {
    L2dAnchor { entity, point: at(0.0, 0.0) }
}

fn fixed(x: f32, y: f32) -> L2dAnchor {
    L2dAnchor { entity: L2D_NO_ENTITY, point: at(x, y) }
}

/// A world without gravity.
struct Space(Option<Box<L2dWorld>>);

impl Space {
    fn new() -> Self {
        let mut space = Self(Some(unsafe { Box::from_raw(output(|out| l2d_world_new(out))) }));
        let settings = L2dSettings { gravity: at(0.0, 0.0), ..defaults(l2d_settings_init) };
        ok(unsafe { l2d_settings_set(space.ptr(), &settings) });
        space
    }

    fn ptr(&mut self) -> Option<&mut L2dWorld> {
        self.0.as_deref_mut()
    }

    fn message(&self) -> String {
        unsafe { CStr::from_ptr(l2d_error_message(self.0.as_deref())) }.to_str().unwrap().into()
    }

    fn add(&mut self, kind: L2dBodyKind, pose: L2dPose, shape: L2dShape) -> L2dEntity {
        let body = L2dBody { kind, ..defaults(l2d_body_init) };
        output(|out| unsafe { l2d_body_add(self.ptr(), pose, &body, &shape, 1, out) })
    }

    fn fire(&mut self, from: L2dVec2, shot: L2dProjectile) -> L2dEntity {
        output(|out| unsafe { l2d_projectile_add(self.ptr(), from, &shot, out) })
    }

    fn body(&mut self, entity: L2dEntity) -> L2dBody {
        let mut body = defaults(l2d_body_init);
        ok(unsafe { l2d_body_get(self.ptr(), entity, &mut body) });
        body
    }

    fn hash(&mut self) -> u64 {
        output(|out| l2d_hash(self.ptr(), out))
    }

    fn events(&mut self) -> Vec<L2dEvent> {
        list(|out, room, count| unsafe {
            l2d_events(self.ptr(), size_of::<L2dEvent>(), out, room, count)
        })
    }

    /// Returns the events of all the steps.
    fn run(&mut self, steps: u32) -> Vec<L2dEvent> {
        let step = |_| {
            ok(l2d_step(self.ptr()));
            self.events()
        };
        (0..steps).flat_map(step).collect()
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        l2d_world_free(Some(&mut self.0));
    }
}
