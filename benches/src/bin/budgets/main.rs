//! Measures Limpet2D against its performance budgets, and prints a Markdown table.

mod characters;
mod forecast;
mod idle;
mod record;
mod row;
mod special;
mod tangle;
mod terrain;
mod wind;
mod workloads;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use limpet2d_benches::{Workload, parse_scale};
use row::Row;
use workloads::Runs;

/// Measures the performance budgets. Exits with 1 if any is missed.
#[derive(Parser)]
struct Arguments {
    /// Which budgets to measure [default: all]
    budgets: Vec<Budget>,
    /// Which workloads to measure them on [default: the first eight]
    #[arg(long, short, value_delimiter = ',')]
    workloads: Vec<Workload>,
    /// Multiplies every population. The targets are meant for 1
    #[arg(long, default_value = "1", value_parser = parse_scale)]
    scale: f32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Budget {
    /// The cost of ten times the workload
    Scale,
    /// Bytes for each of a million projectiles
    Memory,
    /// Two threads against one
    Threads,
    /// The share of a step that only one thread can work on
    Serial,
    /// The speed-up that task times predict for 8 and 16 cores
    Forecast,
    /// Eight threads against two
    Crowded,
    /// A 100-body scene with and without threads
    Small,
    /// Heap allocations in a steady step
    Allocations,
    /// The 99th percentile against the median
    P99,
    /// The added cost of 100,000 static tiles
    Tiles,
    /// The added cost of 100,000 sleeping bodies
    Sleepers,
    /// The added cost of 100,000 idle armed mines
    IdleMines,
    /// A rope with thousands of static pivots
    Pivots,
    /// The 99th percentile of 500 ropes tangled with 2,000 bodies
    Tangle,
    /// 100,000 projectiles in a wind field, against none
    Wind,
    /// Craters: one, 500 in a step, and 10,000
    Terrain,
    /// 1,000 walking characters, against capsules
    Characters,
    /// Snapshot and restore of 2,000 bodies and 10,000 projectiles
    Snapshot,
    /// Removing one shape of 50,000 from a collider
    Edit,
    /// Memory and step time under endless emitters
    Endless,
}

impl Budget {
    fn measure(self, runs: &mut Runs, chosen: &[Workload]) -> Vec<Row> {
        let scale = runs.scale;
        let mut each = |row: fn(&mut Runs, Workload) -> Row| {
            chosen.iter().map(|&workload| row(runs, workload)).collect()
        };
        match self {
            Self::Scale => each(Runs::tenfold),
            Self::Threads => each(Runs::speed_up),
            Self::Serial => each(Runs::serial_share),
            Self::Crowded => each(Runs::crowded),
            Self::Allocations => each(Runs::allocations),
            Self::P99 => chosen.iter().filter_map(|&workload| runs.p99(workload)).collect(),
            Self::Forecast => {
                chosen.iter().map(|&workload| forecast::measure(workload, scale)).collect()
            }
            Self::Memory => vec![special::projectile_bytes(scale)],
            Self::Small => vec![special::small_scene()],
            Self::Tiles => vec![idle::tiles(scale)],
            Self::Sleepers => vec![idle::sleepers(scale)],
            Self::IdleMines => vec![idle::mines(scale)],
            Self::Pivots => vec![special::pivots(scale)],
            Self::Tangle => vec![tangle::measure(scale)],
            Self::Wind => vec![wind::measure(scale)],
            Self::Terrain => terrain::measure(scale),
            Self::Characters => vec![characters::measure(scale)],
            Self::Snapshot => special::snapshot(scale).into(),
            Self::Edit => vec![special::edit(scale)],
            Self::Endless => special::endless(scale).into(),
        }
    }
}

fn or_all<T: ValueEnum>(chosen: &[T]) -> &[T] {
    if chosen.is_empty() { T::value_variants() } else { chosen }
}

fn main() -> io::Result<ExitCode> {
    let arguments = Arguments::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: this is not a release build, so its times mean little");
    }
    let (mut runs, mut out, mut all_met) = (Runs::new(arguments.scale), io::stdout(), true);
    let workloads =
        if arguments.workloads.is_empty() { Workload::large() } else { &arguments.workloads };
    writeln!(out, "{}", Row::HEADER)?;
    for budget in or_all(&arguments.budgets) {
        for row in budget.measure(&mut runs, workloads) {
            writeln!(out, "{row}")?;
            all_met &= row.is_met();
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
