//! `bindgen MODULE FOLDER` does what `wasm-bindgen --target web` does. That program must have the
//! very version of the library, and here one lock file holds both.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [module, folder] = &arguments[..] else { bail!("usage: bindgen MODULE FOLDER") };
    Bindgen::new().input_path(module).web(true)?.typescript(true).generate(folder)
}
