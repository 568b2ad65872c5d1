//! Smooths an outline of whole squares. It never moves over the centre of one.

use glam::DVec2;

use crate::{Outline, Segment};

/// Cuts half a square off each corner that is beside a step of one. `lines` are closed rings, one after another.
pub(super) fn bevelled(mut lines: &[Segment]) -> Vec<Segment> {
    let mut all = Vec::new();
    while let Some(last) = lines.iter().position(|line| line.to == lines[0].from) {
        let (ring, rest) = lines.split_at(last + 1);
        let mut points: Vec<DVec2> = Vec::new();
        for (into, out) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let cut = if into.length().min(out.length()) < 1.5 { 0.5 } else { 0.0 };
            points.extend([into.from, out.to].map(|end| into.to + (end - into.to).normalize().round() * cut));
        }
        points.dedup();
        let first = points[0];
        points.pop_if(|last| *last == first);
        let at = |place: usize| points[place % points.len()];
        let turns = (1..=points.len())
            .filter(|&place| (at(place) - at(place - 1)).perp_dot(at(place + 1) - at(place)) != 0.0);
        all.extend(Outline(vec![turns.map(at).collect()]).edges());
        lines = rest;
    }
    all
}
