//! The tree and the grid, compared with looking at every box.

use std::collections::BTreeMap;

use fastrand::Rng;
use fearless_simd::{Level, dispatch};
use glam::{Vec2, vec2};
use limpet2d_collision::{Aabb, Found, Lattice, Obb, Tree};

fn point(rng: &mut Rng, size: f32) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * size
}

#[test]
fn a_tree_finds_exactly_what_overlaps_through_any_changes() {
    let rng = &mut Rng::with_seed(1);
    let (mut tree, mut boxes) = (Tree::default(), BTreeMap::new());
    for round in 0..400 {
        let removing = if round % 200 < 130 { 0.2 } else { 0.95 };
        for _ in 0..[1, 5, 60, 700][rng.usize(..4)] {
            let id = rng.u32(..1500);
            if rng.f32() < removing {
                tree.remove(id);
                boxes.remove(&id);
            } else {
                let bounds = Aabb::around(point(rng, 100.0), point(rng, 2.0));
                tree.set(id, bounds);
                boxes.insert(id, bounds);
            }
        }
        tree.commit();
        let (area, mut found) = (Aabb::around(point(rng, 100.0), point(rng, 30.0)), Found::new());
        tree.overlapping(&area, &mut found);
        found.sort_unstable();
        assert!(
            boxes.iter().filter(|(_, bounds)| bounds.overlaps(&area)).map(|(id, _)| id).eq(&found),
            "round {round}"
        );

        assert!(
            tree.count_within(&area).abs_diff(found.len()) <= 10 + found.len() / 3,
            "round {round}"
        );

        let (from, to, mut found) = (point(rng, 100.0), point(rng, 100.0), Found::new());
        tree.along(from, to, 0.5, &mut found);
        let touched = |bounds: &Aabb| {
            (0..=100)
                .any(|i| bounds.overlaps(&Aabb::at(from.lerp(to, i as f32 / 100.0)).grown(0.5)))
        };
        assert!(
            boxes.iter().all(|(id, bounds)| !touched(bounds) || found.contains(id)),
            "round {round}"
        );
    }
}

#[test]
fn the_grid_misses_no_box_on_a_path() {
    let rng = &mut Rng::with_seed(2);
    let random_box = |_| Obb {
        center: point(rng, 100.0),
        axis: Vec2::from_angle(rng.f32() * 6.3),
        half: point(rng, 2.0),
    };
    let boxes: Vec<Obb> = (0..400).map(random_box).collect();
    let mut lattice = Lattice::default();
    for band in
        lattice.lay_out(Aabb::between(Vec2::ZERO, Vec2::splat(100.0)), boxes.len(), 2.5, 100_000)
    {
        band.clear();
        boxes.iter().zip(0..).for_each(|(obb, id)| band.insert(id, obb));
    }
    let mut answered = 0;
    for _ in 0..2000 {
        let (middle, half, mut found) =
            (point(rng, 104.0) - 2.0, point(rng, 5.0) - 2.5, Found::new());
        let Some(cell) = lattice.cell(middle - half, middle + half, 0.01) else { continue };
        if dispatch!(Level::new(), simd => cell.all(simd, &mut found)) {
            assert_eq!(dispatch!(Level::new(), simd => cell.any(simd)).0, !found.is_empty());
            answered += 1;
            for (obb, id) in boxes.iter().zip(0..) {
                let local = |i: i32| {
                    (obb.axis * vec2(1.0, -1.0))
                        .rotate(middle + half * (i as f32 / 10.0) - obb.center)
                };
                assert!(
                    found.contains(&id)
                        || !(-10..=10).any(|i| local(i).abs().cmple(obb.half).all())
                );
            }
        }
    }
    assert!(answered > 1500);
}
