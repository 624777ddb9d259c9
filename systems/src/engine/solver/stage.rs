//! Takes the bundles of one kind through a pass, colour by colour.

#![allow(unsafe_code)]

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::lanes::strips::{LANES, Strip, Wide, WideVec, max, min};
use limpet2d_collision::prefetch;

use super::access::Access;
use super::colouring::{Colouring, Lanes};
use super::prefetcher::BatchPrefetcher;
use super::rows::Rows;
use crate::engine::bodies::Parts;
use crate::engine::contacts::News;
use crate::engine::tuning::{CONTACT_CYCLES, Softness, Tuning};
use crate::exec::{Executor, Page, Pages, Shared};

/// The constants of a batch's sub-steps.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub level: Level,
    pub dt: f32,
    pub h: f32,
    /// Sub-steps a second.
    pub rate: f32,
    pub max_push: f32,
    pub touch: f32,
    pub metre: f32,
    /// [`Tuning::bearable`] at this boost.
    pub bearable: f32,
    pub contact: Softness,
    /// Against a body that does not give way.
    pub firm_contact: Softness,
    pub joint: Softness,
    /// The share of its [`slack`](Context::slack) that a sub-step leaves: a step leaves half.
    pub slack_kept: f32,
    pub boosted: bool,
}

impl Timing {
    pub fn new(tuning: &Tuning, substeps: u32) -> Self {
        let h = tuning.dt / substeps as f32;
        let (hz, factor) = (CONTACT_CYCLES / h, (substeps / tuning.substeps) as f32);
        Self {
            level: tuning.level,
            dt: tuning.dt,
            h,
            rate: 1.0 / h,
            max_push: tuning.max_push,
            touch: tuning.touch,
            metre: tuning.metre,
            bearable: tuning.bearable() * factor * factor,
            contact: Softness::new(hz, 10.0, h),
            firm_contact: Softness::new(2.0 * hz, 10.0, h),
            joint: Softness::new(2.0 * hz, 2.0, h),
            boosted: factor > 1.0,
            slack_kept: 1.0 - 0.7 / substeps as f32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Applies the impulses of the last sub-step.
    Warm,
    /// Solves, and pushes errors out.
    Push,
    /// Measures the errors after the bodies have moved, and takes away the speed of the push.
    Relax,
    /// Applies restitution, once at the end of the step.
    Bounce,
}

/// A pass, and the order in which it takes the colours.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub pass: Pass,
    pub backwards: bool,
}

impl Pass {
    pub fn forwards(self) -> Sweep {
        Sweep { pass: self, backwards: false }
    }
}

/// Sixteen constraints of one kind, in columns.
pub trait Bundle: Default + Clone + Send + Sync {
    /// The constraint as it is kept between steps.
    type Source: Send + Sync;

    /// Does what is done once for all the strips, given the constraints of the used lanes.
    fn begin<'a>(&mut self, _sources: impl Iterator<Item = &'a Self::Source>, _timing: &Timing)
    where
        Self::Source: 'a,
    {
    }

    /// Loads a strip's constraints, and says whether any needs the extra work of its kind:
    /// [`Pass::Bounce`] for a contact, and the bodies' rotations for the others.
    fn prepare<'a, S: Simd>(
        &mut self,
        context: Context<'_, S>,
        source: impl Fn(usize) -> &'a Self::Source,
    ) -> bool
    where
        Self::Source: 'a;

    fn solve<S: Simd>(&mut self, context: Context<'_, S>, pass: Pass);

    /// Follows [`prepare`](Self::prepare) if any part has traction.
    fn prepare_traction<'a>(&mut self, _parts: &Parts, _source: impl Fn(usize) -> &'a Self::Source)
    where
        Self::Source: 'a,
    {
    }

    /// Saves a lane's results.
    fn store(&self, lane: usize, source: &mut Self::Source, timing: &Timing) -> News;
}

/// What a strip of a bundle works with.
#[derive(Clone, Copy)]
pub struct Context<'a, S: Simd> {
    pub strip: Strip<S>,
    pub lanes: &'a Lanes,
    pub rows: Access<'a>,
    pub timing: &'a Timing,
}

impl<S: Simd> Context<'_, S> {
    #[inline(always)]
    pub fn splat(&self, value: f32) -> Wide<S> {
        self.strip.splat(value)
    }

    /// Bounds the speed at which a joint mends an error, so that one made far apart does not explode.
    #[inline(always)]
    pub fn mending(&self, speed: Wide<S>) -> Wide<S> {
        let most = self.splat(10.0 * self.timing.max_push);
        max(min(speed, most), -most)
    }

    /// The part of a constraint's `error` that its load does not explain. An impact or a rise of boost
    /// leaves such an error. It is mended over several steps, because a stiff spring would turn it into
    /// energy. `scale` is the error's unit of size.
    #[inline(always)]
    pub fn slack(&self, error: Wide<S>, explained: Wide<S>, scale: f32) -> Wide<S> {
        let most = explained.abs() + 0.3 * self.timing.h * scale;
        error - max(min(error, most), -most)
    }

    /// The [`slack`](Self::slack) of a joint whose load gives it `speed` in a sub-step.
    #[inline(always)]
    pub fn joint_slack(&self, error: Wide<S>, speed: Wide<S>, scale: f32) -> Wide<S> {
        self.slack(error, speed * self.timing.joint.compliance(), scale)
    }

    /// How fast the end of an `arm` draws in from a straight line over a sub-step, on a body that
    /// spins. A joint that allows for this conserves energy, as in the RATTLE integrator.
    #[inline(always)]
    pub fn curving(&self, arm: WideVec<S>, spin: Wide<S>) -> WideVec<S> {
        let spin = spin.abs();
        arm * (spin * min(spin * (self.timing.h / 2.0), self.splat(0.25)))
    }

    /// `1 / value`, or 0 where that is not positive: a lane in which nothing can move.
    #[inline(always)]
    pub fn invert(&self, value: Wide<S>) -> Wide<S> {
        value.simd_gt(1e-36).select(self.splat(1.0) / value, self.splat(0.0))
    }
}

#[derive(Default)]
pub struct Stage<B> {
    bundles: Vec<B>,
    demands: Pages<Vec<()>>,
}

impl<B: Bundle> Stage<B> {
    /// Returns as [`Bundle::prepare`] does, for all the bundles.
    ///
    /// # Safety
    /// `colouring` must have been dealt for `rows`, and no other thread may use its sources.
    pub unsafe fn prepare(
        &mut self,
        exec: &Executor,
        colouring: &Colouring,
        (sources, parts): (Shared<B::Source>, &Parts),
        rows: &mut Rows,
        timing: &Timing,
    ) -> bool {
        let count = colouring.lanes.len();
        if self.bundles.len() < count {
            self.bundles.resize(count, B::default());
        }
        // SAFETY: the rows exist, and are only read here.
        let rows = unsafe { rows.access() };
        self.demands.clear();
        let bundles = Shared::new(&mut self.bundles);
        each_task(exec, colouring, &mut self.demands, |task, demands| {
            let mut ahead = colouring.lanes.iter().skip(task.start + 1);
            // SAFETY: no two tasks overlap.
            let work =
                unsafe { bundles.slice(task.clone()) }.iter_mut().zip(&colouring.lanes[task]);
            dispatch!(timing.level, simd => for (bundle, lanes) in work {
                for &id in ahead.next().into_iter().flat_map(|lanes| &lanes.ids) {
                    // SAFETY: sources are only read here.
                    prefetch(unsafe { sources.read(id as usize) }, 2);
                }
                // SAFETY: each source is in one bundle, and is only read here.
                let sources: [_; LANES] = std::array::from_fn(|lane| unsafe { sources.read(lanes.ids[lane] as usize) });
                let (source, count) = (|lane: usize| sources[lane], lanes.count as usize);
                bundle.begin(sources.into_iter().take(count), timing);
                for strip in Strip::covering(simd, count) {
                    if bundle.prepare(Context { strip, lanes, rows, timing }, source) && demands.is_empty() {
                        demands.push(());
                    }
                }
                if parts.tractive > 0 {
                    bundle.prepare_traction(parts, source);
                }
            });
        });
        self.demands.iter().any(|page| !page.is_empty())
    }

    /// # Safety
    /// `colouring` must have been dealt for `rows`.
    pub unsafe fn solve(
        &mut self,
        exec: &Executor,
        colouring: &Colouring,
        Sweep { pass, backwards }: Sweep,
        prefetcher: &mut BatchPrefetcher,
        rows: &mut Rows,
        timing: &Timing,
    ) {
        // SAFETY: the rows exist. Only the tasks of one job run at once, and those share no row.
        let rows = unsafe { rows.access() };
        let (bundles, mut jobs) = (Shared::new(&mut self.bundles), colouring.jobs());
        while let Some(tasks) = if backwards { jobs.next_back() } else { jobs.next() } {
            let prefetcher = prefetcher.take(tasks[tasks.len() - 1].end - tasks[0].start);
            exec.ranges(tasks.len(), 1, |task| {
                let (task, mut prefetcher) = (tasks[task.start].clone(), prefetcher);
                prefetcher.take(task.start - tasks[0].start);
                // SAFETY: no two tasks overlap.
                let (bundles, lanes) =
                    (unsafe { bundles.slice(task.clone()) }, &colouring.lanes[task]);
                macro_rules! sweep {
                    ($pass:expr) => {
                        dispatch!(timing.level, simd => for turn in 0..lanes.len() {
                            let index = if backwards { lanes.len() - 1 - turn } else { turn };
                            prefetcher.load_share();
                            let (bundle, lanes) = (&mut bundles[index], &lanes[index]);
                            for strip in Strip::covering(simd, lanes.count as usize) {
                                bundle.solve(Context { strip, lanes, rows, timing }, $pass);
                            }
                        })
                    };
                }
                // Each pass is compiled on its own, so that it loads only what it needs.
                match pass {
                    Pass::Warm => sweep!(Pass::Warm),
                    Pass::Push => sweep!(Pass::Push),
                    Pass::Relax => sweep!(Pass::Relax),
                    Pass::Bounce => sweep!(Pass::Bounce),
                }
            });
        }
    }

    /// Saves the results, and lists the constraints that have news.
    ///
    /// # Safety
    /// No other thread may use the colouring's sources.
    pub unsafe fn store(
        &self,
        exec: &Executor,
        colouring: &Colouring,
        sources: Shared<B::Source>,
        timing: &Timing,
        news: &mut Pages<Vec<(u32, News)>>,
    ) {
        each_task(exec, colouring, news, |range, news| {
            let mut ahead = colouring.lanes[range.clone()].iter().skip(1);
            for (bundle, lanes) in self.bundles[range.clone()].iter().zip(&colouring.lanes[range]) {
                for &id in ahead.next().into_iter().flat_map(|lanes| &lanes.ids) {
                    prefetch(sources.address(id as usize), 2);
                }
                for lane in set_bits((1 << lanes.count) - 1) {
                    // SAFETY: each source is in one used lane.
                    let found = bundle.store(
                        lane,
                        unsafe { sources.get(lanes.ids[lane] as usize) },
                        timing,
                    );
                    if found.began | found.sunk {
                        news.push((lanes.ids[lane], found));
                    }
                }
            }
        });
    }
}

/// Calls `work` on each task's lanes, job by job, so that a thread has the bundles that it solves.
fn each_task<P: Page>(
    exec: &Executor,
    colouring: &Colouring,
    pages: &mut Pages<P>,
    work: impl Fn(Range<usize>, &mut P) + Sync,
) {
    for tasks in colouring.jobs() {
        exec.ranges_into((tasks.len(), 1), pages, |task, page| {
            work(tasks[task.start].clone(), page)
        });
    }
}
