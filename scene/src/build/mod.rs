//! Checks a scene's description and spawns its entities.

mod bodies;
mod cues;
mod flyers;
mod ties;

use limpet2d::hecs::{DynamicBundle, Query};
use limpet2d::prelude::*;

use crate::error::nearest;
use crate::format::{self, Point, SceneFile, Whole};
use crate::scene::{DEFAULT_STEPS, Playbill};
use crate::{Scene, SceneError};

/// The most things that a scene may list.
const MAX_THINGS: usize = 16_000_000;

type Built<T> = Result<T, SceneError>;

pub fn scene(file: &SceneFile) -> Built<Scene> {
    let world = file.world.clone().unwrap_or_default();
    let simulation = Simulation::new(settings(&world))
        .map_err(|error| SceneError::from(error).within("world"))?;
    let steps = whole(world.steps, DEFAULT_STEPS);
    let mut builder =
        Builder { world: World::new(), playbill: Playbill { steps, ..Playbill::default() } };
    builder.add(file)?;
    builder.playbill.cues.sort_by_key(|cue| cue.step);
    Ok(Scene::assemble(builder.world, simulation, builder.playbill))
}

fn settings(world: &format::World) -> Settings {
    let mut settings = Settings::default().with_length_unit(world.length_unit.unwrap_or(1.0));
    settings.gravity = world.gravity.map_or(settings.gravity, Vec2::from);
    settings.hz = world.hz.unwrap_or(settings.hz);
    settings.substeps = whole(world.substeps, settings.substeps);
    settings.sleep = world.sleep.unwrap_or(settings.sleep);
    settings.max_speed = world.max_speed.unwrap_or(settings.max_speed);
    settings
}

struct Builder {
    world: World,
    playbill: Playbill,
}

impl Builder {
    /// Things are added in an order that lets each name the ones before.
    fn add(&mut self, file: &SceneFile) -> Built<()> {
        self.each("bodies", &file.bodies, Self::body)?;
        self.each("projectiles", &file.projectiles, Self::projectile)?;
        self.each("mines", &file.mines, Self::mine)?;
        self.each("joints", &file.joints, Self::joint)?;
        self.each("ropes", &file.ropes, Self::rope)?;
        self.each("emitters", &file.emitters, Self::emitter)?;
        self.each("script", &file.script, Self::cue)
    }

    fn each<T>(
        &mut self,
        key: &str,
        list: &Option<Vec<T>>,
        add: fn(&mut Self, &T) -> Built<()>,
    ) -> Built<()> {
        let list = list.as_deref().unwrap_or_default();
        if self.world.len() as usize + list.len() > MAX_THINGS {
            return Err(SceneError::new(
                key,
                format!("takes the scene past the limit of {MAX_THINGS} things"),
            ));
        }
        let mut items = list.iter().enumerate();
        items.try_for_each(|(index, item)| {
            add(self, item).map_err(|error| error.within(format_args!("{key}[{index}]")))
        })
    }

    fn spawn(&mut self, name: &Option<String>, components: impl DynamicBundle) -> Built<()> {
        let entity = self.world.spawn(components);
        let Some(name) = name else { return Ok(()) };
        if self.playbill.entities.contains_key(name) {
            return Err(SceneError::new(
                "name",
                format!("`{name}` is already the name of something else"),
            ));
        }
        self.playbill.name(name, entity);
        Ok(())
    }

    /// The entity that `key` names, which must match `Q`: be a `noun`.
    fn find<Q: Query>(&self, key: &str, name: &str, noun: &str) -> Built<Entity> {
        let fits = |entity: Entity| self.world.satisfies::<Q>(entity);
        match self.playbill.entities.get(name) {
            Some(&entity) if fits(entity) => Ok(entity),
            Some(_) => Err(SceneError::new(key, format!("`{name}` is not a {noun}"))),
            None => {
                let names = self
                    .playbill
                    .entities
                    .iter()
                    .filter(|(_, entity)| fits(**entity))
                    .map(|(name, _)| name.as_str());
                let hint = nearest(name, names)
                    .map(|near| format!("; the nearest is `{near}`"))
                    .unwrap_or_default();
                Err(SceneError::new(key, format!("no {noun} is named `{name}`{hint}")))
            }
        }
    }

    fn find_body(&self, key: &str, name: &Option<String>) -> Built<Option<Entity>> {
        name.as_ref().map(|name| self.find::<&RigidBody>(key, name, "body")).transpose()
    }

    fn transform(&self, entity: Option<Entity>) -> Transform {
        entity
            .and_then(|entity| self.world.get::<&Transform>(entity).ok())
            .map_or_else(Transform::default, |transform| *transform)
    }

    /// An anchor at a point of the world.
    fn anchor(&self, entity: Option<Entity>, point: Vec2) -> Anchor {
        entity.map_or(Anchor::world(point), |entity| {
            Anchor::on(entity, self.transform(Some(entity)).to_local(point))
        })
    }
}

fn whole<T>(value: Option<Whole<T>>, default: T) -> T {
    value.map_or(default, |Whole(value)| value)
}

fn filter(layers: Option<Whole<u32>>, mask: Option<Whole<u32>>) -> Filter {
    let default = Filter::default();
    Filter::new(whole(layers, default.layers), whole(mask, default.mask))
}

fn needed<'a, T>(key: &str, value: &'a Option<T>) -> Built<&'a T> {
    value.as_ref().ok_or_else(|| SceneError::new("", format!("the key `{key}` is missing")))
}

fn checked_point(key: &str, point: Point) -> Built<Vec2> {
    let checked = Transform::new(point.into(), 0.0).validate();
    checked.map(|()| point.into()).map_err(|error| SceneError::new(key, error.reason))
}

fn needed_point(key: &str, point: &Option<Point>) -> Built<Vec2> {
    checked_point(key, *needed(key, point)?)
}

/// Refuses the first of `keys` that is present, since it would have no effect.
fn refuse(keys: &[(&str, bool)], context: &str) -> Built<()> {
    match keys.iter().find(|(_, present)| *present) {
        Some((key, _)) => Err(SceneError::new(*key, format!("does not apply {context}"))),
        None => Ok(()),
    }
}

/// Overwrites each named field of `target` whose key the table has.
macro_rules! copy_keys {
    ($table:expr => $target:expr; $($key:ident),*) => {
        $(if let Some(value) = $table.$key {
            $target.$key = value.into();
        })*
    };
}
use copy_keys;
