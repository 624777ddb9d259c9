//! One task's share of the items that a set of slots picks out.

#![allow(unsafe_code)]

use fearless_simd::{Simd, prelude::*, u32x8};
use limpet2d_collision::lanes::LANES;
use limpet2d_collision::{each_lane, prefetch};

use super::Shared;

/// Each item is handed out once.
pub struct Members<'a, T> {
    slots: &'a [u32],
    items: Shared<'a, T>,
}

/// Up to eight items, one for each lane. Spare lanes repeat the last.
pub struct Octet<'a, T> {
    slots: [u32; LANES],
    count: usize,
    items: Shared<'a, T>,
}

/// The item at each of eight indices, which are checked against the bounds all at once.
#[inline(always)]
pub fn pick<S: Simd, T>(items: &[T], indices: u32x8<S>) -> [&T; LANES] {
    assert!(indices.simd_lt(u32::try_from(items.len()).unwrap_or(u32::MAX)).all_true());
    // Through memory, which is quicker than taking them out of the register one by one.
    let indices = indices.to_array();
    let indices = std::hint::black_box(&indices);
    // SAFETY: each index has just been checked.
    each_lane!(|lane| unsafe { items.get_unchecked(indices[lane] as usize) })
}

impl<'a, T: Sync> Members<'a, T> {
    /// # Safety
    /// No slot may appear twice, and nothing else may use those items.
    pub(super) unsafe fn new(slots: &'a [u32], items: Shared<'a, T>) -> Self {
        let len = u32::try_from(items.len()).unwrap_or(u32::MAX);
        assert!(slots.iter().fold(0, |beyond, &slot| beyond | u32::from(slot >= len)) == 0);
        Self { slots, items }
    }

    /// The slots of the octet after the next.
    #[inline(always)]
    pub fn ahead(&self) -> &'a [u32] {
        self.slots.get(LANES..2 * LANES).unwrap_or_default()
    }

    #[inline(always)]
    pub fn next_octet(&mut self) -> Option<Octet<'a, T>> {
        let count = self.slots.len().min(LANES);
        let slots = match self.slots.first_chunk() {
            Some(slots) => *slots,
            None if count == 0 => return None,
            None => std::array::from_fn(|lane| self.slots[lane.min(count - 1)]),
        };
        self.slots = &self.slots[count..];
        if let Some(ahead) = self.ahead().first_chunk::<LANES>() {
            each_lane!(|lane| prefetch(
                self.items.address(ahead[lane] as usize),
                size_of::<T>().div_ceil(64)
            ));
        }
        Some(Octet { slots, count, items: self.items })
    }
}

impl<'a, T> Iterator for Members<'a, T> {
    type Item = (u32, &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let slot = *self.slots.split_off_first()?;
        if let Some(&ahead) = self.slots.get(2 * LANES) {
            prefetch(self.items.address(ahead as usize), size_of::<T>().div_ceil(64));
        }
        // SAFETY: the slot is in bounds and is handed out only now; see `new`.
        Some((slot, unsafe { self.items.get_unchecked(slot as usize) }))
    }
}

impl<T: Sync> Octet<'_, T> {
    #[inline(always)]
    pub fn slots(&self) -> [u32; LANES] {
        self.slots
    }

    /// A bit for each lane that is not spare.
    #[inline(always)]
    pub fn used(&self) -> u64 {
        (1 << self.count) - 1
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> &T {
        // SAFETY: the slot is in bounds, and only this octet has it; see `Members::new`.
        unsafe { self.items.read_unchecked(self.slots[lane % LANES] as usize) }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, lane: usize) -> &mut T {
        // SAFETY: as above, and the borrow of `self` keeps it from being handed out twice.
        unsafe { self.items.get_unchecked(self.slots[lane % LANES] as usize) }
    }
}
