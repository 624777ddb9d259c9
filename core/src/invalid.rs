//! Why a value cannot be simulated, and the checks that find out.

use std::fmt::Display;

use glam::Vec2;

/// No coordinate, length, speed or angle may be larger than this.
pub const MAX_MAGNITUDE: f32 = 1e9;

/// Masses, densities, forces and impulses span a wider range than lengths do.
const MAX_LOAD: f32 = 1e18;

/// A value that cannot be simulated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{field}` {reason}")]
#[non_exhaustive]
pub struct Invalid {
    /// The field that holds it, such as `velocity` or `shapes[2].circle`.
    pub field: String,
    /// What is wrong, worded to follow the field's name.
    pub reason: String,
}

impl Invalid {
    /// Says that `field` is wrong, and why.
    #[cold]
    pub fn new(field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { field: field.into(), reason: reason.into() }
    }

    /// The same error, in a field of `parent`.
    #[must_use]
    pub fn within(self, parent: impl Display) -> Self {
        Self { field: format!("{parent}.{}", self.field), ..self }
    }
}

pub(crate) type Checked = Result<(), Invalid>;

#[cold]
#[inline(never)]
fn out_of_range(field: &str, value: f32, low: f32, high: f32) -> Invalid {
    let show = |x: f32| {
        let plain = x == 0.0 || (1e-4..1e6).contains(&x.abs());
        if plain { format!("{x}") } else { format!("{x:e}") }
    };
    let (value, low, high) = (show(value), show(low), show(high));
    Invalid::new(field, format!("is {value}, but must be from {low} to {high}"))
}

#[inline]
pub(crate) fn within(field: &str, value: f32, low: f32, high: f32) -> Checked {
    if value >= low && value <= high { Ok(()) } else { Err(out_of_range(field, value, low, high)) }
}

#[inline]
pub(crate) fn finite(field: &str, value: f32) -> Checked {
    if value.abs() <= MAX_MAGNITUDE {
        Ok(())
    } else {
        Err(out_of_range(field, value, -MAX_MAGNITUDE, MAX_MAGNITUDE))
    }
}

#[inline]
pub(crate) fn vector(field: &str, value: Vec2) -> Checked {
    finite(field, value.x)?;
    finite(field, value.y)
}

#[inline]
pub(crate) fn non_negative(field: &str, value: f32) -> Checked {
    within(field, value, 0.0, MAX_MAGNITUDE)
}

#[inline]
pub(crate) fn load(field: &str, value: f32) -> Checked {
    within(field, value, -MAX_LOAD, MAX_LOAD)
}

/// A threshold, which is infinite when there is none.
#[inline]
pub(crate) fn limit(field: &str, value: f32) -> Checked {
    within(field, value, 0.0, f32::INFINITY)
}

pub(crate) fn ordered(field: &str, [low, high]: [f32; 2]) -> Checked {
    finite(field, low)?;
    finite(field, high)?;
    if low > high {
        return Err(Invalid::new(field, format!("is [{low}, {high}], but low must come first")));
    }
    Ok(())
}

pub(crate) fn heading(field: &str, value: Vec2) -> Checked {
    vector(field, value)?;
    match value.try_normalize() {
        Some(_) => Ok(()),
        None => Err(Invalid::new(field, "is zero, but must point somewhere")),
    }
}
