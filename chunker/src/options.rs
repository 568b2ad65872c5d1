//! The choices that a creator has.

use std::path::PathBuf;

use glam::DVec2;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Pixels to a square. It wins over the file and its name.
    pub grid: Option<f64>,
    /// A point where two grid lines cross, in pixels from the picture's top-left corner.
    pub grid_offset: Option<DVec2>,
    pub cutting: Cutting,
    /// Given to every chunk.
    pub tags: Vec<String>,
    pub encoding: Encoding,
    pub open_portals: OpenPortals,
    /// The art of a Universal VTT file, in place of its own.
    pub image: Option<PathBuf>,
    /// Those of geomorphs, in place of the usual ones.
    pub exits: Option<crate::Pattern>,
    /// Ink is darker than this percentage of the paper's brightness.
    pub threshold: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutting {
    /// Chunks this many squares on a side.
    Grid(u32),
    /// Each input is one chunk.
    File,
}

impl Default for Cutting {
    fn default() -> Self {
        Self::Grid(10)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// JPEG of this quality, from 1 to 100. Line art and transparency are still kept as PNG.
    Lossy(u8),
    /// PNG throughout.
    Lossless,
}

impl Encoding {
    pub const DEFAULT_QUALITY: u8 = 85;
}

impl Default for Encoding {
    fn default() -> Self {
        Self::Lossy(Self::DEFAULT_QUALITY)
    }
}

/// What a Universal VTT portal with `closed: false` is. Exporters disagree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OpenPortals {
    /// As Dungeondraft means it.
    #[default]
    Windows,
    /// As Arkenforge means it.
    OpenDoors,
}
