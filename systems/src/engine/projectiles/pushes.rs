//! What the hits of a step have done to dynamic bodies so far. The bodies get it at the end.

#![allow(unsafe_code)]

use glam::DVec2;
use limpet2d_collision::prefetch;

use super::Log;
use crate::engine::bodies::Bodies;
use crate::exec::{Executor, Pages, Shared};

/// In double precision, so that many light hits add up.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Push {
    pub velocity: DVec2,
    pub spin: f64,
    /// Its slot is in one log's `pushed`.
    listed: bool,
}

/// One for each slot. All are nothing between steps.
#[derive(Default)]
pub struct Pushes(Vec<Push>);

/// One task's way to the pushes of its bodies.
pub struct Pusher<'a>(Shared<'a, Push>);

impl Pushes {
    pub fn share(&mut self, bodies: &Bodies) -> Shared<'_, Push> {
        self.0.resize(bodies.state.len(), Push::default());
        Shared::new(&mut self.0)
    }

    /// Changes the bodies' velocities. Only the sleepers are left in `pushed`, to be woken.
    ///
    /// # Safety
    /// The logs' `pushed` must be as this step's pushers left them.
    pub unsafe fn apply(&mut self, exec: &Executor, logs: &mut Pages<Log>, bodies: &mut Bodies) {
        let count: usize = logs.iter().map(|log| log.pushed.len()).sum();
        let grain = logs.len().div_ceil(1 + count / 256);
        let (pushes, states) = (Shared::new(&mut self.0), Shared::new(&mut bodies.state));
        exec.chunks(logs.as_mut_slice(), grain, |_, logs| {
            for log in logs {
                log.pushed.retain(|&slot| {
                    // SAFETY: a slot is listed once, in one log.
                    let (push, body) =
                        unsafe { (pushes.get(slot as usize), states.get(slot as usize)) };
                    let (push, before) = (std::mem::take(push), (body.velocity, body.spin));
                    body.velocity = (body.velocity.as_dvec2() + push.velocity).as_vec2();
                    body.spin = (f64::from(body.spin) + push.spin) as f32;
                    let changed = (body.velocity, body.spin) != before;
                    body.still_time = if changed { 0.0 } else { body.still_time };
                    changed & !body.awake
                });
            }
        });
    }
}

impl<'a> Pusher<'a> {
    /// # Safety
    /// It must be used only with slots that no other thread uses meanwhile.
    pub unsafe fn new(pushes: Shared<'a, Push>) -> Self {
        Self(pushes)
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch(self.0.address(slot as usize), 1);
    }

    /// That of the body in `slot`.
    #[inline(always)]
    pub fn of(&mut self, slot: u32, log: &mut Log) -> &mut Push {
        // SAFETY: the slot is this pusher's alone, and the result borrows that.
        let push = unsafe { self.0.get(slot as usize) };
        // Whether it is the first hit is a toss-up, so nothing branches on that.
        log.pushed.push(slot);
        log.pushed
            .truncate(log.pushed.len() - usize::from(std::mem::replace(&mut push.listed, true)));
        push
    }
}
