//! One mine's step: it sets out, or rides and counts down and watches.

use glam::Vec2;
use hecs::Entity;
use limpet2d_core::internal::{Grip, Internal, MineProgress, casing_of};
use limpet2d_core::{BodyKind, MinePhase, MineState, Projectile, RigidBody, Transform};

use super::Patrol;
use super::stick::find_landing;
use super::trigger::Watcher;
use crate::engine::events::{MineEvent, MineEventKind};
use crate::engine::faults::blame;
use crate::engine::projectiles::{Launcher, Log, Note, age};
use crate::engine::riders::carry;

/// One mine's components.
pub struct Mine<'a> {
    pub entity: Entity,
    pub transform: &'a mut Transform,
    pub mine: &'a mut MineState,
    pub projectile: Option<&'a mut Projectile>,
    pub rigid: Option<&'a mut RigidBody>,
}

impl Mine<'_> {
    /// Says whether it is left to be flown as a projectile.
    #[inline(always)]
    pub fn tend(&mut self, patrol: &Patrol, log: &mut Log) -> bool {
        let sound = blame(self.entity, "MineState", self.mine.validate())
            .map_err(|fault| log.notes.push(Note::Fault(fault)))
            .is_ok();
        let riding = self.mine.state().grip().is_some() && self.ride(patrol, log);
        if !sound {
            return false;
        }
        if self.mine.state().detonate && self.transform.validate().is_ok() {
            log.mines.due.push(self.entity);
            return false;
        }
        log.mines.chained |= self.mine.chain;
        if riding || self.set_out(patrol.launcher, log) {
            self.count_down(patrol, log);
        }
        !riding && self.rigid.is_none()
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
    #[inline]
    fn ride(&mut self, &Patrol { launcher, upheaval, .. }: &Patrol, log: &mut Log) -> bool {
        let (bodies, before, wanted) =
            (launcher.bodies(), self.transform.position, casing_of(self.mine));
        let state = self.mine.state_mut();
        let grip = &mut state.hold;
        let velocity = match (&mut self.projectile, &mut self.rigid) {
            (Some(projectile), _) => &mut projectile.velocity,
            (_, Some(rigid)) => &mut rigid.velocity,
            _ => &mut grip.carried.clone(),
        };
        let untouched = (grip.placed == before) & (grip.carried == *velocity);
        if !untouched || state.release || upheaval && !bodies.holds(grip.slot, grip.host) {
            let grip = *grip;
            self.let_go(grip, launcher, log);
            return false;
        }
        let host = &bodies.state[grip.slot as usize];
        *velocity = carry(grip, host, self.transform);
        state.facing = self.transform.angle;
        state.set_rooted(host.kind == BodyKind::Static);
        log.riders += 1;
        if state.casing() != wanted {
            log.mines.recase.push(self.entity);
        }
        if let Some(projectile) = &mut self.projectile {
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

    /// Sees to a mine that has no host. Returns true if it is one that stays where it is put.
    #[inline]
    fn set_out(&mut self, launcher: &Launcher, log: &mut Log) -> bool {
        self.mine.state_mut().release = false;
        match (&mut self.projectile, &self.rigid) {
            (Some(_), _) => {}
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
    fn count_down(&mut self, patrol: &Patrol, log: &mut Log) {
        let dt = f64::from(patrol.launcher.sky.tuning.dt);
        let is_over = |elapsed: f64, delay: f32| is_over(elapsed, delay, dt);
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
        self.watch(patrol, (false, since), log);
    }

    /// Looks for a target from the share `since` of the step on. If it is known to stand `still`,
    /// its host is not looked at.
    #[inline]
    pub fn watch(&mut self, patrol: &Patrol, (still, since): (bool, f64), log: &mut Log) {
        let (bodies, tuning) = (patrol.launcher.bodies(), patrol.launcher.sky.tuning);
        let own_body = || self.rigid.as_ref().and_then(|_| bodies.slot(self.entity));
        let (mount, position) = match self.mine.state().grip() {
            Some(grip) => ((!still).then_some((grip.slot, grip.local.position)), grip.placed),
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
            host: self.mine.state().hold.slot,
            carried: mount.map(|(slot, local)| (&bodies.state[slot as usize].motion, local)),
            since,
        };
        if let Some(target) =
            patrol.lookout.find_target(&watcher, bodies, tuning, &mut log.mines.demand)
        {
            (self.mine.state_mut().phase, self.mine.state_mut().elapsed) =
                (MinePhase::Triggered, 0.0);
            self.announce(MineEventKind::Triggered, Some(target), log);
            log.mines
                .due
                .extend(is_over(0.0, self.mine.fuse, tuning.dt.into()).then_some(self.entity));
        }
    }
}

/// Whether `elapsed` seconds, which are a sum of steps of `dt`, cover `delay`.
#[inline]
pub fn is_over(elapsed: f64, delay: f32, dt: f64) -> bool {
    elapsed >= f64::from(delay) - dt * 1e-3
}
