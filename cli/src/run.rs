//! `limpet2d run`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use limpet2d_binding::{Run, event_lines, named_states};
use limpet2d_scene::Scene;
use serde_json::json;

use crate::output::{self, Replacement, Stream};
use crate::source::{self, INTERRUPTED, Interrupt, MapFlags, ThreadCount};
use crate::timeline::Timeline;

#[derive(clap::Args, Default)]
pub struct Options {
    /// A scene file, a Tiled map, or the name of a built-in scene
    #[arg(required_unless_present = "resume")]
    pub scene: Option<PathBuf>,
    /// How many steps to take [default: the scene's `steps`]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    #[command(flatten)]
    threads: ThreadCount,
    #[command(flatten)]
    maps: MapFlags,
    /// Print one JSON object instead of a summary
    #[arg(long)]
    json: bool,
    /// Write each event as a line of JSON
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write the named things after each step, as a line of JSON
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write a timeline of each thread, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Write a snapshot at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a snapshot instead of a scene
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "maps"])]
    resume: Option<PathBuf>,
}

/// The files that are written step by step.
struct Logs {
    events: Option<Stream>,
    trace: Option<Stream>,
    timeline: Option<Timeline>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let scene = match &options.resume {
        Some(snapshot) => Scene::resume(snapshot)?,
        None => source::open(&options.scene.clone().unwrap_or_default(), &options.maps)?,
    };
    let (mut logs, save) = open_outputs(options, &scene)?;
    let threads = options.threads.start()?;
    let mut scene = scene.with_threads(threads.clone());
    scene.simulation.record_timeline(logs.timeline.is_some());
    let steps = options.steps.unwrap_or(scene.planned_steps());
    let mut run = if options.resume.is_some() { Run::resumed(scene) } else { Run::new(scene) };
    let interrupt = Interrupt::watch();
    threads.install(|| -> Result<()> {
        while run.steps() < steps && !interrupt.is_pressed() {
            run.step();
            run.take_warnings().iter().for_each(|line| output::note(&format!("warning: {line}")));
            logs.add(run.scene())?;
        }
        logs.finish()
    })?;

    // A long run's report is worth printing even if its snapshot cannot be written.
    let saved = save.map_or(Ok(()), |save| save.commit(&run.save()?));
    output::print(&if options.json { format!("{}\n", run.report()) } else { run.summary() })?;
    saved?;
    if run.steps() < steps {
        output::note(&format!("interrupted after {} of {steps} steps", run.steps()));
        return Ok(ExitCode::from(INTERRUPTED));
    }
    Ok(ExitCode::SUCCESS)
}

/// Checks every output before it empties any.
fn open_outputs(options: &Options, scene: &Scene) -> Result<(Logs, Option<Replacement>)> {
    let outputs =
        [&options.events, &options.trace, &options.profile, &options.save].map(Option::as_deref);
    let [events, trace, profile, save] = outputs;
    let inputs: Vec<_> = scene.files.iter().map(|file| Some(file.as_path())).collect();
    output::ensure_distinct(&inputs, &outputs)?;
    // Saving over the snapshot that was resumed is safe, since that is atomic.
    output::ensure_distinct(&[options.resume.as_deref()], &[events, trace, profile])?;
    outputs.into_iter().flatten().try_for_each(output::ensure_writable)?;
    let save = save.map(Replacement::prepare).transpose()?;
    let logs = Logs {
        events: events.map(Stream::create).transpose()?,
        trace: trace.map(Stream::create).transpose()?,
        timeline: profile.map(Timeline::create).transpose()?,
    };
    Ok((logs, save))
}

impl Logs {
    fn add(&mut self, scene: &Scene) -> Result<()> {
        if let Some(stream) = &mut self.events {
            event_lines(scene).iter().try_for_each(|event| stream.line(event))?;
        }
        if let Some(stream) = &mut self.trace {
            stream.line(
                &json!({"step": scene.simulation.steps(), "entities": named_states(scene)}),
            )?;
        }
        self.timeline.as_mut().map_or(Ok(()), |timeline| timeline.add(&scene.simulation))
    }

    fn finish(self) -> Result<()> {
        [self.events, self.trace].into_iter().flatten().try_for_each(Stream::finish)?;
        self.timeline.map_or(Ok(()), Timeline::finish)
    }
}
