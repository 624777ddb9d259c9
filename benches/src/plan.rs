//! A workload as plain data. Metres, kilograms and seconds, at 60 Hz with 4 sub-steps.

use glam::{Vec2, vec2};

/// What all bullets share. They ricochet and lose no speed.
pub mod bullet {
    /// Metres.
    pub const RADIUS: f32 = 0.02;
    /// Kilograms.
    pub const MASS: f32 = 0.001;
}

/// What all mines share. They are on the team of every body that is not [hostile](Body::hostile).
pub mod mine {
    /// Metres.
    pub const RADIUS: f32 = 0.12;
    /// Kilograms.
    pub const MASS: f32 = 0.1;
    /// Seconds.
    pub const ARM_DELAY: f32 = 0.5;
    /// Metres.
    pub const TRIGGER_RADIUS: f32 = 1.2;
    /// Metres.
    pub const BLAST_RADIUS: f32 = 1.8;
    /// N·s at no distance.
    pub const BLAST_IMPULSE: f32 = 100.0;
}

pub(crate) const MINE_TEAM: u32 = 1;

/// Everything that a workload starts with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// m/s². No workload has both this and shots.
    pub gravity: Vec2,
    /// Whether still bodies may sleep.
    pub sleep: bool,
    /// How many steps are timed.
    pub steps: usize,
    /// Other things refer to these by index.
    pub bodies: Vec<Body>,
    /// Revolute joints.
    pub hinges: Vec<Hinge>,
    /// See [`bullet`].
    pub bullets: Vec<Shot>,
    /// See [`mine`].
    pub mines: Vec<Shot>,
    /// Wrapping ropes.
    pub ropes: Vec<Rope>,
    /// The body whose final height shows how far a structure has sagged.
    pub watched: Option<usize>,
}

impl Plan {
    /// How many things move or constrain.
    pub fn population(&self) -> usize {
        let moving = self.bodies.iter().filter(|body| body.kind != Kind::Static).count();
        moving + self.hinges.len() + self.bullets.len() + self.mines.len() + self.ropes.len()
    }
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Nothing.
    Static,
    /// Its own velocity.
    Kinematic,
    /// Forces.
    Dynamic,
}

/// The shapes that workloads use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline {
    /// Of this radius.
    Disc(f32),
    /// Of this full width and height.
    Rect(Vec2),
    /// Along x.
    Capsule {
        /// From its middle to the centre of each cap.
        reach: f32,
        /// Half of its thickness.
        radius: f32,
    },
    /// See [`Outline::corners`].
    Polygon {
        /// From 3 to 8.
        sides: u8,
        /// The half width and half height of the ellipse that its corners are on.
        radii: Vec2,
    },
}

impl Outline {
    /// Those of a polygon, counter-clockwise.
    pub fn corners(sides: u8, radii: Vec2) -> Vec<Vec2> {
        let step = std::f32::consts::TAU / f32::from(sides);
        (0..sides).map(|corner| Vec2::from_angle(step * f32::from(corner)) * radii).collect()
    }

    pub(crate) fn rect(width: f32, height: f32) -> Self {
        Self::Rect(vec2(width, height))
    }
}

/// One shape of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// Its shape.
    pub outline: Outline,
    /// Where it sits on the body.
    pub offset: Vec2,
}

/// A rigid body.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// What moves it.
    pub kind: Kind,
    /// Of its origin.
    pub position: Vec2,
    /// Radians.
    pub angle: f32,
    /// m/s.
    pub velocity: Vec2,
    /// rad/s.
    pub spin: f32,
    /// Its shapes.
    pub parts: Vec<Part>,
    /// kg/m².
    pub density: f32,
    /// A pair's is the larger of the two.
    pub restitution: f32,
    /// Whether it sets off mines.
    pub hostile: bool,
    /// Ghosts pass through each other.
    pub ghost: bool,
}

impl Body {
    /// Of every shape.
    pub const FRICTION: f32 = 0.6;

    pub(crate) fn new(kind: Kind, position: Vec2, outline: Outline) -> Self {
        Self {
            kind,
            position,
            angle: 0.0,
            velocity: Vec2::ZERO,
            spin: 0.0,
            parts: vec![Part { outline, offset: Vec2::ZERO }],
            density: 1.0,
            restitution: 0.0,
            hostile: false,
            ghost: false,
        }
    }

    pub(crate) fn team(&self) -> u32 {
        MINE_TEAM + u32::from(self.hostile)
    }

    /// The layers that it is on, and those that it meets.
    pub(crate) fn filter(&self) -> (u32, u32) {
        if self.ghost { (2, 1) } else { (1, u32::MAX) }
    }
}

/// A revolute joint between two bodies that start unturned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hinge {
    /// Their indices.
    pub bodies: [usize; 2],
    /// In the world.
    pub anchor: Vec2,
    /// Radians that it may turn each way, if that is limited.
    pub swing: Option<f32>,
}

/// A bullet or a mine in flight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// Of its centre.
    pub position: Vec2,
    /// m/s.
    pub velocity: Vec2,
}

/// A tight rope from a point of the world to a body's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rope {
    /// The fixed end.
    pub hook: Vec2,
    /// The index of the body.
    pub body: usize,
}
