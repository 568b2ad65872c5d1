//! What a pack says of itself.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::text;
use crate::error::require;
use crate::{Art, Fault, limits};

/// The newest pack format, which this build writes.
const FORMAT: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: u32,
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none", alias = "license")]
    pub licence: Option<String>,
    /// How many chunks there are. They are numbered from 0.
    pub chunks: u32,
    /// Whether nothing told the size of a square, so that `px_per_square` is a guess.
    #[serde(default)]
    pub grid_assumed: bool,
    /// Whether it has no square grid, so that tokens move freely on it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gridless: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
    /// Whether any chunk has extras. Without that, a game reads no chunk to look for them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_extras: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Storey>,
    /// Whether its chunks are geomorphs, each whole in itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_set: bool,
    #[serde(default)]
    pub lighting: Lighting,
    /// What shows through transparent art and around it, in sRGB. Without one, near black.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backdrop: Option<[u8; 3]>,
    pub arts: Vec<Art>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lighting {
    /// The light that falls everywhere: red, green and blue, in sRGB.
    pub ambient: [u8; 3],
    /// Whether the lights are already painted into the art.
    pub baked: bool,
}

/// The length of a square.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    pub distance: f64,
    pub units: String,
}

/// One floor of a map that has several. They lie side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Storey {
    pub name: String,
    /// In the scale's units.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elevation: Option<f64>,
    /// Where its origin lies, and how far it reaches from there.
    pub at: DVec2,
    pub size: DVec2,
}

impl Default for Scale {
    fn default() -> Self {
        Self { distance: 5.0, units: "ft".to_owned() }
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self { ambient: [u8::MAX; 3], baked: false }
    }
}

impl Manifest {
    pub(super) fn new(title: &str) -> Self {
        Self {
            format: FORMAT,
            title: title.to_owned(),
            author: None,
            licence: None,
            gridless: false,
            scale: None,
            has_extras: false,
            layers: Vec::new(),
            chunks: 0,
            grid_assumed: false,
            is_set: false,
            lighting: Lighting::default(),
            backdrop: None,
            arts: Vec::new(),
        }
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        /// Read alone first, because a newer manifest may have any other fields.
        #[derive(Deserialize)]
        #[serde(rename = "Manifest")]
        struct Version {
            format: u32,
        }
        let Version { format: found } = text::parse(bytes)?;
        if found > FORMAT {
            return Err(Fault::Newer { found, known: FORMAT });
        }
        let manifest: Self = text::parse(bytes)?;
        let (chunks, most) = (manifest.chunks, limits::CHUNKS);
        require!(chunks as usize <= most, "it counts {chunks} chunks; the limit is {most}");
        let distance = manifest.scale.as_ref().map_or(1.0, |scale| scale.distance);
        require!(
            (0.001..=1e6).contains(&distance),
            "its scale's distance is {distance}; it may be 0.001 to 1,000,000"
        );
        manifest.arts.iter().try_for_each(Art::check)?;
        Ok(manifest)
    }
}
