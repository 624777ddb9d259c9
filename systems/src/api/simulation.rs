//! The simulation as its user sees it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::lanes::level_name;
use limpet2d_core::{Blast, Invalid, Settings};
use web_time::Instant;

use super::systems::{Stage, UserSystem};
use crate::engine::events::{BodyContact, Events};
use crate::engine::report::Report;
use crate::engine::schedule::{Mechanics, Scratch, State, Step};
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, JobQueue, Profile, SharedWork, Threads};
use crate::sync::{self, Exchange, SyncScratch};

/// A world with fewer entities is stepped faster than a second thread can be woken.
pub(crate) const MIN_SHARED_ENTITIES: u32 = 400;

/// A part of the simulation that can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mechanic {
    /// While off, projectiles that are not mines stay as they are.
    Projectiles,
    /// While off, mines stay as they are.
    Mines,
    /// While off, ropes hold nothing. They are laid afresh when it is switched on again.
    Ropes,
    /// While off, emitters hold fire.
    Emitters,
}

/// Advances the components in a [`World`] by fixed steps.
///
/// Spawn, despawn and write components freely between steps: each step starts by finding out what
/// changed. Use one simulation for each world.
pub struct Simulation {
    pub(crate) settings: Settings,
    pub(crate) tuning: Tuning,
    pub(crate) state: State,
    pub(crate) scratch: Scratch,
    pub(crate) report: Report,
    pub(crate) mechanics: Mechanics,
    pub(crate) threads: Threads,
    pub(crate) pacing: crate::api::pacing::Pacing,
    pub(crate) registry: crate::format::Registry,
    pub(super) sync: SyncScratch,
    pub(super) systems: Vec<UserSystem>,
    pub(super) profile: Profile,
    queue: JobQueue,
}

impl Default for Simulation {
    fn default() -> Self {
        let settings = Settings::default();
        let tuning = Tuning::new(&settings);
        Self {
            settings,
            tuning,
            state: State::new(&tuning),
            scratch: Scratch::default(),
            report: Report::default(),
            mechanics: Mechanics { projectiles: true, mines: true, ropes: true, emitters: true },
            threads: Threads::default(),
            pacing: Default::default(),
            registry: Default::default(),
            sync: SyncScratch::default(),
            systems: Vec::new(),
            profile: Profile::default(),
            queue: JobQueue::default(),
        }
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("settings", &self.settings)
            .field("steps", &self.steps())
            .finish_non_exhaustive()
    }
}

impl Simulation {
    /// A simulation that has taken no steps, or the reason that the settings cannot be used.
    pub fn new(settings: Settings) -> Result<Self, Invalid> {
        let mut simulation = Self::default();
        simulation.set_settings(settings)?;
        Ok(simulation)
    }

    /// Chooses the threads that it runs on.
    #[must_use]
    pub fn with_threads(self, threads: Threads) -> Self {
        Self { threads, queue: JobQueue::default(), ..self }
    }

    /// Changes the threads that it runs on.
    pub fn set_threads(&mut self, threads: Threads) {
        (self.threads, self.queue) = (threads, JobQueue::default());
    }

    /// Forgets every entity and starts again from step 0, keeping settings, threads, systems and
    /// registrations. Call it with `World::clear` or a new world, whose ids repeat the old ones.
    pub fn reset(&mut self) {
        (self.state, self.report) = (State::new(&self.tuning), Report::default());
        (self.pacing.owed, self.pacing.gathered) = (0.0, false);
        self.scratch.forget();
    }

    /// The threads that it runs on.
    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    /// Its settings.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes its settings from the next step on, and wakes every body if they differ.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Invalid> {
        settings.validate()?;
        let old = std::mem::replace(&mut self.settings, settings);
        self.tuning = Tuning::new(&settings);
        self.state.bodies.parts.use_level(self.tuning.level);
        if old.with_simd(settings.simd) != settings {
            self.state.bodies.retune(&self.tuning);
        }
        Ok(())
    }

    /// Switches a mechanic on or off. All are on at first.
    pub fn set_enabled(&mut self, mechanic: Mechanic, enabled: bool) {
        *match mechanic {
            Mechanic::Projectiles => &mut self.mechanics.projectiles,
            Mechanic::Mines => &mut self.mechanics.mines,
            Mechanic::Ropes => &mut self.mechanics.ropes,
            Mechanic::Emitters => &mut self.mechanics.emitters,
        } = enabled;
    }

    /// Takes in the bodies and joints that were spawned or changed, and finds their neighbours,
    /// without advancing time. A step does this itself: call it after loading a large level, so
    /// that the first frame does not pay for it.
    pub fn prepare(&mut self, world: &mut World) {
        self.exchange(world, |exchange, exec, _| exchange.prepare(exec));
    }

    /// Advances `world` by one step.
    pub fn step(&mut self, world: &mut World) {
        self.pacing.gathered = false;
        let start = Instant::now();
        self.profile.clear();
        self.report.events.clear();
        self.run_systems(Stage::Start, world);
        // A system that asked for the hits has left them sorted while there were none.
        self.report.events.clear();
        let calling = Instant::now();
        self.exchange(world, |exchange, exec, profile| {
            if exec.workers() > 1 {
                profile.add("wake", [calling, Instant::now()], SharedWork::default());
            }
            exchange.run(exec, profile)
        });

        // What a system's panic left in the world would be spent or blown up a second time.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| self.run_systems(Stage::BeforeCleanup, world)));
        self.profile.time(&Executor::solo(), "cleanup", || sync::clean_up(world, &mut self.report));
        outcome.unwrap_or_else(|payload| resume_unwind(payload));
        self.run_systems(Stage::End, world);
        self.profile.total = start.elapsed();
    }

    fn exchange(
        &mut self,
        world: &mut World,
        work: impl FnOnce(&mut Exchange, &Executor, &mut Profile),
    ) {
        world.flush();
        let Self { state, scratch, report, tuning, mechanics, profile, .. } = self;
        let worthwhile = world.len() >= MIN_SHARED_ENTITIES || state.cuts.len() > 4;
        self.queue.recording = profile.recording;
        let step = Step { state, scratch, report, tuning, mechanics: *mechanics };
        let mut exchange = Exchange { world, step, scratch: &mut self.sync };
        self.threads
            .with_executor(&mut self.queue, worthwhile, |exec| work(&mut exchange, exec, profile));
    }

    /// Sets off a blast in the next step, as a mine would.
    pub fn blast(&mut self, blast: Blast) -> Result<(), Invalid> {
        blast.validate().map(|()| self.state.blasts.push(blast))
    }

    /// What happened in the last [`step`](Self::step), or in all those of the last
    /// [`advance`](Self::advance).
    pub fn events(&self) -> &Events {
        if self.pacing.gathered { &self.pacing.events } else { &self.report.events }
    }

    /// How long each system took in the last step.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Turns the recording of [`Profile::timeline`] on or off.
    pub fn record_timeline(&mut self, on: bool) {
        self.profile.recording = on;
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// Simulated seconds since the start.
    pub fn time(&self) -> f64 {
        self.state.clock
    }

    /// The name of the vector instructions in use, such as `AVX2`.
    pub fn simd_name(&self) -> &'static str {
        level_name(self.tuning.level)
    }

    /// The bodies and flying projectiles that are inside the sensor shapes of `sensor`.
    pub fn inside(&self, sensor: Entity) -> impl Iterator<Item = Entity> {
        self.state.contacts.sensors.contents(sensor)
    }

    /// Where a body, or a solid mine, touches others, asleep or not: once for each pair of convex pieces. They are
    /// the touches that have begun and not ended, in the order of the others' entities.
    pub fn contacts(&self, body: Entity) -> Vec<BodyContact> {
        self.state.contacts.of(body, &self.state.bodies)
    }

    /// A rope's tight path from `from` to `to`, with arcs as points at most 0.2 rad apart. It is
    /// empty until a step has laid the rope.
    pub fn rope_path(&self, rope: Entity) -> Vec<Vec2> {
        let mut points = Vec::new();
        self.state.ropes.trace(rope, &self.state.bodies, None, &mut points, |_| {});
        points
    }

    /// The mean tension of each of a rope's straight spans over the last step, in newtons, from `from`
    /// to `to`. They differ only if it has friction.
    pub fn rope_tensions(&self, rope: Entity) -> Vec<f32> {
        self.state
            .ropes
            .table
            .get(rope)
            .map_or(Vec::new(), |rope| rope.tensions(&self.state.bodies).to_vec())
    }

    /// As [`rope_path`](Self::rope_path), with any slack hanging in curves. They are only for
    /// drawing, and may pass through things.
    pub fn sagging_rope_path(&self, rope: Entity) -> Vec<Vec2> {
        let mut points = Vec::new();
        self.state.ropes.trace(
            rope,
            &self.state.bodies,
            Some(self.tuning.gravity),
            &mut points,
            |_| {},
        );
        points
    }
}
