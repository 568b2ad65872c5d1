//! Tiles with some ground left out, for those who may not see it.

use std::io::Cursor;

use farscroll_table::TileSource;
use farscroll_world::{GUTTER, Spans, TileKey};
use image::ImageFormat;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};

/// A blanked tile is encoded for the second time, so it is given more than a pack's.
const QUALITY: u8 = 88;

pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A tile's file with all but some texels blank.
pub fn blanked(source: &TileSource, key: TileKey, kept: &Spans) -> Result<Vec<u8>, Failure> {
    let size = source.art(key.art).tile_size(key);
    let stored = if let TileSource::Pack(pack) = source { pack.tile_file(key)? } else { None };
    let copy = |from: &[[u8; 4]], stride: usize| {
        let mut to = vec![[0; 4]; size.element_product() as usize];
        for row in kept.rows() {
            for [start, end] in kept.row(row).iter().map(|run| run.map(|x| x as usize)) {
                to[row as usize * size.x as usize..][start..end]
                    .copy_from_slice(&from[row as usize * stride..][start..end]);
            }
        }
        to.into_flattened()
    };
    match stored {
        Some(file) if kept.count() == i64::from(size.element_product()) => Ok(file),
        Some(file) if image::guess_format(&file)? != ImageFormat::Jpeg => {
            let (whole, mut png) = (image::load_from_memory(&file)?.into_rgba8(), Cursor::new(Vec::new()));
            if whole.dimensions() != size.into() {
                return Err(format!("{key} is not of the size that it should be").into());
            }
            let texels = copy(whole.as_chunks().0, size.x as usize);
            image::write_buffer_with_format(
                &mut png,
                &texels,
                size.x,
                size.y,
                image::ColorType::Rgba8,
                ImageFormat::Png,
            )?;
            Ok(png.into_inner())
        }
        _ => {
            let whole = match source {
                TileSource::Pack(pack) => pack.tile(key)?,
                TileSource::Group(built, _) => built.tile(key)?,
            };
            let stride = (size.x + 2 * GUTTER) as usize;
            let texels = copy(&whole.texels[(stride + 1) * GUTTER as usize..], stride);
            let [width, height] = size.to_array().map(|side| side as usize);
            Ok(libjpeg_turbo_rs::compress(
                &texels,
                width,
                height,
                PixelFormat::Rgba,
                QUALITY,
                Subsampling::S420,
            )?)
        }
    }
}
