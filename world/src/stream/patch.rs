//! Which tile fills which pixels.
//!
//! Every edge is moved to the nearest pixel boundary by one rule, so patches meet with no gap and
//! no overlap. The art itself is not moved: texels are found from the exact transform.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::sheet::Projected;
use crate::{Rect, TileKey};

/// A part of the screen that is drawn from one tile.
#[derive(Clone, Debug)]
pub struct Patch {
    pub tile: TileKey,
    /// Whole pixels, within the screen.
    pub on_screen: Rect,
    pub texel_from_screen: DAffine2,
    /// If given, only the part of `on_screen` within these triangles is drawn.
    pub within: Option<Arc<[DVec2]>>,
}

pub(super) fn snap(point: DVec2) -> DVec2 {
    // Two routes to one edge differ by rounding. The nudge keeps them together where an edge falls
    // on a pixel's centre, as whole numbers at simple zooms often do.
    (point + (0.5 + 1.0 / 3001.0)).floor()
}

fn snap_rect(rect: Rect) -> Rect {
    Rect { min: snap(rect.min), max: snap(rect.max) }
}

/// Covers what shows of `sheet` with the tiles of `level`, or with their nearest ancestors that are
/// here. Returns whether none of `level` was lacking.
pub(super) fn cover(
    sheet: &Projected,
    level: u32,
    view: &super::View,
    within: Option<Arc<[DVec2]>>,
    is_here: impl Fn(TileKey) -> bool,
    patches: &mut Vec<Patch>,
) -> bool {
    let (screen, mut is_sharp) = (view.camera.screen_rect(), true);
    let Some(shown) = snap_rect(sheet.on_screen).overlap(screen) else {
        return is_sharp;
    };
    for wanted in sheet.tiles(level, screen) {
        let Some(on_screen) = snap_rect(sheet.tile_on_screen(wanted)).overlap(shown) else {
            continue;
        };
        let tile = sheet.art.lineage(wanted).find(|&key| is_here(key));
        is_sharp &= tile == Some(wanted) || view.hides(sheet, wanted);
        if let Some(tile) = tile {
            patches.push(Patch {
                tile,
                on_screen,
                texel_from_screen: sheet.texel_from_screen(tile),
                within: within.clone(),
            });
        }
    }
    is_sharp
}
