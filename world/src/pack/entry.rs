//! The names of the files in a pack.

use std::fmt;

use crate::{ChunkId, TileKey, limits};

#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    Manifest,
    Layout,
    Chunk(ChunkId),
    Tile(TileKey),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileFormat {
    Jpeg,
    Png,
}

impl TileFormat {
    pub fn path(self, key: TileKey) -> String {
        match self {
            Self::Jpeg => format!("{key}.jpg"),
            Self::Png => format!("{key}.png"),
        }
    }
}

impl Entry {
    /// The paths that it may have. A PNG comes first, so that one saved beside a JPEG replaces it.
    pub(super) fn paths(self) -> Vec<String> {
        match self {
            Self::Tile(key) => vec![TileFormat::Png.path(key), TileFormat::Jpeg.path(key)],
            _ => vec![self.to_string()],
        }
    }

    pub(super) fn most_bytes(self) -> u64 {
        match self {
            Self::Manifest | Self::Chunk(_) => limits::RON_BYTES,
            Self::Layout => limits::LAYOUT_BYTES,
            Self::Tile(_) => limits::TILE_BYTES,
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Manifest => f.write_str("manifest.ron"),
            Self::Layout => f.write_str("layout.ron"),
            Self::Chunk(ChunkId(id)) => write!(f, "chunks/{id}.ron"),
            Self::Tile(key) => key.fmt(f),
        }
    }
}
