//! Splits segments so that they meet only at their ends, by snap rounding.
//!
//! Every end and every crossing makes the unit square round it hot. Each segment is then bent
//! through the centre of every hot square that it passes. That moves nothing by a whole step, and
//! leaves no crossings.

use glam::I64Vec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashSet;

pub(super) const MOST_POINTS: usize = 1_000_000;

pub struct Pieces {
    /// All different. They include the corners of the cell.
    pub points: Vec<I64Vec2>,
    /// The ends of each piece in its segment's direction, and which segment that is.
    pub pieces: Vec<([usize; 2], usize)>,
}

fn bounds([from, to]: [I64Vec2; 2]) -> AABB<[i64; 2]> {
    AABB::from_corners(from.to_array(), to.to_array())
}

/// Segments lie between the origin and `size`. `None` if there are too many points.
pub fn split(segments: &[[I64Vec2; 2]], size: I64Vec2) -> Option<Pieces> {
    let corners = [I64Vec2::ZERO, size.with_y(0), size, size.with_x(0)];
    let mut hot: FxHashSet<I64Vec2> = segments.iter().flatten().copied().chain(corners).collect();
    let distinct: FxHashSet<[I64Vec2; 2]> = segments.iter().copied().collect();
    let boxed = distinct.into_iter().map(|ends| GeomWithData::new(Rectangle::from_aabb(bounds(ends)), ends));
    let tree = RTree::bulk_load(boxed.collect());
    for (a, b) in tree.intersection_candidates_with_other_tree(&tree) {
        hot.extend(crossing(a.data, b.data));
        if hot.len() > MOST_POINTS {
            return None;
        }
    }
    let mut points: Vec<I64Vec2> = hot.into_iter().collect();
    points.sort_unstable_by_key(|point| point.to_array());
    let numbered = points.iter().enumerate().map(|(index, point)| GeomWithData::new(point.to_array(), index));
    let hot = RTree::bulk_load(numbered.collect());

    let (mut pieces, mut stops) = (Vec::new(), Vec::new());
    for (index, &[from, to]) in segments.iter().enumerate() {
        stops.clear();
        let near = hot.locate_in_envelope(bounds([from, to])).map(|point| point.data);
        stops.extend(near.filter(|&point| passes(to - from, points[point] - from)));
        stops.sort_unstable_by_key(|&point| (points[point] - from).dot(to - from));
        pieces.extend(stops.windows(2).map(|ends| ([ends[0], ends[1]], index)));
    }
    Some(Pieces { points, pieces })
}

/// The hot square in which two segments cross, if each passes through the other.
fn crossing([a, b]: [I64Vec2; 2], [c, d]: [I64Vec2; 2]) -> Option<I64Vec2> {
    let (at_a, at_b) = ((d - c).perp_dot(a - c), (d - c).perp_dot(b - c));
    let (at_c, at_d) = ((b - a).perp_dot(c - a), (b - a).perp_dot(d - a));
    (at_a.signum() * at_b.signum() < 0 && at_c.signum() * at_d.signum() < 0).then(|| {
        let (part, whole) = (i128::from(at_a.abs()), i128::from((at_a - at_b).abs()));
        a + (b - a).map(|span| (2 * i128::from(span) * part + whole).div_euclid(2 * whole) as i64)
    })
}

/// Whether a line from the origin passes through the unit square round `centre`. The squares are
/// taken to lie a hair to the left and a far smaller hair up, which agrees with `crossing`.
fn passes(line: I64Vec2, centre: I64Vec2) -> bool {
    let (off, width) = (line.perp_dot(centre), line.abs().element_sum());
    2 * off.abs() < width || 2 * off.abs() == width && off.signum() * line.y.signum() < 0
}
