//! Whether walls stop a straight move.
//!
//! The mover is given a narrow lane, pointed at both ends. It is stopped if walls reach across the
//! lane from one side to the other. So it may graze a wall's end that juts a little into its way,
//! while anything that encloses one end of the move must cross the whole lane, and so stops it.

use glam::{DVec2, dvec2};

use super::cell::Barrier;
use crate::Segment;

/// Half the lane's width, in squares. Walls that come this close to each other leave no gap.
pub const GRAZE: f64 = 0.05;
/// A point this close to a wall is on it.
const ON_WALL: f64 = 2e-6;

/// The part of a wall within the lane.
struct Part {
    /// How far along the lane it starts and ends.
    along: [f64; 2],
    /// Whether it reaches the lane's left and right sides.
    reaches: [bool; 2],
    faces_mover: bool,
}

pub(super) fn is_stopped(step: Segment, near: &[Barrier]) -> bool {
    let Some(ahead) = (step.to - step.from).try_normalize() else { return false };
    let length = step.length();
    let mut parts = Vec::new();
    for wall in near.iter().filter(|wall| wall.blocks.movement) {
        let in_lane =
            wall.segment.map(|end| dvec2((end - step.from).dot(ahead), ahead.perp_dot(end - step.from)));
        let faces_mover = !wall.blocks.one_way || in_lane.to.y > in_lane.from.y;
        if faces_mover && wall.segment.distance(step.to) <= ON_WALL {
            return true;
        }
        // A token that was put on a wall, or had a door shut on it, may step off on either side.
        if wall.segment.distance(step.from) > ON_WALL {
            parts.extend(clip(in_lane, length).map(|(along, reaches)| Part { along, reaches, faces_mover }));
        }
    }
    parts.sort_by(|a, b| a.along[0].total_cmp(&b.along[0]));
    parts.dedup_by(|next, kept| {
        let joins = next.along[0] <= kept.along[1] + GRAZE;
        if joins {
            kept.along[1] = kept.along[1].max(next.along[1]);
            kept.reaches = [0, 1].map(|side| kept.reaches[side] || next.reaches[side]);
            kept.faces_mover |= next.faces_mover;
        }
        joins
    });
    parts.iter().any(|part| part.reaches == [true; 2] && part.faces_mover)
}

/// Cuts a wall to a lane that runs along the x axis from the origin.
fn clip(wall: Segment, length: f64) -> Option<([f64; 2], [bool; 2])> {
    // The ends that are left: how far along the wall each is, and the side of the lane that cut it.
    let (mut start, mut end) = ((0.0, None), (1.0, None));
    for (side, sign) in [(0, -1.0), (1, 1.0)] {
        let rooms = |point: DVec2| [GRAZE, point.x, length - point.x].map(|width| width - sign * point.y);
        for (at_start, at_end) in rooms(wall.from).into_iter().zip(rooms(wall.to)) {
            let share = at_start / (at_start - at_end);
            match (at_start <= 0.0, at_end <= 0.0) {
                (true, true) => return None,
                (true, false) if share >= start.0 => start = (share, Some(side)),
                (false, true) if share <= end.0 => end = (share, Some(side)),
                _ => {}
            }
        }
    }
    let [a, b] = [start.0, end.0].map(|share| wall.from.lerp(wall.to, share).x);
    (start.0 <= end.0)
        .then(|| ([a.min(b), a.max(b)], [0, 1].map(|side| [start.1, end.1].contains(&Some(side)))))
}
