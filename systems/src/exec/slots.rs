//! Sets of slots. Parallel loops over one rely on each member being there once.

use serde::{Deserialize, Serialize};

/// No slot.
pub const NONE: u32 = u32::MAX;

/// A number for some of the small integers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sparse(Vec<u32>);

impl Sparse {
    #[inline]
    pub fn get(&self, key: u32) -> u32 {
        self.reader()(key)
    }

    /// [`get`](Self::get) for a loop, which then need not find the list again in each turn.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(u32) -> u32 + Copy {
        let values = &self.0[..];
        move |key| values.get(key as usize).copied().unwrap_or(NONE)
    }

    /// Starts to load a key's number.
    #[inline]
    pub fn prefetch(&self, key: u32) {
        limpet2d_collision::prefetch(self.0.as_ptr().wrapping_add(key as usize), 1);
    }

    /// How many keys have a number.
    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&value| value != NONE).count()
    }

    #[inline]
    pub fn set(&mut self, key: u32, value: u32) {
        if self.0.len() <= key as usize {
            self.0.resize(key as usize + 1, NONE);
        }
        self.0[key as usize] = value;
    }
}

/// A set of slots that can be walked without gaps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "(Vec<u32>, Sparse)", into = "(Vec<u32>, Sparse)")]
pub struct SlotSet {
    members: Vec<u32>,
    place: Sparse,
}

impl From<SlotSet> for (Vec<u32>, Sparse) {
    fn from(set: SlotSet) -> Self {
        (set.members, set.place)
    }
}

/// Parallel loops rely on each member being there once, so a file is not trusted on that.
impl TryFrom<(Vec<u32>, Sparse)> for SlotSet {
    type Error = &'static str;

    fn try_from((members, place): (Vec<u32>, Sparse)) -> Result<Self, Self::Error> {
        let listed = members.iter().zip(0..).all(|(&slot, index)| place.get(slot) == index);
        let complete = place.count() == members.len();
        if listed && complete {
            Ok(Self { members, place })
        } else {
            Err("a set of slots is inconsistent")
        }
    }
}

impl SlotSet {
    /// Each member once.
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.place.get(slot) != NONE
    }

    /// [`contains`](Self::contains) for a loop.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(u32) -> bool + Copy {
        let place = self.place.reader();
        move |slot| place(slot) != NONE
    }

    /// New members go to the end.
    #[inline]
    pub fn insert(&mut self, slot: u32) {
        if !self.contains(slot) {
            self.place.set(slot, self.members.len() as u32);
            self.members.push(slot);
        }
    }

    pub fn remove(&mut self, slot: u32) {
        let place = self.place.get(slot);
        if place != NONE {
            self.members.swap_remove(place as usize);
            if let Some(&moved) = self.members.get(place as usize) {
                self.place.set(moved, place);
            }
            self.place.set(slot, NONE);
        }
    }

    pub fn clear(&mut self) {
        self.members.drain(..).for_each(|slot| self.place.set(slot, NONE));
    }
}
