//! One mine's step: it sets out, or rides and counts down and watches.

use glam::Vec2;
use hecs::Entity;
use limpet2d_core::internal::{Internal, MineProgress, casing_of};
use limpet2d_core::{
    BodyKind, Collider, MineEventKind, MinePhase, MineState, Projectile, RigidBody, Transform,
};

use super::stick::find_landing;
use super::trigger::Watcher;
use super::{MinePass, Output};
use crate::engine::bodies::GROUND;
use crate::engine::events::MineEvent;
use crate::engine::projectiles::{FlightPass, Landing, Note, age, is_sound};
use crate::engine::report::blame;
use crate::engine::riders::{Rider, carry};
use crate::engine::storage::NONE;

/// One mine's components.
pub struct Mine<'a> {
    pub entity: Entity,
    pub transform: &'a mut Transform,
    pub mine: &'a mut MineState,
    pub projectile: Option<&'a mut Projectile>,
    pub rigid: Option<&'a mut RigidBody>,
    pub collider: Option<&'a Collider>,
}

impl Mine<'_> {
    /// Says whether it is left to be flown as a projectile.
    #[inline(always)]
    pub fn update(&mut self, pass: &MinePass, log: &mut Output) -> bool {
        let sound = blame(self.entity, "MineState", self.mine.validate())
            .map_err(|fault| log.flights.notes.push(Note::Fault(fault)))
            .is_ok();
        let riding = self.mine.state().grip().is_some() && self.ride(pass.flight_pass, log);
        if !sound {
            return false;
        }
        if self.mine.state().detonate && self.transform.validate().is_ok() {
            log.mines.due.push(self.entity);
            return false;
        }
        log.mines.chained |= self.mine.chain;
        if riding || self.set_out(pass.flight_pass, log) {
            self.count_down(pass, log);
        }
        !riding && self.rigid.is_none()
    }

    fn announce(&self, kind: MineEventKind, body: Option<Entity>, log: &mut Output) {
        log.mines.events.push(MineEvent {
            kind,
            mine: self.entity,
            body,
            position: self.transform.position,
            shape: None,
        });
    }

    /// Carries it on its host, and says whether it still has one.
    #[inline]
    fn ride(&mut self, flight_pass: &FlightPass, log: &mut Output) -> bool {
        let (grip, casing) = (self.mine.state().hold, casing_of(self.mine));
        let rider = flight_pass.riders.find(self.entity, grip.serial, grip.host);
        let velocity = self
            .projectile
            .as_ref()
            .map(|shot| shot.velocity)
            .or(self.rigid.as_ref().map(|rigid| rigid.velocity));
        let untouched = grip.placed == self.transform.position
            && velocity.is_none_or(|velocity| velocity == grip.carried);
        let Some(rider) =
            rider.filter(|rider| untouched && rider.slot != NONE && !self.mine.state().release)
        else {
            self.let_go(rider, flight_pass, log);
            return false;
        };
        let host = &flight_pass.bodies().state[rider.slot as usize];
        let velocity = carry(grip.local, host, self.transform);
        let state = self.mine.state_mut();
        (state.hold.placed, state.hold.carried) = (self.transform.position, velocity);
        (state.facing, state.casing) = (self.transform.angle, casing);
        log.flights.riders += 1;

        if let Some(projectile) = &mut self.projectile {
            projectile.velocity = velocity;
            if projectile.lifetime < f32::INFINITY {
                age(
                    self.entity,
                    self.transform.position,
                    projectile,
                    flight_pass.context.tuning.dt,
                    log.flights,
                );
            }
        } else if let Some(rigid) = &mut self.rigid {
            (rigid.velocity, rigid.spin) = (velocity, host.spin);
            // It is no body now, and its forces must not add up until it is one.
            (rigid.state_mut().loads, rigid.state_mut().nudged) = (None, false);
        }
        let projectile = self.projectile.as_deref();
        if !rider.build.fits(projectile, self.collider, Some(self.mine))
            && projectile.is_none_or(|projectile| {
                is_sound(self.entity, self.transform, projectile, log.flights)
            })
        {
            log.flights.notes.push(Note::Refit(self.entity));
        }
        true
    }

    /// With no `rider`, it is a copy of a stuck mine, and was never on the host that it names.
    #[cold]
    fn let_go(&mut self, rider: Option<&Rider>, flight_pass: &FlightPass, log: &mut Output) {
        let MineProgress { hold: grip, detonate, .. } = std::mem::take(self.mine.state_mut());
        self.mine.state_mut().detonate = detonate;
        let Some(rider) = rider else { return };
        let unmoved = self.transform.position == grip.placed;
        if unmoved && rider.slot != NONE {
            // Left in touch, it would stick again at the slightest rounding.
            let (_, piece, host) = flight_pass.bodies().part(rider.part);
            let outward = piece.nearest(grip.local.position.as_dvec2()).normal.as_vec2();
            let pose = if self.projectile.is_some() { host.motion.start } else { host.pose };
            self.transform.position = pose.apply(
                grip.local.position + outward * (2.0 * flight_pass.context.tuning.allowance),
            );
        }
        if unmoved {
            flight_pass.recall(rider, self.transform);
        }
        log.flights.notes.push(Note::LetGo(self.entity));
        self.announce(MineEventKind::Released, Some(grip.host), log);
    }

    /// Sees to a mine that has no host. Returns true if it is one that stays where it is put.
    #[inline]
    fn set_out(&mut self, flight_pass: &FlightPass, log: &mut Output) -> bool {
        self.mine.state_mut().release = false;
        match (&mut self.projectile, &self.rigid) {
            (Some(_), _) => {}
            (None, Some(rigid)) if rigid.kind == BodyKind::Dynamic => {
                let landing = find_landing(
                    self.entity,
                    self.mine.owner,
                    flight_pass.bodies(),
                    flight_pass.context.tuning,
                );
                log.flights.landings.extend(landing.map(|arrival| Landing {
                    entity: self.entity,
                    arrival,
                    hit: None,
                }));
            }
            (None, _) => {
                let checked = blame(self.entity, "Transform", self.transform.validate());
                return checked.map_err(|fault| log.flights.notes.push(Note::Fault(fault))).is_ok();
            }
        }
        (self.mine.state_mut().phase, self.mine.state_mut().elapsed) = (MinePhase::Flying, 0.0);
        false
    }

    /// Runs its arming delay or its fuse, and watches if it is armed.
    #[inline]
    pub fn count_down(&mut self, pass: &MinePass, log: &mut Output) {
        let dt = f64::from(pass.flight_pass.context.tuning.dt);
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
        self.watch(pass, (false, since), log);
    }

    /// Looks for a target from the share `since` of the step on. If it is known to stand `still`,
    /// its host is not looked at.
    #[inline]
    pub fn watch(&mut self, pass: &MinePass, (still, since): (bool, f64), log: &mut Output) {
        let (bodies, tuning) = (pass.flight_pass.bodies(), pass.flight_pass.context.tuning);
        let own_body = || self.rigid.as_ref().and_then(|_| bodies.slot(self.entity));
        let host = self
            .mine
            .state()
            .grip()
            .map_or(GROUND, |_| pass.flight_pass.riders.holds[self.entity.id() as usize].slot);
        let (mount, position) = match self.mine.state().grip() {
            Some(grip) => ((!still).then_some((host, grip.local.position)), grip.placed),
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
            host,
            carried: mount.map(|(slot, local)| (&bodies.state[slot as usize].motion, local)),
            since,
        };
        if let Some(target) =
            pass.targets.find_target(&watcher, bodies, tuning, &mut log.mines.demand)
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
