//! How contacts, joints and ropes offer themselves to the solver.

use crate::engine::bodies::Body;
use crate::exec::Page;

/// The most by which an island's sub-steps are multiplied.
pub const MAX_BOOST: u8 = 16;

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
    /// Its island needs 2 to the power of this times the sub-steps.
    pub boost: u8,
    /// It is driven, so its island must not sleep.
    pub restless: bool,
}

impl Edge {
    #[inline]
    pub fn new(kind: EdgeKind, id: u32, bodies: [u32; 2], (a, b): (&Body, &Body)) -> Self {
        let (a, b) = (a.traits(), b.traits());
        let dynamic = (a >> 1 | b & Body::DYNAMIC) as u8;
        Self {
            id,
            bodies,
            kind,
            dynamic,
            boost: 0,
            restless: (a == Body::AWAKE) | (b == Body::AWAKE),
        }
    }

    /// For a joint or rope, which is four times as stiff as a contact.
    #[inline]
    pub fn tie(kind: EdgeKind, id: u32, bodies: [u32; 2], (a, b): (&Body, &Body)) -> Self {
        let (heavy, light) = inverse_masses((a, b));
        let boost =
            if (heavy > 0.0) & (light > 64.0 * heavy) { boost_for(light / heavy / 4.0) } else { 0 };
        Self { boost, ..Self::new(kind, id, bodies, (a, b)) }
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

/// The [`Edge::boost`] for a light body under one that is `ratio` times as heavy. A soft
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
