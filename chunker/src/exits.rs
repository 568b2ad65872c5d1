//! Finds the passable stretches of a chunk's side.

use farscroll_world::{Rect, Segment};

/// A wall this close to a side, in squares, closes it. Drawn walls seldom lie exactly on a line.
const REACH: f64 = 0.1;
/// Nothing walks through a gap narrower than this, in squares.
pub(crate) const NARROWEST: f64 = 0.25;

/// The stretches of a level or upright `side` that no barrier closes or crosses, in rising order.
pub(crate) fn open_stretches(side: Segment, barriers: impl Iterator<Item = Segment>) -> Vec<Segment> {
    let Rect { min, max } = side.bounds();
    let axis = usize::from(min.x == max.x);
    let mut band = side.bounds().grown(REACH);
    (band.min[axis], band.max[axis]) = (min[axis], max[axis]);
    let near = barriers.filter_map(|barrier| band.clip(barrier)).map(Segment::bounds);
    let mut closed: Vec<(f64, f64)> = near.map(|part| (part.min[axis], part.max[axis])).collect();
    closed.sort_by(|a, b| a.0.total_cmp(&b.0));
    closed.push((max[axis], max[axis]));

    let mut open = Vec::new();
    let mut from = min;
    for (start, end) in closed {
        if start - from[axis] >= NARROWEST {
            let mut to = from;
            to[axis] = start;
            open.push(Segment { from, to });
        }
        from[axis] = from[axis].max(end);
    }
    open
}
