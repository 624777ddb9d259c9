//! Whole runs of each workload. The throughput is things stepped a second.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};
use limpet2d::Threads;
use limpet2d_benches::{Session, Workload, bench_scale};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("workload");
    group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_secs(1));
    for workload in Workload::all() {
        let plan = workload.plan(bench_scale(), 1);
        group.throughput(Throughput::Elements((plan.population() * plan.steps) as u64));
        for count in [1, 2] {
            let threads = Threads::new(count).expect("the system can start threads");
            let id = BenchmarkId::new(workload.name(), format!("threads={count}"));
            group.bench_function(id, |bencher| {
                bencher.iter_batched_ref(
                    || Session::new(&plan, &threads),
                    |session| threads.install(|| (0..plan.steps).for_each(|_| session.step())),
                    BatchSize::PerIteration,
                );
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
