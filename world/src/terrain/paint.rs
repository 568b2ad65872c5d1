//! Paints cells, a square at a time.

use std::sync::LazyLock;

use glam::{IVec2, UVec2, ivec2};
use image::RgbaImage;
use multiversion::multiversion;

use super::field::{Field, REACH};
use super::furnish::way_through;
use super::noise::{ease, hash};
use super::textures::{LEVELS, PERIOD, Texture, step};
use super::{Cells, Grid, PAINTED_PX_PER_SQUARE, Prop, Terrain};
use crate::{TILE_SIDE, TileKey, lattice};

/// A field is worked out at this many steps across a square, and blended between them.
const STEPS: usize = 16;
const SHADES: usize = 256;

/// How a terrain lies on what is under it.
struct Style {
    body: Texture,
    rim: Texture,
    /// These three are in squares.
    rim_width: f32,
    /// How gradually it starts, and how gradually its rim gives way to its body.
    softness: [f32; 2],
    /// How dark a shadow it casts, and how far.
    shadow: [f32; 2],
}

impl Terrain {
    const ALL: [Self; 11] = {
        use Terrain::*;
        [Flagstones, Earth, Tiles, Moss, Boards, Rug, Water, Pool, Rock, Masonry, Tomb]
    };

    fn style(self) -> Style {
        let edged = |body, rim, rim_width, softness, shadow| Style { body, rim, rim_width, softness, shadow };
        let plain = |body, softness, shadow| edged(body, body, 0.0, [softness, 0.01], shadow);
        let built = |rim| edged(Texture::Bedrock, rim, 1.0 / 3.0, [0.012, 0.02], [0.6, 0.45]);
        match self {
            Self::Flagstones => plain(Texture::Flagstones, 0.012, [0.3, 0.05]),
            Self::Tiles => plain(Texture::Tiles, 0.012, [0.3, 0.05]),
            Self::Boards => plain(Texture::Boards, 0.012, [0.5, 0.08]),
            Self::Earth => plain(Texture::Earth, 0.3, [0.0, 0.1]),
            Self::Moss => plain(Texture::Moss, 0.3, [0.15, 0.3]),
            Self::Rug => edged(Texture::Rug, Texture::Gilt, 0.07, [0.012, 0.012], [0.4, 0.06]),
            Self::Water => edged(Texture::Water, Texture::Earth, 0.03, [0.02, 0.3], [0.3, 0.25]),
            Self::Pool => edged(Texture::Water, Texture::Kerb, 0.15, [0.012, 0.012], [0.45, 0.12]),
            Self::Rock => edged(Texture::Bedrock, Texture::Crag, 0.38, [0.02, 0.22], [0.6, 0.48]),
            Self::Masonry => built(Texture::Blocks),
            Self::Tomb => built(Texture::TombBlocks),
        }
    }

    /// For each distance from its edge, how much of the ground beneath, its body and its rim show,
    /// out of 256.
    fn shades(self) -> &'static [[u16; 4]; SHADES] {
        static MADE: LazyLock<[[[u16; 4]; SHADES]; Terrain::ALL.len()]> = LazyLock::new(|| {
            Terrain::ALL.map(|terrain| {
                let Style { rim_width, softness, shadow: [darkness, reach], .. } = terrain.style();
                std::array::from_fn(|shade| {
                    let distance = (shade as f32 / (SHADES - 1) as f32 * 2.0 - 1.0) * REACH;
                    let beneath = step(0.0, distance, softness[0]);
                    let light = 1.0 - darkness * (1.0 - (distance / reach).clamp(0.0, 1.0)).powi(2);
                    let body = ease(step(rim_width, -distance, softness[1]));
                    // A rim is dark at its very edge, as if rounded over.
                    let rounded = if rim_width > 0.0 { (0.6 - distance * 9.0).clamp(0.6, 1.0) } else { 1.0 };
                    [beneath * light, (1.0 - beneath) * body, (1.0 - beneath) * (1.0 - body) * rounded, 0.0]
                        .map(|share| (share * 256.0) as u16)
                })
            })
        });
        &MADE[self as usize]
    }
}

/// One square of a picture.
struct Canvas<'a> {
    /// From its first texel on.
    texels: &'a mut [[u8; 4]],
    stride: usize,
    square: IVec2,
    level: usize,
}

impl Canvas<'_> {
    fn side(&self) -> usize {
        PAINTED_PX_PER_SQUARE as usize >> self.level
    }

    fn rows(&mut self) -> impl Iterator<Item = &mut [[u8; 4]]> {
        let side = self.side();
        self.texels.chunks_mut(self.stride).take(side).map(move |row| &mut row[..side])
    }

    /// The rows of a texture that lie on this square.
    fn rows_of(&self, texture: Texture) -> impl Iterator<Item = &'static [[u8; 4]]> + use<> {
        let (side, corner) = (self.side(), (self.square % PERIOD).as_usizevec2() * self.side());
        let rows = texture.texels(self.level).chunks_exact(side * PERIOD as usize).skip(corner.y);
        rows.map(move |row| &row[corner.x..][..side])
    }

    fn fill(&mut self, texture: Texture) {
        self.rows_of(texture).zip(self.rows()).for_each(|(from, to)| to.copy_from_slice(from));
    }

    fn lay(&mut self, terrain: Terrain, field: &Field) {
        let (side, style) = (self.side(), terrain.style());
        let (steps, mut knots) = (STEPS.min(side), [[0.0; STEPS + 1]; STEPS + 1]);
        for at in lattice(IVec2::ZERO, IVec2::splat(steps as i32 + 1)) {
            let distance = field.distance(at.as_vec2() / steps as f32).clamp(-REACH, REACH);
            knots[at.y as usize][at.x as usize] = (distance / REACH + 1.0) / 2.0 * (SHADES - 1) as f32;
        }
        let (span, mut shades) = (side / steps, [[0; 4]; PAINTED_PX_PER_SQUARE as usize]);
        let (share, table) = (|at: usize| (at as f32 + 0.5) / span as f32, terrain.shades());
        let textures = self.rows_of(style.body).zip(self.rows_of(style.rim));
        for (y, (row, (body, rim))) in self.rows().zip(textures).enumerate() {
            let (above, below, down) = (&knots[y / span], &knots[y / span + 1], share(y % span));
            let line: [f32; STEPS + 1] = std::array::from_fn(|x| above[x] + (below[x] - above[x]) * down);
            for (shades, ends) in shades[..side].chunks_exact_mut(span).zip(line.windows(2)) {
                let rise = (ends[1] - ends[0]) / span as f32;
                let mut shade = ends[0] + rise / 2.0 + 0.5;
                for out in shades {
                    *out = table[shade as u8 as usize];
                    shade += rise;
                }
            }
            mix(row, body, rim, &shades);
        }
    }

    /// `up` is the way that the sprite's top faces.
    fn stamp(&mut self, prop: Prop, up: IVec2) {
        let (last, sprite) = (self.side() as i32 - 1, prop.sprite(self.level).as_chunks::<4>().0);
        for (y, row) in self.rows().enumerate() {
            for (x, texel) in row.iter_mut().enumerate() {
                let from_middle = ivec2(x as i32, y as i32) * 2 - last;
                let at = (ivec2(from_middle.dot(up.perp()), -from_middle.dot(up)) + last) / 2;
                let over = sprite[(at.y * (last + 1) + at.x) as usize];
                for channel in 0..3 {
                    let kept = u16::from(texel[channel]) * u16::from(u8::MAX - over[3]) / 255;
                    texel[channel] = over[channel].saturating_add(kept as u8);
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix(row: &mut [[u8; 4]], body: &[[u8; 4]], rim: &[[u8; 4]], shades: &[[u16; 4]]) {
    for (((texel, body), rim), shade) in row.iter_mut().zip(body).zip(rim).zip(shades) {
        // Two channels at a time fit in 32 bits.
        let pair = |shift: u32| {
            let part =
                |of: &[u8; 4], share: u16| (u32::from_le_bytes(*of) >> shift & 0xff_00ff) * u32::from(share);
            (part(texel, shade[0]) + part(body, shade[1]) + part(rim, shade[2])) >> 8 & 0xff_00ff
        };
        *texel = (pair(0) | pair(8) << 8 | 0xff00_0000).to_le_bytes();
    }
}

fn paint_square(grid: &Grid, canvas: &mut Canvas) {
    let square = canvas.square;
    let here = grid.at(square);
    let field = |terrain: Terrain| {
        // Water runs on under the rock beside it, and rock of one kind under that of a later kind.
        let runs_under = |near: IVec2| {
            let mut around = lattice(near - 1, near + 2);
            let over = grid.at(near).terrain;
            over.is_solid() && over > terrain && around.any(|at| grid.at(at).terrain == terrain)
        };
        // Where two kinds of rock meet, neither has a face.
        let is_in = |near: IVec2| match terrain {
            _ if terrain.is_solid() && here.terrain.is_solid() => grid.is_solid(near),
            _ => grid.at(near).terrain == terrain || terrain.is_rough() && runs_under(near),
        };
        Field::new(grid, square, terrain, is_in)
    };
    canvas.fill(grid.floor.style().body);
    let is_other_rock =
        |terrain: Terrain| terrain.is_solid() && here.terrain.is_solid() && terrain != here.terrain;
    for terrain in
        Terrain::ALL.into_iter().filter(|&terrain| terrain != grid.floor && !is_other_rock(terrain))
    {
        match field(terrain) {
            field if field.is_all(false) => {}
            field if field.is_all(true) => canvas.fill(terrain.style().body),
            field => canvas.lay(terrain, &field),
        }
    }
    if let Some(prop) = here.prop {
        let ways = [IVec2::NEG_Y, IVec2::NEG_X, IVec2::X, IVec2::Y];
        // In a niche, the wall to stand against is the one at its back.
        let walled = |way: &IVec2| grid.is_solid(square + way);
        let back = ways.into_iter().filter(walled).min_by_key(|way| walled(&-way));
        let up = match prop {
            Prop::Door | Prop::LockedDoor => way_through(grid, square),
            _ if prop.seeks_wall() => back.unwrap_or(ways[0]),
            _ => ways[(hash(square, 0) * 3.99) as usize],
        };
        canvas.stamp(prop, up);
    }
}

impl Cells {
    /// A tile of their art, of the given size. They must have been checked.
    pub(crate) fn paint(&self, key: TileKey, size: UVec2) -> RgbaImage {
        let (grid, level) = (Grid::new(self), (key.level as usize).min(LEVELS - 1));
        let squares = ((TILE_SIDE << key.level) / PAINTED_PX_PER_SQUARE) as i32;
        let first = (key.cell().as_ivec2() * squares).min(grid.size - 1);
        let (count, side) = ((grid.size - first).min(IVec2::splat(squares)), PAINTED_PX_PER_SQUARE >> level);
        let mut picture = RgbaImage::new(count.x as u32 * side, count.y as u32 * side);
        let stride = picture.width() as usize;
        for step in lattice(IVec2::ZERO, count) {
            let corner = step.as_usizevec2() * side as usize;
            let texels = &mut picture.as_chunks_mut().0[corner.y * stride + corner.x..];
            paint_square(&grid, &mut Canvas { texels, stride, square: first + step, level });
        }
        match UVec2::from(picture.dimensions()) == size {
            true => picture,
            false => image::imageops::thumbnail(&picture, size.x, size.y),
        }
    }
}
