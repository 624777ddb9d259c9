//! The class that holds a scene. Its Python wrapper checks shapes, and lets one thread in at a time.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use limpet2d::Threads;
use limpet2d_binding::{self as binding, EventLog, Id, Property, Result, Table};
use limpet2d_scene::Scene;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Bytes, Columns, Rows, columns, from_bytes, to_bytes};
use crate::errors::{detached, parse, raised};
use crate::picture::{self, View};
use crate::{pools, settings};

/// Stepping returns this often, so that Python can act on a signal. Taking the GIL back from a busy thread
/// takes 5 ms.
const SLICE: Duration = Duration::from_millis(100);

/// The events of one call of `Scene.step`.
#[pyclass(module = "limpet2d._native")]
pub struct Log(Option<EventLog>);

#[pymethods]
impl Log {
    #[new]
    fn new(kinds: Vec<String>) -> PyResult<Self> {
        Ok(Self(Some(EventLog::new(kinds.iter().map(String::as_str)).map_err(raised)?)))
    }

    fn rows(&self) -> usize {
        self.0.as_ref().map_or(0, EventLog::rows)
    }

    /// Each kind's events, which it gives up.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<BTreeMap<&'static str, Columns<'py>>> {
        let tables = self.0.take().into_iter().flat_map(EventLog::into_tables);
        tables.map(|(kind, table)| Ok((kind, columns(py, table)?))).collect()
    }
}

#[pyclass(module = "limpet2d._native")]
pub struct Run {
    run: binding::Run,
    #[pyo3(get, set)]
    threads: usize,
    /// The pool that its simulation has. It has none until it needs one, so a sweep's worker starts no thread.
    pool: Option<pools::Key>,
}

impl Run {
    fn start(
        py: Python,
        begin: fn(Scene) -> binding::Run,
        make: impl FnOnce() -> Result<Scene> + Send,
    ) -> PyResult<Self> {
        let run = detached(py, || Ok(begin(make()?.with_threads(Threads::None))))?;
        Ok(Self { run, threads: pools::cores(), pool: None })
    }

    fn with<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut binding::Run) -> Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, || work(&mut self.run))
    }

    fn with_threads<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut binding::Run) -> Result<T> + Send,
    ) -> PyResult<T> {
        let wanted = (std::process::id(), self.threads);
        if self.pool != Some(wanted) {
            self.run.scene_mut().simulation.set_threads(pools::pool(py, wanted)?);
            self.pool = Some(wanted);
        }
        self.with(py, work)
    }

    fn query<'py>(
        &mut self,
        py: Python<'py>,
        ask: impl FnOnce(&mut binding::Run) -> Result<Table> + Send,
    ) -> PyResult<Columns<'py>> {
        columns(py, self.with_threads(py, ask)?)
    }
}

#[pymethods]
impl Run {
    #[staticmethod]
    fn open(py: Python, scene: PathBuf) -> PyResult<Self> {
        Self::start(py, binding::Run::new, || binding::open(&scene))
    }

    #[staticmethod]
    fn build(py: Python, tables: &str, folder: PathBuf) -> PyResult<Self> {
        Self::start(py, binding::Run::new, || Ok(Scene::from_tables(&parse(tables)?, &folder)?))
    }

    #[staticmethod]
    fn restore(py: Python, snapshot: &[u8]) -> PyResult<Self> {
        Self::start(py, binding::Run::resumed, || Ok(Scene::from_snapshot(snapshot)?))
    }

    fn snapshot(&mut self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |run| run.save())
    }

    /// The counts of the report, which a snapshot does not hold.
    #[getter]
    fn tally(&self) -> String {
        serde_json::json!(self.run.tally).to_string()
    }

    #[setter]
    fn set_tally(&mut self, tally: &str) -> PyResult<()> {
        self.run.tally = parse(tally).map_err(raised)?;
        Ok(())
    }

    fn files(&self) -> Vec<PathBuf> {
        self.run.scene().files.clone()
    }

    /// Those of the loader from the index `seen` on.
    fn build_warnings(&self, seen: usize) -> Vec<String> {
        self.run.scene().warnings.iter().skip(seen).cloned().collect()
    }

    fn step_warnings(&mut self) -> Vec<String> {
        self.run.take_warnings()
    }

    fn total_steps(&self) -> u64 {
        self.run.scene().simulation.steps()
    }

    fn planned_steps(&self) -> u64 {
        self.run.scene().planned_steps()
    }

    fn time(&self) -> f64 {
        self.run.scene().simulation.time()
    }

    /// Takes as many of `most` steps as fit in a [`SLICE`], and returns how many that was.
    fn step(&mut self, py: Python, most: u64, log: Option<&mut Log>) -> PyResult<u64> {
        let mut log = log.and_then(|log| log.0.as_mut());
        self.with_threads(py, |run| {
            let (start, mut taken) = (Instant::now(), 0);
            while taken < most && (taken == 0 || start.elapsed() < SLICE) {
                run.step();
                log.iter_mut().for_each(|log| log.add(run.scene()));
                taken += 1;
            }
            Ok(taken)
        })
    }

    fn report(&mut self, py: Python) -> PyResult<String> {
        self.with_threads(py, |run| Ok(run.report().to_string()))
    }

    fn hash(&mut self, py: Python) -> PyResult<String> {
        self.with(py, |run| Ok(run.hash()))
    }

    fn png(&mut self, py: Python, size: [u16; 2], view: Option<View>) -> PyResult<Vec<u8>> {
        self.with_threads(py, |run| picture::png(run.scene(), size, view))
    }

    fn configure(&mut self, py: Python, changes: &str) -> PyResult<()> {
        self.with(py, |run| parse::<settings::Changes>(changes)?.apply(run.scene_mut()))
    }

    fn add_to_seeds(&mut self, offset: u64) {
        settings::add_to_seeds(self.run.scene_mut(), offset);
    }

    fn id(&self, name: &str) -> PyResult<Id> {
        self.run.id_of(name).map_err(raised)
    }

    fn names(&self) -> Vec<(Id, &str)> {
        self.run.scene().named().map(|(name, entity)| (binding::id(entity), name)).collect()
    }

    fn ids<'py>(&mut self, py: Python<'py>, kind: &str) -> PyResult<Bytes<'py>> {
        Ok(to_bytes(py, &self.with(py, |run| run.ids(kind))?))
    }

    fn state(&mut self, py: Python, id: Id) -> PyResult<String> {
        self.with(py, |run| Ok(run.state(id).to_string()))
    }

    fn read<'py>(&mut self, py: Python<'py>, property: &str, ids: &[u8]) -> PyResult<Bytes<'py>> {
        let values = self.with(py, |run| run.read(Property::named(property)?, &from_bytes(ids)))?;
        Ok(to_bytes(py, &values))
    }

    fn write(&mut self, py: Python, property: &str, ids: &[u8], values: &[u8]) -> PyResult<()> {
        self.with(py, |run| {
            run.write(Property::named(property)?, &from_bytes(ids), &from_bytes(values))
        })
    }

    fn spawn<'py>(&mut self, py: Python<'py>, kind: &str, tables: &str) -> PyResult<Bytes<'py>> {
        Ok(to_bytes(py, &self.with(py, |run| run.spawn(kind, parse(tables)?))?))
    }

    /// Each column is its place, and the form and the bytes of its [`Rows`].
    fn spawn_rows<'py>(
        &mut self,
        py: Python<'py>,
        kind: &str,
        table: &str,
        rows: usize,
        columns: Vec<(String, String, Bound<'py, PyBytes>)>,
    ) -> PyResult<Bytes<'py>> {
        let owned = columns.iter().map(|(_, form, bytes)| Rows::new(form, bytes.as_bytes()));
        let owned: Vec<_> = owned.collect::<Result<_>>().map_err(raised)?;
        let places = columns.iter().map(|column| column.0.as_str());
        let varied = Vec::from_iter(places.zip(owned.iter().map(Rows::varied)));
        Ok(to_bytes(py, &self.with(py, |run| run.spawn_rows(kind, parse(table)?, rows, &varied))?))
    }

    fn despawn(&mut self, py: Python, ids: &[u8]) -> PyResult<()> {
        self.with(py, |run| run.despawn(&from_bytes(ids)))
    }

    fn act(&mut self, py: Python, entry: &str) -> PyResult<()> {
        self.with(py, |run| run.act(parse(entry)?))
    }

    fn blast(
        &mut self,
        py: Python,
        center: [f32; 2],
        radius: f32,
        impulse: f32,
        occlusion: bool,
    ) -> PyResult<()> {
        self.with(py, |run| run.blast(center, radius, impulse, occlusion))
    }

    fn rays<'py>(
        &mut self,
        py: Python<'py>,
        starts: &[u8],
        ends: &[u8],
        every: bool,
        filter: &str,
    ) -> PyResult<Columns<'py>> {
        self.query(py, |run| {
            run.rays(&from_bytes(starts), &from_bytes(ends), every, &parse(filter)?)
        })
    }

    fn at_points<'py>(
        &mut self,
        py: Python<'py>,
        points: &[u8],
        filter: &str,
    ) -> PyResult<Columns<'py>> {
        self.query(py, |run| run.at_points(&from_bytes(points), &parse(filter)?))
    }

    fn nearest<'py>(
        &mut self,
        py: Python<'py>,
        points: &[u8],
        max_distance: f32,
        filter: &str,
    ) -> PyResult<Columns<'py>> {
        self.query(py, |run| run.nearest(&from_bytes(points), max_distance, &parse(filter)?))
    }

    fn near<'py>(
        &mut self,
        py: Python<'py>,
        shape: &str,
        max_distance: f32,
        filter: &str,
    ) -> PyResult<Columns<'py>> {
        self.query(py, |run| run.near(&parse(shape)?, max_distance, &parse(filter)?))
    }

    fn cast<'py>(
        &mut self,
        py: Python<'py>,
        shape: &str,
        travel: [f32; 2],
        filter: &str,
    ) -> PyResult<Columns<'py>> {
        self.query(py, |run| run.cast(&parse(shape)?, travel, &parse(filter)?))
    }

    fn contacts<'py>(&mut self, py: Python<'py>, body: Id) -> PyResult<Columns<'py>> {
        self.query(py, |run| run.contacts(body))
    }
}
