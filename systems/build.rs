//! Hashes the sources, to mark which build can read the exact part of a snapshot.

use std::io;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    let mut hash = Xxh3::new();
    // A published crate has no siblings, and its version stands for theirs.
    hash.update(env!("CARGO_PKG_VERSION").as_bytes());
    for folder in ["src", "../core/src", "../collision/src"]
        .into_iter()
        .filter(|folder| std::fs::exists(folder).unwrap_or(false))
    {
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
    println!("cargo::rustc-env=LIMPET2D_LAYOUT={:016x}", hash.digest());
    Ok(())
}
