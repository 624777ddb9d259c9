//! A flight in a squadron, and the line-ups of parts that its leg may touch.

use fearless_simd::Simd;
use limpet2d_collision::lanes::LANES;
use limpet2d_collision::{Lines, Path, Paths, sweep_disc};

use super::flight::{keep_first, skinned_radius};
use super::grid::{Grid, Target};
use super::{Battlefield, Flight, Halt, Log, Scenery, Sky, Strike};
use crate::bodies::Role;

/// An id that the grid gives to nothing.
pub const NO_TARGET: u32 = i32::MAX as u32;

#[derive(Clone)]
pub struct Pilot {
    pub flight: Flight,
    /// Its place among the caller's components.
    pub row: u32,
    /// The leg that is being searched, the first thing found on it so far, and that as a target.
    pub path: Path,
    pub first: Option<(Strike, f64)>,
    pub target: u32,
    pub halt: Halt,
}

/// Eight legs, each with a target that it may touch.
#[derive(Clone, Copy, Default)]
pub struct Suspects {
    pub paths: Paths,
    pub pilots: [u32; LANES],
    pub targets: [u32; LANES],
}

#[derive(Default)]
pub struct Lineup {
    pub bundles: Vec<Suspects>,
    pub count: usize,
}

impl Pilot {
    /// Lines up the suspects on its leg. Returns false instead if it must be flown alone: because
    /// its cell is crowded, or because sensors or pierced parts must be kept track of.
    #[inline(always)]
    pub fn line_up<S: Simd>(
        &mut self,
        simd: S,
        number: u32,
        (lines, index): (&Lines, usize),
        lineups: &mut [Lineup; 2],
        sky: &Sky<Battlefield>,
    ) -> bool {
        let Grid { lattice, targets, .. } = sky.scenery.grid;
        let (counts, mut simple) =
            ([lineups[0].count, lineups[1].count], self.flight.passing.is_empty());
        let listed = lattice.visit(
            simd,
            lines,
            index,
            #[inline(always)]
            |id| {
                let target @ Target { part, .. } = &targets[id as usize];
                if *part == self.flight.leaving {
                    return;
                }
                if !target.plain {
                    simple &= self.sweep_alone(id, sky);
                } else if self.flight.filter.meets(target.filter)
                    & (self.flight.owner != Some(target.entity))
                {
                    let path = Path { radius: skinned_radius(&self.path, *part, sky), ..self.path };
                    lineups[usize::from(!target.wall)].push(&path, number, id);
                }
            },
        );
        if !(listed & simple) {
            [lineups[0].count, lineups[1].count] = counts;
        }
        listed & simple
    }

    /// Sweeps its leg against a target that lanes cannot take. Returns false for a sensor.
    #[inline(never)]
    pub fn sweep_alone(&mut self, target: u32, sky: &Sky<Battlefield>) -> bool {
        let id = sky.scenery.grid.targets[target as usize].part;
        let ((part, piece), motion) = (sky.scenery.part(id), sky.scenery.motion(id));
        if !self.flight.meets(id, None, sky) {
            return true;
        }
        if part.role == Role::Sensor {
            return false;
        }
        let path = &Path { radius: skinned_radius(&self.path, id, sky), ..self.path };
        if let Some(touch) = sweep_disc(piece, &motion, path, sky.tuning.allowance.into()) {
            keep_first(&mut self.first, (id, touch), path, sky);
        }
        if self.first.is_some_and(|(strike, _)| strike.part == id) {
            self.target = target;
        }
        true
    }

    #[inline(never)]
    pub fn fly_alone(&mut self, sky: &Sky<Battlefield>, log: &mut Log) {
        self.halt = self.flight.fly(sky, log);
    }
}

impl Lineup {
    #[inline(always)]
    fn push(&mut self, path: &Path, pilot: u32, target: u32) {
        let (bundle, lane) = (self.count / LANES, self.count % LANES);
        if bundle == self.bundles.len() {
            self.grow();
        }
        let suspects = &mut self.bundles[bundle];
        suspects.paths.set(lane, path);
        (suspects.pilots[lane], suspects.targets[lane]) = (pilot, target);
        self.count += 1;
    }

    #[cold]
    fn grow(&mut self) {
        self.bundles.resize(2 * self.bundles.len() + 16, Suspects::default());
    }
}
