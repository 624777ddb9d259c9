//! The library's errors as exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use limpet2d_binding::{Error, Result};
use pyo3::exceptions::{PyKeyError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

pyo3::create_exception!(
    limpet2d,
    SceneError,
    PyValueError,
    "A scene, a table, a snapshot or a value that the library refuses."
);

pub fn raised(error: Error) -> PyErr {
    match error {
        Error::Missing(message) => PyKeyError::new_err(message),
        other => SceneError::new_err(other.to_string()),
    }
}

/// Runs `work` without the GIL. A panic would otherwise be raised as what `except Exception` lets through.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    match py.detach(|| catch_unwind(AssertUnwindSafe(work))) {
        Ok(result) => result.map_err(raised),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Err(PyRuntimeError::new_err(format!("Limpet2D has met a bug of its own: {text}")))
        }
    }
}

/// Reads JSON that Python wrote, so a position in it would mean nothing to the user.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let position = format!(" at line {} column {}", error.line(), error.column());
        Error::Argument(error.to_string().trim_end_matches(&position).into())
    })
}
