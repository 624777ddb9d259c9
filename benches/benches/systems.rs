//! Each system on one thread, in a scene that leans on it. The throughput is its items a second.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use limpet2d::{Snapshot, Threads};
use limpet2d_benches::{Session, Workload, bench_scale};

/// How many steps make one iteration.
const WINDOW: usize = 10;

/// The same few steps of a scene, again and again.
struct Replay {
    session: Session,
    start: Snapshot,
}

impl Replay {
    fn after(steps: usize, mut session: Session) -> Self {
        (0..steps).for_each(|_| session.step());
        let start = session.simulation.snapshot(&session.world).expect("only engine components");
        Self { session, start }
    }

    /// The time and the items of `system` in one window.
    fn play(&mut self, system: &str) -> (Duration, u64) {
        self.session.simulation.restore(&mut self.session.world, &self.start);
        // The step after a restore finds cold caches.
        self.session.step();
        (0..WINDOW).fold((Duration::ZERO, 0), |(time, items), _| {
            self.session.step();
            let systems = self.session.simulation.profile().systems();
            let found = systems.iter().find(|found| found.name == system).expect("a system's name");
            (time + found.time, items + found.items as u64)
        })
    }
}

fn time_systems(criterion: &mut Criterion, scene: &str, mut replay: Replay, systems: &[&str]) {
    let mut group = criterion.benchmark_group("system");
    group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_secs(1));
    for &system in systems {
        group.throughput(Throughput::Elements(replay.play(system).1));
        group.bench_function(BenchmarkId::new(system, scene), |bencher| {
            bencher.iter_custom(|rounds| (0..rounds).map(|_| replay.play(system).0).sum());
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let cases: [(Workload, &[&str]); 6] = [
        (Workload::Tumbler, &["broad_phase", "contacts", "solver"]),
        (Workload::Pyramids, &["read", "contacts", "solver", "integrate", "write"]),
        (Workload::Net, &["solver"]),
        (Workload::Ropes, &["ropes"]),
        (Workload::Bullets, &["projectiles"]),
        (Workload::Mines, &["mines"]),
    ];
    for (workload, systems) in cases {
        let plan = workload.plan(bench_scale(), 1);
        let replay = Replay::after(plan.steps / 4, Session::new(&plan, &Threads::None));
        time_systems(&mut criterion, &workload.name(), replay, systems);
    }
    let fountain = Replay::after(150, Session::fountain(bench_scale(), &Threads::None));
    time_systems(&mut criterion, "fountain", fountain, &["emitters", "cleanup"]);
    criterion.final_summary();
}
