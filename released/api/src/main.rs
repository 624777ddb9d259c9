//! Lists Limpet2D's public Rust API, and compares it with the list made at the last release.
//!
//! Each line of the list is one thing that a program may rely on, so a change is compatible if
//! every released line still holds.

mod docs;
mod list;
mod workspace;

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::workspace::Workspace;

/// The packages whose API is kept.
const STABLE: [&str; 3] = ["limpet2d", "limpet2d-scene", "limpet2d-viewer"];

fn main() -> Result<()> {
    let write = match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [] => false,
        [flag] if flag == "--write" => true,
        _ => bail!("the only option is --write, which rewrites released/api.txt"),
    };
    let tool = Path::new(env!("CARGO_MANIFEST_DIR"));
    let file = tool.join("../api.txt");
    let workspace = Workspace::read(tool)?;
    let current = list::list(&workspace, docs::read(&workspace)?)?;
    if write {
        let text: String = current.iter().map(|line| format!("{line}\n")).collect();
        return fs::write(file, text).context("cannot write released/api.txt");
    }

    let text = fs::read_to_string(file).context("cannot read released/api.txt")?;
    let released: BTreeSet<String> = text.lines().map(String::from).collect();
    ensure!(!released.is_empty(), "released/api.txt is empty");
    let added: Vec<_> = current.difference(&released).collect();
    let broken: Vec<_> = released
        .difference(&current)
        .filter(|old| !added.iter().any(|new| requires_less(new, old)))
        .collect();
    added.iter().for_each(|line| println!("+ {line}"));
    broken.iter().for_each(|line| println!("- {line}"));
    ensure!(broken.is_empty(), "the released API is broken: the lines marked - no longer hold");
    println!("the released Rust API is kept: {} lines, and {} new", released.len(), added.len());
    Ok(())
}

/// Whether both lines list a trait's required items, and `new` lists none that `old` does not.
fn requires_less(new: &str, old: &str) -> bool {
    match (new.split_once(list::REQUIRES), old.split_once(list::REQUIRES)) {
        (Some((name, new)), Some((old_name, old))) if name == old_name => {
            new.split_whitespace().all(|item| old.split_whitespace().any(|known| known == item))
        }
        _ => false,
    }
}
