//! What the user, or a crater, takes from destructible shapes or adds to them.

use glam::DVec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, Convex, Fineness, convex_pieces, gap_between, outlines_of};
use limpet2d_core::math::{Pose, unrotate_f64};
use limpet2d_core::region::cutting::{Cutter, Job, assemble, plan};
use limpet2d_core::{Geometry, Invalid, Region, Shape};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::Bodies;
use crate::engine::tuning::Tuning;
use crate::exec::Executor;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cut {
    /// The only body that it acts on.
    pub body: Option<Entity>,
    /// In the world.
    pub shape: Shape,
    /// It adds to that body.
    pub fill: bool,
}

/// A cut's shape, ready for use.
pub struct Blade {
    pieces: Vec<Convex>,
    outlines: Vec<Vec<DVec2>>,
    pub bounds: Aabb,
}

/// What some cuts make of one shape.
pub struct Outcome {
    pub body: Entity,
    pub shape: u32,
    pub region: Region,
    /// The area that it has gained.
    pub gain: f32,
    /// The indices of the cuts that reached it.
    pub cuts: Vec<usize>,
}

impl Cut {
    pub fn new(body: Option<Entity>, shape: &Shape, fill: bool) -> Result<Self, Invalid> {
        let mut outline =
            Shape::new(shape.geometry.clone()).with_offset(shape.offset).with_angle(shape.angle);
        outline.rounding = shape.rounding;
        outline.validate()?;
        outline.validate_area("shape")?;
        Ok(Self { body, shape: outline, fill })
    }

    /// The shapes that it acts on, by their bodies and indices.
    fn targets(&self, blade: &Blade, bodies: &Bodies) -> Vec<(Entity, u32)> {
        let parts = &bodies.parts;
        let reached = parts.overlapping(&blade.bounds).into_iter().filter_map(|id| {
            let (part, index) = (&parts.info[id as usize], parts.shapes[id as usize]);
            let is_reached = self.body.is_none_or(|body| body == part.entity)
                && parts.bounds[id as usize].tight.overlaps(&blade.bounds);
            (is_reached && bodies.shape(part.body, index)?.destructible)
                .then_some((part.entity, index))
        });
        let Some(body) = self.body.filter(|_| self.fill) else { return reached.collect() };
        let first = || {
            let shapes = bodies.mirrors[bodies.slot(body)? as usize].shapes.as_ref()?;
            Some((
                body,
                shapes.iter().position(|shape| shape.destructible && shape.validate().is_ok())?
                    as u32,
            ))
        };
        reached.min().or_else(first).into_iter().collect()
    }
}

impl Blade {
    pub fn new(shape: &Shape) -> Self {
        let (pose, mut pieces) = (Pose::new(shape.offset, shape.angle), Vec::new());
        _ = convex_pieces(shape, &mut pieces);
        let mut outlines = outlines_of(shape, Fineness::Relative);
        outlines.iter_mut().flatten().for_each(|point| {
            *point = pose.position.as_dvec2() + pose.rotation.as_dvec2().rotate(*point)
        });
        let bounds = outlines
            .iter()
            .flatten()
            .map(|point| Aabb::at(point.as_vec2()))
            .fold(Aabb::EMPTY, Aabb::union);
        Self { pieces, outlines, bounds }
    }

    /// In the frame of a `shape` of a body at `pose`.
    fn cutter(&self, pose: Pose, shape: &Shape) -> Cutter {
        let frames = [pose, Pose::new(shape.offset, shape.angle)];
        let localize = |&point: &DVec2| {
            frames.iter().fold(point, |point, frame| {
                unrotate_f64(frame.rotation.as_dvec2(), point - frame.position.as_dvec2())
            })
        };
        Cutter::new(self.outlines.iter().map(|outline| outline.iter().map(localize).collect()))
    }

    /// Wakes the sleepers that it touches.
    pub fn wake(&self, bodies: &mut Bodies, tuning: &Tuning) {
        // Its outlines may lie a little outside its pieces.
        let reach = tuning.speculative + 0.005 * self.bounds.size().max_element();
        for id in bodies.sleepers_in(&self.bounds.grown(reach)) {
            let (part, piece, body) = bodies.part(id);
            if self.pieces.iter().any(|own| gap_between(own, piece, body.pose, reach).is_some()) {
                bodies.wake(part.body);
            }
        }
    }
}

/// Works out `cuts`, which are one fill or any number of carves. The outcomes are in the order of bodies and shapes.
pub fn work_out(
    exec: &Executor,
    (cuts, blades): (&[Cut], &[Blade]),
    bodies: &Bodies,
    tuning: &Tuning,
) -> Vec<Outcome> {
    let each = cuts.iter().zip(blades).enumerate();
    let mut reached = Vec::from_iter(each.flat_map(|(index, (cut, blade))| {
        cut.targets(blade, bodies).into_iter().map(move |target| (target, index))
    }));
    reached.sort_unstable();
    reached.dedup();
    let (fill, mut work) = (cuts.iter().any(|cut| cut.fill), Vec::new());
    for group in reached.chunk_by(|a, b| a.0 == b.0) {
        let (body, index) = group[0].0;
        let Some((slot, shape)) =
            bodies.slot(body).and_then(|slot| Some((slot, bodies.shape(slot, index)?)))
        else {
            continue;
        };
        let region = match &shape.geometry {
            Geometry::Region(region) if shape.rounding == 0.0 => region.clone(),
            _ => Cutter::new(outlines_of(shape, Fineness::Within(tuning.allowance)).into_iter())
                .to_region(),
        };
        let cuts = Vec::from_iter(group.iter().map(|entry| entry.1));
        let cutters = Vec::from_iter(
            cuts.iter().map(|&cut| blades[cut].cutter(bodies.state[slot as usize].pose, shape)),
        );
        let jobs = plan(&region, &cutters, fill);
        work.push((Outcome { body, shape: index, region, gain: 0.0, cuts }, cutters, jobs));
    }
    let jobs: Vec<(&mut Job, &[Cutter])> = work
        .iter_mut()
        .flat_map(|(_, cutters, jobs)| jobs.iter_mut().map(|job| (job, &cutters[..])))
        .collect();
    exec.each(jobs.into_iter(), |(job, cutters)| job.run(cutters, fill));
    let assembled = |(outcome, _, jobs): (Outcome, _, _)| {
        assemble(&outcome.region, jobs).map(|(region, gain)| Outcome { region, gain, ..outcome })
    };
    work.into_iter().filter_map(assembled).collect()
}
