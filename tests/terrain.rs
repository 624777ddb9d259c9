//! Destructible shapes: what cuts remove, what they leave alone, and what comes loose.

mod common;

use std::collections::BTreeMap;
use std::f32::consts::PI;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{Crater, Debris, Explosive, Geometry, Region, area_of};

/// 40 × 10 m, with its top at y = 0.
fn ground(lab: &mut Lab) -> Entity {
    lab.add([0.0, -5.0], RigidBody::fixed(), Shape::rect(40.0, 10.0).destructible())
}

fn disc(at: impl Into<Vec2>, radius: f32) -> Shape {
    Shape::circle(radius).with_offset(at.into())
}

fn slab(at: impl Into<Vec2>, width: f32, height: f32) -> Shape {
    Shape::rect(width, height).with_offset(at.into())
}

fn area(lab: &Lab, body: Entity) -> f32 {
    area_of(&lab.get(body))
}

fn region(lab: &Lab, body: Entity) -> Region {
    match &lab.get::<Collider>(body).shapes()[0].geometry {
        Geometry::Region(region) => region.clone(),
        _ => Region::default(),
    }
}

fn carve(lab: &mut Lab, shape: Shape) -> Vec<Entity> {
    lab.sim.carve(None, &shape).unwrap();
    lab.step().splits().iter().map(|split| split.piece).collect()
}

fn any_shape(rng: &mut Rng) -> Shape {
    let size = between(rng, 0.2, 1.5);
    let shapes = [
        Shape::circle(size),
        Shape::rect(3.0 * size, 0.5),
        Shape::capsule(Vec2::ZERO, Vec2::X * 2.0, size / 2.0),
        Shape::polygon([Vec2::ZERO, Vec2::Y * 2.0, vec2(0.5, 0.5), Vec2::X * 2.0]),
        Shape::chain([Vec2::ZERO, Vec2::X, Vec2::ONE]).with_rounding(0.2),
    ];
    let at = vec2(between(rng, -21.0, 21.0), between(rng, -11.0, 1.0));
    rng.choice(shapes).unwrap().with_offset(at).with_angle(between(rng, 0.0, 6.0))
}

#[test]
fn a_point_is_solid_if_the_last_shape_over_it_was_a_fill() {
    for seed in 0..6 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::space());
        let body = ground(&mut lab);
        let mut cuts = vec![(slab([0.0, -5.0], 40.0, 10.0), true)];
        for _ in 0..40 {
            for _ in 0..rng.choice([1, 1, 3, 30]).unwrap() {
                let (shape, fill) = (any_shape(rng), seed % 2 == 1 && rng.u8(..3) == 0);
                if fill { lab.sim.fill(body, &shape) } else { lab.sim.carve(body, &shape) }
                    .unwrap();
                cuts.push((shape, fill));
            }
            lab.run(1);
        }
        for _ in 0..400 {
            let point = vec2(between(rng, -22.0, 22.0), between(rng, -12.0, 2.0));
            let gap = |shape| {
                limpet2d::separation(
                    shape,
                    Transform::default(),
                    &disc(point, 1e-4),
                    Transform::default(),
                )
                .unwrap()
                .distance
            };
            let last = cuts
                .iter()
                .rev()
                .map(|(shape, fill)| (gap(shape), *fill))
                .find(|cut| cut.0 < 0.016);
            if last.is_none_or(|cut| cut.0 < -0.016) {
                let found = lab.sim.stepped_queries().at_point(point, QueryFilter::default());
                assert_eq!(found == [body], last.is_some_and(|cut| cut.1), "seed {seed}, {point}");
            }
        }
        assert_near(area(&lab, body), region(&lab, body).area(), 0.01);
    }
}

#[test]
fn a_rocket_leaves_its_crater_in_the_step_that_it_lands() {
    let mut lab = Lab::space();
    let (soft, hard) = (ground(&mut lab), lab.wall([1.0, 0.5], 0.5, 1.0));
    let rocket = Projectile::new(Vec2::NEG_Y * 600.0).with_radius(0.0);
    lab.world.spawn((Transform::at(0.0, 5.0), rocket, Explosive::new(1.0, 1.0), Crater::new(2.0)));
    let carved = lab.step().carved().to_vec();
    assert!(carved.len() == 1 && carved[0].body == soft);
    assert_near(carved[0].area, 2.0 * PI, 0.002);
    assert_eq!(area(&lab, hard), 0.5);
    let floor = lab.sim.stepped_queries().ray(Vec2::Y, Vec2::NEG_Y * 9.0, QueryFilter::default());
    assert_near(floor.unwrap().point.y, -2.0, 0.02);
}

#[test]
fn a_cut_leaves_all_alone_that_it_does_not_touch() {
    let mut lab = Lab::earth();
    let body = ground(&mut lab);
    let pile = [0.5, 1.5, 2.5].map(|y| lab.resting([0.0, y], Shape::rect(1.0, 1.0)));
    let mine = lab.throw([-0.7, 0.2], [0.0, -9.0], MineState::default().with_trigger_radius(0.0));
    let bob = lab.resting([20.1, -14.0], ball(0.05, 1.0));
    lab.edit::<RigidBody>(bob).linear_damping = 9.0;
    let rope = lab.world.spawn((RopeAnchors::new(vec2(17.0, 1.0), bob).via([vec2(21.0, 1.0)]),));
    lab.run(300);
    let before = [pile[2], mine, bob].map(|entity| lab.position(entity));
    let rng = &mut Rng::with_seed(1);
    for _ in 0..150 {
        let x = between(rng, 1.5, 15.0) * if rng.bool() { 1.0 } else { -1.0 };
        lab.sim.carve(body, &disc([x, between(rng, -6.0, 0.0)], 0.6)).unwrap();
        let events = lab.step();
        assert!(
            events.contacts().is_empty() && events.mines().is_empty() && events.ropes().is_empty(),
            "{events:?}"
        );
        assert!(pile.iter().all(|&crate_| !lab.body(crate_).is_awake()));
    }
    assert_eq!(lab.sim.rope_path(rope)[1], vec2(20.0, 0.0));
    for (entity, position) in [pile[2], mine, bob].into_iter().zip(before) {
        assert_near(lab.position(entity), position, 0.002);
    }
    carve(&mut lab, slab([0.0, 0.0], 1.2, 1.0));
    lab.run(90);
    assert_near(lab.position(pile[0]).y, 0.0, 0.005);
}

#[test]
fn nothing_catches_on_chunks_or_on_what_was_filled_in() {
    for seed in 0..60 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::earth());
        let slope = if seed % 2 == 0 { 0.0 } else { between(rng, -0.3, 0.3) };
        let along = Vec2::from_angle(slope);
        let corners = [(-20.0, 0.0), (-20.0, -9.0), (20.0, -9.0), (20.0, 0.0)]
            .map(|corner| along.rotate(corner.into()));
        let body = lab.add([0.0, 0.0], RigidBody::fixed(), Shape::polygon(corners).destructible());
        for _ in 0..60 {
            let cave =
                disc(along.rotate(vec2(between(rng, -20.0, 20.0), between(rng, -3.0, -0.55))), 0.5);
            lab.sim.carve(body, &cave).unwrap();
        }
        if slope == 0.0 {
            lab.sim.carve(body, &disc([3.0, 0.0], 1.0)).unwrap();
            lab.sim.fill(body, &slab([3.0, -1.0], 2.5, 2.0)).unwrap();
        }
        let start = Transform::new(along.rotate(vec2(-19.0, 0.25)), slope);
        let slider = Collider::from(Shape::rect(0.5, 0.5).with_friction(0.0));
        let slider =
            lab.world.spawn((start, RigidBody::dynamic().with_velocity(along * 16.0), slider));
        lab.run(110);
        assert_near(lab.velocity(slider), along * (16.0 - G * along.y * 110.0 * DT), 0.03);
    }
}

#[test]
fn each_part_of_a_spinning_plank_moves_on_as_it_was_with_what_it_carries() {
    let mut lab = Lab::space();
    let plank = lab.resting([0.0, 0.0], Shape::rect(10.0, 1.0).destructible());
    let mines = [-4.0, 4.0].map(|x| {
        lab.throw([x, 0.63], [0.0, -1.0], MineState::default().with_trigger_radius(0.0).solid())
    });
    let arrow = lab.shoot([4.5, -0.53], Projectile::new(Vec2::Y).stick());
    lab.run(5);
    let rope =
        lab.world
            .spawn((RopeAnchors::new(Anchor::on(plank, Vec2::X * 5.0), vec2(30.0, 0.0))
                .with_length(90.0),));
    let gun = lab.world.spawn((Emitter::new(
        Anchor::on(plank, vec2(3.0, 0.7)),
        0.0,
        Projectile::new(Vec2::Y),
    ),));
    (lab.edit::<RigidBody>(plank).velocity, lab.edit::<RigidBody>(plank).spin) =
        (Vec2::Y * 3.0, 0.5);
    lab.run(1);
    let (frame, before) = (lab.get::<Transform>(plank), mines.map(|mine| lab.velocity(mine)));
    let pieces =
        carve(&mut lab, slab(frame.to_world(Vec2::X * 2.0), 1.0, 4.0).with_angle(frame.angle));
    let [piece] = pieces[..] else { panic!("{pieces:?}") };
    assert_near(lab.body(plank).mass(), 6.5 + 0.1, 0.002);
    assert_near(lab.body(piece).mass(), 2.5 + 0.11, 0.002);
    for ((mine, velocity), host) in mines.into_iter().zip(before).zip([plank, piece]) {
        assert_near(lab.body(host).spin, 0.5, 1e-5);
        assert_near(lab.velocity(mine), velocity, 0.02);
        assert_eq!(lab.get::<MineState>(mine).host(), Some(host));
    }
    assert_eq!(
        lab.gather(60, |events| events.mines()).iter().filter(|event| event.body.is_some()).count(),
        0
    );
    assert_eq!(lab.get::<Projectile>(arrow).host(), Some(piece));
    assert_eq!(
        [lab.get::<RopeAnchors>(rope).from.entity, lab.get::<Emitter>(gun).muzzle.entity],
        [Some(piece); 2]
    );
}

#[test]
fn a_piece_keeps_its_joint_its_wrapped_rope_and_the_solid_shapes_that_touch_it() {
    let mut lab = Lab::space();
    let shapes = [
        slab([0.0, 0.0], 12.0, 1.0).destructible(),
        disc([6.4, 0.0], 0.5).with_tag(1),
        disc([-6.4, 0.0], 0.5).with_tag(2),
    ];
    let beam = lab.world.spawn((
        Transform::default(),
        RigidBody::fixed(),
        Collider::new(shapes),
        Debris::default(),
    ));
    lab.add([5.0, 4.0], RigidBody::fixed(), Shape::circle(0.5));
    let lamp = lab.resting([5.0, -2.0], Shape::circle(0.2));
    let joint = lab.world.spawn((Joint::revolute(Anchor::on(beam, vec2(5.0, -2.0)), lamp),));
    let rope = RopeAnchors::new(Anchor::on(beam, vec2(4.5, 0.5)), vec2(9.0, 0.0))
        .via([vec2(4.0, 5.0), vec2(6.0, 5.0)]);
    let rope = lab.world.spawn((rope,));
    lab.run(2);
    let path = lab.sim.rope_path(rope);
    let piece = carve(&mut lab, slab([3.0, 0.0], 0.2, 2.0))[0];
    let tags =
        |body| Vec::from_iter(lab.get::<Collider>(body).shapes().iter().map(|shape| shape.tag));
    assert_eq!([tags(beam), tags(piece)], [[0, 2], [0, 1]]);
    assert_eq!(
        (lab.get::<Joint>(joint).a.entity, lab.body(piece).kind),
        (Some(piece), BodyKind::Dynamic)
    );
    assert_eq!(lab.gather(5, |events| events.ropes()), []);
    assert_eq!(lab.sim.rope_path(rope).len(), path.len());
}

#[test]
fn only_what_a_cut_parts_comes_loose() {
    let mut lab = Lab::space();
    let rectangle = |min: [f32; 2], max: [f32; 2]| {
        [min, [max[0], min[1]], max, [min[0], max[1]]].map(Vec2::from)
    };
    let islands =
        Region::new(&[rectangle([0.0, 0.0], [30.0, 1.0]), rectangle([0.0, 1.5], [4.0, 2.5])])
            .unwrap();
    let level = lab.add([0.0, 0.0], RigidBody::fixed(), Shape::region(islands).destructible());
    lab.world.insert_one(level, Debris::default()).unwrap();
    assert_eq!(carve(&mut lab, disc([2.0, 1.25], 0.5)), []);

    // The middle is the smallest, and the two ends must still be weighed against each other.
    lab.sim.carve(level, &slab([12.0, 0.5], 1.0, 2.0)).unwrap();
    let pieces = carve(&mut lab, slab([14.0, 0.5], 1.0, 2.0));
    let mut areas = Vec::from_iter(pieces.iter().map(|&piece| area(&lab, piece).round()));
    areas.sort_by(f32::total_cmp);
    assert_eq!((areas, area(&lab, level).round()), (vec![1.0, 11.0], 19.0));
}

#[test]
fn a_shattered_slab_keeps_its_area_and_each_body_is_in_one_piece() {
    for seed in 0..8 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::earth());
        lab.wall([0.0, -10.5], 900.0, 1.0);
        let body = ground(&mut lab);
        lab.world.insert_one(body, Debris::default()).unwrap();
        let (mut removed, mut splits) = (0.0, 0);
        for _ in 0..60 {
            (0..rng.u8(1..9)).for_each(|_| lab.sim.carve(None, &any_shape(rng)).unwrap());
            let events = lab.step();
            removed += events.carved().iter().map(|carved| carved.area).sum::<f32>();
            splits += events.splits().len();
            assert_eq!(events.faults(), []);
        }
        let bodies = Vec::from_iter(lab.world.query_mut::<Entity>().with::<&Collider>());
        let left: f32 = bodies.iter().map(|&body| area(&lab, body)).sum();
        assert!(splits > 20);
        assert_near(left - 900.0 + removed, 400.0, 0.05);
        for outlines in bodies.iter().map(|&body| region(&lab, body).outlines()) {
            let doubled_area = |ring: &&Vec<Vec2>| {
                ring.windows(2)
                    .map(|edge| (edge[0] - ring[0]).perp_dot(edge[1] - ring[0]))
                    .sum::<f32>()
            };
            assert!(
                outlines.iter().filter(|ring| doubled_area(ring) > 0.01).count() <= 1,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_dynamic_body_that_is_all_cut_away_is_despawned_and_a_static_one_can_be_filled_again() {
    let mut lab = Lab::space();
    let (fixed, loose) =
        (ground(&mut lab), lab.resting([0.0, 3.0], Shape::circle(1.0).destructible()));
    let mine = lab.throw([0.0, 4.2], [0.0, -9.0], MineState::default());
    let rope = lab.world.spawn((RopeAnchors::hook(vec2(5.0, 3.0), loose),));
    lab.run(2);
    carve(&mut lab, disc([0.0, 0.0], 1e6));
    assert!(lab.sim.events().faults().is_empty() && lab.sim.events().broken()[0].entity == rope);
    assert_eq!(
        (area(&lab, fixed), lab.world.contains(loose), lab.get::<MineState>(mine).host()),
        (0.0, false, None)
    );
    lab.sim.fill(fixed, &slab([50.0, 0.0], 2.0, 3.0)).unwrap();
    assert_eq!(lab.step().faults(), []);
    assert_near(area(&lab, fixed), 6.0, 1e-4);
}

#[test]
fn a_large_collider_is_cut_tile_by_tile() {
    let mut lab = Lab::earth();
    let tiles =
        (0..100_u8).map(|x| slab([f32::from(x), -0.5], 1.0, 1.0).destructible().with_tag(x.into()));
    let level = lab.world.spawn((
        Transform::default(),
        RigidBody::fixed(),
        Collider::new(tiles),
        Debris::default(),
    ));
    carve(&mut lab, disc([20.5, 0.0], 0.5));
    carve(&mut lab, disc([20.5, -0.3], 0.5));
    let piece = carve(&mut lab, slab([90.0, 0.0], 0.5, 4.0))[0];
    assert_near(area(&lab, piece), 9.25, 1e-3);
    let hit = lab
        .sim
        .stepped_queries()
        .ray(vec2(20.6, 1.0), vec2(20.6, -1.0), QueryFilter::default())
        .unwrap();
    assert_eq!((hit.entity, hit.shape.index, hit.shape.tag), (level, 21, 21));
    assert_near(hit.point.y, -0.79, 0.01);
}

#[test]
fn a_renderer_that_redraws_only_what_changed_has_the_whole_outline_and_no_seam() {
    let (rng, mut lab) = (&mut Rng::with_seed(2), Lab::space());
    let (body, mut seen, mut meshes) = (ground(&mut lab), Region::default(), BTreeMap::new());
    for step in 0..300 {
        // Boxes on whole metres end on the borders of chunks.
        let tile =
            slab([rng.i8(-20..20), rng.i8(-10..0)].map(|corner| f32::from(corner) + 0.5), 1.0, 1.0);
        let shape = if rng.bool() { tile } else { any_shape(rng) };
        if rng.u8(..4) == 0 { lab.sim.fill(body, &shape) } else { lab.sim.carve(body, &shape) }
            .unwrap();
        lab.run(1);
        let now = region(&lab, body);
        assert!(step < 200 || now.changed_since(&seen).count() < now.chunks().count() / 3);
        for chunk in now.changed_since(&seen) {
            let area: f32 = chunk.triangles().map(|[a, b, c]| (b - a).perp_dot(c - a) / 2.0).sum();
            meshes
                .insert(chunk.id(), (area, chunk.edges().map(|[a, b]| a.distance(b)).sum::<f32>()));
        }
        let length = |ring: &Vec<Vec2>| {
            (0..ring.len()).map(|i| ring[i].distance(ring[(i + 1) % ring.len()])).sum::<f32>()
        };
        assert_near(meshes.values().map(|mesh| mesh.0).sum(), now.area(), 0.005);
        assert_near(
            meshes.values().map(|mesh| mesh.1).sum(),
            now.outlines().iter().map(length).sum::<f32>(),
            0.005,
        );
        seen = now;
    }
}

#[test]
fn a_mask_gives_slopes_for_steps_and_keeps_its_corners() {
    let solid = |x: u16, y: u16| vec2(f32::from(x) - 49.5, f32::from(y) - 49.5).length() > 40.0;
    let region = Region::from_mask([100, 100], 0.1, solid).unwrap();
    assert_near(region.area(), 100.0 - 16.0 * PI, 0.7);
    let mut outlines = region.outlines();
    outlines.sort_by_key(Vec::len);
    assert!(
        outlines.len() == 2 && outlines[0].contains(&vec2(10.0, -10.0)) && outlines[1].len() < 60,
        "{outlines:?}"
    );
    outlines[1].iter().for_each(|point| assert_near(point.distance(vec2(5.0, -5.0)), 4.0, 0.06));
    assert_near(
        Region::from_mask([9, 9], 1.0, |x, y| y == 2 || (x, y) == (4, 6)).unwrap().area(),
        10.0,
        1e-3,
    );
}

#[test]
fn cuts_are_the_same_on_any_threads_and_after_a_rollback_or_a_reload() {
    let run = |threads: usize| {
        let (rng, mut lab) = (&mut Rng::with_seed(3), Lab::earth());
        lab.sim.set_threads(Threads::new(threads).unwrap());
        let body = ground(&mut lab);
        lab.world.insert_one(body, Debris::default()).unwrap();
        (0..20_u8)
            .for_each(|x| _ = lab.resting([f32::from(x) * 2.0 - 19.0, 0.5], Shape::rect(1.0, 1.0)));
        for step in 0..120 {
            (0..if step % 40 == 39 { 60 } else { 1 })
                .for_each(|_| lab.sim.carve(None, &any_shape(rng)).unwrap());
            let Lab { world, sim } = &mut lab;
            if threads == 2 {
                let snapshot = sim.snapshot(world).unwrap();
                (0..2).for_each(|_| sim.step(world));
                sim.restore(world, &snapshot);
            } else if threads == 3 {
                sim.load(world, &sim.save(world).unwrap()).unwrap();
            }
            lab.run(1);
        }
        let (hash, before) = (lab.hash(), region(&lab, body));
        lab.sim.carve(body, &disc([0.0, 0.0], 99.0)).unwrap();
        lab.rebuild();
        assert_eq!(region(&lab, body), before);
        lab.run(1);
        assert_eq!(area(&lab, body), 0.0);
        hash
    };
    assert_eq!([run(2), run(3)], [run(1); 2]);
}

#[test]
fn bad_cuts_and_shapes_are_refused_by_name() {
    let mut lab = Lab::space();
    let field = |result: Result<(), limpet2d::Invalid>| result.unwrap_err().field;
    assert_eq!(field(lab.sim.carve(None, &Shape::circle(f32::NAN))), "circle");
    assert_eq!(field(lab.sim.carve(None, &Shape::segment(Vec2::ZERO, Vec2::X))), "shape");
    assert_eq!(
        field(Shape::chain([Vec2::ZERO, Vec2::X]).destructible().validate()),
        "destructible"
    );
    assert_eq!(field(Shape::circle(1e5).destructible().validate()), "destructible");
    assert_eq!(field(Region::new(&[[Vec2::NAN; 3]]).map(drop)), "outlines");
    assert_eq!(field(Region::from_mask([9, 9], 0.0, |_, _| true).map(drop)), "pixel");
    lab.world.spawn((Transform::default(), MineState::default(), Crater::new(-1.0)));
    assert_eq!(lab.step().faults()[0].component, "Crater");
}

#[test]
fn a_hole_in_a_sleeping_body_is_open_at_once() {
    let mut lab = Lab::earth();
    lab.floor();
    let block = lab.resting([0.0, 2.0], Shape::rect(4.0, 4.0).destructible());
    // The first cut makes it a region. The balls keep the tree of moving parts more than one node deep.
    carve(&mut lab, disc([0.0, 4.0], 0.3));
    for ball in 0..20 {
        lab.resting([500.0 + 2.0 * ball as f32, 0.0], Shape::circle(0.5));
    }
    lab.run(90);
    assert!(!lab.body(block).is_awake());
    carve(&mut lab, disc([0.0, 4.0], 1.5));
    let ball = lab.resting([0.0, 5.0], Shape::circle(0.2));
    lab.run(120);
    assert_near(lab.position(ball).y, 4.0 - 1.5 + 0.2, 0.05);
}
