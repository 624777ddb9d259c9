//! The parallel pass over mines: each one flies, or rides and counts down and watches.

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_core::internal::{Grip, Internal, MineProgress};
use limpet2d_core::{BodyKind, MinePhase, MineState, OnHit, Projectile, RigidBody, Transform};

use super::stick::find_landing;
use super::trigger::{Lookout, Watcher};
use crate::events::{MineEvent, MineEventKind};
use crate::faults::blame;
use crate::parallel::{Crew, Pages};
use crate::projectiles::{Flight, Launcher, Log, Note, age, is_sound};
use crate::riders::carry;

/// One mine's components.
struct Mine<'a> {
    entity: Entity,
    transform: &'a mut Transform,
    mine: &'a mut MineState,
    projectile: Option<&'a mut Projectile>,
    rigid: Option<&'a mut RigidBody>,
    /// Its host has neither moved nor gone since the last step, and need not be looked at.
    settled: bool,
    upheaval: bool,
}

type Components<'a> = (
    Entity,
    &'a mut Transform,
    &'a mut MineState,
    Option<&'a mut Projectile>,
    Option<&'a mut RigidBody>,
);

/// `upheaval` says whether any part has been removed or has jumped since the last pass.
pub fn tend_all(
    crew: &Crew,
    world: &World,
    launcher: &Launcher,
    (lookout, upheaval): (&Lookout, bool),
    logs: &mut Pages<Log>,
) {
    let awake = &launcher.bodies().awake;
    crew.scan::<Components, _>((world, 512), logs, |batch, log| {
        for (entity, transform, mine, projectile, rigid) in batch {
            let still = |grip: &Grip| (grip.carried == Vec2::ZERO) & !awake.contains(grip.slot);
            let settled = !upheaval && mine.state().grip.as_ref().is_some_and(still);
            Mine { entity, transform, mine, projectile, rigid, settled, upheaval }
                .tend(launcher, lookout, log);
        }
    });
}

impl Mine<'_> {
    #[inline]
    fn tend(mut self, launcher: &Launcher, lookout: &Lookout, log: &mut Log) {
        let sound = blame(self.entity, "MineState", self.mine.validate())
            .map_err(|fault| log.notes.push(Note::Fault(fault)))
            .is_ok();
        let riding = self.mine.state().grip.is_some() && self.ride(launcher, log);
        if !sound {
            return;
        }
        if self.mine.state().detonate && self.transform.validate().is_ok() {
            return log.mines.due.push(self.entity);
        }
        log.mines.chained += usize::from(self.mine.chain);
        if riding || self.set_out(launcher, log) {
            self.count_down(launcher, lookout, log);
        }
    }

    fn announce(&self, kind: MineEventKind, body: Option<Entity>, log: &mut Log) {
        log.mines.events.push(MineEvent {
            kind,
            mine: self.entity,
            body,
            position: self.transform.position,
        });
    }

    /// Carries it on its host, and says whether it still has one.
    #[inline(always)]
    fn ride(&mut self, launcher: &Launcher, log: &mut Log) -> bool {
        let (bodies, before, wanted) =
            (launcher.bodies(), self.transform.position, [self.mine.solid, self.mine.shootable]);
        let state = self.mine.state_mut();
        let Some(grip) = &mut state.grip else { return false };
        let velocity = match (&mut self.projectile, &mut self.rigid) {
            (Some(projectile), _) => &mut projectile.velocity,
            (_, Some(rigid)) => &mut rigid.velocity,
            _ => &mut grip.carried.clone(),
        };
        let untouched = (grip.placed == before) & (grip.carried == *velocity);
        if !(untouched && !state.release && (!self.upheaval || bodies.holds(grip.slot, grip.host)))
        {
            let grip = *grip;
            self.let_go(grip, launcher, log);
            return false;
        }
        let host = &bodies.state[grip.slot as usize];
        if !self.settled {
            *velocity = carry(grip, host, self.transform);
        }
        log.riders += 1;
        if state.casing != wanted {
            log.mines.recase.push(self.entity);
        }
        if let Some(projectile) = &mut self.projectile {
            projectile.state_mut().travel = self.transform.position - before;
            if projectile.lifetime < f32::INFINITY {
                age(self.entity, self.transform.position, projectile, launcher.sky.tuning.dt, log);
            }
        } else if let Some(rigid) = &mut self.rigid {
            rigid.spin = host.spin;
        }
        true
    }

    #[cold]
    fn let_go(&mut self, grip: Grip, launcher: &Launcher, log: &mut Log) {
        let bodies = launcher.bodies();
        if self.transform.position == grip.placed && bodies.holds(grip.slot, grip.host) {
            // Left in touch, it would stick again at the slightest rounding.
            let host = &bodies.state[grip.slot as usize];
            let hull = bodies.records[grip.slot as usize]
                .parts
                .iter()
                .map(|&id| bodies.part(id))
                .filter(|part| part.0.is_hull());
            let surfaces = hull.map(|(_, piece, _)| piece.nearest(grip.local.position.as_dvec2()));
            let outward = surfaces
                .min_by(|a, b| a.distance.total_cmp(&b.distance))
                .map_or(Vec2::ZERO, |nearest| nearest.normal.as_vec2());
            let pose = if self.projectile.is_some() { host.motion.start } else { host.pose };
            self.transform.position =
                pose.apply(grip.local.position + outward * (2.0 * launcher.sky.tuning.allowance));
        }
        *self.mine.state_mut() =
            MineProgress { detonate: self.mine.state().detonate, ..MineProgress::default() };
        log.notes.push(Note::LetGo(self.entity));
        self.announce(MineEventKind::Released, Some(grip.host), log);
    }

    /// Flies a mine that has no host. Returns true if it is instead one that stays where it is put.
    #[inline(never)]
    fn set_out(&mut self, launcher: &Launcher, log: &mut Log) -> bool {
        self.mine.state_mut().release = false;
        match (&mut self.projectile, &self.rigid) {
            (Some(_), Some(_)) => {}
            (Some(projectile), None) => {
                if is_sound(self.entity, self.transform, projectile, log) {
                    let mut flight = Flight::new(
                        self.entity,
                        self.transform.position,
                        projectile,
                        launcher.sky.tuning,
                    );
                    (flight.is_mine, flight.on_hit, flight.shootable) =
                        (true, OnHit::Stick, self.mine.shootable);
                    flight.owner = self.mine.owner.or(flight.owner);
                    log.mines.shootable_in_flight |= self.mine.shootable;
                    launcher.launch(
                        &mut flight,
                        self.mine.shootable,
                        self.transform,
                        projectile,
                        log,
                    );
                }
            }
            (None, Some(rigid)) if rigid.kind == BodyKind::Dynamic => {
                let landing = find_landing(
                    self.entity,
                    self.mine.owner,
                    launcher.bodies(),
                    launcher.sky.tuning,
                );
                log.mines.landings.extend(landing.map(|arrival| (self.entity, arrival)));
            }
            (None, _) => {
                let checked = blame(self.entity, "Transform", self.transform.validate());
                return checked.map_err(|fault| log.notes.push(Note::Fault(fault))).is_ok();
            }
        }
        (self.mine.state_mut().phase, self.mine.state_mut().elapsed) = (MinePhase::Flying, 0.0);
        false
    }

    #[inline]
    fn count_down(&mut self, launcher: &Launcher, lookout: &Lookout, log: &mut Log) {
        let (bodies, tuning) = (launcher.bodies(), launcher.sky.tuning);
        let dt = f64::from(tuning.dt);
        let is_over = |elapsed: f64, delay: f32| elapsed >= f64::from(delay) - dt * 1e-3;
        let (phase, mut since) = (self.mine.phase(), 0.0);
        if phase != MinePhase::Armed {
            let elapsed = self.mine.state().elapsed + dt;
            self.mine.state_mut().elapsed = elapsed;
            if phase == MinePhase::Triggered {
                return log
                    .mines
                    .due
                    .extend(is_over(elapsed, self.mine.fuse).then_some(self.entity));
            }
            self.mine.state_mut().phase = MinePhase::Stuck;
            if !is_over(elapsed, self.mine.arm_delay) {
                return;
            }
            self.mine.state_mut().phase = MinePhase::Armed;
            self.announce(MineEventKind::Armed, None, log);
            since = (1.0 - (elapsed - f64::from(self.mine.arm_delay)) / dt).clamp(0.0, 1.0);
        }

        let own_body = || self.rigid.as_ref().and_then(|_| bodies.slot(self.entity));
        let (mount, position) = match &self.mine.state().grip {
            Some(grip) => {
                ((!self.settled).then_some((grip.slot, grip.local.position)), grip.placed)
            }
            None => own_body().map_or((None, self.transform.position), |slot| {
                (Some((slot, Vec2::ZERO)), bodies.state[slot as usize].pose.position)
            }),
        };
        let watcher = Watcher {
            entity: self.entity,
            mine: self.mine,
            owner: self
                .mine
                .owner
                .or(self.projectile.as_ref().and_then(|projectile| projectile.owner)),
            position,
            carried: mount.map(|(slot, local)| (&bodies.state[slot as usize].motion, local)),
            since,
        };
        if let Some(target) = lookout.find_target(&watcher, bodies, tuning, &mut log.mines.demand) {
            (self.mine.state_mut().phase, self.mine.state_mut().elapsed) =
                (MinePhase::Triggered, 0.0);
            self.announce(MineEventKind::Triggered, Some(target), log);
            log.mines.due.extend(is_over(0.0, self.mine.fuse).then_some(self.entity));
        }
    }
}
