//! Projectiles that meet each other, or a shootable mine in flight.
//!
//! Their flights are tried out, the earliest meetings are picked, and each real flight is then cut
//! short at its meeting.

use glam::DVec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, Found, Label, Sieve, Tree};
use rustc_hash::FxHashMap;

use super::flight::{Flight, FlightContext};
use super::scenery::Scenery;
use super::{Leg, Log};
use crate::engine::events::{Events, Hit, Intercept, ShapePoint};
use crate::exec::{Executor, Pages};
use limpet2d_core::SpentCause;

/// The kinds of leg in the tree.
const INTERCEPTOR: u32 = 1;
const MINE: u32 = 2;

#[derive(Clone, Copy, Debug)]
struct Meeting {
    time: f64,
    /// Indices of flights. If one is a mine, it is the second.
    flights: [u32; 2],
    centers: [DVec2; 2],
}

#[derive(Default)]
pub struct Interceptor {
    trials: Pages<Log>,
    /// Each with its flight.
    legs: Vec<(u32, Leg)>,
    /// Indices of the legs that can be met.
    targets: Vec<u32>,
    tree: Option<Tree>,
    /// A number for each owner of an interceptor.
    owners: FxHashMap<Entity, u32>,
    found: Pages<Vec<Meeting>>,
    meetings: Vec<Meeting>,
    /// On shootable mines. Each is its projectile's last.
    pub hits: Vec<Hit>,
}

impl Interceptor {
    /// Ends the flights that meet.
    pub fn cut_short<S: Scenery + Sync>(
        &mut self,
        exec: &Executor,
        flights: &mut [Flight],
        context: &FlightContext<S>,
        events: &mut Events,
    ) {
        if flights.is_empty() {
            return;
        }
        self.trials.clear();
        exec.ranges_into((flights.len(), 64), &mut self.trials, |range, log| {
            log.is_trial = true;
            for index in range {
                flights[index].clone().fly(context, log);
                log.leg_owners.resize(log.legs.len(), index as u32);
            }
        });
        self.legs.clear();
        self.legs.extend(
            self.trials
                .iter()
                .flat_map(|log| log.leg_owners.iter().copied().zip(log.legs.iter().copied())),
        );
        self.find_meetings(exec, flights, context);

        for &Meeting { time, flights: pair, centers } in &self.meetings {
            let Ok([a, b]) = flights.get_disjoint_mut(pair.map(|index| index as usize)) else {
                continue;
            };

            if a.met || b.met {
                continue;
            }
            let normal = (centers[0] - centers[1]).normalize_or(DVec2::X);
            let point = (centers[1] + normal * f64::from(b.radius)).as_vec2();
            let clock = context.clock + time * f64::from(context.tuning.dt);
            if b.shootable {
                let (normal, impulse) = (normal.as_vec2(), a.velocity.as_vec2() * a.mass);
                self.hits.push(Hit {
                    projectile: a.entity,
                    body: b.entity,
                    point,
                    normal,
                    impulse,
                    time: clock,
                    shape: ShapePoint { local: normal * b.radius, ..ShapePoint::default() },
                });
            } else {
                events.intercepts.push(Intercept { a: a.entity, b: b.entity, point, time: clock });
            }
            let cause = if b.shootable { SpentCause::Hit } else { SpentCause::Intercepted };
            for flight in [a, b] {
                (flight.end, flight.fate, flight.met) = (time, Some(cause), true);
            }
        }
    }

    fn find_meetings<S>(
        &mut self,
        exec: &Executor,
        flights: &[Flight],
        context: &FlightContext<S>,
    ) {
        let (legs, targets) = (&self.legs, &mut self.targets);
        let flight = |leg: u32| &flights[legs[leg as usize].0 as usize];
        let bounds = |index: u32| {
            let leg = &legs[index as usize].1;
            let bounds = Aabb::between(leg.from.as_vec2(), (leg.from + leg.travel).as_vec2());
            bounds.grown(flight(index).radius + bounds.rounding())
        };
        targets.clear();
        targets.extend(
            (0..legs.len() as u32).filter(|&leg| flight(leg).intercepts || flight(leg).shootable),
        );
        let tree = self.tree.get_or_insert_with(|| Tree::new(context.tuning.level));
        let owners = &mut self.owners;
        owners.clear();
        tree.refill_labelled(targets.iter().map(|&leg| {
            let (&Flight { shootable, owner, filter, .. }, next) =
                (flight(leg), owners.len() as u32);
            let owner = owner
                .filter(|_| !shootable)
                .map_or(u32::MAX, |owner| *owners.entry(owner).or_insert(next));
            (
                bounds(leg),
                Label {
                    layers: filter.layers,
                    kinds: if shootable { MINE } else { INTERCEPTOR },
                    owner,
                },
            )
        }));
        let sieve = |own: &Flight| Sieve {
            mask: Some(own.filter.mask),
            kinds: (INTERCEPTOR * u32::from(own.intercepts && !own.shootable))
                | (MINE * u32::from(!own.is_mine)),
            not_of: own.owner.and_then(|owner| owners.get(&owner).copied()),
        };

        exec.ranges_into((legs.len(), 128), &mut self.found, |range, meetings| {
            let mut found = Found::new();
            for own in range.map(|leg| leg as u32) {
                tree.matching(&bounds(own), sieve(flight(own)), &mut found);
                for other in found.drain(..).map(|target| targets[target as usize]) {
                    let pair = [legs[own as usize], legs[other as usize]];
                    let reach = f64::from(flight(own).radius + flight(other).radius);
                    if can_meet(flight(own), flight(other), pair[0].0 < pair[1].0)
                        && let Some(time) = meeting_time(&pair[0].1, &pair[1].1, reach)
                    {
                        meetings.push(Meeting {
                            time,
                            flights: pair.map(|leg| leg.0),
                            centers: pair.map(|leg| leg.1.at(time)),
                        });
                    }
                }
            }
        });
        self.meetings.clear();
        self.meetings.extend(self.found.drain());
        self.meetings
            .sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.flights.cmp(&b.flights)));
    }
}

/// A mutual pair is found from both sides, and counts only `in_order`.
fn can_meet(a: &Flight, b: &Flight, in_order: bool) -> bool {
    let friends = a.owner.is_some() && a.owner == b.owner;
    let mutual = a.intercepts && b.intercepts && !a.shootable && !friends && in_order;
    a.filter.meets(b.filter) && if b.shootable { !a.is_mine } else { mutual }
}

impl Leg {
    fn pace(&self) -> DVec2 {
        if self.end > self.start { self.travel / (self.end - self.start) } else { DVec2::ZERO }
    }

    fn at(&self, time: f64) -> DVec2 {
        self.from + self.pace() * (time - self.start)
    }
}

/// When two discs, whose radii add up to `reach`, first touch while closing.
fn meeting_time(a: &Leg, b: &Leg, reach: f64) -> Option<f64> {
    let (start, end) = (a.start.max(b.start), a.end.min(b.end));
    let (apart, pace) = (b.at(start) - a.at(start), b.pace() - a.pace());
    let (closing, speed_squared) = (-apart.dot(pace), pace.length_squared());
    let miss = apart.perp_dot(pace);
    let spare = reach * reach * speed_squared - miss * miss;
    let wait = ((closing - spare.max(0.0).sqrt()) / speed_squared).max(0.0);
    (closing > 0.0 && spare >= 0.0 && start + wait <= end).then_some(start + wait)
}
