//! Box2D 3, through its C API.
//!
//! SAFETY, for the whole file: every id belongs to this world, which outlives it; whatever writes
//! takes `&mut self`; and Box2D lets any thread read between steps.

use std::ffi::c_void;

use boxdd_sys::ffi::*;
use limpet2d_benches::{Body, Kind, Outline, Plan};
use rapier2d::math::Rotation;

use crate::engine::{Aabb, DT, Engine, NO_SHOTS, Pose, SUBSTEPS, Vec2, corners};

const SOLID: u64 = 1;
const GHOST: u64 = 2;
const OBSTACLE: u64 = 4;
/// Box2D's cast lets a disc sink in this far, in metres.
const CAST_SLOP: f32 = 0.005;
const UNTURNED: b2Rot = b2Rot { c: 1.0, s: 0.0 };

pub struct Box2d {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
    ropes: Vec<b2JointId>,
}

fn b2(Vec2 { x, y }: Vec2) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn frame_at(point: Vec2) -> b2Transform {
    b2Transform { p: b2(point), q: UNTURNED }
}

fn finding(mask: u64) -> b2QueryFilter {
    b2QueryFilter { categoryBits: SOLID, maskBits: mask }
}

fn body_of(shape: b2ShapeId) -> usize {
    unsafe { b2Shape_GetUserData(shape) }.addr()
}

fn add_body(world: b2WorldId, index: usize, body: &Body) -> b2BodyId {
    let (s, c) = body.angle.sin_cos();
    let definition = b2BodyDef {
        type_: match body.kind {
            Kind::Static => b2BodyType_b2_staticBody,
            Kind::Kinematic => b2BodyType_b2_kinematicBody,
            Kind::Dynamic => b2BodyType_b2_dynamicBody,
        },
        position: b2(body.position),
        rotation: b2Rot { c, s },
        linearVelocity: b2(body.velocity),
        angularVelocity: body.spin,
        ..unsafe { b2DefaultBodyDef() }
    };
    let id = unsafe { b2CreateBody(world, &definition) };
    let mut shape = unsafe { b2DefaultShapeDef() };
    shape.userData = std::ptr::without_provenance_mut(index);
    shape.density = body.density;
    (shape.material.friction, shape.material.restitution) = (Body::FRICTION, body.restitution);
    (shape.filter.categoryBits, shape.filter.maskBits) = match body.kind {
        _ if body.ghost => (GHOST, SOLID),
        Kind::Static => (SOLID | OBSTACLE, u64::MAX),
        _ => (SOLID, u64::MAX),
    };
    for part in &body.parts {
        let center = b2(part.offset);
        unsafe {
            match part.outline {
                Outline::Disc(radius) => {
                    b2CreateCircleShape(id, &shape, &b2Circle { center, radius })
                }
                Outline::Rect(size) => {
                    let polygon = b2MakeOffsetBox(size.x / 2.0, size.y / 2.0, center, UNTURNED);
                    b2CreatePolygonShape(id, &shape, &polygon)
                }
                Outline::Capsule { reach, radius } => {
                    let [center1, center2] = [-reach, reach].map(|x| b2(part.offset + Vec2::X * x));
                    b2CreateCapsuleShape(id, &shape, &b2Capsule { center1, center2, radius })
                }
                Outline::Polygon { sides, radii } => {
                    let points = Vec::from_iter(
                        Outline::corners(sides, radii).into_iter().map(|at| b2(at + part.offset)),
                    );
                    let hull = b2ComputeHull(points.as_ptr(), sides.into());
                    b2CreatePolygonShape(id, &shape, &b2MakePolygon(&hull, 0.0))
                }
            };
        }
    }
    id
}

fn proxy(points: &[Vec2], radius: f32) -> b2ShapeProxy {
    let mut proxy =
        b2ShapeProxy { points: [b2(Vec2::ZERO); _], count: points.len() as i32, radius };
    proxy.points.iter_mut().zip(points).for_each(|(slot, &point)| *slot = b2(point));
    proxy
}

impl Engine for Box2d {
    fn load(plan: &Plan) -> Self {
        let mut settings = unsafe { b2DefaultWorldDef() };
        (settings.gravity, settings.enableSleep) = (b2(plan.gravity), plan.sleep);
        settings.workerCount = rayon::current_num_threads() as i32;
        let world = unsafe { b2CreateWorld(&settings) };
        let ground = unsafe { b2CreateBody(world, &b2DefaultBodyDef()) };
        let bodies: Vec<_> = plan
            .bodies
            .iter()
            .enumerate()
            .map(|(index, body)| add_body(world, index, body))
            .collect();
        for hinge in &plan.hinges {
            let mut joint = unsafe { b2DefaultRevoluteJointDef() };
            [joint.base.bodyIdA, joint.base.bodyIdB] = hinge.bodies.map(|index| bodies[index]);
            [joint.base.localFrameA, joint.base.localFrameB] =
                hinge.bodies.map(|index| frame_at(hinge.anchor - plan.bodies[index].position));
            if let Some(swing) = hinge.swing {
                (joint.enableLimit, joint.lowerAngle, joint.upperAngle) = (true, -swing, swing);
            }
            unsafe { b2CreateRevoluteJoint(world, &joint) };
        }
        let ropes = plan.ropes.iter().map(|rope| {
            let length = rope.hook.distance(plan.bodies[rope.body].position);
            let mut joint = unsafe { b2DefaultDistanceJointDef() };
            (joint.base.bodyIdA, joint.base.bodyIdB) = (ground, bodies[rope.body]);
            joint.base.localFrameA = frame_at(rope.hook);
            // Only the upper limit acts, since the spring that frees the length has no stiffness.
            (joint.enableSpring, joint.hertz, joint.enableLimit) = (true, 0.0, true);
            (joint.length, joint.maxLength) = (length, length);
            unsafe { b2CreateDistanceJoint(world, &joint) }
        });
        let ropes = ropes.collect();
        unsafe {
            b2World_RebuildStaticTree(world);
            b2World_Step(world, 0.0, SUBSTEPS.into());
        }
        Self { world, bodies, ropes }
    }

    fn step(&mut self) {
        unsafe { b2World_Step(self.world, DT, SUBSTEPS.into()) };
    }

    fn pose(&self, body: usize) -> Pose {
        let b2Transform { p, q } = unsafe { b2Body_GetTransform(self.bodies[body]) };
        Pose::from_parts(Vec2::new(p.x, p.y), Rotation::from_cos_sin_unchecked(q.c, q.s))
    }

    fn velocity_at(&self, body: usize, point: Vec2) -> Vec2 {
        let b2Vec2 { x, y } = unsafe { b2Body_GetWorldPointVelocity(self.bodies[body], b2(point)) };
        Vec2::new(x, y)
    }

    fn push(&mut self, body: usize, impulse: Vec2, point: Vec2) {
        unsafe { b2Body_ApplyLinearImpulse(self.bodies[body], b2(impulse), b2(point), true) };
    }

    fn rehang(&mut self, rope: usize, pivot: Vec2, length: f32) {
        unsafe {
            b2DistanceJoint_SetLengthRange(self.ropes[rope], 0.0, length);
            b2Joint_SetLocalFrameA(self.ropes[rope], frame_at(pivot));
        }
    }

    fn near<F: FnMut(usize)>(&self, bounds: Aabb, mut visit: F) {
        extern "C" fn relay<F: FnMut(usize)>(shape: b2ShapeId, visit: *mut c_void) -> bool {
            let visit = unsafe { &mut *visit.cast::<F>() };
            visit(body_of(shape));
            true
        }
        let area = b2AABB { lowerBound: b2(bounds.mins), upperBound: b2(bounds.maxs) };
        let (origin, context) = (b2(Vec2::ZERO), std::ptr::from_mut(&mut visit).cast());
        unsafe {
            b2World_OverlapAABB(self.world, origin, area, finding(SOLID), Some(relay::<F>), context)
        };
    }

    fn obstacle(&self, from: Vec2, to: Vec2) -> Option<usize> {
        let found = unsafe {
            b2World_CastRayClosest(self.world, b2(from), b2(to - from), finding(OBSTACLE))
        };
        found.hit.then(|| body_of(found.shapeId))
    }

    fn cast(outline: Outline, from: Vec2, travel: Vec2, radius: f32) -> Option<f32> {
        let target = match outline {
            Outline::Disc(radius) => proxy(&[Vec2::ZERO], radius),
            Outline::Rect(size) => proxy(&corners(size / 2.0), 0.0),
            Outline::Capsule { .. } | Outline::Polygon { .. } => unreachable!("{NO_SHOTS}"),
        };
        let found = unsafe {
            b2ShapeCast(&b2ShapeCastPairInput {
                proxyA: target,
                proxyB: proxy(&[Vec2::ZERO], radius + CAST_SLOP),
                transform: frame_at(from),
                translationB: b2(travel),
                maxFraction: 1.0,
                canEncroach: false,
            })
        };
        found.hit.then_some(found.fraction)
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        unsafe { b2DestroyWorld(self.world) };
    }
}
