//! Writes what each thread did in Chrome's trace format, which Perfetto opens.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use limpet2d::{Simulation, Span};
use serde_json::{Value, json};

use crate::output::Stream;

pub struct Timeline {
    stream: Stream,
    origin: Instant,
    named_threads: usize,
}

impl Timeline {
    pub fn create(path: &Path) -> Result<Self> {
        let mut stream = Stream::create(path)?;
        let process =
            json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "limpet2d"}});
        stream.write(&format!("{{\"traceEvents\":[\n{process}"))?;
        Ok(Self { stream, origin: Instant::now(), named_threads: 0 })
    }

    /// Adds the last step, for which the simulation must have been recording.
    pub fn add(&mut self, simulation: &Simulation) -> Result<()> {
        let spans = simulation.profile().timeline();
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return Ok(()) };
        let mut step = self.slice("step", 0, first.start, last.end);
        step["args"] = json!({"step": simulation.steps()});
        self.event(&step)?;
        for &Span { name, thread, start, end, .. } in spans {
            while self.named_threads <= thread {
                let label = if self.named_threads == 0 {
                    "leader".into()
                } else {
                    format!("helper {}", self.named_threads)
                };
                self.named_threads += 1;
                self.event(&json!({"ph": "M", "pid": 1, "tid": self.named_threads, "name": "thread_name", "args": {"name": label}}))?;
            }
            self.event(&self.slice(name, thread, start, end))?;
        }
        Ok(())
    }

    fn slice(&self, name: &str, thread: usize, start: Instant, end: Instant) -> Value {
        let micros = |from: Instant, to: Instant| (to - from).as_nanos() as f64 / 1e3;
        json!({"ph": "X", "pid": 1, "tid": thread + 1, "name": name, "ts": micros(self.origin, start), "dur": micros(start, end)})
    }

    fn event(&mut self, event: &Value) -> Result<()> {
        self.stream.write(&format!(",\n{event}"))
    }

    pub fn finish(mut self) -> Result<()> {
        self.stream.write("\n]}\n")?;
        self.stream.finish()
    }
}
