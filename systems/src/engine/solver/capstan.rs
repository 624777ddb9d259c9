//! Friction on a rope, by the capstan law.
//!
//! Each span between two bodies has its own share of the rope's impulse. At each bend between two such
//! spans, the shares on either side are scaled so that no rope slips past, as far as the law allows.

use glam::{Vec2, Vec3};

use super::Rows;
use super::general_rope::Load;

/// The most bends that one pass adjusts. A longer rope's take turns.
const BENDS_PER_PASS: usize = 64;

/// A span whose ends can move relative to each other.
#[derive(Clone, Copy, Debug)]
pub struct Strand {
    /// Its index in the path.
    pub index: usize,
    /// For each end, its load, and how fast the strand lengthens with that one's velocity and spin.
    pub loads: [u32; 2],
    pub terms: [Vec3; 2],
    /// How fast curvature lengthens it.
    pub drift: f32,
    /// Its part in any change of the rope's length.
    pub portion: f32,
    /// The greatest ratio between its share and that of the strand before.
    pub grip: f32,
    pub share: f32,
}

/// Some strands, with their bodies.
pub struct Capstan<'a> {
    pub loads: &'a mut [Load],
    pub rows: &'a mut Rows,
}

fn ends(strands: &[Strand]) -> impl Iterator<Item = (usize, Vec3, f32)> {
    strands.iter().flat_map(|strand| {
        [0, 1].map(|end| (strand.loads[end] as usize, strand.terms[end], strand.share))
    })
}

impl Capstan<'_> {
    /// How fast they lengthen.
    pub fn speed(&self, strands: &[Strand]) -> f32 {
        let speed = |(load, term, _): (usize, Vec3, f32)| {
            self.loads.get(load).map_or(0.0, |load| {
                term.dot(Vec3::from_slice(&self.rows.velocity[load.row as usize]))
            })
        };
        ends(strands).map(speed).sum::<f32>()
            + strands.iter().map(|strand| strand.drift).sum::<f32>()
    }

    /// Sums their shares of a pull in their loads. Returns the speed that a unit impulse takes from them.
    pub fn aim(&mut self, strands: &[Strand]) -> f32 {
        for (load, ..) in ends(strands) {
            self.loads
                .get_mut(load)
                .into_iter()
                .for_each(|load| (load.linear, load.angular) = (Vec2::ZERO, 0.0));
        }
        for (load, term, share) in ends(strands) {
            if let Some(load) = self.loads.get_mut(load) {
                (load.linear, load.angular) =
                    (load.linear + term.truncate() * share, load.angular + term.z * share);
            }
        }
        let response = |(load, term, _): (usize, Vec3, f32)| {
            self.loads.get(load).map_or(0.0, |load| {
                term.dot((load.linear * load.inv_mass).extend(load.angular * load.inv_inertia))
            })
        };
        ends(strands).map(response).sum()
    }

    fn pull(&mut self, strands: &[Strand], impulse: f32) {
        for (load, term, share) in ends(strands) {
            if let Some(&load) = self.loads.get(load) {
                Load { linear: term.truncate(), angular: term.z, ..load }
                    .pull(impulse * share, self.rows);
            }
        }
    }

    /// Adjusts the shares of `impulse`, in the pass numbered `turn`. Returns the new impulse, of which the
    /// tightest strand has all.
    pub fn grip(&mut self, strands: &mut [Strand], impulse: f32, turn: usize) -> f32 {
        let (bends, total) = (strands.len().saturating_sub(1), self.speed(strands));
        let mut impulse = impulse;
        let (count, backwards) = (bends.min(BENDS_PER_PASS), turn % 2 == 1);
        for place in 0..count {
            // Always in one order, they would pass an error round a row of pulleys and make it grow.
            let place = if backwards { count - 1 - place } else { place };
            let (near, far) = strands.split_at_mut(
                1 + (turn / 2 * BENDS_PER_PASS * usize::from(count < bends) + place) % bends,
            );
            let (last, grip) = (near.len() - 1, far[0].grip);
            for is_near in [!backwards, backwards] {
                let balance = far[0].share / near[last].share;
                let (side, balance) =
                    if is_near { (&mut *near, balance) } else { (&mut *far, 1.0 / balance) };
                self.scale(side, impulse, total, [balance / grip, balance * grip]);
            }

            let most = strands.iter().map(|strand| strand.share).fold(0.0, f32::max);
            strands.iter_mut().for_each(|strand| strand.share = (strand.share / most).max(1e-20));
            impulse *= most;
        }
        impulse
    }

    /// Scales the shares of one side, within `bounds`, until it lengthens at its portion of the `total` speed.
    fn scale(&mut self, side: &mut [Strand], impulse: f32, total: f32, [low, high]: [f32; 2]) {
        let slip = self.speed(side) - total * side.iter().map(|strand| strand.portion).sum::<f32>();
        // A side that nothing can slow slips, with all the friction that there is.
        let factor = (1.0 + slip / (self.aim(side) * impulse).max(1e-30)).max(low).min(high);
        self.pull(side, impulse * (factor - 1.0));
        side.iter_mut().for_each(|strand| strand.share *= factor);
    }
}
