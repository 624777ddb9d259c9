//! Hands a table to JavaScript.

use js_sys::{Array, BigUint64Array, Float32Array, Float64Array};
use limpet2d_binding::{Column, Table};
use wasm_bindgen::JsValue;

/// A `[key, values]` for each column. Points take two numbers to a row.
pub fn columns(table: Table) -> Array {
    let pairs = table.columns.into_iter().map(|(key, column)| {
        let values: JsValue = match column {
            Column::Ids(ids) => BigUint64Array::from(&ids[..]).into(),
            Column::Wholes(wholes) => {
                let numbers = Vec::from_iter(wholes.into_iter().map(|whole| whole as f64));
                Float64Array::from(&numbers[..]).into()
            }
            Column::Numbers(numbers) => Float32Array::from(&numbers[..]).into(),
            Column::Times(times) => Float64Array::from(&times[..]).into(),
            Column::Points(points) => Float32Array::from(points.as_flattened()).into(),
            Column::Words(words) => Array::from_iter(words.into_iter().map(JsValue::from)).into(),
        };
        Array::of2(&key.into(), &values)
    });
    pairs.collect()
}
