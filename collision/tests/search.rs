//! The tree and the grid, compared with looking at every box.

use std::collections::BTreeMap;

use fastrand::Rng;
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use glam::{Vec2, vec2};
use limpet2d_collision::lanes::{Wide, WideVec};
use limpet2d_collision::{Aabb, CellGrid, Found, Label, Lines, Obb, Sieve, Slab, Survey, Tree};

fn point(rng: &mut Rng, size: f32) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * size
}

#[test]
fn a_tree_finds_exactly_what_overlaps_through_any_changes() {
    let rng = &mut Rng::with_seed(1);
    let (mut tree, mut boxes, mut survey) = (Tree::default(), BTreeMap::new(), Survey::default());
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

        let wanted =
            (&[area, Aabb::EMPTY, area][..], &[Sieve { kinds: 1, ..Sieve::default() }; 3][..]);
        let mut surveyed: Vec<_> = tree.survey(wanted, 4000, &mut survey).unwrap().collect();
        surveyed.sort_unstable();
        assert!(
            [0, 2]
                .into_iter()
                .flat_map(|index| found.iter().map(move |&id| (index, id)))
                .eq(surveyed)
        );
        assert_eq!(tree.count_within(&area), found.len(), "round {round}");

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

/// The boxes of its cell's first bucket that a line touches, if it has a cell.
#[inline(always)]
fn take_all<S: Simd>(
    simd: S,
    cell_grid: &CellGrid,
    (from, to): (Vec2, Vec2),
    index: usize,
) -> Option<Vec<u32>> {
    let (mut lines, mut taken) = (Lines::default(), Vec::new());
    let segments = (WideVec::splat(simd, from), WideVec::splat(simd, to), Wide::splat(simd, 0.01));
    let served = cell_grid.locate((&mut lines, index / 8), segments) != 0;
    cell_grid.test(simd, (&mut lines, index + 1));
    while lines.blocked(simd) >> index & 1 != 0 {
        taken.push(cell_grid.take(&mut lines, index).0);
    }
    served.then_some(taken)
}

#[test]
fn the_grid_misses_no_box_on_a_path_and_lists_few_others() {
    let (mut answered, mut crowded, mut near, mut listings) = (0, 0, 0, 0);
    for (seed, origin) in [(2, Vec2::ZERO), (3, vec2(-1900.0, 1500.0))] {
        let rng = &mut Rng::with_seed(seed);
        // Some are very long, and some lie in a heap that overflows its cells.
        let random_box = |index: usize| Obb {
            center: origin + point(rng, if index < 130 { 14.0 } else { 100.0 }),
            axis: Vec2::from_angle(rng.f32() * 6.3),
            half: if index.is_multiple_of(50) { vec2(500.0, 0.01) } else { point(rng, 2.0) },
        };
        let boxes: Vec<Obb> = (0..400).map(random_box).collect();
        let mut cell_grid = CellGrid::default();
        cell_grid.lay_out(Aabb::between(origin, origin + 100.0), boxes.len(), 2.5, 100_000);
        for mut band in cell_grid.bands() {
            band.clear();
            dispatch!(Level::new(), simd => band.insert(simd, (0..).zip(&boxes)));
        }
        for index in (0..Lines::COUNT).cycle().take(3000) {
            let (middle, half) = (origin + point(rng, 104.0) - 2.0, point(rng, 5.0) - 2.5);
            let (from, to, mut found) = (middle - half, middle + half, Vec::new());
            let (listed, taken) = dispatch!(Level::new(), simd => {
                let listed = cell_grid.along(simd, (from, to, 0.01), |id| found.push(id));
                (listed, take_all(simd, &cell_grid, (from, to), index))
            });
            crowded += u32::from(!listed && taken.is_some());
            answered += u32::from(listed);
            if let Some(taken) = taken.filter(|ids| ids.iter().all(|&id| id < CellGrid::LINK)) {
                assert_eq!(taken, found);
            }
            for (obb, id) in boxes.iter().zip(0..).filter(|_| listed) {
                let beyond = |i: i32| {
                    let offset = middle + half * (i as f32 / 20.0) - obb.center;
                    ((obb.axis * vec2(1.0, -1.0)).rotate(offset).abs() - obb.half).max_element()
                };
                let gap = (-20..=20).map(beyond).fold(f32::MAX, f32::min);
                assert!(found.contains(&id) || gap > 0.01, "{id}: {gap}");
                (near, listings) =
                    (near + u32::from(gap < 0.15), listings + u32::from(found.contains(&id)));
            }
        }
    }
    assert!(answered > 4500 && crowded > 10, "{answered} {crowded}");
    assert!(listings < 2 * near, "{listings} listed, {near} near");
}

#[test]
fn a_sieve_keeps_exactly_the_items_whose_labels_fit() {
    let rng = &mut Rng::with_seed(4);
    let (mut tree, mut items, mut survey) = (Tree::default(), BTreeMap::new(), Survey::default());
    for round in 0..300 {
        // Like labels come in runs, so that whole nodes share them.
        let label = Label {
            layers: rng.u32(..4),
            kinds: rng.u32(1..4),
            owner: [0, 1, u32::MAX][rng.usize(..3)],
        };
        let center = point(rng, 30.0);
        for _ in 0..[1, 20, 200][rng.usize(..3)] {
            let (id, bounds) = (rng.u32(..1000), Aabb::around(center + point(rng, 3.0), Vec2::ONE));
            tree.set_labelled(id, bounds, label);
            items.insert(id, (bounds, label));
        }
        tree.commit();
        let area = Aabb::around(point(rng, 30.0), point(rng, 15.0));
        let sieve = Sieve {
            mask: rng.bool().then(|| rng.u32(..4)),
            kinds: rng.u32(1..4),
            not_of: rng.bool().then(|| rng.u32(..2)),
        };
        let fits = |(bounds, label): &(Aabb, Label)| {
            bounds.overlaps(&area)
                && sieve.mask.is_none_or(|mask| mask & label.layers != 0)
                && sieve.kinds & label.kinds != 0
                && sieve.not_of != Some(label.owner)
        };
        let expected =
            Vec::from_iter(items.iter().filter(|(_, item)| fits(item)).map(|(&id, _)| id));
        let mut found = Vec::from_iter(
            tree.survey((&[area], &[sieve]), 4000, &mut survey).unwrap().map(|(_, id)| id),
        );
        found.sort_unstable();
        assert_eq!(found, expected, "round {round}");
        assert!(
            expected.len() <= 40 || tree.survey((&[area], &[sieve]), 40, &mut survey).is_none()
        );
    }
}

#[test]
fn a_slab_reaches_every_box_on_its_shape_and_none_that_is_far_from_it() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..2000 {
        let obb = Obb {
            center: point(rng, 1000.0),
            axis: Vec2::from_angle(0.3 + rng.f32()),
            half: vec2(50.0, rng.f32()),
        };
        let slab = Slab::around(obb, 0.1, 1.0);
        let at = obb.center + obb.axis * 50.0 * (2.0 * rng.f32() - 1.0);
        for side in [obb.axis.perp(), -obb.axis.perp()] {
            assert!(slab.reaches(&Aabb::at(at + side * (obb.half.y + 0.1))));
            assert!(!slab.reaches(&Aabb::around(at + side * (obb.half.y + 1.0), Vec2::splat(0.5))));
        }
    }
}
