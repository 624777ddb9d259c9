//! A hash of the durable state, to compare runs by.

use hecs::World;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::durable::Durable;
use super::registry::Registry;

/// A sum of hashes, so that the order in which things are stored does not matter.
#[derive(Default)]
pub struct Digest {
    sum: u64,
    bytes: Vec<u8>,
}

impl Digest {
    /// Adds one of our records.
    pub fn add(&mut self, name: &str, record: &impl Serialize) {
        self.add_with(name, |bytes| postcard::to_io(record, bytes).is_ok());
    }

    /// Adds a value of any type. One that fails to serialise counts as far as it got.
    pub fn add_any(&mut self, name: &str, value: &impl Serialize) {
        self.add_with(name, |bytes| rmp_serde::encode::write(bytes, value).is_ok());
    }

    fn add_with(&mut self, name: &str, write: impl FnOnce(&mut Vec<u8>) -> bool) {
        self.bytes.clear();
        self.bytes.extend_from_slice(name.as_bytes());
        let whole = write(&mut self.bytes);
        self.bytes.push(whole.into());
        self.sum = self.sum.wrapping_add(xxh3_64(&self.bytes));
    }
}

pub fn hash(world: &World, durable: &Durable, registry: &Registry) -> u64 {
    let mut digest = Digest::default();
    registry.hashed.iter().for_each(|(_, name, add_all)| add_all(world, name, &mut digest));

    // Faults are only reports, and whatever has `disturbed` a sleeper shows in the components.
    let Durable {
        settings,
        mechanics,
        steps,
        clock,
        bodies,
        contacts,
        sensed,
        joints,
        ropes,
        riders,
        serial,
        passages,
        blasts,
        cuts,
        disturbed: _,
        faults: _,
        flaws: _,
    } = durable;
    digest.add("simulation", &(settings, mechanics, steps, clock, serial, blasts, cuts));
    // A body that has only been taken in adds nothing to its components.
    bodies
        .iter()
        .filter(|body| body.asleep || body.still_time > 0.0)
        .for_each(|body| digest.add("body", body));
    contacts.iter().for_each(|contact| digest.add("contact", contact));
    sensed.iter().for_each(|pair| digest.add("sensed", pair));
    joints.iter().for_each(|joint| digest.add("joint", joint));
    ropes.iter().for_each(|rope| digest.add("rope", rope));
    riders.iter().for_each(|rider| digest.add("rider", rider));
    passages.iter().for_each(|passage| digest.add("passage", passage));
    digest.sum
}
