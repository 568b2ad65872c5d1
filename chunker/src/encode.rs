//! Picks a file format for each tile, and encodes it.
//!
//! Painted art becomes JPEG. Transparency and line art, which JPEG would lose or blur, become PNG.

use std::io;

use farscroll_world::{EncodedTile, TileFormat};
use libjpeg_turbo_rs::Subsampling;
use multiversion::multiversion;
use rustc_hash::FxHashMap;

use crate::Encoding;
use crate::raster::{Model, Plane, Raster};

/// Line art is kept exact if that takes no more than this many times the bytes of its JPEG.
const EXACTNESS_WORTH: usize = 2;
/// The share of pixels that equal their neighbour in line art of few colours, and of many.
const FLAT_WITH_PALETTE: f64 = 0.35;
const FLAT_WITHOUT_PALETTE: f64 = 0.85;
/// Chroma keeps its full size if more than one in so many of its 2x2 blocks span more than a step.
const SHARP_CHROMA_ONE_IN: usize = 400;
const SHARP_CHROMA_STEP: u8 = 32;

pub(crate) fn encode(raster: &Raster, encoding: Encoding) -> io::Result<EncodedTile> {
    let Encoding::Lossy(quality) = encoding else {
        return png(raster, palette(raster));
    };
    match raster.model {
        Model::Rgba => png(raster, palette(raster)),
        Model::Ycc420 | Model::Ycc444 => jpeg(&raster.planes, quality),
        Model::Grey => exact_if_line_art(raster, jpeg(&raster.planes, quality)?),
        Model::Rgb => exact_if_line_art(raster, jpeg(&ycc_from_rgb(raster), quality)?),
    }
}

fn exact_if_line_art(raster: &Raster, jpeg: EncodedTile) -> io::Result<EncodedTile> {
    let flatness = flatness(raster);
    let palette = if flatness >= FLAT_WITH_PALETTE { palette(raster) } else { None };
    if palette.is_none() && flatness < FLAT_WITHOUT_PALETTE {
        return Ok(jpeg);
    }
    let png = png(raster, palette)?;
    Ok(if png.bytes.len() <= EXACTNESS_WORTH * jpeg.bytes.len() { png } else { jpeg })
}

/// The share of pixels that equal the one to their left, judged from some rows of one plane.
fn flatness(raster: &Raster) -> f64 {
    let (mut same, mut pairs) = (0, 0);
    for row in raster.planes[raster.planes.len() / 2].rows().step_by(13) {
        same += row.iter().zip(&row[1..]).filter(|(a, b)| a == b).count();
        pairs += row.len() - 1;
    }
    same as f64 / pairs.max(1) as f64
}

/// Takes grey, or YCbCr with chroma at either size.
fn jpeg(planes: &[Plane], quality: u8) -> io::Result<EncodedTile> {
    let size = planes[0].size();
    let halved;
    let planes: Vec<&Plane> = match planes {
        [luma, blue, red] if blue.size() == size && !is_sharp(blue) && !is_sharp(red) => {
            halved = [blue, red].map(|chroma| sharpened(&chroma.halved()));
            vec![luma, &halved[0], &halved[1]]
        }
        _ => planes.iter().collect(),
    };
    let is_full = planes.iter().all(|plane| plane.size() == size);
    let bytes = libjpeg_turbo_rs::compress_raw(
        &planes.iter().map(|plane| &plane.samples[..]).collect::<Vec<_>>(),
        &planes.iter().map(|plane| plane.width).collect::<Vec<_>>(),
        &planes.iter().map(|plane| plane.size().y as usize).collect::<Vec<_>>(),
        size.x as usize,
        size.y as usize,
        quality,
        if is_full { Subsampling::S444 } else { Subsampling::S420 },
    );
    Ok(EncodedTile { format: TileFormat::Jpeg, bytes: bytes.map_err(io::Error::other)? })
}

/// A decoder enlarges halved chroma by interpolation, which blurs it. This offsets that blur.
fn sharpened(chroma: &Plane) -> Plane {
    let mut sharp = Plane { width: chroma.width, samples: chroma.samples.clone() };
    let rows: Vec<&[u8]> = chroma.rows().collect();
    for (out, &rows) in sharp.samples.chunks_exact_mut(chroma.width).skip(1).zip(rows.array_windows()) {
        sharpen_row(rows, out);
    }
    sharp
}

#[multiversion(targets("x86_64+avx2"))]
fn sharpen_row([above, row, below]: [&[u8]; 3], out: &mut [u8]) {
    let around = row.array_windows().zip(&above[1..]).zip(&below[1..]);
    for (out, ((&[left, middle, right], &up), &down)) in out[1..].iter_mut().zip(around) {
        let neighbours = i16::from(left) + i16::from(right) + i16::from(up) + i16::from(down);
        let eighths = 12 * i16::from(middle) - neighbours;
        *out = ((eighths + 3 + (eighths >> 3 & 1)) >> 3).clamp(0, 255) as u8;
    }
}

/// Whether halving this chroma would smear thin coloured lines.
fn is_sharp(chroma: &Plane) -> bool {
    let steep: usize = chroma.row_pairs().map(|(upper, lower)| count_steep_blocks(upper, lower)).sum();
    steep * SHARP_CHROMA_ONE_IN > chroma.samples.len() / 4
}

#[multiversion(targets("x86_64+avx2"))]
fn count_steep_blocks(upper: &[u8], lower: &[u8]) -> usize {
    let mut steep = 0u16;
    for (&a, &b) in upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0) {
        // Any line through a block parts the ends of one of its diagonals.
        let (a, b) = (u16::from_le_bytes(a), u16::from_le_bytes(b));
        let span = (a & 0xff).abs_diff(b >> 8).max((a >> 8).abs_diff(b & 0xff));
        steep += u16::from(span > u16::from(SHARP_CHROMA_STEP));
    }
    steep.into()
}

fn ycc_from_rgb(raster: &Raster) -> [Plane; 3] {
    let rgb = [0, 1, 2].map(|channel| &raster.planes[channel].samples[..]);
    // JFIF's matrix, times 2^15.
    [([9798, 19235, 3735], 0), ([-5529, -10855, 16384], 128), ([16384, -13720, -2664], 128)].map(
        |(weights, zero)| {
            let mut plane = Plane::filled(raster.size(), 0);
            weigh(rgb, weights, zero, &mut plane.samples);
            plane
        },
    )
}

#[multiversion(targets("x86_64+avx2"))]
fn weigh(rgb: [&[u8]; 3], weights: [i16; 3], zero: i32, out: &mut [u8]) {
    let term = |sample: u8, channel: usize| i32::from(sample) * i32::from(weights[channel]);
    for (((out, &r), &g), &b) in out.iter_mut().zip(rgb[0]).zip(rgb[1]).zip(rgb[2]) {
        // Rounding just short of a half keeps pure red and blue at 255.
        *out = ((term(r, 0) + term(g, 1) + term(b, 2) + (zero << 15) + (1 << 14) - 1) >> 15) as u8;
    }
}

struct Palette {
    colours: Vec<[u8; 4]>,
    indices: Vec<u8>,
}

/// The raster by palette, if it has no more than 256 colours.
fn palette(raster: &Raster) -> Option<Palette> {
    let channel = |index: usize| &raster.planes[index.min(raster.planes.len() - 1)].samples;
    let has_alpha = raster.model == Model::Rgba;
    let mut palette = Palette { colours: Vec::new(), indices: Vec::with_capacity(channel(0).len()) };
    let mut known: FxHashMap<[u8; 4], u8> = FxHashMap::default();
    let mut last = None;
    for (((&r, &g), &b), &a) in channel(0).iter().zip(channel(1)).zip(channel(2)).zip(channel(3)) {
        let colour = [r, g, b, if has_alpha { a } else { u8::MAX }];
        let index = match last {
            Some((same, index)) if same == colour => index,
            _ => match known.get(&colour) {
                Some(&index) => index,
                None => {
                    let index = u8::try_from(palette.colours.len()).ok()?;
                    palette.colours.push(colour);
                    known.insert(colour, index);
                    index
                }
            },
        };
        last = Some((colour, index));
        palette.indices.push(index);
    }
    Some(palette)
}

fn interleaved<const N: usize>(raster: &Raster) -> Vec<u8> {
    let count = raster.planes[0].samples.len();
    let planes: [&[u8]; N] = std::array::from_fn(|channel| &raster.planes[channel].samples[..count]);
    (0..count).map(|i| planes.map(|plane| plane[i])).collect::<Vec<_>>().into_flattened()
}

fn png(raster: &Raster, palette: Option<Palette>) -> io::Result<EncodedTile> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, raster.size().x, raster.size().y);
    encoder.set_compression(png::Compression::Fast);
    let samples = match palette {
        Some(Palette { colours, indices }) => {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(colours.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>());
            if raster.model == Model::Rgba {
                encoder.set_trns(colours.iter().map(|colour| colour[3]).collect::<Vec<_>>());
            }
            encoder.set_deflate_compression(png::DeflateCompression::Level(2));
            encoder.set_filter(png::Filter::NoFilter);
            indices
        }
        None if raster.model == Model::Rgba => {
            encoder.set_color(png::ColorType::Rgba);
            interleaved::<4>(raster)
        }
        None => {
            encoder.set_color(png::ColorType::Rgb);
            interleaved::<3>(raster)
        }
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&samples)?;
    writer.finish()?;
    Ok(EncodedTile { format: TileFormat::Png, bytes })
}
