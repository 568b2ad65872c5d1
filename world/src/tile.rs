//! A tile decoded for drawing.

#[cfg(target_family = "wasm")]
mod browser;

use std::io::Cursor;

use glam::{UVec2, uvec2};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::Fault;
use crate::error::require;

/// Texels added on each side of a tile, which filtering reads at its border. They start as copies
/// of the tile's own edge, and the renderer overwrites them from its neighbours.
pub const GUTTER: u32 = 1;

/// Premultiplied RGBA, with a gutter all round.
#[derive(Clone)]
pub struct TileImage {
    /// Without the gutter.
    pub size: UVec2,
    pub opaque: bool,
    pub texels: Vec<[u8; 4]>,
    /// If the browser holds the texels, there are none here and it has no gutter yet.
    #[cfg(target_family = "wasm")]
    pub bitmap: Option<std::sync::Arc<browser::Bitmap>>,
}

impl TileImage {
    fn new(size: UVec2, opaque: bool, texels: Vec<[u8; 4]>) -> Self {
        Self {
            size,
            opaque,
            texels,
            #[cfg(target_family = "wasm")]
            bitmap: None,
        }
    }

    pub(crate) fn bytes_for(size: UVec2) -> usize {
        (size + 2 * GUTTER).element_product() as usize * 4
    }

    pub(crate) fn of_opaque(picture: image::RgbaImage) -> Self {
        let size = UVec2::from(picture.dimensions());
        let mut texels = vec![[0; 4]; Self::bytes_for(size) / 4];
        texels.as_flattened_mut()[..picture.len()].copy_from_slice(&picture);
        spread_into_gutter(&mut texels, size.x as usize, size.y as usize);
        Self::new(size, true, texels)
    }

    /// The gutter is left to repeat the edge, as it does when a tile is made.
    pub(crate) fn paste(&mut self, part: &image::RgbaImage, at: glam::IVec2) {
        let (size, at) = (self.size.as_usizevec2() + 2, at.as_usizevec2() + 1);
        let rows = part.as_chunks().0.chunks_exact(part.width() as usize);
        for (row, new) in self.texels.chunks_exact_mut(size.x).skip(at.y).zip(rows) {
            row[at.x..][..new.len()].copy_from_slice(new);
            (row[0], row[size.x - 1]) = (row[1], row[size.x - 2]);
        }
        self.texels.copy_within(size.x..2 * size.x, 0);
        self.texels.copy_within((size.y - 2) * size.x..(size.y - 1) * size.x, (size.y - 1) * size.x);
    }

    /// `fill` writes straight RGBA, with no gutter.
    fn filled(
        size: UVec2,
        format: ImageFormat,
        fill: impl FnOnce(&mut [u8]) -> Result<(), Fault>,
    ) -> Result<Self, Fault> {
        let mut texels = vec![[0; 4]; Self::bytes_for(size) / 4];
        let (packed, mut opaque) = (&mut texels[..size.element_product() as usize], true);
        fill(packed.as_flattened_mut())?;
        if format != ImageFormat::Jpeg {
            for texel in packed.iter_mut().filter(|texel| texel[3] != u8::MAX) {
                premultiply(texel);
                opaque = false;
            }
        }
        spread_into_gutter(&mut texels, size.x as usize, size.y as usize);
        Ok(Self::new(size, opaque, texels))
    }

    /// Decodes a tile's file, which must be of the given size.
    pub fn decode(file: &[u8], size: UVec2) -> Result<Self, Fault> {
        let format = image::guess_format(file)?;
        Self::filled(size, format, |packed| {
            if format == ImageFormat::Jpeg {
                let options =
                    DecoderOptions::default().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGBA);
                let mut decoder = JpegDecoder::new_with_options(Cursor::new(file), options);
                decoder.decode_headers()?;
                let (width, height) = decoder.dimensions().unwrap_or_default();
                check_size(uvec2(width as u32, height as u32), size)?;
                return Ok(decoder.decode_into(packed)?);
            }
            let decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder()?;
            check_size(decoder.dimensions().into(), size)?;
            packed.copy_from_slice(&DynamicImage::from_decoder(decoder)?.into_rgba8());
            Ok(())
        })
    }

    /// The same, off the frame's thread. A loader is on another already.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) async fn decode_apart(file: &[u8], size: UVec2) -> Result<Self, Fault> {
        Self::decode(file, size)
    }
}

fn check_size(found: UVec2, size: UVec2) -> Result<(), Fault> {
    require!(found == size, "it is {}x{} px, and should be {}x{}", found.x, found.y, size.x, size.y);
    Ok(())
}

pub fn premultiply(pixel: &mut [u8; 4]) {
    let alpha = u32::from(pixel[3]);
    for channel in &mut pixel[..3] {
        *channel = ((u32::from(*channel) * alpha + 127) / 255) as u8;
    }
}

/// Moves tightly packed rows apart, last first, and repeats their edges into the space made.
fn spread_into_gutter(texels: &mut [[u8; 4]], width: usize, height: usize) {
    let stride = width + 2;
    for y in (0..height).rev() {
        let row = (y + 1) * stride;
        texels.copy_within(y * width..(y + 1) * width, row + 1);
        texels[row] = texels[row + 1];
        texels[row + width + 1] = texels[row + width];
    }
    texels.copy_within(stride..2 * stride, 0);
    texels.copy_within(height * stride..(height + 1) * stride, (height + 1) * stride);
}
