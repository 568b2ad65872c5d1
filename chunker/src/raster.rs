//! A tile's pixels as separate planes, in the colour model that they arrived in.
//!
//! JPEG and WebP art stays YCbCr from input to output, which saves two conversions and their loss.

use glam::{UVec2, uvec2};
use multiversion::multiversion;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Model {
    Grey,
    /// Full-range YCbCr, with chroma at half size both ways.
    Ycc420,
    Ycc444,
    Rgb,
    /// Not premultiplied.
    Rgba,
}

impl Model {
    /// For each plane, how many times it is halved.
    pub(crate) fn halvings(self) -> &'static [u32] {
        match self {
            Self::Grey => &[0],
            Self::Ycc420 => &[0, 1, 1],
            Self::Ycc444 | Self::Rgb => &[0, 0, 0],
            Self::Rgba => &[0, 0, 0, 0],
        }
    }
}

pub(crate) struct Plane {
    pub(crate) width: usize,
    pub(crate) samples: Vec<u8>,
}

pub(crate) struct Raster {
    pub(crate) model: Model,
    pub(crate) planes: Vec<Plane>,
}

impl Plane {
    pub(crate) fn filled(size: UVec2, value: u8) -> Self {
        Self { width: size.x as usize, samples: vec![value; size.element_product() as usize] }
    }

    pub(crate) fn size(&self) -> UVec2 {
        uvec2(self.width as u32, (self.samples.len() / self.width) as u32)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.samples.chunks_exact(self.width)
    }

    /// Rows two by two. An odd last row is its own partner.
    pub(crate) fn row_pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.samples
            .chunks(2 * self.width)
            .map(|pair| (&pair[..self.width], &pair[pair.len() - self.width..]))
    }

    pub(crate) fn halved(&self) -> Self {
        let mut half = Self::filled(self.size().map(|side| side.div_ceil(2)), 0);
        for (out, (upper, lower)) in half.samples.chunks_exact_mut(half.width).zip(self.row_pairs()) {
            halve_row(upper, lower, out);
        }
        half
    }

    /// Halves a colour plane so that each pixel counts by its alpha. Otherwise the colour of
    /// transparent pixels would seep out as a fringe.
    fn halved_under(&self, alpha: &Self) -> Self {
        let mut half = Self::filled(self.size().map(|side| side.div_ceil(2)), 0);
        let rows = self.row_pairs().zip(alpha.row_pairs());
        for (out, (colours, alphas)) in half.samples.chunks_exact_mut(half.width).zip(rows) {
            for (x, out) in out.iter_mut().enumerate() {
                let (left, right) = (2 * x, (2 * x + 1).min(self.width - 1));
                let four = |(upper, lower): (&[u8], &[u8])| {
                    [upper[left], upper[right], lower[left], lower[right]].map(u32::from)
                };
                let weight: u32 = four(alphas).iter().sum();
                let sum: u32 =
                    four(colours).iter().zip(four(alphas)).map(|(colour, alpha)| colour * alpha).sum();
                *out = ((sum + weight / 2) / weight.max(1)) as u8;
            }
        }
        half
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn halve_row(upper: &[u8], lower: &[u8], out: &mut [u8]) {
    let ((upper_pairs, upper_odd), (lower_pairs, lower_odd)) =
        (upper.as_chunks::<2>(), lower.as_chunks::<2>());
    for ((out, &a), &b) in out.iter_mut().zip(upper_pairs).zip(lower_pairs) {
        let (a, b) = (u16::from_le_bytes(a), u16::from_le_bytes(b));
        let sum = (a & 0xff) + (a >> 8) + (b & 0xff) + (b >> 8);
        // Ties go to the even value, so that a pyramid does not brighten level by level.
        *out = ((sum + 1 + (sum >> 2 & 1)) >> 2) as u8;
    }
    if let ([a], [b], Some(last)) = (upper_odd, lower_odd, out.last_mut()) {
        *last = a.midpoint(*b);
    }
}

impl Raster {
    pub(crate) fn size(&self) -> UVec2 {
        self.planes[0].size()
    }

    pub(crate) fn halved(&self) -> Self {
        let planes = match &self.planes[..] {
            [colours @ .., alpha] if self.model == Model::Rgba => {
                colours.iter().map(|plane| plane.halved_under(alpha)).chain([alpha.halved()]).collect()
            }
            planes => planes.iter().map(Plane::halved).collect(),
        };
        Self { model: self.model, planes }
    }

    /// Whether this is near-black marks on mostly nothing, which a dark backdrop would hide.
    pub(crate) fn is_ink_on_clear(&self) -> bool {
        let [red, green, blue, alpha] = &self.planes[..] else { return false };
        let cover: usize = alpha.samples.iter().map(|&alpha| usize::from(alpha)).sum();
        let brightest = |i: usize| red.samples[i].max(green.samples[i]).max(blue.samples[i]);
        let light: usize = alpha
            .samples
            .iter()
            .enumerate()
            .map(|(i, &alpha)| usize::from(brightest(i)) * usize::from(alpha))
            .sum();
        cover < alpha.samples.len() * 150 && light <= cover * 64
    }

    /// Joins rows of rasters into one. Opaque RGB may be mixed with RGBA.
    pub(crate) fn joined(rows: &[&[Self]]) -> Self {
        let model = rows.iter().copied().flatten().map(|part| part.model).fold(Model::Grey, Model::max);
        let plane = |index: usize| {
            let size_of = |part: &Self| part.planes.get(index).unwrap_or(&part.planes[0]).size();
            let width: u32 = rows[0].iter().map(|part| size_of(part).x).sum();
            let height: u32 = rows.iter().map(|row| size_of(&row[0]).y).sum();
            let mut samples = Vec::with_capacity((width * height) as usize);
            for row in rows {
                for y in 0..size_of(&row[0]).y as usize {
                    for part in *row {
                        match part.planes.get(index) {
                            Some(plane) => {
                                samples.extend_from_slice(&plane.samples[y * plane.width..][..plane.width])
                            }
                            None => samples.resize(samples.len() + part.planes[0].width, u8::MAX),
                        }
                    }
                }
            }
            Plane { width: width as usize, samples }
        };
        Self { model, planes: (0..model.halvings().len()).map(plane).collect() }
    }
}
