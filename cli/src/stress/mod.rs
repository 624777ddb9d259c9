//! `limpet2d stress`.

mod arena;
mod baseline;
mod budget;
mod options;
mod plot;
mod population;
mod report;
mod trial;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use arena::Arena;
use baseline::Baseline;
pub use options::Options;
use report::{Format, Report};
use trial::{Outcome, Runner};

use crate::output::{self, Replacement};
use crate::source::{INTERRUPTED, Interrupt};
use crate::timeline::Timeline;

pub fn stress(options: &Options) -> Result<ExitCode> {
    match options.budget {
        Some(budget) => fill_budget(options, budget),
        None => measure(options),
    }
}

fn fail(reason: &str) -> ExitCode {
    output::note(&format!("failed: {reason}"));
    ExitCode::FAILURE
}

/// One run, or a sweep of them.
fn measure(options: &Options) -> Result<ExitCode> {
    let setups = options.setups()?;
    let [baseline, plot, profile] =
        [&options.baseline, &options.plot, &options.profile].map(Option::as_deref);
    output::ensure_distinct(&[baseline], &[plot, profile])?;
    let baseline = baseline.map(|path| Baseline::load(path, &setups)).transpose()?;
    let plot = plot.map(Replacement::prepare).transpose()?;
    let timeline = profile.map(Timeline::create).transpose()?;
    let mut runner = Runner { interrupt: Interrupt::watch(), timeline, deadline: None };

    let mut reports = Vec::new();
    for setup in &setups {
        reports.extend(runner.run(setup, Arena::new(setup)?)?.into_report());
        if runner.interrupt.is_pressed() || reports.iter().any(|report| report.failure.is_some()) {
            break;
        }
    }
    runner.timeline.take().map_or(Ok(()), Timeline::finish)?;

    match &reports[..] {
        [] => {}
        [report] if !options.is_sweep() => {
            output::print(&report::single(report, options.format())?)?
        }
        _ => output::print(&report::sweep(&reports, options.format())?)?,
    }
    if let Some(status) = cut_short(&reports, &runner.interrupt) {
        return Ok(status);
    }
    if let Some(plot) = plot {
        plot.commit(plot::svg(&reports)?.as_bytes())?;
    }
    baseline.map_or(Ok(ExitCode::SUCCESS), |baseline| judge(&baseline, &reports, options))
}

/// The status of runs that a failed check or Ctrl-C ended.
fn cut_short(reports: &[Report], interrupt: &Interrupt) -> Option<ExitCode> {
    if let Some(failure) = reports.iter().find_map(|report| report.failure.as_ref()) {
        return Some(fail(failure));
    }
    interrupt.is_pressed().then(|| {
        output::note("interrupted");
        ExitCode::from(INTERRUPTED)
    })
}

fn judge(baseline: &Baseline, reports: &[Report], options: &Options) -> Result<ExitCode> {
    let (table, regressions) = baseline.compare(reports, options.threshold);
    match options.format() {
        Format::Text => output::print(&table)?,
        Format::Json | Format::Csv => output::note(table.trim()),
    }
    if regressions == 0 {
        return Ok(ExitCode::SUCCESS);
    }
    Ok(fail(&format!(
        "a regression: the step is over {}% slower than the baseline",
        options.threshold
    )))
}

fn fill_budget(options: &Options, budget: Duration) -> Result<ExitCode> {
    let start = options.setups()?.pop().context("there is no population to start from")?;
    let mut runner =
        Runner { interrupt: Interrupt::watch(), timeline: None, deadline: Some(budget) };
    let mut search = budget::Search::new(start.population);
    let mut best = None;
    while let Some(population) = search.next_guess() {
        let setup = trial::Setup { population, ..start };
        let outcome = runner.run(&setup, Arena::new(&setup)?)?;
        search.learn(matches!(outcome, Outcome::Finished(_)));
        match outcome {
            Outcome::Finished(report) => best = Some(report),
            Outcome::Failed(report) => {
                best = Some(report);
                break;
            }
            Outcome::Interrupted(_) => break,
            Outcome::Late => {}
        }
    }
    if let Some(best) = &best {
        output::print(&report::budget(best, budget, options.format())?)?;
    }
    if search.reached_the_limit() {
        output::note("the largest population that is allowed fits the budget");
    }
    Ok(cut_short(best.as_slice(), &runner.interrupt).unwrap_or_else(|| match best {
        Some(_) => ExitCode::SUCCESS,
        None => fail(&format!("not even the smallest population fits in {budget:?}")),
    }))
}

#[cfg(test)]
mod tests;
