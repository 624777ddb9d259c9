//! Hands a world to any renderer, as points and radii.

use glam::Vec2;
use hecs::{Entity, Without, World};
use limpet2d_core::exhaustive::{Exhaustive, Geometry};
use limpet2d_core::internal::Internal;
use limpet2d_core::math::Pose;
use limpet2d_core::{
    Collider, Joint, MineState, Projectile, Region, RigidBody, RopeAnchors, Shape, Transform,
};

use crate::api::simulation::Simulation;

/// One shape of a body: everything within `radius` of `points`, and inside them if it is `closed`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawnShape<'a> {
    /// The body's entity.
    pub entity: Entity,
    /// The body.
    pub body: &'a RigidBody,
    /// Where the body is drawn.
    pub transform: Transform,
    /// The shape.
    pub shape: &'a Shape,
    /// In the world: one for a circle, two for a capsule or segment, more for the rest.
    pub points: &'a [Vec2],
    /// How far the surface lies outside the points.
    pub radius: f32,
    /// Whether the points are a polygon, which may be concave, and not a line.
    pub closed: bool,
    /// Whether it is left out of the simulation, for a bad value of its own or of its body.
    pub set_aside: bool,
}

/// A shape of a body whose geometry is a [`Region`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawnRegion<'a> {
    /// The body and the shape. It has no `points`.
    pub shape: DrawnShape<'a>,
    /// Its chunks give triangles and edges.
    pub region: &'a Region,
    /// Takes the region's points to the world.
    pub frame: Transform,
}

/// A renderer. Every method but [`region`](Self::region) does nothing unless it is overridden.
#[allow(unused_variables)]
pub trait Draw {
    /// A shape of a body.
    fn shape(&mut self, shape: &DrawnShape) {}

    /// A region, which by default goes to [`shape`](Self::shape) as convex polygons.
    fn region(&mut self, drawn: &DrawnRegion) {
        let (pose, mut points) = (Pose::new(drawn.frame.position, drawn.frame.angle), Vec::new());
        for piece in drawn.region.chunks().flat_map(|chunk| chunk.pieces()) {
            points.clear();
            points.extend(piece.iter().map(|&point| pose.apply(point)));
            self.shape(&DrawnShape { points: &points, ..drawn.shape });
        }
    }

    /// A projectile that is not a mine, with how far it went in the last step.
    fn projectile(
        &mut self,
        entity: Entity,
        projectile: &Projectile,
        position: Vec2,
        travel: Vec2,
    ) {
    }

    /// A mine. `radius` is that of its projectile, or 0 if it has none.
    fn mine(&mut self, entity: Entity, mine: &MineState, position: Vec2, radius: f32) {}

    /// A rope's whole path.
    fn rope(&mut self, entity: Entity, rope: &RopeAnchors, path: &[Vec2]) {}

    /// After [`rope`](Self::rope), each stretch of its path in turn: a span, with any arc before it,
    /// and its tension in newtons.
    fn rope_span(&mut self, entity: Entity, rope: &RopeAnchors, path: &[Vec2], tension: f32) {}

    /// A joint, with its two anchors in the world.
    fn joint(&mut self, entity: Entity, joint: &Joint, anchors: [Vec2; 2]) {}

    /// A corner that a rope bends round, if [`DrawOptions::pivots`] is on.
    fn pivot(&mut self, point: Vec2) {}

    /// Where awake bodies touch, if [`DrawOptions::contacts`] is on.
    fn contact(&mut self, point: Vec2, normal: Vec2) {}

    /// A box of the broad phase, if [`DrawOptions::bounds`] is on.
    fn bounds(&mut self, min: Vec2, max: Vec2) {}
}

/// What [`Simulation::draw`] yields besides the things themselves. All are off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawOptions {
    /// Uses [`Simulation::interpolated`] poses.
    pub interpolate: bool,
    /// Lets slack ropes hang in curves.
    pub sag: bool,
    /// Calls [`Draw::pivot`].
    pub pivots: bool,
    /// Calls [`Draw::contact`].
    pub contacts: bool,
    /// Calls [`Draw::bounds`].
    pub bounds: bool,
}

impl Simulation {
    /// Yields fields, other shapes, joints, ropes, mines and projectiles, in that order, and then the extras.
    pub fn draw(&self, world: &World, options: DrawOptions, renderer: &mut impl Draw) {
        let time = if options.interpolate { self.frame_fraction() } else { 1.0 };
        let mut points = Vec::new();
        type Bodies<'a> =
            (Entity, &'a Transform, &'a RigidBody, &'a Collider, Option<&'a MineState>);
        let layered = !self.state.bodies.parts.fields.is_empty();
        for fields in [true, false].into_iter().skip(usize::from(!layered)) {
            for (entity, transform, body, collider, mine) in &mut world.query::<Bodies>() {
                let transform = self.pose_at(entity, *transform, mine, None, time);
                let faulty =
                    self.state.faults.binary_search_by_key(&entity, |fault| fault.0).is_ok();
                for shape in collider
                    .shapes()
                    .iter()
                    .filter(|shape| !layered || shape.field.is_some() == fields)
                {
                    let set_aside = faulty
                        && (self.state.bodies.slot(entity).is_none() || shape.validate().is_err());
                    let (radius, closed) = outline(shape, transform, &mut points);
                    let drawn = DrawnShape {
                        entity,
                        body,
                        transform,
                        shape,
                        points: &points,
                        radius,
                        closed,
                        set_aside,
                    };
                    match shape.geometry.exhaustive() {
                        Geometry::Region(region) => renderer.region(&DrawnRegion {
                            shape: drawn,
                            region,
                            frame: frame_of(shape, transform),
                        }),
                        _ => renderer.shape(&drawn),
                    }
                }
            }
        }
        let pose = |entity: Entity| match options.interpolate {
            true => self.interpolated(world, entity),
            false => world.get::<&Transform>(entity).ok().map(|transform| *transform),
        };
        let locate = |anchor: limpet2d_core::Anchor| {
            anchor
                .entity
                .map_or(Some(anchor.point), |entity| Some(pose(entity)?.to_world(anchor.point)))
        };
        for (entity, joint) in &mut world.query::<(Entity, &Joint)>() {
            if let (Some(a), Some(b)) = (locate(joint.a), locate(joint.b)) {
                renderer.joint(entity, joint, [a, b]);
            }
        }
        for (entity, rope) in &mut world.query::<(Entity, &RopeAnchors)>() {
            let mut ends = smallvec::SmallVec::<[usize; 8]>::from_elem(0, 1);
            self.state.ropes.trace(
                entity,
                &self.state.bodies,
                options.sag.then_some(self.tuning.gravity),
                &mut points,
                |end| ends.push(end),
            );
            let (Some(from), Some(to)) = (locate(rope.from), locate(rope.to)) else { continue };
            if let [first, .., last] = &mut points[..] {
                (*first, *last) = (from, to);
            } else {
                points.extend([from].iter().chain(&rope.via).chain([&to]));
            }
            renderer.rope(entity, rope, &points);
            let tensions =
                self.state.ropes.table.get(entity).map(|laid| laid.tensions(&self.state.bodies));
            for (ends, tension) in ends.windows(2).zip(tensions.unwrap_or_default()) {
                renderer.rope_span(entity, rope, &points[ends[0]..=ends[1]], tension);
            }
        }
        for (entity, transform, mine, projectile) in
            &mut world.query::<(Entity, &Transform, &MineState, Option<&Projectile>)>()
        {
            let position = self.pose_at(entity, *transform, Some(mine), projectile, time).position;
            renderer.mine(
                entity,
                mine,
                position,
                projectile.map_or(0.0, |projectile| projectile.radius),
            );
        }
        for (entity, transform, projectile) in
            &mut world.query::<Without<(Entity, &Transform, &Projectile), &MineState>>()
        {
            let position = self.pose_at(entity, *transform, None, Some(projectile), time).position;
            renderer.projectile(entity, projectile, position, projectile.state().travel());
        }
        self.draw_extras(options, renderer);
    }

    fn draw_extras(&self, options: DrawOptions, renderer: &mut impl Draw) {
        let bodies = &self.state.bodies;
        for rope in self.state.ropes.table.values().iter().filter(|_| options.pivots) {
            rope.path.pivots().for_each(|node| renderer.pivot(node.locate(bodies).as_vec2()));
        }
        for contact in self.state.contacts.touching().take_while(|_| options.contacts) {
            let (point, normal) = contact.place(bodies);
            renderer.contact(point, normal);
        }
        for (bounds, part) in
            bodies.parts.bounds.iter().zip(&bodies.parts.info).take_while(|_| options.bounds)
        {
            if part.role != crate::engine::bodies::Role::Retired {
                renderer.bounds(bounds.padded.min, bounds.padded.max);
            }
        }
    }
}

/// Fills `points`, and returns the radius and whether they are a polygon.
fn outline(shape: &Shape, transform: Transform, points: &mut Vec<Vec2>) -> (f32, bool) {
    points.clear();
    let (mut radius, mut closed) = (0.0, false);
    match shape.geometry.exhaustive() {
        Geometry::Circle(size) => {
            points.push(Vec2::ZERO);
            radius = size;
        }
        Geometry::Rect(size) => {
            points.extend(
                [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
                    .map(|corner| size * Vec2::from(corner)),
            );
            closed = true;
        }
        Geometry::Capsule { a, b, radius: size } => {
            points.extend([a, b]);
            radius = size;
        }
        Geometry::Polygon(corners) => {
            points.extend(corners);
            closed = true;
        }
        Geometry::Segment(a, b) => points.extend([a, b]),
        Geometry::Chain(links) => points.extend(links),
        Geometry::Region(_) => closed = true,
    }
    let frame = frame_of(shape, transform);
    let pose = Pose::new(frame.position, frame.angle);
    points.iter_mut().for_each(|point| *point = pose.apply(*point));
    (radius + shape.rounding, closed)
}

fn frame_of(shape: &Shape, body: Transform) -> Transform {
    Transform::new(body.to_world(shape.offset), body.angle + shape.angle)
}
