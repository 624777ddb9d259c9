//! How contacts, joints and ropes offer themselves to the solver.

use std::ops::BitOrAssign;

use crate::engine::bodies::Body;
use crate::exec::Page;

/// The most by which an island's sub-steps are multiplied.
pub const MAX_BOOST: u8 = 16;

/// Boosts fall only once in this many steps. Stiffening under load and softening when free would pump
/// energy into an island.
pub const EASING_PERIOD: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit)]
#[repr(u8)]
pub enum EdgeKind {
    Contact,
    /// A revolute joint with no limits, motor or spring, which has a quicker path.
    Pin,
    Joint,
    /// A rope with one moving span and no winch, which has a quicker path.
    WideRope,
    Rope,
    /// Only puts a further body of a rope in the same island.
    Tie,
}

/// A constraint, as the planner sees it.
#[derive(Clone, Copy, Debug, bytemuck::NoUninit)]
#[repr(C)]
pub struct Edge {
    /// Its index among those of its kind.
    pub id: u32,
    pub bodies: [u32; 2],
    pub kind: EdgeKind,
    /// Bit 0 and bit 1: whether the first body and the second are dynamic.
    pub dynamic: u8,
    pub demand: Demand,
}

/// What a constraint asks of its island, which multiplies its sub-steps by 2 to the power of its boost.
/// Each boost is a row of that many bits, so that the union of demands holds the highest.
#[derive(Clone, Copy, Debug, Default, bytemuck::NoUninit)]
#[repr(transparent)]
pub struct Demand(u16);

impl Demand {
    const RESTLESS: u16 = 1 << 12;
    const DRIVING: u16 = 1 << 13;
    const SPRUNG: u16 = 1 << 14;

    /// A boost that the island gets whatever its size.
    #[inline]
    pub fn need(boost: u8) -> Self {
        Self((1 << boost) - 1)
    }

    /// A boost that the island gets if it is small enough, for a load that is `strain` times what is
    /// tolerable with none. The sub-steps then grow with the load, so a stack or chain gives as
    /// little however long it is.
    #[inline]
    pub fn wish(strain: f32, (a, b): (&Body, &Body)) -> Self {
        let had = a.island.boost().max(b.island.boost());
        if (had == 0) & (strain <= 1.0) {
            return Self(0);
        }
        let boost_for = |strain: f32| {
            [1.0, 2.0, 4.0, 8.0].map(|least| u8::from(strain > least)).iter().sum::<u8>()
        };
        // What it has is kept until half would do with room to spare.
        let (wanted, kept) = (boost_for(strain), boost_for(2.0 * strain).min(had));
        Self(Self::need(kept.max(wanted)).0 << 4 | Self::need(had).0 << 8)
    }

    /// If `driven`, the island must not sleep.
    #[inline]
    pub fn restless(driven: bool) -> Self {
        Self(u16::from(driven) * Self::RESTLESS)
    }

    /// If `strong`, it is a motor or winch that needs to know the weight of its island.
    #[inline]
    pub fn driving(strong: bool) -> Self {
        Self(u16::from(strong) * Self::DRIVING)
    }

    #[inline]
    pub fn is_driving(self) -> bool {
        self.0 & Self::DRIVING != 0
    }

    /// If `elastic`, it can give the island energy that it has stored.
    #[inline]
    pub fn sprung(elastic: bool) -> Self {
        Self(u16::from(elastic) * Self::SPRUNG)
    }

    #[inline]
    pub fn supplies_energy(self) -> bool {
        self.0 & (Self::RESTLESS | Self::SPRUNG) != 0
    }

    #[inline]
    pub fn is_restless(self) -> bool {
        self.0 & Self::RESTLESS != 0
    }

    /// The boost that is needed, the one that is wished for, and that of the last step. The wish is
    /// for no less than that unless the step is `easing`.
    #[inline]
    pub fn boosts(self, easing: bool) -> [u8; 3] {
        let [needed, wished, had] =
            [0, 4, 8].map(|shift| (self.0 >> shift & 15).trailing_ones() as u8);
        [needed, if easing { wished } else { wished.max(had) }, had]
    }

    /// Whether its island was boosted in the last step.
    #[inline]
    pub fn can_ease(self) -> bool {
        self.0 & 15 << 8 != 0
    }
}

impl BitOrAssign for Demand {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Edge {
    #[inline]
    pub fn new(kind: EdgeKind, id: u32, bodies: [u32; 2], (a, b): (&Body, &Body)) -> Self {
        let (a, b) = (a.traits(), b.traits());
        let dynamic = (a >> 1 | b & Body::DYNAMIC) as u8;
        let demand = Demand::restless((a == Body::AWAKE) | (b == Body::AWAKE));
        Self { id, bodies, kind, dynamic, demand }
    }

    /// For a joint or rope, which is four times as stiff as a contact.
    #[inline]
    pub fn tie(kind: EdgeKind, id: u32, bodies: [u32; 2], (a, b): (&Body, &Body)) -> Self {
        let (heavy, light) = inverse_masses((a, b));
        let mut edge = Self::new(kind, id, bodies, (a, b));
        if (heavy > 0.0) & (light > 64.0 * heavy) {
            edge.demand |= Demand::need(boost_for(light / heavy / 4.0));
        }
        edge
    }

    #[inline]
    pub fn is_dynamic(&self, side: usize) -> bool {
        self.dynamic >> side & 1 != 0
    }

    /// One of its dynamic bodies.
    #[inline]
    pub fn anchor(&self) -> u32 {
        self.bodies[usize::from(!self.is_dynamic(0))]
    }

    /// Its dynamic bodies, or the only one twice.
    #[inline]
    pub fn link(&self) -> [u32; 2] {
        [self.anchor(), self.bodies[usize::from(self.is_dynamic(1))]]
    }
}

/// That of the heavier body, then that of the lighter.
#[inline(always)]
pub fn inverse_masses((a, b): (&Body, &Body)) -> (f32, f32) {
    let (a, b) = (a.inv_mass, b.inv_mass);
    (if a < b { a } else { b }, if a > b { a } else { b })
}

/// The boost for a light body under one that is `ratio` times as heavy. A soft
/// constraint's give is in proportion to the ratio, and falls with the square of the sub-steps.
pub fn boost_for(ratio: f32) -> u8 {
    let most = MAX_BOOST.ilog2() as u8;
    (0..most).find(|&boost| ratio <= 16.0 * f32::from(1_u16 << (2 * boost))).unwrap_or(most)
}

/// The edges of some joints or ropes, and the sleepers that they tie to a moving body.
#[derive(Debug, Default)]
pub struct EdgeList {
    pub edges: Vec<Edge>,
    pub woken: Vec<u32>,
}

impl Page for EdgeList {
    fn clear(&mut self) {
        self.edges.clear();
        self.woken.clear();
    }
}
