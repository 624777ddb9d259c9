//! Characters: dynamic bodies that walk.
//!
//! A contact with walkable ground is given friction and a belt's speed, so the solver does the walking, with every
//! push and weight that goes with it. Only one that is blocked, or loses its ground, is then moved by casts.

mod casts;
pub mod footing;
mod settle;

use glam::Vec2;
use limpet2d_core::internal::Internal;
use limpet2d_core::{BodyKind, Character, Surface};
pub use settle::Scene;

use crate::engine::bodies::Bodies;
use crate::engine::contacts::{Contact, Contacts};
use crate::engine::edge::{Edge, EdgeKind};
use crate::engine::storage::{NONE, Sparse};
use crate::engine::tuning::Tuning;

/// A character that drops through its ground starts down at this many m/s, and ignores one-way shapes for so long.
const DROP_SPEED: f32 = 1.0;
const DROP_SECONDS: f32 = 0.12;

/// The friction that holds a round foot on the edge of a step.
const EDGE_FRICTION: f32 = 100.0;

/// A character, for one step.
pub struct Walker {
    pub slot: u32,
    pub character: Character,
    /// Otherwise `character` stands in for one with a bad value.
    pub valid: bool,
    up: Vec2,
    /// The cosine of its steepest slope.
    min_rise: f32,
    /// The speed along the ground that it is to have by the end of the step.
    pace: f32,
    /// It has jumped, dropped or been thrown in this step.
    launched: bool,
    /// Its centre and velocity as the step begins.
    start: [Vec2; 2],
}

/// A contact of a walker.
#[derive(Clone, Copy)]
struct Touch {
    walker: u32,
    contact: u32,
    /// The walker's side of it.
    side: u8,
}

#[derive(Default)]
pub struct Characters {
    /// In the order of their slots.
    pub walkers: Vec<Walker>,
    /// By slot. An entry may be stale.
    index_of: Sparse,
    touches: Vec<Touch>,
    /// Each walker that leans on something immovable, with that normal.
    leanings: Vec<(u32, Vec2)>,
}

/// Which way is up for a character under `gravity`, if any is.
pub fn up_of(character: &Character, gravity: Vec2) -> Option<Vec2> {
    character.up.unwrap_or(-gravity).try_normalize()
}

/// The way to the right along ground with this normal.
fn tangent(normal: Vec2) -> Vec2 {
    -normal.perp()
}

/// A part's surface at a point.
fn surface(id: u32, point: Vec2, normal: Vec2, bodies: &Bodies) -> Surface {
    let (part, _, body) = bodies.part(id);
    let velocity = body.velocity_at(point - body.center) + tangent(normal) * part.belt_speed();
    Surface::new(part.entity, [point, normal, velocity], part.tag, part.one_way != Vec2::ZERO)
}

/// Changes a walker's velocity, and pushes back on its `ground`. That never gains more speed than the walker does,
/// as something light that bears a walker is itself borne.
fn push_off(slot: u32, change: Vec2, ground: Option<Surface>, bodies: &mut Bodies) {
    let body = &mut bodies.state[slot as usize];
    body.velocity += change;
    let (inv_mass, way) = (body.inv_mass, change.normalize_or_zero());
    if let Some((slot, ground)) =
        ground.and_then(|ground| Some((bodies.slot(ground.body)?, ground)))
    {
        let host = &bodies.state[slot as usize];
        let arm = ground.point - host.center;
        let response = host.inv_mass + host.inv_inertia * arm.perp_dot(way) * arm.perp_dot(way);
        bodies.kick(slot, -change / response.max(inv_mass), arm);
    }
}

impl Characters {
    /// The walker of a body.
    pub fn of(&self, slot: u32) -> Option<&Walker> {
        self.walkers.get(self.index_of.get(slot) as usize).filter(|walker| walker.slot == slot)
    }

    /// Acts on what each is asked to do, before any contact is made.
    pub fn steer(&mut self, bodies: &mut Bodies, tuning: &Tuning) -> usize {
        let mut cosine = (f32::NAN, 0.0);
        for (walker, index) in self.walkers.iter_mut().zip(0..) {
            self.index_of.set(walker.slot, index);
            let slope = walker.character.max_slope;
            cosine = if slope == cosine.0 { cosine } else { (slope, libm::cosf(slope) - 1e-4) };
            walker.min_rise = cosine.1;
            walker.steer(bodies, tuning);
        }
        self.walkers.len()
    }

    /// Gives friction to the contacts among `edges` that walkers stand on, and takes it from their others.
    pub fn tread<'a>(
        &mut self,
        edges: impl Iterator<Item = &'a Edge>,
        (bodies, contacts): (&mut Bodies, &mut Contacts),
        tuning: &Tuning,
    ) {
        self.touches.clear();
        for edge in edges.filter(|edge| edge.kind == EdgeKind::Contact) {
            for (&slot, side) in edge.bodies.iter().zip(0..) {
                let walker = if self.of(slot).is_some() { self.index_of.get(slot) } else { NONE };
                self.touches.extend((walker != NONE).then_some(Touch {
                    walker,
                    contact: edge.id,
                    side,
                }));
            }
        }
        for touch in &self.touches {
            let (walker, contact) =
                (&self.walkers[touch.walker as usize], &mut contacts.list[touch.contact as usize]);
            let (side, state) = (usize::from(touch.side), walker.character.state());
            let [own, other] = [side, 1 - side].map(|side| contact.parts[side]);
            let (point, normal) = touch.place(contact, bodies);
            let (ground, rise) = (surface(other, point, normal, bodies), normal.dot(walker.up));
            if state.dropping > 0.0 && ground.one_way {
                contact.suspend();
            }
            if rise < walker.min_rise
                && bodies.parts.info[other as usize].kind != BodyKind::Dynamic
                && contact.terms.points.iter().any(|point| point[2] <= tuning.slop)
            {
                self.leanings.push((touch.walker, normal));
            }
            let grip = match state.ground.filter(|_| state.perched) {
                _ if walker.launched || !bodies.parts.info[own as usize].walker => None,
                Some(edge) => (walker.pace == 0.0
                    && rise > 0.0
                    && edge.point.distance(point) < tuning.speculative)
                    .then_some((EDGE_FRICTION, 0.0)),
                None => (rise >= walker.min_rise).then(|| {
                    let (body, pull) =
                        (&bodies.state[walker.slot as usize], walker.weight(bodies, tuning));
                    let friction = (walker.character.acceleration / pull
                        + normal.perp_dot(walker.up).abs())
                        / rise;
                    let pace = walker
                        .hastened((body.velocity - ground.velocity).dot(tangent(normal)), tuning);
                    (
                        friction.min(1e4),
                        if walker.is_at_bank(state.walls, pace, bodies) { 0.0 } else { pace },
                    )
                }),
            };
            contact.tread(side, grip.map(|grip| grip.0));
            grip.into_iter()
                .for_each(|(_, pace)| bodies.parts.info[own as usize].surface_speed = pace);
        }
        for (walker, normal) in self.leanings.drain(..) {
            self.walkers[walker as usize].stop_at_wedge(normal, bodies);
        }
    }
}

impl Touch {
    /// Its point, and its normal towards the walker.
    fn place(&self, contact: &Contact, bodies: &Bodies) -> (Vec2, Vec2) {
        let (point, normal) = contact.place(bodies);
        (point, if self.side == 0 { -normal } else { normal })
    }
}

impl Walker {
    pub fn new(slot: u32, character: Character, valid: bool) -> Self {
        Self {
            slot,
            character,
            valid,
            up: Vec2::Y,
            min_rise: 1.0,
            pace: 0.0,
            launched: false,
            start: [Vec2::ZERO; 2],
        }
    }

    /// The acceleration that holds it down, with fields and the user's force.
    fn weight(&self, bodies: &Bodies, tuning: &Tuning) -> f32 {
        (-bodies.state[self.slot as usize].acceleration.dot(self.up)).max(0.1 * tuning.metre)
    }

    /// Whether going at `pace` would drive it up one of `walls` that leans away and cannot be pushed.
    fn is_at_bank(&self, walls: [Option<Surface>; 2], pace: f32, bodies: &Bodies) -> bool {
        let is_fixed = |wall: Surface| {
            bodies.slot(wall.body).is_some_and(|slot| !bodies.state[slot as usize].is_dynamic())
        };
        walls[usize::from(pace > 0.0)]
            .is_some_and(|wall| wall.normal.dot(self.up) > 0.02 && is_fixed(wall))
    }

    /// Stops its feet if they drive it into a wall that presses it on to its ground. That would add to
    /// their grip, and so to the press, without end.
    fn stop_at_wedge(&self, wall: Vec2, bodies: &mut Bodies) {
        let Some(ground) = self.character.state().ground else { return };
        let (pressing, facing) = (-wall.dot(ground.normal), -wall.dot(tangent(ground.normal)));
        for &id in &bodies.records[self.slot as usize].parts {
            let part = &mut bodies.parts.info[id as usize];
            if part.walker && pressing > 0.02 && facing * part.surface_speed.signum() > 0.02 {
                part.surface_speed = 0.0;
            }
        }
    }

    /// `pace`, after a step's worth of acceleration towards what it wants.
    fn hastened(&self, pace: f32, tuning: &Tuning) -> f32 {
        let (walk, most) = (self.character.walk, self.character.acceleration * tuning.dt);
        walk.clamp(pace - most, pace + most)
    }

    fn steer(&mut self, bodies: &mut Bodies, tuning: &Tuning) {
        let (slot, dt, &Character { walk, air_acceleration, step_height, .. }) =
            (self.slot, tuning.dt, &self.character);
        let (body, gravity) = (
            &bodies.state[slot as usize],
            tuning.gravity * bodies.mirrors[slot as usize].gravity_scale,
        );
        let up = up_of(&self.character, gravity).unwrap_or(body.pose.rotation.perp());
        let (state, velocity, least) =
            (self.character.state_mut(), body.velocity, tuning.sleep_speed);
        let is_thrown = |ground: &Surface| {
            (velocity - state.velocity)
                .dot(ground.normal)
                .min((velocity - ground.velocity).dot(ground.normal))
                > least
        };
        let is_far = |ground: &Surface| {
            ground.point.distance(body.center)
                > body.reach + step_height + velocity.length() * dt + tuning.speculative
        };
        if state.ground.as_ref().is_some_and(|ground| is_thrown(ground) || is_far(ground)) {
            (state.ground, state.coyote) = (None, 0.0);
        }
        if walk != 0.0 || state.jump.is_some() || state.drop {
            bodies.wake(slot);
        }

        let was_dropping = state.dropping > 0.0;
        state.dropping = (state.dropping - dt).max(0.0);
        if std::mem::take(&mut state.drop)
            && state.ground.take_if(|ground| ground.one_way).is_some()
        {
            (state.dropping, state.coyote, self.launched) = (DROP_SECONDS.max(2.5 * dt), 0.0, true);
            push_off(slot, -up * (DROP_SPEED * tuning.metre), None, bodies);
        }
        if was_dropping || state.dropping > 0.0 {
            bodies.records[slot as usize]
                .parts
                .iter()
                .for_each(|&id| bodies.parts.info[id as usize].dropping = state.dropping > 0.0);
        }

        if let Some([speed, wait]) = state.jump.take() {
            if state.ground.is_some() || state.coyote > 0.0 {
                push_off(
                    slot,
                    up * (speed - (velocity - state.ground_velocity).dot(up)).max(0.0),
                    state.ground.take(),
                    bodies,
                );
                (state.coyote, self.launched) = (0.0, true);
            } else if wait > 0.5 * dt {
                state.jump = Some([speed, wait - dt]);
            }
        }

        state.perched &= state.ground.is_some();
        let (ground, perched, ahead) =
            (state.ground, state.perched, state.walls[usize::from(walk > 0.0)]);
        if let Some(ground) = ground {
            let pace = (velocity - ground.velocity).dot(tangent(ground.normal));
            self.pace = self.hastened(pace, tuning);
            if perched && bodies.state[slot as usize].awake && (walk != 0.0 || pace.abs() > least) {
                push_off(slot, tangent(ground.normal) * (self.pace - pace), Some(ground), bodies);
            }
        } else if ahead.is_none_or(|wall| wall.normal.dot(up) < 0.02) {
            // A steep slope would turn the push into a climb.
            let lacking = (walk - velocity.dot(tangent(up))) * walk.signum();
            let gain = if walk == 0.0 { 0.0 } else { lacking.clamp(0.0, air_acceleration * dt) };
            bodies.state[slot as usize].velocity += tangent(up) * gain.copysign(walk);
        }
        let body = &bodies.state[slot as usize];
        (self.up, self.start) = (up, [body.center, body.velocity]);
    }
}
