//! A labyrinth's saved blocks and its doors. There is no end to them, so they are read a block at a time.

use std::sync::Arc;

use farscroll_world::{Archive, BlockAt, Fixture, MazeBlock, Saved};

use super::Store;
use crate::error::Result;
use crate::game::Record;
use crate::{MapId, Refusal};

impl Record {
    /// The block that it is saved with, if it may be.
    pub(crate) fn block(&self) -> Option<(MapId, BlockAt)> {
        match self {
            Self::Block(key, _) => Some(*key),
            Self::Fixture((map, id), None | Some(Fixture::Door(_))) => {
                Some((*map, BlockAt::of(id.placement?)?))
            }
            _ => None,
        }
    }
}

/// What a labyrinth reads its blocks through.
pub(crate) struct Blocks(Store, MapId);

impl Archive for Blocks {
    fn read(&self, at: BlockAt) -> Result<Saved, String> {
        let mut saved = Saved::default();
        for record in self.0.records_of(self.1, at).map_err(|refusal| refusal.message)? {
            match record {
                Record::Block(_, block) => saved.block = block,
                Record::Fixture((_, id), Some(Fixture::Door(door))) => saved.doors.push((id, door)),
                _ => {}
            }
        }
        Ok(saved)
    }
}

impl Store {
    pub(crate) fn archive(&self, map: MapId) -> Blocks {
        Blocks(Self(Arc::clone(&self.0)), map)
    }

    pub(super) fn put_with_block(
        &self,
        (map, BlockAt(x, y)): (MapId, BlockAt),
        record: &Record,
    ) -> Result<()> {
        // What is left of a forgotten entrance is a block of one tile.
        let can_shift =
            |MazeBlock(tiles): &MazeBlock| tiles.len() > 1 && tiles.iter().all(|tile| !tile.pinned);
        let can_shift = matches!(record, Record::Block(_, Some(block)) if can_shift(block));
        match record.key()? {
            (key, true) => self.write(
                "REPLACE INTO ground VALUES (?, ?, ?, ?, ?, ?)",
                (map.0, y, x, key, can_shift, serde_json::to_string(record)?),
            ),
            (key, false) => self.write(
                "DELETE FROM ground WHERE map = ? AND y = ? AND x = ? AND key = ?",
                (map.0, y, x, key),
            ),
        }
    }

    /// A block, and its doors that have been used.
    pub(crate) fn records_of(&self, map: MapId, BlockAt(x, y): BlockAt) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        self.each("SELECT record FROM ground WHERE map = ? AND y = ? AND x = ?", (map.0, y, x), |row| {
            records.push(serde_json::from_str(row.get_ref(0)?.as_str().map_err(Refusal::storage)?)?);
            Ok(())
        })?;
        Ok(records)
    }

    /// All that are saved, or only those that nothing pins.
    pub(crate) fn blocks(&self, map: MapId, only_unpinned: bool) -> Result<Vec<BlockAt>> {
        let (sql, mut blocks) =
            ("SELECT DISTINCT x, y FROM ground WHERE map = ? AND can_shift >= ?", Vec::new());
        self.each(sql, (map.0, only_unpinned), |row| {
            blocks.push(BlockAt(row.get(0)?, row.get(1)?));
            Ok(())
        })?;
        Ok(blocks)
    }

    pub(crate) fn has_blocks(&self, map: MapId) -> Result<bool> {
        Ok(self.first::<(i64,)>("SELECT x FROM ground WHERE map = ? LIMIT 1", [map.0])?.is_some())
    }
}
