//! Every write to a component takes effect, whichever field and whichever rows it falls on.

mod common;

use std::f32::consts::{FRAC_PI_2, TAU};

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{Geometry, JointKind, Motor, Spring};

fn platforms(lab: &mut Lab, speed: f32) -> Vec<Entity> {
    let body = RigidBody::kinematic().with_velocity(Vec2::Y * speed);
    let shape = Shape::rect(2.0, 0.2);
    (0..64).map(|i| lab.add([3.0 * i as f32, 0.0], body.clone(), shape.clone())).collect()
}

#[test]
fn four_of_64_platforms_reverse_or_start() {
    for (rows, before, after) in [([0, 8, 12, 20], 1.5, -1.5), ([0, 4, 8, 12], 0.0, 2.0)] {
        let mut lab = Lab::earth();
        let all = platforms(&mut lab, before);
        lab.run(9);
        rows.iter().for_each(|&row| lab.edit::<RigidBody>(all[row]).velocity.y = after);
        lab.run(60);
        for (row, &platform) in all.iter().enumerate() {
            let speed = if rows.contains(&row) { after } else { before };
            assert_near(lab.position(platform).y, 9.0 * DT * before + speed, 1e-3);
        }
    }
}

/// The same write to rows 0, a, b and a + b is what cancels in a sum of hashes.
#[test]
fn every_evenly_paired_four_of_64_platforms_start() {
    let mut lost = Vec::new();
    for rows in (1..32).flat_map(|b| (1..b).map(move |a| [0, a, b, a + b])) {
        let mut lab = Lab::space();
        let all = platforms(&mut lab, 0.0);
        lab.run(2);
        rows.iter().for_each(|&row| lab.edit::<RigidBody>(all[row]).velocity.y = 2.0);
        lab.run(3);
        if rows.iter().any(|&row| (lab.position(all[row]).y - 0.1).abs() > 1e-4) {
            lost.push(rows);
        }
    }
    assert!(lost.is_empty(), "lost: {lost:?}");
}

/// What a crate of 1 kg is doing before the write. It has a static slab below it.
#[derive(Clone, Copy, Debug)]
enum Setup {
    Resting,
    Sliding,
    Drifting,
    Rising,
    Mined,
    Hinged,
    Welded,
    Bracketed,
    OnRail,
    OnRailAndSlab,
    OnRod,
    Held,
    Hanging,
    PaidOut,
    Stalled,
    OverPeg,
}

#[derive(Clone, Copy)]
struct Rig {
    body: Entity,
    slab: Entity,
    /// Holds the joint, rope or mine, if there is one.
    link: Entity,
}

impl Setup {
    fn build(self, lab: &mut Lab, Rig { body, slab, link }: Rig) {
        let at = lab.position(body);
        let (above, afloat) = (at + Vec2::Y * 2.0, RigidBody::dynamic().with_gravity_scale(0.0));
        let rope = RopeAnchors::hook(above, body);
        let tie = |lab: &mut Lab, joint: Joint| lab.world.insert_one(link, joint).unwrap();
        let hang = |lab: &mut Lab, rope: RopeAnchors| lab.world.insert_one(link, rope).unwrap();
        if !matches!(self, Self::Resting | Self::Sliding | Self::OnRailAndSlab) {
            lab.edit::<Transform>(slab).position.y -= 3.0;
        }
        match self {
            Self::Resting => {}
            Self::Sliding => {
                lab.edit::<RigidBody>(body).velocity.x = 2.0;
                *lab.edit(slab) = Collider::from(Shape::rect(7.0, 2.0).with_friction(0.0));
            }
            Self::Drifting => *lab.edit(body) = afloat.with_velocity(Vec2::X).with_spin(1.0),
            Self::Rising => *lab.edit(body) = RigidBody::kinematic().with_velocity(Vec2::Y),
            Self::Mined => {
                *lab.edit(body) = afloat.with_team(1);
                let mine = MineState::default().with_team(1).with_arm_delay(0.0);
                let parts = (Transform::new(at - Vec2::X, 0.0), mine.with_blast(1.0, 2.0));
                lab.world.insert(link, parts).unwrap();
            }
            Self::Hinged => {
                let mut hinge = Joint::revolute(at, body).with_break_force(15.0);
                hinge.axis = Vec2::Y;
                tie(lab, hinge);
            }
            Self::Welded => tie(lab, Joint::weld(at, body)),
            Self::Bracketed => {
                tie(lab, Joint::weld(at - Vec2::X * 0.5, Anchor::on(body, Vec2::X * -0.5)))
            }
            Self::OnRail => tie(lab, Joint::prismatic(at, body, Vec2::X)),
            Self::OnRailAndSlab => tie(lab, Joint::prismatic(slab, body, Vec2::Y).colliding()),
            Self::OnRod => tie(lab, Joint::distance(above, body)),
            Self::Held => tie(lab, Joint::drag(at, body, 100.0)),
            Self::Hanging => hang(lab, rope),
            Self::PaidOut => hang(lab, rope.with_reel(1.0).with_max_length(2.0)),
            Self::Stalled => {
                hang(lab, rope.with_reel(-0.5));
                lab.edit::<RopeAnchors>(link).reel_force = Some(1.0);
            }
            Self::OverPeg => {
                lab.wall(above - Vec2::X * 0.5, 1.0, 0.2);
                let via = [above + vec2(-1.1, 0.2), above + vec2(0.1, 0.2)];
                hang(lab, RopeAnchors::hook(at - Vec2::X, body).via(via));
            }
        }
    }

    /// How far the crate moves in x, y and angle in half a second, if nothing is written.
    fn left_alone(self) -> [f32; 3] {
        match self {
            Self::Sliding => [1.0, 0.0, 0.0],
            Self::Drifting => [0.5, 0.0, 0.5],
            Self::Rising => [0.0, 0.5, 0.0],
            _ => [0.0; 3],
        }
    }
}

const FALLS: [f32; 3] = up(-G / 8.0);

/// The link gives this acceleration in the step that overloads it.
const fn breaks(strength: f32) -> [f32; 3] {
    up(-G / 8.0 + strength * DT * 0.5)
}

const fn up(y: f32) -> [f32; 3] {
    [0.0, y, 0.0]
}

/// A write, and how far it makes the crate move in half a second.
type Case = (Setup, &'static str, fn(&mut Lab, Rig), [f32; 3]);

macro_rules! cases {
    ($($setup:ident, $part:ident: $kind:ty, |$it:ident| $write:expr => $moved:expr;)*) => {
        [$((
            Setup::$setup,
            stringify!($part: $write),
            (|lab, rig| {
                let $it = lab.edit::<$kind>(rig.$part);
                $write;
            }) as fn(&mut Lab, Rig),
            $moved,
        )),*]
    };
}

const CASES: &[Case] = &cases! {
    Resting, body: Transform, |it| it.position.y += 2.0 => up(2.0 - G / 8.0);
    Resting, slab: Transform, |it| it.position.x += 3.0 => FALLS;
    Resting, slab: Transform, |it| it.angle = FRAC_PI_2 => up(-0.25);
    Drifting, body: Transform, |it| it.angle -= 1.0 => [0.5, 0.0, -0.5];

    Resting, body: RigidBody, |it| it.velocity.y = 5.0 => up(2.5 - G / 8.0);
    Resting, body: RigidBody, |it| it.gravity_scale = -1.0 => up(G / 8.0);
    Resting, body: RigidBody, |it| it.apply_impulse(Vec2::Y * 5.0) => up(2.5 - G / 8.0);
    Resting, slab: RigidBody, |it| it.kind = BodyKind::Dynamic => FALLS;
    Rising, body: RigidBody, |it| it.velocity.y = -1.0 => up(-0.5);
    Drifting, body: RigidBody, |it| it.spin = -1.0 => [0.5, 0.0, -0.5];
    Drifting, body: RigidBody, |it| it.linear_damping = 2.0 => [0.316, 0.0, 0.5];
    Drifting, body: RigidBody, |it| it.angular_damping = 2.0 => [0.5, 0.0, 0.316];
    Drifting, body: RigidBody, |it| it.lock_rotation = true => [0.5, 0.0, 0.0];
    Drifting, body: RigidBody, |it| it.kind = BodyKind::Static => [0.0; 3];
    Drifting, body: RigidBody, |it| it.apply_force(Vec2::X * 60.0) => [1.0, 0.0, 0.5];
    Drifting, body: RigidBody, |it| it.apply_torque(10.0) => [0.5, 0.0, 1.0];
    Mined, body: RigidBody, |it| it.team = 2 => [0.5 - DT, 0.0, 0.0];

    Resting, body: Collider, |it| it.shapes_mut()[0].geometry = Geometry::Circle(0.25) => up(-0.25);
    Resting, slab: Collider, |it| it.shapes_mut()[0].offset.y = -0.25 => up(-0.25);
    Resting, slab: Collider, |it| it.shapes_mut()[0].angle = FRAC_PI_2 => up(-0.25);
    Resting, slab: Collider, |it| it.shapes_mut()[0].rounding = 0.125 => up(0.125);
    Resting, slab: Collider, |it| it.shapes_mut()[0].sensor = true => FALLS;
    Resting, slab: Collider, |it| it.shapes_mut()[0].one_way = Some(-Vec2::Y) => FALLS;
    Resting, slab: Collider, |it| it.shapes_mut()[0].filter.mask = 2 => FALLS;
    Resting, body: Collider, |it| it.shapes_mut()[0].filter.layers = 0 => FALLS;
    Sliding, slab: Collider, |it| it.shapes_mut()[0].friction = 0.6 => [2.0 / (0.6 * G), 0.0, 0.0];
    Hinged, body: Collider, |it| it.shapes_mut()[0].density = 2.0 => breaks(15.0 / 2.0);

    Hinged, link: Joint, |it| it.kind = JointKind::Prismatic => FALLS;
    Hinged, link: Joint, |it| it.motor = Some(Motor::new(2.0, 100.0)) => [0.0, 0.0, 1.0];
    Hinged, link: Joint, |it| it.break_force = 1.0 => breaks(1.0);
    Bracketed, link: Joint, |it| it.break_torque = 0.01 => breaks(0.02);
    Welded, link: Joint, |it| it.a.point.x += 0.25 => [0.25, 0.0, 0.0];
    Welded, link: Joint, |it| it.b.point.y = 0.25 => up(-0.25);
    Welded, link: Joint, |it| it.rest_angle = Some(0.5) => [0.0, 0.0, 0.5];
    OnRail, link: Joint, |it| it.axis = Vec2::Y => FALLS;
    OnRail, link: Joint, |it| it.limits = Some([0.25, 0.25]) => [0.25, 0.0, 0.0];
    OnRailAndSlab, link: Joint, |it| it.collide = false => FALLS;
    OnRod, link: Joint, |it| it.length = Some(2.25) => up(-0.25);
    OnRod, link: Joint, |it| it.spring = Some(Spring::new(1.0, 1.0)) => up(-0.204);
    Held, link: Joint, |it| it.max_force = G / 2.0 => up(-G / 16.0);

    Hanging, link: RopeAnchors, |it| it.from.point.y -= 0.25 => up(-0.25);
    Hanging, link: RopeAnchors, |it| it.to.point.y = 0.25 => up(-0.25);
    Hanging, link: RopeAnchors, |it| it.length = Some(2.25) => up(-0.25);
    Hanging, link: RopeAnchors, |it| it.reel = 0.5 => up(-0.25);
    Hanging, link: RopeAnchors, |it| it.break_force = 1.0 => breaks(1.0);
    Hanging, link: RopeAnchors, |it| (it.stiffness, it.damping) = (TAU * TAU, 1.0) => up(-0.204);
    Hanging, link: RopeAnchors, |it| it.cut() => FALLS;
    PaidOut, link: RopeAnchors, |it| it.max_length = 2.25 => up(-0.25);
    Stalled, link: RopeAnchors, |it| it.reel_force = None => up(0.25);
    OverPeg, link: RopeAnchors, |it| it.mask = 0 => FALLS;
    OverPeg, link: RopeAnchors, |it| it.via.clear() => FALLS;
};

fn pattern(rng: &mut Rng, count: usize) -> Vec<usize> {
    let (first, a, b) = (rng.usize(..count - 32), rng.usize(1..8), rng.usize(8..24));
    match rng.u8(..4) {
        0 => vec![first],
        1 => vec![first, first + a, first + b, first + a + b],
        2 => (first % a..count).step_by(a).collect(),
        _ => (0..count).filter(|&row| row == first || rng.bool()).collect(),
    }
}

/// Writes to some of many equal rigs, awake or asleep, and describes the first that goes wrong.
fn first_wrong(&(setup, name, write, written): &Case, rng: &mut Rng) -> Option<String> {
    let (mut lab, count) = (Lab::earth(), rng.usize(64..200));
    let place = |row: usize| vec2((row % 16) as f32, (row / 16) as f32) * 10.0;
    let bodies: Vec<_> =
        (0..count).map(|row| lab.resting(place(row), block(1.0, 1.0, 1.0))).collect();
    let mut rigs = Vec::new();
    for (row, body) in bodies.into_iter().enumerate() {
        let slab = lab.wall(place(row) - Vec2::Y * 1.5, 1.5, 2.0);
        rigs.push(Rig { body, slab, link: lab.world.spawn(()) });
        setup.build(&mut lab, rigs[row]);
    }
    lab.run(rng.usize(15..60));

    let starts: Vec<Transform> = rigs.iter().map(|rig| lab.get(rig.body)).collect();
    let rows = pattern(rng, count);
    rows.iter().for_each(|&row| write(&mut lab, rigs[row]));
    lab.run(30);
    rigs.iter().zip(starts).enumerate().find_map(|(row, (rig, start))| {
        let end: Transform = lab.get(rig.body);
        let moved = (end.position - start.position).extend(end.angle - start.angle);
        let expected = if rows.contains(&row) { written } else { setup.left_alone() };
        let right = moved.abs_diff_eq(expected.into(), 0.03);
        (!right).then(|| format!("{setup:?}, {name}: row {row} moved {moved}, not {expected:?}"))
    })
}

fn write_everything(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let wrong: Vec<_> = CASES.iter().filter_map(|case| first_wrong(case, &mut rng)).collect();
        assert!(wrong.is_empty(), "seed {seed}: {wrong:#?}");
    }
}

#[test]
fn a_write_to_any_field_of_any_rows_moves_those_rows_alone() {
    write_everything(0..4);
}

#[test]
#[ignore = "the long run; use --release"]
fn it_does_so_for_many_seeds() {
    write_everything(4..400);
}

/// 128 are taken in lanes, and one alone.
#[test]
fn a_write_to_a_stuck_mine_reaches_its_host() {
    for count in [1, 128] {
        let mut lab = Lab::space();
        let host = lab.resting([0.0, 0.0], block(200.0, 1.0, 1000.0));
        let throw =
            |x| lab.throw([x as f32 - 64.0, 0.7], [0.0, -6.0], MineState::default().solid());
        let mine = (0..count).map(throw).last().unwrap();
        lab.run(5);
        let (mass, above) = (lab.body(host).mass(), lab.position(mine) + Vec2::Y * 0.25);
        let is_met = |lab: &Lab| {
            lab.sim.queries(&lab.world).at_point(above, QueryFilter::default().with_mask(1))
                == [mine]
        };
        assert!(!is_met(&lab));

        lab.edit::<Projectile>(mine).mass += 5.0;
        lab.run(1);
        assert_near(lab.body(host).mass(), mass + 5.0, 1e-3);
        lab.edit::<Projectile>(mine).radius = 0.4;
        lab.run(1);
        assert!(is_met(&lab));
        lab.edit::<Projectile>(mine).filter = Filter::new(2, u32::MAX);
        lab.run(1);
        assert!(!is_met(&lab) && lab.get::<MineState>(mine).host() == Some(host));
    }
}

#[test]
fn moving_a_static_body_brings_along_what_sleeps_on_its_joint() {
    let mut lab = Lab::earth();
    let (ceiling, lamp) = (lab.wall([0.0, 5.0], 1.0, 1.0), lab.resting([0.0, 2.0], ball(0.2, 1.0)));
    lab.world.spawn((Joint::distance(ceiling, lamp),));
    lab.run(120);
    assert!(!lab.body(lamp).is_awake());
    lab.edit::<Transform>(ceiling).position.y += 0.1;
    lab.run(60);
    assert_near(lab.position(lamp).y, 2.1, 0.005);
}

#[test]
fn a_sleeper_whose_component_is_replaced_by_its_like_gets_its_readings_back() {
    let mut lab = Lab::earth();
    lab.floor();
    let cube = lab.resting([0.0, 0.5], block(1.0, 1.0, 4.0));
    lab.run(60);
    *lab.edit::<RigidBody>(cube) = RigidBody::dynamic();
    lab.run(1);
    assert_eq!((lab.body(cube).is_awake(), lab.body(cube).mass()), (false, 4.0));
}

/// 64 are taken in lanes, and one alone.
#[test]
fn the_filter_of_a_mine_that_nothing_meets_wakes_no_host() {
    for count in [1, 64] {
        let mut lab = Lab::new(Settings::default().with_gravity(Vec2::ZERO));
        let host = lab.resting([0.0, 0.0], block(200.0, 1.0, 1e5));
        let mine = (0..count)
            .map(|x| lab.throw([x as f32, 0.7], [0.0, -6.0], MineState::default()))
            .last()
            .unwrap();
        lab.run(60);
        lab.edit::<Projectile>(mine).filter.layers = 2;
        lab.run(1);
        assert!(!lab.body(host).is_awake());
    }
}

/// The validators would find two contacts for the one pair.
#[test]
fn a_floor_that_starts_to_move_keeps_its_one_contact_with_a_sleeper() {
    let mut lab = Lab::earth();
    let (floor, cube) = (lab.floor(), lab.resting([0.0, 0.5], block(1.0, 1.0, 4.0)));
    lab.run(60);
    assert!(!lab.body(cube).is_awake());
    *lab.edit::<RigidBody>(floor) = RigidBody::kinematic().with_velocity(Vec2::Y * 0.1);
    assert_eq!(lab.gather(60, |events| events.contacts()), []);
    assert_near(lab.position(cube).y, 0.6, 0.005);
}
