//! What is inside which sensor.

use std::collections::BTreeMap;

use hecs::Entity;
use limpet2d_collision::{Sweep, collide, time_of_impact};
use limpet2d_core::math::Pose;
use serde::{Deserialize, Serialize};

use super::ContactScratch;
use super::pairs::can_pair;
use crate::engine::bodies::{Bodies, Role};
use crate::engine::events::{Events, SensorEvent, ShapePoint};
use crate::engine::tuning::Tuning;
use crate::exec::Executor;

/// A sensor part and a solid one whose padded boxes overlap.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SensorPair {
    parts: [u32; 2],
    entities: [Entity; 2],
    inside: bool,
    /// The pose of the visitor's body in the frame of the sensor's when they were last tested.
    seen_at: Option<Pose>,
}

/// A pair whose parts began or ceased to overlap, or both.
pub struct Crossing {
    entities: [Entity; 2],
    shape: ShapePoint,
    entered: bool,
    left: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sensors {
    pairs: Vec<SensorPair>,
    /// For each sensor's body and each entity inside it, how many pairs of parts overlap.
    inside: BTreeMap<(u64, u64), u32>,
    /// Overlaps that are counted without a pair: of a body that changed course in the last step, or of a
    /// rebuilt state. They end in the next step, unless others go on.
    lapsed: Vec<([Entity; 2], ShapePoint)>,
}

impl Sensors {
    pub(super) fn add_pair(&mut self, parts: [u32; 2], bodies: &Bodies) {
        let entities = parts.map(|id| bodies.parts.info[id as usize].entity);
        self.pairs.push(SensorPair { parts, entities, inside: false, seen_at: None });
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.pairs.iter().map(|pair| pair.parts)
    }

    pub fn contents(&self, sensor: Entity) -> impl Iterator<Item = Entity> {
        let sensor = sensor.to_bits().get();
        self.inside
            .range((sensor, 0)..=(sensor, u64::MAX))
            .filter_map(|(key, _)| Entity::from_bits(key.1))
    }

    /// Each sensor's body with each body inside it, once for each pair of parts.
    pub fn overlaps(&self) -> impl Iterator<Item = [Entity; 2]> {
        self.pairs
            .iter()
            .filter(|pair| pair.inside)
            .map(|pair| pair.entities)
            .chain(self.lapsed.iter().map(|lapsed| lapsed.0))
    }

    /// Takes over the `overlaps` of a state that is being rebuilt, once the pairs have been found.
    pub fn resume(&mut self, overlaps: &[[Entity; 2]], bodies: &Bodies, tuning: &Tuning) {
        self.lapsed.extend(overlaps.iter().map(|&pair| (pair, ShapePoint::default())));
        self.lapsed.sort_unstable_by_key(|lapsed| lapsed.0);
        for pair in &mut self.pairs {
            let [(_, sensor, a), (_, visitor, b)] = pair.parts.map(|id| bodies.part(id));
            let first = self.lapsed.partition_point(|lapsed| lapsed.0 < pair.entities);
            for (_, shape) in
                self.lapsed[first..].iter_mut().take_while(|lapsed| lapsed.0 == pair.entities)
            {
                pair.inside =
                    collide(sensor, visitor, a.pose.relative(b.pose), tuning.touch).count > 0;
                *shape = if pair.inside { place_of(pair.parts, bodies) } else { *shape };
            }
        }
        self.overlaps().collect::<Vec<_>>().into_iter().for_each(|pair| _ = self.count(pair, true));
    }

    /// Panics unless the counts are those of the pairs, and of the projectiles' `passages`.
    pub fn validate(&self, passages: impl Iterator<Item = [Entity; 2]>) {
        let mut counted = Self::default();
        self.overlaps().chain(passages).for_each(|pair| _ = counted.count(pair, true));
        assert_eq!(counted.inside, self.inside);
    }

    /// Counts one overlap more or fewer, and says whether it is the first or the last.
    pub fn count(&mut self, [sensor, entity]: [Entity; 2], entered: bool) -> bool {
        let key = (sensor.to_bits().get(), entity.to_bits().get());
        let count = self.inside.entry(key).or_default();
        let before = *count;
        *count = if entered { before + 1 } else { before.saturating_sub(1) };
        let empty = *count == 0;
        if empty {
            self.inside.remove(&key);
        }
        (before == 0) != empty
    }

    /// [Counts](Self::count) an overlap, and reports the first and the last.
    pub fn cross(
        &mut self,
        [sensor, entity]: [Entity; 2],
        shape: ShapePoint,
        entered: bool,
        events: &mut Events,
    ) {
        if self.count([sensor, entity], entered) {
            events.sensors.push(SensorEvent { entered, sensor, entity, shape });
        }
    }

    /// Tests each pair over the motion that its bodies have just made.
    pub fn update(
        &mut self,
        exec: &Executor,
        bodies: &Bodies,
        tuning: &Tuning,
        events: &mut Events,
        scratch: &mut ContactScratch,
    ) {
        scratch.crossings.clear();
        exec.chunks_into((&mut self.pairs, 256), &mut scratch.crossings, |_, pairs, crossings| {
            crossings.extend(pairs.iter_mut().filter_map(|pair| pair.update(bodies, tuning)));
        });
        // Entries come first, so that passing from one part to the next is no event.
        let old = self.lapsed.len();
        self.enter_along_routes(bodies, tuning, events);
        for entering in [true, false] {
            for crossing in scratch.crossings.iter().flatten() {
                if if entering { crossing.entered } else { crossing.left } {
                    self.cross(crossing.entities, crossing.shape, entering, events);
                }
            }
        }
        for index in 0..old {
            let (pair, shape) = self.lapsed[index];
            self.cross(pair, shape, false, events);
        }
        self.lapsed.drain(..old);
        self.pairs.retain(|pair| pair.is_near(bodies));
    }

    /// Counts what the bodies that changed course came to on their legs, for which no pair was made.
    fn enter_along_routes(&mut self, bodies: &Bodies, tuning: &Tuning, events: &mut Events) {
        let parts = &bodies.parts;
        let routes = bodies.routes.iter().take_while(|_| parts.sensors > 0);
        for (slot, &id) in routes.flat_map(|(slot, _)| {
            bodies.records[slot as usize].parts.iter().map(move |id| (slot, id))
        }) {
            let (part, mut found) =
                (&parts.info[id as usize], parts.overlapping(&parts.bounds[id as usize].swept));
            found.sort_unstable();
            for other_id in found {
                let (other, piece, _) = bodies.part(other_id);
                let enters = || {
                    bodies.legs(slot).any(|own| {
                        bodies.legs(other.body).any(|leg| {
                            let (since, until) =
                                (own.since.max(leg.since), own.until.min(leg.until));
                            let sweep = Sweep::new(
                                (piece, &leg.motion),
                                (&parts.pieces[id as usize], &own.motion),
                            );
                            let touch = sweep.reach(since, 0.0, tuning.touch);
                            touch.is_some_and(|touch| since < touch.time && touch.time <= until)
                        })
                    })
                };
                let ids = if part.role == Role::Sensor { [id, other_id] } else { [other_id, id] };
                let [sensor, visitor] = ids.map(|id| &parts.info[id as usize]);
                if sensor.role == Role::Sensor && can_pair(sensor, visitor) && enters() {
                    let (pair, shape) = ([sensor.entity, visitor.entity], place_of(ids, bodies));
                    self.lapsed.push((pair, shape));
                    self.cross(pair, shape, true, events);
                }
            }
        }
    }
}

/// The point of a sensor's part that is nearest to the middle of a visitor's.
fn place_of([sensor, visitor]: [u32; 2], bodies: &Bodies) -> ShapePoint {
    let (_, piece, body) = bodies.part(visitor);
    bodies.nearest_on(sensor, body.pose.apply(piece.centroid))
}

impl SensorPair {
    fn is_near(&self, bodies: &Bodies) -> bool {
        bodies.parts.are_paired(self.parts)
    }

    fn update(&mut self, bodies: &Bodies, tuning: &Tuning) -> Option<Crossing> {
        let ((_, sensor, a), (_, visitor, b)) =
            (bodies.part(self.parts[0]), bodies.part(self.parts[1]));
        let (was_inside, near) = (self.inside, self.is_near(bodies));
        let relative = a.pose.relative(b.pose);
        if self.seen_at.replace(relative) == Some(relative) && near {
            return None;
        }
        let reach = if was_inside { tuning.touch } else { 0.0 };
        self.inside = near && collide(sensor, visitor, relative, reach).count > 0;
        let is_straight =
            |id: &u32| bodies.routes.legs(bodies.parts.owners[*id as usize]).is_empty();
        let passed = near && !was_inside && !self.inside && self.parts.iter().all(is_straight) && {
            let [bounds_a, bounds_b] = self.parts.map(|id| &bodies.parts.bounds[id as usize].swept);
            let sweep = || time_of_impact((sensor, &a.motion), (visitor, &b.motion), tuning.touch);
            // A part that only starts or ends within the sweep's tolerance has not been inside.
            bounds_a.overlaps(bounds_b)
                && collide(sensor, visitor, relative, tuning.touch).count == 0
                && sweep().is_some_and(|impact| {
                    impact.time > 0.0 && impact.manifold.distance <= tuning.touch
                })
        };
        let (entered, left) =
            (passed || self.inside && !was_inside, passed || was_inside && !self.inside);
        (entered || left).then(|| Crossing {
            entities: self.entities,
            shape: place_of(self.parts, bodies),
            entered,
            left,
        })
    }
}
