//! A picture as a pyramid of tiles.
//!
//! Level 0 is the picture as its file stored it. Each level above halves the one below, rounding
//! up, so a texel of level `n` covers exactly `2^n` pixels.

use std::fmt;

use glam::{DAffine2, DVec2, UVec2, uvec2};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::geometry::in_range;
use crate::{Fault, Orientation, Outline, Rect, Spans, limits};

/// The side of a whole tile, in texels. Tiles on the right and bottom edges are smaller.
pub const TILE_SIDE: u32 = 512;
/// Halving stops at this size, so that even a small picture can be drawn far away unaliased.
const SMALLEST_LEVEL_SIDE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ArtId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Art {
    /// In pixels, as stored.
    pub size: UVec2,
    /// What makes the stored pixels upright. Recording it lets a turned photo stream in strips.
    #[serde(default, skip_serializing_if = "Orientation::is_upright")]
    pub orientation: Orientation,
    /// Across and down the upright picture.
    pub px_per_square: DVec2,
    /// Where the upright picture's top-left corner lies on its own grid, in squares.
    #[serde(default)]
    pub origin: DVec2,
    /// The chunk whose cells it is painted from when it is wanted. It then has no tiles in the pack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub painted: Option<crate::ChunkId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TileKey {
    pub art: ArtId,
    pub level: u32,
    pub y: u32,
    pub x: u32,
}

impl ArtId {
    /// Fails unless this is one of `count` arts. `who` is what names it.
    pub(crate) fn check(self, count: usize, who: impl fmt::Display) -> Result<(), Fault> {
        require!((self.0 as usize) < count, "{who} names art {}, which the manifest lacks", self.0);
        Ok(())
    }
}

impl Art {
    pub fn levels(&self) -> u32 {
        self.first_level_within(SMALLEST_LEVEL_SIDE) + 1
    }

    /// The finest level that is a single tile.
    pub(crate) fn root_level(&self) -> u32 {
        self.first_level_within(TILE_SIDE)
    }

    pub(crate) fn first_level_within(&self, side: u32) -> u32 {
        self.size.max_element().div_ceil(side).next_power_of_two().ilog2()
    }

    fn level_size(&self, level: u32) -> UVec2 {
        self.size.map(|side| side.div_ceil(1 << level))
    }

    /// Columns and rows of tiles.
    pub fn tile_grid(&self, level: u32) -> UVec2 {
        self.level_size(level).map(|side| side.div_ceil(TILE_SIDE))
    }

    pub fn tile_size(&self, key: TileKey) -> UVec2 {
        (self.level_size(key.level) - key.cell() * TILE_SIDE).min(UVec2::splat(TILE_SIDE))
    }

    pub fn has_tile(&self, key: TileKey) -> bool {
        key.level < self.levels() && key.cell().cmplt(self.tile_grid(key.level)).all()
    }

    /// A tile, then each of its ancestors.
    pub(crate) fn lineage(&self, key: TileKey) -> impl Iterator<Item = TileKey> + use<> {
        (0..self.levels() - key.level).map(move |up| TileKey {
            level: key.level + up,
            x: key.x >> up,
            y: key.y >> up,
            ..key
        })
    }

    pub(crate) fn tiles_below(&self, level: u32) -> u64 {
        (0..level).map(|l| self.tile_grid(l).as_u64vec2().element_product()).sum()
    }

    /// The tile's number when they are counted by level, then row, then column.
    pub(crate) fn tile_number(&self, key: TileKey) -> u64 {
        self.tiles_below(key.level) + u64::from(key.y * self.tile_grid(key.level).x + key.x)
    }

    pub(crate) fn pixels(&self) -> Rect {
        Rect::new(DVec2::ZERO, self.size.as_dvec2())
    }

    pub fn grid_from_pixel(&self) -> DAffine2 {
        let turn = DAffine2::from_mat2(self.orientation.matrix());
        let upright = DAffine2::from_translation(-self.pixels().transformed(&turn).min) * turn;
        DAffine2::from_scale_angle_translation(self.px_per_square.recip(), 0.0, self.origin) * upright
    }

    /// The part of its grid that a tile covers.
    pub fn tile_on_grid(&self, key: TileKey) -> Rect {
        key.pixels().transformed(&self.grid_from_pixel())
    }

    /// The texels of a tile that show nothing but the ground of some outlines on its grid.
    pub fn texels_within(&self, key: TileKey, outlines: &[Outline]) -> Spans {
        let texel_from_pixel = key.texel_from_pixel();
        let texel_from_grid = texel_from_pixel * self.grid_from_pixel().inverse();
        let outlines: Vec<Outline> =
            outlines.iter().map(|outline| outline.transformed(&texel_from_grid)).collect();
        Spans::wholly_within(
            &outlines,
            self.tile_size(key),
            texel_from_pixel.transform_point2(self.pixels().max),
        )
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.check_within(limits::ART_SIDE)
    }

    pub(crate) fn check_within(&self, most: u32) -> Result<(), Fault> {
        let size = self.size;
        require!(
            size.min_element() > 0 && size.max_element() <= most,
            "art is {}x{} px; a side may be 1 to {most} px",
            size.x,
            size.y
        );
        let range = limits::PX_PER_SQUARE;
        require!(
            self.px_per_square.to_array().iter().all(|px| range.contains(px)),
            "px_per_square is {}; it may be {} to {}",
            self.px_per_square,
            range.start(),
            range.end()
        );
        require!(in_range(self.origin), "the art's origin {} is out of range", self.origin);
        Ok(())
    }
}

impl TileKey {
    pub fn cell(self) -> UVec2 {
        uvec2(self.x, self.y)
    }

    pub(crate) fn texel_from_pixel(self) -> DAffine2 {
        DAffine2::from_scale(DVec2::splat(f64::from(1 << self.level).recip()))
            * DAffine2::from_translation(-self.pixels().min)
    }

    /// The pixels of level 0 that a whole tile here would cover.
    pub(crate) fn pixels(self) -> Rect {
        let side = f64::from(TILE_SIDE << self.level);
        Rect::new(self.cell().as_dvec2() * side, DVec2::splat(side))
    }
}

/// The tile's path in a pack, without its extension.
impl fmt::Display for TileKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "art/{}/{}/{}_{}", self.art.0, self.level, self.x, self.y)
    }
}
