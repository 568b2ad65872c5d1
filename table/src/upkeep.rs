//! What play does to a labyrinth: ground is saved as it is seen, pinned as it is edited, and in a
//! shifting one forgotten as it is left.

use std::collections::BTreeSet;
use std::sync::Arc;

use farscroll_world::{BlockAt, DoorState, Fixture, Labyrinth, Land, Mask, MazeBlock, Rect, Site};
use glam::DVec2;

use crate::act::Act;
use crate::error::Result;
use crate::fog::{FogEdit, Layer};
use crate::game::Record;
use crate::history::Change;
use crate::{MapId, Overlay, Portal, Shape, Table, Token, limits};

/// In a shifting labyrinth, ground within so many cells of a token stays.
const NEAR: f64 = 1.5;
/// So does ground this many squares from what it sees, whose lights may shine into view.
const GLOW: f64 = 8.0;

/// A land that is a labyrinth.
pub(crate) struct Endless(Arc<Land>);

impl std::ops::Deref for Endless {
    type Target = Labyrinth;

    fn deref(&self) -> &Labyrinth {
        self.0.labyrinth().expect("only a labyrinth's land is put in one")
    }
}

impl Table {
    pub(crate) fn labyrinth(&mut self, map: MapId) -> Result<Option<Endless>> {
        let is_one = self.game.maps.get(&map).is_some_and(|board| board.maze.is_some());
        is_one.then(|| Ok(Endless(Arc::clone(self.scenery(map)?.land())))).transpose()
    }

    /// Saves the blocks in and next to an area, so that no change of settings alters it.
    pub(crate) fn keep(&mut self, map: MapId, area: Rect) -> Result<()> {
        let Some(labyrinth) = self.labyrinth(map)? else { return Ok(()) };
        for at in labyrinth.blocks_within(area.grown(1.0)) {
            if !labyrinth.is_saved(at)? {
                self.put(Record::Block((map, at), Some(labyrinth.block(at)?)))?;
            }
        }
        Ok(())
    }

    /// Makes everyone forget an area.
    pub(crate) fn wipe_fog(&mut self, map: MapId, area: Rect) -> Result<Vec<FogEdit>> {
        let (keepers, mut edits) = (self.game.players.keys().copied().map(Some).chain([None]), Vec::new());
        let area = Mask::of_rect(area);
        for layer in keepers.flat_map(|keeper| [Layer::explored(keeper), Layer::revealed(keeper)]) {
            for (key, dots) in area.blocks() {
                edits.extend(self.fog.edit(&self.store, (map, layer, key), dots, false)?);
            }
        }
        self.note_change();
        Ok(edits)
    }

    /// The records that take back all that was done to the doors and lights of some sites.
    pub(crate) fn clearing(&self, map: MapId, sites: &[Site]) -> Result<Vec<Record>> {
        let mut keys: Vec<_> = self.game.fixtures.keys().copied().filter(|key| key.0 == map).collect();
        for block in sites.iter().filter_map(|&site| BlockAt::of(site)).collect::<BTreeSet<_>>() {
            let doors = self.store.records_of(map, block)?.into_iter();
            keys.extend(
                doors.filter_map(|door| if let Record::Fixture(key, _) = door { Some(key) } else { None }),
            );
        }
        keys.retain(|(_, id)| id.placement.is_some_and(|site| sites.contains(&site)));
        Ok(keys.into_iter().map(|key| Record::Fixture(key, None)).collect())
    }

    /// The tokens on a map and the places where portals put others, each with what to call it.
    pub(crate) fn occupants(&self, map: MapId) -> Vec<(String, DVec2)> {
        let ends = self
            .game
            .portals
            .values()
            .flat_map(|portal| [(portal.map, Some(portal.at)), (portal.to_map, portal.to)]);
        let ends = ends
            .filter_map(|(on, at)| at.filter(|_| on == map))
            .map(|at| (format!("the portal at {}", crate::point_text(at)), at));
        self.game.tokens_on(map).map(|(_, token)| (token.name.clone(), token.at)).chain(ends).collect()
    }

    fn in_sight_of(&mut self, token: &Token) -> Result<Rect> {
        Ok(self.scenery(token.map)?.sight(token.at, token.sight)?.bounds().grown(GLOW))
    }
}

fn near(token: &Token, labyrinth: &Labyrinth) -> Rect {
    let margin = if labyrinth.maze().shifting { NEAR * labyrinth.cell_side() } else { 0.0 };
    Rect::about(token.at, token.size / 2.0 + margin)
}

/// Where a change is the GM's own work on the ground.
fn edited(change: &Change) -> Option<(MapId, DVec2)> {
    match (&change.before, &change.after) {
        (Record::Fixture(_, Some(Fixture::Door(old))), Record::Fixture(_, Some(Fixture::Door(new))))
            if old.kind == new.kind && new.state != DoorState::Locked =>
        {
            None
        }
        (_, Record::Fixture((map, _), Some(fixture))) => Some((*map, fixture.bounds().centre())),
        (
            _,
            Record::Overlay(
                _,
                Some(Overlay {
                    shape: Shape::Circle { .. } | Shape::Cone { .. } | Shape::Line { .. }, ..
                }),
            ),
        ) => None,
        (
            _,
            Record::Overlay(_, Some(Overlay { map, at, .. }))
            | Record::Portal(_, Some(Portal { map, at, .. })),
        ) => Some((*map, *at)),
        _ => None,
    }
}

pub(crate) fn set_pinned(act: &mut Act, map: MapId, point: DVec2, pinned: bool) -> Result<()> {
    let Some(labyrinth) = act.table.labyrinth(map)? else { return Ok(()) };
    let ((tile, number), at) = (labyrinth.tile_at(point)?, labyrinth.block_at(point));
    act.table.keep(map, tile.bounds)?;
    let mut block = labyrinth.block(at)?;
    block.0[number].pinned = pinned;
    act.put(Record::Block((map, at), Some(block)))
}

/// Nobody remembers ground that has been changed.
pub(crate) fn note_relaid(act: &mut Act, map: MapId, area: Rect) -> Result<()> {
    if area.size().max_element() <= limits::FOG_SIDE {
        act.step.fog.extend(act.table.wipe_fog(map, area)?);
        act.step.relaid.push((map, [area.min, area.max]));
    }
    Ok(())
}

/// Puts a block in the place of the saved one. The tiles that differ lose their fog, and their doors
/// and lights start afresh. Returns the middle of each.
pub(crate) fn replace_block(act: &mut Act, map: MapId, at: BlockAt, new: MazeBlock) -> Result<Vec<DVec2>> {
    let Record::Block(_, old) = act.table.current(&Record::Block((map, at), None))? else {
        return Ok(Vec::new());
    };
    let (old, Some(labyrinth)) = (old.unwrap_or(MazeBlock(Vec::new())), act.table.labyrinth(map)?) else {
        return Ok(Vec::new());
    };
    let sites = |of: &MazeBlock, beside: &MazeBlock| -> Vec<Site> {
        let gone = of.0.iter().filter(|tile| beside.0.iter().all(|other| !other.is_same(tile)));
        gone.map(|tile| at.site_of(tile)).collect()
    };
    let (gone, come) = (sites(&old, &new), sites(&new, &old));
    let records = act.table.clearing(map, &gone)?.into_iter().chain([Record::Block((map, at), Some(new))]);
    records.into_iter().try_for_each(|record| act.put(record))?;
    let mut middles = Vec::new();
    for tile in labyrinth.within(labyrinth.area_of(at))?.into_iter().filter(|tile| come.contains(&tile.site))
    {
        note_relaid(act, map, tile.bounds)?;
        middles.push(tile.bounds.centre());
    }
    Ok(middles)
}

/// Saves the ground that a command's changes stand on.
pub(crate) fn settle(act: &mut Act, changes: &[Change]) -> Result<()> {
    for change in changes {
        match &change.after {
            Record::Token(_, Some(token)) => {
                let Some(labyrinth) = act.table.labyrinth(token.map)? else { continue };
                act.table.keep(token.map, near(token, &labyrinth))?;
                if labyrinth.maze().shifting {
                    let area = act.table.in_sight_of(token)?;
                    act.table.keep(token.map, area)?;
                }
            }
            Record::Fixture((map, _), Some(fixture)) => {
                act.table.keep(*map, Rect::about(fixture.bounds().centre(), 1.0))?
            }
            _ => {}
        }
        if let Some((map, point)) = edited(change).filter(|_| act.is_gm() && act.can_be_undone) {
            set_pinned(act, map, point, true)?;
        }
    }
    Ok(())
}

/// In each shifting labyrinth where a token has moved, forgets the blocks that nothing holds. Returns
/// whether there were any.
pub(crate) fn shift(act: &mut Act, changes: &[Change]) -> Result<bool> {
    let left = |change: &Change| match (&change.before, &change.after) {
        (Record::Token(_, Some(old)), Record::Token(_, new)) => {
            new.as_ref().is_none_or(|new| (new.map, new.at) != (old.map, old.at)).then_some(old.map)
        }
        _ => None,
    };
    let mut has_shifted = false;
    for map in changes.iter().filter_map(left).collect::<BTreeSet<_>>() {
        if !act.game().maps.get(&map).and_then(|board| board.maze.as_ref()).is_some_and(|maze| maze.shifting)
        {
            continue;
        }
        let Some(labyrinth) = act.table.labyrinth(map)? else { continue };
        for at in act.table.store.blocks(map, true)? {
            if !is_held(act, map, &labyrinth, labyrinth.area_of(at).grown(1.0))? {
                forget(act.table, map, &labyrinth, at)?;
                has_shifted = true;
            }
        }
    }
    Ok(has_shifted)
}

fn is_held(act: &mut Act, map: MapId, labyrinth: &Labyrinth, area: Rect) -> Result<bool> {
    // The window is still showing these walks.
    let walks = act.step.walks.iter().filter(|walk| walk.map == Some(map));
    let is_walked = walks
        .flat_map(|walk| &walk.path)
        .any(|&at| Rect::about(at, NEAR * labyrinth.cell_side()).touches(area));
    if is_walked || act.game().tokens_on(map).any(|(_, token)| near(token, labyrinth).touches(area)) {
        return Ok(true);
    }
    let in_range = act
        .game()
        .tokens_on(map)
        .filter(|(_, token)| Rect::about(token.at, token.sight + GLOW).touches(area));
    for token in in_range.map(|(_, token)| token.clone()).collect::<Vec<_>>() {
        if act.table.in_sight_of(&token)?.touches(area) {
            return Ok(true);
        }
    }
    for at in labyrinth.blocks_within(area) {
        if labyrinth.is_saved(at)? && labyrinth.pins(at)?.iter().any(|tile| tile.touches(area)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn forget(table: &mut Table, map: MapId, labyrinth: &Labyrinth, at: BlockAt) -> Result<()> {
    // Blocks far off shift along with this one, unless they are saved.
    for area in table.game.tokens_on(map).map(|(_, token)| near(token, labyrinth)).collect::<Vec<_>>() {
        table.keep(map, area)?;
    }
    let MazeBlock(mut tiles) = labyrinth.block(at)?;
    let entrance: Vec<_> = tiles.extract_if(.., |tile| at.site_of(tile) == Site::Cell(0, 0)).collect();
    let mut shifts = table.game.shifts.get(&map).cloned().unwrap_or_default();
    shifts.shift(at);
    let mut records = table.clearing(map, &tiles.iter().map(|tile| at.site_of(tile)).collect::<Vec<_>>())?;
    records.push(Record::Block((map, at), (!entrance.is_empty()).then_some(MazeBlock(entrance))));
    records
        .into_iter()
        .chain([Record::Shifts(map, Some(shifts))])
        .try_for_each(|record| table.put(record))?;
    table.wipe_fog(map, labyrinth.area_of(at)).map(drop)
}
