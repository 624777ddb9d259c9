//! Resolves one impact, among the bodies that feel it at once.
//!
//! Those are the two that meet, and whatever is tied to them or backs them without a bounce. Every
//! contact among them that strikes at that moment is stopped together, and then gives back its share of
//! the impulse. A bouncy neighbour that is merely touching gets its blow as an impact of its own, which
//! is how Newton's cradle works. The scheme follows Smith, Kaufman, Vouga, Tamstorf and Grinspun's
//! "Reflections on simultaneous impact".

use glam::{DVec3, Vec2};
use limpet2d_collision::{Manifold, collide};
use limpet2d_core::BodyKind;
use smallvec::SmallVec;

use super::Scene;
use super::search::{Collision, Search};
use crate::engine::bodies::{Bodies, Body, Progress};
use crate::engine::contacts::Touch;
use crate::engine::impulses::{Effort, HOLD, Impulses, PUSH, SLACK, push_at};
use crate::engine::linkage::{Linkage, Tie};
use crate::engine::tuning::Tuning;

/// No more bodies than this have their neighbours looked for.
const MAX_MEMBERS: usize = 32;

/// In a crowd, a body keeps its course when it is this many times as heavy as what it hits.
const OVERWHELMING: f32 = 16.0;

/// A point of contact. Its friction is the next row.
#[derive(Clone, Copy, Debug)]
struct Point {
    row: usize,
    parts: [u32; 2],
    position: Vec2,
    normal: Vec2,
    /// 0 unless it strikes hard.
    restitution: f64,
    /// The speed at which it closes.
    closing: f32,
    /// How far it is to be pushed out.
    depth: f32,
}

/// Two parts that touch, and have yet to become rows.
struct Meeting {
    parts: [u32; 2],
    manifold: Manifold,
    depth: f32,
}

#[derive(Default)]
pub struct Cluster {
    time: f32,
    crowded: bool,
    impulses: Impulses,
    linkage: Linkage,
    points: Vec<Point>,
    /// Touches with scenery, whose rows come last so that they have the last word.
    scenery: Vec<Meeting>,
    /// The change of each member's velocity.
    changes: Vec<DVec3>,
}

impl Cluster {
    /// Finds the bodies and rows of a collision. In a crowd it goes no further than the scenery, and
    /// in a `rattle` it takes in bouncy neighbours too. `ropes` lists slots with their ropes.
    pub fn gather(
        &mut self,
        collision: &Collision,
        rattle: bool,
        ropes: &[(u32, u32)],
        (search, scene): (&Search, &Scene),
    ) {
        let (crowd, bodies, tuning) = (search.all_crowded, &*scene.bodies, scene.tuning);
        (self.time, self.crowded) = (collision.time, crowd);
        self.impulses.clear();
        self.linkage.clear();
        self.points.clear();
        let Collision { parts, manifold, .. } = *collision;
        self.meet(
            Meeting { parts, manifold, depth: -manifold.distance - tuning.touch },
            bodies,
            tuning,
        );

        let mut done = 0;
        while let Some(member) = self.impulses.members.get(done).filter(|_| done < MAX_MEMBERS) {
            let slot = member.slot;
            done += 1;
            if !bodies.state[slot as usize].is_dynamic() || crowd && done > 2 {
                continue;
            }
            for &id in &bodies.records[slot as usize].parts {
                self.add_touches(id, (done, parts), rattle, search);
            }
            for (id, link) in scene.joints.on(slot) {
                if self.linkage.admits(Tie::Joint(id)) {
                    self.linkage.add_joint(
                        (id, link),
                        self.time,
                        &mut self.impulses,
                        bodies,
                        tuning,
                    );
                }
            }
            let own = ropes[ropes.partition_point(|entry| entry.0 < slot)..].iter();
            for &(_, id) in own.take_while(|entry| entry.0 == slot) {
                let rope = &scene.ropes.table.values()[id as usize];
                if rope.is_taut(tuning) && self.linkage.admits(Tie::Rope(id)) {
                    self.linkage.add_rope(
                        (id, rope),
                        (self.time, 0.0),
                        &mut self.impulses,
                        bodies,
                        tuning,
                    );
                }
            }
        }
        while let Some(meeting) = self.scenery.pop() {
            self.add_rows(&meeting, bodies, tuning);
        }
    }

    /// Adds what touches a part, but for the first `done` members and the pair that `began` it.
    fn add_touches(
        &mut self,
        id: u32,
        (done, began): (usize, [u32; 2]),
        rattle: bool,
        search: &Search,
    ) {
        let (bodies, tuning, time) = (search.world.bodies, search.world.tuning, self.time);
        let pose_of = |id: u32| bodies.last_motion(bodies.parts.owners[id as usize]).pose_at(time);
        let margin = 2.0 * tuning.touch;
        let bounds = bodies.parts.pieces[id as usize].bounds(pose_of(id)).grown(margin);
        let own = &bodies.parts.info[id as usize];
        let sieve = if self.crowded { own.fixed_obstacles() } else { own.obstacles() };
        let mut found = search.near(id, (&bounds, [time; 2]), sieve);
        found.sort_unstable();
        for other in found {
            let (part, _, body) = bodies.part(other);
            let is_done = || self.impulses.find(part.body).is_some_and(|member| member < done);
            if body.is_dynamic() && is_done() || !search.contacts.can_meet([id, other], bodies) {
                continue;
            }
            let parts = search.in_order([id, other]);
            let (poses, [a, b]) =
                (parts.map(pose_of), parts.map(|id| &bodies.parts.pieces[id as usize]));
            let manifold = Some(collide(a, b, poses[0].relative(poses[1]), margin));
            let manifold = manifold.filter(|manifold| manifold.count > 0 && parts != began);
            let Some(manifold) = manifold
                .and_then(|manifold| search.world.effective(parts, &manifold, poses, false))
                .and_then(|manifold| search.world.without_seam_points(parts, &manifold, poses))
            else {
                continue;
            };
            let meeting = Meeting { parts, manifold, depth: 0.0 };
            let restitution = part.restitution.max(own.restitution);
            let strikes =
                || self.places(&meeting, bodies, tuning).any(|place| place.2 > tuning.bounce_speed);
            if manifold.distance <= margin && (rattle || restitution == 0.0 || strikes()) {
                self.meet(meeting, bodies, tuning);
            }
        }
    }

    fn meet(&mut self, meeting: Meeting, bodies: &Bodies, tuning: &Tuning) {
        let slots = meeting.parts.map(|id| bodies.parts.owners[id as usize]);
        slots.iter().for_each(|&slot| _ = self.impulses.enrol(slot, &bodies.state[slot as usize]));
        if meeting.parts.iter().any(|&id| bodies.parts.info[id as usize].kind == BodyKind::Static) {
            self.scenery.push(meeting);
        } else {
            self.add_rows(&meeting, bodies, tuning);
        }
    }

    /// Each point that touches: its arm on each body, the normal, and the speed at which it closes.
    fn places(
        &self,
        meeting: &Meeting,
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> impl Iterator<Item = ([Vec2; 2], Vec2, f32)> + use<> {
        let slots = meeting.parts.map(|id| bodies.parts.owners[id as usize]);
        let origin = bodies.last_motion(slots[0]).start.position;
        let motions = slots.map(|slot| bodies.last_motion(slot).seen_from(origin));
        let (pose, centers) =
            (motions[0].pose_at(self.time), motions.map(|motion| motion.center_at(self.time)));
        let (manifold, [a, b]) = (meeting.manifold, slots.map(|slot| bodies.state[slot as usize]));
        let normal = pose.rotation.rotate(manifold.normal);
        manifold.within(manifold.distance.max(0.0) + 2.0 * tuning.touch).map(move |(point, gap)| {
            let arms = centers.map(|center| pose.apply(point) + normal * (gap / 2.0) - center);
            (arms, normal, normal.dot(a.velocity_at(arms[0]) - b.velocity_at(arms[1])))
        })
    }

    fn add_rows(&mut self, meeting: &Meeting, bodies: &Bodies, tuning: &Tuning) {
        let Meeting { parts, depth, .. } = *meeting;
        let [a, b] = parts.map(|id| &bodies.parts.info[id as usize]);
        let members =
            [a, b].map(|part| self.impulses.enrol(part.body, &bodies.state[part.body as usize]));
        let center = bodies.last_motion(b.body).center_at(self.time);
        for (arms, normal, closing) in self.places(meeting, bodies, tuning) {
            let terms = |way: Vec2| {
                let pushes = [
                    push_at(arms[0].as_dvec2(), -way.as_dvec2()),
                    push_at(arms[1].as_dvec2(), way.as_dvec2()),
                ];
                members.into_iter().zip(pushes)
            };
            let row = self.impulses.add(terms(normal), PUSH);
            let friction = self.impulses.add(terms(normal.perp()), HOLD);
            self.impulses.rows[friction].grip =
                Some((row, (a.root_friction * b.root_friction).into()));
            self.impulses.rows[friction].target = (-a.surface_speed - b.surface_speed).into();
            let restitution =
                if closing > tuning.bounce_speed { a.restitution.max(b.restitution) } else { 0.0 };
            self.points.push(Point {
                row,
                parts,
                position: center + arms[1],
                normal,
                restitution: restitution.into(),
                closing,
                depth,
            });
        }
    }

    /// Changes the members' velocities and courses. Lists the `touches`, and the bodies that have `changed`.
    pub fn resolve(&mut self, scene: &mut Scene, touches: &mut Vec<Touch>, changed: &mut Vec<u32>) {
        let bouncy = self.points.iter().any(|point| point.restitution > 0.0);

        self.exchange(bouncy, scene.bodies, scene.tuning);

        self.report(scene, touches);
        self.steer(bouncy, scene.bodies, scene.tuning);

        let (bodies, tuning) = (&mut *scene.bodies, scene.tuning);
        let left = 1.0 - self.time;
        for (place, (member, change)) in self.impulses.members.iter().zip(&self.changes).enumerate()
        {
            let (body, old) =
                (&bodies.state[member.slot as usize], *bodies.last_motion(member.slot));
            let pace = (member.velocity * f64::from(tuning.dt)).as_vec3();
            let deviation = ((pace.truncate() - old.shift).length()
                + (pace.z - old.turn).abs() * body.reach)
                * left;
            // The two that met are always swept again, as their next collision has not been looked for.
            let stirred =
                place < 2 && member.inverse != DVec3::ZERO || deviation > 0.01 * tuning.touch;
            if !(body.is_dynamic() && change.is_finite() && pace.is_finite())
                || !stirred && *change == DVec3::ZERO
            {
                continue;
            }
            bodies.wake(member.slot);
            let body = &mut bodies.state[member.slot as usize];
            body.velocity = (body.velocity.as_dvec2() + change.truncate()).as_vec2();
            body.spin = (f64::from(body.spin) + change.z) as f32;
            if !bouncy {
                body.progress = Progress::Solved;
            }
            if stirred {
                bodies.change_course(member.slot, self.time, (pace.truncate(), pace.z), tuning);
                changed.push(member.slot);
            }
        }
        bodies.parts.commit();
    }

    pub fn rows(&self) -> usize {
        self.impulses.rows.len()
    }

    fn closing_speed(&self) -> f64 {
        self.points.iter().map(|point| -self.impulses.speed(point.row)).fold(0.0, f64::max)
    }

    /// A lively bounce is solved closely, as its errors last, and the solver mends those of anything else.
    fn effort(&self, bouncy: bool, tuning: &Tuning) -> Effort {
        let lively =
            self.points.len() <= 2 || self.points.iter().any(|point| point.restitution > 0.5);
        let (share, rows) = match self.crowded {
            true => (1e-3, 64),
            false if bouncy && lively => (1e-7, 4096),
            false => (1e-3, 1024),
        };
        Effort { tolerance: self.closing_speed().max(tuning.hard_speed.into()) * share, rows }
    }

    /// Finds the change of each member's velocity. A bounce is taken at the speed of its moment, so that
    /// it keeps its energy. Otherwise the velocity at the step's end is what must not close.
    fn exchange(&mut self, bouncy: bool, bodies: &Bodies, tuning: &Tuning) {
        if bouncy {
            // The integrator's velocities lie half a sub-step behind its positions.
            let ahead = (1.0 - self.time) * tuning.dt - tuning.h() / 2.0;
            for member in &mut self.impulses.members {
                let (body, shift) =
                    (&bodies.state[member.slot as usize], bodies.last_motion(member.slot).shift);
                member.velocity -=
                    (acceleration_of(body, shift, tuning) * ahead).extend(0.0).as_dvec3();
            }
        }
        self.changes.clear();
        self.changes.extend(self.impulses.members.iter().map(|member| -member.velocity));
        let effort = self.effort(bouncy, tuning);
        self.linkage.hold(&mut self.impulses);
        self.linkage.solve(&mut self.impulses, effort);
        if bouncy {
            self.rebound(effort);
        }

        // What is left of the order of the sweeps is dropped, so that a symmetric impact stays so.
        let blow =
            self.points.iter().map(|point| self.impulses.rows[point.row].spent).fold(0.0, f64::max);
        for (change, member) in self.changes.iter_mut().zip(&self.impulses.members) {
            let lever = DVec3::new(1.0, 1.0, bodies.state[member.slot as usize].reach.into());
            let (total, noise) =
                (*change + member.velocity, member.inverse * lever * (blow * 2e-6));
            *change = DVec3::select(total.abs().cmplt(noise), DVec3::ZERO, total);
        }
    }

    /// Gives back each point's share of its impulse. That would fling a body whose tie has broken and no
    /// longer takes its part, so then each point only leaves at its share of its speed.
    fn rebound(&mut self, effort: Effort) {
        let stopped = self.linkage.can_break().then(|| self.impulses.clone());
        for point in &self.points {
            let row = &mut self.impulses.rows[point.row];
            row.bounds[0] = row.spent * point.restitution;
        }
        self.linkage.solve(&mut self.impulses, effort);
        if let Some(stopped) = stopped.filter(|_| self.linkage.has_broken()) {
            self.impulses = stopped;
            self.linkage.slacken_broken(&mut self.impulses);
            for point in &self.points {
                self.impulses.rows[point.row].target = f64::from(point.closing) * point.restitution;
            }
            self.impulses.solve(effort);
            self.impulses.spend();
        }
    }

    /// Records what the ties took, and lists one touch for each pair of entities.
    fn report(&self, scene: &mut Scene, touches: &mut Vec<Touch>) {
        self.linkage
            .shocks()
            .for_each(|shock| shock.record(scene.joints, scene.ropes, scene.tuning));
        let mut own = SmallVec::<[Touch; 4]>::new();
        for &Point { row, parts, position: point, normal, .. } in &self.points {
            let entities = parts.map(|id| scene.bodies.parts.info[id as usize].entity);
            let impulse = self.impulses.rows[row].spent as f32;
            let shapes = parts.map(|id| {
                let motion = scene.bodies.last_motion(scene.bodies.parts.owners[id as usize]);
                scene.bodies.parts.shape_point(id, motion.localize_at(point, self.time))
            });
            match own.iter_mut().find(|touch| touch.entities == entities) {
                _ if !(impulse > 0.0 && impulse.is_finite()) => {}
                Some(touch) => {
                    touch.impulse += impulse;
                    let share = impulse / touch.impulse;
                    touch.point = touch.point.lerp(point, share);
                    for (known, new) in touch
                        .shapes
                        .iter_mut()
                        .zip(shapes)
                        .filter(|(known, new)| known.index == new.index)
                    {
                        known.local = known.local.lerp(new.local, share);
                    }
                }
                None => own.push(Touch { entities, point, normal, impulse, shapes }),
            }
        }
        touches.extend(own);
    }

    /// Leaves each member with the velocity of its next leg, on which nothing closes. That is the one
    /// that the solver gave it, which is a mean over the step, and so is solved on its own.
    fn steer(&mut self, bouncy: bool, bodies: &Bodies, tuning: &Tuning) {
        let lightest =
            self.impulses.members[..2].iter().map(|member| member.inverse.x).fold(0.0, f64::max);
        for member in &mut self.impulses.members {
            let motion = bodies.last_motion(member.slot);
            member.velocity = motion.shift.extend(motion.turn).as_dvec3() / f64::from(tuning.dt);
        }
        let seconds = f64::from((1.0 - self.time).max(1e-3) * tuning.dt);
        self.linkage.keep_pace(&mut self.impulses, seconds);
        for (member, &change) in self.impulses.members.iter_mut().zip(&self.changes) {
            if self.crowded && member.inverse.x * f64::from(OVERWHELMING) < lightest {
                member.inverse = DVec3::ZERO;
            } else if bouncy {
                member.velocity += change;
            }
        }
        for point in &self.points {
            let out = (f64::from(point.depth) / seconds).clamp(0.0, tuning.max_push.into());
            (self.impulses.rows[point.row].bounds, self.impulses.rows[point.row].target) =
                (PUSH, out);
            self.impulses.rows[point.row + 1].bounds = if bouncy { SLACK } else { HOLD };
        }
        let (effort, (before, mass)) = (self.effort(false, tuning), self.impulses.energy());
        let fastest = self.closing_speed() + f64::from(tuning.max_push);
        self.impulses.solve(effort);
        // Rows that aim at speeds can wedge a body, and shoot it out. Rows that only stop it cannot.
        if self.impulses.energy().0 > before + mass * fastest * fastest {
            self.impulses.retract();
            self.impulses.solve(effort);
        }
    }
}

/// How a body whose leg is `shift` has been accelerating, as far as gravity and the user's force can
/// explain that.
fn acceleration_of(body: &Body, shift: Vec2, tuning: &Tuning) -> Vec2 {
    if body.progress == Progress::Predicted && body.awake && !body.motion.is_still() {
        return body.acceleration;
    }
    let lead = (tuning.dt - tuning.h()) / 2.0;
    let gained = (body.velocity - shift / tuning.dt) * if lead > 0.0 { 1.0 / lead } else { 0.0 };
    gained.clamp_length_max(body.acceleration.length())
}
