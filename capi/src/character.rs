//! Bodies that walk.

use limpet2d::prelude::*;
use limpet2d::{Character, Surface};

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// The ground under a character, or a wall beside it. It never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dSurface {
    /// The body, or `L2D_NO_ENTITY` if there is no such surface.
    pub body: L2dEntity,
    /// Where they touch.
    pub point: L2dVec2,
    /// Out of the surface.
    pub normal: L2dVec2,
    /// Of the surface at that point, with a belt's.
    pub velocity: L2dVec2,
    /// The shape's `tag`.
    pub tag: u32,
    /// Whether the shape is one-way.
    pub one_way: bool,
}

/// Makes a dynamic body stay upright and walk.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dCharacter {
    /// Set by `l2d_character_init`.
    pub size: usize,
    /// The speed that it wants along the ground and relative to it. Positive is to its right.
    pub walk: f32,
    /// The steepest ground, in radians. 0.8 by default.
    pub max_slope: f32,
    /// It climbs steps, and keeps its feet over drops, of up to this. 0.3 by default.
    pub step_height: f32,
    /// On the ground. 60 by default.
    pub acceleration: f32,
    /// In the air. 15 by default.
    pub air_acceleration: f32,
    /// For how long it can still jump after it has walked off an edge. 0.1 by default.
    pub coyote_time: f32,
    /// For how long a jump waits for it to land. 0.1 by default.
    pub jump_buffer: f32,
    /// Unless this is zero, which way is up. By default that is against its gravity.
    pub up: L2dVec2,
    /// Read only: what it stands on.
    pub ground: L2dSurface,
    /// Read only: what is too steep to stand on, to its left and to its right.
    pub walls: [L2dSurface; 2],
}

impl memory::Growable for L2dCharacter {}

impl L2dCharacter {
    fn of(character: &Character) -> Self {
        let &Character {
            walk,
            max_slope,
            step_height,
            acceleration,
            air_acceleration,
            coyote_time,
            jump_buffer,
            up,
            ..
        } = character;
        let surface = |surface: Option<Surface>| {
            let found =
                surface.map(|Surface { body, point, normal, velocity, tag, one_way, .. }| {
                    L2dSurface {
                        body: handle(body),
                        point: point.into(),
                        normal: normal.into(),
                        velocity: velocity.into(),
                        tag,
                        one_way,
                    }
                });
            found.unwrap_or_default()
        };
        let (up, ground, walls) = (
            up.unwrap_or_default().into(),
            surface(character.ground()),
            character.walls().map(surface),
        );
        Self {
            size: size_of::<Self>(),
            walk,
            max_slope,
            step_height,
            acceleration,
            air_acceleration,
            coyote_time,
            jump_buffer,
            up,
            ground,
            walls,
        }
    }

    /// `character`, with these settings.
    pub(crate) fn onto(self, mut character: Character) -> Outcome<Character> {
        (character.walk, character.max_slope, character.step_height) =
            (self.walk, self.max_slope, self.step_height);
        (character.acceleration, character.air_acceleration) =
            (self.acceleration, self.air_acceleration);
        (character.coyote_time, character.jump_buffer) = (self.coyote_time, self.jump_buffer);
        character.up = Some(self.up.into()).filter(|&up| up != Vec2::ZERO);
        character.validate()?;
        Ok(character)
    }
}

/// Fills in the defaults. `size` is `sizeof *character`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_character_init(
    character: *mut L2dCharacter,
    size: usize,
) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe {
        memory::initialise("character", character, size, L2dCharacter::of(&Character::default()))
    })
}

/// Reads a character into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_character_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dCharacter,
) -> L2dStatus {
    // SAFETY: the crate's contract.
    reading(world, |engine| unsafe {
        memory::write("out", out, L2dCharacter::of(&engine.get("entity", entity)?.1))
    })
}

/// Makes a body a character, or changes one. With null, it is a plain body again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_character_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    character: *const L2dCharacter,
) -> L2dStatus {
    writing(world, |engine| {
        let (body, _) = engine.get::<RigidBody>("entity", entity)?;
        let old =
            engine.get::<Character>("entity", entity).map(|found| found.1).unwrap_or_default();
        // SAFETY: the crate's contract.
        match unsafe { memory::read_optional("character", character) }? {
            Some(character) => _ = engine.world.insert_one(body, character.onto(old)?),
            None => _ = engine.world.remove_one::<Character>(body),
        }
        Ok(())
    })
}

/// Has a character leave the ground at this upward speed, if it stands or lands within its `jump_buffer`.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_character_jump(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    speed: f32,
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |_, character: &mut Character| {
            character.jump(speed);
            Ok(character.validate()?)
        })
    })
}

/// Has a character drop through what it stands on, if that is one-way.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_character_drop_through(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |_, character: &mut Character| {
            character.drop_through();
            Ok(())
        })
    })
}
