//! Flights that have something in their way, flown side by side so that their sweeps fill lanes.

use fearless_simd::{Simd, dispatch};
use limpet2d_collision::lanes::{LANES, set_bits};
use limpet2d_collision::{Path, Sweep, prefetch, sweep_discs};
use limpet2d_core::{BodyKind, Projectile, Transform};
use smallvec::SmallVec;

use super::flight::{keep_first, skinned_radius};
use super::{Battlefield, Flight, Halt, Log, Pending, Sky, Strike};
use crate::bodies::Role;

const SEATS: usize = u64::BITS as usize;

struct Pilot<'a> {
    flight: Flight,
    transform: &'a mut Transform,
    projectile: &'a mut Projectile,
    /// The leg that is being searched, and the first thing found on it so far.
    path: Path,
    first: Option<(Strike, f64)>,
}

/// A part that a pilot's leg may touch.
#[derive(Clone, Copy)]
struct Suspect {
    seat: u32,
    part: u32,
}

pub struct Squadron<'a> {
    sky: &'a Sky<'a, Battlefield<'a>>,
    pilots: SmallVec<[Pilot<'a>; SEATS]>,
    /// A bit for each seat whose flight needs its next leg, and for each whose leg has suspects.
    ready: u64,
    engaged: u64,
    /// Static parts, and the others: only a turning or a round one takes more than one stride.
    suspects: [SmallVec<[Suspect; 2 * SEATS]>; 2],
}

impl<'a> Squadron<'a> {
    pub fn new(sky: &'a Sky<'a, Battlefield<'a>>) -> Self {
        Self { sky, pilots: SmallVec::new(), ready: 0, engaged: 0, suspects: Default::default() }
    }

    /// Takes a flight on. It is flown by this call or a later one.
    #[inline(always)]
    pub fn enlist(
        &mut self,
        flight: Flight,
        (transform, projectile): (&'a mut Transform, &'a mut Projectile),
        log: &mut Log,
    ) {
        while self.ready | self.engaged == u64::MAX {
            self.fly_round(log);
        }
        let seat = (self.ready | self.engaged).trailing_ones() as usize;
        self.ready |= 1 << seat;
        match self.pilots.get_mut(seat) {
            Some(pilot) => {
                (pilot.flight, pilot.transform, pilot.projectile) = (flight, transform, projectile)
            }
            None => {
                let (path, first) = Default::default();
                self.pilots.push(Pilot { flight, transform, projectile, path, first });
            }
        }
    }

    /// Flies every flight until it halts.
    pub fn finish(&mut self, log: &mut Log) {
        while self.ready | self.engaged != 0 {
            self.fly_round(log);
        }
    }

    #[inline(never)]
    fn fly_round(&mut self, log: &mut Log) {
        self.scout(log);
        self.sweep();
        let (sky, engaged) = (self.sky, std::mem::take(&mut self.engaged));
        let pilots = &mut self.pilots[..];
        // What each has met is a toss-up, so they are sorted by that before anything branches on it.
        let (mut struck, mut dynamic) = (0, 0);
        for seat in set_bits(engaged) {
            let first = &pilots[seat].first;
            let part = first.as_ref().map_or(0, |(strike, _)| strike.part);
            let kind = sky.scenery.bodies.parts.info[part as usize].kind;
            struck |= u64::from(first.is_some()) << seat;
            dynamic |= u64::from(kind == BodyKind::Dynamic) << seat;
        }
        for group in [engaged & !struck, struck & dynamic, struck & !dynamic] {
            for seat in set_bits(group) {
                let pilot = &mut pilots[seat];
                match pilot.flight.fly_leg(&pilot.path, pilot.first.take(), sky, log) {
                    Some(halt) => pilot.retire(halt, sky, log),
                    None => self.ready |= 1 << seat,
                }
            }
        }
        self.scout(log);
    }

    /// Lists the suspects on the next leg of each ready flight, and flies the legs that have none.
    #[inline(never)]
    fn scout(&mut self, log: &mut Log) {
        let (sky, pilots) = (self.sky, &mut self.pilots[..]);
        while self.ready != 0 {
            let (ready, mut clear, mut odd) = (std::mem::take(&mut self.ready), 0, 0);
            dispatch!(sky.tuning.level, simd => for seat in set_bits(ready) {
                let pilot = &mut pilots[seat];
                let Some(path) = pilot.flight.next_leg(sky.tuning) else {
                    pilot.retire(pilot.flight.final_halt(), sky, log);
                    continue;
                };
                pilot.path = path;
                match pilot.list_suspects(simd, seat as u32, &mut self.suspects, sky) {
                    Some(any) => {
                        self.engaged |= u64::from(any) << seat;
                        clear |= u64::from(!any) << seat;
                    }
                    None => odd |= 1 << seat,
                }
            });
            for seat in set_bits(clear) {
                let pilot = &mut pilots[seat];
                pilot.flight.fly_leg(&pilot.path, None, sky, log);
                if pilot.flight.is_over() {
                    pilot.retire(pilot.flight.final_halt(), sky, log);
                } else {
                    self.ready |= 1 << seat;
                }
            }
            for seat in set_bits(odd) {
                self.suspects.iter_mut().for_each(|list| list.retain(|suspect| suspect.seat != seat as u32));
                let halt = pilots[seat].flight.fly(sky, log);
                pilots[seat].retire(halt, sky, log);
            }
        }
    }

    /// Finds the first thing on each engaged flight's leg.
    #[inline(never)]
    fn sweep(&mut self) {
        let (sky, pilots) = (self.sky, &mut self.pilots[..]);
        let allowance = f64::from(sky.tuning.allowance);
        dispatch!(sky.tuning.level, simd => for list in &self.suspects {
            for suspects in list.chunks(LANES) {
                let mut paths = [Path::default(); LANES];
                for (path, suspect) in paths.iter_mut().zip(suspects) {
                    *path = pilots[suspect.seat as usize].path;
                    path.radius = skinned_radius(path, suspect.part, sky);
                }
                let sweeps = std::array::from_fn(#[inline(always)] |lane| {
                    let lane = lane.min(suspects.len() - 1);
                    let (_, piece, body) = sky.scenery.bodies.part(suspects[lane].part);
                    Sweep { piece, motion: &body.motion, path: &paths[lane] }
                });
                sweep_discs(simd, (&sweeps, suspects.len()), allowance, #[inline(always)] |lane, touch| {
                    let Suspect { seat, part } = suspects[lane];
                    keep_first(&mut pilots[seat as usize].first, (part, touch), &paths[lane], sky);
                });
            }
        });
        self.suspects.iter_mut().for_each(SmallVec::clear);
    }
}

impl Pilot<'_> {
    /// Says whether its leg has any suspect, or `None` if it must be flown alone: because the grid
    /// does not serve it, or because sensors or pierced parts must be kept track of.
    #[inline(always)]
    fn list_suspects<S: Simd>(
        &self,
        simd: S,
        seat: u32,
        suspects: &mut [SmallVec<[Suspect; 2 * SEATS]>; 2],
        sky: &Sky<Battlefield>,
    ) -> Option<bool> {
        let (Self { flight, path, .. }, bodies) = (self, sky.scenery.bodies);
        let (from, to) = (path.from.as_vec2(), (path.from + path.travel).as_vec2());
        let cell = sky.scenery.lattice.cell(from, to, flight.radius + sky.tuning.allowance)?;
        let (mut any, mut simple) = (false, flight.passing.is_empty());
        let listed = cell.all_but(
            simd,
            flight.leaving,
            #[inline(always)]
            |id| {
                if flight.meets(id, None, sky) {
                    let (part, piece, body) = bodies.part(id);
                    prefetch(piece, 1);
                    prefetch(body, 1);
                    (any, simple) = (true, simple & (part.role != Role::Sensor));
                    suspects[usize::from(part.kind != BodyKind::Static)].push(Suspect { seat, part: id });
                }
            },
        );
        (listed & simple).then_some(any)
    }

    #[inline(always)]
    fn retire(&mut self, halt: Halt, sky: &Sky<Battlefield>, log: &mut Log) {
        if let Halt::Waiting(strike) = halt {
            log.waits.push(sky.scenery.bodies.parts.info[strike.part as usize].body);
            let flight = Flight { passing: std::mem::take(&mut self.flight.passing), ..self.flight };
            log.pending.push(Pending { flight, strike: Some(strike) });
        } else {
            self.flight.finish(halt, self.transform, self.projectile, sky.tuning.dt, log);
        }
    }
}
