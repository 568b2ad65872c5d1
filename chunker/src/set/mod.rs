//! Inputs that are each one chunk, as geomorphs are: their exits, tags and corrections.

mod folder;
mod ink;
mod notes;
mod painted;
mod pattern;
mod picture;
mod rock;

use farscroll_world::{Chunk, ChunkId, Door, DoorKind, Exit, Geomorph, LocalId, Segment, Wall};
use glam::DVec2;

pub(crate) use folder::{Entry, files_under, gather, sort_out};
pub(crate) use painted::paint;
pub use pattern::Pattern;
pub(crate) use picture::{Traced, trace};

use crate::Cause;
use crate::error::refuse;
use notes::Notes;

/// A map with a longer side than this, in squares, is not taken for a geomorph.
pub(crate) const LONGEST_SIDE: f64 = 60.0;

fn exits(spans: impl IntoIterator<Item = Segment>) -> Vec<Exit> {
    spans.into_iter().map(|Segment { from, to }| Exit { from, to, leads_to: None }).collect()
}

fn correct(chunk: &mut Chunk, notes: &Notes) -> Result<(), Cause> {
    for &point in &notes.not_doors {
        let distance = |door: &Door| door.segment().distance(point);
        match chunk.doors.iter().map(distance).min_by(f64::total_cmp).filter(|&nearest| nearest <= 1.0) {
            Some(nearest) => chunk.doors.retain(|door| distance(door) > nearest),
            None => {
                refuse!("`not_doors` names {},{}, but no door is within a square of that", point.x, point.y)
            }
        }
    }
    let used = chunk.walls.iter().map(|wall| wall.id).chain(chunk.doors.iter().map(|door| door.id));
    let last = used.chain(chunk.lights.iter().map(|light| light.id)).max();
    let mut ids = (last.map_or(0, |id| id.0 + 1)..).map(LocalId);
    let wall = |(&(from, to), id): (&(DVec2, DVec2), LocalId)| Wall {
        id,
        from,
        to,
        copy: false,
        blocks: Default::default(),
    };
    chunk.walls.extend(notes.walls.iter().zip(&mut ids).map(wall));
    for (ends, kind) in [(&notes.doors, DoorKind::Door), (&notes.secret_doors, DoorKind::Secret)] {
        chunk.doors.extend(ends.iter().zip(&mut ids).map(|(&(from, to), id)| Door {
            id,
            kind,
            ..Door::new(from, to)
        }));
    }
    Ok(())
}

/// Gives a whole input's chunk its exits, its corrections and its tags. Returns whether it is a geomorph.
pub(crate) fn finish(chunk: &mut Chunk, entry: &Entry, traced: Option<&Traced>) -> Result<bool, Cause> {
    let (notes, bounds) = (&entry.notes, chunk.outline.bounds());
    correct(chunk, notes)?;
    let is_small = bounds.size().max_element() <= LONGEST_SIDE;
    match (traced, &notes.exits) {
        (Some(traced), _) => chunk.exits = exits(traced.exits.iter().copied()),
        _ if chunk.cells.is_some() => {}
        (None, Some(pattern)) => chunk.exits = exits(pattern.spans(bounds)?),
        (None, None) if is_small => rock::drop_exits_into_rock(chunk),
        (None, None) => {}
    }
    let is_whole = (bounds.size() - bounds.size().round()).abs().max_element() < 1e-6;
    let is_geomorph =
        is_small && is_whole && (!chunk.walls.is_empty() || traced.is_some() || notes.exits.is_some());
    let piece = traced.and_then(Traced::piece);
    // A tall edge piece is a view from the side.
    let stands_upright = piece == Some("edge") && bounds.size().y > bounds.size().x;
    chunk.weight = notes.weight.unwrap_or(chunk.weight);
    chunk.turns = notes.turns.unwrap_or(chunk.turns && !stands_upright);
    chunk.mirrors = notes.mirrors.unwrap_or(chunk.mirrors);
    let shape = is_geomorph.then(|| Geomorph::of(ChunkId(0), chunk).shape_tags());
    let untraced = traced.filter(|traced| traced.failure.is_some()).map(|_| "untraced");
    let automatic = shape.into_iter().flatten().chain(piece).chain(untraced);
    chunk.tags.retain(|tag| tag != "door" || notes.not_doors.is_empty());
    chunk.tags.extend(notes.tags.iter().cloned().chain(automatic.map(str::to_owned)));
    crate::cut::settle_tags(chunk);
    Ok(is_geomorph)
}
