//! A tight rope depends only on which way it goes round each peg, and not on how it came to lie there.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;

/// The field has this many squares of 1 m along each side.
const SQUARES: u8 = 4;

/// A peg in the middle of each square, and a random walk along the lanes between them.
struct Field {
    pegs: Vec<(Transform, Shape)>,
    walk: Vec<Vec2>,
}

impl Field {
    fn new(rng: &mut Rng) -> Self {
        let pegs = Vec::from_iter((0..SQUARES * SQUARES).map(|square| {
            let middle = vec2((square % SQUARES).into(), (square / SQUARES).into()) + 0.5;
            let size = between(rng, 0.03, 0.3);
            let shape = match rng.u8(..5) {
                0 => Shape::circle(size),
                1 => Shape::rect(size, size),
                2 => Shape::rect(size, 0.05).with_rounding(0.05),
                3 => Shape::segment(Vec2::X * size, Vec2::NEG_X * size),
                _ => Shape::polygon(
                    [Vec2::X, Vec2::ZERO, Vec2::Y, vec2(-0.3, -0.3)].map(|at| at * size),
                ),
            };
            (Transform::new(middle + 0.1 * heading(rng), between(rng, -3.0, 3.0)), shape)
        }));
        let mut junction = Vec2::splat((SQUARES / 2).into());
        let walk = Vec::from_iter((0..40).map(|_| {
            junction += [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][rng.usize(..4)];
            junction = junction.clamp(Vec2::ZERO, Vec2::splat(SQUARES.into()));
            junction + 0.05 * heading(rng)
        }));
        Self { pegs, walk }
    }

    fn build(&self) -> (Lab, Vec<Entity>) {
        let mut lab = Lab::space();
        let pegs = Vec::from_iter(self.pegs.iter().map(|(transform, shape)| {
            let peg = lab.add(transform.position, RigidBody::fixed(), shape.clone());
            *lab.edit(peg) = *transform;
            peg
        }));
        (lab, pegs)
    }

    /// A slack rope along the whole walk.
    fn lay(&self, lab: &mut Lab) -> Entity {
        let [from, via @ .., to] = &self.walk[..] else { unreachable!() };
        let anchors = RopeAnchors::new(*from, *to).via(via.iter().copied());
        lab.world.spawn((anchors.with_length(100.0),))
    }
}

/// Takes a step in which nothing is crossed, and gives the length of the rope's tight path.
fn step_and_measure(lab: &mut Lab, rope: Entity) -> f32 {
    run_uncrossed(lab, 1);
    length(&lab.sim.rope_path(rope))
}

#[test]
fn a_rope_whose_pegs_are_removed_lies_as_if_they_had_never_been_there() {
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let field = Field::new(&mut rng);
        let removed = rng.choose_multiple(0..field.pegs.len(), 1 + seed as usize % 6);
        let [found, expected] = [true, false].map(|is_laid_first| {
            let (mut lab, pegs) = field.build();
            let rope = field.lay(&mut lab);
            if is_laid_first {
                step_and_measure(&mut lab, rope);
            }
            removed.iter().for_each(|&peg| lab.world.despawn(pegs[peg]).unwrap());
            step_and_measure(&mut lab, rope)
        });
        assert!((found - expected).abs() < 1e-3, "seed {seed}: {found} m, not {expected} m");
    }
}

#[test]
fn a_rope_that_is_towed_along_a_walk_lies_as_one_that_is_laid_along_it() {
    for seed in 0..500 {
        let field = Field::new(&mut Rng::with_seed(seed));
        let (mut lab, _) = field.build();
        let tug = lab.add(field.walk[1], RigidBody::kinematic(), Shape::circle(0.01));
        let towed = lab.world.spawn((RopeAnchors::new(field.walk[0], tug).with_length(100.0),));
        step_and_measure(&mut lab, towed);
        for &stop in &field.walk[2..] {
            lab.edit::<RigidBody>(tug).velocity = (stop - lab.position(tug)) * 60.0;
            step_and_measure(&mut lab, towed);
        }
        lab.edit::<RigidBody>(tug).velocity = Vec2::ZERO;
        let found = step_and_measure(&mut lab, towed);

        let (mut lab, _) = field.build();
        let laid = field.lay(&mut lab);
        let expected = step_and_measure(&mut lab, laid);
        assert!((found - expected).abs() < 1e-3, "seed {seed}: {found} m, not {expected} m");
    }
}
