//! WebP, through libwebp's incremental decoder.
//!
//! libwebp decodes into one buffer for the whole picture, which the format limits to 16383 px a
//! side. It is fed a little at a time, so that finished rows are sliced while the rest is decoded.

#![expect(
    unsafe_code,
    reason = "libwebp is twice as fast as any decoder in Rust, and no safe wrapper is incremental"
)]

use std::io::{BufRead, Seek};
use std::ptr;

use image::ImageDecoder;
use image::codecs::webp::WebPDecoder;
use libwebp_sys::{self as sys, VP8StatusCode, WEBP_CSP_MODE};

use super::{Decoder, Fill, Picture, orientation_from_exif};
use crate::Cause;
use crate::error::refuse;
use crate::input::Input;
use crate::strip::{Samples, Strip};

const FEED_BYTES: usize = 128 << 10;
/// `WebPBitstreamFeatures::format` of a lossy picture.
const LOSSY: i32 = 1;

struct Incremental {
    input: Input,
    /// All of the file that has been read. libwebp's own copy would be moved whole on every feed.
    fed: Vec<u8>,
    decoder: *mut sys::WebPIDecoder,
    /// The decoder points into this, and puts its output buffer here.
    config: *mut sys::WebPDecoderConfig,
    rows_served: u32,
}

// SAFETY: the decoder has no tie to a thread, and is only reached through `&mut self`.
unsafe impl Send for Incremental {}

pub(super) fn open(mut input: Input, may_be_ycc: bool) -> Result<Picture, Cause> {
    let start = input.fill_buf()?;
    let claimed =
        start.get(4..8).and_then(|bytes| bytes.try_into().ok()).map_or(u32::MAX, u32::from_le_bytes);
    if u64::from(claimed) + 8 > input.length() {
        return Err(Cause::CutOff);
    }
    let damaged = |cause: image::ImageError| Cause::WebP(cause.to_string());
    let mut container = WebPDecoder::new(&mut input).map_err(damaged)?;
    if container.has_animation() {
        refuse!("it is an animated WebP; save one frame as a still picture");
    }
    let (size, has_alpha) = (container.dimensions().into(), container.color_type().has_alpha());
    let orientation = orientation_from_exif(container.exif_metadata().map_err(damaged)?.as_deref());
    input.rewind()?;

    let unstarted = || Cause::WebP("its decoder could not start".to_owned());
    let mut config = sys::WebPDecoderConfig::new().map_err(|()| unstarted())?;
    let start = input.fill_buf()?;
    // SAFETY: `start` is a live slice. If it is too short to tell, the format stays unknown.
    unsafe { sys::WebPGetFeatures(start.as_ptr(), start.len(), &raw mut config.input) };
    let (samples, colorspace) = match (has_alpha, config.input.format == LOSSY && may_be_ycc) {
        (true, _) => (Samples::Rgba, WEBP_CSP_MODE::MODE_RGBA),
        (false, true) => (Samples::VideoYcc420, WEBP_CSP_MODE::MODE_YUV),
        (false, false) => (Samples::Rgb, WEBP_CSP_MODE::MODE_RGB),
    };
    config.output.colorspace = colorspace;
    // A second thread takes the filtering, and is joined before each feed returns.
    config.options.use_threads = 1;
    let config = Box::into_raw(Box::new(config));
    // SAFETY: the config stays where it is until `drop`, which deletes the decoder first.
    let decoder = unsafe { sys::WebPIDecode(ptr::null(), 0, config) };
    let decoder =
        Incremental { fed: Vec::with_capacity(claimed as usize + 8), input, decoder, config, rows_served: 0 };
    if decoder.decoder.is_null() {
        return Err(unstarted());
    }
    Ok(Picture { size, orientation, samples, decoder: Box::new(decoder) })
}

impl Incremental {
    /// The output buffer, and how many of its rows are final.
    fn decoded(&self) -> Option<(&sys::WebPDecBuffer, u32)> {
        let (none, mut rows) = (ptr::null_mut(), 0);
        // SAFETY: the decoder is live, and returns null or a buffer that lasts until it is next fed.
        let buffer = unsafe { sys::WebPIDecodedArea(self.decoder, none, none, none, &raw mut rows).as_ref() };
        Some((buffer?, rows as u32))
    }

    fn feed(&mut self) -> Result<(), Cause> {
        let available = self.input.fill_buf()?;
        let bytes = &available[..available.len().min(FEED_BYTES)];
        let count = bytes.len();
        if count == 0 {
            return Err(Cause::CutOff);
        }
        self.fed.extend_from_slice(bytes);
        self.input.consume(count);
        // SAFETY: the decoder is live. It reads `fed` only during this call, and allows it to have
        // grown and moved since the last.
        let status = unsafe { sys::WebPIUpdate(self.decoder, self.fed.as_ptr(), self.fed.len()) };
        match status {
            VP8StatusCode::VP8_STATUS_OK | VP8StatusCode::VP8_STATUS_SUSPENDED => Ok(()),
            VP8StatusCode::VP8_STATUS_OUT_OF_MEMORY => refuse!("there is not enough memory to decode it"),
            _ => Err(Cause::WebP("its pixels cannot be decoded".to_owned())),
        }
    }

    fn fill(&mut self, strip: &mut Strip) -> Result<(), Cause> {
        let (top, end) = (self.rows_served, self.rows_served + strip.size.y);
        let buffer = loop {
            match self.decoded() {
                Some((buffer, rows)) if rows >= end => break buffer,
                _ => self.feed()?,
            }
        };
        if buffer.width as u32 != strip.size.x {
            return Err(Cause::WebP("its headers disagree on its size".to_owned()));
        }
        // SAFETY: the colour space says which member of the union is in use.
        let planes = unsafe {
            match (buffer.colorspace, buffer.u) {
                (WEBP_CSP_MODE::MODE_YUV | WEBP_CSP_MODE::MODE_YUVA, out) => {
                    let p = out.YUVA;
                    vec![(p.y, p.y_stride, top), (p.u, p.u_stride, top / 2), (p.v, p.v_stride, top / 2)]
                }
                (_, out) => vec![(out.RGBA.rgba, out.RGBA.stride, top)],
            }
        };
        for (plane, (start, stride, top)) in strip.planes.iter_mut().zip(planes) {
            for (y, row) in (top as usize..).zip(plane.samples.chunks_exact_mut(plane.width)) {
                // SAFETY: the buffer is as wide as the strip and of the same samples, and this row
                // is above `end`, so libwebp has written all of it.
                row.copy_from_slice(unsafe {
                    std::slice::from_raw_parts(start.add(y * stride as usize), row.len())
                });
            }
        }
        self.rows_served = end;
        Ok(())
    }
}

impl Decoder for Incremental {
    fn strips(&mut self) -> Fill<'_> {
        Box::new(|strip| self.fill(strip))
    }
}

impl Drop for Incremental {
    fn drop(&mut self) {
        // SAFETY: the decoder is live or null, the config came from a box, and neither is used again.
        unsafe {
            sys::WebPIDelete(self.decoder);
            let mut config = Box::from_raw(self.config);
            sys::WebPFreeDecBuffer(&raw mut config.output);
        }
    }
}
