//! The built-in geomorphs, as the texts of their painted cells. `docs/geomorphs.md` has the legend.

use std::path::Path;

use include_dir::{Dir, include_dir};

pub const TITLE: &str = "Built-in geomorphs";

static TILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/tiles");

/// Each tile's file and its text, theme by theme.
pub fn tiles() -> Vec<(&'static Path, &'static [u8])> {
    TILES.dirs().flat_map(Dir::files).map(|file| (file.path(), file.contents())).collect()
}
