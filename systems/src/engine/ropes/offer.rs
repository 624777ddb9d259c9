//! Hands a rope to the solver.

use glam::Vec2;
use limpet2d_core::BodyKind;

use super::path::Node;
use super::{Rope, SpanTerms};
use crate::engine::bodies::{Bodies, Body, GROUND};
use crate::engine::edge::{Demand, Edge, EdgeKind, EdgeList};
use crate::engine::tuning::Tuning;

impl Rope {
    /// The boost that keeps a taut span from turning by over 0.05 rad in a sub-step.
    #[inline]
    fn whip(&self, span: Vec2, travel: Vec2, tuning: &Tuning) -> Demand {
        let (swing, room) =
            (span.perp_dot(travel).abs(), span.length_squared() * 0.05 * tuning.substeps as f32);
        let boost: u8 = [1.0, 2.0, 4.0].map(|times| u8::from(swing > room * times)).iter().sum();
        Demand::need(boost * u8::from(self.carried > 0.0))
    }

    /// The boost that lets it pull as hard as it has on a body at the end of `arm`, by a span of `length`.
    /// A light body is otherwise too quick for the sub-steps, and the pull is capped.
    #[inline]
    fn tautness(&self, body: &Body, arm: Vec2, length: f32, tuning: &Tuning) -> Demand {
        let stiffness = body.inv_mass / length.max(0.05 * tuning.metre)
            + body.inv_inertia * arm.abs().element_sum();
        let square = 2.0 * self.carried.max(self.tension) * stiffness * (tuning.h() * tuning.h());
        if square > 0.25 { Demand::wish(square.sqrt(), (body, body)) } else { Demand::default() }
    }

    /// The boost that takes a bungee through no more than 0.05 rad of a swing in a sub-step. Going taut and
    /// slack then changes its energy little.
    fn springiness(&self, body: &Body, node: &Node, tuning: &Tuning) -> Demand {
        if !self.is_elastic() {
            return Demand::default();
        }
        let response =
            body.inv_mass + body.inv_inertia * node.local.distance_squared(body.local_center);
        let spans = if node.side == 0.0 { 1.0 } else { 2.0 };
        Demand::wish(
            spans * (self.anchors.stiffness * response).sqrt() * tuning.h() / 0.05,
            (body, body),
        )
    }

    #[inline]
    pub(super) fn offer(
        &mut self,
        id: u32,
        bodies: &Bodies,
        tuning: &Tuning,
        offers: &mut EdgeList,
    ) {
        let Some(single) = &self.single else {
            return self.offer_path(id, bodies, tuning, offers);
        };
        let body = &bodies.state[single.slot as usize];
        if body.traits() != Body::AWAKE | Body::DYNAMIC {
            return;
        }
        let arm = body.pose.rotation.rotate(single.local - body.local_center);
        let apart = (single.locate(bodies) - single.fixed).as_vec2();
        self.terms = SpanTerms {
            arms: [Vec2::ZERO, arm],
            apart,
            length: (self.length - single.rest) as f32,
            ..self.terms
        };
        let mut edge = Edge::new(
            EdgeKind::WideRope,
            id,
            [GROUND, single.slot],
            (&bodies.state[GROUND as usize], body),
        );
        edge.demand |= self.whip(apart, body.motion.shift, tuning);
        edge.demand |= self.tautness(body, arm, self.terms.length, tuning);
        offers.edges.push(edge);
    }

    #[inline(never)]
    fn offer_path(&mut self, id: u32, bodies: &Bodies, tuning: &Tuning, offers: &mut EdgeList) {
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
                let hold = |node: &Node, body: &Body| match body.kind == BodyKind::Static {
                    true => (Vec2::ZERO, node.at),
                    false => (
                        body.pose.rotation.rotate(node.local - body.local_center),
                        node.locate(bodies),
                    ),
                };
                let (first, second) = (hold(from, a), hold(to, b));
                let (arms, apart) = ([first.0, second.0], (second.1 - first.1).as_vec2());
                let length = (self.length - self.path.length + from.at.distance(to.at)) as f32;
                self.terms = SpanTerms { arms, apart, length, ..self.terms };
                let mut edge = Edge::tie(EdgeKind::WideRope, id, slots, (a, b));
                edge.demand |= self.whip(apart, b.motion.shift - a.motion.shift, tuning);
                edge.demand |= self.tautness(a, arms[0], length, tuning);
                edge.demand |= self.tautness(b, arms[1], length, tuning);
                offers.edges.push(edge);
                slots
                    .into_iter()
                    .filter(|&slot| bodies.is_sleeping(slot))
                    .for_each(|slot| offers.woken.push(slot));
            }
        } else {
            self.offer_whole(id, bodies, tuning, offers);
        }
    }

    #[inline(never)]
    fn offer_whole(&self, id: u32, bodies: &Bodies, tuning: &Tuning, offers: &mut EdgeList) {
        let body = |slot: u32| &bodies.state[slot as usize];
        let (mut first, mut awake, mut driven) = (None, false, false);
        self.live_slots().for_each(|slot| {
            first = first.or(body(slot).is_dynamic().then_some(slot));
            (awake, driven) = (awake | body(slot).awake, driven | body(slot).is_driven());
        });
        let Some(first) = first.filter(|_| awake && !self.is_hook()) else { return };
        let other = self.live_slots().find(|&slot| !body(slot).is_dynamic()).unwrap_or(first);
        let mut edge = Edge::new(EdgeKind::Rope, id, [first, other], (body(first), body(other)));
        edge.demand |= Demand::restless(driven || self.anchors.reel != 0.0);
        edge.demand |= Demand::sprung(self.is_elastic());
        if self.anchors.reel < 0.0 {
            // Leave a winch room to pull harder than it does.
            let lightest = self.live_slots().map(|slot| body(slot).inv_mass).fold(0.0, f32::max);
            let force = (2.0 * self.carried).min(self.anchors.reel_force.unwrap_or(f32::MAX));
            let strain = (force * lightest / tuning.bearable()).sqrt();
            edge.demand |= Demand::wish(strain, (body(first), body(other)));
            edge.demand |= Demand::driving(self.anchors.reel_force.is_some());
        }
        for index in self.path.live_spans() {
            let (from, to) = (&self.path.nodes[index], &self.path.nodes[index + 1]);
            let travel = body(to.slot).motion.shift - body(from.slot).motion.shift;
            let span = (to.at - from.at).as_vec2();
            edge.demand |= self.whip(span, travel, tuning);
            for node in [from, to].into_iter().filter(|_| from.slot != to.slot) {
                let body = body(node.slot);
                edge.demand |=
                    self.tautness(body, node.local - body.local_center, span.length(), tuning);
                edge.demand |= self.springiness(body, node, tuning);
            }
        }
        offers.edges.push(edge);
        self.live_slots().filter(|&slot| body(slot).is_dynamic()).for_each(|slot| {
            if slot != first {
                offers.edges.push(Edge::tie(
                    EdgeKind::Tie,
                    id,
                    [first, slot],
                    (body(first), body(slot)),
                ));
            }
            offers.woken.extend((!body(slot).awake).then_some(slot));
        });
    }
}
