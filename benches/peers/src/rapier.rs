//! Rapier, on the rayon pool that calls it.

use limpet2d_benches::{Body, Kind, Outline, Plan};
use rapier2d::parry::query::ShapeCastOptions;
use rapier2d::parry::query::details::{cast_shapes_ball_ball, cast_shapes_support_map_support_map};
use rapier2d::prelude::*;

use crate::engine::{DT, Engine, NO_SHOTS, SUBSTEPS, Vec2, crosses, pace_of};

const SOLID: Group = Group::GROUP_1;
const GHOST: Group = Group::GROUP_2;
const OBSTACLE: Group = Group::GROUP_3;

pub struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    ropes: Vec<ImpulseJointHandle>,
}

fn add_body(world: &mut PhysicsWorld, index: usize, body: &Body, sleep: bool) -> RigidBodyHandle {
    let kind = match body.kind {
        Kind::Static => RigidBodyType::Fixed,
        Kind::Kinematic => RigidBodyType::KinematicVelocityBased,
        Kind::Dynamic => RigidBodyType::Dynamic,
    };
    let placed = RigidBodyBuilder::new(kind).pose(Pose::new(body.position, body.angle));
    let handle = world.insert_body(placed.linvel(body.velocity).angvel(body.spin).can_sleep(sleep));
    let (layers, mask) = match body.kind {
        _ if body.ghost => (GHOST, SOLID),
        Kind::Static => (SOLID | OBSTACLE, Group::ALL),
        _ => (SOLID, Group::ALL),
    };
    for part in &body.parts {
        let shape = match part.outline {
            Outline::Disc(radius) => SharedShape::ball(radius),
            Outline::Rect(size) => SharedShape::cuboid(size.x / 2.0, size.y / 2.0),
            Outline::Capsule { reach, radius } => SharedShape::capsule_x(reach, radius),
            Outline::Polygon { sides, radii } => {
                SharedShape::convex_polyline(Outline::corners(sides, radii))
                    .expect("its corners are on an ellipse")
            }
        };
        let collider = ColliderBuilder::new(shape)
            .user_data(index as u128)
            .translation(part.offset)
            .collision_groups(InteractionGroups::new(layers, mask, InteractionTestMode::And))
            .density(body.density)
            .friction(Body::FRICTION)
            .restitution(body.restitution)
            .restitution_combine_rule(CoefficientCombineRule::Max);
        world.insert_collider(collider, Some(handle));
    }
    handle
}

impl Rapier {
    fn collider(&self, leaf: u32) -> Option<&Collider> {
        self.world.colliders.get_unknown_gen(leaf).map(|(collider, _)| collider)
    }
}

impl Engine for Rapier {
    fn load(plan: &Plan) -> Self {
        let mut world = PhysicsWorld::new();
        world.physics_pipeline.counters.disable();
        (world.gravity, world.integration_parameters.num_solver_iterations) =
            (plan.gravity, SUBSTEPS.into());
        let ground = world.insert_body(RigidBodyBuilder::fixed());
        let bodies: Vec<_> = (plan.bodies.iter().enumerate())
            .map(|(index, body)| add_body(&mut world, index, body, plan.sleep))
            .collect();
        for hinge in &plan.hinges {
            let [a, b] = hinge.bodies.map(|index| hinge.anchor - plan.bodies[index].position);
            let joint = RevoluteJointBuilder::new()
                .contacts_enabled(false)
                .local_anchor1(a)
                .local_anchor2(b);
            let joint = hinge.swing.map_or(joint, |swing| joint.limits([-swing, swing]));
            world.insert_impulse_joint(bodies[hinge.bodies[0]], bodies[hinge.bodies[1]], joint);
        }
        let ropes = plan.ropes.iter().map(|rope| {
            let joint = RopeJointBuilder::new(rope.hook.distance(plan.bodies[rope.body].position));
            world.insert_impulse_joint(ground, bodies[rope.body], joint.local_anchor1(rope.hook))
        });
        let ropes = ropes.collect();
        world.integration_parameters.dt = 0.0;
        world.step();
        world.integration_parameters.dt = DT;
        Self { world, bodies, ropes }
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn pose(&self, body: usize) -> Pose {
        *self.world.bodies[self.bodies[body]].position()
    }

    fn velocity_at(&self, body: usize, point: Vec2) -> Vec2 {
        self.world.bodies[self.bodies[body]].velocity_at_point(point)
    }

    fn push(&mut self, body: usize, impulse: Vec2, point: Vec2) {
        self.world.bodies[self.bodies[body]].apply_impulse_at_point(impulse, point, true);
    }

    fn rehang(&mut self, rope: usize, pivot: Vec2, length: f32) {
        if let Some(joint) = self.world.impulse_joints.get_mut(self.ropes[rope], false) {
            joint.data.set_limits(JointAxis::LinX, [0.0, length]).set_local_anchor1(pivot);
        }
    }

    fn near<F: FnMut(usize)>(&self, bounds: Aabb, mut visit: F) {
        let leaves = self.world.query_pipeline().bvh.intersect_aabb(&bounds);
        leaves
            .filter_map(|leaf| self.collider(leaf))
            .for_each(|found| visit(found.user_data as usize));
    }

    /// Searches the tree directly, with a cheaper test of its boxes than `cast_ray` makes.
    fn obstacle(&self, from: Vec2, to: Vec2) -> Option<usize> {
        let (ray, pace) = (Ray::new(from, to - from), pace_of(to - from));
        let tree = self.world.query_pipeline().bvh;
        let crossed = tree
            .leaves(|node| crosses((node.maxs() - node.mins()) / 2.0, from - node.center(), pace));
        let hits = crossed.filter_map(|leaf| {
            let collider = self.collider(leaf)?;
            let wanted = collider.collision_groups().memberships.contains(OBSTACLE);
            let along = wanted
                .then(|| collider.shape().cast_ray(collider.position(), &ray, 1.0, true))??;
            Some((along, collider.user_data as usize))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, body)| body)
    }

    fn cast(outline: Outline, from: Vec2, travel: Vec2, radius: f32) -> Option<f32> {
        let mut options = ShapeCastOptions::with_max_time_of_impact(1.0);
        options.compute_impact_geometry_on_penetration = false;
        let (at, disc) = (&Pose::from_translation(from), &Ball::new(radius));
        let found = match outline {
            Outline::Disc(size) => {
                cast_shapes_ball_ball(at, travel, &Ball::new(size), disc, options)
            }
            Outline::Rect(size) => cast_shapes_support_map_support_map(
                at,
                travel,
                &Cuboid::new(size / 2.0),
                disc,
                options,
            ),
            Outline::Capsule { .. } | Outline::Polygon { .. } => unreachable!("{NO_SHOTS}"),
        };
        Some(found?.time_of_impact)
    }
}
