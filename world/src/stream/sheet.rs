//! Placed art.
//!
//! Rectangular chunks that lie side by side as they were cut are joined again into one sheet, so
//! that a map of thousands of chunks, seen whole, is drawn as a few tiles.

use glam::DAffine2;

use crate::{Art, ArtId, Camera, Layout, Map, Placed, Placement, Rect, TILE_SIDE, TileKey};

/// A stretch of the world that shows one art under one transform.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    pub(super) art: ArtId,
    world_from_grid: DAffine2,
    pub(super) in_world: Rect,
    /// The placement whose outline cuts the sheet, unless all of `in_world` shows.
    pub(super) cut_by: Option<Placement>,
}

/// The most that a frame can draw.
pub(crate) const MOST_SHEETS: usize = 10_000;

pub(super) fn sheets(map: &dyn Layout, placed: &[Placed]) -> Vec<Sheet> {
    let sheet = |&Placed { placement, bounds: in_world, .. }: &Placed| {
        let head = map.head(placement.chunk);
        let ground = head.ground?;
        Some(Sheet {
            art: ground.art,
            world_from_grid: placement.world_from_chunk() * DAffine2::from_translation(-ground.at),
            in_world,
            cut_by: (!head.is_rect).then_some(placement),
        })
    };
    let mut sheets: Vec<Sheet> = placed.iter().filter_map(sheet).collect();
    // Layout order is row by row, so one pass makes rows and the next stacks them.
    for axis in 0..2 {
        sheets.dedup_by(|next, kept| kept.absorb(next, axis));
    }
    sheets
}

/// The area that holds as many sheets as a frame can draw, and as many placements as it can join.
/// It is infinite if the whole map does.
pub(crate) fn widest_view(map: &Map) -> f64 {
    const MOST_PLACEMENTS: usize = 100_000;
    let layer = map.layer();
    let count = layer.placements().len();
    let fits = count <= MOST_SHEETS
        || count <= MOST_PLACEMENTS && sheets(map, &layer.within(layer.bounds())).len() <= MOST_SHEETS;
    if fits { f64::INFINITY } else { layer.mean_area() * MOST_SHEETS as f64 }
}

impl Sheet {
    /// Grows over `next` if that carries on from this sheet along `axis`.
    fn absorb(&mut self, next: &Self, axis: usize) -> bool {
        let (a, b, across) = (self.in_world, next.in_world, 1 - axis);
        let joins = self.art == next.art
            && self.world_from_grid == next.world_from_grid
            && self.cut_by.or(next.cut_by).is_none()
            && a.max[axis] == b.min[axis]
            && (a.min[across], a.max[across]) == (b.min[across], b.max[across]);
        if joins {
            self.in_world = a.union(b);
        }
        joins
    }

    pub(super) fn project(&self, map: &dyn Layout, camera: &Camera) -> Projected {
        let art = map.art(self.art);
        let screen_from_pixel = camera.screen_from(&self.world_from_grid) * art.grid_from_pixel();
        Projected {
            sheet: *self,
            art,
            screen_from_pixel,
            pixel_from_screen: screen_from_pixel.inverse(),
            on_screen: camera.rect_on_screen(self.in_world),
            pixels_per_screen_pixel: art.px_per_square.min_element() / camera.zoom,
        }
    }
}

/// A sheet as a camera sees it. "Pixel" alone is a pixel of the art's level 0.
pub(super) struct Projected {
    pub(super) sheet: Sheet,
    pub(super) art: Art,
    pub(super) screen_from_pixel: DAffine2,
    pub(super) pixel_from_screen: DAffine2,
    pub(super) on_screen: Rect,
    pixels_per_screen_pixel: f64,
}

impl Projected {
    /// The coarsest level that would not be magnified after zooming by `factor`.
    pub(super) fn level(&self, factor: f64) -> u32 {
        // A zoom meant to be exactly a half must not pick the finer level through rounding.
        let ratio = self.pixels_per_screen_pixel / factor * (1.0 + 1e-9);
        (ratio as u32).max(1).ilog2().min(self.art.levels() - 1)
    }

    /// The screen pixels that a texel of the present level spans.
    pub(super) fn texel_size(&self) -> f64 {
        f64::from(1 << self.level(1.0)) / self.pixels_per_screen_pixel
    }

    /// The tiles of `level` that filtering reads when `area` of the screen is drawn.
    pub(super) fn tiles(&self, level: u32, area: Rect) -> impl Iterator<Item = TileKey> + use<> {
        let half_texel = f64::from(1 << level) / 2.0;
        let pixels = (self.on_screen.overlap(area)).and_then(|shown| {
            shown.transformed(&self.pixel_from_screen).grown(half_texel).overlap(self.art.pixels())
        });
        let side = f64::from(TILE_SIDE << level);
        let Rect { min, max } = pixels.unwrap_or_default();
        let (first, end, art) = ((min / side).as_uvec2(), (max / side).ceil().as_uvec2(), self.sheet.art);
        (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| TileKey { art, level, x, y }))
    }

    pub(super) fn tile_on_screen(&self, key: TileKey) -> Rect {
        let whole = key.pixels();
        Rect { max: whole.max.min(self.art.pixels().max), ..whole }.transformed(&self.screen_from_pixel)
    }

    pub(super) fn texel_from_screen(&self, key: TileKey) -> DAffine2 {
        key.texel_from_pixel() * self.pixel_from_screen
    }
}
