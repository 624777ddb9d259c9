//! Finds what each character stands on once the bodies have moved, and takes it up or down a step.

use glam::Vec2;
use limpet2d_core::Surface;
use limpet2d_core::internal::Internal;

use super::casts::Neighbourhood;
use super::footing::{Foothold, Gait, Surroundings};
use super::{Characters, Touch, Walker, push_off, surface, tangent};
use crate::engine::bodies::Bodies;
use crate::engine::contacts::Contacts;
use crate::engine::joints::Joints;
use crate::engine::ropes::Ropes;
use crate::engine::tuning::Tuning;

/// What parts from a surface faster than this many m/s no longer stands on it.
const PARTING_SPEED: f32 = 0.3;

/// What a walker's contacts have done in the step.
#[derive(Default)]
struct Felt {
    support: Option<Surface>,
    walls: [Option<Surface>; 2],
}

/// The rest of the world.
pub struct Scene<'a> {
    pub bodies: &'a mut Bodies,
    pub contacts: &'a Contacts,
    pub joints: &'a Joints,
    pub ropes: &'a Ropes,
    pub tuning: &'a Tuning,
}

impl Characters {
    pub fn settle(&mut self, scene: &mut Scene) {
        self.touches.sort_by_key(|touch| touch.walker);
        let (mut rest, mut hung) = (&self.touches[..], None);
        for (walker, index) in self.walkers.iter_mut().zip(0..) {
            let (touches, later) =
                rest.split_at(rest.iter().take_while(|touch| touch.walker == index).count());
            rest = later;
            if scene.bodies.state[walker.slot as usize].awake {
                let felt = walker.feel(touches, scene);
                walker.settle(felt, scene, &mut hung);
            }
        }
        scene.bodies.parts.commit();
    }
}

impl Scene<'_> {
    /// Whether a taut rope or a joint holds a body. The ropes' ends are listed in `hung` when it is first needed.
    fn is_tied(&self, slot: u32, hung: &mut Option<Vec<u32>>) -> bool {
        let ends = || {
            let taut = self
                .ropes
                .table
                .values()
                .iter()
                .filter(|rope| rope.tension > 0.0 || rope.carried > 0.0);
            let mut slots = Vec::from_iter(taut.flat_map(|rope| rope.end_slots()));
            slots.sort_unstable();
            slots
        };
        hung.get_or_insert_with(ends).binary_search(&slot).is_ok()
            || self.joints.on(slot).next().is_some()
    }
}

impl Walker {
    fn feel(&self, touches: &[Touch], scene: &Scene) -> Felt {
        let (bodies, tuning, mut felt) = (&*scene.bodies, scene.tuning, Felt::default());
        let velocity = bodies.state[self.slot as usize].velocity;
        for touch in touches {
            let contact = &scene.contacts.list[touch.contact as usize];
            if !contact.active
                || !contact.loaded
                    && contact.terms.points.iter().all(|point| point[2] > tuning.slop)
            {
                continue;
            }
            let (side, (point, normal)) = (usize::from(touch.side), touch.place(contact, bodies));
            // The point is carried along with the walker, and not with what it slides on.
            let moved = if side == 0 {
                Vec2::ZERO
            } else {
                bodies.state[self.slot as usize].motion.shift
                    - bodies.state[contact.bodies[0] as usize].motion.shift
            };
            let met = surface(contact.parts[1 - side], point + moved, normal, bodies);
            let parting = |ground: &Surface| (velocity - ground.velocity).dot(ground.normal);
            if !contact.is_treading(side) && normal.dot(self.up) < self.min_rise {
                if normal.dot(self.up) > -self.min_rise {
                    felt.walls[usize::from(normal.dot(tangent(self.up)) < 0.0)] = Some(met);
                }
            } else if contact.is_treading(side)
                && contact.loaded
                && parting(&met) < PARTING_SPEED * tuning.metre
                && felt.support.is_none_or(|best| parting(&met) < parting(&best))
            {
                felt.support = Some(met);
            }
        }
        felt
    }

    fn settle(
        &mut self,
        Felt { support, mut walls }: Felt,
        scene: &mut Scene,
        hung: &mut Option<Vec<u32>>,
    ) {
        let (state, struck) =
            (*self.character.state(), !scene.bodies.routes.legs(self.slot).is_empty());
        let velocity = scene.bodies.state[self.slot as usize].velocity;
        let (ground, perched) = match (state.ground, support) {
            (None, None) if self.launched || !struck && walls == [None; 2] => (None, false),
            (None, None) => self.land(scene),
            (None, Some(_)) => (support, false),
            (Some(old), Some(_)) if state.perched => (Some(old), true),
            (Some(old), _) => {
                let ahead = walls[usize::from(self.pace > 0.0)];
                let pace = (velocity - support.unwrap_or(old).velocity).dot(tangent(old.normal));
                let blocked = (struck || ahead.is_some() || state.perched)
                    && (self.pace - pace) * self.pace > 0.01 * self.pace * self.pace;
                match support {
                    Some(_) if !blocked => (support, false),
                    _ if self.is_lifted(old, scene, hung) => {
                        self.launched = support.is_none();
                        (support, false)
                    }
                    _ => self.keep_feet((old, support), blocked, scene),
                }
            }
        };
        // What has run a little way up a bank stops there.
        if let Some(ground) = ground.filter(|_| {
            !perched && !self.launched && self.is_at_bank(walls, self.pace, scene.bodies)
        }) {
            let velocity = &mut scene.bodies.state[self.slot as usize].velocity;
            if (*velocity - ground.velocity).dot(ground.normal) > scene.tuning.sleep_speed {
                *velocity = ground.velocity;
            }
        }
        if let Some(edge) = ground.filter(|_| perched) {
            walls.iter_mut().for_each(|wall| {
                _ = wall.take_if(|wall| wall.body == edge.body && wall.normal.dot(self.up) > 0.02)
            });
        }
        let (coyote_time, state) = (self.character.coyote_time, self.character.state_mut());
        state.coyote = match ground {
            Some(_) => coyote_time,
            None if self.launched => 0.0,
            None => (state.coyote - scene.tuning.dt).max(0.0),
        };
        state.ground_velocity = ground.map_or(state.ground_velocity, |ground| ground.velocity);
        (state.ground, state.perched, state.walls) = (ground, perched, walls);
        state.velocity = scene.bodies.state[self.slot as usize].velocity;
    }

    /// Whether a force, a blow or a rope has taken it from the ground, which has not just dropped away.
    fn is_lifted(&self, old: Surface, scene: &Scene, hung: &mut Option<Vec<u32>>) -> bool {
        let (body, tuning) = (&scene.bodies.state[self.slot as usize], scene.tuning);
        let [before, after] =
            [self.start[1], body.velocity].map(|velocity| velocity - old.velocity);
        let most = before.length().max(self.pace.abs())
            + 2.0 * (body.acceleration.length() * tuning.dt + tuning.sleep_speed);
        let rising = after.dot(old.normal) > 0.0;
        body.acceleration.dot(self.up) >= 0.0
            || rising && after.length() > most
            || (rising || self.pace == 0.0) && scene.is_tied(self.slot, hung)
    }

    /// Finds the ground of a walker that has been stopped in the air.
    fn land(&mut self, scene: &mut Scene) -> (Option<Surface>, bool) {
        let (around, tuning) = (self.surroundings(scene), scene.tuning);
        let Some(foothold) = self.gait(&around).descend(&around, Vec2::ZERO, tuning.slop) else {
            return (None, false);
        };
        let ground = surface(
            foothold.ground.what,
            foothold.ground.point,
            foothold.ground.normal,
            scene.bodies,
        );
        let after = scene.bodies.state[self.slot as usize].velocity - ground.velocity;
        if after.dot(ground.normal) > PARTING_SPEED * tuning.metre {
            return (None, false);
        }
        // Its feet keep the fall from turning into a slide.
        let (sliding, flying) = (
            after.dot(tangent(ground.normal)),
            (self.start[1] - ground.velocity).dot(tangent(self.up)),
        );
        self.stand(foothold, |_| flying.clamp(sliding.min(0.0), sliding.max(0.0)), scene)
    }

    /// Takes a walker that stood on `old` up what has `blocked` it, or down to what is under it.
    fn keep_feet(
        &mut self,
        (old, support): (Surface, Option<Surface>),
        blocked: bool,
        scene: &mut Scene,
    ) -> (Option<Surface>, bool) {
        let (around, tuning, along) = (self.surroundings(scene), scene.tuning, tangent(old.normal));
        let (gait, body, carried) =
            (self.gait(&around), &scene.bodies.state[self.slot as usize], old.velocity * tuning.dt);
        let left = (self.pace * tuning.dt - (body.center - self.start[0] - carried).dot(along))
            * self.pace.signum();
        let (perched, from) = (self.character.state().perched, old.point + carried);
        let forward = along
            * left.max(if perched { tuning.touch } else { 2.0 * tuning.slop }).copysign(self.pace);
        let step = blocked.then(|| gait.climb(&around, forward, [from, old.normal])).flatten();
        // What only holds it back, on level ground, is no step.
        if let Some(step) = step
            .filter(|step| perched || (step.ground.point - from).dot(old.normal) > tuning.allowance)
        {
            return self.stand(step, |_| self.pace, scene);
        } else if support.is_some() {
            return (support, false);
        }
        let (rising, depth) =
            ((body.velocity - old.velocity).dot(self.up) > 0.0, gait.step_height + tuning.slop);
        if let Some(below) = gait.descend(&around, Vec2::ZERO, depth) {
            return self.stand(
                below,
                |pace| if blocked { pace } else { self.hastened(pace, tuning) },
                scene,
            );
        }
        // It has run a little way up something steep.
        let floor = around
            .ray(gait.sole + self.up * gait.margin, -self.up, depth)
            .filter(|floor| blocked && gait.is_walkable(floor.normal));
        let ground =
            floor.map(|floor| surface(floor.what, floor.point, floor.normal, scene.bodies));
        if let Some(ground) = ground.filter(|_| rising) {
            scene.bodies.state[self.slot as usize].velocity = ground.velocity;
        }
        (ground, false)
    }

    /// Moves it to a foothold, to go along that at what `pace` makes of its speed.
    fn stand(
        &self,
        foothold: Foothold<u32>,
        pace: impl Fn(f32) -> f32,
        scene: &mut Scene,
    ) -> (Option<Surface>, bool) {
        let (bodies, met) = (&mut *scene.bodies, foothold.ground);
        bodies.amend_route(self.slot, foothold.shift, 0.0, scene.tuning);
        let (ground, along) =
            (surface(met.what, met.point, met.normal, bodies), tangent(met.normal));
        let relative = bodies.state[self.slot as usize].velocity - ground.velocity;
        let (own, host) = (&bodies.state[self.slot as usize], bodies.part(met.what).2);
        // It shares the change with loose ground, so that momentum is kept.
        let share = own.inv_mass / (own.inv_mass + host.inv_mass);
        push_off(
            self.slot,
            (along * pace(relative.dot(along)) - relative) * share,
            Some(ground),
            bodies,
        );
        (Some(ground), foothold.perched)
    }

    fn surroundings<'a>(&self, scene: &'a Scene) -> Neighbourhood<'a> {
        Neighbourhood {
            slot: self.slot,
            bodies: scene.bodies,
            contacts: scene.contacts,
            tuning: scene.tuning,
        }
    }

    fn gait(&self, around: &Neighbourhood) -> Gait {
        let (pose, pieces) = (
            around.bodies.state[self.slot as usize].pose,
            around.hull().map(|id| &around.bodies.parts.pieces[id as usize]),
        );
        Gait::new(
            (pieces, pose),
            self.up,
            [self.min_rise, self.character.step_height, around.tuning.speculative],
        )
    }
}
