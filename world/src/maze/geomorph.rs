//! What a labyrinth needs to know of a chunk, worked out from its walls.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::error::require;
use crate::{Chunk, ChunkId, Error, Fault, Orientation, Pack, Passages, Rect, Segment, fold_tag, limits};

/// In the order of their numbers.
pub const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];
/// Tags that keep a tile out of the random fill.
pub const ENTRANCE: &str = "entrance";
pub const ENCOUNTER: &str = "encounter";
pub const GOAL: &str = "goal";
/// Tags that follow from a tile's shape and contents, and so name no theme.
pub(super) const AUTOMATIC: [&str; 9] =
    ["dead-end", "corridor", "junction", "split", "edge", "corner", "door", "light", "untraced"];

#[derive(Clone, Debug)]
pub struct Geomorph {
    pub chunk: ChunkId,
    /// No other in its pack has it.
    pub name: String,
    /// Folded.
    pub tags: Vec<String>,
    pub weight: f64,
    pub orientations: Vec<Orientation>,
    pub bounds: Rect,
    /// Empty unless its outline is a rectangle.
    pub ways: Vec<Way>,
}

/// An exit that a player can pass unaided.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub span: Segment,
    pub side: usize,
    /// Ways with the same number connect inside. They count from 0.
    pub passage: usize,
}

/// The side of a rectangle that a point is nearest.
pub fn side_of(bounds: Rect, point: glam::DVec2) -> usize {
    let gaps =
        [point.y - bounds.min.y, bounds.max.x - point.x, bounds.max.y - point.y, point.x - bounds.min.x];
    (0..4).min_by(|&a, &b| gaps[a].abs().total_cmp(&gaps[b].abs())).unwrap_or(0)
}

impl Geomorph {
    pub fn of(id: ChunkId, chunk: &Chunk) -> Self {
        let (bounds, mut labels, mut ways) = (chunk.outline.bounds(), Vec::new(), Vec::new());
        if let Some(passages) = chunk.outline.is_rect().then(|| Passages::of(chunk)).flatten() {
            for (span, label) in chunk.exits.iter().flat_map(|exit| passages.behind(exit.segment())) {
                labels.extend((!labels.contains(&label)).then_some(label));
                let passage = labels.iter().position(|&known| known == label).unwrap_or(0);
                ways.push(Way { span, side: side_of(bounds, span.middle()), passage });
            }
        }
        Self {
            chunk: id,
            name: chunk.name.clone(),
            tags: chunk.tags.iter().map(|tag| fold_tag(tag)).collect(),
            weight: chunk.weight,
            orientations: chunk.orientations(),
            bounds,
            ways,
        }
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    /// Its tags that say what it looks like, and not how it is shaped or used.
    pub fn themes(&self) -> impl Iterator<Item = &str> {
        self.tags
            .iter()
            .map(String::as_str)
            .filter(|tag| !AUTOMATIC.contains(tag) && ![ENTRANCE, ENCOUNTER, GOAL].contains(tag))
    }

    /// Whether it is kept for a purpose, and never turns up by chance.
    pub fn is_set_aside(&self) -> bool {
        [ENTRANCE, ENCOUNTER, GOAL].into_iter().any(|tag| self.has_tag(tag))
    }

    /// For each passage, the sides of its ways.
    pub fn passages(&self) -> Vec<Vec<usize>> {
        let mut sides: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        self.ways.iter().for_each(|way| sides.entry(way.passage).or_default().push(way.side));
        sides.into_values().collect()
    }

    /// The tags that follow from how its exits connect.
    pub fn shape_tags(&self) -> impl Iterator<Item = &'static str> + use<> {
        let passages = self.passages();
        let busiest = passages.iter().map(Vec::len).max();
        let kind = busiest.map(|ways| AUTOMATIC[ways.min(3) - 1]);
        kind.into_iter().chain((passages.len() > 1).then_some("split"))
    }

    /// Its exits as squares counted from 1, such as `top:3,8 left:5-6`.
    pub fn pattern(&self, passage: Option<usize>) -> String {
        let on_side = |(side, name): (usize, &str)| {
            let ways =
                self.ways.iter().filter(|way| way.side == side && passage.is_none_or(|p| p == way.passage));
            let mut squares: Vec<[i64; 2]> = ways
                .map(|way| {
                    let Rect { min, max } = way.span.bounds();
                    let [from, to] = [min, max].map(|end| (end - self.bounds.min)[side % 2].round() as i64);
                    [from + 1, to.max(from + 1)]
                })
                .collect();
            squares.sort_unstable();
            let text =
                |&[from, to]: &[i64; 2]| if from == to { from.to_string() } else { format!("{from}-{to}") };
            let squares: Vec<String> = squares.iter().map(text).collect();
            (!squares.is_empty()).then(|| format!("{name}:{}", squares.join(",")))
        };
        SIDES.into_iter().enumerate().filter_map(on_side).collect::<Vec<_>>().join(" ")
    }
}

impl Pack {
    /// Every chunk, as a labyrinth sees it. They are read once.
    pub fn geomorphs(&self) -> Result<Arc<[Geomorph]>, Error> {
        if let Some(known) = self.geomorphs.get() {
            return Ok(Arc::clone(known));
        }
        let (count, most) = (self.manifest().chunks, limits::GEOMORPHS);
        let check = || -> Result<(), Fault> {
            require!(count <= most, "it has {count} chunks, and a labyrinth takes packs of at most {most}");
            Ok(())
        };
        check().map_err(|fault| fault.in_file(self.name()))?;
        let read = |id: u32| Ok(Geomorph::of(ChunkId(id), &self.chunk(ChunkId(id))?));
        let (mut tiles, mut names): (Vec<Geomorph>, _) =
            ((0..count).into_par_iter().map(read).collect::<Result<_, Error>>()?, FxHashSet::default());
        for tile in &mut tiles {
            while !names.insert(tile.name.clone()) {
                tile.name = format!("{} ({})", tile.name, tile.chunk.0);
            }
        }
        Ok(Arc::clone(self.geomorphs.get_or_init(|| tiles.into())))
    }
}
