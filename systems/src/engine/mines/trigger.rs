//! Finds what comes within an armed mine's reach at any moment of a step.

use fearless_simd::{Simd, prelude::*, u32x8};
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::{Aabb, Found, Motion, Path, sweep_disc};
use limpet2d_core::{BodyKind, MineState, Transform};

use super::blast::is_shielded;
use super::spatial_hash::{Coverage, SpatialHash};
use super::steady::Senses;
use crate::engine::bodies::{Bodies, GROUND, Part};
use crate::engine::projectiles::GROUP;
use crate::engine::tuning::Tuning;

/// The two spatial hashes, and the mines that they are laid for.
#[derive(Debug, Default)]
pub struct TargetIndex {
    moving: SpatialHash,
    /// Sleepers are added as they fall asleep and stay until it is full, since they may be many.
    resting: SpatialHash,
    coverage: Coverage,
    hostile: Vec<u32>,
}

/// What the armed mines of a step asked of the spatial hashes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    count: u32,
    total_reach: f32,
    widest: f32,
    /// The bits that are set in any mine's team, and those that are clear in any.
    team_bits: [u32; 2],
}

impl Demand {
    #[inline]
    pub fn of(coverage: Coverage, count: u32) -> Self {
        Self {
            count,
            total_reach: coverage.reach * count as f32,
            widest: coverage.reach,
            team_bits: [coverage.team, !coverage.team],
        }
    }

    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.total_reach += other.total_reach;
        self.widest = if other.widest > self.widest { other.widest } else { self.widest };
        self.team_bits =
            [self.team_bits[0] | other.team_bits[0], self.team_bits[1] | other.team_bits[1]];
    }
}

/// An armed mine, with its way through the step.
pub struct Watcher<'a> {
    pub entity: Entity,
    pub mine: &'a MineState,
    pub owner: Option<Entity>,
    pub position: Vec2,
    /// The slot of its host, or the ground's.
    pub host: u32,
    /// Its host's motion and its place on it, unless it has stood still.
    pub carried: Option<(&'a Motion, Vec2)>,
    /// The share of the step from which it watches.
    pub since: f64,
}

fn is_target(part: &Part) -> bool {
    part.is_hull() & (part.kind != BodyKind::Static)
}

impl TargetIndex {
    /// Lays the spatial hashes for mines like those of the last step.
    pub fn rebuild(&mut self, demand: Demand, bodies: &mut Bodies, tuning: &Tuning) {
        if demand.count < 64 {
            self.moving.turn_off();
            self.resting.turn_off();
            return bodies.newly_asleep.clear();
        }
        let reach =
            demand.widest.min(1.5 * demand.total_reach / demand.count as f32) + tuning.speculative;
        if reach > self.coverage.reach || reach < self.coverage.reach * 0.6 {
            self.coverage.reach = reach * 1.1;
        }
        self.coverage.team =
            if demand.team_bits[0] == !demand.team_bits[1] { demand.team_bits[0] } else { 0 };

        let (parts, coverage) = (&bodies.parts, self.coverage);
        let is_hostile = |&id: &u32| {
            (coverage.team == 0
                || bodies.mirrors[parts.owners[id as usize] as usize].team != coverage.team)
                && is_target(&parts.info[id as usize])
        };
        self.hostile.clear();
        self.hostile.extend(parts.active.members().iter().copied().filter(is_hostile));
        self.moving.reset(coverage, self.hostile.len());
        let mark = |hash: &mut SpatialHash, id: u32, bounds: Aabb| {
            hash.mark(
                (id, parts.owners[id as usize]),
                bounds.grown(tuning.allowance + bounds.rounding()),
            );
        };
        self.hostile
            .iter()
            .for_each(|&id| mark(&mut self.moving, id, parts.bounds[id as usize].swept));

        let newly_asleep = bodies
            .newly_asleep
            .iter()
            .flat_map(|&slot| &bodies.records[slot as usize].parts)
            .copied()
            .filter(is_hostile);
        if self.resting.has_room(coverage, newly_asleep.clone().count()) {
            newly_asleep
                .for_each(|id| mark(&mut self.resting, id, parts.bounds[id as usize].tight));
        } else {
            let resting = (0..parts.info.len() as u32)
                .filter(|id| is_hostile(id) && !parts.active.contains(*id));
            self.resting.reset(coverage, resting.clone().count());
            resting.for_each(|id| mark(&mut self.resting, id, parts.bounds[id as usize].tight));
        }
        bodies.newly_asleep.clear();
    }

    /// Whether a mine that stands still on nothing surely has no target.
    #[inline(always)]
    pub fn is_clear(&self, position: Vec2, mine: &MineState, demand: &mut Demand) -> bool {
        let coverage = Coverage { reach: mine.trigger_radius, team: mine.team };
        demand.merge(Demand::of(coverage, 1));
        [&self.moving, &self.resting]
            .iter()
            .all(|hash| hash.serves(coverage) && !hash.sees(position, coverage.reach, GROUND))
    }

    /// The furthest reach that it serves, which is negative if it serves none.
    pub fn reach(&self) -> f32 {
        if self.moving.serves(self.coverage) && self.resting.serves(self.coverage) {
            self.coverage.reach
        } else {
            -1.0
        }
    }

    /// A bit for each of eight mines whose team it serves.
    #[inline(always)]
    pub fn find_friends<S: Simd>(&self, team: u32x8<S>) -> u64 {
        if self.coverage.team == 0 { 0xFF } else { team.simd_eq(self.coverage.team).to_bitmask() }
    }

    /// Of the `served` mines of a group, those that may have a target.
    #[inline(always)]
    pub fn find_alert<S: Simd>(
        &self,
        simd: S,
        (transforms, senses): (&[Transform; GROUP], &Senses),
        served: u64,
    ) -> u64 {
        let mut alert = 0;
        for hash in [&self.moving, &self.resting] {
            if served == 0 || hash.is_blank() {
                continue;
            }
            let marked = served & hash.find_marked(simd, transforms);
            for index in set_bits(marked).map(|index| index % GROUP) {
                let sees = hash.sees(
                    transforms[index].position,
                    senses.reaches[index],
                    senses.hosts[index],
                );
                alert |= u64::from(sees) << index;
            }
        }
        alert
    }

    /// The first body to come within reach.
    #[inline]
    pub fn find_target(
        &self,
        watcher: &Watcher,
        bodies: &Bodies,
        tuning: &Tuning,
        demand: &mut Demand,
    ) -> Option<Entity> {
        let carried = watcher.carried.map_or(0.0, |(motion, local)| {
            motion.shift.length()
                + motion.turn.abs().min(2.0) * (local - motion.pivot()).abs().element_sum()
        });
        let coverage =
            Coverage { reach: watcher.mine.trigger_radius + carried, team: watcher.mine.team };
        demand.merge(Demand::of(coverage, 1));
        let range = Aabb::at(watcher.position).grown(coverage.reach + tuning.allowance);
        let mut found = Found::new();
        for (hash, tree) in
            [(&self.moving, &bodies.parts.moving), (&self.resting, &bodies.parts.resting)]
        {
            if !hash.look(watcher.position, coverage, watcher.host, &mut found) {
                tree.overlapping(&range, &mut found);
            }
        }
        watcher.inspect((&found, range), bodies, tuning)
    }
}

impl Watcher<'_> {
    /// The first of the `found` parts in `range` to come within reach.
    #[inline]
    fn inspect(
        &self,
        (found, range): (&[u32], Aabb),
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> Option<Entity> {
        let near = found.iter().copied().filter(|&id| {
            bodies.parts.bounds[id as usize].swept.overlaps(&range) && self.senses(id, bodies)
        });
        let entries = near.filter_map(|id| Some((self.entry_time(id, bodies, tuning)?, id)));
        let (_, id) = entries.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
        Some(bodies.parts.info[id as usize].entity)
    }

    fn senses(&self, id: u32, bodies: &Bodies) -> bool {
        let (part, mine) = (&bodies.parts.info[id as usize], self.mine);
        is_target(part)
            && part.filter.layers & mine.trigger_mask != 0
            && ![Some(self.entity), mine.host(), self.owner].contains(&Some(part.entity))
            && (mine.team == 0 || bodies.mirrors[part.body as usize].team != mine.team)
    }

    fn position_at(&self, time: f64) -> Vec2 {
        self.carried
            .map_or(self.position, |(motion, local)| motion.pose_at(time as f32).apply(local))
    }

    /// The share of the step at which a part is first in reach, and in sight if that matters.
    fn entry_time(&self, id: u32, bodies: &Bodies, tuning: &Tuning) -> Option<f64> {
        let (_, piece, body) = bodies.part(id);
        let radius = f64::from(self.mine.trigger_radius);
        // A mine on a turning host follows an arc, which is taken in chords.
        let chords = self
            .carried
            .map_or(1.0, |(motion, _)| (motion.turn.abs() / 0.1).ceil().clamp(1.0, 32.0));
        let mut legs = bodies.legs(bodies.parts.owners[id as usize]);
        let (entry, leg) = legs.find_map(|leg| {
            let since = self.since.max(leg.since.into());
            let span = (f64::from(leg.until) - since) / f64::from(chords);
            (0..chords as u32).take_while(|_| span >= 0.0).find_map(|chord| {
                let start = since + span * f64::from(chord);
                let from = self.position_at(start).as_dvec2();
                let travel = self.position_at(start + span).as_dvec2() - from;
                let path = Path { from, travel, radius, start, span };
                let touch = sweep_disc(piece, &leg.motion, &path, f64::from(tuning.touch) * 0.1)?;
                Some((start + span * touch.along, leg))
            })
        })?;
        if !self.mine.occlusion {
            return Some(entry);
        }
        // It may come into sight later, so look again each time that it has moved by its thickness.
        let passing = self.position.distance(self.position_at(0.0))
            + leg.motion.shift.length()
            + leg.motion.turn.abs() * body.reach;
        let looks =
            (passing / piece.inner_radius.max(5.0 * tuning.speculative)).ceil().clamp(1.0, 256.0);
        (0..=looks as u32)
            .map(|look| entry + (1.0 - entry) * f64::from(look) / f64::from(looks))
            .find(|&time| {
                let center = self.position_at(time).as_dvec2();
                let mut legs = bodies.legs(bodies.parts.owners[id as usize]);
                let leg = legs.find(|leg| time <= leg.until.into()).unwrap_or(leg);
                let nearest = piece.nearest_at(leg.motion.pose_at(time as f32), center);
                nearest.distance <= radius + f64::from(tuning.allowance)
                    && !is_shielded(
                        center,
                        center - nearest.normal * nearest.distance.max(0.0),
                        bodies,
                        tuning,
                    )
            })
    }
}
