//! Merges the crates' rustdoc JSON into one crate, in which a re-export leads to its item wherever
//! that is defined.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use rustdoc_types::{Crate, FORMAT_VERSION, Id, ItemKind, ItemSummary};
use serde_json::Value;

use crate::STABLE;
use crate::workspace::{Workspace, crate_name};

/// The items of the stable crates and of their parts.
pub struct Docs {
    /// Every item, numbered anew.
    pub merged: Crate,
    /// The root module of each crate that was merged, by the crate's name.
    pub roots: HashMap<String, Id>,
}

/// What makes an item the same one in every crate's JSON.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// Where it is defined.
    Path(Vec<String>, ItemKind),
    /// The number of a file, and an id there, for items with no path, such as impls.
    Local(usize, Id),
}

/// Documents the workspace, and merges the result.
pub fn read(workspace: &Workspace) -> Result<Docs> {
    workspace.document()?;
    let folder = workspace.doc_folder()?;
    let mut ids = HashMap::new();
    let mut roots = HashMap::new();
    let (mut index, mut paths) = (HashMap::new(), HashMap::new());
    let mut last = None;
    for (number, package) in workspace.packages(&STABLE)?.into_iter().enumerate() {
        let name = crate_name(package);
        let file = folder.join(format!("{name}.json"));
        let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let json: Value = serde_json::from_slice(&bytes)?;
        ensure!(
            json["format_version"] == FORMAT_VERSION,
            "rustdoc writes format {}, and this reads {FORMAT_VERSION}: see released/README.md",
            json["format_version"]
        );
        let krate: Crate = serde_json::from_value(json)?;
        let mut merged_id = |id| {
            let key = match krate.paths.get(&id) {
                Some(ItemSummary { path, kind, .. }) => Key::Path(path.clone(), *kind),
                None => Key::Local(number, id),
            };
            let next = Id(ids.len() as u32);
            *ids.entry(key).or_insert(next)
        };
        roots.insert(name, merged_id(krate.root));
        paths.extend(krate.paths.iter().map(|(id, summary)| (merged_id(*id), summary.clone())));
        for mut item in krate.index.values().filter(|item| item.crate_id == 0).cloned() {
            let mut inner = serde_json::to_value(&item.inner)?;
            renumber(&mut inner, &mut merged_id);
            item.inner = serde_json::from_value(inner)?;
            item.id = merged_id(item.id);
            index.insert(item.id, item);
        }
        last = Some(krate);
    }
    let merged = Crate { index, paths, ..last.context("no crates")? };
    Ok(Docs { merged, roots })
}

/// Replaces the ids in the JSON of an `ItemEnum`, where every number is one.
fn renumber(value: &mut Value, new: &mut impl FnMut(Id) -> Id) {
    match value {
        Value::Number(id) => *id = new(Id(id.as_u64().expect("an id") as u32)).0.into(),
        Value::Array(values) => values.iter_mut().for_each(|value| renumber(value, new)),
        Value::Object(fields) => fields.values_mut().for_each(|value| renumber(value, new)),
        _ => {}
    }
}
