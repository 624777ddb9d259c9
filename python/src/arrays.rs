//! Arrays to and from the bytes that NumPy keeps them in.

use bytemuck::Pod;
use limpet2d_binding::{Column, Table};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};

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

/// A point becomes two columns, since a data frame takes only flat ones.
pub fn columns(py: Python, table: Table) -> PyResult<Columns> {
    let mut columns = Columns::new();
    for (key, column) in table.columns {
        let (dtype, values) = match column {
            // Only a tag can use the top bit. NumPy makes floats of sums of signed and unsigned numbers.
            Column::Wholes(tags) if key.starts_with("tag") => {
                ("u8", to_bytes(py, &tags).into_any())
            }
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
