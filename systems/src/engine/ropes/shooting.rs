//! Cuts the shootable ropes that projectiles have crossed.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, Convex, Found, Tree, gap_between, gap_to_point};
use limpet2d_core::BreakCause;
use limpet2d_core::math::{Pose, unrotate};

use super::Ropes;
use crate::engine::bodies::Bodies;
use crate::engine::events::Hit;
use crate::engine::report::{Breakable, Report};
use crate::engine::store::Store;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};

/// A projectile that was flying as the step began.
struct Shot {
    entity: Entity,
    row: u32,
    owner: Option<Entity>,
    radius: f32,
    way: [Vec2; 2],
}

/// A span of a rope, or a chord of one of its arcs.
struct Segment {
    rope: u32,
    /// As the step ends, and how far each has come in it.
    ends: [Vec2; 2],
    shifts: [Vec2; 2],
    /// The centre and the radius of its arc, as the step ends.
    arc: Option<(Vec2, f32)>,
}

/// A place on a flight, and the share of the step that has passed there.
type Waypoint = (Vec2, f32);

#[derive(Default)]
pub struct Shooting {
    shots: Vec<Shot>,
    segments: Vec<Segment>,
    tree: Option<Tree>,
    hits: Vec<Hit>,
    cut: Pages<Vec<u32>>,
}

impl Segment {
    /// How far its arc lies outside it, with a little to spare.
    fn bulge(&self) -> f32 {
        self.arc
            .map_or(0.0, |(_, radius)| self.ends[0].distance_squared(self.ends[1]) / (7.0 * radius))
    }

    /// Whether a disc touches it on a straight way.
    fn meets(&self, way: [Waypoint; 2], radius: f32) -> bool {
        // The way as it sees that, about its middle.
        let seen = |(point, time): Waypoint| {
            let [a, b] = [0, 1].map(|end| self.ends[end] - self.shifts[end] * (1.0 - time));
            unrotate((b - a).normalize_or(Vec2::X), point - a.midpoint(b))
        };
        let (way, half) = (
            Convex::capsule(seen(way[0]), seen(way[1]), radius),
            Vec2::X * self.ends[0].distance(self.ends[1]) / 2.0,
        );
        gap_between(&way, &Convex::capsule(-half, half, self.bulge()), Pose::IDENTITY, 0.0)
            .is_some()
            && self.arc.is_none_or(|(center, radius)| {
                gap_to_point(&way, seen((center, 1.0))).distance <= radius
            })
    }
}

impl Shooting {
    /// Notes where the projectiles start, if any rope is shootable.
    pub fn prepare(&mut self, ropes: &Ropes, store: &mut dyn Store) {
        self.shots.clear();
        if ropes.shootable.is_empty() {
            return;
        }
        store.lend(&mut |chunks| {
            for chunk in chunks.iter().filter(|chunk| chunk.mines.is_empty()) {
                let rows = chunk.projectiles.iter().zip(&*chunk.transforms).enumerate();
                for (row, (projectile, transform)) in
                    rows.filter(|(_, (projectile, _))| projectile.host().is_none())
                {
                    let (entity, way) = (chunk.entities.get(row), [transform.position; 2]);
                    self.shots.push(Shot {
                        entity,
                        row: chunk.first + row as u32,
                        owner: projectile.owner,
                        radius: projectile.radius,
                        way,
                    });
                }
            }
        });
    }

    /// Follows each from hit to hit. `clock` is the time at which the step began.
    pub fn cut(
        &mut self,
        exec: &Executor,
        (ropes, bodies): (&Ropes, &Bodies),
        store: &mut dyn Store,
        (clock, tuning): (f64, &Tuning),
        report: &mut Report,
    ) {
        if self.shots.is_empty() {
            return;
        }
        store.lend(&mut |chunks| {
            for shot in &mut self.shots {
                let chunk = &chunks[chunks.partition_point(|chunk| chunk.first <= shot.row) - 1];
                shot.way[1] = chunk.transforms[(shot.row - chunk.first) as usize].position;
            }
        });
        self.hits.clear();
        self.hits.extend(report.events.hits());
        self.hits.sort_by(|a, b| a.projectile.cmp(&b.projectile).then(a.time.total_cmp(&b.time)));
        self.list_segments(ropes, bodies);
        let tree = self.tree.get_or_insert_with(|| Tree::new(tuning.level));
        tree.refill(self.segments.iter().map(
            |segment @ &Segment { ends: [a, b], shifts, .. }| {
                Aabb::between(a, b).swept(-shifts[0]).swept(-shifts[1]).grown(segment.bulge())
            },
        ));

        let (shots, segments, hits) = (&self.shots, &self.segments, &self.hits);
        exec.ranges_into((shots.len(), 512), &mut self.cut, |range, cut| {
            let mut found = Found::new();
            for shot in shots[range]
                .iter()
                .filter(|shot| shot.way.iter().all(|point| point.is_finite()) && shot.radius >= 0.0)
            {
                let own = hits[hits.partition_point(|hit| hit.projectile < shot.entity)..].iter();
                let turns = own.take_while(|hit| hit.projectile == shot.entity).map(|hit| {
                    (hit.point + hit.normal * shot.radius, (hit.time - clock) as f32 / tuning.dt)
                });
                let (mut from, radius) = ((shot.way[0], 0.0), shot.radius + tuning.touch);
                for to in turns.chain([(shot.way[1], 1.0)]) {
                    tree.along(from.0, to.0, radius, &mut found);
                    for segment in found.drain(..).map(|index| &segments[index as usize]) {
                        let anchors = &ropes.table.values()[segment.rope as usize].anchors;
                        let is_own = |end: Entity| end == shot.entity || Some(end) == shot.owner;
                        if segment.meets([from, to], radius)
                            && ![anchors.from, anchors.to]
                                .iter()
                                .any(|end| end.entity.is_some_and(is_own))
                        {
                            cut.push(segment.rope);
                        }
                    }
                    from = to;
                }
            }
        });
        let mut cut =
            Vec::from_iter(self.cut.drain().map(|id| ropes.table.entities()[id as usize]));
        cut.sort_unstable();
        cut.dedup();
        cut.into_iter().for_each(|rope| report.snap(rope, Breakable::Rope, BreakCause::Shot));
    }

    fn list_segments(&mut self, ropes: &Ropes, bodies: &Bodies) {
        self.segments.clear();
        for id in ropes.shootable.iter().filter_map(|&entity| ropes.table.index_of(entity)) {
            let (path, mut index, mut last) = (&ropes.table.values()[id].path, 0, None);
            path.trace(bodies, |point, straight| {
                index += usize::from(straight);
                let (node, body) =
                    (&path.nodes[index], &bodies.state[path.nodes[index].slot as usize]);
                let start = if body.awake { body.motion.start } else { body.pose };
                let shift = body.pose.apply(node.local) - start.apply(node.local);
                if let Some((from, first)) = last.replace((point, shift)) {
                    self.segments.push(Segment {
                        rope: id as u32,
                        ends: [from, point],
                        shifts: [first, shift],
                        arc: (!straight)
                            .then(|| (body.pose.apply(node.local), node.bend.abs() as f32)),
                    });
                }
            });
        }
    }
}
