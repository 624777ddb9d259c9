//! The test of the golden hash, for Node to call. Rust's own harness can neither choose a test nor
//! print on `wasm32-unknown-unknown`.

use limpet2d::Simulation;
use wasm_bindgen::prelude::*;

#[allow(dead_code, unused_imports, reason = "the file's other tests are left out")]
#[path = "../../../../tests/churn.rs"]
mod churn;

/// Traps unless the hash holds. Returns the name of the vector instructions that were used.
#[wasm_bindgen]
pub fn check() -> String {
    console_error_panic_hook::set_once();
    churn::the_golden_hash_holds_at_every_simd_level();
    Simulation::default().simd_name().into()
}
