//! Growing and shrinking, at the same cost for each square whatever the radius.
//!
//! A line is cut into stretches as long as the window. Any window is then the end of one stretch and the start of
//! the next, and running maxima from both ends of each give those. This is van Herk's way.

use glam::IVec2;
use multiversion::multiversion;
use rayon::prelude::*;

use super::Stencil;
use crate::Area;

/// The lines that are worked on side by side.
const LANES: usize = 32;

type Lanes = [u16; LANES];

/// Each of `line` becomes the greatest of itself and the `window - 1` after it, as far as it has that many.
#[multiversion(targets("x86_64+avx2"))]
fn spread(line: &mut [Lanes], window: usize) {
    let most = |a: &Lanes, b: &Lanes| -> Lanes { std::array::from_fn(|lane| a[lane].max(b[lane])) };
    let mut rising = line.to_vec();
    for (rising, falling) in rising.chunks_mut(window).zip(line.chunks_mut(window)) {
        (1..rising.len()).for_each(|at| rising[at] = most(&rising[at - 1], &rising[at]));
        (1..falling.len()).rev().for_each(|at| falling[at - 1] = most(&falling[at - 1], &falling[at]));
    }
    line.iter_mut()
        .zip(rising.iter().skip(window - 1))
        .for_each(|(falling, rising)| *falling = most(falling, rising));
}

impl Stencil {
    /// Spreads down each column, to `length` values, and returns the columns as rows. `pad` zeros go
    /// before and after each, and with `flip` all ones, the least is taken.
    fn pass(values: &[u16], width: usize, length: usize, pad: usize, window: usize, flip: u16) -> Vec<u16> {
        let mut out = vec![0; width * length];
        out.par_chunks_mut(LANES * length).enumerate().for_each_init(
            Vec::new,
            |line: &mut Vec<Lanes>, (strip, out)| {
                let lanes = out.len() / length;
                line.clear();
                line.resize(length + window - 1, [flip; LANES]);
                for (held, row) in line[pad..].iter_mut().zip(values.chunks_exact(width)) {
                    held.iter_mut()
                        .zip(&row[strip * LANES..][..lanes])
                        .for_each(|(held, value)| *held = value ^ flip);
                }
                spread(line, window);
                for (start, part) in (0..).step_by(LANES).zip(line[..length].chunks(LANES)) {
                    for (lane, row) in out.chunks_exact_mut(length).enumerate() {
                        row[start..].iter_mut().zip(part).for_each(|(out, held)| *out = held[lane] ^ flip);
                    }
                }
            },
        );
        out
    }

    /// The greatest or the least within `radius`, on its area grown by `margin`.
    fn spread(&self, radius: usize, margin: usize, flip: u16) -> Self {
        if self.values.is_empty() {
            return Self::default();
        }
        let ([width, height], pad, window) =
            (self.area.size().as_usizevec2().to_array(), radius + margin, 2 * radius + 1);
        let turned = Self::pass(&self.values, width, height + 2 * margin, pad, window, flip);
        let values = Self::pass(&turned, height + 2 * margin, width + 2 * margin, pad, window, flip);
        Self {
            area: Area::new(
                self.area.min - margin as i32,
                self.area.size() + IVec2::splat(2 * margin as i32),
            ),
            values,
        }
    }

    /// Each square takes the greatest value within `radius` steps to its 8 neighbours. Its area grows as much.
    pub fn grown(&self, radius: u16) -> Self {
        self.spread(radius.into(), radius.into(), 0)
    }

    /// Likewise the least, which beyond its area is 0.
    pub fn shrunk(&self, radius: u16) -> Self {
        self.spread(radius.into(), 0, u16::MAX)
    }
}
