//! Writes a picture of any size, a band at a time.

use std::io::{self, Write};

use glam::UVec2;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use rayon::prelude::*;

/// The rows that are given at once.
pub const BAND: u32 = 512;
/// Each run of this many rows is a JPEG of its own, and restart markers join them. On the widest picture that
/// is just within the longest interval that a JPEG can state.
const RUN: u32 = 256;
const QUALITY: u8 = 92;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PictureFormat {
    Jpeg,
    Png,
}

impl PictureFormat {
    pub const LARGEST_JPEG: u32 = 65_500;

    pub fn extension(self) -> &'static str {
        if self == Self::Jpeg { "jpg" } else { "png" }
    }
}

/// Where the segment with some marker starts, and where it ends.
fn segment(jpeg: &[u8], marker: u8) -> io::Result<(usize, usize)> {
    let mut at = 2;
    while let Some(&[0xff, own, high, low]) = jpeg.get(at..at + 4) {
        let end = at + 2 + usize::from(u16::from_be_bytes([high, low]));
        if own == marker {
            return Ok((at, end));
        }
        at = end;
    }
    Err(io::Error::other("the JPEG encoder wrote no baseline picture"))
}

/// `band` is given the first row of each, and returns its RGB pixels.
pub fn write_picture<E: From<io::Error>>(
    out: &mut dyn Write,
    format: PictureFormat,
    size: UVec2,
    comment: &str,
    mut band: impl FnMut(u32) -> Result<Vec<u8>, E>,
) -> Result<(), E> {
    let mut tops = (0..size.y).step_by(BAND as usize);
    if format == PictureFormat::Png {
        let mut encoder = png::Encoder::new(out, size.x, size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder.add_itxt_chunk("Comment".to_owned(), comment.to_owned()).map_err(io::Error::other)?;
        let mut writer = encoder.write_header().map_err(io::Error::other)?;
        let mut rows = writer.stream_writer_with_size(1 << 18).map_err(io::Error::other)?;
        tops.try_for_each(|top| Ok::<_, E>(rows.write_all(&band(top)?)?))?;
        return Ok(rows.finish().and_then(|()| writer.finish()).map_err(io::Error::other)?);
    }
    let (row, mut runs) = (3 * size.x as usize, 0u8);
    for top in tops {
        let encode = |run: &[u8]| {
            libjpeg_turbo_rs::compress(
                run,
                size.x as usize,
                run.len() / row,
                PixelFormat::Rgb,
                QUALITY,
                Subsampling::S420,
            )
        };
        let files: Result<Vec<_>, _> = band(top)?.par_chunks(row * RUN as usize).map(encode).collect();
        for (place, mut file) in files.map_err(io::Error::other)?.into_iter().enumerate() {
            let ((frame, _), (scan, data)) = (segment(&file, 0xc0)?, segment(&file, 0xda)?);
            if (top, place) == (0, 0) {
                file[frame + 5..][..2].copy_from_slice(&(size.y as u16).to_be_bytes());
                let [high, low] = ((size.x.div_ceil(16) * RUN / 16) as u16).to_be_bytes();
                let (tables, _) = segment(&file, 0xdb)?;
                out.write_all(
                    &[
                        &file[..tables],
                        &[0xff, 0xfe],
                        &(comment.len() as u16 + 2).to_be_bytes(),
                        comment.as_bytes(),
                    ]
                    .concat(),
                )?;
                out.write_all(
                    &[&file[tables..scan], &[0xff, 0xdd, 0, 4, high, low], &file[scan..data]].concat(),
                )?;
            } else {
                out.write_all(&[0xff, 0xd0 + runs])?;
                runs = (runs + 1) % 8;
            }
            out.write_all(&file[data..file.len() - 2])?;
        }
    }
    Ok(out.write_all(&[0xff, 0xd9])?)
}
