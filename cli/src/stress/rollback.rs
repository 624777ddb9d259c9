//! Steps an arena as a networked game does when each frame's input comes late.

use std::collections::VecDeque;
use std::time::Instant;

use anyhow::Result;

use super::arena::{Arena, Saved};
use limpet2d_binding::timings::Frame;

pub struct Rollback {
    /// How many steps are taken again in each frame.
    depth: usize,
    /// The state before each of the last steps, oldest first.
    history: VecDeque<Saved>,
    /// Whether taking steps again has ever given another state.
    pub diverged: bool,
}

impl Rollback {
    pub fn new(depth: u16) -> Self {
        Self { depth: depth.into(), history: VecDeque::new(), diverged: false }
    }

    /// Goes back, has `step` take the steps again, and saves the state for the next one.
    pub fn replay(
        &mut self,
        arena: &mut Arena,
        frame: &mut Frame,
        mut step: impl FnMut(&mut Arena, &mut Frame) -> Result<u64>,
    ) -> Result<()> {
        if self.depth == 0 {
            return Ok(());
        } else if self.history.len() < self.depth {
            return self.save(arena, frame);
        }
        let (expected, start) = (arena.hash(), Instant::now());
        arena.restore(&self.history[0]);
        self.history.clear();
        frame.add_work("restore", start.elapsed(), arena.scene.world.len() as usize);
        for _ in 0..self.depth {
            step(arena, frame)?;
            self.save(arena, frame)?;
        }
        self.diverged |= arena.hash() != expected;
        Ok(())
    }

    fn save(&mut self, arena: &Arena, frame: &mut Frame) -> Result<()> {
        let start = Instant::now();
        self.history.push_back(arena.save()?);
        frame.add_work("snapshot", start.elapsed(), arena.scene.world.len() as usize);
        Ok(())
    }
}
