//! All that is outside the world: the settings, and what later steps depend on.

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::common::{Entity, Mass, PartId, Slot, Table, Vec2};
use super::components::Transform;
use super::contacts::Contacts;
use super::links::{Joints, Ropes};

#[derive(Deserialize)]
pub struct Engine {
    pub settings: Settings,
    pub mechanics: Mechanics,
    pub state: State,
    pub faults: Faults,
}

#[derive(Deserialize, Serialize)]
pub struct Settings {
    pub gravity: Vec2,
    pub hz: f32,
    pub substeps: u32,
    pub sleep: bool,
    pub length_unit: f32,
    pub max_speed: f32,
    /// The writer's. A simulation that loads the file keeps its own.
    pub simd: SimdLevel,
}

#[derive(Deserialize, Serialize)]
pub enum SimdLevel {
    Best,
    Baseline,
    Sse4,
    Avx2,
}

/// Which are switched on.
#[derive(Deserialize, Serialize)]
pub struct Mechanics {
    pub projectiles: bool,
    pub mines: bool,
    pub ropes: bool,
    pub emitters: bool,
}

#[derive(Deserialize)]
pub struct Faults {
    /// The entity and the field of each fault that has been reported and still stands, sorted.
    pub standing: Vec<(Entity, String)>,
}

#[derive(Deserialize)]
pub struct State {
    pub steps: u64,
    pub clock: f64,
    pub bodies: Bodies,
    pub contacts: Contacts,
    pub joints: Joints,
    pub ropes: Ropes,
    pub riders: Riders,
    /// For each projectile, the sensors and pierced parts that it is inside.
    pub passages: Table<Vec<Passage>>,
    pub mines: Mines,
}

#[derive(Deserialize)]
pub struct Riders {
    /// Stuck projectiles and mines.
    pub table: Table<Rider>,
    /// Those whose host is dynamic, or has their casing.
    pub felt: Table<()>,
}

#[derive(Deserialize)]
pub struct Rider {
    pub host: Entity,
    /// The host's, unless the mirror there has another entity: the host is then gone.
    pub slot: Slot,
    pub local: Transform,
    /// In the host's frame.
    pub mass: Mass,
    /// It has given its host parts.
    pub cased: bool,
}

#[derive(Deserialize)]
pub struct Passage {
    /// That of the part when it was entered.
    pub entity: Entity,
    pub part: PartId,
    pub sensor: bool,
}

#[derive(Deserialize)]
pub struct Mines {
    /// Blasts that the user has asked for, and that have yet to go off.
    pub ordered: Vec<Blast>,
    /// Mines that go off in this step. Empty between steps.
    pub due: Vec<Entity>,
}

#[derive(Deserialize, Serialize)]
pub struct Blast {
    pub center: Vec2,
    pub radius: f32,
    pub impulse: f32,
    pub occlusion: bool,
}
