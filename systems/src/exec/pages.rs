//! Output of parallel tasks: each writes a page of its own, and pages are read in task order.

use std::ops::{Deref, DerefMut};

/// Keeps a value off its neighbours' cache lines.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct Padded<T>(T);

impl<T> Deref for Padded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Padded<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// A task's output, which keeps its memory from step to step.
pub trait Page: Default + Send {
    fn clear(&mut self);
}

impl<T: Send> Page for Vec<T> {
    fn clear(&mut self) {
        clear_with_room(self, 32);
    }
}

/// Empties a list, leaving room for half as much again and for at least `least` items, so that chance
/// alone does not make a later step allocate.
#[inline]
pub fn clear_with_room<T>(list: &mut Vec<T>, least: usize) {
    let used = list.len();
    list.clear();
    let slack = used / 4 + (2 * used).min(16);
    if list.capacity() < least.max(used + slack) {
        list.reserve_exact(least.max(used + 2 * slack));
    }
}

#[derive(Debug, Default)]
pub struct Pages<P> {
    pages: Vec<Padded<P>>,
    used: usize,
}

impl<P: Page> Pages<P> {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// Appends `count` pages, which the caller clears before use.
    pub fn open(&mut self, count: usize) -> &mut [Padded<P>] {
        self.used += count;
        if self.pages.len() < self.used {
            // The number of tasks wavers too, so some more are made ready.
            self.pages.resize_with(self.used + (self.used / 4).min(16), || {
                let mut page = Padded::<P>::default();
                page.clear();
                page
            });
        }
        &mut self.pages[self.used - count..self.used]
    }

    pub fn len(&self) -> usize {
        self.used
    }

    /// Appends an empty page.
    pub fn push(&mut self) -> &mut P {
        let page = &mut self.open(1)[0];
        page.clear();
        page
    }

    pub fn iter(&self) -> impl Iterator<Item = &P> + Clone {
        self.pages[..self.used].iter().map(|page| &page.0)
    }

    pub fn as_mut_slice(&mut self) -> &mut [Padded<P>] {
        &mut self.pages[..self.used]
    }

    /// The pages that it keeps for later use.
    pub fn spares(&mut self) -> impl Iterator<Item = &mut P> {
        self.pages[self.used..].iter_mut().map(|page| &mut page.0)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut P> {
        self.pages[..self.used].iter_mut().map(|page| &mut page.0)
    }
}

impl<T: Send> Pages<Vec<T>> {
    /// Takes every item out, in order.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        let used = std::mem::take(&mut self.used);
        self.pages[..used].iter_mut().flat_map(|page| page.drain(..))
    }
}
