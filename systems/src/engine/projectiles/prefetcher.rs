//! Loads the rows that a chunk comes to next, a few at a time between its sums.
//!
//! A core can wait for only a dozen cache lines, so asking for a whole group at once stalls it.

use super::rows::{GROUP, RowView};

/// Rows that are asked for at once.
const ROWS_AT_ONCE: usize = 4;
/// How many rows past the group in hand it may ask for: more than lie between two rounds of simple flights.
const LEAD: usize = 5 * GROUP;

/// The rows that are wanted soon, and have not been asked for yet.
#[derive(Clone, Copy, Default)]
pub struct RowPrefetcher {
    next: usize,
    end: usize,
}

impl RowPrefetcher {
    /// Wants the rows after the group that starts at `row`. Returns true if it has fallen behind, as
    /// it does when there are few simple flights: then the caller must ask for the next group.
    #[inline(always)]
    pub fn follow(&mut self, row: usize) -> bool {
        let behind = self.next < row + 2 * GROUP;
        *self = Self { next: self.next.max(row + 2 * GROUP), end: row + GROUP + LEAD };
        behind
    }

    /// Starts to load a few rows, if any are wanted.
    #[inline(always)]
    pub fn load_some(&mut self, view: &RowView) {
        if self.next < self.end {
            view.prefetch_far::<ROWS_AT_ONCE>(self.next);
            self.next += ROWS_AT_ONCE;
        }
    }

    /// Goes on to the chunk that follows one of `rows`.
    pub fn rebase(&mut self, rows: usize) {
        *self = Self { next: self.next.saturating_sub(rows), end: 0 };
    }
}
