//! What `src/scene.ts` calls. That checks the types of the arguments, and documents them.
//!
//! Tables arrive as JSON, ids as `bigint`, and bulk data as typed arrays.

mod columns;
mod fault;
mod outlines;

use columns::columns;
use fault::Result;
use js_sys::Array;
use limpet2d::Threads;
use limpet2d_binding::{Error, EventLog, Id, Property, Varied};
use limpet2d_scene::{Scene, built_in_scenes};
use serde_json::Value;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

fn parse(json: &str) -> Result<Value> {
    Ok(serde_json::from_str(json).map_err(|error| Error::Argument(error.to_string()))?)
}

#[wasm_bindgen]
pub struct Run(limpet2d_binding::Run);

impl Run {
    fn start(scene: Scene) -> Self {
        Self(limpet2d_binding::Run::new(scene.with_threads(Threads::None)))
    }
}

#[wasm_bindgen]
impl Run {
    pub fn from_tables(tables: &str) -> Result<Self> {
        Ok(Self::start(Scene::from_tables(&parse(tables)?, "".as_ref())?))
    }

    pub fn from_json(text: &str) -> Result<Self> {
        Ok(Self::start(Scene::from_json(text)?))
    }

    pub fn from_toml(text: &str) -> Result<Self> {
        Ok(Self::start(Scene::from_toml(text)?))
    }

    pub fn built_in(name: &str) -> Result<Self> {
        let scene = built_in_scenes().iter().find(|scene| scene.name() == name);
        let scene = scene.ok_or_else(|| {
            let known = Vec::from_iter(built_in_scenes().iter().map(|scene| scene.name()));
            let known = known.join(", ");
            Error::Argument(format!("no built-in scene is called {name:?}; there are: {known}"))
        })?;
        Ok(Self::start(scene.build()))
    }

    pub fn restore(bytes: &[u8]) -> Result<Self> {
        let scene = Scene::from_snapshot(bytes)?.with_threads(Threads::None);
        Ok(Self(limpet2d_binding::Run::resumed(scene)))
    }

    pub fn step(&mut self) {
        self.0.step();
    }

    pub fn steps(&self) -> f64 {
        self.0.scene().simulation.steps() as f64
    }

    pub fn planned_steps(&self) -> f64 {
        self.0.scene().planned_steps() as f64
    }

    pub fn hz(&self) -> f32 {
        self.0.scene().simulation.settings().hz
    }

    pub fn hash(&self) -> String {
        self.0.hash()
    }

    pub fn report(&self) -> String {
        self.0.report().to_string()
    }

    pub fn save(&self) -> Result<Vec<u8>> {
        Ok(self.0.save()?)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        // Lending the scene out makes queries look for changes, so that is done only at need.
        let loading = match self.0.scene().warnings.is_empty() {
            true => Vec::new(),
            false => std::mem::take(&mut self.0.scene_mut().warnings),
        };
        [loading, self.0.take_warnings()].concat()
    }

    pub fn spawn(&mut self, list: &str, table: &str) -> Result<Id> {
        Ok(self.0.spawn(list, vec![parse(table)?])?[0])
    }

    /// `values` holds the column of each of `places` in turn, with `widths` numbers to a row.
    pub fn spawn_rows(
        &mut self,
        list: &str,
        table: &str,
        rows: usize,
        places: Vec<String>,
        widths: &[usize],
        mut values: &[f64],
    ) -> Result<Vec<Id>> {
        let varied = Vec::from_iter(places.iter().zip(widths).map(|(place, &width)| {
            let column = values.split_off(..rows * width).unwrap_or_default();
            (&place[..], if width == 2 { Varied::Points(column) } else { Varied::Numbers(column) })
        }));
        Ok(self.0.spawn_rows(list, parse(table)?, rows, &varied)?)
    }

    pub fn despawn(&mut self, ids: &[Id]) -> Result<()> {
        Ok(self.0.despawn(ids)?)
    }

    pub fn act(&mut self, action: &str) -> Result<()> {
        Ok(self.0.act(parse(action)?)?)
    }

    pub fn blast(
        &mut self,
        x: f32,
        y: f32,
        radius: f32,
        impulse: f32,
        occlusion: bool,
    ) -> Result<()> {
        Ok(self.0.blast([x, y], radius, impulse, occlusion)?)
    }

    pub fn id(&self, name: &str) -> Result<Id> {
        Ok(self.0.id_of(name)?)
    }

    pub fn name(&self, id: Id) -> Option<String> {
        self.0.name_of(id).map(String::from)
    }

    pub fn has(&self, id: Id) -> bool {
        self.0.entity(id).is_ok()
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.0.id_of(name).is_ok_and(|id| self.has(id))
    }

    pub fn ids(&self, list: &str) -> Result<Vec<Id>> {
        Ok(self.0.ids(list)?)
    }

    pub fn state(&self, id: Id) -> String {
        self.0.state(id).to_string()
    }

    pub fn read(&self, property: &str, ids: &[Id]) -> Result<Vec<f32>> {
        Ok(self.0.read(Property::named(property)?, ids)?)
    }

    pub fn write(&mut self, property: &str, ids: &[Id], values: &[f32]) -> Result<()> {
        Ok(self.0.write(Property::named(property)?, ids, values)?)
    }

    pub fn outlines(&self) -> Array {
        outlines::outlines(self.0.scene())
    }

    pub fn events(&self, kind: &str) -> Result<Array> {
        let mut log = EventLog::new([kind])?;
        log.add(self.0.scene());
        Ok(columns(log.into_tables().next().unwrap_or_default().1))
    }

    pub fn ray(&self, from: &[f32], to: &[f32], all: bool, filter: &str) -> Result<Array> {
        Ok(columns(self.0.rays(from, to, all, &parse(filter)?)?))
    }

    pub fn at_point(&self, point: &[f32], filter: &str) -> Result<Array> {
        Ok(columns(self.0.at_points(point, &parse(filter)?)?))
    }

    pub fn nearest(&self, point: &[f32], distance: f32, filter: &str) -> Result<Array> {
        Ok(columns(self.0.nearest(point, distance, &parse(filter)?)?))
    }

    pub fn near(&mut self, shape: &str, distance: f32, filter: &str) -> Result<Array> {
        Ok(columns(self.0.near(&parse(shape)?, distance, &parse(filter)?)?))
    }

    pub fn cast(&mut self, shape: &str, x: f32, y: f32, filter: &str) -> Result<Array> {
        Ok(columns(self.0.cast(&parse(shape)?, [x, y], &parse(filter)?)?))
    }

    pub fn contacts(&self, body: Id) -> Result<Array> {
        Ok(columns(self.0.contacts(body)?))
    }
}
