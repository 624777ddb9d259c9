//! A polygon's pieces cover it exactly, by the shoelace formula and by counting crossings.

use fastrand::Rng;
use glam::{DVec2, Vec2};
use limpet2d_collision::{Mass, convex_pieces};
use limpet2d_core::Shape;

fn edges(ring: &[Vec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..ring.len()).map(|i| [ring[i].as_dvec2(), ring[(i + 1) % ring.len()].as_dvec2()])
}

fn check(ring: &[Vec2], rng: &mut Rng) {
    let (shape, mut pieces) = (Shape::polygon(ring.iter().copied()), Vec::new());
    shape
        .validate()
        .and_then(|()| convex_pieces(&shape, &mut pieces))
        .unwrap_or_else(|error| panic!("{error}: {ring:?}"));
    let area = edges(ring).map(|[a, b]| a.perp_dot(b) / 2.0).sum::<f64>().abs();
    let mass: f64 = pieces.iter().map(|piece| Mass::of(piece, 1.0, 0.0).total).sum();
    assert!((mass / area - 1.0).abs() < 1e-5, "{mass} is not {area}: {ring:?}");

    let (low, high) = ring
        .iter()
        .fold((ring[0], ring[0]), |(low, high), &point| (low.min(point), high.max(point)));
    for _ in 0..20 {
        let point = (low + (high - low) * Vec2::new(rng.f32(), rng.f32())).as_dvec2();
        let crosses = |[a, b]: &[DVec2; 2]| {
            (a.y > point.y) != (b.y > point.y)
                && ((*b - *a).perp_dot(point - *a) > 0.0) == (b.y > a.y)
        };
        let distance =
            pieces.iter().map(|piece| piece.nearest(point).distance).fold(f64::MAX, f64::min);
        // Within rounding of a piece's edge, either answer is right.
        assert!(
            distance.abs() < 1e-5
                || (distance < 0.0) == (edges(ring).filter(crosses).count() % 2 == 1),
            "{point}: {ring:?}"
        );
    }
}

/// Many corners of such outlines are in line, or miss that only by rounding.
#[test]
fn hills_on_a_pixel_grid() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..20_000 {
        let mut corners = vec![(0, 0)];
        for _ in 0..rng.usize(3..16) {
            let (x, y) = corners[corners.len() - 1];
            let rise = rng.i32(-1..2);
            corners.extend((x > 0 && rise != 0 && rng.u8(..3) == 0).then_some((x, y + rise)));
            corners.push((x + rng.i32(1..3), y + rise));
        }
        let floor = corners.iter().map(|corner| corner.1).min().unwrap() - rng.i32(1..3);
        corners.extend([(corners[corners.len() - 1].0, floor), (0, floor)]);
        let unit = rng.choice([1.0, 8.0 / 24.0, 0.16, 0.5]).unwrap();
        check(
            &Vec::from_iter(corners.iter().map(|&(x, y)| Vec2::new(x as f32, y as f32) * unit)),
            rng,
        );
    }
}

#[test]
fn stars_of_up_to_1024_points() {
    let rng = &mut Rng::with_seed(3);
    for count in (4..60).chain([1024]) {
        let turn = std::f32::consts::TAU / count as f32;
        let ring: Vec<_> = (0..count)
            .map(|i| Vec2::from_angle(turn * i as f32) * (1.0 + 9.0 * rng.f32()))
            .collect();
        check(&ring, rng);
    }
}
