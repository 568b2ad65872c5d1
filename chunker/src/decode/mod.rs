//! Pictures as sources of strips. The kind of a picture is told by its content.

mod jpeg;
mod png;
// libwebp is C, which a page is built without.
#[cfg(not(target_family = "wasm"))]
mod webp;

use std::io::BufRead;

use farscroll_world::{Orientation, limits};
use glam::UVec2;
use image::{ImageBuffer, ImageFormat, Pixel, Rgb, RgbImage, RgbaImage};

use crate::error::refuse;
use crate::input::Input;
use crate::strip::{Samples, Strip};
use crate::{Cause, Encoding};

/// The most pixels in a picture that has to be decoded whole.
const MOST_UNSTREAMED_PIXELS: u64 = 1_000_000_000;

/// Fills the strip that it is given with the next rows, from the top.
pub(crate) type Fill<'a> = Box<dyn FnMut(&mut Strip) -> Result<(), Cause> + Send + 'a>;

pub(crate) trait Decoder {
    /// Called once.
    fn strips(&mut self) -> Fill<'_>;
}

pub(crate) struct Picture {
    /// As stored, before `orientation`.
    pub(crate) size: UVec2,
    pub(crate) orientation: Orientation,
    pub(crate) samples: Samples,
    pub(crate) decoder: Box<dyn Decoder>,
}

impl Picture {
    /// Reads the header. With a lossless `encoding` the strips are never YCbCr.
    pub(crate) fn open(mut input: Input, encoding: Encoding) -> Result<Self, Cause> {
        let may_be_ycc = encoding != Encoding::Lossless;
        let start = input.fill_buf()?;
        let picture = match image::guess_format(start) {
            Ok(ImageFormat::Jpeg) => jpeg::open(input, may_be_ycc)?,
            Ok(ImageFormat::Png) => png::open(input)?,
            #[cfg(not(target_family = "wasm"))]
            Ok(ImageFormat::WebP) => webp::open(input, may_be_ycc)?,
            Ok(other) => {
                let kind = format!("{other:?}").to_uppercase();
                refuse!("{kind} pictures are not read; save it as JPEG, PNG or WebP")
            }
            Err(_) if start.is_empty() => refuse!("it is empty"),
            Err(_) if start.starts_with(b"PK") => {
                refuse!("it is a pack, or a ZIP with no Foundry scene in it, so not a map to chunk")
            }
            Err(_) => refuse!("it is not a JPEG, PNG, WebP, Universal VTT or Foundry file"),
        };
        check_size(picture.size)?;
        Ok(picture)
    }

    pub(crate) fn from_pixels(pixels: RgbImage) -> Self {
        let size = pixels.dimensions().into();
        Self { size, orientation: Orientation::Upright, samples: Samples::Rgb, decoder: Box::new(pixels) }
    }

    pub(crate) fn from_rgba(pixels: RgbaImage) -> Self {
        let size = pixels.dimensions().into();
        Self { size, orientation: Orientation::Upright, samples: Samples::Rgba, decoder: Box::new(pixels) }
    }

    /// All of one colour.
    pub(crate) fn flat(size: UVec2, colour: [u8; 3]) -> Result<Self, Cause> {
        check_size(size)?;
        Ok(Self {
            size,
            orientation: Orientation::Upright,
            samples: Samples::Rgb,
            decoder: Box::new(Rgb(colour)),
        })
    }

    pub(crate) fn upright_size(&self) -> glam::DVec2 {
        (self.orientation.matrix() * self.size.as_dvec2()).abs()
    }
}

impl Decoder for Rgb<u8> {
    fn strips(&mut self) -> Fill<'_> {
        Box::new(|strip| {
            strip.planes[0].samples.as_chunks_mut().0.fill(self.0);
            Ok(())
        })
    }
}

impl<P: Pixel<Subpixel = u8>> Decoder for ImageBuffer<P, Vec<u8>> {
    fn strips(&mut self) -> Fill<'_> {
        strips_of_whole(&self.as_raw()[..])
    }
}

/// Serves interleaved pixels that are already in memory.
fn strips_of_whole<'a>(pixels: impl AsRef<[u8]> + Send + 'a) -> Fill<'a> {
    let mut served = 0;
    Box::new(move |strip| {
        let out = &mut strip.planes[0].samples;
        let length = out.len();
        out.copy_from_slice(&pixels.as_ref()[served..][..length]);
        served += length;
        Ok(())
    })
}

fn check_size(size: UVec2) -> Result<(), Cause> {
    if size.min_element() == 0 || size.max_element() > limits::ART_SIDE {
        refuse!("it is {}x{} px; a side may be 1 to {} px", size.x, size.y, limits::ART_SIDE);
    }
    Ok(())
}

/// `kind` is what the picture is, and `remedy` what it could be instead.
fn check_unstreamed(size: UVec2, kind: &str, remedy: &str) -> Result<(), Cause> {
    if size.as_u64vec2().element_product() > MOST_UNSTREAMED_PIXELS {
        let limit = MOST_UNSTREAMED_PIXELS / 1_000_000;
        refuse!(
            "it is {}x{} px, and {kind} may have at most {limit} megapixels; save it as {remedy}",
            size.x,
            size.y
        );
    }
    Ok(())
}

fn orientation_from_exif(exif: Option<&[u8]>) -> Orientation {
    use image::metadata::Orientation as Exif;
    let tiff = exif.map(|bytes| bytes.strip_prefix(b"Exif\0\0").unwrap_or(bytes));
    match tiff.and_then(Exif::from_exif_chunk).unwrap_or(Exif::NoTransforms) {
        Exif::NoTransforms => Orientation::Upright,
        Exif::Rotate90 => Orientation::Turn90,
        Exif::Rotate180 => Orientation::Turn180,
        Exif::Rotate270 => Orientation::Turn270,
        Exif::FlipHorizontal => Orientation::Mirror,
        Exif::FlipVertical => Orientation::MirrorTurn180,
        // These turn first and mirror after, which reverses the turn.
        Exif::Rotate90FlipH => Orientation::MirrorTurn270,
        Exif::Rotate270FlipH => Orientation::MirrorTurn90,
    }
}
