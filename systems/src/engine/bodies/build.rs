//! Turns shapes into parts and a mass.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Convex, Mass, convex_pieces, patch_pieces};
use limpet2d_core::exhaustive::{self, Exhaustive};
use limpet2d_core::math::direction;
use limpet2d_core::region::{Patch, PatchId};
use limpet2d_core::{BodyKind, Collider, Geometry, Invalid, Shape};

use super::{Part, Role};

/// The range of a dynamic body's mass in which single precision holds up.
const MASS_RANGE: std::ops::RangeInclusive<f64> = 1e-12..=1e18;

/// Some of a collider's shapes, ready to be given to a body.
#[derive(Debug, Default)]
pub struct PartBuilder {
    /// Each with its piece, and the index of its shape. Their `body` is not set.
    pub parts: Vec<(Part, Convex, u32)>,
    /// The index of each of them that is of a region, with its patch.
    pub patches: Vec<(usize, PatchId)>,
    /// Why any of those shapes has no parts.
    pub flaws: Vec<Invalid>,
    /// Of the whole collider, if the body is dynamic.
    pub mass: Mass,
    /// Those of the whole collider if the body is dynamic, or else those of `parts`.
    pub pieces: Vec<Convex>,
}

impl PartBuilder {
    /// Makes the parts of the `wanted` shapes, whose indices rise. It fails if the body would be left
    /// with a mass that is out of range, or with no good shape although it `keeps` none.
    pub fn build(
        &mut self,
        (entity, kind): (Entity, BodyKind),
        collider: &Collider,
        (wanted, keeps): (impl Iterator<Item = u32>, bool),
        metre: f32,
    ) -> Result<(), Invalid> {
        self.parts.clear();
        self.patches.clear();
        self.flaws.clear();
        self.pieces.clear();
        let (shapes, dynamic) = (collider.shapes(), kind == BodyKind::Dynamic);
        // Of the solid shapes, and of the sensors.
        let mut masses = [Mass::default(); 2];
        let mut visit = |index: u32, wanted: bool| {
            let (shape, first) = (&shapes[index as usize], self.pieces.len());
            let cut_up = shape.validate().and_then(|()| match &shape.geometry {
                Geometry::Region(region) if wanted => {
                    self.add_patches((entity, kind), (shape, index), region.patches());
                    Ok(())
                }
                _ => convex_pieces(shape, &mut self.pieces),
            });
            if let Err(error) = cut_up {
                return self
                    .flaws
                    .extend(wanted.then(|| error.within(format_args!("shapes[{index}]"))));
            }
            let (pieces, mass) = (&self.pieces[first..], &mut masses[usize::from(shape.sensor)]);
            for piece in pieces.iter().filter(|_| dynamic) {
                *mass = *mass + Mass::of(piece, shape.density, 0.01 * metre);
            }
            if wanted && !matches!(shape.geometry, Geometry::Region(_)) {
                let seamed = !dynamic || shapes.len() > 1 || pieces.len() > 1;
                let part = Part { kind, seamed, ..part_of(entity, shape) };
                self.parts.extend(pieces.iter().map(|&piece| (part, piece, index)));
            }
        };
        let mut wanted = wanted.peekable();
        match dynamic {
            true => (0..shapes.len() as u32)
                .for_each(|index| visit(index, wanted.next_if_eq(&index).is_some())),
            false => wanted.for_each(|index| visit(index, true)),
        }
        if self.parts.is_empty() && !keeps {
            self.flaws.first().cloned().map_or_else(|| collider.validate(), Err)?;
        }
        self.mass = masses[usize::from(masses[0].total <= 0.0)];
        if dynamic && !MASS_RANGE.contains(&self.mass.total) {
            let (mass, low, high) = (self.mass.total as f32, MASS_RANGE.start(), MASS_RANGE.end());
            let reason = format!(
                "gives a mass of {mass:e} kg, but a dynamic body needs {low:e} to {high:e}"
            );
            return Err(Invalid::new("density", reason));
        }
        Ok(())
    }

    /// Makes the parts of some patches of a shape's region.
    pub fn add_patches<'a>(
        &mut self,
        (entity, kind): (Entity, BodyKind),
        (shape, index): (&Shape, u32),
        patches: impl IntoIterator<Item = (PatchId, &'a Patch)>,
    ) {
        let part = Part { kind, seamed: true, ..part_of(entity, shape) };
        for (id, patch) in patches {
            let first = self.pieces.len();
            patch_pieces(shape, patch, &mut self.pieces);
            for &piece in &self.pieces[first..] {
                self.patches.push((self.parts.len(), id));
                self.parts.push((part, piece, index));
            }
        }
    }

    /// [Builds](Self::build) every shape.
    pub fn build_all(
        &mut self,
        body: (Entity, BodyKind),
        collider: &Collider,
        metre: f32,
    ) -> Result<(), Invalid> {
        self.build(body, collider, (0..collider.shapes().len() as u32, false), metre)
    }
}

fn part_of(entity: Entity, shape: &Shape) -> Part {
    // What is passed over goes into the pieces, the mass and the table of fields.
    let exhaustive::Shape {
        geometry: _,
        offset: _,
        rounding: _,
        density: _,
        angle,
        friction,
        restitution,
        sensor,
        one_way,
        filter,
        tag,
        surface_speed,
        rolling_resistance,
        field: _,
        destructible: _,
    } = shape.exhaustive();
    Part {
        role: if *sensor { Role::Sensor } else { Role::Solid },
        root_friction: friction.sqrt(),
        restitution: *restitution,
        tag: *tag,
        surface_speed: *surface_speed,
        rolling_resistance: *rolling_resistance,
        one_way: one_way.map_or(Vec2::ZERO, |side| direction(*angle).rotate(side.normalize())),
        ..Part::plain(entity, *filter)
    }
}

/// The kilograms that a body of this kind gets from `collider`, which is 0 unless it is dynamic, or
/// the reason that such a body or one of its shapes would be set aside. Segments count as 0.01 units
/// thick.
pub fn mass_of(collider: &Collider, kind: BodyKind) -> Result<f32, Invalid> {
    let mut builder = PartBuilder::default();
    let built = builder.build_all((Entity::DANGLING, kind), collider, 1.0);
    builder.flaws.into_iter().next().map_or(built, Err).map(|()| builder.mass.total as f32)
}

/// The area of a collider's solid shapes. Any that overlap count twice, and an invalid one not at all.
pub fn area_of(collider: &Collider) -> f32 {
    let mut pieces = Vec::new();
    let solid = collider.shapes().iter().filter(|shape| !shape.sensor && shape.validate().is_ok());
    solid.for_each(|shape| _ = convex_pieces(shape, &mut pieces));
    pieces.iter().fold(0.0, |sum, piece| sum + Mass::of(piece, 1.0, 0.0).total) as f32
}
