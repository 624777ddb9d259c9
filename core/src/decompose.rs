//! Cuts a polygon, which may have holes, into convex ones that cover it exactly.
//!
//! `spade` gives a constrained Delaunay triangulation, which has no slivers where the outline runs
//! nearly straight. Triangles are then merged while they stay convex, as Hertel and Mehlhorn do. Every
//! decision is by an exact predicate.

use glam::{DVec2, Vec2};
use robust::{Coord, orient2d};
use spade::handles::FixedDirectedEdgeHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

type Mesh = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// The counter-clockwise outlines of what lies inside an odd number of `rings`, which have either
/// winding. An outline may have straight corners. `None` if the rings cross.
pub fn convex_outlines(rings: &[Vec<DVec2>]) -> Option<Vec<Vec<Vec2>>> {
    let mesh = triangulate(rings)?;
    let inside = find_inside(&mesh);
    let mut edges: Vec<_> =
        mesh.directed_edges().filter(|edge| inside[edge.face().index()]).collect();

    // By edge, the next and the last round its outline. A diagonal that goes has no next.
    let mut next = vec![None; mesh.num_directed_edges()];
    let mut last = next.clone();
    for edge in &edges {
        (next[edge.index()], last[edge.index()]) =
            (Some(edge.next().fix()), Some(edge.prev().fix()));
    }
    let start = |edge: FixedDirectedEdgeHandle| {
        let point = mesh.directed_edge(edge).from().position();
        Coord { x: point.x, y: point.y }
    };
    let is_convex = |arriving, leaving: FixedDirectedEdgeHandle| {
        orient2d(start(arriving), start(leaving), start(leaving.rev())) >= 0.0
    };
    // The longest go first, which leaves the stoutest pieces.
    edges.sort_by_cached_key(|edge| std::cmp::Reverse(edge.as_undirected().length_2().to_bits()));
    for diagonal in edges.iter().filter(|edge| !edge.is_constraint_edge()) {
        let [a, b] = [diagonal.index(), diagonal.rev().index()];
        let (Some(after_a), Some(after_b), Some(before_a), Some(before_b)) =
            (next[a], next[b], last[a], last[b])
        else {
            continue;
        };
        if is_convex(before_a, after_b) && is_convex(before_b, after_a) {
            for (arriving, leaving) in [(before_a, after_b), (before_b, after_a)] {
                (next[arriving.index()], last[leaving.index()]) = (Some(leaving), Some(arriving));
            }
            (next[a], next[b]) = (None, None);
        }
    }

    let mut outlines = Vec::new();
    for first in edges {
        let (mut edge, mut outline) = (first.fix(), Vec::new());
        while let Some(following) = next[edge.index()].take() {
            outline.push(Vec2::new(start(edge).x as f32, start(edge).y as f32));
            edge = following;
        }
        outlines.extend((!outline.is_empty()).then_some(outline));
    }
    Some(outlines)
}

fn triangulate(rings: &[Vec<DVec2>]) -> Option<Mesh> {
    let mut mesh = Mesh::new();
    let mut insert =
        |point: &DVec2| mesh.insert(spade::mitigate_underflow(Point2::new(point.x, point.y))).ok();
    let rings: Vec<Vec<_>> =
        rings.iter().map(|ring| ring.iter().map(&mut insert).collect()).collect::<Option<_>>()?;
    for ring in rings {
        for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            if from != to && mesh.try_add_constraint(from, to).is_empty() {
                return None;
            }
        }
    }
    Some(mesh)
}

/// By face, whether the way to it from outside crosses an odd number of the rings' edges.
fn find_inside(mesh: &Mesh) -> Vec<bool> {
    let mut inside = vec![None; mesh.num_all_faces()];
    inside[mesh.outer_face().index()] = Some(false);
    // Each is an edge of a face that is known, with whether that is inside.
    let mut border: Vec<_> = mesh.convex_hull().map(|edge| (edge, false)).collect();
    while let Some((edge, within)) = border.pop() {
        let (beyond, within) = (edge.rev(), within != edge.is_constraint_edge());
        if inside[beyond.face().index()].is_none() {
            inside[beyond.face().index()] = Some(within);
            border.extend([(beyond.next(), within), (beyond.prev(), within)]);
        }
    }
    inside.into_iter().map(|face| face == Some(true)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_covered_and_its_hole_is_not() {
        let square = |half: f64| {
            [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|corner| DVec2::from(corner) * half)
                .to_vec()
        };
        let outlines = convex_outlines(&[square(3.0), square(1.0)]).unwrap();
        let area = |ring: &Vec<Vec2>| {
            (0..ring.len()).map(|i| ring[i].perp_dot(ring[(i + 1) % ring.len()]) / 2.0).sum::<f32>()
        };
        assert_eq!(outlines.iter().map(area).collect::<Vec<_>>(), [8.0; 4]);
    }

    #[test]
    fn a_ring_that_crosses_itself_is_refused() {
        assert!(convex_outlines(&[vec![DVec2::ZERO, DVec2::ONE, DVec2::X, DVec2::Y]]).is_none());
    }
}
