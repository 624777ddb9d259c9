//! The `limpet2d` program: arguments and output only.

mod output;
mod render;
mod run;
mod source;
mod stress;
mod timeline;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Runs, views and profiles 2D simulations of mines, projectiles, ropes and rigid bodies.
///
/// With no command, it opens the built-in battle in a window.
#[derive(Parser)]
#[command(name = "limpet2d", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Runs a scene without a window, and reports what happened.
    Run(run::Options),
    /// Opens a scene in a window, to watch and play in.
    View(view::Options),
    /// Draws a scene to a PNG or an animated GIF, with no display.
    Render(render::Options),
    /// Holds a population steady, and times each system.
    Stress(stress::Options),
    /// Lists the built-in scenes.
    Scenes,
    /// Prints the JSON Schema of scene files.
    Schema,
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        None => view::battle(),
        Some(Command::Run(options)) => run::run(&options),
        Some(Command::View(options)) => view::view(&options),
        Some(Command::Render(options)) => render::render(&options),
        Some(Command::Stress(options)) => stress::stress(&options),
        Some(Command::Scenes) => {
            output::print(&source::list_built_in()).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Schema) => {
            output::print(&limpet2d_scene::Scene::schema()).map(|()| ExitCode::SUCCESS)
        }
    };
    result.unwrap_or_else(|error| {
        output::note(&format!("error: {error:#}"));
        ExitCode::from(2)
    })
}
