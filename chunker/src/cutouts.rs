//! Slices the pictures of props and tokens into a pack.

use std::collections::hash_map::Entry;
use std::io::Write;

use farscroll_world::{Art, ArtId, Extra, Orientation, PackWriter, Rect, Thing, lattice};
use glam::{DVec2, IVec2, UVec2};
use image::imageops::{self, FilterType};
use image::{ImageReader, RgbaImage};
use rustc_hash::FxHashMap;

use crate::decode::Picture;
use crate::progress::Meter;
use crate::scene::Cutout;
use crate::{Cause, Encoding, Scene, pyramid};

/// In pixels: the most that a prop and a token are kept at, and the side of the pieces of a large prop.
const PROP_SIDE: u32 = 8192;
const TOKEN_SIDE: u32 = 512;
const PIECE_SIDE: u32 = 1024;

/// Each with the part of the whole that it is, from 0 to 1.
type Pieces = Vec<(ArtId, Rect)>;

fn read(cutout: &Cutout, most: u32) -> Option<RgbaImage> {
    let mut picture = ImageReader::open(&cutout.path).ok()?.with_guessed_format().ok()?.decode().ok()?;
    if picture.width().max(picture.height()) > most {
        picture = picture.resize(most, most, FilterType::Triangle);
    }
    let mut picture = picture.into_rgba8();
    cutout.is_flipped[0].then(|| imageops::flip_horizontal_in_place(&mut picture));
    cutout.is_flipped[1].then(|| imageops::flip_vertical_in_place(&mut picture));
    picture
        .pixels_mut()
        .for_each(|pixel| pixel[3] = (u16::from(pixel[3]) * u16::from(cutout.opacity) / 255) as u8);
    Some(picture)
}

/// Pieces that are wholly clear are left out.
fn slice<W: Write + Send>(
    whole: &RgbaImage,
    encoding: Encoding,
    pack: &mut PackWriter<W>,
    meter: &mut Meter,
) -> Result<Pieces, Cause> {
    let (all, mut pieces) = (UVec2::from(whole.dimensions()), Vec::new());
    for corner in lattice(IVec2::ZERO, all.map(|side| side.div_ceil(PIECE_SIDE)).as_ivec2())
        .map(|cell| cell.as_uvec2() * PIECE_SIDE)
    {
        let size = (all - corner).min(UVec2::splat(PIECE_SIDE));
        let piece = imageops::crop_imm(whole, corner.x, corner.y, size.x, size.y).to_image();
        if piece.pixels().any(|pixel| pixel[3] > 0) {
            let (orientation, px_per_square) = (Orientation::Upright, size.as_dvec2());
            let art = Art { size, orientation, px_per_square, origin: DVec2::ZERO, painted: None };
            let sliced =
                pyramid::slice(&mut Picture::from_rgba(piece), &art, encoding, pack, None, meter.split(0.0))?;
            pieces.push((
                sliced.0,
                Rect::new(corner.as_dvec2() / all.as_dvec2(), size.as_dvec2() / all.as_dvec2()),
            ));
        }
    }
    Ok(pieces)
}

/// Gives a scene's extras the pack's own numbers for their arts.
pub(crate) fn add<W: Write + Send>(
    scene: &mut Scene,
    encoding: Encoding,
    pack: &mut PackWriter<W>,
    mut meter: Meter,
) -> Result<(), Cause> {
    let mut made: FxHashMap<(ArtId, u32), Option<Pieces>> = FxHashMap::default();
    for mut extra in std::mem::take(&mut scene.extras) {
        let Some(cutout) = extra.art() else {
            scene.extras.push(extra);
            continue;
        };
        let key = (cutout, if matches!(extra.thing, Thing::Token { .. }) { TOKEN_SIDE } else { PROP_SIDE });
        if let Entry::Vacant(slot) = made.entry(key) {
            let whole = scene.cutouts.get(cutout.0 as usize).and_then(|cutout| read(cutout, key.1));
            slot.insert(whole.map(|whole| slice(&whole, encoding, pack, &mut meter)).transpose()?);
        }
        if made[&key].is_none() {
            scene.lose("videos, and other pictures that cannot be read");
        }
        let mut pieces = made[&key].iter().flatten();
        match &mut extra.thing {
            Thing::Token { art, .. } => {
                *art = pieces.next().map(|&(art, _)| art);
                scene.extras.push(extra);
            }
            &mut Thing::Prop { size, turn, order, overhead, .. } => {
                scene.extras.extend(pieces.map(|&(art, part)| Extra {
                    at: extra.at + DVec2::from_angle(turn.to_radians()).rotate((part.centre() - 0.5) * size),
                    hidden: extra.hidden,
                    thing: Thing::Prop { art, size: size * part.size(), turn, order, overhead },
                }))
            }
            _ => {}
        }
    }
    Ok(())
}
