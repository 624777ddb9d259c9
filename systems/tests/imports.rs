//! Imports run one way, between the crate's folders and between the engine's.

use std::path::Path;

use walkdir::WalkDir;

const CRATE: &[&[&str]] = &[&["exec"], &["engine"], &["sync"], &["format"], &["api"]];

/// Every name that follows `prefix` in the code under `path`.
fn imports(path: &Path, prefix: &str) -> Vec<String> {
    let roots = [path.to_owned(), path.with_extension("rs")];
    let files =
        roots.iter().flat_map(WalkDir::new).flatten().filter(|entry| entry.file_type().is_file());
    let texts: Vec<String> =
        files.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
    assert!(!texts.is_empty(), "{} has no source", path.display());
    let code = texts
        .iter()
        .flat_map(|text| text.lines())
        .filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split(prefix).skip(1));
    paths
        .map(|rest| rest.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect())
        .collect()
}

/// Each module may import from itself, and from the layers before its own.
fn check(folder: &str, prefix: &str, layers: &[&[&str]]) {
    for (depth, layer) in layers.iter().enumerate() {
        for module in *layer {
            for name in
                imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(module), prefix)
            {
                let allowed = name == *module || layers[..depth].concat().contains(&&*name);
                assert!(allowed, "`{module}` imports `{prefix}{name}`");
            }
        }
    }
}

#[test]
fn the_crates_folders_import_downwards() {
    check("src", "crate::", CRATE);
}

#[test]
fn the_engines_modules_import_from_the_groups_above_them() {
    let groups: Vec<Vec<&str>> = include_str!("../src/engine/mod.rs")
        .replace('\r', "")
        .leak()
        .split("\n\n")
        .map(|group| {
            group
                .lines()
                .filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'))
                .collect()
        })
        .collect();
    assert!(groups.concat().contains(&"schedule"));
    check("src/engine", "crate::engine::", &groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
}

#[test]
fn the_reader_of_version_1_names_no_live_type() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/format/v1");
    for prefix in ["crate::", "limpet2d_", "glam::", "hecs::", "super::super::"] {
        assert_eq!(imports(&folder, prefix), [""; 0], "{prefix}");
    }
}
