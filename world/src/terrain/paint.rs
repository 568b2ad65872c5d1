//! Paints cells, a square at a time.

use std::sync::{Arc, LazyLock};

use glam::{IVec2, UVec2, ivec2};
use image::RgbaImage;
use multiversion::multiversion;

use super::field::{Field, REACH};
use super::furnish::way_through;
use super::noise::{ease, hash};
use super::textures::{LEVELS, PERIOD, Texture, step};
use super::{Cells, Grid, Kind, PAINTED_PX_PER_SQUARE, Prop, Skin, Terrain};
use crate::{Area, TILE_SIDE, TileKey, lattice};

/// A field is worked out at this many steps across a square, and blended between them.
const STEPS: usize = 16;
const SHADES: usize = 256;

type Skins = rustc_hash::FxHashMap<Kind, Arc<Skin>>;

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
    const ALL: [Self; 13] = {
        use Terrain::*;
        [Flagstones, Earth, Sand, Tiles, Grass, Moss, Boards, Rug, Water, Pool, Rock, Masonry, Tomb]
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
            Self::Sand => plain(Texture::Sand, 0.3, [0.0, 0.1]),
            Self::Grass => plain(Texture::Grass, 0.2, [0.15, 0.2]),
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

impl Kind {
    /// Those of a terrain's body and of its rim.
    fn textures(self, level: usize, skins: &Skins) -> [&[[u8; 4]]; 2] {
        let Style { body, rim, .. } = self.terrain().unwrap_or_default().style();
        skins
            .get(&self)
            .map_or_else(|| [body.texels(level), rim.texels(level)], |skin| [skin.level(level); 2])
    }

    /// That of a terrain from far off.
    pub(crate) fn colour(self, skins: &Skins) -> [u8; 4] {
        let texels = self.textures(LEVELS - 1, skins)[0];
        let some = || texels.iter().step_by(texels.len() / 15);
        [0, 1, 2, 3].map(|channel| {
            if channel == 3 {
                u8::MAX
            } else {
                (some().map(|texel| usize::from(texel[channel])).sum::<usize>() / some().count()) as u8
            }
        })
    }

    /// A prop's square picture, premultiplied, to be drawn some pixels wide. It may have none.
    pub(crate) fn sprite(self, pixels: f64, skins: &Skins) -> &[[u8; 4]] {
        let level = |side: u32, levels: usize| {
            (((f64::from(side) / pixels) as u32).max(1).ilog2() as usize).min(levels - 1)
        };
        match skins.get(&self) {
            Some(skin) => skin.level(level(Skin::SIDE, LEVELS + 2)),
            None => self
                .prop()
                .map_or(&[], |prop| prop.sprite(level(PAINTED_PX_PER_SQUARE, LEVELS)).as_chunks().0),
        }
    }

    /// A small picture for a button: a prop on a floor, or a terrain.
    pub fn icon(self, skins: &Skins) -> RgbaImage {
        let (bare, is_rock) = (super::Square::EMPTY, self.is_solid());
        let ground = bare.with(
            super::Slot::Terrain,
            Kind::of_terrain(if self.prop() == Some(Prop::SecretDoor) {
                Terrain::Masonry
            } else {
                Terrain::Flagstones
            }),
        );
        // Rock is shown by its face.
        let squares = [
            ground.with(self.slot(), self),
            if is_rock || ground.terrain().is_solid() {
                bare.with(super::Slot::Terrain, Kind::of_terrain(Terrain::Flagstones))
            } else {
                ground.with(self.slot(), self)
            },
        ];
        let (all, side) = (Area::new(IVec2::ZERO, ivec2(1, 2)), PAINTED_PX_PER_SQUARE >> 1);
        let mut picture = RgbaImage::new(side, side);
        Grid::of(all, all, squares.to_vec()).paint(
            Area::of(IVec2::ZERO),
            1,
            skins,
            picture.as_chunks_mut().0,
        );
        let leaf = matches!(self.prop(), Some(Prop::Door | Prop::LockedDoor))
            .then(|| Prop::DoorLeaf.sprite(1).as_chunks().0);
        picture
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(leaf.unwrap_or_default())
            .for_each(|(texel, &leaf)| over(texel, leaf));
        picture
    }
}

/// Lays a premultiplied texel over an opaque one.
#[inline]
pub(crate) fn over(texel: &mut [u8; 4], top: [u8; 4]) {
    for channel in 0..3 {
        let kept = u16::from(texel[channel]) * u16::from(u8::MAX - top[3]) / 255;
        texel[channel] = top[channel].saturating_add(kept as u8);
    }
}

/// One square of a picture.
struct Canvas<'a> {
    /// From its first texel on.
    texels: &'a mut [[u8; 4]],
    stride: usize,
    square: IVec2,
    level: usize,
    skins: &'a Skins,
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
    fn rows_of<'t>(&self, texture: &'t [[u8; 4]]) -> impl Iterator<Item = &'t [[u8; 4]]> + use<'t> {
        let (side, corner) = (self.side(), (self.square & (PERIOD - 1)).as_usizevec2() * self.side());
        texture.chunks_exact(side * PERIOD as usize).skip(corner.y).map(move |row| &row[corner.x..][..side])
    }

    fn fill(&mut self, kind: Kind) {
        let [body, _] = kind.textures(self.level, self.skins);
        self.rows_of(body).zip(self.rows()).for_each(|(from, to)| to.copy_from_slice(from));
    }

    fn lay(&mut self, kind: Kind, field: &Field) {
        let (side, terrain, [body, rim]) =
            (self.side(), kind.terrain().unwrap_or_default(), kind.textures(self.level, self.skins));
        let (steps, mut knots) = (STEPS.min(side), [[0.0; STEPS + 1]; STEPS + 1]);
        for at in lattice(IVec2::ZERO, IVec2::splat(steps as i32 + 1)) {
            let distance = field.distance(at.as_vec2() / steps as f32).clamp(-REACH, REACH);
            knots[at.y as usize][at.x as usize] = (distance / REACH + 1.0) / 2.0 * (SHADES - 1) as f32;
        }
        let (span, mut shades) = (side / steps, [[0; 4]; PAINTED_PX_PER_SQUARE as usize]);
        let (share, table) = (|at: usize| (at as f32 + 0.5) / span as f32, terrain.shades());
        let textures = self.rows_of(body).zip(self.rows_of(rim));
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
    fn stamp(&mut self, kind: Kind, up: IVec2) {
        let (last, sprite) = (self.side() as i32 - 1, kind.sprite(self.side() as f64, self.skins));
        for (y, row) in self.rows().enumerate().filter(|_| !sprite.is_empty()) {
            for (x, texel) in row.iter_mut().enumerate() {
                let from_middle = ivec2(x as i32, y as i32) * 2 - last;
                let at = (ivec2(from_middle.dot(up.perp()), -from_middle.dot(up)) + last) / 2;
                over(texel, sprite[(at.y * (last + 1) + at.x) as usize]);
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

fn paint_square(grid: &Grid, canvas: &mut Canvas, nearby: &mut Vec<Kind>) {
    let (square, order) = (canvas.square, |kind: Kind| (kind.terrain(), kind));
    let (here, terrain_at) = (grid.at(square), |at: IVec2| grid.at(at).terrain());
    let field = |kind: Kind, terrain: Terrain| {
        // Water runs on under the rock beside it, and rock of one kind under that of a later kind.
        let runs_under = |near: IVec2| {
            let over = terrain_at(near);
            over.is_solid()
                && order(over) > order(kind)
                && lattice(near - 1, near + 2).any(|at| terrain_at(at) == kind)
        };
        // Where two kinds of rock meet, neither has a face.
        let is_in = |near: IVec2| match kind {
            _ if kind.is_solid() && here.terrain().is_solid() => grid.is_solid(near),
            _ => terrain_at(near) == kind || terrain.is_rough() && runs_under(near),
        };
        Field::new(grid, square, terrain, is_in)
    };
    // Beside a square that has no terrain, what is already there lies under all.
    let lowest = || {
        lattice(square - 1, square + 2)
            .map(terrain_at)
            .min_by_key(|&kind| order(kind))
            .filter(|kind| !kind.is_solid())
    };
    let floor = Some(grid.floor).filter(|&floor| floor != Kind::NONE).or_else(lowest).unwrap_or_default();
    (floor != Kind::NONE).then(|| canvas.fill(floor));
    nearby.clear();
    for kind in lattice(square - 2, square + 3).map(terrain_at) {
        let is_other_rock = kind.is_solid() && here.terrain().is_solid() && kind != here.terrain();
        nearby.extend((kind != floor && !is_other_rock && !nearby.contains(&kind)).then_some(kind));
    }
    nearby.sort_by_key(|&kind| order(kind));
    for (kind, terrain) in nearby.iter().filter_map(|&kind| Some((kind, kind.terrain()?))) {
        match field(kind, terrain) {
            field if field.is_all(false) => {}
            field if field.is_all(true) => canvas.fill(kind),
            field => canvas.lay(kind, &field),
        }
    }
    for kind in here.kinds.into_iter().skip(1).filter(|&kind| kind != Kind::NONE) {
        let ways = [IVec2::NEG_Y, IVec2::NEG_X, IVec2::X, IVec2::Y];
        // In a niche, the wall to stand against is the one at its back.
        let walled = |way: &IVec2| grid.is_solid(square + way);
        let back = ways.into_iter().filter(walled).min_by_key(|way| walled(&-way));
        let up = match kind.prop() {
            Some(Prop::Door | Prop::LockedDoor) => way_through(grid, square),
            Some(prop) if prop.seeks_wall() => back.unwrap_or(ways[0]),
            Some(_) => ways[(hash(square, 0) * 3.99) as usize],
            None => ways[0],
        };
        canvas.stamp(kind, up);
    }
}

impl Grid {
    /// Paints some of its squares over a picture of just those.
    pub(crate) fn paint(&self, area: Area, level: usize, skins: &Skins, texels: &mut [[u8; 4]]) {
        let (side, mut nearby) = (PAINTED_PX_PER_SQUARE as usize >> level, Vec::new());
        let stride = area.size().x as usize * side;
        for square in area.squares() {
            let corner = (square - area.min).as_usizevec2() * side;
            paint_square(
                self,
                &mut Canvas {
                    texels: &mut texels[corner.y * stride + corner.x..],
                    stride,
                    square,
                    level,
                    skins,
                },
                &mut nearby,
            );
        }
    }
}

impl Cells {
    /// A tile of their art, of the given size. They must have been checked.
    pub(crate) fn paint(&self, key: TileKey, size: UVec2) -> RgbaImage {
        let (grid, level) = (Grid::new(self), (key.level as usize).min(LEVELS - 1));
        let squares = ((TILE_SIDE << key.level) / PAINTED_PX_PER_SQUARE) as i32;
        let first = (key.cell().as_ivec2() * squares).min(grid.held.end - 1);
        let (count, side) =
            ((grid.held.end - first).min(IVec2::splat(squares)), PAINTED_PX_PER_SQUARE >> level);
        let mut picture = RgbaImage::new(count.x as u32 * side, count.y as u32 * side);
        grid.paint(Area::new(first, count), level, &Skins::default(), picture.as_chunks_mut().0);
        match UVec2::from(picture.dimensions()) == size {
            true => picture,
            false => image::imageops::thumbnail(&picture, size.x, size.y),
        }
    }
}
