//! The GM's changes to single tiles.

use glam::DVec2;

use super::layout::{Border, Laid, Layout, cells};
use super::{BlockAt, Dice, Labyrinth, MazeBlock, MazeTile, Trouble};
use crate::{Orientation, Rect};

pub enum Edit<'a> {
    /// Any other tile that suits. Each number rolls differently.
    Reroll(u32),
    /// To the tile of this name, from the pack in this slot.
    Swap(u32, &'a str),
    Turn,
    Mirror,
}

/// What an edit must leave as it is.
pub struct Holds<'a> {
    pub is_seen: &'a dyn Fn(Rect) -> bool,
    /// The tokens and the ends of portals, each with what to call it.
    pub occupants: &'a [(String, DVec2)],
}

/// Whether a tile is still there, with all of it that could be reached.
fn survives(was: &Laid, after: &Layout) -> bool {
    let now = after.owner(was.at).map(|owner| after.tiles[owner]);
    now.is_some_and(|now| (now.shape, now.at) == (was.shape, was.at) && was.reached & !now.reached == 0)
}

impl Labyrinth {
    /// Fails unless a block may go back to being `tiles`, as it was before or after an edit. Of the tiles
    /// that have been seen since, only the one that was edited may change.
    pub fn check_return(&self, at: BlockAt, tiles: &[MazeTile], holds: &Holds) -> Result<(), Trouble> {
        let mut after = Layout::of(&self.proof.set, tiles.iter().filter_map(|tile| self.restore(tile)));
        after.connect(&self.proof.set, &Border::of(&self.maze, at));
        let (before, bounds) = (&self.solved(at)?.layout, |tile: &Laid| self.placed(at, tile).bounds);
        let has = |layout: &Layout, tile: &Laid| {
            layout.tiles.iter().any(|own| (own.shape, own.at) == (tile.shape, tile.at))
        };
        let edited: Vec<Rect> =
            after.tiles.iter().filter(|tile| tile.pinned && !has(before, tile)).map(bounds).collect();
        for tile in before.tiles.iter().filter(|tile| !survives(tile, &after)) {
            let is_edited = tile.pinned || edited.iter().any(|new| new.overlap(bounds(tile)).is_some());
            if let Some((name, _)) = holds.occupants.iter().find(|(_, place)| bounds(tile).contains(*place)) {
                return Err(Trouble::Rules(format!(
                    "{name} would be left in rock or shut in; move that first"
                )));
            } else if !is_edited && !has(&after, tile) && (holds.is_seen)(bounds(tile)) {
                return Err(Trouble::Rules(
                    "tiles round it changed too, and have been seen since".to_owned(),
                ));
            }
        }
        Ok(())
    }

    /// The block with the tile under `point` changed, and pinned. Exits that no longer meet are closed
    /// off. Only if that would cut the way do tiles that nobody has seen change too.
    pub fn edit(&self, point: DVec2, edit: &Edit, holds: &Holds) -> Result<MazeBlock, Trouble> {
        let refuse = |cause: String| Err(Trouble::Rules(cause));
        let (set, (at, cell)) = (&self.proof.set, BlockAt::holding(self.cell_at(point)));
        let before = &self.solved(at)?.layout;
        let old = before.tiles[before.owner(cell).unwrap_or(0)];
        let bounds = |tile: &Laid| self.placed(at, tile).bounds;
        let occupant = |tile: &Laid| holds.occupants.iter().find(|(_, place)| bounds(tile).contains(*place));
        if let Some((name, _)) = occupant(&old) {
            return refuse(format!("{name} is on that tile; move that off it first"));
        }
        let (old_tile, old_way) = (old.shape / 8, set.shapes[old.shape].orientation);
        let reoriented =
            |way: Orientation| set.shapes_of(old_tile).filter(|&shape| shape % 8 == way as usize).collect();
        let shapes: Vec<usize> = match *edit {
            Edit::Reroll(_) => Vec::new(),
            Edit::Turn => reoriented(old_way.turned()),
            Edit::Mirror => reoriented(old_way.mirrored()),
            Edit::Swap(pack, name) => match set.tile_named(pack, name) {
                Some(tile) => set.shapes_of(tile).collect(),
                None => {
                    let side = self.maze.cell;
                    return refuse(format!(
                        "{name} is not 1 to 3 whole cells of {side} squares each way; make it an encounter, or lead to it by a portal"
                    ));
                }
            },
        };
        let roll = if let Edit::Reroll(roll) = *edit { Some(roll) } else { None };
        if shapes.is_empty() && roll.is_none() {
            return refuse(format!("{} may not be turned that way", set.tiles[old_tile].geomorph.name));
        }
        let mut solver =
            self.solver(at, Dice::new(self.maze.seed, &[at.0, at.1, roll.unwrap_or(0).into(), 3]));
        solver.banned = roll.map(|_| old_tile);
        let is_loose =
            |tile: &Laid| !tile.pinned && occupant(tile).is_none() && !(holds.is_seen)(bounds(tile));
        let strands_nobody = |after: &Layout| {
            before.tiles.iter().all(|tile| occupant(tile).is_none() || survives(tile, after))
        };
        let anywhere = shapes.iter().flat_map(|&shape| cells().map(move |first| Laid::new(shape, first)));
        let places =
            anywhere.filter(|new| new.cells(set).any(|c| c == cell) && Layout::default().has_room(set, *new));
        let places: Vec<Option<Laid>> = places.map(Some).chain(roll.map(|_| None)).collect();
        let mut has_room = false;
        for (radius, must_join) in [(0, true), (1, true), (3, true), (0, false)] {
            let mut outcomes = Vec::new();
            for &new in &places {
                let is_under =
                    |tile: &Laid| new.is_some_and(|new| bounds(&new).overlap(bounds(tile)).is_some());
                let others = before.tiles.iter().filter(|&tile| *tile != old);
                if others.clone().any(|tile| is_under(tile) && !is_loose(tile)) {
                    continue;
                }
                has_room = true;
                let gives_way = |tile: &Laid| {
                    is_under(tile) || is_loose(tile) && tile.at.chebyshev_distance(cell) <= radius
                };
                let kept = Layout::of(set, others.filter(|tile| !gives_way(tile)).copied().chain(new));
                let is_joined =
                    |after: &Layout| after.owner(cell).is_some_and(|new| after.tiles[new].reached != 0);
                let solved =
                    solver.solve(&kept, |after| strands_nobody(after) && (!must_join || is_joined(after)));
                outcomes.extend(solved.map(|after| (solver.faults(&after), after)));
            }
            if let Some((_, mut after)) = outcomes.into_iter().min_by_key(|&(faults, _)| faults) {
                after.owner(cell).into_iter().for_each(|new| after.tiles[new].pinned = true);
                return Ok(self.to_save(&after));
            }
        }
        refuse(
            match has_room {
                true => {
                    "that would cut the only way through, and the tiles round it are seen, pinned or stood on"
                }
                false => {
                    "there is no room for it there: it would cover a tile that is seen, pinned or stood on"
                }
            }
            .to_owned(),
        )
    }
}
