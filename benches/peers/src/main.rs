//! Times Limpet2D, Box2D and Rapier in turn on the same workloads.

mod box2d;
mod engine;
mod game;
mod limpet;
mod plot;
mod rapier;
mod score;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use limpet2d_benches::{Workload, parse_scale};
use score::Score;

/// Prints a Markdown table and draws the leads. Exits with 1 if the engines' work differs.
#[derive(Parser)]
struct Arguments {
    /// Which workloads to run [default: all]
    workloads: Vec<Workload>,
    /// The numbers of threads to compare on
    #[arg(long, value_delimiter = ',', default_value = "1,2", value_parser = value_parser!(u8).range(1..=32))]
    threads: Vec<u8>,
    /// How many times each engine runs each workload
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u8).range(1..))]
    rounds: u8,
    /// Multiplies every population
    #[arg(long, default_value = "1", value_parser = parse_scale)]
    scale: f32,
    /// Picks the layouts
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The SVG to write
    #[arg(long, value_name = "FILE", default_value = "leads.svg")]
    plot: PathBuf,
    /// The limpet2d program to time [default: build it in release]
    #[arg(long, value_name = "FILE")]
    limpet2d: Option<PathBuf>,
}

fn main() -> ExitCode {
    compare(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn compare(arguments: &Arguments) -> Result<ExitCode> {
    ensure!(
        cfg!(target_feature = "avx2") || !cfg!(target_arch = "x86_64"),
        "the peers were built without AVX2: run cargo inside benches/peers, with no RUSTFLAGS"
    );
    if cfg!(debug_assertions) {
        eprintln!("warning: the peers are not a release build, so the leads mean nothing");
    }
    let cannot_plot = || format!("cannot write {}", arguments.plot.display());
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(&arguments.plot)
        .with_context(cannot_plot)?;
    let program = arguments.limpet2d.clone().map_or_else(limpet::build, Ok)?;
    let chosen =
        if arguments.workloads.is_empty() { Workload::all() } else { &arguments.workloads };

    let mut scores = Vec::new();
    writeln!(io::stdout(), "{}", Score::HEADER)?;
    for &workload in chosen {
        let plan = workload.plan(arguments.scale, arguments.seed);
        for &threads in &arguments.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build()?;
            let round = |_| {
                let ours = limpet::run(&program, &plan, threads)?;
                let box2d = pool.install(|| game::play::<box2d::Box2d>(&plan));
                Ok([ours, box2d, pool.install(|| game::play::<rapier::Rapier>(&plan))])
            };
            let rounds = (0..arguments.rounds).map(round).collect::<Result<_>>()?;
            let score = Score { workload, threads, rounds };
            writeln!(io::stdout(), "{score}")?;
            scores.push(score);
        }
    }
    std::fs::write(&arguments.plot, plot::svg(&scores, &arguments.threads)?)
        .with_context(cannot_plot)?;
    let agreed = scores.iter().all(|score| score.disagreements().is_empty());
    Ok(if agreed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
