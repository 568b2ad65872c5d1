//! What a pack says of itself.

use serde::{Deserialize, Serialize};

use super::text;
use crate::error::require;
use crate::{Art, Fault, limits};

/// The newest pack format, which this build writes.
const FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: u32,
    pub title: String,
    /// How many chunks there are. They are numbered from 0.
    pub chunks: u32,
    /// Whether nothing told the size of a square, so that `px_per_square` is a guess.
    #[serde(default)]
    pub grid_assumed: bool,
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
        manifest.arts.iter().try_for_each(Art::check)?;
        Ok(manifest)
    }
}
