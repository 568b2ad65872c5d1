//! A band of a picture, one tile high, laid out as its decoder gives it.
//!
//! Decoding is the one step that cannot be shared between threads, so all rearranging is left to
//! [`Strip::tile`].

use farscroll_world::TILE_SIDE;
use glam::{UVec2, uvec2};
use multiversion::multiversion;

use crate::raster::{Model, Plane, Raster};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Samples {
    /// One plane for each channel of the model.
    Planar(Model),
    /// As `Planar(Ycc420)`, in video range: luma from 16 to 235, and chroma from 16 to 240.
    VideoYcc420,
    GreyAlpha,
    Rgb,
    Rgba,
}

pub(crate) struct Strip {
    samples: Samples,
    pub(crate) size: UVec2,
    /// An interleaved picture is one plane, several times as wide.
    pub(crate) planes: Vec<Plane>,
}

impl Strip {
    pub(crate) fn new(samples: Samples) -> Self {
        Self { samples, size: UVec2::ZERO, planes: Vec::new() }
    }

    /// Makes room for the next band, in the memory of the last where that is of the same size.
    pub(crate) fn resize(&mut self, size: UVec2) {
        let planar =
            |model: Model| model.halvings().iter().map(|&n| size.map(|side| side.div_ceil(1 << n))).collect();
        let sizes: Vec<UVec2> = match self.samples {
            Samples::Planar(model) => planar(model),
            Samples::VideoYcc420 => planar(Model::Ycc420),
            Samples::GreyAlpha => vec![size * uvec2(2, 1)],
            Samples::Rgb => vec![size * uvec2(3, 1)],
            Samples::Rgba => vec![size * uvec2(4, 1)],
        };
        if std::mem::replace(&mut self.size, size) != size {
            self.planes.clear();
            self.planes.extend(sizes.into_iter().map(|size| Plane::filled(size, 0)));
        }
    }

    pub(crate) fn tile(&self, column: u32) -> Raster {
        let left = column * TILE_SIDE;
        let size = uvec2((self.size.x - left).min(TILE_SIDE), self.size.y);
        let left = left as usize;
        let mut raster = match self.samples {
            Samples::Planar(model) => self.crop(model, left, size),
            Samples::VideoYcc420 => {
                let mut raster = self.crop(Model::Ycc420, left, size);
                stretch(&mut raster.planes[0].samples, 16, 0, 219);
                raster.planes[1..].iter_mut().for_each(|chroma| stretch(&mut chroma.samples, 128, 128, 224));
                raster
            }
            Samples::GreyAlpha => self.separate::<2>(Model::Rgba, &[0, 0, 0, 1], left, size),
            Samples::Rgb => self.separate::<3>(Model::Rgb, &[0, 1, 2], left, size),
            Samples::Rgba => self.separate::<4>(Model::Rgba, &[0, 1, 2, 3], left, size),
        };
        if raster.model == Model::Rgba
            && raster.planes[3].samples.iter().fold(u8::MAX, |all, a| all & a) == u8::MAX
        {
            raster.planes.pop();
            raster.model = Model::Rgb;
        }
        raster
    }

    fn crop(&self, model: Model, left: usize, size: UVec2) -> Raster {
        let crop = |(plane, &halvings): (&Plane, &u32)| {
            let (left, width) = (left >> halvings, size.x.div_ceil(1 << halvings) as usize);
            let mut samples = Vec::with_capacity(width * plane.size().y as usize);
            plane.rows().for_each(|row| samples.extend_from_slice(&row[left..][..width]));
            Plane { width, samples }
        };
        Raster { model, planes: self.planes.iter().zip(model.halvings()).map(crop).collect() }
    }

    /// Takes the given channels of pixels that are `N` bytes long.
    fn separate<const N: usize>(&self, model: Model, channels: &[usize], left: usize, size: UVec2) -> Raster {
        let mut planes: Vec<Plane> = channels.iter().map(|_| Plane::filled(size, 0)).collect();
        let width = size.x as usize;
        for (y, row) in self.planes[0].rows().enumerate() {
            let pixels = &row.as_chunks::<N>().0[left..][..width];
            for (plane, &channel) in planes.iter_mut().zip(channels) {
                pick_channel(pixels, channel, &mut plane.samples[y * width..][..width]);
            }
        }
        Raster { model, planes }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn pick_channel<const N: usize>(pixels: &[[u8; N]], channel: usize, out: &mut [u8]) {
    // A loop for each constant channel lets the compiler use shuffles.
    macro_rules! pick {
        ($channel:literal) => {
            out.iter_mut().zip(pixels).for_each(|(out, pixel)| *out = pixel[$channel % N])
        };
    }
    match channel {
        0 => pick!(0),
        1 => pick!(1),
        2 => pick!(2),
        _ => pick!(3),
    }
}

/// Scales samples by 255 / `span`, about `from`, which becomes `to`.
#[multiversion(targets("x86_64+avx2"))]
fn stretch(samples: &mut [u8], from: i16, to: i16, span: i16) {
    // The scale is 1 + `extra` / 2^15, which keeps the product to a rounding 16-bit multiply.
    let extra = ((i32::from(255 - span) << 15) / i32::from(span)) as i16;
    for sample in samples {
        let centred = i16::from(*sample) - from;
        let gain = ((i32::from(centred) * i32::from(extra) + (1 << 14)) >> 15) as i16;
        *sample = (centred + gain + to).clamp(0, 255) as u8;
    }
}
