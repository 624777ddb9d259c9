//! A rope whose one moving span runs from a fixed point to its end, which is most ropes in most steps.
//!
//! It keeps what a step needs of that span beside the rope, so that the nodes stay out of the cache.

use glam::{DVec2, Vec2};
use limpet2d_core::BodyKind;
use serde::{Deserialize, Serialize};

use super::Rope;
use super::path::{Node, Path};
use crate::engine::bodies::Bodies;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SingleSpan {
    pub fixed: DVec2,
    /// Where the free end was last swept to. Its node is out of date until the rope updates its nodes.
    pub at: DVec2,
    /// The length of the rest of the path.
    pub rest: f64,
    /// The free end's place on its body.
    pub local: Vec2,
    pub slot: u32,
    /// The free end is the last node, and not the first.
    pub forwards: bool,
}

impl SingleSpan {
    /// `None` unless the span runs from a sharp static point to an end.
    pub fn of(path: &Path, bodies: &Bodies) -> Option<Self> {
        let [from, to] = path.only_live_span()?;
        let is_static = |node: &Node| bodies.state[node.slot as usize].kind == BodyKind::Static;
        let forwards = is_static(from);
        let (fixed, free) = if forwards { (from, to) } else { (to, from) };
        let (at, rest, local, slot) = (free.at, path.quiet_length(), free.local, free.slot);
        (is_static(fixed) && !is_static(free) && fixed.bend == 0.0 && free.side == 0.0)
            .then_some(Self { fixed: fixed.at, at, rest, local, slot, forwards })
    }

    /// The index of the free end's node.
    pub fn end(&self, path: &Path) -> usize {
        if self.forwards { path.nodes.len() - 1 } else { 0 }
    }

    /// Where the free end's body now has it.
    #[inline(always)]
    pub fn locate(&self, bodies: &Bodies) -> DVec2 {
        let pose = bodies.state[self.slot as usize].pose;
        pose.position.as_dvec2() + pose.rotation.rotate(self.local).as_dvec2()
    }
}

impl Rope {
    /// Brings the nodes up to date, and leaves the rope to them.
    #[inline]
    pub(super) fn update_nodes(&mut self) {
        if let Some(single) = self.single.take() {
            let end = single.end(&self.path);
            (self.path.nodes[end].at, self.path.nodes[end].goal) = (single.at, single.at);
        }
        self.wedge = None;
    }
}
