//! Explored ground, smoothed and scaled to the shade's texels.

use farscroll_world::{DOTS_PER_SQUARE, Mask};
use glam::i64vec2;

use super::{Lattice, saturate};

/// It is sampled in cells of at least a texel.
pub(super) struct Fog {
    cells: Vec<u8>,
    columns: usize,
    /// How much each neighbour counts when a cell is blurred.
    blur: f32,
    /// For each column and each row of texels: the cell before it, and how far it is to the next.
    places: [Vec<(usize, f32)>; 2],
}

/// The two rows of cells that were last scaled, and the number of the first.
pub(super) struct Scaled {
    rows: [Vec<f32>; 2],
    first: Option<usize>,
}

impl Scaled {
    pub(super) fn new(width: usize) -> Self {
        Self { rows: [(); 2].map(|()| vec![0.0; width]), first: None }
    }
}

impl Fog {
    pub(super) fn new(explored: &Mask, lattice: &Lattice) -> Self {
        let dots_per_texel = DOTS_PER_SQUARE / lattice.texels_per_square();
        let stride = (dots_per_texel.ceil() as u64).next_power_of_two() as i64;
        let start = lattice.origin * DOTS_PER_SQUARE / stride as f64;
        let (first, step) = (start.floor() - 2.0, dots_per_texel / stride as f64);
        let places = [0, 1].map(|axis| {
            let place = |texel: u32| start[axis] - first[axis] + (f64::from(texel) + 0.5) * step - 0.5;
            (0..lattice.size[axis])
                .map(place)
                .map(|place| (place as usize, place.fract() as f32))
                .collect::<Vec<_>>()
        });
        let [columns, rows] = places.each_ref().map(|places| places.last().map_or(0, |last| last.0) + 3);
        let mut cells = vec![0; columns * rows];
        for (y, row) in (0..).zip(cells.chunks_exact_mut(columns)) {
            explored.sample_row((first.as_i64vec2() + i64vec2(0, y)) * stride + stride / 2, stride, row);
        }
        let blur = ((step.recip() - 1.0) / 6.0).clamp(0.0, 0.3) as f32 * f32::from(stride == 1);
        Self { cells, columns, blur, places }
    }

    /// Blurs a row of cells and scales it.
    fn scale(&self, row: usize, texels: &mut [f32]) {
        let (side, middle) = (self.blur, 1.0 - 2.0 * self.blur);
        let [above, here, below] =
            [row - 1, row, row + 1].map(|row| &self.cells[row * self.columns..][..self.columns]);
        if [above, here, below]
            .iter()
            .all(|row| row.iter().fold(0, |differs, cell| differs | cell ^ here[0]) == 0)
        {
            return texels.fill(here[0].into());
        }
        let column = |((&above, &here), &below): ((&u8, &u8), &u8)| {
            side * f32::from(above + below) + middle * f32::from(here)
        };
        let upright: Vec<f32> = above.iter().zip(here).zip(below).map(column).collect();
        let blurred: Vec<f32> =
            upright.windows(3).map(|three| side * (three[0] + three[2]) + middle * three[1]).collect();
        for (texel, &(cell, share)) in texels.iter_mut().zip(&self.places[0]) {
            *texel = blurred[cell - 1] + (blurred[cell] - blurred[cell - 1]) * share;
        }
    }

    /// Rows must be asked for in order.
    pub(super) fn fill(&self, y: usize, scaled: &mut Scaled, explored: &mut [f32]) {
        let (row, share) = self.places[1][y];
        let stale = scaled.first.replace(row).map_or(2, |before| (row - before).min(2));
        for row in row + 2 - stale..row + 2 {
            scaled.rows.swap(0, 1);
            self.scale(row, &mut scaled.rows[1]);
        }
        for ((texel, above), below) in explored.iter_mut().zip(&scaled.rows[0]).zip(&scaled.rows[1]) {
            // The ramp lies within the explored ground, so that no art shows from beyond a wall.
            *texel = saturate((above + (below - above) * share - 0.45) * 2.0);
        }
    }
}
