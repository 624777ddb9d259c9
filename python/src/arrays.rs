//! Arrays to and from the bytes that NumPy keeps them in.

use bytemuck::Pod;
use limpet2d_binding::{Column, Id, Result, Table, Varied};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};
use serde_json::Value;

use crate::errors::parse;

pub type Bytes<'py> = Bound<'py, PyByteArray>;

/// Each column's key, its NumPy type, and its bytes or its list of words.
pub type Columns<'py> = Vec<(String, &'static str, Bound<'py, PyAny>)>;

/// Python does not promise to align its bytes.
pub fn from_bytes<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

pub fn to_bytes<'py, T: Pod>(py: Python<'py>, values: &[T]) -> Bytes<'py> {
    PyByteArray::new(py, bytemuck::cast_slice(values))
}

/// The values of one key of many tables.
pub enum Rows {
    Ids(Vec<Id>),
    Points(Vec<f64>),
    Numbers(Vec<f64>),
    Values(Vec<Value>),
}

impl Rows {
    /// The bytes of any form but these three are a JSON list.
    pub fn new(form: &str, bytes: &[u8]) -> Result<Self> {
        Ok(match form {
            "ids" => Self::Ids(from_bytes(bytes)),
            "points" => Self::Points(from_bytes(bytes)),
            "numbers" => Self::Numbers(from_bytes(bytes)),
            _ => Self::Values(parse(&String::from_utf8_lossy(bytes))?),
        })
    }

    pub fn varied(&self) -> Varied<'_> {
        match self {
            Self::Ids(rows) => Varied::Ids(rows),
            Self::Points(rows) => Varied::Points(rows),
            Self::Numbers(rows) => Varied::Numbers(rows),
            Self::Values(rows) => Varied::Values(rows),
        }
    }
}

/// A point becomes two columns, since a data frame takes only flat ones.
pub fn columns(py: Python, table: Table) -> PyResult<Columns> {
    let mut columns = Columns::new();
    for (key, column) in table.columns {
        let (dtype, values) = match column {
            // None uses the top bit, and NumPy makes floats where unsigned numbers meet signed ones.
            Column::Ids(values) | Column::Wholes(values) => {
                ("i8", to_bytes(py, &values).into_any())
            }
            Column::Numbers(values) => ("f4", to_bytes(py, &values).into_any()),
            Column::Times(values) => ("f8", to_bytes(py, &values).into_any()),
            Column::Words(words) => ("U", PyList::new(py, words)?.into_any()),
            Column::Points(points) => {
                for (axis, name) in ["x", "y"].into_iter().enumerate() {
                    let values = Vec::from_iter(points.iter().map(|point| point[axis]));
                    columns.push((format!("{key}_{name}"), "f4", to_bytes(py, &values).into_any()));
                }
                continue;
            }
        };
        columns.push((key.into(), dtype, values));
    }
    Ok(columns)
}
