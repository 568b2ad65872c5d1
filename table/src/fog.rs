//! The ground that each player, and the party, remembers.
//!
//! Each has two layers: what tokens explored, and what the GM revealed. Undoing a reveal can then
//! never take back what was explored.

use farscroll_world::{Block, BlockKey, Glimpse, Mask, Rect};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::store::Store;
use crate::{MapId, PlayerId, Refusal};

/// Past this many blocks in memory, they are all dropped once saved.
const MOST_BLOCKS: usize = 1024;
const MOST_GLIMPSES: usize = 100_000;

/// Twice a player's id, or 0 for the party; and one more for what was revealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Layer(i64);

impl Layer {
    /// `None` is the party.
    pub(crate) fn explored(player: Option<PlayerId>) -> Self {
        Self(player.map_or(0, |id| 2 * i64::from(id.0)))
    }

    pub(crate) fn revealed(player: Option<PlayerId>) -> Self {
        Self(Self::explored(player).0 + 1)
    }
}

pub(crate) type Place = (MapId, Layer, BlockKey);

/// Dots that the GM added to one block, or took from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FogEdit {
    pub(crate) place: Place,
    pub(crate) adds: bool,
    /// The base64 of a block.
    dots: String,
}

#[derive(Default)]
pub(crate) struct Fog {
    blocks: FxHashMap<Place, Block>,
    unsaved: FxHashSet<Place>,
    /// By the last command, in any layer.
    pub(crate) changed: FxHashSet<(MapId, BlockKey)>,
    /// What is known to be in a layer already. Tokens walk the same ground again and again.
    glimpsed: FxHashSet<(MapId, Layer, [u64; 2])>,
}

pub(crate) fn everywhere() -> Rect {
    Rect::about(glam::DVec2::ZERO, 2.0 * farscroll_world::limits::COORDINATE)
}

fn decode(bytes: &[u8]) -> Result<Block> {
    Block::from_bytes(bytes).ok_or_else(|| Refusal::storage("its fog is damaged"))
}

impl Fog {
    pub(crate) fn block(&mut self, store: &Store, place: Place) -> Result<&mut Block> {
        use std::collections::hash_map::Entry;
        let (map, layer, BlockKey(x, y)) = place;
        Ok(match self.blocks.entry(place) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let sql = "SELECT dots FROM fog WHERE map = ? AND layer = ? AND y = ? AND x = ?";
                let saved: Option<(Vec<u8>,)> = store.first(sql, (map.0, layer.0, y, x))?;
                slot.insert(saved.map(|(bytes,)| decode(&bytes)).transpose()?.unwrap_or_default())
            }
        })
    }

    fn note(&mut self, place: Place) {
        self.unsaved.insert(place);
        self.changed.insert((place.0, place.2));
    }

    /// Returns whether any of it was new.
    pub(crate) fn add(
        &mut self,
        store: &Store,
        map: MapId,
        layers: impl Iterator<Item = Layer>,
        glimpse: &Glimpse,
    ) -> Result<bool> {
        if self.glimpsed.len() > MOST_GLIMPSES {
            self.glimpsed.clear();
        }
        let (dots, mut is_new) = (std::cell::LazyCell::new(|| glimpse.dots()), false);
        for layer in layers {
            if !self.glimpsed.insert((map, layer, glimpse.signature())) {
                continue;
            }
            for key in BlockKey::within(glimpse.bounds()) {
                let block = self.block(store, (map, layer, key))?;
                if !block.is_full() && block.add(key, &dots) {
                    self.note((map, layer, key));
                    is_new = true;
                }
            }
        }
        Ok(is_new)
    }

    /// Adds dots to a block or takes them away, and returns what that changed.
    pub(crate) fn edit(
        &mut self,
        store: &Store,
        place: Place,
        dots: &Block,
        adds: bool,
    ) -> Result<Option<FogEdit>> {
        let block = self.block(store, place)?;
        let new = if adds { block.union(dots) } else { block.without(dots) };
        let changed = if adds { new.without(block) } else { block.without(&new) };
        if changed.is_empty() {
            return Ok(None);
        }
        *block = new;
        self.glimpsed.clear();
        self.note(place);
        Ok(Some(FogEdit { place, adds, dots: base64_simd::STANDARD.encode_to_string(changed.to_bytes()) }))
    }

    pub(crate) fn apply(&mut self, store: &Store, edit: &FogEdit) -> Result<()> {
        let dots = decode(&base64_simd::STANDARD.decode_to_vec(&edit.dots).unwrap_or_default())?;
        self.edit(store, edit.place, &dots, edit.adds).map(drop)
    }

    pub(crate) fn save(&mut self, store: &Store) -> Result<()> {
        for place @ (map, layer, BlockKey(x, y)) in self.unsaved.drain() {
            match &self.blocks[&place] {
                block if block.is_empty() => store.write(
                    "DELETE FROM fog WHERE map = ? AND layer = ? AND y = ? AND x = ?",
                    (map.0, layer.0, y, x),
                )?,
                block => store.write(
                    "REPLACE INTO fog VALUES (?, ?, ?, ?, ?)",
                    (map.0, layer.0, y, x, block.to_bytes()),
                )?,
            }
        }
        if self.blocks.len() > MOST_BLOCKS {
            self.blocks.clear();
        }
        Ok(())
    }

    /// Both layers of a player or the party, in the blocks that `area` touches.
    pub(crate) fn read(
        &mut self,
        store: &Store,
        map: MapId,
        player: Option<PlayerId>,
        area: Rect,
    ) -> Result<Mask> {
        self.save(store)?;
        let (first, last, mut mask) = (BlockKey::at(area.min), BlockKey::at(area.max), Mask::default());
        let sql = "SELECT x, y, dots FROM fog
            WHERE map = ? AND layer IN (?, ?) AND y BETWEEN ? AND ? AND x BETWEEN ? AND ?";
        let (explored, revealed) = (Layer::explored(player).0, Layer::revealed(player).0);
        store.each(sql, (map.0, explored, revealed, first.1, last.1, first.0, last.0), |row| {
            mask.add_block(BlockKey(row.get(0)?, row.get(1)?), &decode(&row.get::<_, Vec<u8>>(2)?)?);
            Ok(())
        })?;
        Ok(mask)
    }
}
