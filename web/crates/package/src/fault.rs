//! Turns the library's errors into exceptions.

use js_sys::RangeError;
use limpet2d_binding::Error;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../errors.js")]
extern "C" {
    type SceneError;

    #[wasm_bindgen(constructor)]
    fn new(message: &str, place: &str, line: Option<usize>, column: Option<usize>) -> SceneError;
}

pub struct Fault(Error);

pub type Result<T> = std::result::Result<T, Fault>;

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Fault> for JsValue {
    fn from(Fault(error): Fault) -> Self {
        match error {
            Error::Scene(error) => {
                let (line, column) = error.position.unzip();
                SceneError::new(&error.to_string(), &error.place, line, column).into()
            }
            other => RangeError::new(&other.to_string()).into(),
        }
    }
}
