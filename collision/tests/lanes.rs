//! The routines that take eight cases at once, compared with those that take one.

mod reference;

use fastrand::Rng;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Vec2, vec2};
use limpet2d_collision::lanes::{LANES, Precise, PreciseVec, gather_vectors};
use limpet2d_collision::{
    Convex, Manifolds, Obstacle, Pairing, Path, Paths, collide, sweep_disc, sweep_discs,
};
use limpet2d_core::math::Pose;
use reference::{between, heading, magnitude};

#[test]
fn eight_sweeps_give_the_bits_of_one() {
    let (rng, mut hits, mut left) = (&mut Rng::with_seed(1), 0, 0);
    let mut case = || loop {
        let (motion, piece) = (reference::motion(rng, 1.0, 0.15), reference::piece(rng, 20.0));
        let (start, travel) = (rng.f64() * 0.9, heading(rng) * magnitude(rng, 0.01, 100.0));
        let corner =
            piece.points()[rng.usize(..piece.points().len())].lerp(piece.centroid, rng.f32());
        let aim = reference::to_world(&motion, start, corner.as_dvec2())
            + heading(rng) * between(rng, 0.0, 0.5);
        let (radius, span) = (magnitude(rng, 0.002, 0.5), 1.0 - start);
        if let (obstacle, true) = Obstacle::new(&piece, &motion) {
            let path = Path { from: aim - travel * rng.f64(), travel, radius, start, span };
            break (obstacle, path, sweep_disc(&piece, &motion, &path, 0.001));
        }
    };
    for count in (1..=LANES).cycle().take(4000) {
        let (cases, mut found) = ([(); LANES].map(|()| case()), [None; LANES]);
        let slow = dispatch!(Level::new(), simd => {
            let paths = Paths {
                from: PreciseVec::gather(simd, |lane| cases[lane].1.from),
                travel: PreciseVec::gather(simd, |lane| cases[lane].1.travel),
                radius: Precise::from_fn(simd, |lane| cases[lane].1.radius),
                start: Precise::from_fn(simd, |lane| cases[lane].1.start),
                span: Precise::from_fn(simd, |lane| cases[lane].1.span),
            };
            let sweeps = (&cases.each_ref().map(|case| &case.0), &paths, count);
            sweep_discs(simd, sweeps, 0.001, |lane, touch| found[lane] = Some(touch))
        });
        for lane in (0..LANES).filter(|lane| slow >> lane & 1 == 0) {
            assert_eq!(found[lane], cases[lane].2.filter(|_| lane < count));
        }
        (hits, left) = (hits + found.iter().flatten().count(), left + slow.count_ones());
    }
    assert!(hits > 5000 && left < 500, "{hits} hits, {left} left over");
}

#[test]
fn eight_manifolds_agree_with_one() {
    let (rng, mut touching) = (&mut Rng::with_seed(2), [0, 0]);
    for pairing in [Pairing::Disc, Pairing::Boxes, Pairing::General].into_iter().cycle().take(6000)
    {
        let cases = [(); LANES].map(|()| {
            let mut pose = |reach: f32| {
                Pose::new(heading(rng).as_vec2() * (rng.f32() * reach), rng.f32() * 6.3)
            };
            let (poses, half) =
                ([pose(0.3), pose(0.3), pose(2.0)], vec2(rng.f32(), rng.f32()) + 0.1);
            let pieces = match pairing {
                Pairing::Boxes => [
                    Convex::rect(poses[0], half, 0.0),
                    Convex::rect(poses[1], Vec2::splat(0.6) - half / 2.0, 0.0),
                ],
                Pairing::General => loop {
                    let pieces = [(); 2].map(|()| reference::piece(rng, 2.0));
                    if Pairing::of(&pieces[0], &pieces[1]) == pairing && !pieces[0].is_disc() {
                        break pieces;
                    }
                },
                Pairing::Disc => {
                    let shapes = [
                        Convex::rect(poses[0], half, 0.05),
                        Convex::capsule(half, -half, 0.1),
                        Convex::disc(half, 0.5),
                    ];
                    [shapes[rng.usize(..3)], Convex::disc(poses[1].position, 0.4)]
                }
            };
            assert_eq!(Pairing::of(&pieces[0], &pieces[1]), pairing);
            (pieces, poses[2])
        });
        let (found, general) = dispatch!(Level::new(), simd => {
            let poses = gather_vectors(simd, |lane| [cases[lane].1.position, cases[lane].1.rotation]);
            let pieces = [0, 1].map(|side| cases.each_ref().map(|case| &case.0[side]));
            let manifolds = Manifolds::new(simd, pairing, &pieces, poses, 0.02);
            (manifolds.split(simd), fearless_simd::SimdMask::to_bitmask(manifolds.general))
        });
        for (lane, (found, ([a, b], pose))) in found.iter().zip(&cases).enumerate() {
            let expected = collide(a, b, *pose, 0.02);
            if general >> lane & 1 != 0 && found.distance <= 0.02 {
                continue;
            }
            assert!((found.distance - expected.distance).abs() < 1e-5);
            if expected.count > 0 {
                touching[expected.count as usize - 1] += 1;
                assert!(
                    found.count == expected.count && found.normal.distance(expected.normal) < 1e-3
                );
                for point in 0..2 {
                    assert!(found.points[point].distance(expected.points[point]) < 1e-3);
                    assert!((found.gaps[point] - expected.gaps[point]).abs() < 1e-4);
                }
            }
        }
    }
    assert!(touching[0] > 3000 && touching[1] > 3000, "{touching:?}");
}

#[test]
fn eight_boxes_are_those_of_each_piece() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..500 {
        let pieces = [(); LANES].map(|()| reference::piece(rng, 20.0));
        let poses = [(); LANES].map(|()| reference::motion(rng, 1.0, 0.15).start);
        dispatch!(Level::new(), simd => {
            let wide = gather_vectors(simd, |lane| [poses[lane].position, poses[lane].rotation]);
            let (bounds, _) = Convex::bounds_of(simd, &pieces.each_ref(), wide);
            bounds.scatter(simd, |lane, bounds| assert_eq!(bounds, pieces[lane].bounds(poses[lane])));
        });
    }
}
