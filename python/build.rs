//! Hashes the library's sources. Two builds of one version may differ, and a sweep must not mix their rows.

use std::io;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    let mut hash = Xxh3::new();
    for folder in ["core", "collision", "systems", "scene", "binding"] {
        let folder = format!("../{folder}/src");
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                // By line, since a checkout on Windows may end them otherwise.
                std::fs::read_to_string(path)?
                    .lines()
                    .for_each(|line| hash.update(line.as_bytes()));
            }
        }
    }
    println!("cargo::rustc-env=LIMPET2D_SOURCES={:016x}", hash.digest());
    Ok(())
}
