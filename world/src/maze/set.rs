//! A shelf's tiles in every orientation, and those of them that a labyrinth draws from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine2, DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::geomorph::{AUTOMATIC, ENTRANCE, Geomorph, side_of};
use super::query::Query;
use super::{BLOCK, Maze, Trouble};
use crate::{ChunkId, Orientation, Rect, Shelf};

/// Two exits meet if they share this much of their width, in squares.
pub(super) const LEAST_WIDTH: f64 = 0.5;
/// Sets of passages and of ports are bits of a `u64`.
const MOST_PORTS: usize = 64;

/// From the top or the left end of a cell's side, in squares.
pub(super) type Span = [f64; 2];

pub(super) fn meet(a: Span, b: Span) -> bool {
    a[1].min(b[1]) - a[0].max(b[0]) > LEAST_WIDTH - 1e-6
}

/// The narrowest exit that is on a lane.
pub(super) fn on_lane(lane: f64) -> Span {
    [lane - LEAST_WIDTH / 2.0, lane + LEAST_WIDTH / 2.0]
}

/// The part of an exit that is on one side of one cell.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub(super) cell: IVec2,
    pub(super) side: usize,
    pub(super) span: Span,
    /// One bit, which is the same for ports that connect inside.
    pub(super) passage: u64,
}

pub(super) struct Tile {
    pub(super) pack: u32,
    /// On the shelf.
    pub(super) chunk: ChunkId,
    pub(super) geomorph: Geomorph,
    /// The same for tiles of one theme.
    pub(super) kin: usize,
}

/// A tile in one orientation. Those of tile `n` are numbered from `8 * n`.
pub(super) struct Shape {
    pub(super) tile: usize,
    pub(super) orientation: Orientation,
    pub(super) cells: IVec2,
    /// Of its chunk, from the corner of its first cell.
    pub(super) origin: DVec2,
    pub(super) ports: Vec<Port>,
    /// Whether a passage runs straight across it.
    pub(super) is_straight: bool,
}

pub(super) struct Set {
    /// Those that are whole cells, and fit in a block.
    pub(super) tiles: Vec<Tile>,
    pub(super) shapes: Vec<Shape>,
    by_name: FxHashMap<(u32, String), usize>,
    /// The shapes of one cell that may turn up, with their weights; and the larger ones.
    pub(super) small: Vec<(usize, f64)>,
    pub(super) large: Vec<(usize, f64)>,
    /// That of all the small ones.
    pub(super) small_weight: f64,
    pub(super) entrances: Vec<(usize, f64)>,
    /// The names of tiles that pass the query but are of no size that can be used.
    pub(super) misfits: Vec<String>,
}

/// How many cells a tile is each way, if it is whole cells.
fn cells_of(tile: &Geomorph, side: f64) -> Option<IVec2> {
    let cells = tile.bounds.size() / side;
    let is_whole = (cells - cells.round()).abs().max_element() < 1e-6 && cells.min_element() > 0.5;
    (is_whole && cells.max_element() < f64::from(BLOCK) - 0.5).then(|| cells.round().as_ivec2())
}

impl Shape {
    fn new(tile: usize, geomorph: &Geomorph, orientation: Orientation, side: f64) -> Self {
        let turn = DAffine2::from_mat2(orientation.matrix());
        let turned = geomorph.bounds.transformed(&turn);
        let (cells, mut ports) = ((turned.size() / side).round().as_ivec2(), Vec::new());
        for way in geomorph.ways.iter().filter(|way| way.passage < MOST_PORTS) {
            let span = way.span.map(|end| turn.transform_point2(end) - turned.min).bounds();
            let facing = side_of(Rect::new(DVec2::ZERO, turned.size()), span.centre());
            let axis = facing % 2;
            for step in 0..cells[axis] {
                let mut cell = (span.centre() / side).as_ivec2().min(cells - 1);
                cell[axis] = step;
                let part =
                    [span.min, span.max].map(|end| (end[axis] - f64::from(step) * side).clamp(0.0, side));
                ports.extend(meet(part, part).then_some(Port {
                    cell,
                    side: facing,
                    span: part,
                    passage: 1 << way.passage,
                }));
            }
        }
        ports.truncate(MOST_PORTS);
        let runs_on =
            |a: &Port, b: &Port| a.side + 2 == b.side && a.passage == b.passage && meet(a.span, b.span);
        let is_straight = ports.iter().any(|a| ports.iter().any(|b| runs_on(a, b)));
        Self { tile, orientation, cells, origin: -turned.min, ports, is_straight }
    }
}

/// The chunks of the packs that a labyrinth draws from that pass its query, each with its pack's slot.
pub(super) fn chosen(shelf: &Shelf, maze: &Maze) -> Result<Vec<(u32, Geomorph)>, Trouble> {
    let query = Query::parse(&maze.tags)
        .map_err(|cause| Trouble::Rules(format!("the tag query cannot be read: {cause}")))?;
    let in_use = (0..).zip(shelf.packs()).filter(|(slot, _)| maze.packs.contains(slot));
    let packs: Vec<(u32, Arc<[Geomorph]>)> =
        in_use.map(|(slot, pack)| Ok((slot, pack.geomorphs()?))).collect::<Result<_, Trouble>>()?;
    let all = || packs.iter().flat_map(|(slot, tiles)| tiles.iter().map(move |tile| (*slot, tile)));
    let tags: BTreeSet<&str> = all().flat_map(|(_, tile)| &tile.tags).map(String::as_str).collect();
    if let Some(unknown) =
        query.tags().into_iter().find(|tag| !tags.contains(tag) && !AUTOMATIC.contains(tag))
    {
        let known = tags.into_iter().take(40).collect::<Vec<_>>().join(", ");
        let known =
            if known.is_empty() { "they have no tags".to_owned() } else { format!("their tags are {known}") };
        return Err(Trouble::Rules(format!("no tile has the tag {unknown:.80?}; {known}")));
    }
    Ok(all().filter(|(_, tile)| query.passes(&tile.tags)).map(|(slot, tile)| (slot, tile.clone())).collect())
}

/// The side that most of the square tiles have, not counting corner pieces.
pub(super) fn commonest_side(tiles: &[(u32, Geomorph)]) -> Option<u32> {
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    for (_, tile) in tiles.iter().filter(|(_, tile)| !tile.is_set_aside() && !tile.has_tag("corner")) {
        let side = tile.bounds.size().x.round();
        if cells_of(tile, side) == Some(IVec2::ONE) && side >= 2.0 && !tile.ways.is_empty() {
            *counts.entry(side as u32).or_default() += 1;
        }
    }
    counts.into_iter().max_by_key(|&(side, count)| (count, side)).map(|(side, _)| side)
}

impl Set {
    pub(super) fn new(shelf: &Shelf, chosen: &[(u32, Geomorph)], side: f64) -> Result<Self, Trouble> {
        let (tiles, shapes, by_name, small, large, entrances, misfits) = Default::default();
        let mut set = Self { tiles, shapes, by_name, small, large, small_weight: 0.0, entrances, misfits };
        for (slot, pack) in (0..).zip(shelf.packs()) {
            for geomorph in pack.geomorphs()?.iter().filter(|tile| cells_of(tile, side).is_some()) {
                let (number, Some(chunk)) = (set.tiles.len(), shelf.number(slot, geomorph.chunk)) else {
                    continue;
                };
                set.shapes.extend(Orientation::ALL.map(|way| Shape::new(number, geomorph, way, side)));
                set.by_name.insert((slot, geomorph.name.clone()), number);
                set.tiles.push(Tile { pack: slot, chunk, geomorph: geomorph.clone(), kin: 0 });
            }
        }
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        let filling = || chosen.iter().filter(|(_, tile)| !tile.is_set_aside());
        filling().flat_map(|(_, tile)| tile.themes()).for_each(|tag| *counts.entry(tag).or_default() += 1);
        let everyone = filling().count();
        counts.retain(|_, count| *count < everyone);
        for (slot, geomorph) in chosen {
            let Some(number) = set.tile_named(*slot, &geomorph.name) else {
                let is_for_the_rim = geomorph.has_tag("edge") || geomorph.has_tag("corner");
                set.misfits
                    .extend((!geomorph.is_set_aside() && !is_for_the_rim).then(|| geomorph.name.clone()));
                continue;
            };
            let themes = counts.iter().enumerate().filter(|(_, (tag, _))| geomorph.has_tag(tag));
            set.tiles[number].kin =
                themes.max_by_key(|(_, (_, count))| **count).map_or(0, |(kin, _)| kin + 1);
            let weight = geomorph.weight / geomorph.orientations.len() as f64;
            let shapes: Vec<_> = set.shapes_of(number).map(|shape| (shape, weight)).collect();
            match set.shapes[8 * number].cells {
                _ if geomorph.has_tag(ENTRANCE) => set.entrances.push((8 * number, geomorph.weight)),
                _ if geomorph.is_set_aside() || weight == 0.0 => {}
                IVec2::ONE => set.small.extend(shapes),
                _ => set.large.extend(shapes),
            }
        }
        set.small_weight = set.small.iter().map(|&(_, weight)| weight).sum();
        Ok(set)
    }

    pub(super) fn tile_named(&self, pack: u32, name: &str) -> Option<usize> {
        self.by_name.get(&(pack, name.to_owned())).copied()
    }

    /// The shapes that a tile allows.
    pub(super) fn shapes_of(&self, tile: usize) -> impl Iterator<Item = usize> {
        self.tiles[tile].geomorph.orientations.iter().map(move |&way| 8 * tile + way as usize)
    }

    /// The places along a side where exits most often meet, best first. Axis 0 is the top and the bottom.
    pub(super) fn lanes(&self, axis: usize, side: f64) -> Vec<(f64, usize)> {
        let count = |lane: f64, facing: usize| {
            let serves = |port: &Port| port.side == facing && meet(port.span, on_lane(lane));
            self.small.iter().filter(|&&(shape, _)| self.shapes[shape].ports.iter().any(serves)).count()
        };
        let lanes = (1..4 * side as u32).map(|quarter| f64::from(quarter) / 4.0);
        let mut lanes: Vec<_> =
            lanes.map(|lane| (lane, count(lane, axis).min(count(lane, axis + 2)))).collect();
        // A lane through the middles of squares can be walked on the grid.
        lanes.sort_by_key(|&(lane, count)| (std::cmp::Reverse(count), lane.fract() != 0.5));
        lanes.retain(|&(_, count)| count > 0);
        lanes
    }

    /// The tiles that may turn up but have no exit that meets those on the lanes.
    pub(super) fn strangers(&self, lanes: [[f64; 2]; 2]) -> Vec<String> {
        let ports = |&(shape, _): &(usize, f64)| self.shapes[shape].ports.iter();
        let is_on_lane =
            |port: &Port| lanes[port.side % 2].iter().any(|&lane| meet(port.span, on_lane(lane)));
        let mut spans: Vec<Span> = self
            .small
            .iter()
            .filter(|shape| ports(shape).any(is_on_lane))
            .flat_map(ports)
            .map(|p| p.span)
            .collect();
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        spans.dedup();
        let all = [&self.small[..], &self.large].concat();
        let joins =
            |shape: &(usize, f64)| ports(shape).any(|port| spans.iter().any(|&span| meet(span, port.span)));
        let apart = all.chunk_by(|a, b| a.0 / 8 == b.0 / 8).filter(|shapes| !shapes.iter().any(joins));
        apart.map(|shapes| self.tiles[shapes[0].0 / 8].geomorph.name.clone()).collect()
    }
}
