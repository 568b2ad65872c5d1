//! The editor's masks: a value from 0 to 1 for each square of an area, and 0 beyond it.

mod bevel;
mod make;
mod spread;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::IVec2;
use multiversion::multiversion;
use rayon::prelude::*;

use crate::{Area, Bitmap, Mask, Rect, Segment};

/// Rows that one thread works on at once.
const BAND: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stencil {
    area: Area,
    /// Row by row, in ten-thousandths.
    values: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Algebra {
    Union,
    Intersection,
    Difference,
}

#[multiversion(targets("x86_64+avx2"))]
fn combine(out: &mut [u16], other: &[u16], how: Algebra) {
    let (pairs, one) = (out.iter_mut().zip(other), u32::from(Stencil::ONE));
    match how {
        Algebra::Union => pairs.for_each(|(a, b)| *a = (*a + b).min(Stencil::ONE)),
        Algebra::Intersection => {
            pairs.for_each(|(a, &b)| *a = ((u32::from(*a) * u32::from(b) + one / 2) / one) as u16)
        }
        Algebra::Difference => pairs.for_each(|(a, &b)| *a = a.saturating_sub(b)),
    }
}

impl Algebra {
    /// That of its result.
    pub fn area(self, a: Area, b: Area) -> Area {
        match self {
            Self::Union => a.union(b),
            Self::Intersection => a.overlap(b).unwrap_or_default(),
            Self::Difference => a,
        }
    }
}

impl Stencil {
    pub const ONE: u16 = 10_000;
    /// A square at this or more counts as in a mask.
    pub const HALF: u16 = Self::ONE / 2;

    /// `fill` is given some whole rows, and their values, which start at 0.
    pub(crate) fn from_bands(area: Area, fill: impl Fn(Area, &mut [u16]) + Sync) -> Self {
        if area.count() == 0 {
            return Self::default();
        }
        let (mut values, width) = (vec![0; area.count()], area.size().x);
        values.par_chunks_mut(BAND * width as usize).enumerate().for_each(|(band, values)| {
            fill(
                Area::new(
                    area.min + IVec2::Y * (band * BAND) as i32,
                    IVec2::new(width, values.len() as i32 / width),
                ),
                values,
            )
        });
        Self { area, values }
    }

    pub fn from_fn(area: Area, value: impl Fn(IVec2) -> u16 + Sync) -> Self {
        Self::from_bands(area, |band, values| {
            for (row, y) in values.chunks_mut(band.size().x as usize).zip(band.min.y..) {
                row.iter_mut()
                    .zip(band.min.x..)
                    .for_each(|(out, x)| *out = value(IVec2::new(x, y)).min(Self::ONE));
            }
        })
    }

    pub fn area(&self) -> Area {
        self.area
    }

    #[inline]
    pub fn get(&self, square: IVec2) -> u16 {
        if self.area.contains(square) { self.values[self.area.index(square)] } else { 0 }
    }

    #[inline]
    pub fn has(&self, square: IVec2) -> bool {
        self.get(square) >= Self::HALF
    }

    pub fn count(&self) -> usize {
        self.values.iter().filter(|&&value| value >= Self::HALF).count()
    }

    /// Calls `take` with each stretch of `values`, which are those of `band`, that this has a row for.
    fn along(&self, band: Area, values: &mut [u16], take: impl Fn(&mut [u16], &[u16])) {
        let both = band.overlap(self.area).unwrap_or_default();
        for start in (both.min.y..both.end.y).map(|y| both.min.with_y(y)) {
            let length = both.size().x as usize;
            take(
                &mut values[band.index(start)..][..length],
                &self.values[self.area.index(start)..][..length],
            );
        }
    }

    /// The same values on another area.
    pub fn on(&self, area: Area) -> Self {
        Self::from_bands(area, |band, values| self.along(band, values, <[u16]>::copy_from_slice))
    }

    pub fn combined(&self, other: &Self, how: Algebra) -> Self {
        Self::from_bands(how.area(self.area, other.area), |band, values| {
            // A row at a time stays in the nearest cache between the two steps.
            for (values, y) in values.chunks_mut(band.size().x as usize).zip(band.min.y..) {
                let row = Area::new(band.min.with_y(y), band.size().with_y(1));
                self.along(row, values, <[u16]>::copy_from_slice);
                other.along(row, values, |out, other| combine(out, other, how));
            }
        })
    }

    fn mapped(&self, change: impl Fn(u16) -> u16 + Sync) -> Self {
        Self::from_bands(self.area, |band, values| {
            self.along(band, values, |out, own| {
                out.iter_mut().zip(own).for_each(|(out, &value)| *out = change(value))
            })
        })
    }

    /// Within its own area.
    pub fn inverted(&self) -> Self {
        self.mapped(|value| Self::ONE - value)
    }

    pub fn at_least(&self, least: u16) -> Self {
        self.mapped(|value| if value >= least { Self::ONE } else { 0 })
    }

    pub fn moved(self, by: IVec2) -> Self {
        Self { area: Area::new(self.area.min + by, self.area.size()), ..self }
    }

    /// Its area grows to hold the square.
    pub fn with(&self, square: IVec2, value: u16) -> Self {
        let mut new = self.on(self.area.union(Area::of(square)));
        new.values[new.area.index(square)] = value.min(Self::ONE);
        new
    }

    /// The lines round the squares that it has. With `is_smooth`, stairs of single squares become slopes.
    pub fn outline(&self, is_smooth: bool) -> Vec<Segment> {
        let all = self.area.grown(1);
        let lines = Bitmap::from_fn(all.size(), |at| self.has(at + all.min)).outlines(1e-6);
        let lines = if is_smooth { bevel::bevelled(&lines) } else { lines };
        lines.into_iter().map(|line| line.map(|end| end + all.min.as_dvec2())).collect()
    }

    /// The squares that it has, as fog records ground.
    pub fn ground(&self) -> Mask {
        let (mut ground, dots) = (Mask::default(), crate::DOTS_PER_SQUARE);
        for (row, y) in self.values.chunks(self.area.size().x.max(1) as usize).zip(self.area.min.y..) {
            let mut x = self.area.min.x;
            for run in row.chunk_by(|a, b| (*a >= Self::HALF) == (*b >= Self::HALF)) {
                let area = Area::new(IVec2::new(x, y), IVec2::new(run.len() as i32, 1)).rect();
                (run[0] >= Self::HALF).then(|| {
                    ground.add(
                        &crate::Spans::of_rect(Rect { min: area.min * dots, max: area.max * dots }),
                        area.grown(-0.1),
                    )
                });
                x += run.len() as i32;
            }
        }
        ground
    }

    /// The colour that a value is drawn in.
    pub fn heat(value: u16) -> [u8; 4] {
        const RAMP: [[f32; 3]; 5] = [
            [16.0, 14.0, 44.0],
            [92.0, 28.0, 120.0],
            [196.0, 62.0, 92.0],
            [246.0, 146.0, 44.0],
            [252.0, 246.0, 176.0],
        ];
        let along = f32::from(value) / f32::from(Self::ONE) * 4.0;
        let step = (along as usize).min(3);
        glam::Vec3::from(RAMP[step])
            .lerp(RAMP[step + 1].into(), along - step as f32)
            .extend(255.0)
            .as_u8vec4()
            .to_array()
    }

    /// For each band of rows, LZ4 of its values as little-endian numbers.
    pub fn packed(&self) -> Vec<Vec<u8>> {
        let pack = |band: &[u16]| {
            let values: Vec<u16> = band.iter().map(|value| value.to_le()).collect();
            lz4_flex::block::compress(bytemuck::cast_slice(&values))
        };
        let bands: Vec<&[u16]> = self.values.chunks(BAND * self.area.size().x.max(1) as usize).collect();
        let runs: Vec<&[&[u16]]> = bands.chunk_by(|a, b| a == b).collect();
        runs.into_par_iter().flat_map_iter(|run| std::iter::repeat_n(pack(run[0]), run.len())).collect()
    }

    /// `None` if the bands are damaged.
    pub fn unpacked(area: Area, bands: &[Vec<u8>]) -> Option<Self> {
        let is_damaged = AtomicBool::new(area.size().max_element() > crate::limits::CANVAS_SIDE);
        let stencil = Self::from_bands((!is_damaged.load(Relaxed)).then_some(area)?, |band, values| {
            let packed = bands.get((band.min.y - area.min.y) as usize / BAND).map_or(&[][..], Vec::as_slice);
            let length = lz4_flex::block::decompress_into(packed, bytemuck::cast_slice_mut(values));
            is_damaged.fetch_or(length.ok() != Some(size_of_val(values)), Relaxed);
            values.iter_mut().for_each(|value| *value = u16::from_le(*value).min(Self::ONE));
        });
        (!is_damaged.into_inner()).then_some(stencil)
    }
}
