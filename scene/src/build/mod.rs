//! Checks a scene's description and spawns its entities.

mod bodies;
mod cues;
mod flyers;
mod image;
mod live;
mod ties;

use std::path::{Path, PathBuf};

pub use bodies::material;
use limpet2d::hecs::{DynamicBundle, Query};
use limpet2d::prelude::*;

use crate::error::nearest;
use crate::format::{self, Point, SceneFile, Whole};
use crate::level::{self, Budget, MapOptions};
use crate::scene::{DEFAULT_STEPS, SceneInfo};
use crate::warnings::Warnings;
use crate::{Scene, SceneError};

pub type Built<T> = Result<T, SceneError>;

/// Builds a scene file, whose maps are found from `folder`.
pub fn scene(file: &SceneFile, folder: &Path, options: &MapOptions) -> Built<Scene> {
    let world = file.world.clone().unwrap_or_default();
    let mut builder = Builder { folder: folder.into(), ..Builder::default() };
    builder.set_world(&world).map_err(|error| error.within("world"))?;
    // Things are added in an order that lets each name the ones before.
    builder.each("bodies", &file.bodies, Builder::body)?;
    let mut budget = Budget::default();
    builder.each("maps", &file.maps, |builder, map| {
        level::include(builder, map, folder, options, &mut budget)
    })?;
    builder.each("projectiles", &file.projectiles, Builder::projectile)?;
    builder.each("mines", &file.mines, Builder::mine)?;
    builder.each("joints", &file.joints, Builder::joint)?;
    builder.each("ropes", &file.ropes, Builder::rope)?;
    builder.each("emitters", &file.emitters, Builder::emitter)?;
    builder.each("script", &file.script, Builder::cue)?;
    let scaled = file.maps.iter().flatten().any(|map| map.pixels_per_metre.is_none());
    if options.names_solids() && file.maps.iter().flatten().next().is_none() {
        builder.warnings.add("", "the names of what is solid are unused: the scene has no map");
    }
    if options.pixels_per_metre.is_some() && !scaled {
        builder.warnings.add("", "the scale is unused: the scene has no map without its own");
    }
    builder.finish()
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

#[derive(Default)]
pub struct Builder {
    world: World,
    settings: Settings,
    info: SceneInfo,
    /// What has been spawned, if the scene is already running. `#` and an id is then a name too.
    spawned: Option<Vec<Entity>>,
    /// Where pictures are found from.
    folder: PathBuf,
    pub warnings: Warnings,
    pub files: Vec<PathBuf>,
}

impl Builder {
    pub fn set_world(&mut self, table: &format::World) -> Built<()> {
        self.settings = settings(table);
        self.settings.validate()?;
        self.info.steps = whole(table.steps, DEFAULT_STEPS);
        Ok(())
    }

    pub fn finish(mut self) -> Built<Scene> {
        self.info.cues.sort_by_key(|cue| cue.step);
        let mut scene = Scene::assemble(self.world, Simulation::new(self.settings)?, self.info);
        (scene.warnings, scene.files) = (self.warnings.into_lines(), self.files);
        Ok(scene)
    }

    pub fn length_unit(&self) -> f32 {
        self.settings.length_unit
    }

    fn each<T>(
        &mut self,
        key: &str,
        list: &Option<Vec<T>>,
        mut add: impl FnMut(&mut Self, &T) -> Built<()>,
    ) -> Built<()> {
        list.iter().flatten().enumerate().try_for_each(|(index, item)| {
            add(self, item).map_err(|error| error.within(format_args!("{key}[{index}]")))
        })
    }

    fn spawn(&mut self, name: &Option<String>, components: impl DynamicBundle) -> Built<()> {
        let taken = |name: &&String| {
            self.info.entities.get(*name).is_some_and(|&other| self.world.contains(other))
        };
        if let Some(name) = name.as_ref().filter(taken) {
            return Err(SceneError::new(
                "name",
                format!("`{name}` is already the name of something else"),
            ));
        }
        let entity = self.world.spawn(components);
        self.spawned.iter_mut().for_each(|spawned| spawned.push(entity));
        name.iter().for_each(|name| self.info.name(name, entity));
        Ok(())
    }

    /// The entity that `key` names, which must match `Q`: be a `noun`.
    fn find<Q: Query>(&self, key: &str, name: &str, noun: &str) -> Built<Entity> {
        let fits = |entity: Entity| self.world.satisfies::<Q>(entity);
        let by_id = || {
            self.spawned.as_ref()?;
            Entity::from_bits(name.strip_prefix('#')?.parse().ok()?)
        };
        match self.info.entities.get(name).copied().or_else(by_id) {
            Some(entity) if !self.world.contains(entity) => {
                Err(SceneError::new(key, format!("`{name}` has been removed")))
            }
            Some(entity) if fits(entity) => Ok(entity),
            Some(_) => Err(SceneError::new(key, format!("`{name}` is not a {noun}"))),
            None => {
                let names = self
                    .info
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

pub fn needed<'a, T>(key: &str, value: &'a Option<T>) -> Built<&'a T> {
    value.as_ref().ok_or_else(|| SceneError::new("", format!("the key `{key}` is missing")))
}

pub fn checked_point(key: &str, point: Point) -> Built<Vec2> {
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
