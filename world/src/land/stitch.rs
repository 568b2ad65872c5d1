//! Fitting chunks together, exit to exit.

use std::sync::Arc;

use glam::DVec2;

use crate::{Chunk, Orientation, Outline, Placed, Placement, Rect, Segment, tidy};

/// Ground is told from no ground this far from an edge, in squares.
const PROBE: f64 = 1e-3;
/// Exits join if they share this much of their width.
const LEAST_JOIN: f64 = 0.25;
/// The places that are checked for overlap, best first.
const MOST_TRIED: usize = 200;

/// Where a chunk can go.
#[derive(Clone, Debug)]
pub struct Fit {
    pub at: DVec2,
    pub orientation: Orientation,
    /// The stretches where its exits meet others.
    pub joins: Vec<Segment>,
}

/// How far along `edge` another segment starts and ends, if it lies on that line.
fn along(edge: Segment, other: Segment) -> Option<[f64; 2]> {
    let way = (edge.to - edge.from).try_normalize()?;
    let [a, b] = [other.from, other.to].map(|end| end - edge.from);
    (way.perp_dot(a).abs().max(way.perp_dot(b).abs()) < PROBE)
        .then(|| [way.dot(a).min(way.dot(b)), way.dot(a).max(way.dot(b))])
}

fn stretch(edge: Segment, ends: [f64; 2]) -> Segment {
    let [from, to] = ends.map(|end| tidy(edge.from + (edge.to - edge.from).normalize_or_zero() * end));
    Segment { from, to }
}

/// What is left of `edge` without the gaps that lie along it.
pub fn without(edge: Segment, gaps: impl Iterator<Item = Segment>) -> Vec<Segment> {
    let mut gaps: Vec<[f64; 2]> = gaps.filter_map(|gap| along(edge, gap)).collect();
    gaps.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut left, mut reached) = (Vec::new(), 0.0);
    for [start, end] in gaps.into_iter().chain([[edge.length(); 2]]) {
        let start = start.min(edge.length());
        left.extend((start - reached > PROBE).then(|| stretch(edge, [reached, start])));
        reached = end.max(reached);
    }
    left
}

/// The edges of some outlines, cut wherever they meet. Each piece comes with how many of the
/// outlines hold the ground on its two sides.
fn pieces(outlines: &[Outline]) -> impl Iterator<Item = (Segment, [usize; 2])> {
    let edges = || outlines.iter().flat_map(Outline::edges).filter(|edge| edge.length() > PROBE);
    edges().flat_map(move |edge| {
        let (way, mut cuts) = ((edge.to - edge.from).normalize(), vec![0.0, edge.length()]);
        for other in edges().filter(|other| other.bounds().grown(PROBE).touches(edge.bounds())) {
            let [a, b] = [other.from, other.to].map(|end| way.perp_dot(end - edge.from));
            let crossing = (a * b < 0.0).then(|| other.from.lerp(other.to, a / (a - b)));
            let touching =
                [(a, other.from), (b, other.to)].into_iter().filter(|(side, _)| side.abs() < PROBE);
            let meetings = crossing.into_iter().chain(touching.map(|(_, end)| end));
            cuts.extend(meetings.map(|point| way.dot(point - edge.from).clamp(0.0, edge.length())));
        }
        cuts.sort_by(f64::total_cmp);
        let ends: Vec<[f64; 2]> = cuts.windows(2).map(|ends| [ends[0], ends[1]]).collect();
        ends.into_iter().filter(|[from, to]| to - from > PROBE * 1e-3).map(move |ends| {
            let piece = stretch(edge, ends);
            let holders = |side: f64| {
                let probe = piece.middle() + way.perp() * side * PROBE;
                outlines.iter().filter(|outline| outline.contains(probe)).count()
            };
            (piece, [holders(1.0), holders(-1.0)])
        })
    })
}

/// Where the ground of some outlines, taken together, ends.
pub(crate) fn shore(outlines: &[Outline]) -> Vec<Segment> {
    pieces(outlines)
        .filter(|(_, [left, right])| (*left == 0) != (*right == 0))
        .map(|(edge, _)| edge)
        .collect()
}

fn overlap(a: &Outline, b: &Outline) -> bool {
    a.bounds().grown(-PROBE).overlap(b.bounds()).is_some()
        && pieces(&[a.clone(), b.clone()]).any(|(piece, sides)| sides.contains(&2) && piece.length() > PROBE)
}

/// An exit, and the way out through it.
#[derive(Clone, Copy)]
struct Mouth {
    span: Segment,
    outward: DVec2,
    /// A chunk that was cut from a map has exits into its rock too, and those mostly reach a corner.
    is_at_corner: bool,
}

/// A chunk's outline and exits, where a placement puts them.
fn put(chunk: &Chunk, placement: &Placement) -> (Outline, Vec<Mouth>) {
    let (transform, outline) = (placement.world_from_chunk(), chunk.outline.placed(placement));
    let mouth = |exit: &crate::Exit| {
        let span = exit.segment().map(|end| transform.transform_point2(end));
        let side = (span.to - span.from).try_normalize()?.perp();
        Some(Mouth {
            span,
            is_at_corner: outline.points().any(|corner| span.distance(corner) < PROBE),
            outward: if outline.contains(span.middle() + side * PROBE) { -side } else { side },
        })
    };
    let mouths = chunk.exits.iter().filter_map(mouth).collect();
    (outline, mouths)
}

/// The offset that brings `ours` against `theirs`. It keeps to the grid, as near `wanted` as leaves the
/// narrower exit wholly open; if the grid allows no such place, their middles meet.
fn meet(ours: Mouth, theirs: Mouth, wanted: DVec2) -> DVec2 {
    let mut offset = theirs.span.middle() - ours.span.middle();
    // Walls are often drawn a little off the grid's lines, so only an exit's whole squares count.
    let width = |mouth: Mouth| (mouth.span.length() + 0.05).floor().max(mouth.span.length().min(1.0));
    let play = (width(theirs) - width(ours)).abs() / 2.0 + 0.05;
    for axis in (0..2).filter(|&axis| theirs.outward[axis].abs() < 1e-9) {
        let (least, most) = ((offset[axis] - play).ceil(), (offset[axis] + play).floor());
        offset[axis] = if least <= most { wanted[axis].round().clamp(least, most) } else { offset[axis] };
    }
    tidy(offset)
}

/// How far from where it is held a chunk may snap, and the ground that decides where.
pub(crate) fn neighbourhood(chunk: &Chunk, centre: DVec2) -> (f64, Rect) {
    let side = chunk.outline.bounds().size().max_element();
    let reach = (side * 0.6).clamp(3.0, 12.0);
    (reach, Rect::about(centre, side / 2.0 + reach + 1.0))
}

/// The best place for a chunk that is held with its middle at `centre`. The first of the
/// orientations is the one that it is held in. `None` if it would lie on other ground.
pub(crate) fn fit(
    chunk: &Chunk,
    centre: DVec2,
    orientations: &[Orientation],
    snaps: bool,
    near: &[(Placed, Arc<Chunk>)],
) -> Option<Fit> {
    let (ground, mouths): (Vec<Outline>, Vec<Vec<Mouth>>) =
        near.iter().map(|(placed, chunk)| put(chunk, &placed.placement)).unzip();
    let is_free = |mouth: &Mouth| {
        [0.1, 0.5, 0.9].into_iter().any(|share| {
            let beyond = mouth.span.from.lerp(mouth.span.to, share) + mouth.outward * PROBE;
            ground.iter().all(|outline| !outline.contains(beyond))
        })
    };
    let free: Vec<Mouth> = mouths.into_iter().flatten().filter(is_free).collect();
    let (reach, mut places) = (neighbourhood(chunk, centre).0, Vec::new());
    let placement =
        |at: DVec2, orientation: Orientation| Placement { chunk: crate::ChunkId(0), at, orientation };
    for (turns, &orientation) in orientations.iter().enumerate() {
        let (outline, ours) = put(chunk, &placement(DVec2::ZERO, orientation));
        let wanted = centre - outline.bounds().centre();
        let facing = || {
            let pairs = ours.iter().flat_map(|&a| free.iter().map(move |&b| (a, b)));
            pairs.filter(|(a, b)| a.outward.dot(b.outward) < -1.0 + 1e-6)
        };
        let mut offer = |at: DVec2, cost: f64| {
            let shared = |(a, b): (Mouth, Mouth)| {
                let [from, to] = along(b.span, a.span.map(|end| end + at))?;
                let ends = [from.max(0.0), to.min(b.span.length())];
                (ends[1] - ends[0] >= LEAST_JOIN).then(|| stretch(b.span, ends))
            };
            let joins: Vec<Segment> = facing().filter_map(shared).collect();
            // Of places that are about as near, the one with the most joins is meant.
            places.push((cost - reach * 0.15 * joins.len().min(4) as f64, Fit { at, orientation, joins }));
        };
        for (a, b) in facing().filter(|_| snaps) {
            let (at, misfit) = (meet(a, b, wanted), (a.span.length() - b.span.length()).abs().min(3.0));
            let doubts =
                [turns > 0, a.is_at_corner, b.is_at_corner].into_iter().filter(|&doubt| doubt).count();
            if at.distance(wanted) <= reach {
                offer(
                    at,
                    at.distance(wanted) + reach * (0.5 * doubts as f64 + 0.1 * misfit) + turns as f64 * 1e-3,
                );
            }
        }
        if turns == 0 {
            offer(wanted.round(), 9.0 * reach);
        }
    }
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    places.into_iter().take(MOST_TRIED).map(|(_, fit)| fit).find(|fit| {
        let outline = chunk.outline.placed(&placement(fit.at, fit.orientation));
        ground.iter().all(|other| !overlap(&outline, other))
    })
}
