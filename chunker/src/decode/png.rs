//! PNG of any colour type and depth, as 8-bit rows.

use std::io;

use png::{ColorType, DecodingError, Transformations};

use super::{Decoder, Fill, Picture, check_size, check_unstreamed, orientation_from_exif, strips_of_whole};
use crate::Cause;
use crate::input::Input;
use crate::raster::Model;
use crate::strip::Samples;

struct Rows(png::Reader<Input>);

impl From<DecodingError> for Cause {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => Self::CutOff,
            DecodingError::IoError(cause) => Self::Read(cause),
            other => Self::Png(other),
        }
    }
}

pub(super) fn open(input: Input) -> Result<Picture, Cause> {
    let mut decoder = png::Decoder::new(input);
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info()?;
    let size = header.size().into();
    check_size(size)?;
    if header.interlaced {
        check_unstreamed(size, "an interlaced PNG", "a PNG without interlacing")?;
    }
    let reader = decoder.read_info()?;
    let samples = match reader.output_color_type().0 {
        ColorType::Grayscale => Samples::Planar(Model::Grey),
        ColorType::GrayscaleAlpha => Samples::GreyAlpha,
        ColorType::Rgb | ColorType::Indexed => Samples::Rgb,
        ColorType::Rgba => Samples::Rgba,
    };
    let orientation = orientation_from_exif(reader.info().exif_metadata.as_deref());
    Ok(Picture { size, orientation, samples, decoder: Box::new(Rows(reader)) })
}

impl Decoder for Rows {
    fn strips(&mut self) -> Fill<'_> {
        let reader = &mut self.0;
        if reader.info().interlaced {
            let mut whole = vec![0; reader.output_buffer_size().unwrap_or_default()];
            return match reader.next_frame(&mut whole) {
                Ok(_) => strips_of_whole(whole),
                Err(error) => {
                    let mut error = Some(Cause::from(error));
                    Box::new(move |_| error.take().map_or(Ok(()), Err))
                }
            };
        }
        Box::new(move |strip| {
            let plane = &mut strip.planes[0];
            for row in plane.samples.chunks_exact_mut(plane.width) {
                reader.read_row(row)?.ok_or(Cause::CutOff)?;
            }
            Ok(())
        })
    }
}
