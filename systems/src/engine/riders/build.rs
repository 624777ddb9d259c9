//! A rider's mass and casing.

use glam::{DVec2, Vec2};
use hecs::Entity;
use limpet2d_collision::{Convex, Mass};
use limpet2d_core::exact::Exact;
use limpet2d_core::internal::casing_of;
use limpet2d_core::{BodyKind, Collider, Filter, MineState, Projectile};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Part, PartBuilder, Role};
use crate::engine::store::Row;

/// What of a rider's components its host feels.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Build {
    /// The radius, mass and filter of its projectile.
    pub(super) disc: Option<(f32, f32, Filter)>,
    /// That of a mine that has no projectile.
    collider: Option<Collider>,
    /// The [`casing_of`] a mine.
    pub casing: u8,
}

impl Build {
    pub fn of(Row { projectile, collider, mine, .. }: &Row) -> Self {
        Self {
            disc: projectile.as_ref().map(|shot| (shot.radius, shot.mass, shot.filter)),
            collider: collider.filter(|_| projectile.is_none()).cloned(),
            casing: mine.as_deref().map_or(0, casing_of),
        }
    }

    /// Whether it is still that of these components.
    #[inline]
    pub fn fits(
        &self,
        shot: Option<&Projectile>,
        collider: Option<&Collider>,
        mine: Option<&MineState>,
    ) -> bool {
        let shaped = match (shot, self.disc, collider, &self.collider) {
            (Some(shot), Some((radius, mass, filter)), ..) => {
                // As in lanes, which look at the filter only of a casing.
                ((radius, mass) == (shot.radius, shot.mass))
                    & (self.casing == 0 || filter == shot.filter)
            }
            (None, None, Some(new), Some(old)) => new.same(old),
            (shot, disc, new, old) => {
                shot.is_none() & disc.is_none() & new.is_none() & old.is_none()
            }
        };
        shaped & (self.casing == mine.map_or(0, casing_of))
    }

    /// Its mass and its solid parts, in its own frame. What is invalid has none.
    pub(super) fn measure(
        &self,
        entity: Entity,
        metre: f32,
        mut visit: impl FnMut(Part, &Convex),
    ) -> Mass {
        let mut builder = PartBuilder::default();
        let is_sound = |&(radius, mass, _): &(f32, f32, Filter)| {
            Projectile::new(Vec2::ZERO).with_radius(radius).with_mass(mass).validate().is_ok()
        };
        if let Some((radius, mass, filter)) = self.disc.filter(is_sound) {
            if self.casing != 0 {
                visit(Part::plain(entity, filter), &Convex::disc(Vec2::ZERO, radius));
            }
            let (mass, radius) = (f64::from(mass), f64::from(radius));
            return Mass::lump(mass, DVec2::ZERO, mass * radius * radius / 2.0);
        } else if self.collider.as_ref().is_none_or(|collider| {
            builder.build_all((entity, BodyKind::Dynamic), collider, metre).is_err()
        }) {
            return Mass::default();
        }
        let solid =
            builder.parts.iter().filter(|(part, ..)| part.role == Role::Solid && self.casing != 0);
        solid.for_each(|(part, piece, _)| visit(*part, piece));
        builder.mass
    }
}
