//! JPEG. The usual kinds give their planes as they are; the rest are converted to RGB.

use glam::uvec2;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, RawImcuRowStatus, ScanlineReadStatus};

use super::{Decoder, Fill, Picture, check_unstreamed, orientation_from_exif};
use crate::Cause;
use crate::input::Input;
use crate::raster::Model;
use crate::strip::Samples;

const END_MARKER: &[u8] = &[0xff, 0xd9];

struct Planes(JpegDecoder<Input>);
struct Scanlines(JpegDecoder<Input>);

impl From<DecodeErrors> for Cause {
    fn from(error: DecodeErrors) -> Self {
        if error.is_recoverable_eof() { Self::CutOff } else { Self::Jpeg(error) }
    }
}

fn read_headers(input: Input) -> Result<JpegDecoder<Input>, Cause> {
    let any = usize::from(u16::MAX);
    let options = DecoderOptions::default()
        .set_max_width(any)
        .set_max_height(any)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    // Stray bytes between headers harm nothing, and sound files have them. Faults in the pixels do.
    let mut decoder = JpegDecoder::new_with_options(input, options.set_strict_mode(false));
    decoder.decode_headers()?;
    decoder.set_options(options.set_strict_mode(true));
    Ok(decoder)
}

pub(super) fn open(input: Input, may_be_ycc: bool) -> Result<Picture, Cause> {
    let mut decoder = read_headers(input)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = uvec2(width as u32, height as u32);
    if decoder.buffers_all_coefficients() != Some(false) {
        check_unstreamed(size, "a progressive JPEG", "a baseline JPEG")?;
    } else {
        // Some writers leave out the end marker. With one scan, missing pixels are caught without it.
        decoder = read_headers(decoder.into_inner().with_tail(END_MARKER))?;
    }
    let orientation = orientation_from_exif(decoder.exif().map(Vec::as_slice));
    let space = decoder.input_colorspace();
    let factors = (decoder.raw_output().layout())
        .map(|planes| planes.map(|plane| (plane.horizontal_sampling_factor, plane.vertical_sampling_factor)));
    let model = match (space, factors) {
        (Some(ColorSpace::Luma), Some(_)) => Some(Model::Grey),
        (Some(ColorSpace::YCbCr), Some([(2, 2), (1, 1), (1, 1), (0, 0)])) if may_be_ycc => {
            Some(Model::Ycc420)
        }
        (Some(ColorSpace::YCbCr), Some([(1, 1), (1, 1), (1, 1), (0, 0)])) if may_be_ycc => {
            Some(Model::Ycc444)
        }
        _ => None,
    };
    let (samples, decoder): (_, Box<dyn Decoder>) = match model {
        Some(model) => (Samples::Planar(model), Box::new(Planes(decoder))),
        None => (Samples::Rgb, Box::new(Scanlines(decoder))),
    };
    Ok(Picture { size, orientation, samples, decoder })
}

impl Decoder for Planes {
    fn strips(&mut self) -> Fill<'_> {
        let mut session = self.0.raw_output();
        Box::new(move |strip| {
            let widths: Vec<usize> = strip.planes.iter().map(|plane| plane.width).collect();
            let mut unfilled: Vec<&mut [u8]> =
                strip.planes.iter_mut().map(|plane| &mut plane.samples[..]).collect();
            while !unfilled[0].is_empty() {
                let RawImcuRowStatus::RowReady { rows_written } =
                    session.decode_next_imcu_row(&mut unfilled, &widths)?
                else {
                    return Err(Cause::CutOff);
                };
                for ((plane, rows), width) in unfilled.iter_mut().zip(rows_written).zip(&widths) {
                    *plane = &mut std::mem::take(plane)[rows * width..];
                }
            }
            Ok(())
        })
    }
}

impl Decoder for Scanlines {
    fn strips(&mut self) -> Fill<'_> {
        let mut session = self.0.scanline_output();
        Box::new(move |strip| {
            let plane = &mut strip.planes[0];
            let mut unfilled = &mut plane.samples[..];
            while !unfilled.is_empty() {
                let ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. } =
                    session.read_scanlines(unfilled, plane.width)?
                else {
                    return Err(Cause::CutOff);
                };
                unfilled = &mut unfilled[rows * plane.width..];
            }
            Ok(())
        })
    }
}
