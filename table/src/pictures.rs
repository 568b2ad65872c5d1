//! The pictures of tokens and props, which a game keeps in its own file.

use std::io::Cursor;
use std::path::Path;

use farscroll_world::Skin;
use glam::{DVec2, UVec2, dvec2};
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};

use crate::error::Result;
use crate::store::Store;
use crate::{Error, PictureId, Refusal, Table, limits};

const TOKEN_SIDE: u32 = 512;
pub(crate) const PROP_SIDE: u32 = 2048;

fn read(path: &Path) -> ImageResult<DynamicImage> {
    let mut reader =
        ImageReader::new(std::io::BufReader::new(std::fs::File::open(path)?)).with_guessed_format()?;
    let mut most = image::Limits::default();
    (most.max_image_width, most.max_image_height) = (Some(limits::PICTURE_SIDE), Some(limits::PICTURE_SIDE));
    reader.limits(most);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// The middle of a picture, cut round.
fn round(picture: &DynamicImage) -> RgbaImage {
    let side = picture.width().min(picture.height()).min(TOKEN_SIDE);
    let mut disc = picture.resize_to_fill(side, side, FilterType::Triangle).into_rgba8();
    let radius = f64::from(side) / 2.0;
    for (x, y, pixel) in disc.enumerate_pixels_mut() {
        let inside = radius - (dvec2(x.into(), y.into()) + 0.5).distance(DVec2::splat(radius));
        pixel[3] = (f64::from(pixel[3]) * (inside + 0.5).clamp(0.0, 1.0)) as u8;
    }
    disc
}

/// As a game keeps it, with its size.
pub(crate) fn encode(picture: DynamicImage, is_for_token: bool) -> ImageResult<(Vec<u8>, UVec2)> {
    let picture = match picture.width().max(picture.height()) {
        _ if is_for_token => round(&picture),
        ..=PROP_SIDE => picture.into_rgba8(),
        _ => picture.resize(PROP_SIDE, PROP_SIDE, FilterType::Triangle).into_rgba8(),
    };
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).map(|()| (png.into_inner(), picture.dimensions().into()))
}

/// The same picture is kept once.
pub(crate) fn keep(store: &Store, png: &[u8]) -> Result<PictureId> {
    let row = (crc32fast::hash(png), png);
    let found = match store.first("SELECT id FROM pictures WHERE crc = ? AND png = ?", row)? {
        None => store.first("INSERT INTO pictures (crc, png) VALUES (?, ?) RETURNING id", row)?,
        known => known,
    };
    Ok(PictureId(found.map_or(0, |(id,)| id)))
}

/// Returns its id and its size.
pub(crate) fn import(store: &Store, path: &Path, is_for_token: bool) -> Result<(PictureId, UVec2)> {
    import_as(store, path, |picture| encode(picture, is_for_token))
}

/// A terrain's picture fills a skin, and a prop's is fitted within one.
pub(crate) fn import_skin(store: &Store, path: &Path, is_terrain: bool) -> Result<PictureId> {
    let fit = |picture: DynamicImage| {
        let resize = if is_terrain { DynamicImage::resize_to_fill } else { DynamicImage::resize };
        let picture = resize(&picture, Skin::SIDE, Skin::SIDE, FilterType::Triangle).into_rgba8();
        let backing = [0, 0, 0, if is_terrain { u8::MAX } else { 0 }];
        let mut skin = RgbaImage::from_pixel(Skin::SIDE, Skin::SIDE, backing.into());
        let [x, y] = [picture.width(), picture.height()].map(|side| i64::from(Skin::SIDE - side) / 2);
        image::imageops::overlay(&mut skin, &picture, x, y);
        encode(skin.into(), false)
    };
    Ok(import_as(store, path, fit)?.0)
}

fn import_as(
    store: &Store,
    path: &Path,
    encode: impl FnOnce(DynamicImage) -> ImageResult<(Vec<u8>, UVec2)>,
) -> Result<(PictureId, UVec2)> {
    let (png, size) = read(path).and_then(encode).map_err(|cause| match cause {
        image::ImageError::Unsupported(_) => Error::in_file(path, "it is not a JPEG, PNG or WebP picture"),
        image::ImageError::Limits(_) => {
            Error::in_file(path, format!("it is too large; the limit is {} px a side", limits::PICTURE_SIDE))
        }
        cause => Error::in_file(path, cause),
    })?;
    Ok((keep(store, &png)?, size))
}

/// A picture as a game keeps it.
pub fn decode_picture(png: &[u8]) -> Result<RgbaImage> {
    let picture = image::load_from_memory_with_format(png, ImageFormat::Png);
    Ok(picture
        .map_err(|cause| Refusal::new(format!("a picture in the game is damaged: {cause}")))?
        .into_rgba8())
}

impl Table {
    pub(crate) fn picture_file(&self, id: PictureId) -> Result<Vec<u8>> {
        Ok(self
            .store
            .first("SELECT png FROM pictures WHERE id = ?", [id.0])?
            .map(|(png,)| png)
            .unwrap_or_default())
    }

    pub fn picture(&self, id: PictureId) -> Result<RgbaImage> {
        decode_picture(&self.picture_file(id)?)
    }
}
