//! The outcome of one workload on one number of threads.

use std::fmt;

use limpet2d_benches::Workload;

const PEERS: [(usize, &str); 2] = [(1, "Box2D"), (2, "Rapier")];
/// The scenes are chaotic, so counts agree only to this share, plus a few.
const COUNT_TOLERANCE: f64 = 0.2;
const COUNT_SLACK: f64 = 10.0;
/// Metres.
const SAG_TOLERANCE: f64 = 0.05;

/// Events over a whole run.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub hit: usize,
    pub stuck: usize,
    pub detonated: usize,
    pub wrapped: usize,
}

impl Work {
    fn counts(self) -> [(&'static str, usize); 4] {
        let Self { hit, stuck, detonated, wrapped } = self;
        [("hits", hit), ("stuck", stuck), ("blasts", detonated), ("wraps", wrapped)]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Run {
    /// The mean.
    pub step_ms: f64,
    pub work: Work,
    /// Of the watched body, at the end.
    pub height: Option<f64>,
}

pub struct Score {
    pub workload: Workload,
    pub threads: u8,
    /// Limpet2D, Box2D and Rapier.
    pub rounds: Vec<[Run; 3]>,
}

impl Score {
    pub const HEADER: &str = "| workload | threads | Limpet2D ms | Box2D ms | Rapier ms | lead | \
        work done, in the same order |\n| --- | ---: | ---: | ---: | ---: | ---: | --- |";

    fn median(&self, figure: impl Fn(&[Run; 3]) -> f64) -> f64 {
        let mut all: Vec<_> = self.rounds.iter().map(figure).collect();
        all.sort_by(f64::total_cmp);
        all[(all.len() - 1) / 2].midpoint(all[all.len() / 2])
    }

    fn step_ms(&self) -> [f64; 3] {
        [0, 1, 2].map(|engine| self.median(|round| round[engine].step_ms))
    }

    /// The faster peer's time over ours. Taken within each round, so that slow drift cancels.
    pub fn lead(&self) -> f64 {
        let [_, box2d, rapier] = self.step_ms();
        let faster = if box2d <= rapier { 1 } else { 2 };
        self.median(|round| round[faster].step_ms / round[0].step_ms)
    }

    /// Signs that Limpet2D did other work than the peers, or did it worse than Box2D.
    pub fn disagreements(&self) -> Vec<String> {
        let (runs, mut found) = (&self.rounds[0], Vec::new());
        for (peer, name) in PEERS {
            let pairs = runs[0].work.counts().into_iter().zip(runs[peer].work.counts());
            for ((kind, ours), (_, theirs)) in pairs {
                if ours.abs_diff(theirs) as f64 > theirs as f64 * COUNT_TOLERANCE + COUNT_SLACK {
                    found.push(format!("{kind} differ from {name}"));
                }
            }
        }
        if runs[0].height.zip(runs[1].height).is_some_and(|(us, it)| us < it - SAG_TOLERANCE) {
            found.push("sags further than Box2D".into());
        }
        found
    }

    fn work_done(&self) -> Vec<String> {
        let [ours, box2d, rapier] = self.rounds[0].map(|run| run.work.counts());
        let mut notes: Vec<_> = (0..ours.len())
            .filter(|&kind| ours[kind].1 + box2d[kind].1 + rapier[kind].1 > 0)
            .map(|kind| {
                format!("{} {}/{}/{}", ours[kind].0, ours[kind].1, box2d[kind].1, rapier[kind].1)
            })
            .collect();
        if let [Some(ours), Some(box2d), Some(rapier)] = self.rounds[0].map(|run| run.height) {
            notes.push(format!("height {ours:.2}/{box2d:.2}/{rapier:.2} m"));
        }
        notes.extend(self.disagreements().iter().map(|problem| format!("**{problem}**")));
        notes
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [ours, box2d, rapier] = self.step_ms();
        write!(
            f,
            "| `{}` | {} | {ours:.2} | {box2d:.2} | {rapier:.2} | {:.2}× | {} |",
            self.workload.name(),
            self.threads,
            self.lead(),
            self.work_done().join("; ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(runs: [(f64, usize, f64); 3]) -> Score {
        let run = |(step_ms, hit, height)| Run {
            step_ms,
            work: Work { hit, ..Work::default() },
            height: Some(height),
        };
        Score { workload: Workload::Battle, threads: 1, rounds: vec![runs.map(run)] }
    }

    #[test]
    fn the_lead_is_over_the_faster_peer() {
        let score = score([(2.0, 1000, 5.0), (8.0, 1100, 5.01), (6.0, 900, 5.0)]);
        assert_eq!((score.lead(), score.disagreements().len()), (3.0, 0));
    }

    #[test]
    fn missing_work_and_sag_are_caught() {
        let score = score([(1.0, 1000, 4.9), (1.0, 1000, 5.0), (1.0, 2000, 5.0)]);
        assert_eq!(score.disagreements(), ["hits differ from Rapier", "sags further than Box2D"]);
    }
}
