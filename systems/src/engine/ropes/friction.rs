//! How friction shares a rope's tension among its spans.

use smallvec::SmallVec;

use super::Rope;
use super::inspect::are_rigid;
use crate::engine::bodies::Bodies;

/// The natural logarithm of the greatest ratio of two tensions, which keeps them within single precision.
const MAX_GRIP: f64 = 12.0;

impl Rope {
    /// The greatest ratio of the tensions of two spans, by the capstan law.
    pub fn grip(&self, from: usize, to: usize) -> f32 {
        let angle: f64 = (from + 1..=to).map(|index| self.path.bend_angle(index)).sum();
        libm::exp((f64::from(self.anchors.friction) * angle).min(MAX_GRIP)) as f32
    }

    /// That of each span. Nothing decides that of one that lies along a single body. Between two others
    /// it is interpolated by angle, and towards an end friction takes what it can.
    pub fn tensions(&self, bodies: &Bodies) -> SmallVec<[f32; 8]> {
        let (nodes, count) = (&self.path.nodes, self.path.nodes.len() - 1);
        let mut tensions = SmallVec::from_elem(self.tension, count);
        if self.anchors.friction == 0.0 {
            return tensions;
        }
        let lead = libm::log(self.lead.into());
        let bends =
            (0..count).map(|index| self.path.bend_angle(index) * f64::from(self.anchors.friction));
        let grips = Vec::from_iter(bends.scan(0.0, |sum, grip| {
            *sum += grip;
            Some(*sum)
        }));
        let free = Vec::from_iter(
            (0..count)
                .filter(|&index| !are_rigid(nodes[index].slot, nodes[index + 1].slot, bodies)),
        );
        let level = |index: usize| libm::log(nodes[index].share.into()) - lead;
        for (index, tension) in tensions.iter_mut().enumerate() {
            let next = free.partition_point(|&other| other < index);
            let way = |other: usize| (grips[index] - grips[other]).abs();
            *tension *= libm::exp(match (free[..next].last(), free.get(next)) {
                (Some(&a), Some(&b)) => {
                    level(b) + (level(a) - level(b)) * way(b) / (way(a) + way(b)).max(1e-12)
                }
                (None, Some(&b)) if self.anchors.reel < 0.0 => (level(b) + way(b)).min(0.0),
                (Some(&other), None) | (None, Some(&other)) => level(other) - way(other),
                (None, None) => 0.0,
            }) as f32;
        }
        tensions
    }
}
