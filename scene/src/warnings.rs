//! Gathers warnings, so that a fault repeated a million times takes one line.

use crate::error::printable;

const MAX_CAUSES: usize = 100;

struct Warning {
    /// Where it was first seen.
    place: String,
    cause: String,
    count: usize,
}

#[derive(Default)]
pub struct Warnings {
    listed: Vec<Warning>,
    unlisted: usize,
}

impl Warnings {
    pub fn add(&mut self, place: &str, cause: &str) {
        if let Some(known) = self.listed.iter_mut().find(|known| known.cause == cause) {
            known.count += 1;
        } else if self.listed.len() < MAX_CAUSES {
            self.listed.push(Warning { place: place.into(), cause: cause.into(), count: 1 });
        } else {
            self.unlisted += 1;
        }
    }

    /// Lists a warning that sums up others, however many those are.
    pub fn insist(&mut self, place: &str, cause: &str) {
        self.listed.push(Warning { place: place.into(), cause: cause.into(), count: 1 });
    }

    pub fn into_lines(self) -> Vec<String> {
        let lines = self.listed.into_iter().map(|Warning { place, cause, count }| {
            let colon = if place.is_empty() { "" } else { ": " };
            let more = if count > 1 { format!(" (and {} more)", count - 1) } else { String::new() };
            printable(&format!("{place}{colon}{cause}{more}"))
        });
        let rest = (self.unlisted > 0).then(|| format!("and {} other warnings", self.unlisted));
        lines.chain(rest).collect()
    }
}
