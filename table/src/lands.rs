//! Makes each map's land from its records, and keeps it in step with them.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use farscroll_world::{Labyrinth, Land, Maze, MazeBlock, MazeTile, Pack, Rect, Scenery, Shelf};

use crate::error::{Result, refuse};
use crate::fog::everywhere;
use crate::game::Record;
use crate::{Board, MapId, PackRef, Table};

impl Table {
    pub(crate) fn open_pack(&mut self, saved: &PackRef, map: &str) -> Result<Arc<Pack>> {
        Ok(Arc::clone(match self.packs.entry(saved.fingerprint) {
            Entry::Occupied(known) => &known.into_mut().0,
            Entry::Vacant(slot) => {
                let (pack, path) = saved.find(&self.folder, map)?;
                &slot.insert((Arc::new(pack), path)).0
            }
        }))
    }

    pub(crate) fn shelf(&mut self, map: MapId) -> Result<Shelf> {
        let Some(name) = self.game.maps.get(&map).map(|board| board.name.clone()) else {
            refuse!("that map is no longer in the game")
        };
        let saved: Vec<PackRef> = self.game.packs_of(map).cloned().collect();
        saved.iter().map(|saved| self.open_pack(saved, &name)).collect()
    }

    /// Those that a map's ground is from.
    pub fn packs_under(&mut self, map: MapId) -> Result<Vec<Arc<Pack>>> {
        let land = self.scenery(map)?.land();
        Ok(land
            .shelf()
            .packs()
            .chain(land.built().into_iter().flat_map(|built| built.packs()))
            .cloned()
            .collect())
    }

    /// Every pack of the game that can be opened, each once.
    pub fn all_packs(&mut self) -> Vec<(PackRef, Arc<Pack>)> {
        let mut saved: Vec<PackRef> = Vec::new();
        for pack in
            self.game.maps.keys().flat_map(|&map| self.game.packs_of(map)).chain(self.game.sources.values())
        {
            if saved.iter().all(|known| known.fingerprint != pack.fingerprint) {
                saved.push(pack.clone());
            }
        }
        saved
            .into_iter()
            .filter_map(|saved| self.open_pack(&saved, "").ok().map(|pack| (saved, pack)))
            .collect()
    }

    fn land(&mut self, map: MapId) -> Result<Land> {
        let (shelf, game) = (self.shelf(map)?, &self.game);
        let Board { pack, maze, ends, group, .. } = &game.maps[&map];
        if let &Some(group) = group {
            return Ok(self.built(group, None)?.into());
        }
        if let Some(maze) = maze {
            let labyrinth = Labyrinth::new(shelf, maze.clone(), self.store.archive(map))?;
            game.shifts.get(&map).into_iter().for_each(|shifts| _ = labyrinth.set_shifts(shifts));
            return Ok(labyrinth.into());
        }
        let land = Land::new(shelf, pack.is_some(), pack.is_some() || *ends);
        game.pieces_on(map).for_each(|(number, piece)| _ = land.set_piece(number, Some(piece)));
        Ok(land)
    }

    /// The labyrinth that some settings would give on a map, as if none of it had been seen. It fails if
    /// they could not be used there.
    pub fn try_out(&self, map: MapId, shelf: Shelf, maze: Maze) -> Result<Labyrinth> {
        let maze = if self.store.has_blocks(map)? { maze } else { maze.fitted(&shelf)? };
        Ok(Labyrinth::new(shelf, maze, ())?)
    }

    /// A map's walls, doors and lights. It fails if one of the map's packs is missing or has changed.
    pub fn scenery(&mut self, map: MapId) -> Result<&mut Scenery> {
        let land = (!self.sceneries.contains_key(&map)).then(|| self.land(map)).transpose()?;
        let own = self.game.fixtures.iter().filter(|((on, _), _)| *on == map);
        let own = own.map(|((_, id), fixture)| (*id, fixture.clone()));
        Ok(self.sceneries.entry(map).or_insert_with(|| Scenery::new(land.unwrap_or_default(), own)))
    }

    /// A message for each map whose pack is missing or has changed.
    pub fn missing_packs(&mut self) -> Vec<(MapId, String)> {
        let maps: Vec<MapId> = self.game.maps.keys().copied().collect();
        let problem = |map: MapId| {
            let refusal = self.shelf(map).err().or_else(|| self.kit(self.game.maps[&map].group?).err())?;
            Some((map, refusal.message))
        };
        maps.into_iter().filter_map(problem).collect()
    }

    /// Saves a record that `game` does not have yet, and tells the scenery of it.
    pub(crate) fn save_and_show(&mut self, record: &Record) -> Result<()> {
        self.show_edit(record);
        let map = match record {
            Record::Map(map, _) | Record::Shelf(map, _) | Record::Shifts(map, _) => Some(map),
            Record::Fixture((map, _), _) | Record::Piece((map, _), _) | Record::Block((map, _), _) => {
                Some(map)
            }
            _ => None,
        };
        // Most blocks are saved just as they were made, and are dealt with below.
        if let Record::Map(map, _) | Record::Shelf(map, _) | Record::Shifts(map, _) = record {
            self.journal.relaid.push((*map, everywhere()));
        }
        let Some((map, scenery)) = map.and_then(|map| Some((map, self.sceneries.get_mut(map)?))) else {
            return self.store.put(record);
        };
        let land = Arc::clone(scenery.land());
        if let (Record::Block((_, at), block), Some(labyrinth)) = (record, land.labyrinth()) {
            let unpinned = |block: &MazeBlock| block.0.iter().map(MazeTile::unpinned).collect::<Vec<_>>();
            let is_alike = match block {
                Some(block) => unpinned(block) == unpinned(&labyrinth.block(*at)?),
                None => false,
            };
            labyrinth.reread(*at);
            if !is_alike {
                scenery.rebuild(|area| area.touches(labyrinth.area_of(*at)));
                self.journal.relaid.push((*map, labyrinth.area_of(*at).grown(1.0)));
            }
        }
        self.store.put(record)?;
        let ground = |board: Option<&Board>| {
            board.map(|board| (board.pack.clone(), board.maze.clone(), board.group, board.ends))
        };
        match (record, land.labyrinth()) {
            (Record::Fixture((_, id), fixture), _) => scenery.set(*id, fixture.clone()),
            (Record::Piece((_, number), piece), _) => {
                let touched = land.set_piece(*number, piece.as_ref());
                scenery.rebuild(|area: Rect| touched.iter().any(|piece| piece.touches(area)));
                self.journal.relaid.extend(touched.iter().map(|area| (*map, area.grown(1.0))));
            }
            (Record::Shifts(_, shifts), Some(labyrinth)) => {
                scenery.rebuild(labyrinth.set_shifts(&shifts.clone().unwrap_or_default()));
            }
            (Record::Map(_, board), _) if ground(board.as_ref()) == ground(self.game.maps.get(map)) => {}
            (Record::Map(..) | Record::Shelf(..), _) => _ = self.sceneries.remove(map),
            _ => {}
        }
        Ok(())
    }
}
