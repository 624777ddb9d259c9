//! Compares runs with saved ones.

use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::report::Report;
use super::trial::Setup;

const MAX_BYTES: u64 = 16 << 20;

/// The saved run of each setup, in the same order.
pub struct Baseline(Vec<Report>);

impl Baseline {
    /// Refuses a file that has no like run for one of `setups`.
    pub fn load(path: &Path, setups: &[Setup]) -> Result<Self> {
        let load = || {
            let saved = read(path)?;
            setups.iter().map(|setup| like(&saved, setup)).collect::<Result<_>>()
        };
        load().map(Self).with_context(|| format!("cannot use the baseline {}", path.display()))
    }

    /// A table, and how many whole-step figures rose by more than `threshold` percent. The systems
    /// only show where: a small one is too noisy to fail a run.
    pub fn compare(&self, reports: &[Report], threshold: f64) -> (String, usize) {
        let (mut text, mut regressions) = (String::new(), 0);
        for (old, new) in self.0.iter().zip(reports) {
            _ = writeln!(text, "\nagainst the baseline: {}", describe(&new.setup));
            if old.simd != new.simd || old.hash != new.hash {
                text += "(its SIMD level or its final state was different)\n";
            }
            text += "mean ms       baseline       now   change\n";
            for system in &new.systems {
                if let Some(before) = old.systems.iter().find(|old| old.name == system.name) {
                    text += &line(&system.name, before.ms.mean, system.ms.mean, "");
                }
            }
            let (old, new) = (old.step_ms, new.step_ms);
            for (name, old, new) in
                [("whole step", old.mean, new.mean), ("its p50", old.p50, new.p50)]
            {
                let regressed = rise(old, new) > threshold;
                regressions += usize::from(regressed);
                text += &line(name, old, new, if regressed { "  regression" } else { "" });
            }
        }
        (text, regressions)
    }
}

/// In percent.
fn rise(old: f64, new: f64) -> f64 {
    if old == new { 0.0 } else { (new / old - 1.0) * 100.0 }
}

fn line(name: &str, old: f64, new: f64, remark: &str) -> String {
    format!("{name:<12} {old:>9.3} {new:>9.3} {:>+7.1}%{remark}\n", rise(old, new))
}

/// As the flags that repeat it.
fn describe(setup: &Setup) -> String {
    let Setup { population, seed, steps, warmup, threads, scene, hz, rollback } = setup;
    let scene = scene.as_ref().map(|path| format!("{path:?} ")).unwrap_or_default();
    let rollback = if *rollback > 0 { format!(" --rollback {rollback}") } else { String::new() };
    let [mines, projectiles, ropes, bodies] = population.counts();
    format!(
        "{scene}--mines {mines} --projectiles {projectiles} --ropes {ropes} --bodies {bodies} \
         --seed {seed} --steps {steps} --warmup {warmup} --threads {threads} --hz {hz}{rollback}"
    )
}

fn read(path: &Path) -> Result<Vec<Report>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is larger than the limit of {} MiB",
        MAX_BYTES >> 20
    );
    let parse = || {
        // It goes by a byte-order mark, as that of the UTF-16 that PowerShell's `>` writes.
        let mut file: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?;
        let runs = file.get_mut("runs").map(Value::take);
        serde_json::from_value(runs.unwrap_or_else(|| Value::Array(vec![file])))
    };
    parse().context("it is not the output of `limpet2d stress --json`")
}

fn like(saved: &[Report], setup: &Setup) -> Result<Report> {
    let Some(report) = saved.iter().find(|report| report.setup == *setup) else {
        let others: String =
            saved.iter().take(8).map(|run| format!("\n  {}", describe(&run.setup))).collect();
        bail!(
            "it has no run with\n  {}\nIts {} run(s) include:{others}",
            describe(setup),
            saved.len()
        );
    };
    ensure!(report.failure.is_none(), "its run failed a check");
    ensure!(
        report.step_ms.mean > 0.0 && report.step_ms.p50 > 0.0,
        "its step times are not above 0"
    );
    Ok(report.clone())
}
