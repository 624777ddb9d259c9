//! Runs Cargo on Limpet2D's workspace.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Limpet2D's workspace, as `cargo metadata` describes it.
pub struct Workspace {
    tool: PathBuf,
    metadata: Value,
}

impl Workspace {
    /// Reads the workspace around `tool`, the folder of this crate.
    pub fn read(tool: &Path) -> Result<Self> {
        let json = output(cargo(tool).args(["metadata", "--no-deps", "--format-version=1"]))?;
        Ok(Self { tool: tool.into(), metadata: serde_json::from_slice(&json)? })
    }

    /// Makes rustdoc's JSON for every library.
    pub fn document(&self) -> Result<()> {
        // The whole workspace, so that Cargo reuses what it checked for the ordinary docs.
        output(
            cargo(&self.tool)
                .args(["doc", "--locked", "--workspace", "--lib", "--no-deps"])
                .env("RUSTDOC", self.tool.join("rustdoc.sh"))
                .env_remove("CARGO_ENCODED_RUSTDOCFLAGS")
                .env(
                    "RUSTDOCFLAGS",
                    "-Zunstable-options --output-format=json --document-hidden-items",
                ),
        )?;
        Ok(())
    }

    /// Where rustdoc writes.
    pub fn doc_folder(&self) -> Result<PathBuf> {
        let target = self.metadata["target_directory"].as_str().context("no target directory")?;
        Ok(Path::new(target).join("doc"))
    }

    /// `roots`, and then the workspace's packages that they depend on.
    pub fn packages<'a>(&'a self, roots: &[&'a str]) -> Result<Vec<&'a str>> {
        let mut names = roots.to_vec();
        let mut next = 0;
        while let Some(name) = names.get(next) {
            for dependency in self.dependencies(name)?.filter(|it| it["path"].is_string()) {
                let name = dependency["name"].as_str().context("a dependency has no name")?;
                if !names.contains(&name) {
                    names.push(name);
                }
            }
            next += 1;
        }
        Ok(names)
    }

    /// The names of a package's features.
    pub fn features(&self, package: &str) -> Result<impl Iterator<Item = &String>> {
        Ok(self.package(package)?["features"].as_object().context("no features")?.keys())
    }

    /// The major version and the features of `krate`, as `package` or its parts ask for it.
    pub fn requirement(&self, package: &str, krate: &str) -> Result<Option<(String, Vec<&str>)>> {
        for name in self.packages(&[package])? {
            let named = |it: &&Value| it["name"].as_str().is_some_and(|it| crate_name(it) == krate);
            let Some(dependency) = self.dependencies(name)?.find(named) else { continue };
            let version = major(dependency["req"].as_str().context("no version")?);
            let features = dependency["features"].as_array().into_iter().flatten();
            let default = (dependency["uses_default_features"] == true).then_some("default");
            return Ok(Some((
                version,
                features.filter_map(Value::as_str).chain(default).collect(),
            )));
        }
        Ok(None)
    }

    fn package(&self, name: &str) -> Result<&Value> {
        let mut packages = self.metadata["packages"].as_array().into_iter().flatten();
        packages.find(|it| it["name"] == name).with_context(|| format!("no package {name}"))
    }

    /// A package's dependencies, without those of its tests and its build script.
    fn dependencies(&self, package: &str) -> Result<impl Iterator<Item = &Value> + use<'_>> {
        let all = self.package(package)?["dependencies"].as_array().into_iter().flatten();
        Ok(all.filter(|it| it["kind"].is_null()))
    }
}

/// The name that code uses for a package.
pub fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}

/// The part of a version requirement that compatible versions share: `0.11` of `^0.11.2`.
fn major(requirement: &str) -> String {
    let parts: Vec<_> = requirement.trim_start_matches(['^', '~', '=']).split('.').collect();
    let last = parts.iter().position(|part| *part != "0").unwrap_or(parts.len() - 1);
    parts[..=last].join(".")
}

fn cargo(tool: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(tool.join("../..")).stderr(Stdio::inherit());
    command
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo failed");
    Ok(output.stdout)
}
