//! Remembers the resting parts round a rope, so that most steps need not search for them.
//!
//! It only rules parts out, so nothing but speed depends on when it is refreshed.

use glam::{DVec2, Vec2};
use limpet2d_collision::{Aabb, Found};
use smallvec::SmallVec;

use super::path::Span;
use crate::bodies::Parts;

/// With more parts than this, the tree finds those near a span sooner than a list does.
const MAX_PARTS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The area that was searched, and `Parts::resting_changes` at that time.
    searched: Option<(Aabb, u64)>,
    crowded: bool,
    /// Each with a circle round it.
    parts: SmallVec<[(u32, Vec2, f32); 3]>,
}

impl Surroundings {
    /// Makes sure that it covers `bounds`, and says whether it can be used.
    #[inline]
    pub fn cover(&mut self, bounds: &Aabb, parts: &Parts) -> bool {
        if !self.searched.is_some_and(|(area, changes)| {
            changes == parts.resting_changes && area.contains(bounds)
        }) {
            let (area, mut found) = (bounds.grown(bounds.girth() * 0.3), Found::new());
            parts.resting.overlapping(&area, &mut found);
            (self.searched, self.crowded) =
                (Some((area, parts.resting_changes)), found.len() > MAX_PARTS);
            self.parts.clear();
            self.parts.extend(found.iter().take_while(|_| !self.crowded).map(|&id| {
                let padded = parts.bounds[id as usize].padded;
                (id, padded.center(), padded.size().length() / 2.0)
            }));
        }
        !self.crowded
    }

    /// Appends the parts that may meet a span, given where it starts and how it runs at two moments.
    #[inline]
    pub fn near(&self, moments: [(DVec2, Span); 2], margin: f64, found: &mut Found) {
        for &(id, center, radius) in &self.parts {
            let [first, last] =
                moments.map(|(start, span)| span.direction.perp_dot(center.as_dvec2() - start));
            let reach = f64::from(radius) + margin;
            if (first.min(last) <= reach) & (first.max(last) >= -reach) {
                found.push(id);
            }
        }
    }
}
