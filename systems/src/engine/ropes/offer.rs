//! Hands a rope to the solver.

use glam::Vec2;
use limpet2d_core::BodyKind;

use super::path::Node;
use super::{Rope, Tether};
use crate::engine::bodies::{Bodies, Body, GROUND};
use crate::engine::edge::{Edge, EdgeKind, Ties};
use crate::engine::tuning::Tuning;

impl Rope {
    /// The [`Edge::boost`] that keeps a taut span from turning by over 0.05 rad in a sub-step.
    #[inline]
    fn whip(&self, span: Vec2, travel: Vec2, tuning: &Tuning) -> u8 {
        let (swing, room) =
            (span.perp_dot(travel).abs(), span.length_squared() * 0.05 * tuning.substeps as f32);
        let boost: u8 = [1.0, 2.0, 4.0].map(|times| u8::from(swing > room * times)).iter().sum();
        boost * u8::from(self.carried > 0.0)
    }

    #[inline]
    pub(super) fn offer(&mut self, id: u32, bodies: &Bodies, tuning: &Tuning, ties: &mut Ties) {
        let Some(leash) = &self.leash else {
            return self.offer_unleashed(id, bodies, tuning, ties);
        };
        let body = &bodies.state[leash.slot as usize];
        if body.traits() != Body::AWAKE | Body::DYNAMIC {
            return;
        }
        let arm = body.pose.rotation.rotate(leash.local - body.local_center);
        let apart = (leash.locate(bodies) - leash.fixed).as_vec2();
        self.tether =
            Tether { arms: [Vec2::ZERO, arm], apart, length: (self.length - leash.rest) as f32 };
        let mut edge = Edge::new(
            EdgeKind::Tether,
            id,
            [GROUND, leash.slot],
            (&bodies.state[GROUND as usize], body),
        );
        edge.boost = self.whip(apart, body.motion.shift, tuning);
        ties.edges.push(edge);
    }

    #[inline(never)]
    fn offer_unleashed(&mut self, id: u32, bodies: &Bodies, tuning: &Tuning, ties: &mut Ties) {
        let body = |slot: u32| &bodies.state[slot as usize];
        if let Some([from, to]) = self.path.only_live_span().filter(|_| !self.busy)
            && from.bend == to.bend
            && from.slot != to.slot
        {
            // A node that is known to be static is as good as the ground, whose memory is at hand.
            let quiet = &self.path.quiet;
            let fixed = [!quiet.is_empty() & (quiet.start == 0), quiet.start > 0];
            let slots = [
                if fixed[0] { GROUND } else { from.slot },
                if fixed[1] { GROUND } else { to.slot },
            ];
            let (a, b) = (body(slots[0]), body(slots[1]));
            if (a.awake | b.awake) & (a.is_dynamic() | b.is_dynamic()) {
                let hold = |node: &Node, body: &Body| match body.kind {
                    BodyKind::Static => (Vec2::ZERO, node.at),
                    _ => (
                        body.pose.rotation.rotate(node.local - body.local_center),
                        node.locate(bodies),
                    ),
                };
                let (first, second) = (hold(from, a), hold(to, b));
                let (arms, apart) = ([first.0, second.0], (second.1 - first.1).as_vec2());
                let length = (self.length - self.path.length + from.at.distance(to.at)) as f32;
                self.tether = Tether { arms, apart, length };
                let mut edge = Edge::tie(EdgeKind::Tether, id, slots, (a, b));
                edge.boost =
                    edge.boost.max(self.whip(apart, b.motion.shift - a.motion.shift, tuning));
                ties.edges.push(edge);
                slots
                    .into_iter()
                    .filter(|&slot| bodies.is_sleeping(slot))
                    .for_each(|slot| ties.woken.push(slot));
            }
        } else {
            self.offer_whole(id, bodies, tuning, ties);
        }
    }

    #[inline(never)]
    fn offer_whole(&self, id: u32, bodies: &Bodies, tuning: &Tuning, ties: &mut Ties) {
        let body = |slot: u32| &bodies.state[slot as usize];
        let (mut first, mut awake, mut driven) = (None, false, false);
        self.live_slots().for_each(|slot| {
            first = first.or(body(slot).is_dynamic().then_some(slot));
            (awake, driven) = (awake | body(slot).awake, driven | body(slot).is_driven());
        });
        let Some(first) = first.filter(|_| awake && !self.is_hook()) else { return };
        let other = self.live_slots().find(|&slot| !body(slot).is_dynamic()).unwrap_or(first);
        let mut edge = Edge::new(EdgeKind::Rope, id, [first, other], (body(first), body(other)));
        edge.restless = driven || self.anchors.reel != 0.0;
        for index in self.path.live_spans() {
            let (from, to) = (&self.path.nodes[index], &self.path.nodes[index + 1]);
            let travel = body(to.slot).motion.shift - body(from.slot).motion.shift;
            edge.boost = edge.boost.max(self.whip((to.at - from.at).as_vec2(), travel, tuning));
        }
        ties.edges.push(edge);
        self.live_slots().filter(|&slot| body(slot).is_dynamic()).for_each(|slot| {
            if slot != first {
                ties.edges.push(Edge::tie(
                    EdgeKind::Tie,
                    id,
                    [first, slot],
                    (body(first), body(slot)),
                ));
            }
            ties.woken.extend((!body(slot).awake).then_some(slot));
        });
    }
}
