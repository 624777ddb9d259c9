//! The parts on the grid, each with all that a simple flight needs to know of it.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::{Aabb, Band, CellGrid, Convex, Found, Motion, Obb, Obstacle, prefetch};
use limpet2d_core::math::{Pose, unrotate};
use limpet2d_core::{BodyKind, Filter};

use crate::engine::bodies::{Bodies, Role};
use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;
use crate::exec::Executor;

/// Targets to a task.
const GRAIN: usize = 512;
/// Heights that are compared at once.
const RUN: usize = 32;

/// A target's class in the top two bits, and its index in the rest.
///
/// The first two classes are plain: a body's own shape, solid from all sides, that lanes can sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TargetId(pub u32);

impl TargetId {
    const PLAIN_CLASSES: usize = 2;
    const WALL: u32 = 0;
    const MOVER: u32 = 1 << 30;
    /// Of the class that only a whole [`Flight`](super::Flight) can deal with.
    pub const GENERAL: Self = Self(2 << 30);
    /// Of the class of the grid's links, but none of them.
    pub const NONE: Self = Self(u32::MAX - 1);

    #[inline(always)]
    pub fn class(self) -> usize {
        (self.0 >> 30) as usize
    }

    #[inline(always)]
    fn index(self) -> usize {
        (self.0 % Self::MOVER) as usize
    }
}

/// What simple flights need to know of a part, besides its shape.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub entity: Entity,
    pub filter: Filter,
    pub part: u32,
    /// The slot of its body if that is dynamic, or else `NONE`.
    pub loose: u32,
    /// The index and the tag of its shape.
    pub shape: [u32; 2],
    /// Of its body, as the step starts.
    pub start: Pose,
}

/// Those of the resting parts, and then those of the moving ones.
#[derive(Debug, Default)]
pub struct Targets {
    targets: Vec<Target>,
    obstacles: Vec<Obstacle>,
    /// Each one's id, and a box round its motion through the step.
    boxes: Vec<(u32, Obb)>,
    /// The lowest y of that and minus its highest, padded to whole runs.
    heights: Vec<[f32; 2]>,
    resting: Found,
    /// The indices of the static sensors among those.
    sensors: Vec<usize>,
    /// Where the resting ones were gathered from, and when.
    gathered: Option<(Aabb, (u64, usize))>,
    /// On a lasting grid, the box that each moving part is listed with, the count of arrivals
    /// that those belong to, and how many have been listed again.
    ranges: Vec<Aabb>,
    arrivals: u64,
    mended: usize,
}

impl Targets {
    #[inline(always)]
    pub fn get(&self, id: TargetId) -> &Target {
        &self.targets[id.index()]
    }

    /// `None` unless it is plain.
    pub fn plain(&self, id: TargetId) -> Option<&Target> {
        (id.class() < TargetId::PLAIN_CLASSES).then(|| self.get(id))
    }

    #[inline(always)]
    pub fn obstacle(&self, id: TargetId) -> &Obstacle {
        &self.obstacles[id.index()]
    }

    #[inline(always)]
    pub fn prefetch(&self, id: TargetId) {
        prefetch(self.obstacles.as_ptr().wrapping_add(id.index()), 1);
        prefetch(self.targets.as_ptr().wrapping_add(id.index()), 1);
    }

    /// Drops what it knows of the bodies.
    pub fn forget(&mut self) {
        self.gathered = None;
    }

    /// Lists at least the parts within `area`. If they are to be `lasting`, the moving ones get room
    /// for some steps, and are left to whole flights, which look up where they then are.
    pub fn gather(&mut self, exec: &Executor, (area, lasting): (Aabb, bool), bodies: &Bodies) {
        self.list_resting(exec, area, bodies);
        let (parts, first) = (&bodies.parts, self.resting.len());
        self.list(exec, (first, parts.active.members(), lasting), bodies);
        self.ranges.clear();
        self.ranges.extend(
            self.boxes[first..].iter().take_while(|_| lasting).map(|(_, obb)| obb.bounds()),
        );
        (self.arrivals, self.mended) = (parts.odometer.arrivals, 0);
    }

    /// The static sensors.
    pub fn sensors(&self) -> impl Iterator<Item = u32> {
        self.sensors.iter().map(|&index| self.resting[index])
    }

    /// Keeps just these [`sensors`](Self::sensors) off the grid.
    pub fn withhold(&mut self, is_withheld: impl Fn(u32) -> bool) {
        for &index in &self.sensors {
            let bounds = if is_withheld(self.resting[index]) {
                Aabb::EMPTY
            } else {
                self.boxes[index].1.bounds()
            };
            self.heights[index] = [bounds.min.y, -bounds.max.y];
        }
    }

    /// Lists again the moving parts that have left their boxes on a lasting grid. Returns false
    /// instead if it must be laid afresh.
    pub fn mend(&mut self, cell_grid: &mut CellGrid, bodies: &Bodies, tuning: &Tuning) -> bool {
        let (parts, first) = (&bodies.parts, self.resting.len());
        if (self.arrivals, self.ranges.len()) != (parts.odometer.arrivals, parts.active.len())
            || self
                .gathered
                .is_none_or(|(_, then)| then != (parts.resting_changes, parts.resting.len()))
        {
            return false;
        }
        self.boxes.truncate(first);
        for (index, (&id, range)) in parts.active.members().iter().zip(&mut self.ranges).enumerate()
        {
            if !range.contains(&parts.bounds[id as usize].swept) {
                let obb = roomy_box(id, bodies);
                *range = obb.bounds();
                self.boxes.push((TargetId::GENERAL.0 | (first + index) as u32, obb));
            }
        }
        self.mended += self.boxes.len() - first;
        if self.mended > self.ranges.len() / 4 + 16 {
            return false;
        }
        let boxes = self.boxes[first..].iter().map(|(id, obb)| (*id, obb));
        dispatch!(tuning.level, simd => for mut band in cell_grid.bands() {
            let area = band.area();
            band.insert(simd, boxes.clone().filter(|(_, obb)| obb.bounds().overlaps(&area)));
        });
        true
    }

    /// Fills a band of the grid with those that are near it.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, mut band: Band) {
        const STRETCH: usize = 8 * RUN;
        let area = band.area();
        band.clear();
        for (heights, boxes) in self.heights.chunks(STRETCH).zip(self.boxes.chunks(STRETCH)) {
            let (mut near, mut count) = ([0_u8; STRETCH], 0);
            for (run, first) in heights.as_chunks().0.iter().zip((0..).step_by(RUN)) {
                for bit in set_bits(find_near(simd, run, &area)) {
                    near[count % STRETCH] = (first + bit / 2) as u8;
                    count += 1;
                }
            }
            let near = near[..count].iter().map(|&index| &boxes[usize::from(index)]);
            band.insert(simd, near.map(|(id, obb)| (*id, obb)));
        }
    }

    /// Lists the resting parts, unless those of an earlier step will do.
    fn list_resting(&mut self, exec: &Executor, needed: Aabb, bodies: &Bodies) {
        let parts = &bodies.parts;
        let now = (parts.resting_changes, parts.resting.len());
        let fits = |area: Aabb| area.contains(&needed) && area.girth() < 2.0 * needed.girth();
        if self.gathered.is_some_and(|(area, then)| then == now && fits(area)) {
            return;
        }
        let (area, mut found) =
            (needed.grown(needed.girth() * 0.05), std::mem::take(&mut self.resting));
        found.clear();
        parts.resting.overlapping(&area, &mut found);
        found.sort_unstable();
        self.list(exec, (0, &found, false), bodies);
        let is_static_sensor = |&index: &usize| {
            let part = &parts.info[found[index] as usize];
            (part.role, part.kind) == (Role::Sensor, BodyKind::Static)
        };
        self.sensors.clear();
        self.sensors
            .extend((0..if parts.sensors > 0 { found.len() } else { 0 }).filter(is_static_sensor));
        (self.resting, self.gathered) = (found, Some((area, now)));
    }

    /// Replaces the targets from the `first` on with `parts`.
    fn list(
        &mut self,
        exec: &Executor,
        (first, parts, lasting): (usize, &[u32], bool),
        bodies: &Bodies,
    ) {
        let (Self { targets, obstacles, boxes, heights, .. }, count) = (self, first + parts.len());
        let (piece, still) = (Convex::disc(Vec2::ZERO, 0.0), Motion::still(Pose::IDENTITY));
        let filter = Filter::default();
        targets.resize(
            count,
            Target {
                entity: Entity::DANGLING,
                filter,
                part: NONE,
                loose: NONE,
                shape: [0; 2],
                start: still.start,
            },
        );
        obstacles.resize(count, Obstacle::new(&piece, &still).0);
        boxes.resize(count, (0, piece.obb(still.start)));
        heights.resize(count.next_multiple_of(RUN), [0.0; 2]);
        heights[count..].fill([f32::INFINITY; 2]);
        let runs = (targets[first..].chunks_mut(GRAIN).zip(obstacles[first..].chunks_mut(GRAIN)))
            .zip(boxes[first..].chunks_mut(GRAIN).zip(heights[first..].chunks_mut(GRAIN)));
        exec.each(runs.enumerate(), |(run, ((targets, obstacles), (boxes, heights)))| {
            let parts = &parts[run * GRAIN..][..targets.len()];
            for (index, &id) in parts.iter().enumerate() {
                bodies.prefetch_parts(&parts[index..]);
                let (part, piece, body) = bodies.part(id);
                let (obstacle, simple) = Obstacle::new(piece, &body.motion);
                let plain = simple
                    & (part.role == Role::Solid)
                    & !part.casing
                    & (part.one_way == Vec2::ZERO);
                let class =
                    if part.kind == BodyKind::Static { TargetId::WALL } else { TargetId::MOVER };
                let class = if plain & !lasting { class } else { TargetId::GENERAL.0 };
                let loose = if part.kind == BodyKind::Dynamic { part.body } else { NONE };
                let obb =
                    if lasting { roomy_box(id, bodies) } else { swept_box(piece, &body.motion) };
                let bounds = obb.bounds();
                let (shape, start) =
                    ([bodies.parts.shapes[id as usize], part.tag], body.motion.start);
                targets[index] = Target {
                    entity: part.entity,
                    filter: part.filter,
                    part: id,
                    loose,
                    shape,
                    start,
                };
                obstacles[index] = obstacle;
                boxes[index] = (class | (first + run * GRAIN + index) as u32, obb);
                heights[index] = [bounds.min.y, -bounds.max.y];
            }
        });
    }
}

/// Every other bit stands for one of the `heights`, and is set if that overlaps those of `area`.
#[inline(always)]
fn find_near<S: Simd>(simd: S, heights: &[[f32; 2]; RUN], area: &Aabb) -> u64 {
    let limits = f32x16::load_array(simd, bytemuck::cast([[area.max.y, -area.min.y]; 8]));
    let mut within = 0;
    for (heights, shift) in heights.as_flattened().as_chunks().0.iter().zip([0, 16, 32, 48]) {
        within |= f32x16::load_array_ref(simd, heights).simd_le(limits).to_bitmask() << shift;
    }
    within & within >> 1 & 0x5555_5555_5555_5555
}

/// A box round a piece's motion through the step.
#[inline(always)]
fn swept_box(piece: &Convex, motion: &Motion) -> Obb {
    let mut obb = piece.obb(motion.start);
    let swing = (obb.center - motion.center_at(0.0)).abs().element_sum() + obb.half.element_sum();
    obb.center += motion.shift * 0.5;
    obb.half += unrotate(obb.axis, motion.shift * 0.5).abs() + motion.turn.abs().min(2.0) * swing;
    obb.half += (obb.half.element_sum() + obb.center.abs().element_sum()) * 1e-6;
    obb
}

/// An upright box that a part should stay in for a dozen steps or so.
#[inline]
fn roomy_box(id: u32, bodies: &Bodies) -> Obb {
    let (swept, shift) = (bodies.parts.bounds[id as usize].swept, bodies.part(id).2.motion.shift);
    let steps = (swept.girth() * 2.0 / shift.abs().element_sum()).min(16.0);
    let range = swept.grown(swept.girth() * 0.1 + swept.rounding()).swept(shift * steps);
    Obb { center: range.center(), axis: Vec2::X, half: range.size() / 2.0 }
}
