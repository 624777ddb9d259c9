//! Blasts: whom they reach, and the mines that they set off.

use glam::{DVec2, Vec2};
use hecs::Entity;
use limpet2d_collision::{Aabb, Found, Motion, Path, Tree, sweep_disc};
use limpet2d_core::{Blast, BodyKind, MineState, Transform};
use smallvec::SmallVec;

use crate::engine::bodies::{Bodies, HULLS, Role};
use crate::engine::events::{BlastHit, Explosion};
use crate::engine::store::Chunk;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};

/// Whether a static shape lies between a blast's centre and a point.
pub fn is_shielded(center: DVec2, point: DVec2, bodies: &Bodies, tuning: &Tuning) -> bool {
    // The point may lie on a static shape, or have sunk a little into one.
    let (length, slop) = (center.distance(point), f64::from(tuning.slop));
    if length <= slop {
        return false;
    }
    let path = Path {
        from: center,
        travel: (point - center) * (1.0 - slop / length),
        radius: slop * 1e-3,
        start: 0.0,
        span: 1.0,
    };
    let mut found = Found::new();
    bodies.parts.resting.along(center.as_vec2(), point.as_vec2(), tuning.touch, &mut found);
    found.into_iter().any(|id| {
        let (part, piece, body) = bodies.part(id);
        part.is_hull()
            && part.kind == BodyKind::Static
            && sweep_disc(piece, &Motion::still(body.pose), &path, slop).is_some()
    })
}

/// Appends each body that an explosion reaches, with its slot.
pub fn find_victims(
    source: &Explosion,
    bodies: &Bodies,
    tuning: &Tuning,
    victims: &mut Vec<(u32, BlastHit)>,
) {
    let Blast { center, radius, impulse, occlusion, .. } = source.blast;
    let mut reached = SmallVec::<[(u32, f64, u32, DVec2); 16]>::new();
    for id in
        bodies.parts.matching(&Aabb::at(center).grown(radius + Aabb::at(center).rounding()), HULLS)
    {
        let (part, piece, body) = bodies.part(id);
        if !(part.is_hull() || part.role == Role::Sticky) || Some(part.entity) == source.mine {
            continue;
        }
        let nearest = piece.nearest_at(body.pose, center.as_dvec2());
        let point = center.as_dvec2() - nearest.normal * nearest.distance.max(0.0);
        if nearest.distance.max(0.0) < f64::from(radius)
            && !(occlusion && is_shielded(center.as_dvec2(), point, bodies, tuning))
        {
            reached.push((part.body, nearest.distance.max(0.0), id, nearest.normal));
        }
    }
    reached.sort_unstable_by(|a, b| {
        bodies.entity(a.0).cmp(&bodies.entity(b.0)).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2))
    });
    reached.dedup_by_key(|entry| entry.0);
    for (slot, distance, id, normal) in reached {
        let strength = 1.0 - distance as f32 / radius;
        let dynamic = bodies.state[slot as usize].is_dynamic();
        let impulse = if dynamic { normal.as_vec2() * -(impulse * strength) } else { Vec2::ZERO };
        let point = (center.as_dvec2() - normal * distance).as_vec2();
        let shape = bodies.parts.shape_point(id, bodies.state[slot as usize].pose.localize(point));
        victims.push((
            slot,
            BlastHit {
                source: *source,
                body: bodies.entity(slot),
                point,
                shape,
                strength,
                impulse,
            },
        ));
    }
}

/// A mine's explosion, where the mine now is.
pub fn explosion_of(
    entity: Entity,
    mine: &MineState,
    transform: &Transform,
    bodies: &Bodies,
) -> Explosion {
    // A body's component is written only at the end of the step.
    let center = bodies
        .slot(entity)
        .map_or(transform.position, |slot| bodies.state[slot as usize].pose.position);
    let mut blast = Blast::new(center, mine.blast_radius, mine.blast_impulse);
    blast.occlusion = mine.occlusion;
    Explosion { mine: Some(entity), projectile: None, blast }
}

/// Runs chain reactions to their end within the step.
#[derive(Default)]
pub struct Chain {
    found: Pages<Vec<Explosion>>,
    /// The explosion of each chain mine, until it has gone off.
    waiting: Vec<Option<Explosion>>,
    tree: Option<Tree>,
}

impl Chain {
    /// Appends the explosions that `explosions` lead to. Their own mines are in `spent`, sorted.
    pub fn react(
        &mut self,
        exec: &Executor,
        chunks: &[Chunk],
        (bodies, tuning): (&Bodies, &Tuning),
        spent: &[Entity],
        explosions: &mut Vec<Explosion>,
    ) {
        for chunk in chunks {
            exec.ranges_into((chunk.mines.len(), 1024), &mut self.found, |rows, found| {
                for row in rows.filter(|&row| chunk.mines[row].chain) {
                    let (entity, mine, transform) =
                        (chunk.entities.get(row), &chunk.mines[row], &chunk.transforms[row]);
                    if mine.validate().is_ok()
                        && transform.validate().is_ok()
                        && spent.binary_search(&entity).is_err()
                    {
                        found.push(explosion_of(entity, mine, transform, bodies));
                    }
                }
            });
        }
        self.waiting.clear();
        self.waiting.extend(self.found.drain().map(Some));
        let reaches = |blast: &Blast, mine: &Explosion| {
            let (center, point) = (blast.center.as_dvec2(), mine.blast.center.as_dvec2());
            center.distance(point) < f64::from(blast.radius)
                && !(blast.occlusion && is_shielded(center, point, bodies, tuning))
        };
        let range = |blast: &Blast| {
            Aabb::at(blast.center).grown(blast.radius + Aabb::at(blast.center).rounding())
        };

        // Most blasts set nothing off, which a tree of the few blasts tells more cheaply.
        let tree = self.tree.get_or_insert_with(|| Tree::new(tuning.level));
        let mut found = Found::new();
        tree.refill(explosions.iter().map(|explosion| range(&explosion.blast)));
        if !self.waiting.iter().flatten().any(|mine| {
            tree.overlapping(&Aabb::at(mine.blast.center), &mut found);
            found.drain(..).any(|index| reaches(&explosions[index as usize].blast, mine))
        }) {
            return;
        }
        tree.refill(self.waiting.iter().flatten().map(|mine| Aabb::at(mine.blast.center)));
        let mut next = 0;
        while let Some(blast) = explosions.get(next).map(|explosion| explosion.blast) {
            tree.overlapping(&range(&blast), &mut found);
            found.sort_unstable_by_key(|&index| {
                self.waiting[index as usize].map(|waiting| waiting.mine)
            });
            for index in found.drain(..) {
                if let Some(mine) =
                    self.waiting[index as usize].take_if(|mine| reaches(&blast, mine))
                {
                    explosions.push(mine);
                    tree.remove(index);
                }
            }
            next += 1;
        }
    }
}
