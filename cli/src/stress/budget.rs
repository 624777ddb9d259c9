//! The search for the largest population that fits: double, then bisect.

use super::population::Population;

/// It stops once what fits is within this share of what does not.
const TOLERANCE: f64 = 0.03;

/// Sizes are counts of the mix's most numerous kind.
pub struct Search {
    mix: Population,
    given: u32,
    limit: u32,
    fits: u32,
    too_large: Option<u32>,
}

impl Search {
    pub fn new(mix: Population) -> Self {
        let given = mix.counts().into_iter().fold(1, u32::max);
        let limit = (f64::from(given) * mix.headroom()) as u32;
        Self { mix, given, limit, fits: 0, too_large: None }
    }

    fn next_size(&self) -> Option<u32> {
        match self.too_large {
            None => {
                (self.fits < self.limit).then(|| (self.fits * 2).max(self.given).min(self.limit))
            }
            Some(too_large) => {
                let gap = too_large - self.fits;
                (gap > 1 && f64::from(gap) > f64::from(self.fits) * TOLERANCE)
                    .then_some(self.fits + gap / 2)
            }
        }
    }

    /// What to try next. Each guess is larger than all that have fitted.
    pub fn next_guess(&self) -> Option<Population> {
        self.next_size().map(|size| self.population(size))
    }

    /// The smallest that has not fitted.
    pub fn too_large(&self) -> Option<Population> {
        self.too_large.map(|size| self.population(size))
    }

    fn population(&self, size: u32) -> Population {
        self.mix.times(f64::from(size) / f64::from(self.given))
    }

    /// Takes the verdict on the last guess.
    pub fn learn(&mut self, fitted: bool) {
        match self.next_size() {
            Some(size) if fitted => self.fits = size,
            Some(size) => self.too_large = Some(size),
            None => {}
        }
    }

    pub fn reached_the_limit(&self) -> bool {
        self.fits == self.limit
    }
}
