//! Small containers keyed by slot or by entity.

use hecs::Entity;
use limpet2d_collision::lanes::LANES;
use limpet2d_collision::prefetch;

use serde::{Deserialize, Serialize};

pub use crate::exec::{NONE, SlotSet, Sparse};

/// A value for some entities, stored without gaps. It holds one generation of an id at a time, so
/// a despawned entity must be removed before its successor is inserted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table<T> {
    entities: Vec<Entity>,
    values: Vec<T>,
    place: Sparse,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entities: Vec::new(), values: Vec::new(), place: Sparse::default() }
    }
}

impl<T> Table<T> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    #[inline]
    pub fn index_of(&self, entity: Entity) -> Option<usize> {
        let place = self.place.get(entity.id()) as usize;
        (self.entities.get(place) == Some(&entity)).then_some(place)
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.index_of(entity).map(|index| &self.values[index])
    }

    /// As [`get`](Self::get), for a loop that goes through the entities mostly in the order that
    /// they were inserted. It starts to load the first `lines` of a later one's value.
    #[inline(always)]
    pub fn get_in_turn(&self, entity: Entity, lines: usize) -> Option<&T> {
        let value = self.get(entity)?;
        prefetch(std::ptr::from_ref(value).wrapping_add(16), lines);
        Some(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.entities.iter().copied().zip(&self.values)
    }

    /// Panics unless each entity is found where it is.
    pub fn validate(&self) {
        assert_eq!(self.entities.len(), self.values.len());
        assert_eq!(self.place.count(), self.len());
        self.entities
            .iter()
            .enumerate()
            .for_each(|(index, &entity)| assert_eq!(self.index_of(entity), Some(index)));
    }

    /// Starts to load what tells whether it holds an entity.
    #[inline]
    pub fn prefetch(&self, entity: Entity) {
        self.place.prefetch(entity.id());
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        self.index_of(entity).map(|index| &mut self.values[index])
    }

    pub fn insert(&mut self, entity: Entity, value: T) -> &mut T {
        let place = self.index_of(entity).map(|index| index as u32);
        if place.is_none() {
            debug_assert_eq!(
                self.place.get(entity.id()),
                NONE,
                "an older generation is still here"
            );
            self.place.set(entity.id(), self.values.len() as u32);
            self.entities.push(entity);
        }
        let place = occupy(&mut self.values, place, value);
        &mut self.values[place as usize]
    }

    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        let index = self.index_of(entity)?;
        self.entities.swap_remove(index);
        if let Some(moved) = self.entities.get(index) {
            self.place.set(moved.id(), index as u32);
        }
        self.place.set(entity.id(), NONE);
        Some(self.values.swap_remove(index))
    }
}

/// Four lists with room for `N` items each, a power of two, that are pushed to without a check.
pub struct Bins<T, const N: usize> {
    items: Box<[[T; N]; 4]>,
    /// Sixteen bits for each.
    lens: u64,
}

/// Pushes to [`Bins`]. It keeps their lengths in a register, so that no push waits for the last.
pub struct Filler<'a, T, const N: usize> {
    items: &'a mut [[T; N]; 4],
    lens: u64,
    home: &'a mut u64,
}

impl<T: Copy + Default, const N: usize> Default for Bins<T, N> {
    fn default() -> Self {
        Self { items: Box::new([[T::default(); N]; 4]), lens: 0 }
    }
}

impl<T: Copy, const N: usize> Bins<T, N> {
    #[inline(always)]
    pub fn fill(&mut self) -> Filler<'_, T, N> {
        Filler { items: &mut self.items, lens: self.lens, home: &mut self.lens }
    }

    #[inline(always)]
    pub fn items(&self, bin: usize) -> &[T] {
        &self.items[bin][..usize::from((self.lens >> (16 * bin)) as u16)]
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.lens = 0;
    }

    /// Moves one bin's items to the end of another.
    pub fn pour(&mut self, from: usize, to: usize) {
        for index in 0..self.items(from).len() {
            let item = self.items[from][index];
            self.fill().push(to, item);
        }
        self.lens &= !(0xFFFF << (16 * from));
    }

    /// A bin's items, eight at a time, with how many of each eight are not spare. Spares repeat the last.
    #[inline(always)]
    pub fn octets(&mut self, bin: usize) -> impl Iterator<Item = (&[T; LANES], usize)> {
        let (len, items) = (self.items(bin).len(), &mut self.items[bin]);
        let (last, end) = (items[len.wrapping_sub(1) % N], len.next_multiple_of(LANES));
        items[len..end].fill(last);
        let counts = (0..len).step_by(LANES).map(move |first| LANES.min(len - first));
        items[..end].as_chunks().0.iter().zip(counts)
    }
}

impl<T, const N: usize> Filler<'_, T, N> {
    #[inline(always)]
    pub fn push(&mut self, bin: usize, item: T) {
        let len = usize::from((self.lens >> (16 * bin)) as u16);
        debug_assert!(len < N);
        self.items[bin][len % N] = item;
        self.lens += 1 << (16 * bin);
    }
}

impl<T, const N: usize> Drop for Filler<'_, T, N> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.home = self.lens;
    }
}

/// Puts `value` in a free slot of `items`, or a new one, and returns which.
pub fn occupy<T>(items: &mut Vec<T>, free: Option<u32>, value: T) -> u32 {
    match free {
        Some(slot) => items[slot as usize] = value,
        None => items.push(value),
    }
    free.unwrap_or(items.len() as u32 - 1)
}

/// Moves the items to `keep` to the front, in order, and counts them. It has no branch on the answer.
#[inline(always)]
pub fn sift<T: Copy>(items: &mut [T], mut keep: impl FnMut(&mut T) -> bool) -> usize {
    let mut kept = 0;
    for index in 0..items.len() {
        let mut item = items[index];
        let wanted = keep(&mut item);
        items[kept] = item;
        kept += usize::from(wanted);
    }
    kept
}
