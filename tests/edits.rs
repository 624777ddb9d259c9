//! A step skips whatever it knows to be unchanged, and must still see every write.
//!
//! The reference is reloaded from a file before each step, so it knows nothing and skips nothing.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;

type Parts = (Transform, RigidBody, Collider);

/// Walls, sleepers and a few restless bodies in blocks of their own, with ropes and mines in flight.
struct Yard {
    lab: Lab,
    rng: Rng,
    bodies: Vec<Entity>,
    /// Each body as it was before the last step.
    earlier: Vec<Parts>,
}

impl Yard {
    fn new(seed: u64) -> Self {
        let (mut lab, mut rng) = (Lab::earth(), Rng::with_seed(seed));
        let mut bodies: Vec<_> = (0..70).map(|i| lab.wall([i as f32, -0.5], 1.0, 1.0)).collect();
        bodies.extend((0..70).map(|i| lab.resting([i as f32, 0.2], block(0.4, 0.4, 1.0))));
        for i in 0..10 {
            let at = vec2(i as f32 * 7.0, 9.0);
            let (hook, peg) = (lab.wall(at, 0.2, 0.2), lab.wall(at - Vec2::Y * 2.0, 0.3, 0.3));
            let bob = lab.resting(at + Vec2::X * 3.0, ball(0.2, 2.0));
            let rope = RopeAnchors::new(Anchor::on(hook, vec2(0.0, -0.2)), bob);
            lab.world.spawn((rope.with_break_force(5000.0),));
            bodies.extend([hook, peg, bob]);
        }
        (0..300).for_each(|_| Self::throw(&mut lab, &mut rng));
        Self { lab, rng, bodies, earlier: Vec::new() }
    }

    fn throw(lab: &mut Lab, rng: &mut Rng) {
        let at = vec2(between(rng, 0.0, 70.0), between(rng, 1.0, 12.0));
        lab.throw(at, heading(rng) * 8.0, MineState::default().with_team(0));
    }

    fn parts(&self, body: Entity) -> Parts {
        (self.lab.get(body), self.lab.get(body), self.lab.get(body))
    }

    fn edit(&mut self) {
        let now: Vec<_> = self.bodies.iter().map(|&body| self.parts(body)).collect();
        let index = self.rng.usize(..self.bodies.len());
        let (lab, body, rng) = (&mut self.lab, self.bodies[index], &mut self.rng);
        (0..3).for_each(|_| Self::throw(lab, rng));
        match rng.u8(..16) {
            0 => lab.edit::<Transform>(body).position += heading(rng) * 0.6,
            1 => lab.edit::<RigidBody>(body).velocity = heading(rng) * 4.0,
            2 => lab.edit::<RigidBody>(body).kind = BodyKind::Dynamic,
            3 => lab.edit::<RigidBody>(body).kind = BodyKind::Static,
            4 => lab.edit::<Transform>(body).angle = f32::NAN,
            5 => *lab.edit(body) = Collider::rect(0.7, 0.3),
            6 => {
                for &body in &self.bodies {
                    *lab.edit(body) = Collider::new(lab.get::<Collider>(body).shapes().to_vec());
                }
            }
            7 => {
                lab.world.despawn(body).unwrap();
                self.bodies[index] = lab.world.spawn(now[index].clone());
            }
            8 => {
                for (&body, (at, rigid, _)) in self.bodies.iter().zip(&self.earlier) {
                    (*lab.edit(body)) = *at;
                    (*lab.edit(body)) = rigid.clone();
                }
            }
            9 => self.bodies.iter().for_each(|&body| {
                let at = lab.edit::<Transform>(body);
                at.angle = if at.angle.is_nan() { 0.0 } else { at.angle };
            }),
            // With no other clone left, the shapes may change where they lie.
            10 | 11 => {
                drop(now);
                self.earlier.clear();
                return lab.edit::<Collider>(body).shapes_mut()[0] = Shape::circle(rng.f32() + 0.1);
            }
            _ => {}
        }
        self.earlier = now;
    }
}

fn compare(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let [mut steady, mut fresh] = [seed; 2].map(Yard::new);
        let (mut slept, mut stuck) = (false, 0);
        for step in 0..240 {
            let file = fresh.lab.sim.save(&fresh.lab.world).unwrap();
            fresh.lab.sim.load(&mut fresh.lab.world, &file).unwrap();
            let [steady_end, fresh_end] = [&mut steady, &mut fresh].map(|yard| {
                yard.edit();
                let events = yard.lab.step();
                let told = format!("{:?}", (events.contacts(), events.mines(), events.ropes()));
                (yard.lab.sim.hash(&yard.lab.world), told)
            });
            assert_eq!(steady_end, fresh_end, "seed {seed}, step {step}");
            slept |= steady.bodies[70..140].iter().any(|&body| !steady.lab.body(body).is_awake());
            stuck += steady.lab.sim.events().mines().len();
        }
        assert!(slept && stuck > 300, "{stuck}");
    }
}

#[test]
fn a_simulation_that_remembers_sees_all_that_a_fresh_one_does() {
    compare(0..4);
}

#[test]
#[ignore = "the long run; use --release"]
fn it_does_so_for_many_seeds() {
    compare(4..400);
}

#[test]
fn a_rope_swings_freely_past_a_removed_peg_whose_memory_has_gone_to_a_ball() {
    let mut lab = Lab::earth();
    let bob = lab.resting([3.0, 0.0], ball(0.1, 1.0));
    lab.world.spawn((RopeAnchors::hook(Vec2::ZERO, bob),));
    let peg = lab.wall([1.5, -0.5], 0.2, 0.2);
    lab.run(12);
    lab.world.despawn(peg).unwrap();
    lab.run(1);
    lab.resting([100.0, 0.0], ball(0.1, 1.0));
    assert!(lab.gather(40, |events| events.ropes()).is_empty());
    assert!(lab.position(bob).y < -2.0);
}

/// Enough armed mines on one wall to be taken in lanes, with a spatial hash.
fn mined_wall() -> (Lab, Entity, Vec<Entity>) {
    let mut lab = Lab::space();
    let wall = lab.wall([0.0, -0.5], 2.0, 1.0);
    let mines = (0..128)
        .map(|i| lab.throw([i as f32 / 256.0, 0.2], [0.0, -10.0], MineState::default()))
        .collect();
    lab.run(60);
    (lab, wall, mines)
}

#[test]
fn mines_whose_host_jumps_next_to_a_target_go_off_in_that_step() {
    let (mut lab, wall, mines) = mined_wall();
    lab.resting([20.0, 1.0], ball(0.2, 1.0));
    lab.run(2);
    lab.edit::<Transform>(wall).position.x = 20.0;
    assert_eq!(lab.step().explosions().len(), mines.len());
}

#[test]
fn a_stuck_mine_that_is_turned_is_turned_back_in_a_crowd_too() {
    let (mut lab, _, mines) = mined_wall();
    for angle in [1.0, f32::NAN] {
        lab.edit::<Transform>(mines[3]).angle = angle;
        lab.run(1);
        assert_eq!(lab.get::<Transform>(mines[3]).angle, 0.0);
    }
}

#[test]
fn a_body_that_is_put_back_before_each_step_falls_the_same_way_each_time() {
    let mut lab = Lab::earth();
    let body = lab.resting([0.0, 0.0], ball(0.5, 1.0));
    lab.run(1);
    let start: (Transform, RigidBody) = (lab.get(body), lab.get(body));
    let ends = [(); 4].map(|()| {
        lab.world.insert(body, start.clone()).unwrap();
        lab.run(1);
        (lab.position(body), lab.velocity(body))
    });
    assert_eq!(ends, [ends[0]; 4]);
    assert_near(ends[0].1.y, -2.0 * G * DT, 1e-5);
}
