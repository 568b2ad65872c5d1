//! Masks from shapes and from noise. A square is in a shape if its centre is.

use glam::{DVec2, IVec2};

use super::Stencil;
use crate::terrain::{ease, hash};
use crate::{Area, Fan, Outline};

const OCTAVES: [(f64, f32); 3] = [(1.0, 0.6), (2.0, 0.28), (4.0, 0.12)];

impl Stencil {
    pub fn of_test(area: Area, holds: impl Fn(DVec2) -> bool + Sync) -> Self {
        Self::from_fn(area, |square| if holds(square.as_dvec2() + 0.5) { Self::ONE } else { 0 })
    }

    /// It fills the area.
    pub fn ellipse(area: Area) -> Self {
        Self::of_test(area, |point| {
            ((point - area.rect().centre()) / area.rect().size()).length_squared() <= 0.25
        })
    }

    pub fn polygon(outline: &Outline) -> Self {
        Self::from_bands(Area::around(outline.bounds()), |band, values| {
            for (row, y) in values.chunks_mut(band.size().x as usize).zip(band.min.y..) {
                for ends in outline.runs(f64::from(y) + 0.5) {
                    let [from, to] =
                        ends.map(|x| ((x - f64::from(band.min.x) - 0.5).ceil() as usize).min(row.len()));
                    row[from..to].fill(Self::ONE);
                }
            }
        })
    }

    pub fn of_fan(fan: &Fan) -> Self {
        Self::of_test(Area::around(fan.bounds()), |point| fan.contains(point))
    }

    /// Smooth, with bumps about `scale` squares across. A square's value depends only on the seed and on where it is.
    pub fn noise(area: Area, seed: u32, scale: f64) -> Self {
        Self::from_bands(area, |band, values| {
            let mut sums = vec![0.0f32; values.len()];
            for (octave, (times, weight)) in (0..).zip(OCTAVES) {
                let salt = (hash(IVec2::new(seed as i32, octave), 1) * 65535.0) as u32 ^ seed >> 1;
                let place =
                    |square: i32| (f64::from(square) + 0.5) * times / scale + 0.37 * f64::from(octave);
                let parts = |square: i32| {
                    (place(square).floor() as i32, ease((place(square) - place(square).floor()) as f32))
                };
                let columns: Vec<(i32, f32)> = (band.min.x..band.end.x).map(parts).collect();
                for (row, (y, down)) in sums.chunks_mut(columns.len()).zip((band.min.y..).map(parts)) {
                    let knot = |x: i32| {
                        hash(IVec2::new(x, y), salt) * (1.0 - down) + hash(IVec2::new(x, y + 1), salt) * down
                    };
                    let mut held = (i32::MAX, 0.0, 0.0);
                    for (sum, &(x, across)) in row.iter_mut().zip(&columns) {
                        held = if held.0 == x { held } else { (x, knot(x), knot(x + 1)) };
                        *sum += weight * (held.1 + (held.2 - held.1) * across);
                    }
                }
            }
            // Sums crowd round a half, so they are spread out again.
            values.iter_mut().zip(sums).for_each(|(value, sum)| {
                *value = (ease((sum * 1.3 - 0.15).clamp(0.0, 1.0)) * f32::from(Self::ONE)) as u16
            });
        })
    }
}
