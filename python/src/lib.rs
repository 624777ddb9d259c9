//! `limpet2d._native`, which the package's `Scene` wraps.
//!
//! Tables cross as JSON text and arrays as their bytes. Both are copies, so work goes on without the GIL.

mod arrays;
mod errors;
mod picture;
mod pools;
mod run;
mod settings;

#[pyo3::pymodule]
mod _native {
    use std::path::PathBuf;

    use limpet2d_binding::{EVENT_KINDS, Property};
    use limpet2d_scene::Scene;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::errors::SceneError;
    use crate::errors::{detached, raised};
    #[pymodule_export]
    use crate::run::{Log, Run};

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// The same for all wheels that give the same results.
    #[pymodule_export]
    const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("LIMPET2D_SOURCES"));

    /// The JSON Schema of scene files.
    #[pyfunction]
    fn schema() -> String {
        Scene::schema()
    }

    /// The tables of a scene file, or `None` for a map.
    #[pyfunction]
    fn tables(py: Python, path: PathBuf) -> PyResult<Option<String>> {
        detached(py, || Ok(Scene::tables_in(&path)?.map(|tables| tables.to_string())))
    }

    /// How many numbers a property is.
    #[pyfunction]
    fn width(property: &str) -> PyResult<usize> {
        Ok(Property::named(property).map_err(raised)?.width)
    }

    #[pyfunction]
    fn event_kinds() -> Vec<&'static str> {
        EVENT_KINDS.iter().map(|kind| kind.name).collect()
    }
}
