//! The narrow phase: decides which contacts the solver gets, and works out their terms.
//!
//! Parts that are apart but closing are swept along their predicted motion. Only a real impact
//! makes a contact, with the normal that it will have then, so fast bodies neither pass through
//! things nor bounce off corners that they would have missed.

use glam::Vec2;
use limpet2d_collision::{Manifold, collide, prefetch, time_of_impact};
use limpet2d_core::math::Pose;

use super::{Contact, ContactScratch, Contacts, NO_POINT, Terms, seams};
use crate::bodies::{Bodies, Body};
use crate::parallel::{Crew, Page};
use crate::solver::{Edge, EdgeKind, boost_for};
use crate::tuning::Tuning;

/// One task's results.
#[derive(Debug, Default)]
pub struct Findings {
    pub edges: Vec<Edge>,
    /// Contacts whose touch has ended.
    pub parted: Vec<u32>,
    doomed: Vec<u32>,
    /// Sleeping bodies that were touched.
    woken: Vec<u32>,
    /// Impacts of fast bodies that lie later in the step: the contact, and when.
    impacts: Vec<(u32, f32)>,
}

impl Page for Findings {
    fn clear(&mut self) {
        self.edges.clear();
        self.parted.clear();
        self.doomed.clear();
        self.woken.clear();
        self.impacts.clear();
    }
}

impl Contacts {
    /// Updates the contacts from the `first` on, and wakes the sleepers that are touched.
    pub fn update(
        &mut self,
        crew: &Crew,
        first: usize,
        bodies: &mut Bodies,
        tuning: &Tuning,
        scratch: &mut ContactScratch,
    ) {
        let muted = Some(&self.muted).filter(|_| self.newly_muted);
        let shared = &*bodies;
        crew.chunks_into(
            (&mut self.list[first..], 128),
            &mut scratch.findings,
            |start, chunk, found| {
                for offset in 0..chunk.len() {
                    if let Some(ahead) = chunk.get(offset + 6) {
                        ahead
                            .parts
                            .iter()
                            .for_each(|&id| prefetch(&shared.parts.bounds[id as usize], 1));
                        ahead
                            .bodies
                            .iter()
                            .for_each(|&slot| prefetch(&shared.state[slot as usize], 1));
                    }
                    let (contact, index) = (&mut chunk[offset], (first + start + offset) as u32);
                    let [a, b] = contact.bodies;
                    let muted = muted
                        .is_some_and(|muted| muted.contains(shared.entity(a), shared.entity(b)));
                    contact.update(index, muted, shared, tuning, found);
                }
            },
        );
        for found in scratch.findings.iter_mut() {
            scratch.doomed.append(&mut found.doomed);
            found.woken.drain(..).for_each(|slot| bodies.wake(slot));
        }
    }

    /// A body's first impact changes its course, so drops the later ones that were predicted for
    /// it. The body is swept after the solver instead.
    pub fn drop_later_impacts(&mut self, bodies: &mut Bodies, scratch: &mut ContactScratch) {
        let firsts = &mut scratch.first_impacts;
        firsts.clear();
        for &(index, time) in scratch.findings.iter().flat_map(|found| &found.impacts) {
            firsts.extend(self.list[index as usize].bodies.map(|slot| (slot, time)));
        }
        firsts.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        firsts.dedup_by_key(|first| first.0);
        for found in scratch.findings.iter_mut() {
            let mut dropped = false;
            for &(index, time) in &found.impacts {
                let contact = &mut self.list[index as usize];
                for slot in contact.bodies {
                    let first = firsts
                        .binary_search_by_key(&slot, |first| first.0)
                        .map_or(time, |at| firsts[at].1);
                    let body = &mut bodies.state[slot as usize];
                    if body.is_dynamic()
                        && (time - first) * body.motion.shift.length() > 2.0 * body.reach
                    {
                        (body.strayed, contact.active, dropped) = (true, false, true);
                    }
                }
            }
            if dropped {
                found.edges.retain(|edge| self.list[edge.id as usize].active);
            }
        }
    }
}

impl Contact {
    #[inline]
    fn update(
        &mut self,
        index: u32,
        muted: bool,
        bodies: &Bodies,
        tuning: &Tuning,
        found: &mut Findings,
    ) {
        let [bounds_a, bounds_b] = self.parts.map(|id| &bodies.parts.bounds[id as usize]);
        let [a, b] = self.bodies.map(|slot| &bodies.state[slot as usize]);
        let was_active = std::mem::replace(&mut self.active, false);
        self.loaded &= was_active;
        let mut gap = f32::MAX;
        // The pair of two resting bodies is found again when either wakes.
        let idle = !(a.awake | b.awake) | !(a.is_dynamic() | b.is_dynamic());
        if muted | idle | !bounds_a.paired.overlaps(&bounds_b.paired) {
            self.ended = true;
            found.doomed.push(index);
        } else if bounds_a.swept.overlaps(&bounds_b.swept)
            && let Some(time) = self.refresh(was_active, (a, b), bodies, tuning)
        {
            gap = self.terms.points[0][2].min(self.terms.points[1][2]);
            self.active = true;
            found.edges.push(self.edge(index, (a, b), tuning));
            if !(a.awake & b.awake) {
                found
                    .woken
                    .extend(self.bodies.into_iter().filter(|&slot| bodies.is_sleeping(slot)));
            }
            if time > 0.0
                && !self.touching
                && (a.motion.shift - b.motion.shift).length() > a.reach.min(b.reach)
            {
                found.impacts.push((index, time));
            }
        }
        if self.touching & (gap > tuning.slop) {
            self.touching = false;
            found.parted.push(index);
        }
    }

    /// Brings the terms up to date. Returns the share of the step at which they hold, or `None` if
    /// the solver need not look at this contact.
    #[inline]
    fn refresh(
        &mut self,
        was_active: bool,
        (a, b): (&Body, &Body),
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> Option<f32> {
        let (from, to) = (&a.motion, &b.motion);
        let apart = (to.start.position - from.start.position) + (to.arm - from.arm);
        let stance = [apart, from.start.rotation, to.start.rotation];
        let change = |i: usize| (stance[i] - self.stance[i]).abs().element_sum();
        let moved = change(0) + change(1) * apart.abs().element_sum() + change(2) * b.reach;
        // Between bodies that have hardly moved, the gaps that the solver ended with still hold.
        let calm = self.loaded | ((to.shift - from.shift).abs().element_sum() < tuning.touch);
        if was_active
            & calm
            & (self.restitution == 0.0)
            & (moved < tuning.allowance.min(0.01 * b.reach))
        {
            return Some(0.0);
        }
        let time = self.collide(was_active, (a, b), bodies, tuning)?;
        self.set_terms(was_active, (a, b), time, tuning);
        self.stance = if time == 0.0 { stance } else { [Vec2::ZERO; 3] };
        Some(time)
    }

    /// Brings the manifold up to date, and returns as [`refresh`](Self::refresh) does.
    #[inline]
    fn collide(
        &mut self,
        was_active: bool,
        (a, b): (&Body, &Body),
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> Option<f32> {
        let relative = a.motion.start.relative(b.motion.start);
        let drift = (relative.position - self.seen_position).abs().element_sum()
            + (relative.rotation - self.seen_rotation).abs().element_sum() * b.reach;
        let slide = (b.motion.shift - a.motion.shift).abs().element_sum();
        let tolerance = (0.03 * b.reach).min(tuning.speculative);
        if was_active & self.flat & (drift < tolerance) & (self.loaded | (slide < tuning.slop)) {
            return Some(0.0);
        }

        let [piece_a, piece_b] = self.parts.map(|id| &bodies.parts.pieces[id as usize]);
        let mut manifold = collide(piece_a, piece_b, relative, tuning.speculative);
        let (mut time, mut poses) = (0.0, [a.motion.start, b.motion.start]);
        if manifold.distance > if self.loaded { tuning.slop } else { tuning.touch } {
            let apart = b.motion.center_at(0.0) - a.motion.center_at(0.0);
            let flow = b.motion.shift - a.motion.shift - apart.perp() * a.motion.turn;
            let swing = (b.motion.turn - a.motion.turn).abs() * b.reach;
            let bend =
                a.motion.turn.abs() * (slide + a.motion.turn.abs() * apart.abs().element_sum());
            let closing = swing + bend - poses[0].rotation.rotate(manifold.normal).dot(flow);
            // Sliding this little cannot take the parts past a corner of each other.
            let creeping = flow.abs().element_sum() + swing < tuning.slop;
            if closing > manifold.distance - tuning.touch && !creeping {
                match time_of_impact((piece_a, &a.motion), (piece_b, &b.motion), tuning.touch) {
                    Some(impact) => {
                        (time, manifold) = (impact.time, impact.manifold);
                        poses = [a.motion.pose_at(time), b.motion.pose_at(time)];
                    }
                    None if closing - swing - bend > manifold.distance => return None,
                    None => {}
                }
            }
        }
        if manifold.count == 0 {
            return None;
        }

        let steady = self.loaded && manifold.normal.dot(self.manifold.normal) > 0.99;
        if self.one_way && !self.is_solid_side(&manifold, was_active, poses, bodies, tuning)
            || self.seamed
                && !steady
                && seams::is_hidden(self.parts, &manifold, poses, bodies, tuning)
        {
            return None;
        }
        self.adopt(manifold, poses[0].relative(poses[1]));
        self.flat = manifold.count == 2 && time == 0.0 && manifold.distance < tuning.slop;
        Some(time)
    }

    fn is_solid_side(
        &self,
        manifold: &Manifold,
        was_active: bool,
        poses: [Pose; 2],
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> bool {
        let normal = poses[0].rotation.rotate(manifold.normal);
        let [a, b] = self.parts.map(|id| &bodies.parts.info[id as usize]);
        let from_outside = was_active || manifold.distance > -2.0 * tuning.slop;
        from_outside && a.blocks(poses[0].rotation, normal) && b.blocks(poses[1].rotation, -normal)
    }

    /// Takes a new manifold, and shares the forces of the old one among its points.
    #[inline]
    fn adopt(&mut self, manifold: Manifold, relative: Pose) {
        if manifold.count != self.manifold.count {
            let total = self.terms.points[0][3] + self.terms.points[1][3];
            let second = manifold.count == 2 && manifold.gaps[1] < manifold.gaps[0];
            self.terms.points[usize::from(second)][3] = total;
            self.terms.points[usize::from(!second)][3] = 0.0;
        }
        self.loaded &= manifold.normal.dot(self.manifold.normal) > 0.7;
        self.far_points = [0, 1]
            .map(|i| relative.localize(manifold.points[i] + manifold.normal * manifold.gaps[i]));
        (self.manifold, self.seen_position, self.seen_rotation) =
            (manifold, relative.position, relative.rotation);
    }

    #[inline]
    fn set_terms(&mut self, was_active: bool, (a, b): (&Body, &Body), time: f32, tuning: &Tuning) {
        // Everything is measured from the first body's origin, to keep precision far from the world's.
        let (mut motion_a, mut motion_b) = (
            a.motion.seen_from(a.motion.start.position),
            b.motion.seen_from(a.motion.start.position),
        );
        if time > 0.0 {
            for motion in [&mut motion_a, &mut motion_b] {
                let (pose, center) = (motion.pose_at(time), motion.center_at(time));
                (motion.start, motion.arm) = (pose, center - pose.position);
            }
        }
        let (center_a, center_b) =
            (motion_a.start.position + motion_a.arm, motion_b.start.position + motion_b.arm);
        let normal = motion_a.start.rotation.rotate(self.manifold.normal);
        let carried = if was_active & self.loaded { 1.0 } else { 0.0 };

        let mut terms = Terms::default();
        let mut middle = Vec2::ZERO;
        for i in 0..2 {
            let (on_a, on_b) = (
                motion_a.start.apply(self.manifold.points[i]),
                motion_b.start.apply(self.far_points[i]),
            );
            let point = on_a.midpoint(on_b);
            let (lever_a, lever_b) =
                ((point - center_a).perp_dot(normal), (point - center_b).perp_dot(normal));
            // An impact's gap is wound back to the start of the step.
            let opening = normal.dot(motion_b.shift - motion_a.shift) + lever_b * motion_b.turn
                - lever_a * motion_a.turn;
            let gap = normal.dot(on_b - on_a) - time * opening.min(0.0);
            terms.points[i] = [lever_a, lever_b, gap, self.terms.points[i][3] * carried];
            middle += point * 0.5;
        }
        if self.manifold.count == 1 {
            terms.points[1][2] = NO_POINT;
        }
        terms.frame =
            [normal.x, normal.y, (middle - center_a).dot(normal), (middle - center_b).dot(normal)];
        terms.friction = [self.terms.friction[0], self.terms.friction[1] * carried, 0.0, 0.0];
        if self.restitution > 0.0 {
            for i in 0..self.manifold.count.min(2) as usize {
                terms.friction[2 + i] = self.rebound(terms.points[i], normal, (a, b), tuning);
            }
        }
        self.terms = terms;
    }

    /// The speed at which a point leaves if it is struck in this step. It is taken from the energy
    /// at the surface, so that an elastic ball returns to its height.
    fn rebound(
        &self,
        [lever_a, lever_b, gap, _]: [f32; 4],
        normal: Vec2,
        (a, b): (&Body, &Body),
        tuning: &Tuning,
    ) -> f32 {
        let acceleration = normal.dot(b.acceleration - a.acceleration);
        // The integrator's velocities lie half a sub-step behind its positions.
        let lag = acceleration * tuning.h() / 2.0;
        let opening =
            normal.dot(b.velocity - a.velocity) + lever_b * b.spin - lever_a * a.spin + lag;
        let impact = (opening * opening - 2.0 * acceleration * gap.max(0.0)).max(0.0).sqrt();
        if opening < 0.0 && impact > tuning.bounce_speed {
            (self.restitution * impact - lag).max(0.0)
        } else {
            0.0
        }
    }

    #[inline]
    fn edge(&self, index: u32, (a, b): (&Body, &Body), tuning: &Tuning) -> Edge {
        let mut edge = Edge::new(EdgeKind::Contact, index, self.bodies, (a, b));
        let (heavy, light) = (a.inv_mass.min(b.inv_mass), a.inv_mass.max(b.inv_mass));
        if (heavy > 0.0) & (light > 16.0 * heavy) {
            // A light body that only rests on a heavy one needs no help.
            let force = self.terms.points[0][3] + self.terms.points[1][3];
            let normal = Vec2::new(self.terms.frame[0], self.terms.frame[1]);
            let bearing_down = if a.inv_mass < b.inv_mass {
                normal.dot(a.motion.shift)
            } else {
                -normal.dot(b.motion.shift)
            };
            if force * light > 100.0 * tuning.metre || !self.loaded && bearing_down > 0.0 {
                edge.boost = boost_for(light / heavy);
            }
        }
        edge
    }
}
