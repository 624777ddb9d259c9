//! The `limpet2d` program: arguments and output only.

mod output;
mod run;
mod source;
mod timeline;
mod timings;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Runs, views and profiles 2D simulations of mines, projectiles, ropes and rigid bodies.
#[derive(Parser)]
#[command(name = "limpet2d", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs a scene without a window, and reports what happened.
    Run(run::Options),
    /// Prints the JSON Schema of scene files.
    Schema,
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Run(options) => run::run(&options),
        Command::Schema => {
            output::print(&limpet2d_scene::Scene::schema()).map(|()| ExitCode::SUCCESS)
        }
    };
    result.unwrap_or_else(|error| {
        output::note(&format!("error: {error:#}"));
        ExitCode::from(2)
    })
}
