//! A map as a game holds it.

use farscroll_world::{Manifest, Scale, shortened_name};
use serde::{Deserialize, Serialize};

use crate::{Diagonals, Stretch};

/// The ambient lights that have names.
pub const AMBIENTS: [(&str, Option<[u8; 3]>); 4] =
    [("day", Some([255; 3])), ("dusk", Some([96, 92, 128])), ("dark", Some([0; 3])), ("pack", None)];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub name: String,
    /// The one that lies as it was laid out.
    pub pack: Option<PackRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub maze: Option<farscroll_world::Maze>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<crate::ObjectId>,
    /// With none of those, whether it ends where its pieces do. If not, it is an open grid.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ends: bool,
    /// How many `units` a square is.
    pub scale: f64,
    pub units: String,
    pub grid: Grid,
    #[serde(default)]
    pub diagonals: Diagonals,
    /// Without one, the pack's.
    pub ambient: Option<[u8; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grid {
    Shown,
    /// Tokens snap to it, but it is not drawn.
    Hidden,
    Off,
}

/// Where a pack was last found, and what it held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackRef {
    /// From the game's folder, with forward slashes.
    pub relative: String,
    pub absolute: String,
    pub fingerprint: u64,
}

impl Board {
    pub(crate) fn open_grid(name: String) -> Self {
        let units = "ft".to_owned();
        Self {
            name,
            pack: None,
            maze: None,
            group: None,
            ends: false,
            scale: 5.0,
            units,
            grid: Grid::Shown,
            diagonals: Diagonals::default(),
            ambient: None,
        }
    }

    /// Most art has its grid drawn in.
    pub(crate) fn on_art(name: String) -> Self {
        Self { grid: Grid::Hidden, ..Self::open_grid(name) }
    }

    /// A map that is a pack, as that was laid out.
    pub(crate) fn of_pack(name: String, pack: PackRef, manifest: &Manifest) -> Self {
        let (Scale { distance, units }, plain) =
            (manifest.scale.clone().unwrap_or_default(), Self::on_art(name));
        let (grid, units) = (
            if manifest.gridless { Grid::Off } else { plain.grid },
            shortened_name(&units).unwrap_or_default(),
        );
        Self { pack: Some(pack), scale: distance, units, grid, ..plain }
    }

    pub fn squares(&self, stretch: Stretch) -> f64 {
        stretch.straight + self.diagonals.squares(stretch.diagonal)
    }

    /// A length in squares, in this map's units.
    pub fn in_units(&self, squares: f64) -> f64 {
        (squares * self.scale * 100.0).round() / 100.0
    }
}
