mod wire;

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::Anchor;
use crate::internal::{LinkState, expose_state};
use crate::invalid::{self, Invalid};

/// A massless rope of no thickness that pulls and never pushes. It bends round every solid shape
/// in its mask, except by default those of its two end bodies.
///
/// An end on a flying [`Projectile`](crate::Projectile) makes a grappling hook: the rope pays out
/// until the projectile sticks. Writing `via`, or moving an end to another entity, lays the rope
/// afresh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "wire::RopeAnchors", into = "wire::RopeAnchors")]
pub struct RopeAnchors {
    /// One end.
    pub from: Anchor,
    /// The other.
    pub to: Anchor,
    /// World points that it is threaded through when it is laid, before it is pulled tight.
    pub via: Vec<Vec2>,
    /// How long it may be. `None` becomes the length of its tight path.
    pub length: Option<f32>,
    /// Paying out stops at this length. Infinite by default.
    pub max_length: f32,
    /// The rate at which `length` changes, in m/s. Negative winds in.
    pub reel: f32,
    /// Winding in stalls at this tension, in newtons. `None` is ten times the weight, on Earth, of
    /// the bodies on the rope.
    pub reel_force: Option<f32>,
    /// It breaks at a greater tension than this, in newtons. Infinite by default.
    pub break_force: f32,
    /// The layers that it bends round.
    pub mask: u32,
    /// Its tension may differ across a bend of θ radians by a factor of up to e^(friction × θ). 0 by default.
    pub friction: f32,
    /// Its tension for each metre that it is stretched past `length`, in N/m. Infinite by default.
    pub stiffness: f32,
    /// The damping ratio of that stretch: 1 stops a load without a bounce. 0 by default.
    pub damping: f32,
    /// A projectile that crosses it cuts it, and flies on.
    pub shootable: bool,
    /// It bends round the bodies at its ends too.
    pub wraps_ends: bool,
    pub(crate) state: LinkState,
}

expose_state!(RopeAnchors, LinkState);

impl RopeAnchors {
    /// A rope breaks rather than bend at more corners than this.
    pub const MAX_PIVOTS: usize = 4096;

    /// A tight rope between two anchors. A `Vec2` is a point of the world, and an `Entity` is
    /// that entity's origin.
    pub fn new(from: impl Into<Anchor>, to: impl Into<Anchor>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            via: Vec::new(),
            length: None,
            max_length: f32::INFINITY,
            reel: 0.0,
            reel_force: None,
            break_force: f32::INFINITY,
            mask: u32::MAX,
            friction: 0.0,
            stiffness: f32::INFINITY,
            damping: 0.0,
            shootable: false,
            wraps_ends: false,
            state: LinkState::default(),
        }
    }

    /// Hangs `body` by its origin from a fixed point.
    pub fn hook(point: Vec2, body: Entity) -> Self {
        Self::new(point, body)
    }

    /// Sets [`via`](Self::via).
    #[must_use]
    pub fn via(self, points: impl IntoIterator<Item = Vec2>) -> Self {
        Self { via: points.into_iter().collect(), ..self }
    }

    /// Sets [`length`](Self::length).
    #[must_use]
    pub fn with_length(self, length: f32) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Sets [`max_length`](Self::max_length).
    #[must_use]
    pub fn with_max_length(self, max_length: f32) -> Self {
        Self { max_length, ..self }
    }

    /// Sets [`reel`](Self::reel).
    #[must_use]
    pub fn with_reel(self, reel: f32) -> Self {
        Self { reel, ..self }
    }

    /// Sets [`break_force`](Self::break_force).
    #[must_use]
    pub fn with_break_force(self, break_force: f32) -> Self {
        Self { break_force, ..self }
    }

    /// Sets [`mask`](Self::mask).
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`stiffness`](Self::stiffness) and [`damping`](Self::damping), which makes a bungee.
    #[must_use]
    pub fn with_stiffness(self, stiffness: f32, damping: f32) -> Self {
        Self { stiffness, damping, ..self }
    }

    /// Sets [`shootable`](Self::shootable).
    #[must_use]
    pub fn shootable(self) -> Self {
        Self { shootable: true, ..self }
    }

    /// Sets [`wraps_ends`](Self::wraps_ends).
    #[must_use]
    pub fn wrapping_ends(self) -> Self {
        Self { wraps_ends: true, ..self }
    }

    /// Its mean tension over the last step, in newtons: with friction, that of its tightest span.
    pub fn tension(&self) -> f32 {
        self.state.force
    }

    /// Breaks it at the next step, with an event. To let go without one, despawn it.
    pub fn cut(&mut self) {
        self.state.cut = true;
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("from", self.from.point)?;
        invalid::vector("to", self.to.point)?;
        if self.via.len() > Self::MAX_PIVOTS {
            let (count, limit) = (self.via.len(), Self::MAX_PIVOTS);
            return Err(Invalid::new("via", format!("has {count} points; the limit is {limit}")));
        }
        self.via.iter().try_for_each(|&point| invalid::vector("via", point))?;
        invalid::non_negative("length", self.length.unwrap_or(0.0))?;
        invalid::limit("max_length", self.max_length)?;
        invalid::finite("reel", self.reel)?;
        invalid::non_negative("friction", self.friction)?;
        invalid::limit("stiffness", self.stiffness)?;
        invalid::non_negative("damping", self.damping)?;
        invalid::limit("reel_force", self.reel_force.unwrap_or(0.0))?;
        invalid::limit("break_force", self.break_force)
    }
}
