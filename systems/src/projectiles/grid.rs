//! The grid that a crowd of projectiles flies through, and the parts on it.

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::{Aabb, Convex, Found, Lattice, Lines, Motion, Obb, Obstacle, prefetch};
use limpet2d_core::math::{Pose, unrotate};
use limpet2d_core::{BodyKind, Filter, MineState, Projectile, Transform};

use crate::bodies::{Bodies, Role};
use crate::parallel::{Crew, count};
use crate::riders::Riders;
use crate::tuning::Tuning;

const SAMPLES: usize = 128;
/// Fewer projectiles than this never pay for the grid.
const MIN_FLYING: usize = 512;

/// A part, with all that most flights need to know of it.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(128))]
pub struct Target {
    pub obstacle: Obstacle,
    pub entity: Entity,
    pub filter: Filter,
    pub part: u32,
    /// It is a body's own shape, is solid from all sides, and can be swept in lanes.
    pub plain: bool,
    /// It is plain and static.
    pub wall: bool,
    /// It is plain and dynamic.
    pub loose: bool,
}

/// How it is laid decides the order of a step's hits, so that depends on the state alone.
#[derive(Debug, Default)]
pub struct Grid {
    /// Its ids are indices of `targets`.
    pub lattice: Lattice,
    pub targets: Vec<Target>,
    /// For each target, a box round its motion through the step, and the lowest and highest y of that.
    boxes: Vec<Obb>,
    heights: Vec<[f32; 2]>,
    parts: Found,
    /// A bit for each part, to put them in the order that they lie in memory.
    marks: Vec<u64>,
}

impl Grid {
    /// Starts to load a target that a tested line touches.
    #[inline(always)]
    pub fn prefetch(&self, lines: &Lines, index: usize) {
        prefetch(self.targets.as_ptr().wrapping_add(self.lattice.likely(lines, index) as usize), 2);
    }

    /// Lays it over where most projectiles are, if that pays.
    pub fn lay(
        &mut self,
        crew: &Crew,
        (world, riders): (&World, &Riders),
        bodies: &Bodies,
        tuning: &Tuning,
    ) {
        self.lattice.turn_off();
        let Some((sampled, reach, flying)) = survey(world, riders.table.len(), tuning) else {
            return;
        };
        let trees = [&bodies.parts.moving, &bodies.parts.resting];
        let built = trees[0].bounds().union(trees[1].bounds()).grown(reach);
        let area = Aabb { min: sampled.min.max(built.min), max: sampled.max.min(built.max) };
        if area.size().cmpgt(Vec2::ZERO).all() {
            let boxes = trees.iter().map(|tree| tree.count_within(&area)).sum();
            self.lattice.lay_out(area, boxes, reach, flying);
        }
        if !self.lattice.is_on() {
            return;
        }

        let Self { lattice, targets, boxes, heights, parts, marks } = self;
        parts.clear();
        trees.iter().for_each(|tree| tree.overlapping(&lattice.bounds(), parts));
        marks.resize(bodies.parts.info.len().div_ceil(64), 0);
        parts.drain(..).for_each(|id| marks[id as usize / 64] |= 1 << (id % 64));
        for (word, first) in marks.iter_mut().zip((0..).step_by(64)) {
            parts.extend(set_bits(std::mem::take(word)).map(|bit| first + bit as u32));
        }
        let (target, obb) = Target::nothing();
        targets.resize(parts.len(), target);
        boxes.resize(parts.len(), obb);
        heights.resize(parts.len(), [0.0; 2]);
        let runs = targets.chunks_mut(512).zip(boxes.chunks_mut(512)).zip(heights.chunks_mut(512));
        crew.each(runs.zip(parts.chunks(512)), |(((targets, boxes), heights), parts)| {
            for (index, &id) in parts.iter().enumerate() {
                bodies.prefetch_parts(&parts[index..]);
                let (target, obb) = Target::new(id, bodies);
                let bounds = obb.bounds();
                (targets[index], boxes[index], heights[index]) =
                    (target, obb, [bounds.min.y, bounds.max.y]);
            }
        });
        crew.each(lattice.bands(), |mut band| {
            let area = band.clear();
            for (first, heights) in (0..).step_by(64).zip(heights.chunks(64)) {
                let is_near = |&[low, high]: &[f32; 2]| (low <= area.max.y) & (high >= area.min.y);
                let near = heights
                    .iter()
                    .zip(0..)
                    .fold(0, |near, (heights, bit)| near | u64::from(is_near(heights)) << bit);
                for index in set_bits(near).map(|bit| first + bit) {
                    band.insert(index as u32, &boxes[index]);
                }
            }
        });
    }
}

impl Target {
    fn nothing() -> (Self, Obb) {
        let (piece, motion) = (Convex::disc(Vec2::ZERO, 0.0), Motion::still(Pose::IDENTITY));
        let (obstacle, obb) = (Obstacle::new(&piece, &motion).0, piece.obb(motion.start));
        (
            Self {
                obstacle,
                entity: Entity::DANGLING,
                filter: Filter::default(),
                part: 0,
                plain: false,
                wall: false,
                loose: false,
            },
            obb,
        )
    }

    #[inline]
    fn new(id: u32, bodies: &Bodies) -> (Self, Obb) {
        let (part, piece, body) = bodies.part(id);
        let (motion, mut obb) = (&body.motion, piece.obb(body.motion.start));
        let swing =
            (obb.center - motion.center_at(0.0)).abs().element_sum() + obb.half.element_sum();
        obb.center += motion.shift * 0.5;
        obb.half +=
            unrotate(obb.axis, motion.shift * 0.5).abs() + motion.turn.abs().min(2.0) * swing;
        obb.half += obb.half.max_element() * 1e-6 + obb.center.abs().max_element() * 1e-6;

        let (obstacle, simple) = Obstacle::new(piece, motion);
        let plain =
            simple & (part.role == Role::Solid) & !part.casing & (part.one_way == Vec2::ZERO);
        let wall = plain & (part.kind == BodyKind::Static);
        let loose = plain & (part.kind == BodyKind::Dynamic);
        (
            Self {
                obstacle,
                entity: part.entity,
                filter: part.filter,
                part: id,
                plain,
                wall,
                loose,
            },
            obb,
        )
    }
}

/// From a sample of the projectiles in flight: where they are, how far from its middle the step of
/// nearly any one reaches, and how many there are. `None` if they are too few.
fn survey(world: &World, stuck: usize, tuning: &Tuning) -> Option<(Aabb, f32, usize)> {
    let total = count::<(&Projectile, &Transform)>(world);
    if total < stuck + MIN_FLYING {
        return None;
    }
    let stride = total.div_ceil(SAMPLES);
    let (mut area, mut reaches) = (Aabb::EMPTY, smallvec::SmallVec::<[f32; SAMPLES + 32]>::new());
    for archetype in world.archetypes() {
        let (Some(projectiles), Some(transforms)) =
            (archetype.get::<&Projectile>(), archetype.get::<&Transform>())
        else {
            continue;
        };
        let mines = archetype.get::<&MineState>();
        let samples = (stride / 2..projectiles.len()).step_by(stride);
        for index in samples.clone() {
            prefetch(&projectiles[index], 2);
            prefetch(&transforms[index], 1);
            mines.as_ref().inspect(|mines| prefetch(&mines[index], 2));
        }
        for index in samples {
            let (projectile, transform) = (&projectiles[index], &transforms[index]);
            let stuck =
                mines.as_ref().map_or_else(|| projectile.host(), |mines| mines[index].host());
            if stuck.is_none() && projectile.validate().is_ok() && transform.validate().is_ok() {
                reaches.push(projectile.velocity.length() * tuning.dt * 0.5 + projectile.radius);
                area = area.union(Aabb::at(transform.position));
            }
        }
    }
    let (flying, typical) = (reaches.len() * stride, reaches.len() * 9 / 10);
    (flying >= MIN_FLYING).then(|| {
        let reach =
            *reaches.select_nth_unstable_by(typical, f32::total_cmp).1 * 1.05 + tuning.speculative;
        (area.grown(area.girth() * 0.015 + reach), reach, flying)
    })
}
