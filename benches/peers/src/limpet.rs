//! Limpet2D runs as its own program, so that none of the peers' compiler flags reach it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use limpet2d_benches::Plan;
use serde_json::Value;

use crate::score::{Run, Work};

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{:?} ended with {}", command.get_program(), output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// A plain release build, made from the repository's root. Returns the program.
pub fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    cargo.args(["build", "--release", "--message-format=json-render-diagnostics"]);
    for flags in
        ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CFLAGS", "CFLAGS_x86_64_unknown_linux_gnu"]
    {
        cargo.env_remove(flags);
    }
    let executable = |line: &str| {
        let message: Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    output_of(&mut cargo)?.lines().find_map(executable).context("cargo built no program")
}

pub fn run(program: &Path, plan: &Plan, threads: u8) -> Result<Run> {
    let mut scene = tempfile::NamedTempFile::with_suffix(".json")?;
    scene.write_all(plan.scene_file().as_bytes())?;
    let mut command = Command::new(program);
    command.arg("run").arg(scene.path()).args(["--json", "--threads", &threads.to_string()]);
    let report: Value = serde_json::from_str(&output_of(&mut command)?)?;

    let count = |kind: &str| report["events"][kind].as_u64().unwrap_or(0) as usize;
    let height = |body| {
        let height = report["entities"][Plan::body_name(body)]["position"][1].as_f64();
        height.context("the report lacks the watched body")
    };
    Ok(Run {
        step_ms: report["step_ms"]["mean"].as_f64().context("the report lacks the step's time")?,
        work: Work {
            hit: count("hit"),
            stuck: count("stuck"),
            detonated: count("detonated"),
            wrapped: count("wrapped"),
        },
        height: plan.watched.map(height).transpose()?,
    })
}
