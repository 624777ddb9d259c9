//! The list of workloads.

use clap::ValueEnum;
use fastrand::Rng;

use crate::{Arena, Outline, Plan, mixtures, structures};

/// A benchmark scene. The counts are those at scale 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Workload {
    /// 100,000 ricochets among 3,000 obstacles
    Bullets,
    /// 20,000 mines, and 2,500 moving bodies
    Mines,
    /// 5,000 wrapping ropes
    Ropes,
    /// 30,000 projectiles, 10,000 mines and 5,500 moving bodies
    Battle,
    /// One island of 5,050 boxes
    Pyramid,
    /// 400 islands of 55 boxes
    Pyramids,
    /// 3,600 bodies in a turning drum
    Tumbler,
    /// 10,000 discs on 19,800 joints
    Net,
    /// 3,000 polygons of 3 to 8 sides, poured into a bin
    Gravel,
    /// 3,000 capsules, poured into a bin
    Pills,
    /// 3,000 mixed shapes, stirred by a fast paddle
    Mixer,
    /// 200 figures of 10 limbs on limited hinges, dropped into a bin
    Ragdolls,
    /// One screen of 200 mixed bodies and a bridge
    Courtyard,
    /// 20,000 tiles and 5,000 sleeping crates, with 200 bodies awake
    Town,
}

impl Workload {
    /// The first eight, which the budgets are set for.
    pub fn large() -> &'static [Self] {
        &Self::all()[..8]
    }

    /// Every one.
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    /// As it is typed on a command line.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Lays it out with about `scale` times as many things, as crowded as at scale 1.
    pub fn plan(self, scale: f32, seed: u64) -> Plan {
        let count = |full: u32| (full as f32 * scale).round().max(1.0) as usize;
        let side = |full: u32| (full as f32 * scale.sqrt()).round().max(1.0) as usize;
        let walled = Arena { walls: count(2000), ..Arena::default() };
        let raided = Arena { raiders: count(500), ..walled };
        let rng = &mut Rng::with_seed(seed);
        let (steps, plan) = match self {
            Self::Bullets => {
                (60, Arena { crates: count(1000), bullets: count(100_000), ..walled }.plan(seed))
            }
            Self::Mines => {
                (300, Arena { crates: count(2000), mines: count(20_000), ..raided }.plan(seed))
            }
            Self::Battle => {
                let (crates, bullets, mines) = (count(5000), count(30_000), count(10_000));
                (120, Arena { crates, bullets, mines, ..raided }.plan(seed))
            }
            Self::Ropes => (300, structures::swings(count(5000), rng)),
            Self::Pyramid => (300, structures::pyramid(side(100))),
            Self::Pyramids => (100, structures::pyramids(side(20))),
            Self::Tumbler => (500, structures::tumbler(side(60), rng)),
            Self::Net => (200, structures::net(side(100))),
            Self::Gravel => (300, mixtures::bin(count(3000), mixtures::stone, rng)),
            Self::Pills => (
                300,
                mixtures::bin(count(3000), |_| Outline::Capsule { reach: 0.2, radius: 0.15 }, rng),
            ),
            Self::Mixer => (300, mixtures::mixer(count(3000), rng)),
            Self::Ragdolls => (300, mixtures::ragdolls(count(200), rng)),
            Self::Courtyard => (1200, mixtures::courtyard(count(200), rng)),
            Self::Town => (600, mixtures::town(count(1000), rng)),
        };
        Plan { steps, ..plan }
    }
}

/// Reads a scale for [`Workload::plan`].
pub fn parse_scale(text: &str) -> Result<f32, &'static str> {
    let scale = text.parse().ok().filter(|scale| (0.001..=100.0).contains(scale));
    scale.ok_or("a scale is a number from 0.001 to 100")
}
