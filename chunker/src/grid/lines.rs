//! Finds the grid that is drawn on a picture.
//!
//! Each way, the picture is summed into bands of small, clipped steps in brightness. Clipping makes a faint line
//! count as much as a black wall, and only what is straight adds up. A spectrum then proposes a pitch. Floor
//! tiles and repeating textures propose one too, so it counts only if its lines show nearly everywhere.

use glam::{DVec2, UVec2};
use multiversion::multiversion;
use rayon::prelude::*;

use super::axis::{Axis, Comb, median};
use crate::strip::Strip;

const STEEPEST_STEP: i16 = 4;
const MOST_BANDS: usize = 32;
/// In pixels: the narrowest band, and how much of each is sampled.
const NARROWEST_BAND: usize = 128;
const SAMPLED: usize = 64;
const PITCHES: std::ops::RangeInclusive<f64> = 6.0..=1000.0;
/// A JPEG's blocks look like a grid that is finer than this. One is looked for only so that a multiple of it is
/// not taken.
const FINEST: f64 = 12.0;
const FEWEST_SQUARES: f64 = 4.5;
/// The share of places where a line must show.
const LEAST_COVER: f64 = 0.8;
/// The strength below which lines are often lost in the art.
const FAINT: f32 = 2.0;
/// Shares that differ by less are as good as each other.
const COVER_SLACK: f64 = 0.035;

/// In the fit, the proposed pitch counts for as much as a row of eight lines, so that a few cannot pull it far.
const PROPOSAL_WEIGHT: f64 = 42.0;

/// In pixels of the picture as it is stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lines {
    pub(crate) pitch: DVec2,
    pub(crate) crossing: DVec2,
}

/// For each axis and each band across it, the sum of the steps at each place along it.
pub(crate) struct Steps {
    size: UVec2,
    sums: [Vec<Vec<i32>>; 2],
    last_row: Vec<u8>,
    rows: usize,
    channels: usize,
}

#[inline(always)]
fn step(from: u8, to: u8) -> i32 {
    (i16::from(to) - i16::from(from)).clamp(-STEEPEST_STEP, STEEPEST_STEP).into()
}

#[multiversion(targets("x86_64+avx2"))]
fn add_steps(sums: &mut [i32], from: &[u8], to: &[u8]) {
    sums.iter_mut().zip(from.iter().zip(to)).for_each(|(sum, (&from, &to))| *sum += step(from, to));
}

#[multiversion(targets("x86_64+avx2"))]
fn sum_of_steps(from: &[u8], to: &[u8]) -> i32 {
    from.iter().zip(to).map(|(&from, &to)| step(from, to)).sum()
}

fn both<T: Send>(for_axis: impl Fn(usize) -> T + Sync) -> [T; 2] {
    rayon::join(|| for_axis(0), || for_axis(1)).into()
}

fn band_width(across: u32) -> usize {
    (across as usize).div_ceil(MOST_BANDS).max(NARROWEST_BAND).min(across as usize)
}

impl Steps {
    pub(crate) fn new(size: UVec2) -> Self {
        Self { size, sums: Default::default(), last_row: Vec::new(), rows: 0, channels: 1 }
    }

    /// The first plane is brightness, or all of the channels together.
    pub(crate) fn add(&mut self, strip: &Strip) {
        let (plane, [wide, high]) = (&strip.planes[0], self.size.to_array().map(band_width));
        let channels = plane.width / self.size.x as usize;
        let ([along_x, along_y], mut above) = (&mut self.sums, &self.last_row[..]);
        along_x.resize(self.size.y as usize / high, vec![0; plane.width]);
        along_y.resize(self.size.x as usize / wide, vec![0; self.size.y as usize]);
        for (y, row) in (self.rows..).zip(plane.rows()) {
            if let Some(sums) = along_x.get_mut(y / high).filter(|_| y % high * SAMPLED % high < SAMPLED) {
                add_steps(&mut sums[channels..], row, &row[channels..]);
            }
            for (band, sums) in along_y.iter_mut().enumerate().filter(|_| !above.is_empty()) {
                let run = band * wide * channels..(band * wide + SAMPLED.min(wide)) * channels;
                sums[y] = sum_of_steps(&above[run.clone()], &row[run]);
            }
            above = row;
        }
        (self.last_row, self.rows, self.channels) =
            (above.to_vec(), self.rows + strip.size.y as usize, channels);
    }

    pub(crate) fn lines(&self) -> Option<Lines> {
        let axes = both(|axis| {
            let (together, count) =
                (if axis == 0 { self.channels } else { 1 }, (SAMPLED * self.channels) as f32);
            let means = |sums: &Vec<i32>| {
                sums.chunks(together).map(|sums| sums.iter().sum::<i32>() as f32 / count).collect()
            };
            Axis::new(self.sums[axis].iter().map(means).collect())
        });
        let largest = (f64::from(self.size.min_element()) / FEWEST_SQUARES).min(*PITCHES.end());
        let proposed = propose(&axes, largest)?;
        let pitches = [0.25, 1.0 / 3.0, 0.5, 1.0, 2.0, 3.0, 4.0].map(|times| proposed * times);
        let judge = |pitch: f64| {
            let [across, down] = axes.each_ref().map(|axis| axis.combs(pitch));
            let pairs = across.iter().flat_map(|&x| {
                down.iter().filter(move |y| y.sign == x.sign).map(move |&y| (x.cover.min(y.cover), [x, y]))
            });
            // A line's flanks look like fainter lines of the other shade.
            let best = pairs.clone().map(|(cover, _)| cover).reduce(f64::max)?;
            let sum = |[x, y]: &[Comb; 2]| x.strength + y.strength;
            pairs
                .filter(|&(cover, _)| cover >= best - COVER_SLACK)
                .max_by(|a, b| sum(&a.1).total_cmp(&sum(&b.1)))
                .map(|(_, combs)| (best, combs))
        };
        let judged: Vec<_> = pitches
            .into_par_iter()
            .filter(|pitch| (*PITCHES.start()..=largest).contains(pitch))
            .filter_map(judge)
            .collect();
        let combs = choose(&judged).filter(|[x, _]| x.pitch >= FINEST - 0.1)?;
        let fits = [0, 1].map(|axis| axes[axis].fit(&combs[axis]));
        Some(settle(fits, combs[0].pitch, self.size.as_dvec2()))
    }
}

/// The finest of some related pitches that is as good as the rest. A half of the true one has lines at half of its
/// places, and floor tiles at some of the others.
fn choose(judged: &[(f64, [Comb; 2])]) -> Option<[Comb; 2]> {
    let covered = judged
        .iter()
        .map(|&(cover, [x, y])| (cover, x.strength.min(y.strength), [x, y]))
        .filter(|&(cover, ..)| cover >= LEAST_COVER - 2.0 * COVER_SLACK);
    let (best, strongest) = covered
        .clone()
        .fold((0.0, 0.0), |most, (cover, strength, _)| (cover.max(most.0), strength.max(most.1)));
    let is_good = |&(cover, strength, _): &(f64, f32, _)| match strength < FAINT {
        true => {
            best >= LEAST_COVER + 2.0 * COVER_SLACK
                && cover >= LEAST_COVER.min(best - 4.0 * COVER_SLACK)
                && strength >= 0.2 * strongest
        }
        false => cover >= LEAST_COVER.max(best - 2.0 * COVER_SLACK) && strength >= 0.5 * strongest,
    };
    covered.clone().find(is_good).map(|(.., combs)| combs)
}

/// The pitch whose harmonics stand out most, both ways.
fn propose(axes: &[Axis; 2], largest: f64) -> Option<f64> {
    let (spectra, longest) =
        (both(|axis| axes[axis].spectrum()), axes.iter().map(|axis| axis.mean_steps.len()).max()?);
    let harmonics = |pitch: f64| (pitch * 0.3).clamp(2.0, 24.0).floor();
    let next = |&pitch: &f64| Some(pitch * (1.0 + pitch / (longest as f64 * harmonics(pitch) * 4.0)));
    let score = |pitch: f64| {
        let of = |spectrum: &Vec<f32>| -> f32 {
            (1..=harmonics(pitch) as u32)
                .map(|k| spectrum[(f64::from(k) * 2.0 * spectrum.len() as f64 / pitch + 0.5) as usize])
                .sum()
        };
        f64::from(spectra.iter().map(of).sum::<f32>()) / harmonics(pitch).sqrt()
    };
    let pitches = std::iter::successors(Some(*PITCHES.start()), next).take_while(|&pitch| pitch <= largest);
    pitches
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(|pitch| (score(pitch), pitch))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, pitch)| pitch)
}

/// One pitch through both axes' lines, by least squares. It is rounded if that moves no line by half a pixel, and
/// so is a crossing at the picture's corner.
fn settle(mut lines: [Vec<DVec2>; 2], proposed: f64, size: DVec2) -> Lines {
    let mean = |points: &[DVec2]| points.iter().sum::<DVec2>() / points.len().max(1) as f64;
    for points in &mut lines {
        // A wall beside a line pulls it aside.
        let offset = |point: &DVec2| (point.y - point.x * proposed) as f32;
        let usual = median(points.iter().map(offset).collect());
        let most = 2.5 * median(points.iter().map(|point| (offset(point) - usual).abs()).collect()) + 0.05;
        points.retain(|point| (offset(point) - usual).abs() <= most);
    }
    let centred = lines
        .iter()
        .flat_map(|points| std::iter::repeat(mean(points)).zip(points).map(|(mean, point)| point - mean));
    let sums: DVec2 = centred.map(|point| point * point.x).sum();
    let pitch = (sums.y + PROPOSAL_WEIGHT * proposed) / (sums.x + PROPOSAL_WEIGHT);
    let squares = size.max_element() / pitch;
    let round = [pitch.round(), size.max_element() / squares.round()];
    // Few lines place a pitch less well, and a picture of whole squares is likelier than one a pixel short of that.
    let is_whole = |round: f64| {
        size % round == DVec2::ZERO
            && (round - pitch).abs() * squares < 2.0
            && (round / pitch - 1.0).abs() < 9e-4
    };
    let pitch = Some(round[0]).filter(|&round| is_whole(round)).unwrap_or(pitch);
    let pitch = round
        .into_iter()
        .find(|round| (round - pitch).abs() * squares < 0.5 && (round / pitch - 1.0).abs() < 5e-4)
        .unwrap_or(pitch);
    let crossing =
        DVec2::from(lines.map(|points| (mean(&points).y - mean(&points).x * pitch).rem_euclid(pitch)));
    Lines {
        pitch: DVec2::splat(pitch),
        crossing: crossing.map(|at| if at.min(pitch - at) <= 1.0 { 0.0 } else { at }),
    }
}
