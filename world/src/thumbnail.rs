//! Pictures made from tiles: those of chunks, props and tokens.

use glam::{DVec2, dvec2};
use image::{Rgba, RgbaImage};
use rustc_hash::FxHashMap;

use crate::{ArtId, Chunk, Error, GUTTER, Pack, TILE_SIDE, TileImage, TileKey};

impl Pack {
    /// All of an art, premultiplied, at its finest level that is no larger than `side`.
    pub fn picture(&self, id: ArtId, side: u32) -> Result<RgbaImage, Error> {
        let art = self.map().art(id);
        let level = art.first_level_within(side);
        let size = art.size.map(|side| side.div_ceil(1 << level));
        let mut picture = RgbaImage::new(size.x, size.y);
        for cell in
            crate::lattice(glam::IVec2::ZERO, art.tile_grid(level).as_ivec2()).map(|cell| cell.as_uvec2())
        {
            let tile = self.tile(TileKey { art: id, level, x: cell.x, y: cell.y })?;
            let rows = tile.texels.chunks((tile.size.x + 2 * GUTTER) as usize).skip(GUTTER as usize);
            for (y, row) in (0..tile.size.y).zip(rows) {
                let start = 4 * ((cell.y * TILE_SIDE + y) * size.x + cell.x * TILE_SIDE) as usize;
                let row = row[GUTTER as usize..][..tile.size.x as usize].as_flattened();
                picture.as_mut()[start..][..row.len()].copy_from_slice(row);
            }
        }
        Ok(picture)
    }

    /// A chunk's art, premultiplied and clear outside its outline, `side` pixels across its longer way.
    pub fn thumbnail(&self, chunk: &Chunk, side: u32) -> Result<RgbaImage, Error> {
        let bounds = chunk.outline.bounds();
        let squares_per_pixel = bounds.size().max_element() / f64::from(side);
        let size = (bounds.size() / squares_per_pixel).round().max(DVec2::ONE).as_uvec2();
        let mut picture = RgbaImage::new(size.x * 2, size.y * 2);
        if let Some(ground) = chunk.ground {
            let art = self.map().art(ground.art);
            let ratio = art.px_per_square.min_element() * squares_per_pixel / 2.0;
            let level = (ratio as u32).max(1).ilog2().min(art.levels() - 1);
            let pixel_from_grid = art.grid_from_pixel().inverse();
            let mut tiles: FxHashMap<TileKey, TileImage> = FxHashMap::default();
            for (x, y, pixel) in picture.enumerate_pixels_mut() {
                let point = bounds.min + (dvec2(x.into(), y.into()) + 0.5) * squares_per_pixel / 2.0;
                let in_art = pixel_from_grid.transform_point2(point + ground.at);
                if !art.pixels().grown(-1e-6).contains(in_art) || !chunk.outline.contains(point) {
                    continue;
                }
                let texel = in_art.as_uvec2() >> level;
                let key = TileKey { art: ground.art, level, x: texel.x / TILE_SIDE, y: texel.y / TILE_SIDE };
                let tile = match tiles.entry(key) {
                    std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                    std::collections::hash_map::Entry::Vacant(slot) => slot.insert(self.tile(key)?),
                };
                let at = texel % TILE_SIDE + GUTTER;
                *pixel = Rgba(tile.texels[(at.y * (tile.size.x + 2 * GUTTER) + at.x) as usize]);
            }
        }
        Ok(image::imageops::thumbnail(&picture, size.x, size.y))
    }
}
