//! Finds the sensors that have fields, and works out what those do to bodies.
//!
//! A body is flown through its step as if nothing touched it, in slices that are short only near a field's
//! surface. The mean of what it feels then acts on it for the step, as a force and as damping.

use glam::Vec2;
use limpet2d_collision::{Aabb, Found, Mass, Tree, immersion};
use limpet2d_core::BodyKind;
use limpet2d_core::math::Pose;

use crate::engine::bodies::{Bodies, Body, Exposure, Role};
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};

/// The most slices that a body's step is cut into.
const MAX_SLICES: f32 = 256.0;

/// Segments count as this thick, in metres, as they do for mass.
const ROD_WIDTH: f32 = 0.01;

/// It only rules things out.
#[derive(Default)]
pub struct Fields {
    /// Each part that has a field, with a box round its motion, in the order of the tree's ids.
    boxes: Vec<(u32, Aabb)>,
    tree: Option<Tree>,
    exposures: Pages<Vec<(u32, Exposure)>>,
}

/// What a body feels, summed over fields and weighted by time.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// All but the drag's pull towards the flow.
    acceleration: Vec2,
    angular_acceleration: f32,
    drag: f32,
    /// Drag times flow.
    pull: Vec2,
    /// The density of the fluids that it touches, and that times their flow.
    density: f32,
    stream: Vec2,
}

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    /// Appends the parts with fields whose boxes a line crosses.
    pub fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        let first = found.len();
        self.tree.iter().for_each(|tree| tree.along(from, to, margin, found));
        found[first..].iter_mut().for_each(|index| *index = self.boxes[*index as usize].0);
    }

    /// Boxes the motion that the fields are about to make, and wakes the sleepers that their surfaces will pass.
    pub fn look_ahead(&mut self, bodies: &mut Bodies, tuning: &Tuning) {
        let stride =
            |body: &Body| (body.velocity.length() + body.spin.abs() * body.reach) * tuning.dt;
        self.refit(bodies, tuning, |id| {
            bodies.parts.bounds[id as usize].tight.grown(stride(bodies.part(id).2))
        });
        for &(id, bounds) in &self.boxes {
            let (mut found, stride) = (Found::new(), stride(bodies.part(id).2));
            if stride > 0.0 {
                bodies.parts.resting.overlapping(&bounds, &mut found);
            }
            found.sort_unstable();
            for other in found {
                let ((field, piece, host), (part, _, body)) = (bodies.part(id), bodies.part(other));
                let distance =
                    piece.nearest_at(host.pose, body.center.as_dvec2()).distance.abs() as f32;
                if part.kind == BodyKind::Dynamic
                    && field.filter.meets(part.filter)
                    && distance < body.reach + stride
                {
                    bodies.wake(part.body);
                }
            }
            bodies.parts.commit();
        }
    }

    /// Boxes the motion that they have made.
    pub fn look_back(&mut self, bodies: &Bodies, tuning: &Tuning) {
        self.refit(bodies, tuning, |id| {
            let bounds = &bodies.parts.bounds[id as usize];
            if bodies.parts.active.contains(id) { bounds.swept } else { bounds.tight }
        });
    }

    fn refit(&mut self, bodies: &Bodies, tuning: &Tuning, bounds_of: impl Fn(u32) -> Aabb) {
        let boxes = bodies
            .parts
            .fields
            .keys()
            .map(|&id| (id, bounds_of(id).grown(bounds_of(id).rounding())));
        if !boxes.clone().eq(self.boxes.iter().copied()) {
            self.boxes.clear();
            self.boxes.extend(boxes);
            let tree = self.tree.get_or_insert_with(|| Tree::new(tuning.level));
            tree.refill(self.boxes.iter().map(|entry| entry.1));
        }
    }

    /// Acts on the awake bodies from the `first` on, for this step.
    pub fn act(
        &mut self,
        exec: &Executor,
        bodies: &mut Bodies,
        first: usize,
        tuning: &Tuning,
    ) -> usize {
        let (Some(tree), boxes, shared) = (&self.tree, &self.boxes, &*bodies) else { return 0 };
        let slots = &shared.awake.members()[first..];
        exec.ranges_into((slots.len(), 128), &mut self.exposures, |range, exposures| {
            for &slot in
                slots[range].iter().filter(|&&slot| shared.state[slot as usize].is_dynamic())
            {
                let (body, mut near) = (&shared.state[slot as usize], Found::new());
                let way = (body.velocity + body.acceleration * tuning.dt) * tuning.dt;
                tree.overlapping(&Aabb::at(body.center).grown(body.reach).swept(way), &mut near);
                near.iter_mut().for_each(|index| *index = boxes[*index as usize].0);
                near.retain(|id| shared.parts.owners[*id as usize] != slot);
                near.sort_unstable();
                if !near.is_empty() {
                    exposures.push((slot, fly(slot, &near, shared, tuning)));
                }
            }
        });
        self.exposures.drain().map(|(slot, exposure)| bodies.expose(slot, &exposure)).count()
    }
}

/// The pose of a body that has turned for `seconds`, and whose centre of mass is at `center`.
fn pose_after(body: &Body, center: Vec2, seconds: f32) -> Pose {
    if body.spin == 0.0 && center == body.center {
        return body.pose;
    }
    let rotation = Pose::new(center, body.angle + body.spin * seconds).rotation;
    Pose { position: center - rotation.rotate(body.local_center), rotation }
}

/// Takes a body through the step among the fields of the parts `near`.
fn fly(slot: u32, near: &[u32], bodies: &Bodies, tuning: &Tuning) -> Exposure {
    let (body, dt) = (&bodies.state[slot as usize], tuning.dt);
    let host_pose = |host: &Body, seconds: f32| {
        pose_after(host, host.center + host.velocity * seconds, seconds)
    };
    let (mut center, mut velocity, mut left, mut slices, mut mean) =
        (body.center, body.velocity, dt, 0, Sum::default());
    while left > 0.0 {
        let mut slice = left;
        for (_, piece, host) in near.iter().map(|&id| bodies.part(id)) {
            let distance =
                piece.nearest_at(host_pose(host, dt - left), center.as_dvec2()).distance.abs()
                    as f32;
            let detail = (body.inner_radius + piece.inner_radius).min(body.reach) / 4.0;
            let speed = (velocity - host.velocity).length() + host.spin.abs() * host.reach;
            slice = slice.min(((distance - body.reach).max(detail) / speed).max(dt / MAX_SLICES));
        }
        // A force that is held for a whole step keeps a floating body's energy if it is that of this moment.
        let lead = if slice == dt { (dt - tuning.h()) / 2.0 } else { slice / 2.0 };
        let pose = pose_after(body, center + velocity * lead, dt - left + lead);
        let now =
            feel(slot, pose, (near, |host| host_pose(host, dt - left + lead)), bodies, tuning);
        mean.add(&now, slice / dt);
        let pushed = (body.acceleration + now.acceleration + now.pull) * slice;
        let next = (velocity + pushed) / (1.0 + (now.drag + now.bobbing(body, tuning)[0]) * slice);
        (center, velocity, left, slices) =
            (center + velocity.midpoint(next) * slice, next, left - slice, slices + 1);
    }

    // The solver's damping is true for a steady state. A passage must lose just what its drag would take.
    let decay = f64::from(mean.drag * tuning.h()).min(20.0);
    let boost = if slices > 1 && decay > 1e-6 { (libm::expm1(decay) / decay) as f32 } else { 1.0 };
    let [heave, roll] = mean.bobbing(body, tuning);
    let stream = if heave > 0.0 { mean.stream * (heave / mean.density) } else { Vec2::ZERO };
    Exposure {
        acceleration: mean.acceleration + mean.pull * boost + stream,
        angular_acceleration: mean.angular_acceleration,
        damping: [heave, roll].map(|extra| mean.drag * boost + extra),
    }
}

/// What a body at `pose` feels of some fields, given where their bodies are.
fn feel(
    slot: u32,
    pose: Pose,
    (near, host_pose): (&[u32], impl Fn(&Body) -> Pose),
    bodies: &Bodies,
    tuning: &Tuning,
) -> Sum {
    let (body, rod_width) = (&bodies.state[slot as usize], ROD_WIDTH * tuning.metre);
    let own = bodies.records[slot as usize].parts.iter().map(|&id| bodies.part(id));
    let own = own.filter(|(part, ..)| part.is_hull() || part.role == Role::Sticky);
    let (mut sum, whole) = (
        Sum::default(),
        own.clone().map(|(_, piece, _)| Mass::of(piece, 1.0, rod_width).total).sum::<f64>(),
    );
    for (id, (sensor, region, host)) in near.iter().map(|id| (id, bodies.part(*id))) {
        let (field, region) =
            (&bodies.parts.fields[id], region.moved(pose.relative(host_pose(host))));
        let met = own.clone().filter(|(part, ..)| part.filter.meets(sensor.filter));
        let inside = met
            .fold(Mass::default(), |sum, (_, piece, _)| sum + immersion(piece, &region, rod_width));
        if inside.total <= 0.0 {
            continue;
        }
        let (share, lift) = (
            (inside.total / whole).min(1.0) as f32,
            tuning.gravity * -(field.density * inside.total as f32),
        );
        let arm = pose.rotation.rotate(inside.center().as_vec2() - body.local_center);
        sum.acceleration += field.acceleration * share + lift * body.inv_mass;
        sum.angular_acceleration += arm.perp_dot(lift) * body.inv_inertia;
        (sum.drag, sum.pull) =
            (sum.drag + field.drag * share, sum.pull + field.flow * (field.drag * share));
        if field.density > sum.density {
            (sum.density, sum.stream) = (field.density, field.flow * field.density);
        }
    }
    sum
}

impl Sum {
    fn add(&mut self, other: &Self, weight: f32) {
        self.acceleration += other.acceleration * weight;
        self.angular_acceleration += other.angular_acceleration * weight;
        self.drag += other.drag * weight;
        self.pull += other.pull * weight;
        self.density += other.density * weight;
        self.stream += other.stream * weight;
    }

    /// The linear and angular damping that keep a body stable if it is so light that it would bob faster than
    /// the steps resolve. It is that of an implicit step on its stiffest waterline.
    fn bobbing(&self, body: &Body, tuning: &Tuning) -> [f32; 2] {
        let stiffness = self.density * tuning.gravity.length() * 2.0 * body.reach;
        [body.inv_mass, body.inv_inertia * body.reach * body.reach / 3.0]
            .map(|response| (stiffness * response * tuning.dt - 0.5 / tuning.dt).max(0.0))
    }
}
