//! Takes back, in the step that made it, the length by which a rope has become too long.
//!
//! The solver knows only the pivots that a rope had as the step began, and nothing of later impacts. So
//! the bodies on a rope that ends too long are stopped, and moved back by the least that does, weighted by
//! mass. Joints, other ropes and whatever is in the way take part. The ropes are then swept over that
//! move, and this repeats while it helps. A pivot that is pressed into a body is freed in the same way.

use glam::{DVec3, Vec2};
use limpet2d_collision::collide;

use crate::engine::bodies::Bodies;
use crate::engine::contacts::ContactWorld;
use crate::engine::continuous::Scene;
use crate::engine::impulses::{Effort, Impulses, PUSH, SLACK, push_at};
use crate::engine::linkage::{Linkage, Tie};
use crate::engine::report::Report;
use crate::engine::ropes::{Pinch, RopeScratch, Strain, Tugs};
use crate::exec::Executor;

const MAX_ROUNDS: usize = 48;

/// A rope is given up for the step after this many rounds that have not helped it.
const MAX_FAILURES: u8 = 4;

/// No more bodies than this are moved for one rope.
const MAX_MEMBERS: usize = 16;

/// The most that a round moves a body, in metres, and turns it.
const MAX_SHIFT: f32 = 0.4;
const MAX_TURN: f64 = 0.6;

/// Two surfaces that must not close.
struct Gap {
    row: usize,
    /// By how much it must open, which is negative if it may close.
    opening: f64,
}

/// Memory that is reused from step to step.
#[derive(Default)]
pub struct Tightener {
    /// Each body of each rope, with that rope's index, sorted.
    ropes: Vec<(u32, u32)>,
    /// The ropes that have had a turn in this step, with the least that they have had to make up, and how
    /// many turns have not lessened that.
    tried: rustc_hash::FxHashMap<u32, (f32, u8)>,

    impulses: Impulses,
    linkage: Linkage,
    gaps: Vec<Gap>,
    /// The members that may be moved, because all that is round them has rows.
    free: Vec<usize>,
    /// The slots of those that have something near.
    hemmed: Vec<u32>,
}

impl Tightener {
    pub fn run(
        &mut self,
        exec: &Executor,
        scene: &mut Scene,
        report: &mut Report,
        scratch: &mut RopeScratch,
    ) {
        self.tried.clear();
        self.ropes.clear();
        for _ in 0..MAX_ROUNDS {
            for strain in scratch.strains.drain(..) {
                self.relieve(strain, scene, &mut scratch.tugs);
            }
            if scratch.tugs.is_empty() {
                break;
            }
            scene.ropes.follow_tugs(exec, scene.bodies, scene.tuning, report, scratch);
        }
    }

    fn relieve(&mut self, mut strain: Strain, scene: &mut Scene, tugs: &mut Tugs) {
        let (id, tuning) = (strain.rope, scene.tuning);
        let rope = &scene.ropes.table.values()[id as usize];
        // A contact sees to bodies that collide.
        strain.pinches.retain(|pinch| !scene.contacts.can_meet(pinch.parts, scene.bodies));
        let excess =
            if rope.holds_its_length() { rope.excess(rope.path.length, tuning) } else { 0.0 };
        let need = excess + strain.pinches.iter().map(|pinch| pinch.depth).sum::<f32>();
        // One whose bodies have moved is swept again, and comes back if it must.
        if need == 0.0 || rope.live_slots().any(|slot| tugs.has(slot)) {
            return;
        }
        // A move that overshoots is tried again at half the length.
        let (least, failures) = self.tried.entry(id).or_insert((f32::MAX, 0));
        (*least, *failures) = (least.min(need), *failures + u8::from(need > *least - tuning.touch));
        let caution = 1.0 / f32::from(1_u8 << (*failures).min(MAX_FAILURES));
        if *failures > MAX_FAILURES {
            return;
        }
        if self.ropes.is_empty() {
            scene.ropes.list_by_body(scene.bodies, &mut self.ropes);
        }

        let margin = (2.0 * need + tuning.speculative).min(MAX_SHIFT * tuning.metre) * caution;
        self.gather(&strain, margin, scene);
        if self.stop(scene) {
            self.move_back(excess, margin, scene, tugs);
        }
        scene.bodies.parts.commit();
    }

    /// Makes the rows. The first is the rope's own.
    fn gather(&mut self, strain: &Strain, margin: f32, scene: &Scene) {
        let (bodies, tuning) = (&*scene.bodies, scene.tuning);
        self.impulses.clear();
        self.linkage.clear();
        self.gaps.clear();
        self.free.clear();
        self.hemmed.clear();
        self.add_rope(strain.rope, scene);
        for &Pinch { parts, point, normal, depth } in &strain.pinches {
            self.add_gap([parts[1], parts[0]], (point, normal), depth - tuning.slop, bodies);
        }
        self.free_from(0);

        for done in 0..MAX_MEMBERS {
            let Some(slot) = self.free.get(done).map(|&member| self.impulses.members[member].slot)
            else {
                break;
            };
            for (id, link) in scene.joints.on(slot) {
                if self.linkage.admits(Tie::Joint(id)) {
                    self.linkage.add_joint((id, link), 1.0, &mut self.impulses, bodies, tuning);
                    link.mounts.iter().for_each(|mount| self.set_free(mount.slot));
                }
            }
            let first = self.ropes.partition_point(|entry| entry.0 < slot);
            for index in first..self.ropes.partition_point(|entry| entry.0 <= slot) {
                let (id, known) = (self.ropes[index].1, self.impulses.members.len());
                let rope = &scene.ropes.table.values()[id as usize];
                if rope.holds_its_length()
                    && rope.slack(tuning) < 2.0 * margin
                    && self.linkage.admits(Tie::Rope(id))
                {
                    self.add_rope(id, scene);
                    self.free_from(known);
                }
            }
            bodies.records[slot as usize]
                .parts
                .iter()
                .for_each(|&part| self.add_neighbours(part, done, margin, scene));
        }
        self.free.truncate(MAX_MEMBERS);
    }

    fn add_rope(&mut self, id: u32, scene: &Scene) {
        let rope = &scene.ropes.table.values()[id as usize];
        let room = if rope.holds_its_length() { rope.slack(scene.tuning) } else { f32::MAX };
        self.linkage.add_rope(
            (id, rope),
            (1.0, room),
            &mut self.impulses,
            scene.bodies,
            scene.tuning,
        );
    }

    fn free_from(&mut self, first: usize) {
        (first..self.impulses.members.len())
            .for_each(|member| self.set_free(self.impulses.members[member].slot));
    }

    fn set_free(&mut self, slot: u32) {
        let member = self
            .impulses
            .find(slot)
            .filter(|&member| self.impulses.members[member].inverse.x > 0.0);
        self.free.extend(member.filter(|member| !self.free.contains(member)));
    }

    /// `normal` points from the first part to the second.
    fn add_gap(
        &mut self,
        parts: [u32; 2],
        (point, normal): (Vec2, Vec2),
        opening: f32,
        bodies: &Bodies,
    ) {
        let terms = [(parts[0], -normal), (parts[1], normal)].map(|(id, way)| {
            let (part, _, body) = bodies.part(id);
            (
                self.impulses.enrol(part.body, body),
                push_at((point - body.center).as_dvec2(), way.as_dvec2()),
            )
        });
        self.gaps.push(Gap { row: self.impulses.add(terms, SLACK), opening: opening.into() });
    }

    /// Adds what is within `margin` of a part, but for the first `done` of the free members.
    fn add_neighbours(&mut self, id: u32, done: usize, margin: f32, scene: &Scene) {
        let (bodies, tuning) = (&*scene.bodies, scene.tuning);
        let world = ContactWorld { bodies, touches: &scene.contacts.touches, tuning };
        let ((own, piece, body), bounds) =
            (bodies.part(id), bodies.parts.bounds[id as usize].tight.grown(margin));
        let mut found = bodies.parts.matching(&bounds, own.obstacles());
        found.retain(|other| {
            bodies.parts.bounds[*other as usize].tight.overlaps(&bounds)
                && scene.contacts.can_meet([id, *other], bodies)
        });
        found.sort_unstable();
        for other in found {
            let (part, other_piece, neighbour) = bodies.part(other);
            let manifold =
                Some(collide(piece, other_piece, body.pose.relative(neighbour.pose), margin))
                    .filter(|manifold| manifold.count > 0);
            let Some(manifold) = manifold.and_then(|manifold| {
                world.effective([id, other], &manifold, [body.pose, neighbour.pose], false)
            }) else {
                continue;
            };
            self.hemmed.push(own.body);
            if self.free[..done]
                .iter()
                .any(|&member| self.impulses.members[member].slot == part.body)
            {
                continue;
            }
            let normal = body.pose.rotation.rotate(manifold.normal);
            for (point, gap) in manifold.within(f32::MAX) {
                self.add_gap(
                    [id, other],
                    (body.pose.apply(point) + normal * (gap / 2.0), normal),
                    -gap.max(0.0),
                    bodies,
                );
            }
            if manifold.distance < tuning.slop {
                self.set_free(part.body);
            }
        }
    }

    /// Takes away the speed at which the rope lengthens, and says whether it has held.
    fn stop(&mut self, scene: &mut Scene) -> bool {
        let (bodies, tuning) = (&mut *scene.bodies, scene.tuning);
        self.linkage.hold(&mut self.impulses);
        for gap in self.gaps.iter().filter(|gap| gap.opening > (-tuning.slop).into()) {
            self.impulses.rows[gap.row].bounds = PUSH;
        }
        let (before, _) = self.impulses.energy();
        self.linkage.solve(
            &mut self.impulses,
            Effort { tolerance: (0.1 * tuning.sleep_speed).into(), rows: 512 },
        );
        // It would gain energy only by being wedged against something kinematic, which nothing can stop.
        let (after, mass) = self.impulses.energy();
        let driven = self.impulses.members.iter().filter(|member| member.inverse.x == 0.0);
        let fastest = driven.map(|member| member.velocity.length()).fold(0.0, f64::max);
        if after <= before * 1.0001 + 8.0 * mass * fastest * fastest {
            for member in self.impulses.members.iter().filter(|member| member.inverse.x > 0.0) {
                let (body, velocity) =
                    (&bodies.state[member.slot as usize], member.velocity.as_vec3());
                if velocity != body.velocity.extend(body.spin) {
                    bodies.wake(member.slot);
                    let body = &mut bodies.state[member.slot as usize];
                    (body.velocity, body.spin) = (velocity.truncate(), velocity.z);
                }
            }
        }
        self.linkage.shocks().for_each(|shock| shock.record(scene.joints, scene.ropes, tuning));
        !self.linkage.has_broken()
    }

    fn move_back(&mut self, excess: f32, margin: f32, scene: &mut Scene, tugs: &mut Tugs) {
        let (bodies, tuning) = (&mut *scene.bodies, scene.tuning);
        for (index, member) in self.impulses.members.iter_mut().enumerate() {
            member.velocity = DVec3::ZERO;
            member.inverse = if self.free.contains(&index) { member.inverse } else { DVec3::ZERO };
        }
        self.linkage.keep_pace(&mut self.impulses, 1.0);
        if excess > 0.0 {
            self.impulses.rows[0].target = excess.min(margin).into();
        }
        for gap in &self.gaps {
            (self.impulses.rows[gap.row].bounds, self.impulses.rows[gap.row].target) =
                (PUSH, gap.opening);
        }
        self.impulses.solve(Effort { tolerance: (0.2 * tuning.touch).into(), rows: 1024 });

        // The rows hold only for short moves, and not at all where they contradict each other.
        let mut share = 1.0_f64;
        for member in &self.impulses.members {
            let (body, turn) = (&bodies.state[member.slot as usize], member.velocity.z.abs());
            let swing = turn * f64::from(body.reach);
            let room = if self.hemmed.contains(&member.slot) {
                body.inner_radius.max(tuning.slop).into()
            } else {
                f64::MAX
            };
            share = share
                .min(f64::from(margin) / (member.velocity.truncate().length() + swing))
                .min(MAX_TURN / turn)
                .min(room / swing);
        }
        for gap in &self.gaps {
            let closing = -self.impulses.speed(gap.row);
            if closing > 0.0 {
                share = share.min((f64::from(tuning.touch) - gap.opening.min(0.0)) / closing);
            }
        }
        for member in &self.impulses.members {
            let (step, reach) =
                ((member.velocity * share).as_vec3(), bodies.state[member.slot as usize].reach);
            if step.is_finite()
                && step.truncate().length() + step.z.abs() * reach > 0.1 * tuning.touch
            {
                bodies.wake(member.slot);
                tugs.tug(member.slot, (step.truncate(), step.z), bodies, tuning);
            }
        }
    }
}
