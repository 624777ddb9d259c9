//! Finds the bodies that the user spawned, changed or removed, and takes that in.

use fearless_simd::Level;
use glam::Vec2;
use hecs::{Entity, Without, World};
use limpet2d_collision::prefetch;
use limpet2d_core::internal::Internal;
use limpet2d_core::{BodyKind, Collider, MineState, Projectile, RigidBody, Transform};

use super::ledger::{self, BLOCK, Print, UNKNOWN};
use super::{Blueprint, Bodies, Body, BodyScratch, Mirror, Part, Record, Role};
use crate::engine::events::Fault;
use crate::engine::faults::{Faults, blame};
use crate::engine::storage::occupy;
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Entities, Page, Pages, grain_for};

type Components<'a> = Without<
    (Entity, &'a Transform, &'a RigidBody, &'a Collider, Option<&'a MineState>),
    &'a Projectile,
>;

/// One task's findings when it compares components with what the systems know.
#[derive(Debug, Default)]
pub struct Census {
    /// New, or different.
    pub changed: Vec<Entity>,
    /// New static bodies. They get their slots last, so that those that move lie close together.
    scenery: Vec<Entity>,
    /// How many were known, changed or not.
    pub known: usize,
    /// The archetype and the number of each block whose print no longer holds.
    stale: Vec<(usize, usize)>,
}

impl Page for Census {
    fn clear(&mut self) {
        self.changed.clear();
        self.scenery.clear();
        self.stale.clear();
        self.known = 0;
    }
}

impl Pages<Census> {
    pub fn known(&self) -> usize {
        self.iter().map(|page| page.known).sum()
    }

    pub fn changed(&self) -> impl Iterator<Item = Entity> {
        let scenery = self.iter().flat_map(|page| &page.scenery);
        self.iter().flat_map(|page| &page.changed).chain(scenery).copied()
    }
}

/// A mine that is stuck rides on its host, and is no body of its own.
fn is_riding(mine: Option<&MineState>) -> bool {
    mine.is_some_and(|mine| mine.host().is_some())
}

fn is_sticky(rigid: &RigidBody, mine: Option<&MineState>) -> bool {
    mine.is_some() && rigid.kind == BodyKind::Dynamic
}

impl Bodies {
    /// Compares every body's components with its mirror.
    pub fn take_census(
        &self,
        crew: &Crew,
        (world, level): (&World, Level),
        census: &mut Pages<Census>,
    ) {
        census.clear();
        for (index, archetype) in ledger::archetypes(world) {
            let (Some(transforms), Some(rigids), Some(colliders)) = (
                archetype.get::<&Transform>(),
                archetype.get::<&RigidBody>(),
                archetype.get::<&Collider>(),
            ) else {
                continue;
            };
            let (mines, entities) = (archetype.get::<&MineState>(), Entities::of(world, archetype));
            let (mines, grain) =
                (mines.as_deref().unwrap_or_default(), grain_for(rigids.len()) as usize);
            let (transforms, rigids, colliders) = (&transforms[..], &rigids[..], &colliders[..]);
            crew.ranges_into((rigids.len(), grain), census, |run, page| {
                for first in run.clone().step_by(BLOCK) {
                    let (rows, print) =
                        (first..run.end.min(first + BLOCK), self.ledger.get(index, first / BLOCK));
                    if print != UNKNOWN {
                        let state =
                            ledger::state(level, &transforms[rows.clone()], &rigids[rows.clone()]);
                        let identity =
                            ledger::identity(level, entities.skip(first), &colliders[rows.clone()]);
                        if print == (Print { identity, state }) {
                            page.known += rows.len();
                            continue;
                        }
                        page.stale.push((index, first / BLOCK));
                    }
                    for row in rows {
                        self.compare(
                            entities.get(row),
                            (&transforms[row], &rigids[row], &colliders[row], mines.get(row)),
                            page,
                        );
                    }
                }
            });
        }
    }

    #[inline(always)]
    fn compare(
        &self,
        entity: Entity,
        (transform, rigid, collider, mine): (&Transform, &RigidBody, &Collider, Option<&MineState>),
        page: &mut Census,
    ) {
        if is_riding(mine) {
            return;
        }
        let slot = self.slot_of.get(entity.id()) as usize;
        prefetch(self.mirrors.as_ptr().wrapping_add(slot.wrapping_add(16)), 1);
        let mirror = self.mirrors.get(slot).filter(|mirror| mirror.entity == Some(entity));
        page.known += usize::from(mirror.is_some());
        let is_current = |mirror: &Mirror| {
            mirror.has_place(transform, collider)
                && mirror.has_fields(rigid)
                && mirror.sticky == is_sticky(rigid, mine)
        };
        if mirror.is_none() && rigid.kind == BodyKind::Static {
            page.scenery.push(entity);
        } else if !mirror.is_some_and(is_current) || rigid.state().nudged {
            page.changed.push(entity);
        }
    }

    /// Finds the slots whose entities are bodies no more, given how many the census knew.
    pub fn find_missing(
        &self,
        crew: &Crew,
        world: &World,
        known: usize,
        missing: &mut Pages<Vec<u32>>,
    ) {
        // Nearly always they were despawned, which is much quicker to tell.
        for thorough in [false, true] {
            missing.clear();
            if known == self.count {
                return;
            }
            crew.ranges_into((self.mirrors.len(), 4096), missing, |range, page| {
                let is_body = |entity| match thorough {
                    false => world.contains(entity),
                    true => world
                        .query_one::<Components>(entity)
                        .get()
                        .is_ok_and(|found| !is_riding(found.4)),
                };
                let gone = range.filter(|&slot| {
                    self.mirrors[slot].entity.is_some_and(|entity| !is_body(entity))
                });
                page.extend(gone.map(|slot| slot as u32));
            });
            if known + missing.iter().map(Vec::len).sum::<usize>() == self.count {
                return;
            }
        }
    }

    /// Forces and impulses are taken only if a step is `underway`.
    pub fn read(
        &mut self,
        crew: &Crew,
        (world, underway): (&mut World, bool),
        tuning: &Tuning,
        faults: &mut Faults,
        scratch: &mut BodyScratch,
    ) {
        self.take_census(crew, (world, tuning.level), &mut scratch.census);
        let mut stale = scratch.census.iter().flat_map(|page| &page.stale).peekable();
        for (index, archetype) in ledger::archetypes(world) {
            let prints = self.ledger.prints(index, archetype.len());
            while let Some(&(_, block)) = stale.next_if(|stale| stale.0 == index) {
                prints[block] = UNKNOWN;
            }
        }
        drop(stale);
        self.find_missing(crew, world, scratch.census.known(), &mut scratch.slots);
        scratch.slots.drain().for_each(|slot| self.remove(slot, tuning));
        self.reserve(
            scratch.census.changed().filter(|&entity| self.slot(entity).is_none()).count(),
        );
        for entity in scratch.census.changed() {
            let found = world
                .query_one_mut::<(&Transform, &mut RigidBody, &Collider, Option<&MineState>)>(
                    entity,
                );
            let Ok((transform, rigid, collider, mine)) = found else { continue };
            let mirror = Mirror::new(Some(entity), *transform, rigid, is_sticky(rigid, mine));
            match self.take_in((entity, mirror), rigid, collider, tuning, &mut scratch.blueprint) {
                Ok(slot) if underway => self.apply_loads(slot, rigid),
                Ok(_) => {}
                Err(fault) => {
                    self.slot(entity).inspect(|&slot| self.remove(slot, tuning));
                    faults.add(fault);
                }
            }
            if underway {
                let state = rigid.state_mut();
                state.nudged = false;
                state.loads.iter_mut().for_each(|loads| **loads = Default::default());
            }
        }
    }

    /// Makes room for more bodies, so that loading a level does not copy the arrays as they grow.
    fn reserve(&mut self, more: usize) {
        let more = more.saturating_sub(self.free.len());
        self.state.reserve(more);
        self.mirrors.reserve(more);
        self.records.reserve(more);
        self.parts.info.reserve(more);
        self.parts.pieces.reserve(more);
        self.parts.bounds.reserve(more);
    }

    /// Ends the forces of this step.
    pub fn drop_forces(&mut self, tuning: &Tuning) {
        while let Some(slot) = self.forced.pop() {
            self.drop_force(slot, tuning);
        }
    }

    /// Leaves gravity as the only force on a body.
    pub fn drop_force(&mut self, slot: u32, tuning: &Tuning) {
        let body = &mut self.state[slot as usize];
        let weight = tuning.gravity * self.mirrors[slot as usize].gravity_scale;
        body.acceleration = if body.is_dynamic() { weight } else { Vec2::ZERO };
        body.angular_acceleration = 0.0;
    }

    fn take_in(
        &mut self,
        (entity, mut mirror): (Entity, Mirror),
        rigid: &RigidBody,
        collider: &Collider,
        tuning: &Tuning,
        blueprint: &mut Blueprint,
    ) -> Result<u32, Fault> {
        blame(entity, "Transform", mirror.transform.validate())?;
        blame(entity, "RigidBody", rigid.validate())?;
        let known = self.slot(entity);
        let old = known.map(|slot| &self.mirrors[slot as usize]);
        let jumped = old.is_some_and(|old| old.transform != mirror.transform);
        let reshaped = old.is_none_or(|old| {
            (old.kind, old.sticky) != (mirror.kind, mirror.sticky)
                || old.collider.as_ref() != Some(collider)
        });
        if reshaped {
            blame(entity, "Collider", blueprint.draw(entity, rigid.kind, collider, tuning.metre))?;
        }
        mirror.collider = Some(collider.clone());

        let slot = known.unwrap_or_else(|| self.allocate(entity, &mirror));
        self.wake(slot);
        if reshaped {
            self.detach_parts(slot, Some(entity), tuning);
        }

        let transform = mirror.transform;
        self.mirrors[slot as usize] = mirror;
        self.set_kind(slot, rigid.kind);
        if jumped {
            self.teleport(slot, transform, tuning);
        }
        if reshaped {
            self.build(slot, blueprint, tuning);
        }
        self.reweigh(slot);
        self.set_fields(slot, rigid, tuning);
        Ok(slot)
    }

    fn allocate(&mut self, entity: Entity, mirror: &Mirror) -> u32 {
        let free = self.free.pop();
        occupy(&mut self.state, free, Body::new(mirror.transform));
        occupy(&mut self.records, free, Record::default());
        let slot = occupy(&mut self.mirrors, free, mirror.clone());
        self.slot_of.set(entity.id(), slot);
        self.count += 1;
        slot
    }

    fn set_kind(&mut self, slot: u32, kind: BodyKind) {
        let body = &mut self.state[slot as usize];
        (body.kind, body.awake) = (kind, kind != BodyKind::Static);
        if body.awake {
            self.awake.insert(slot);
        } else {
            self.awake.remove(slot);
            self.unwritten.insert(slot);
        }
        for &id in &self.records[slot as usize].parts {
            if std::mem::replace(&mut self.parts.info[id as usize].kind, kind) != kind {
                self.parts.file(id, body.awake);
                self.parts.refresh(id);
            }
        }
    }

    fn teleport(&mut self, slot: u32, transform: Transform, tuning: &Tuning) {
        let (body, placed) = (&mut self.state[slot as usize], Body::new(transform));
        (body.pose, body.angle) = (placed.pose, placed.angle);
        body.center = body.pose.apply(body.local_center);
        let awake = body.awake;
        for index in 0..self.records[slot as usize].parts.len() {
            let id = self.records[slot as usize].parts[index];
            self.disturb_neighbours(id, tuning);
            self.parts.place(id, placed.pose, tuning);
            self.parts.file(id, awake);
            self.parts.refresh(id);
            self.disturb_neighbours(id, tuning);
        }
        self.parts.upheavals += 1;
    }

    fn build(&mut self, slot: u32, blueprint: &Blueprint, tuning: &Tuning) {
        self.records[slot as usize].own_mass = blueprint.mass;
        let sticky = self.mirrors[slot as usize].sticky;
        let center = blueprint.mass.center().as_vec2();
        let (mut reach, mut inner_radius) = (0.0_f32, f32::MAX);
        for (part, piece) in blueprint.parts.iter().zip(&blueprint.pieces) {
            let role = if sticky && part.role == Role::Solid { Role::Sticky } else { part.role };
            self.attach_part(slot, Part { role, ..*part }, *piece, tuning);
            reach = reach.max(piece.reach_from(center) + piece.radius);
            inner_radius = inner_radius.min(piece.inner_radius);
        }
        let body = &mut self.state[slot as usize];
        (body.reach, body.inner_radius) = (reach, inner_radius.max(tuning.slop));
    }

    fn set_fields(&mut self, slot: u32, rigid: &RigidBody, tuning: &Tuning) {
        let body = &mut self.state[slot as usize];
        let locked = body.is_dynamic() && rigid.lock_rotation;
        body.velocity = if body.awake { rigid.velocity } else { Vec2::ZERO };
        body.spin = if body.awake && !locked { rigid.spin } else { 0.0 };
        let damping = f32::from(u8::from(body.is_dynamic()));
        body.linear_damping = rigid.linear_damping * damping;
        body.angular_damping = rigid.angular_damping * damping;
        body.hold_still();
        self.drop_force(slot, tuning);
    }

    fn apply_loads(&mut self, slot: u32, rigid: &RigidBody) {
        let body = &mut self.state[slot as usize];
        if let Some(loads) = rigid.state().loads.as_ref().filter(|_| body.is_dynamic()) {
            body.velocity += loads.impulse.linear * body.inv_mass;
            body.spin += loads.impulse.about(body.center) * body.inv_inertia;
            body.acceleration += loads.force.linear * body.inv_mass;
            body.angular_acceleration = loads.force.about(body.center) * body.inv_inertia;
            self.forced.push(slot);
        }
    }
}
