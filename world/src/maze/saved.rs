//! Where blocks lie, and what a game saves of them.

use glam::{I64Vec2, IVec2};
use serde::{Deserialize, Serialize};

use super::{BLOCK, START};
use crate::{Door, FixtureId, Orientation, Site};

/// Blocks this far apart shift together, which keeps the count of shifts to a fixed size.
const SHIFT_PERIOD: i64 = 8;

/// A block's column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlockAt(pub i64, pub i64);

/// A block as a game saves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MazeBlock(pub Vec<MazeTile>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MazeTile {
    /// The slot of its pack on the shelf.
    pub pack: u32,
    pub name: String,
    /// Its first cell in the block.
    pub at: IVec2,
    #[serde(default, skip_serializing_if = "Orientation::is_upright")]
    pub orientation: Orientation,
    /// A bit for each of its exits that is closed off.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) shut: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
}

impl MazeTile {
    /// Whether it is the same tile, lying the same way in the same place.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.pack, &self.name, self.at, self.orientation)
            == (other.pack, &other.name, other.at, other.orientation)
    }

    pub fn unpinned(&self) -> Self {
        Self { pinned: false, ..self.clone() }
    }
}

fn is_zero(bits: &u64) -> bool {
    *bits == 0
}

/// How often the blocks of each class have been forgotten.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Shifts([[u32; SHIFT_PERIOD as usize]; SHIFT_PERIOD as usize]);

impl Shifts {
    pub(super) fn of(&mut self, BlockAt(x, y): BlockAt) -> &mut u32 {
        &mut self.0[y.rem_euclid(SHIFT_PERIOD) as usize][x.rem_euclid(SHIFT_PERIOD) as usize]
    }

    /// Makes a block come back different.
    pub fn shift(&mut self, at: BlockAt) {
        *self.of(at) = self.of(at).wrapping_add(1);
    }
}

/// What a game has saved of one block.
#[derive(Default)]
pub struct Saved {
    pub block: Option<MazeBlock>,
    /// Those that have been used.
    pub doors: Vec<(FixtureId, Door)>,
}

/// Where saved blocks are kept. There may be too many to hold.
pub trait Archive: Send + Sync {
    fn read(&self, at: BlockAt) -> Result<Saved, String>;
}

/// The archive of a labyrinth that is in no game.
impl Archive for () {
    fn read(&self, _: BlockAt) -> Result<Saved, String> {
        Ok(Saved::default())
    }
}

impl BlockAt {
    pub(super) fn corner(self) -> I64Vec2 {
        I64Vec2::new(self.0, self.1) * i64::from(BLOCK) - START.as_i64vec2()
    }

    /// The block that has a cell, and the cell's place in it.
    pub(super) fn holding(cell: I64Vec2) -> (Self, IVec2) {
        let block = (cell + START.as_i64vec2()).div_euclid(I64Vec2::splat(BLOCK.into()));
        (Self(block.x, block.y), (cell - Self(block.x, block.y).corner()).as_ivec2())
    }

    /// The block of a labyrinth's tile.
    pub fn of(site: Site) -> Option<Self> {
        if let Site::Cell(x, y) = site { Some(Self::holding(I64Vec2::new(x, y)).0) } else { None }
    }

    pub fn site_of(self, tile: &MazeTile) -> Site {
        let cell = self.corner() + tile.at.as_i64vec2();
        Site::Cell(cell.x, cell.y)
    }
}
