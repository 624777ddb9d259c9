//! `limpet2d stress`.

mod arena;
mod baseline;
mod budget;
mod ground;
mod heap;
mod options;
mod plot;
mod population;
mod report;
mod retries;
mod rollback;
mod trial;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use arena::Arena;
use baseline::Baseline;
pub use options::Options;
use report::{Format, Report};
use retries::{Noise, Retries};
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
    let (setups, files) = options.setups()?;
    let [baseline, plot, profile] =
        [&options.baseline, &options.plot, &options.profile].map(Option::as_deref);
    let inputs = Vec::from_iter(files.iter().map(|file| Some(file.as_path())).chain([baseline]));
    output::ensure_distinct(&inputs, &[plot, profile])?;
    let baseline = baseline.map(|path| Baseline::load(path, &setups)).transpose()?;
    let plot = plot.map(Replacement::prepare).transpose()?;
    let timeline = profile.map(Timeline::create).transpose()?;
    let mut runner = Runner { interrupt: Interrupt::watch(), timeline, retries: None };

    let mut reports = Vec::new();
    for setup in &setups {
        reports.extend(runner.run(setup, Arena::new(setup, &options.maps)?)?.into_report());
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
    let start = options.setups()?.0.pop().context("there is no population to start from")?;
    let mut runner = Runner { interrupt: Interrupt::watch(), ..Runner::default() };
    let mut search = budget::Search::new(start.population);
    let (mut best, mut noise, mut sure) = (None::<Report>, Noise::default(), 0);
    while let Some(population) = search.next_guess() {
        let setup = trial::Setup { population, ..start.clone() };
        runner.retries = Some(Retries::new(budget, setup.steps, noise));
        let mut outcome = Outcome::Late;
        while matches!(outcome, Outcome::Late | Outcome::Finished(_))
            && runner.retries.as_mut().is_some_and(Retries::again)
        {
            outcome = match Arena::new(&setup, &options.maps) {
                Ok(arena) => runner.run(&setup, arena)?,
                Err(error) if error.is::<ground::NoRoom>() && best.is_some() => {
                    output::note(&format!("{error}"));
                    break;
                }
                Err(error) => return Err(error),
            };
        }
        let retries = runner.retries.take().context("the runs have no record")?;
        noise = retries.noise;
        search.learn(retries.fits());
        sure = if retries.fitted_at_once() { population.total() } else { sure };
        match outcome {
            Outcome::Finished(report) if retries.fits() => best = Some(report),
            Outcome::Failed(report) => {
                best = Some(report);
                break;
            }
            Outcome::Interrupted(_) => break,
            Outcome::Finished(_) | Outcome::Late => {}
        }
    }
    if let Some(best) = &best {
        let most =
            search.too_large().map_or(best.setup.population.total(), |size| size.total() - 1);
        let fit = report::Fit { budget, range: [sure, most], noise };
        output::print(&report::budget(best, &fit, options.format())?)?;
    }
    if noise.is_high() {
        output::note(&format!(
            "warning: the machine is noisy: {:.0}% of the steps that were run again took another time, so the answer may be low",
            noise.share() * 100.0
        ));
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
