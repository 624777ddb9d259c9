//! Turns the merged docs into lines, which name each item by the path that users write.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use public_api::PublicItem;
use public_api::tokens::Token;
use rustdoc_types::{
    Attribute, Crate, Id, Item, ItemEnum, ItemKind, Module, StructKind, VariantKind,
};

use crate::STABLE;
use crate::docs::Docs;
use crate::workspace::{Workspace, crate_name};

/// Stands between a trait and the items that an impl of it must have.
pub const REQUIRES: &str = " requires only:";

/// Stands for the path of a workspace's item that no stable crate exports.
const UNEXPORTED: &str = "unexported";

/// Traits that the compiler implements, and that no program on stable Rust can depend on.
const UNSTABLE_TRAITS: [&str; 3] = ["Freeze", "TrivialClone", "UnsafeUnpin"];

/// Everything that a program may rely on.
pub fn list(workspace: &Workspace, mut docs: Docs) -> Result<BTreeSet<String>> {
    let mut lines = BTreeSet::new();
    let mut names = HashMap::new();
    let mut again = Vec::new();
    for package in STABLE {
        let name = crate_name(package);
        let mut found = Vec::new();
        exports(&docs.merged, docs.roots[&name], &name, &mut found)?;
        // An item goes by its shortest path, in the first crate that exports it.
        found.sort_by_key(|(path, _)| (path.matches("::").count(), path.clone()));
        for (path, id) in found {
            if docs.merged.index.contains_key(&id) && !names.contains_key(&id) {
                names.insert(id, path);
            } else {
                again.push((path, id));
            }
        }
        lines.extend(workspace.features(package)?.map(|it| format!("{name} has feature {it}")));
    }
    rename(&mut docs, &names);
    for (path, id) in again {
        let target = docs.merged.paths.get(&id).with_context(|| format!("{path} is unknown"))?;
        ensure!(target.path[0] != UNEXPORTED, "rustdoc does not describe {path}");
        lines.insert(format!("pub use {} as {path}", target.path.join("::")));
    }

    let items = render(&mut docs.merged, &names, workspace)?;
    let rendered: HashMap<_, _> = items.iter().map(|it| (it.id(), it.to_string())).collect();
    for item in &items {
        lines.extend(signatures(&docs.merged, item, &rendered));
    }
    for (id, name) in &names {
        guarantees(&docs.merged, &docs.merged.index[id], name, &mut lines);
    }
    let dependencies = dependencies(workspace, &docs, &lines)?;
    Ok(lines.into_iter().chain(dependencies).collect())
}

/// Collects the paths that `module`, which is reached as `prefix`, exports.
fn exports(krate: &Crate, module: Id, prefix: &str, found: &mut Vec<(String, Id)>) -> Result<()> {
    let Some(ItemEnum::Module(module)) = krate.index.get(&module).map(|item| &item.inner) else {
        bail!("{prefix} has a glob that cannot be followed: name its items");
    };
    for item in module.items.iter().filter_map(|id| krate.index.get(id)) {
        let (name, id) = match (&item.inner, &item.name) {
            (ItemEnum::Use(used), _) => {
                let id = used.id.with_context(|| format!("{} is unknown", used.source))?;
                if used.is_glob {
                    exports(krate, id, prefix, found)?;
                    continue;
                }
                (&used.name, id)
            }
            (_, Some(name)) => (name, item.id),
            (_, None) => continue,
        };
        let path = format!("{prefix}::{name}");
        if krate.index.get(&id).is_some_and(|item| matches!(item.inner, ItemEnum::Module(_))) {
            exports(krate, id, &path, found)?;
        }
        found.push((path, id));
    }
    Ok(())
}

/// Replaces the path of each item's definition by one that has no private module in it.
fn rename(docs: &mut Docs, names: &HashMap<Id, String>) {
    for (id, summary) in &mut docs.merged.paths {
        let path: Vec<_> = summary.path.iter().map(String::as_str).collect();
        let path = match (names.get(id), path.as_slice()) {
            (Some(name), _) => vec![name.as_str()],
            (_, [krate, .., name]) if docs.roots.contains_key(*krate) => vec![UNEXPORTED, name],
            (_, ["core" | "alloc" | "std", module, .., name]) => vec!["std", module, name],
            (_, ["serde_core", .., name]) => vec!["serde", name],
            (_, [krate, .., name]) if summary.kind != ItemKind::Module => vec![*krate, name],
            _ => continue,
        };
        summary.path = path.into_iter().map(String::from).collect();
    }
}

/// Has `public_api` render the named items, from one nameless module that holds them all.
fn render(
    krate: &mut Crate,
    names: &HashMap<Id, String>,
    workspace: &Workspace,
) -> Result<Vec<PublicItem>> {
    for item in krate.index.values_mut() {
        if let Some(name) = names.get(&item.id) {
            item.name = Some(name.clone());
        }
        if let ItemEnum::Module(module) = &mut item.inner {
            module.items.clear();
        }
    }
    let items = names.keys().copied().collect();
    let inner = ItemEnum::Module(Module { is_crate: true, items, is_stripped: false });
    let any = krate.index.values().next().context("no items")?.clone();
    krate.root = Id(u32::MAX);
    krate.index.insert(krate.root, Item { id: krate.root, name: None, inner, ..any });

    let file = workspace.doc_folder()?.join("merged-api.json");
    fs::write(&file, serde_json::to_vec(krate)?)?;
    let api = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
    Ok(api.into_items().filter(|item| item.id() != krate.root).collect())
}

/// The lines for one rendered item, without what may change freely.
fn signatures(krate: &Crate, item: &PublicItem, rendered: &HashMap<Id, String>) -> Vec<String> {
    let inner = &krate.index[&item.id()].inner;
    // Attributes are left out: `guarantees` covers `non_exhaustive`, and no layout is promised.
    let tokens =
        item.tokens().skip_while(|it| matches!(it, Token::Annotation(_) | Token::Whitespace));
    let mut line: String = tokens.map(Token::text).collect();
    if let ItemEnum::Impl(block) = inner {
        let unstable = |name| line.contains(&format!("::{name} for "));
        let usable = !line.contains(UNEXPORTED) && !UNSTABLE_TRAITS.into_iter().any(unstable);
        let listed = block.trait_.is_some() && !block.is_negative && usable;
        return listed.then_some(line).into_iter().collect();
    }
    if let Some(parent) = item.parent_id()
        && let ItemEnum::Impl(block) = &krate.index[&parent].inner
    {
        let header = &rendered[&parent];
        // The trait fixes the signatures in its impls, but for associated types.
        let fixed = block.trait_.is_some() && !matches!(inner, ItemEnum::AssocType { .. });
        if fixed || header.contains(UNEXPORTED) {
            return Vec::new();
        }
        if block.trait_.is_some() || !block.generics.params.is_empty() {
            line = format!("{line} in {header}");
        }
    }
    // A function may become `const`, so a `const` one is listed both ways.
    vec![line.replacen("const fn ", "fn ", 1), line]
}

/// Adds the lines that an addition can break, such as the full list of a struct's fields.
fn guarantees(krate: &Crate, item: &Item, path: &str, lines: &mut BTreeSet<String>) {
    let name = |id: &Id| krate.index[id].name.as_deref().unwrap_or_default();
    let sorted = |ids: &[Id]| Vec::from_iter(BTreeSet::from_iter(ids.iter().map(name)));
    let braces = |ids: &[Id]| format!(" {{ {} }}", sorted(ids).join(", "));
    let tuple = |ids: &[Option<Id>]| {
        ids.iter().all(Option::is_some).then(|| format!("({})", vec!["_"; ids.len()].join(", ")))
    };
    let members = match &item.inner {
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Unit => Some(String::new()),
            StructKind::Tuple(fields) => tuple(fields),
            StructKind::Plain { fields, has_stripped_fields } => {
                (!has_stripped_fields).then(|| braces(fields))
            }
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Plain => Some(String::new()),
            VariantKind::Tuple(fields) => tuple(fields),
            VariantKind::Struct { fields, .. } => Some(braces(fields)),
        },
        ItemEnum::Enum(it) => {
            for id in &it.variants {
                guarantees(krate, &krate.index[id], &format!("{path}::{}", name(id)), lines);
            }
            for (id, value) in casts(krate, &it.variants).into_iter().flatten() {
                lines.insert(format!("cast {path}::{} = {value}", name(&id)));
            }
            Some(braces(&it.variants))
        }
        ItemEnum::Trait(it) => {
            let mut required = it.items.clone();
            required.retain(|id| match &krate.index[id].inner {
                ItemEnum::Function(function) => !function.has_body,
                ItemEnum::AssocConst { value, .. } => value.is_none(),
                _ => true,
            });
            let required: String = sorted(&required).iter().map(|it| format!(" {it}")).collect();
            lines.insert(format!("trait {path}{REQUIRES}{required}"));
            lines.extend(it.is_dyn_compatible.then(|| format!("trait {path} can be dyn")));
            None
        }
        _ => None,
    };
    if let Some(members) = members.filter(|_| !item.attrs.contains(&Attribute::NonExhaustive)) {
        lines.insert(format!("exhaustive {path}{members}"));
    }
}

/// What `as` makes of each variant, if the enum can be cast.
fn casts(krate: &Crate, variants: &[Id]) -> Option<Vec<(Id, i128)>> {
    let mut value = -1;
    let cast = |id: &Id| {
        let item = &krate.index[id];
        let ItemEnum::Variant(variant) = &item.inner else { return None };
        value = match &variant.discriminant {
            Some(discriminant) => discriminant.value.parse().ok()?,
            None => value + 1,
        };
        let open = item.attrs.contains(&Attribute::NonExhaustive);
        (variant.kind == VariantKind::Plain && !open).then_some((*id, value))
    };
    variants.iter().map(cast).collect()
}

/// Lines for the other projects' crates that `lines` name.
fn dependencies(
    workspace: &Workspace,
    docs: &Docs,
    lines: &BTreeSet<String>,
) -> Result<Vec<String>> {
    let known: HashSet<_> = docs.merged.paths.values().map(|it| it.path[0].as_str()).collect();
    let mut found = Vec::new();
    for line in lines {
        let paths = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
        let crates: Vec<_> = paths.filter_map(|path| path.split("::").next()).collect();
        // The last in `STABLE` depends on the others, so the line is that one's.
        let owner = STABLE.iter().rfind(|it| crates.contains(&crate_name(it).as_str()));
        let Some(owner) = owner else { continue };
        let foreign = |krate: &&str| known.contains(krate) && !docs.roots.contains_key(*krate);
        for krate in crates.into_iter().filter(foreign) {
            // A crate with no requirement comes through another, whose version fixes its own.
            let Some((version, features)) = workspace.requirement(owner, krate)? else { continue };
            let exposes = format!("{} exposes {krate} {version}", crate_name(owner));
            if line.starts_with(&format!("pub use {krate} as ")) {
                found.extend(features.iter().map(|it| format!("{exposes} with feature {it}")));
            }
            found.push(exposes);
        }
    }
    Ok(found)
}
