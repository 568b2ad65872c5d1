//! The choices that a creator has.

use std::path::PathBuf;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::Edit;

/// As [`Options::image`], it gives a Foundry scene plain ground in place of its art.
pub const NO_IMAGE: &str = "none";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Pixels to a square. It wins over the file and its name.
    pub grid: Option<f64>,
    /// A point where two grid lines cross, in pixels from the picture's top-left corner.
    pub grid_offset: Option<DVec2>,
    pub cutting: Cutting,
    /// Whether that wins over a recipe even if it is the default.
    pub is_cutting_chosen: bool,
    /// Given to every chunk.
    pub tags: Vec<String>,
    pub encoding: Encoding,
    pub open_portals: OpenPortals,
    /// The art of a Universal VTT file or a Foundry scene, in place of its own.
    pub image: Option<PathBuf>,
    /// Those of geomorphs, in place of the usual ones.
    pub exits: Option<crate::Pattern>,
    /// Ink is darker than this percentage of the paper's brightness.
    pub threshold: Option<f64>,
    /// The name or the id of one of several Foundry scenes.
    pub scene: Option<String>,
    pub all_scenes: bool,
    /// Moves all that stands on the art, in squares.
    pub nudge: Option<DVec2>,
    pub title: Option<String>,
    pub author: Option<String>,
    pub licence: Option<String>,
    pub player_safe: bool,
    pub edits: Vec<Edit>,
}

impl Options {
    /// These, with a recipe's choices for all that they leave as it is by default.
    pub fn over(self, recipe: Self) -> Self {
        fn or<T: Default + PartialEq>(own: T, other: T) -> T {
            if own == T::default() { other } else { own }
        }
        let recipe = if self.is_cutting_chosen { Self { cutting: self.cutting, ..recipe } } else { recipe };
        macro_rules! merged {
            ($($field:ident)+) => { Self { $($field: or(self.$field, recipe.$field)),+ } };
        }
        merged!(
            grid grid_offset cutting is_cutting_chosen tags encoding open_portals image exits threshold scene all_scenes nudge title
            author licence player_safe edits
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cutting {
    /// Chunks this many squares on a side.
    Grid(u32),
    /// Along the walls. A room much over this many squares on a side is split.
    Rooms(u32),
    /// Each input is one chunk.
    File,
}

impl Cutting {
    pub const ROOMS: Self = Self::Rooms(20);
}

impl Default for Cutting {
    fn default() -> Self {
        Self::Grid(10)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OpenPortals {
    /// As Dungeondraft means it.
    #[default]
    Windows,
    /// As Arkenforge means it.
    OpenDoors,
}
