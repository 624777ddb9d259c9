//! How parts are labelled in the trees, so that a search skips those that cannot matter to it.

use limpet2d_collision::{Label, Sieve};
use limpet2d_core::BodyKind;

use super::{Part, Role};

const DYNAMIC_HULL: u32 = 1;
const FIXED_HULL: u32 = 2;
const DYNAMIC_CASING: u32 = 4;
const FIXED_CASING: u32 = 8;
const OVERCROWDED: u32 = 16;
const SENSOR: u32 = 32;
const STICKY: u32 = 64;
const OTHER: u32 = 128;

const DYNAMIC: u32 = DYNAMIC_HULL | DYNAMIC_CASING | OVERCROWDED;
const FIXED: u32 = FIXED_HULL | FIXED_CASING;
const SOLID: u32 = DYNAMIC | FIXED;

/// At least the solid shapes of bodies, flying mines among them.
pub const HULLS: Sieve =
    Sieve { mask: None, kinds: DYNAMIC_HULL | FIXED_HULL | OVERCROWDED | STICKY, not_of: None };

impl Part {
    pub fn label(&self) -> Label {
        let kinds = match (self.role, self.kind == BodyKind::Dynamic, self.casing) {
            (Role::Solid, true, _) if self.overcrowded => OVERCROWDED,
            (Role::Solid, true, false) => DYNAMIC_HULL,
            (Role::Solid, true, true) => DYNAMIC_CASING,
            (Role::Solid, false, false) => FIXED_HULL,
            (Role::Solid, false, true) => FIXED_CASING,
            (Role::Sensor, ..) => SENSOR,
            (Role::Sticky, ..) => STICKY,
            (Role::Target | Role::Retired, ..) => OTHER,
        };
        Label { layers: self.filter.layers, kinds, owner: self.body }
    }

    #[inline]
    fn wants(&self, kinds: u32) -> Sieve {
        Sieve { mask: Some(self.filter.mask), kinds, not_of: Some(self.body) }
    }

    /// Whether both are dynamic and overcrowded.
    #[inline]
    pub fn passes_through(&self, other: &Self) -> bool {
        self.overcrowded & other.overcrowded
            && (self.kind, other.kind) == (BodyKind::Dynamic, BodyKind::Dynamic)
    }

    /// At least the solid parts that it can run into.
    #[inline]
    pub fn obstacles(&self) -> Sieve {
        let is_overcrowded = self.overcrowded && self.kind == BodyKind::Dynamic;
        self.wants(if is_overcrowded { SOLID & !OVERCROWDED } else { SOLID })
    }

    /// Those of them that are dynamic, overcrowded or not.
    pub fn crowd(&self) -> Sieve {
        self.wants(DYNAMIC)
    }

    /// Those of them that are not dynamic.
    pub fn fixed_obstacles(&self) -> Sieve {
        self.wants(FIXED)
    }

    /// At least the parts that it can have a pair with.
    #[inline]
    pub fn partners(&self) -> Sieve {
        self.wants(match self.role {
            Role::Solid if self.kind == BodyKind::Dynamic => self.obstacles().kinds | SENSOR,
            Role::Solid => DYNAMIC | SENSOR,
            Role::Sensor => HULLS.kinds,
            Role::Sticky => SENSOR,
            Role::Target | Role::Retired => 0,
        })
    }
}
