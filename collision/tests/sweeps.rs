//! Sweeps of a disc against every shape, moving and spinning, compared with a slow reference.

mod reference;

use fastrand::Rng;
use glam::{DVec2, Vec2};
use limpet2d_collision::{Convex, Motion, Path, sweep_disc};
use limpet2d_core::math::Pose;
use reference::{between, heading, magnitude};

const ALLOWANCE: f64 = 0.001;
/// A path that dips into a shape or clears it by less than this is a graze, which may go either way.
const GRAZE: f64 = 2e-5;

#[derive(Debug, Default)]
struct Tally {
    hits: u32,
    misses: u32,
    grazes: u32,
    /// How far a reported touch was from the true surface, on targets that do not turn and that do.
    worst_error: [f64; 2],
}

fn check(seed: u64, tally: &mut Tally) {
    let rng = &mut Rng::with_seed(seed);
    let motion = reference::motion(rng, 10.0, 3.0);
    let piece = reference::piece(rng, if motion.turn == 0.0 { 1000.0 } else { 20.0 });
    // The smallest radius is the skin that a ray flies with. The longest path is 100 km/s at 60 Hz.
    let radius = if rng.u8(..4) == 0 { 1e-4 } else { magnitude(rng, 0.002, 0.5) };
    let travel = heading(rng) * magnitude(rng, 0.01, 1667.0);
    let (moment, ring) = (rng.f64(), piece.points());
    let on_core = ring[rng.usize(..ring.len())].lerp(ring[rng.usize(..ring.len())], rng.f32());
    let aside = heading(rng) * between(rng, 0.0, 3.0 * (radius + f64::from(piece.radius)) + 0.02);
    let from = reference::to_world(&motion, moment, on_core.as_dvec2()) + aside - travel * moment;

    let gap = |time: f64| {
        reference::distance(&reference::corners(&piece, &motion, time), from + travel * time)
            - radius
            - f64::from(piece.radius)
    };
    if gap(0.0) < 2.0 * ALLOWANCE {
        return;
    }
    let swing = f64::from(motion.turn.abs() * (piece.reach_from(motion.pivot()) + 0.01));
    let rate = (travel - motion.shift.as_dvec2()).length() + swing + 1e-9;
    // Single precision holds a long shape's corners only to this.
    let graze = GRAZE + f64::from(piece.reach_from(Vec2::ZERO)) * 2e-7;
    let earliest = reference::first_time(gap, graze, rate, graze * 0.01);
    let latest = earliest
        .and_then(|_| reference::first_time(gap, -graze.min(radius * 0.9), rate, graze * 0.01));

    let touch = sweep_disc(
        &piece,
        &motion,
        &Path { from, travel, radius, start: 0.0, span: 1.0 },
        ALLOWANCE,
    );
    match (touch, earliest, latest) {
        (None, _, Some(time)) => panic!("seed {seed}: missed a hit at {time}"),
        (Some(touch), None, _) => panic!("seed {seed}: invented a hit at {}", touch.along),
        (Some(touch), Some(earliest), latest) => {
            assert!(
                touch.along >= earliest && touch.along <= latest.unwrap_or(1.0),
                "seed {seed}: not the first touch"
            );
            let point = from + travel * touch.along - touch.normal * radius;
            let error =
                reference::distance(&reference::corners(&piece, &motion, touch.along), point)
                    - f64::from(piece.radius);
            assert!(error.abs() < 0.001, "seed {seed}: the point is {error} m off the surface");
            let worst = &mut tally.worst_error[usize::from(motion.turn != 0.0)];
            *worst = worst.max(error.abs());
            *if latest.is_some() { &mut tally.hits } else { &mut tally.grazes } += 1;
        }
        (None, Some(_), None) => tally.grazes += 1,
        (None, None, _) => tally.misses += 1,
    }
}

fn check_cases(count: u32) -> Tally {
    let mut tally = Tally::default();
    let mut seeds = 0..;
    while tally.hits + tally.misses + tally.grazes < count {
        check(seeds.next().unwrap(), &mut tally);
    }
    assert!(
        tally.hits > count / 3 && tally.misses > count / 50 && tally.grazes < count / 50,
        "{tally:?}"
    );
    tally
}

#[test]
fn sweeps_agree_with_the_reference() {
    check_cases(5000);
}

#[test]
#[ignore = "the long run; use --release"]
fn a_million_sweeps_agree_with_the_reference() {
    println!("{:?}", check_cases(1_000_000));
}

#[test]
fn finds_a_shallow_hit_near_the_end_of_a_thin_wall() {
    let half = Vec2::new(0.010243276, 4.8036003);
    let (from, travel) = (DVec2::new(-2.5274825, 15.655661), DVec2::new(2.8049932, -12.106333));
    let path = Path { from, travel, radius: 0.01, start: 0.0, span: 1.0 };
    let wall = Convex::rect(Pose::IDENTITY, half, 0.0);
    let touch = sweep_disc(&wall, &Motion::still(Pose::IDENTITY), &path, ALLOWANCE).unwrap();
    let ring = reference::corners(&wall, &Motion::still(Pose::IDENTITY), 0.0);
    assert!((reference::distance(&ring, from + travel * touch.along) - 0.01).abs() < 1e-6);
}

#[test]
fn two_centres_keep_clear_exactly_when_no_moment_brings_them_within_reach() {
    let (rng, mut clear) = (&mut Rng::with_seed(7), 0);
    for _ in 0..2000 {
        let [a, b] = [0; 2].map(|_| reference::motion(rng, 1.0, 0.15));
        let (since, until) = (rng.f32() * 0.5, 0.5 + rng.f32() * 0.5);
        let times = (0..=1000).map(|sample| since + (until - since) * sample as f32 / 1000.0);
        let distances = times.map(|time| a.center_at(time).distance(b.center_at(time)));
        let least = distances.fold(f32::MAX, f32::min);
        // The samples can miss the least distance by half the way between two.
        let error = 1e-3 * ((a.shift - b.shift).length() + least + 1.0);
        assert!(!a.keeps_clear(&b, least + error, [since, until]));
        if least > error {
            assert!(a.keeps_clear(&b, least - error, [since, until]));
            clear += 1;
        }
    }
    assert!(clear > 1000, "{clear}");
}
