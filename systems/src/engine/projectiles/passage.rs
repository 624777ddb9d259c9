//! The sensors, and the pierced parts, that a projectile is inside.

use glam::DVec2;
use hecs::Entity;
use limpet2d_collision::Path;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::flight::{Flight, FlightContext};
use super::scenery::Scenery;
use super::{Log, Note};
use crate::engine::bodies::{Bodies, Role};
use crate::engine::events::ShapePoint;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub entity: Entity,
    pub part: u32,
    pub sensor: bool,
}

pub type Passages = SmallVec<[Passage; 1]>;

impl Passage {
    /// The middle of its part, if that is known.
    pub fn middle(&self, bodies: &Bodies) -> ShapePoint {
        let piece = bodies.parts.pieces.get(self.part as usize);
        piece.map(|piece| bodies.parts.shape_point(self.part, piece.centroid)).unwrap_or_default()
    }

    /// The note that a projectile has entered or left its sensor, at a position and a share of the step.
    fn crossing<S: Scenery>(
        &self,
        entity: Entity,
        (position, time): (DVec2, f64),
        entered: bool,
        context: &FlightContext<S>,
    ) -> Note {
        let local = context.scenery.motion(self.part).localize_at(position.as_vec2(), time as f32);
        let shape =
            context.scenery.shape_point(self.part, context.scenery.part(self.part).1.clamp(local));
        Note::Crossed { sensor: self.entity, entity, shape, entered }
    }
}

impl Flight {
    /// Enters the sensors that it meets in the first `flown` of `path`, and leaves what it is then
    /// clear of. `met` holds the share of the path before each.
    #[cold]
    pub fn pass_sensors<S: Scenery>(
        &mut self,
        path: &Path,
        flown: f64,
        met: &mut [(f64, u32)],
        context: &FlightContext<S>,
        log: &mut Log,
    ) {
        met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let at = |along: f64| (path.from + path.travel * along, path.start + path.span * along);
        for (index, &(along, part)) in met.iter().enumerate().take_while(|(_, met)| met.0 <= flown)
        {
            if index == 0 || met[index - 1].1 != part {
                self.enter(part, at(along).0, at(along).1, context, log);
            }
        }
        self.leave_cleared(at(flown).0, at(flown).1, context, log);
    }

    /// Says whether it was not already inside that body, through another part.
    pub fn enter<S: Scenery>(
        &mut self,
        id: u32,
        position: DVec2,
        time: f64,
        context: &FlightContext<S>,
        log: &mut Log,
    ) -> bool {
        self.leave_cleared(position, time, context, log);
        let part = context.scenery.part(id).0;
        let passage = Passage { entity: part.entity, part: id, sensor: part.role == Role::Sensor };
        let first = !self
            .passing
            .iter()
            .any(|other| (other.entity, other.sensor) == (passage.entity, passage.sensor));
        self.passing.push(passage);
        if passage.sensor {
            log.notes.push(passage.crossing(self.entity, (position, time), true, context));
        }
        first
    }

    fn leave_cleared<S: Scenery>(
        &mut self,
        position: DVec2,
        time: f64,
        context: &FlightContext<S>,
        log: &mut Log,
    ) {
        let reach = f64::from(self.radius + context.tuning.allowance);
        let entity = self.entity;
        self.passing.retain(|passage| {
            let (part, piece) = context.scenery.part(passage.part);
            let stays = part.entity == passage.entity
                && part.role != Role::Retired
                && (part.role == Role::Sensor) == passage.sensor
                && piece
                    .nearest_at(context.scenery.motion(passage.part).pose_at(time as f32), position)
                    .distance
                    <= reach;
            if !stays && passage.sensor {
                log.notes.push(passage.crossing(entity, (position, time), false, context));
            }
            stays
        });
    }

    /// Leaves everything, as it does when it stops flying.
    pub fn leave_all<S: Scenery>(&mut self, context: &FlightContext<S>, log: &mut Log) {
        for passage in self.passing.drain(..).filter(|passage| passage.sensor) {
            log.notes.push(passage.crossing(
                self.entity,
                (self.position, self.time),
                false,
                context,
            ));
        }
    }
}
