//! Paints a group's art, a tile at a time: imported art, then squares, then walls and props.

use std::sync::{Arc, PoisonError};

use glam::{DAffine2, DVec2, IVec2, UVec2};
use image::RgbaImage;

use super::{Built, Placeable, Stamp};
use crate::terrain::{Grid, LEVELS, over};
use crate::{
    Area, ArtId, DoorKind, Error, Fixture, GUTTER, Kind, PAINTED_PX_PER_SQUARE, Rect, Square, Stencil, Stops,
    TILE_SIDE, TileImage, TileKey, lattice,
};

/// Where there is no ground.
const VOID: [u8; 4] = [52, 55, 62, 255];
/// In squares: half of a wall's thickness.
const WALL: f64 = 0.085;
/// Past this level, walls and props are too small to draw.
const LAST_DETAILED: u32 = 5;

/// The pixels of one tile, and the squares that they show.
struct Sheet {
    texels: Vec<[u8; 4]>,
    size: IVec2,
    corner: IVec2,
    /// Pixels to a square.
    zoom: f64,
    /// With `step` 1, those round it too. Far off, only every `step`th square has a pixel.
    held: Area,
    step: i32,
    squares: Vec<Square>,
}

/// Clamped to its edges.
#[inline]
fn sample(texels: &[[u8; 4]], size: IVec2, at: DVec2) -> [u8; 4] {
    let fine = ((at - 0.5) * 256.0 + 0.5).as_ivec2().clamp(IVec2::ZERO, (size - 1) * 256);
    let (first, share) = (fine >> 8i32, (fine & 255).as_uvec2());
    let last = (first + 1).min(size - 1);
    let at = |x: i32, y: i32| u32::from_le_bytes(texels[(y * size.x + x) as usize]);
    // Two channels at a time fit in 32 bits.
    let mix = |a: u32, b: u32, share: u32| {
        let pair = |shift: u32| {
            ((a >> shift & 0xff_00ff) * (256 - share) + (b >> shift & 0xff_00ff) * share + 0x80_0080) >> 8
                & 0xff_00ff
        };
        pair(0) | pair(8) << 8
    };
    let [upper, lower] = [first.y, last.y].map(|y| mix(at(first.x, y), at(last.x, y), share.x));
    mix(upper, lower, share.y).to_le_bytes()
}

/// The squares to a pixel, or 1 if that is less.
fn step_of(level: u32) -> i32 {
    1 << level.saturating_sub(PAINTED_PX_PER_SQUARE.ilog2())
}

fn pixels_of(squares: IVec2, level: u32) -> IVec2 {
    (squares * PAINTED_PX_PER_SQUARE as i32 + (1 << level) - 1) >> level
}

impl Sheet {
    fn point(&self, pixel: IVec2) -> DVec2 {
        self.corner.as_dvec2() + (pixel.as_dvec2() + 0.5) / self.zoom
    }

    /// The square of a pixel, counted among those that are held.
    #[inline]
    fn place(&self, pixel: IVec2) -> usize {
        let within = pixel >> (self.zoom as u32).max(1).ilog2();
        let at = (within + (self.corner - self.held.min) / self.step).min(self.held.size() / self.step - 1);
        (at.y * (self.held.size().x / self.step) + at.x) as usize
    }

    fn pixels(&self, area: Rect) -> Area {
        let [min, max] = [area.min, area.max].map(|point| (point - self.corner.as_dvec2()) * self.zoom);
        Area::around(Rect { min, max }).overlap(Area::new(IVec2::ZERO, self.size)).unwrap_or_default()
    }

    fn texel(&mut self, pixel: IVec2) -> &mut [u8; 4] {
        &mut self.texels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    /// They are drawn as one shape, so that a secret door leaves no seam. Imported art has its own.
    fn walls(&mut self, things: &[Placeable]) {
        let mut nearest: Vec<(f32, bool)> = Vec::new();
        for thing in things {
            let is_window = match thing {
                Placeable::Fixture(Fixture::Wall(wall))
                    if wall.blocks.movement && wall.blocks.sight != Stops::Second =>
                {
                    wall.blocks.sight == Stops::Never
                }
                Placeable::Fixture(Fixture::Door(door)) if door.kind != DoorKind::Door => {
                    door.kind == DoorKind::Window
                }
                _ => continue,
            };
            nearest.resize(self.texels.len(), (f32::MAX, false));
            let (line, parts) = (thing.line(), thing.line().length().ceil().max(1.0));
            for part in 0..parts as u32 {
                let [from, to] = [part, part + 1].map(|end| line.from.lerp(line.to, f64::from(end) / parts));
                for pixel in
                    self.pixels(Rect::between(from, to).grown(3.0 * WALL + 1.0 / self.zoom)).squares()
                {
                    let (known, distance) = (
                        &mut nearest[(pixel.y * self.size.x + pixel.x) as usize],
                        (line.distance(self.point(pixel)) * 4096.0).round() as f32 / 4096.0,
                    );
                    *known = if (distance, is_window) < *known { (distance, is_window) } else { *known };
                }
            }
        }
        let (half, zoom) = (WALL as f32, self.zoom as f32);
        for (pixel, (distance, is_window)) in
            lattice(IVec2::ZERO, self.size).zip(nearest).filter(|(_, (distance, _))| *distance < f32::MAX)
        {
            let square = self.squares[self.place(pixel)];
            if square.art == 0 || square.terrain() != Kind::NONE {
                let (cover, core) = (
                    ((half - distance) * zoom + 0.5).clamp(0.0, 1.0),
                    (1.3 - distance / half).clamp(0.35, 1.0),
                );
                let shadow = 0.5 * (1.0 - (distance - half) / (2.0 * half)).clamp(0.0, 1.0).powi(2);
                let [r, g, b] = if is_window { [150.0, 200.0, 226.0] } else { [160.0, 152.0, 140.0] }
                    .map(|level: f32| (level * core * cover) as u8);
                over(self.texel(pixel), [r, g, b, (255.0 * (cover + shadow * (1.0 - cover))) as u8]);
            }
        }
    }
}

impl Built {
    fn source_tile(&self, source: u32, key: TileKey) -> Result<Arc<TileImage>, Error> {
        let known = |make: &dyn Fn() -> Result<(Arc<TileImage>, usize), ()>| {
            self.tiles.lock().unwrap_or_else(PoisonError::into_inner).get((source, key), make)
        };
        if let Ok(tile) = known(&|| Err(())) {
            return Ok(tile);
        }
        let tile = Arc::new(self.kit.packs[&source].tile(key)?);
        Ok(known(&|| Ok((Arc::clone(&tile), size_of_val(&tile.texels[..])))).unwrap_or(tile))
    }

    /// In the squares that name it, which are all within some pixels.
    fn stamp(&self, sheet: &mut Sheet, number: u16, stamp: &Stamp, within: Area) -> Result<(), Error> {
        let Some(art) =
            self.kit.packs.get(&stamp.source).and_then(|pack| pack.manifest().arts.get(stamp.art.0 as usize))
        else {
            return Ok(());
        };
        let level = ((art.px_per_square.min_element() / sheet.zoom * (1.0 + 1e-9)) as u32)
            .max(1)
            .ilog2()
            .min(art.levels() - 1);
        let world_from_pixel = DAffine2::from_scale_angle_translation(
            DVec2::splat(sheet.zoom.recip()),
            0.0,
            sheet.corner.as_dvec2(),
        );
        let shrink = DAffine2::from_scale(DVec2::splat(f64::from(1 << level).recip()));
        let texel_from_pixel =
            shrink * (stamp.layer_from_grid() * art.grid_from_pixel()).inverse() * world_from_pixel;
        let whole = art.pixels().transformed(&shrink);
        let Some(needed) = within.transformed(&texel_from_pixel).grown(1).overlap(Area::around(whole)) else {
            return Ok(());
        };
        let mut texels = vec![[0; 4]; needed.count()];
        for (cell, covered) in needed.blocks(TILE_SIDE as i32) {
            let tile = self.source_tile(
                stamp.source,
                TileKey { art: stamp.art, level, x: cell.x as u32, y: cell.y as u32 },
            )?;
            let (part, padded) = (
                covered.overlap(needed).unwrap_or_default(),
                Area::new(covered.min, tile.size.as_ivec2()).grown(GUTTER as i32),
            );
            for start in (part.min.y..part.end.y).map(|y| part.min.with_y(y)) {
                let length = part.size().x as usize;
                texels[needed.index(start)..][..length]
                    .copy_from_slice(&tile.texels[padded.index(start)..][..length]);
            }
        }
        for pixel in within.squares() {
            let at = texel_from_pixel.transform_point2(pixel.as_dvec2() + 0.5);
            if sheet.squares[sheet.place(pixel)].art == number && whole.contains(at) {
                over(sheet.texel(pixel), sample(&texels, needed.size(), at - needed.min.as_dvec2()));
            }
        }
        Ok(())
    }

    /// With the layers that are opaque, and perhaps one that is not. `area` starts on a pixel of the level.
    fn paint(&self, level: u32, area: Area, also: Option<u32>) -> Result<Sheet, Error> {
        let (size, zoom) =
            (pixels_of(area.size(), level), f64::from(PAINTED_PX_PER_SQUARE) / f64::from(1 << level));
        let step = step_of(level);
        let held = if step > 1 {
            Area::new(area.min, size * step)
        } else {
            area.grown(2).overlap(self.canvas).unwrap_or(area)
        };
        let (squares, stamps, layers) = {
            let state = self.state();
            let stack = self.stack(&state, |layer| layer.opacity >= 100 || Some(layer.id) == also);
            (
                stack.squares(held.min, held.size() / step, step),
                stack.stamps,
                stack.layers.iter().map(|(layer, ..)| layer.id).collect::<Vec<_>>(),
            )
        };
        let mut sheet = Sheet {
            texels: vec![VOID; size.element_product() as usize],
            size,
            corner: area.min,
            zoom,
            held,
            step,
            squares,
        };
        let mut extents = vec![Area::default(); stamps.len() + 1];
        for (at, square) in
            lattice(IVec2::ZERO, held.size() / step).zip(&sheet.squares).filter(|(_, square)| square.art != 0)
        {
            let extent = &mut extents[usize::from(square.art)];
            *extent = extent.union(Area::new(held.min + at * step, IVec2::splat(step)));
        }
        for ((number, stamp), extent) in
            (1..).zip(&stamps).zip(&extents[1..]).filter(|(_, extent)| extent.count() > 0)
        {
            let within = sheet.pixels(extent.rect());
            self.stamp(&mut sheet, number, stamp, within)?;
        }
        if (level as usize) < LEVELS {
            Grid::of(held, self.canvas, sheet.squares.clone()).paint(
                area,
                level as usize,
                &self.kit.skins,
                &mut sheet.texels,
            );
        } else {
            let mut colours = rustc_hash::FxHashMap::default();
            for pixel in lattice(IVec2::ZERO, size) {
                let terrain = sheet.squares[sheet.place(pixel)].terrain();
                if terrain != Kind::NONE {
                    *sheet.texel(pixel) =
                        *colours.entry(terrain).or_insert_with(|| terrain.colour(&self.kit.skins));
                }
            }
        }
        let things =
            (level <= LAST_DETAILED).then(|| self.placeables(area.grown(1).rect())).into_iter().flatten();
        let things: Vec<Placeable> =
            things.filter(|(layer, ..)| layers.contains(layer)).map(|(.., thing)| thing).collect();
        for thing in &things {
            let &Placeable::Prop { at, kind, across, down } = thing else { continue };
            let (sprite, own) = (
                kind.sprite(across.length() * zoom, &self.kit.skins),
                glam::DMat2::from_cols(across, down).inverse(),
            );
            let side = IVec2::splat(sprite.len().isqrt() as i32);
            for pixel in sheet.pixels(thing.bounds()).squares().filter(|_| !sprite.is_empty()) {
                let share = own * (sheet.point(pixel) - at) + 0.5;
                (share.floor() == DVec2::ZERO)
                    .then(|| over(sheet.texel(pixel), sample(sprite, side, share * side.as_dvec2())));
            }
        }
        sheet.walls(&things);
        Ok(sheet)
    }

    /// A tile of [`Self::art`]. It is opaque.
    pub fn picture(&self, key: TileKey) -> Result<RgbaImage, Error> {
        self.region(key.level, Area::around(self.tile_area(key)))
    }

    fn region(&self, level: u32, area: Area) -> Result<RgbaImage, Error> {
        let size = pixels_of(area.size(), level).as_uvec2();
        if let Some(stencil) = &self.heat {
            let square = |x: u32, y: u32| {
                area.min + (UVec2::new(x, y) << level >> PAINTED_PX_PER_SQUARE.ilog2()).as_ivec2()
            };
            return Ok(RgbaImage::from_fn(size.x, size.y, |x, y| {
                Stencil::heat(stencil.get(square(x, y))).into()
            }));
        }
        let veils: Vec<(u32, u8)> = self
            .stack(&self.state(), |layer| layer.opacity < 100)
            .layers
            .iter()
            .map(|(layer, ..)| (layer.id, layer.opacity))
            .collect();
        let mut texels = self.paint(level, area, None)?.texels;
        let plain = if veils.is_empty() { Vec::new() } else { texels.clone() };
        for (layer, opacity) in veils {
            for ((texel, _), with) in texels
                .iter_mut()
                .zip(&plain)
                .zip(self.paint(level, area, Some(layer))?.texels)
                .filter(|((_, plain), with)| *plain != with)
            {
                *texel = std::array::from_fn(|c| {
                    ((u16::from(texel[c]) * u16::from(100 - opacity)
                        + u16::from(with[c]) * u16::from(opacity))
                        / 100) as u8
                });
            }
        }
        Ok(RgbaImage::from_raw(size.x, size.y, texels.into_flattened()).unwrap_or_default())
    }

    /// As [`Self::picture`]. Of one that was lately made, only the part that has changed is painted again.
    pub fn tile(&self, key: TileKey) -> Result<TileImage, Error> {
        let painted = || self.painted.lock().unwrap_or_else(PoisonError::into_inner);
        let (old, age, whole) =
            (painted().get(key, || Err(())).ok(), self.age(), Area::around(self.tile_area(key)));
        let tile = match old.and_then(|(since, tile)| Some((self.changed_since(since, whole.rect())?, tile)))
        {
            Some((changed, old)) => {
                let (mut tile, step) = (TileImage::clone(&old), step_of(key.level));
                let [min, end] = [changed.min, changed.end + step - 1]
                    .map(|at| whole.min + (at - whole.min) / step * step);
                if let Some(part) = (Area { min, end }).overlap(whole).filter(|_| changed.count() > 0) {
                    tile.paste(&self.region(key.level, part)?, pixels_of(part.min - whole.min, key.level));
                }
                tile
            }
            None => TileImage::of_opaque(self.picture(key)?),
        };
        // A mask is built afresh for each change.
        if self.heat.is_none() {
            let mut painted = painted();
            painted.kept.remove(key);
            _ = painted
                .get(key, || Ok::<_, ()>(((age, Arc::new(tile.clone())), TileImage::bytes_for(tile.size))));
        }
        Ok(tile)
    }

    /// How bright each square is drawn.
    pub fn brightness(&self) -> Result<Stencil, Error> {
        use rayon::prelude::*;
        // Imported art has no level smaller than a tile, and would only be sampled there.
        let level = PAINTED_PX_PER_SQUARE.ilog2().min(self.art().levels() - 1);
        let side = PAINTED_PX_PER_SQUARE >> level;
        let cells = Area::new(IVec2::ZERO, self.art().tile_grid(level).as_ivec2());
        let tile =
            |cell: IVec2| self.picture(TileKey { art: ArtId(0), level, x: cell.x as u32, y: cell.y as u32 });
        let tiles: Vec<RgbaImage> =
            cells.squares().collect::<Vec<_>>().into_par_iter().map(tile).collect::<Result<_, _>>()?;
        Ok(Stencil::from_fn(self.canvas, |square| {
            let corner = (square - self.canvas.min).as_uvec2() * side;
            let (tile, first) =
                (&tiles[cells.index((corner / TILE_SIDE).as_ivec2())], (corner % TILE_SIDE).as_ivec2());
            let luma = |at: IVec2| {
                let [r, g, b, _] = tile.get_pixel(at.x as u32, at.y as u32).0.map(u64::from);
                2126 * r + 7152 * g + 722 * b
            };
            (lattice(first, first + side as i32).map(luma).sum::<u64>() / u64::from(255 * side * side)) as u16
        }))
    }
}
