//! What `stress` prints.

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::retries::Noise;
use super::trial::{Activity, Setup};
use limpet2d_binding::timings::{self, Spread, SystemFigures};

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
    Csv,
}

/// One run. Its fields are the keys of `--json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    pub setup: Setup,
    pub simd: String,
    pub hash: String,
    pub events: Activity,
    pub step_ms: Spread,
    pub systems: Vec<SystemFigures>,
    pub serial_share: f64,
    pub peak_memory_bytes: Option<usize>,
    /// The heap of the entities and their components at the end.
    #[serde(default)]
    pub world_memory_bytes: usize,
    /// The check that ended it.
    pub failure: Option<String>,
}

impl Report {
    fn peak_memory(&self) -> String {
        let mebibytes = |bytes| format!("{:.1} MiB", timings::mebibytes(bytes));
        self.peak_memory_bytes.map_or("unknown".into(), mebibytes)
    }

    fn text(&self) -> String {
        let Setup { population, seed, steps, warmup, threads, ref scene, hz, rollback } =
            self.setup;
        let arena = scene.as_ref().map(|path| format!(", in {path:?}")).unwrap_or_default();
        let again = match rollback {
            0 => String::new(),
            _ => format!(", each after a rollback of {rollback}"),
        };
        let passed = if scene.is_some() {
            "nothing became non-finite"
        } else {
            "nothing escaped or became non-finite"
        };
        let Activity { hit, stuck, detonated, wrapped, refilled } = self.events;
        let checks = self.failure.as_deref().unwrap_or(passed);
        format!(
            "population   {population}{arena}\n\
             steps        {steps} at {hz} Hz, after {warmup} to warm up, with seed {seed}{again}\n\
             threads      {threads}, with {}\n\
             events       hit {hit}, stuck {stuck}, detonated {detonated}, wrapped {wrapped}, \
             refilled {refilled}\n\
             checks       {checks}\n\
             hash         {}\n\
             peak memory  {}\n\
             components   {:.1} MiB\n\
             serial share {:.1}%\n\n{}",
            self.simd,
            self.hash,
            self.peak_memory(),
            timings::mebibytes(self.world_memory_bytes),
            self.serial_share * 100.0,
            timings::table(&self.systems, self.step_ms),
        )
    }
}

pub fn single(report: &Report, format: Format) -> Result<String> {
    match format {
        Format::Text => Ok(report.text()),
        Format::Json => Ok(serde_json::to_string(report)? + "\n"),
        Format::Csv => csv(std::slice::from_ref(report)),
    }
}

pub fn sweep(reports: &[Report], format: Format) -> Result<String> {
    match format {
        Format::Text => Ok(sweep_table(reports)),
        Format::Json => Ok(format!("{}\n", json!({"runs": reports}))),
        Format::Csv => csv(reports),
    }
}

/// What a search for the largest population found, besides that population's run.
pub struct Fit {
    pub budget: Duration,
    /// The most things that fitted without a retry, and the most that may fit.
    pub range: [u64; 2],
    pub noise: Noise,
}

/// The largest run that fitted, or the one that failed a check.
pub fn budget(report: &Report, fit: &Fit, format: Format) -> Result<String> {
    let &Fit { budget, range: [low, high], noise } = fit;
    match format {
        Format::Text if report.failure.is_none() => {
            let total = report.setup.population.total();
            Ok(format!(
                "budget       {total} things fit in {budget:?} at p99\n\
                 range        {low} without retries, to at most {high}\n{}",
                report.text()
            ))
        }
        Format::Json => {
            let mut object = serde_json::to_value(report)?;
            object["budget_ms"] = json!(budget.as_nanos() as f64 / 1e6);
            object["range"] = json!([low, high]);
            object["noise"] = json!(noise.share());
            object["noisy"] = json!(noise.is_high());
            Ok(format!("{object}\n"))
        }
        Format::Text | Format::Csv => single(report, format),
    }
}

/// The speed-up is against the fewest threads at the same size.
fn sweep_table(reports: &[Report]) -> String {
    let mut text = String::from(
        "   mines projectiles   ropes  bodies threads   mean ms    p50 ms    p99 ms speed-up serial \
         peak memory\n",
    );
    for size in reports.chunk_by(|a, b| a.setup.population == b.setup.population) {
        for report in size {
            let [mines, projectiles, ropes, bodies] = report.setup.population.counts();
            let Spread { mean, p50, p99, .. } = report.step_ms;
            _ = writeln!(
                text,
                "{mines:>8} {projectiles:>11} {ropes:>7} {bodies:>7} {:>7} {mean:>9.3} {p50:>9.3} \
                 {p99:>9.3} {:>7.2}x {:>5.1}% {:>11}",
                report.setup.threads,
                size[0].step_ms.mean / mean,
                report.serial_share * 100.0,
                report.peak_memory(),
            );
        }
    }
    text
}

const CSV_COLUMNS: [&str; 21] = [
    "mines",
    "projectiles",
    "ropes",
    "bodies",
    "seed",
    "steps",
    "warmup",
    "threads",
    "simd",
    "serial_share",
    "peak_memory_bytes",
    "system",
    "mean_ms",
    "p50_ms",
    "p99_ms",
    "max_ms",
    "share",
    "items_per_second",
    "memory_bytes",
    "hz",
    "rollback",
];

/// A row for each system of each run, and one named `step` for the whole.
fn csv(reports: &[Report]) -> Result<String> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.write_record(CSV_COLUMNS)?;
    for report in reports {
        let Setup { population, seed, steps, warmup, threads, hz, rollback, .. } = report.setup;
        let run = (
            population,
            seed,
            steps,
            warmup,
            threads,
            &report.simd,
            report.serial_share,
            report.peak_memory_bytes,
        );
        let things = report.setup.population.total() as f64;
        let whole = SystemFigures {
            name: "step".into(),
            ms: report.step_ms,
            share: 1.0,
            memory_bytes: Some(
                report.systems.iter().filter_map(|system| system.memory_bytes).sum::<usize>()
                    + report.world_memory_bytes,
            ),
            items_per_second: things * 1e3 / report.step_ms.mean,
        };
        report
            .systems
            .iter()
            .chain([&whole])
            .try_for_each(|system| writer.serialize((run, system, hz, rollback)))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
