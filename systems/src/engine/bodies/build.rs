//! Turns a collider into parts and a mass.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Convex, Mass, convex_pieces};
use limpet2d_core::math::direction;
use limpet2d_core::{BodyKind, Collider, Invalid};

use super::{Part, Role};

/// The range of a dynamic body's mass in which single precision holds up.
const MASS_RANGE: std::ops::RangeInclusive<f64> = 1e-12..=1e18;

/// A collider, ready to be given to a body.
#[derive(Debug, Default)]
pub struct Blueprint {
    /// Their `body` is not set.
    pub parts: Vec<Part>,
    pub pieces: Vec<Convex>,
    pub mass: Mass,
}

impl Blueprint {
    pub fn draw(
        &mut self,
        entity: Entity,
        kind: BodyKind,
        collider: &Collider,
        metre: f32,
    ) -> Result<(), Invalid> {
        collider.validate()?;
        self.parts.clear();
        self.pieces.clear();
        let (mut solid, mut sensing) = (Mass::default(), Mass::default());
        for (index, shape) in collider.shapes().iter().enumerate() {
            let first = self.pieces.len();
            convex_pieces(shape, &mut self.pieces)
                .map_err(|error| error.within(format_args!("shapes[{index}]")))?;
            let side = shape.one_way.map(|side| direction(shape.angle).rotate(side.normalize()));
            let part = Part {
                role: if shape.sensor { Role::Sensor } else { Role::Solid },
                kind,
                root_friction: shape.friction.sqrt(),
                restitution: shape.restitution,
                one_way: side.unwrap_or(Vec2::ZERO),
                ..Part::plain(entity, shape.filter)
            };
            self.parts.resize(self.pieces.len(), part);
            for piece in self.pieces[first..].iter().filter(|_| kind == BodyKind::Dynamic) {
                let sum = if shape.sensor { &mut sensing } else { &mut solid };
                *sum = *sum + Mass::of(piece, shape.density, 0.01 * metre);
            }
        }
        let seamed = kind != BodyKind::Dynamic || self.parts.len() > 1;
        self.parts.iter_mut().for_each(|part| part.seamed = seamed);
        self.mass = if solid.total > 0.0 { solid } else { sensing };
        if kind == BodyKind::Dynamic && !MASS_RANGE.contains(&self.mass.total) {
            let (mass, low, high) = (self.mass.total as f32, MASS_RANGE.start(), MASS_RANGE.end());
            let reason = format!(
                "gives a mass of {mass:e} kg, but a dynamic body needs {low:e} to {high:e}"
            );
            return Err(Invalid::new("density", reason));
        }
        Ok(())
    }
}

/// The kilograms that a body of this kind gets from `collider`, which is 0 unless it is dynamic, or
/// the reason that such a body would be set aside. Segments count as 0.01 units thick.
pub fn mass_of(collider: &Collider, kind: BodyKind) -> Result<f32, Invalid> {
    let mut blueprint = Blueprint::default();
    blueprint.draw(Entity::DANGLING, kind, collider, 1.0).map(|()| blueprint.mass.total as f32)
}
