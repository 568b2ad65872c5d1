//! Finds the grid that is drawn on a picture.
//!
//! Each way, the picture is summed into bands of small, clipped steps in brightness. Clipping makes a faint line
//! count as much as a black wall, and only what is straight adds up. A spectrum then proposes a pitch. Floor
//! tiles and repeating textures propose one too, so it counts only if its lines show nearly everywhere.

use glam::{DVec2, UVec2};
use multiversion::multiversion;
use realfft::RealFftPlanner;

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
const FEWEST_SQUARES: f64 = 3.5;
/// The share of places where a line must show, and how much less than the best pitch's a finer one's may be.
const LEAST_COVER: f64 = 0.86;
const COVER_SLACK: f64 = 0.07;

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
        let axes = [0, 1].map(|axis| {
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
            let [x, y] = axes.each_ref().map(|axis| axis.best_comb(pitch));
            x.zip(y).filter(|(x, y)| x.sign == y.sign).map(|(x, y)| (x.cover.min(y.cover), [x, y]))
        };
        let judged: Vec<_> = pitches
            .into_iter()
            .filter(|pitch| (*PITCHES.start()..=largest).contains(pitch))
            .filter_map(judge)
            .collect();
        let least = judged.iter().map(|(cover, _)| cover - COVER_SLACK).fold(LEAST_COVER, f64::max);
        let covered = judged.into_iter().filter(|&(cover, _)| cover >= least).map(|(_, combs)| combs);
        // Most of the places of a comb that is a part of the true one have no line.
        let strength = |[x, y]: &[Comb; 2]| x.strength.min(y.strength);
        let strongest = covered.clone().map(|combs| strength(&combs)).reduce(f32::max)?;
        let combs = covered
            .clone()
            .find(|combs| strength(combs) >= 0.5 * strongest)
            .filter(|[x, _]| x.pitch >= FINEST - 0.1)?;
        let fits = [0, 1].map(|axis| axes[axis].fit(&combs[axis]));
        Some(settle(fits, self.size.as_dvec2()))
    }
}

/// The bands' brightness along one axis, as it would be with no steep steps.
struct Axis {
    bands: Vec<Vec<f32>>,
    mean_steps: Vec<f32>,
}

/// Evenly spaced lines, and the share of places at which they show.
#[derive(Clone, Copy)]
struct Comb {
    pitch: f64,
    first: f64,
    /// Half of a line's width, with a little to spare.
    reach: usize,
    /// 1 for dark lines, and -1 for pale ones.
    sign: f32,
    /// That of its middling line.
    strength: f32,
    cover: f64,
}

fn ridge(brightness: &[f32], at: usize, reach: usize) -> f32 {
    brightness[at.saturating_sub(reach)] + brightness[(at + reach).min(brightness.len() - 1)]
        - 2.0 * brightness[at]
}

fn median(mut values: Vec<f32>) -> f32 {
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f32::total_cmp).1 }
}

fn running(steps: &[f32]) -> Vec<f32> {
    let add = |level: &mut f32, step: &f32| {
        *level += step;
        Some(*level)
    };
    steps.iter().scan(0.0, add).collect()
}

impl Axis {
    fn new(steps: Vec<Vec<f32>>) -> Self {
        let length = steps.first().map_or(0, Vec::len);
        let mean = |at: usize| steps.iter().map(|band| band[at]).sum::<f32>() / steps.len() as f32;
        Self {
            mean_steps: (0..length).map(mean).collect(),
            bands: steps.iter().map(|band| running(band)).collect(),
        }
    }

    /// Each frequency's power beside that of those round it, on a scale where noise is about 0.
    fn spectrum(&self) -> Vec<f32> {
        const STRETCHES: usize = 32;
        let transform =
            RealFftPlanner::new().plan_fft_forward((self.mean_steps.len() * 8).next_power_of_two().max(256));
        let (mut input, mut output) = (transform.make_input_vec(), transform.make_output_vec());
        input[..self.mean_steps.len()].copy_from_slice(&self.mean_steps);
        // It fails only on lengths other than the planner's own.
        _ = transform.process(&mut input, &mut output);
        let power: Vec<f32> = output[..output.len() - 1].iter().map(|value| value.norm_sqr()).collect();
        let against = |stretch: &[f32]| {
            let usual = median(stretch.to_vec()) + 1e-9;
            stretch.iter().map(move |power| (power / usual).ln_1p() - 0.75).collect::<Vec<_>>()
        };
        power.chunks(power.len() / STRETCHES).flat_map(against).collect()
    }

    /// The pixels that lines run along, apart from any at the very border.
    fn places(&self, first: f64, pitch: f64) -> impl Iterator<Item = usize> {
        let places = (0..).map(move |number| (first + f64::from(number) * pitch) as usize);
        places.skip_while(|&at| at < 2).take_while(|at| at + 2 < self.mean_steps.len())
    }

    fn best_comb(&self, pitch: f64) -> Option<Comb> {
        const TRIED: usize = 4;
        let (mean, mut combs) = (running(&self.mean_steps), Vec::new());
        for reach in [2, 4, 8].into_iter().filter(|&reach| reach == 2 || 4.0 * reach as f64 <= pitch) {
            let strength =
                |first: f64| median(self.places(first, pitch).map(|at| ridge(&mean, at, reach)).collect());
            let mut firsts: Vec<(f64, f32)> = (0..(2.0 * pitch) as u32)
                .map(|half| f64::from(half) / 2.0)
                .map(|first| (first, strength(first)))
                .collect();
            firsts.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            let usual = self
                .bands
                .iter()
                .flat_map(|band| (0..band.len()).step_by(7).map(|at| ridge(band, at, reach).abs()));
            // Where the lines are close, half of the picture is on one or beside it.
            let noise = median(usual.collect()) * if pitch < 16.0 { 0.4 } else { 1.0 } + 0.05;
            for _ in 0..TRIED {
                let Some(&(first, strength)) = firsts.first() else { break };
                let comb = Comb {
                    pitch,
                    first,
                    reach,
                    sign: strength.signum(),
                    strength: strength.abs(),
                    cover: 0.0,
                };
                combs.push(Comb { cover: self.cover(&comb, noise), ..comb });
                firsts.retain(|(other, _)| (1.0..pitch - 1.0).contains(&(other - first).abs()));
            }
        }
        // A line's flanks look like fainter lines of the other shade.
        let best = combs.iter().map(|comb| comb.cover).reduce(f64::max)?;
        combs.retain(|comb| comb.cover >= best - COVER_SLACK / 2.0);
        combs.into_iter().max_by(|a, b| a.strength.total_cmp(&b.strength))
    }

    /// Blank ground counts for nothing, since many maps have no grid on their rock.
    fn cover(&self, comb: &Comb, noise: f32) -> f64 {
        const FEWEST_PLACES: usize = 8;
        let (mut shown, mut all, half) = (0, 0, (comb.pitch / 2.0) as usize);
        for (band, at) in
            self.bands.iter().flat_map(|band| self.places(comb.first, comb.pitch).map(move |at| (band, at)))
        {
            let shows = comb.sign * ridge(band, at, comb.reach) > noise;
            let is_blank = |side: &[f32]| side.iter().all(|level| (level - side[0]).abs() < 0.1);
            let (before, after) =
                (&band[at.saturating_sub(half)..at - 1], &band[at + 2..(at + half).min(band.len())]);
            shown += usize::from(shows);
            all += usize::from(shows || !is_blank(before) && !is_blank(after));
        }
        shown as f64 / all.max(FEWEST_PLACES) as f64
    }

    /// The middle of each line that shows, with its number.
    fn fit(&self, comb: &Comb) -> Vec<DVec2> {
        let (mean, reach) = (running(&self.mean_steps), comb.reach);
        let middle = |at: usize| {
            let around = at.saturating_sub(reach)..(at + reach + 1).min(mean.len());
            let peak = around.clone().map(|at| comb.sign * ridge(&mean, at, reach)).fold(0.0, f32::max);
            let weights = around.map(|at| {
                (at as f64 + 0.5, f64::from((comb.sign * ridge(&mean, at, reach) - peak / 3.0).max(0.0)))
            });
            let (moment, weight) =
                weights.fold((0.0, 0.0), |sums, (at, weight)| (sums.0 + at * weight, sums.1 + weight));
            (weight > 0.0)
                .then(|| DVec2::new(((at as f64 - comb.first) / comb.pitch).round(), moment / weight))
        };
        self.places(comb.first, comb.pitch).filter_map(middle).collect()
    }
}

/// The pitch whose harmonics stand out most, both ways.
fn propose(axes: &[Axis; 2], largest: f64) -> Option<f64> {
    let (spectra, longest) =
        (axes.each_ref().map(Axis::spectrum), axes.iter().map(|axis| axis.mean_steps.len()).max()?);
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
    pitches.map(|pitch| (score(pitch), pitch)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pitch)| pitch)
}

/// One pitch through both axes' lines, by least squares. It is rounded if that moves no line by half a pixel, and
/// so is a crossing at the picture's corner.
fn settle(mut lines: [Vec<DVec2>; 2], size: DVec2) -> Lines {
    let mean = |points: &[DVec2]| points.iter().sum::<DVec2>() / points.len().max(1) as f64;
    let mut pitch = 0.0;
    for round in 0..2 {
        let centred = lines
            .iter()
            .flat_map(|points| std::iter::repeat(mean(points)).zip(points).map(|(mean, point)| point - mean));
        let sums: DVec2 = centred.map(|point| point * point.x).sum();
        pitch = sums.y / sums.x.max(1e-9);
        for points in lines.iter_mut().filter(|_| round == 0) {
            // A wall beside a line pulls it aside.
            let middle = mean(points);
            let miss = |point: &DVec2| ((point.y - middle.y) - (point.x - middle.x) * pitch).abs() as f32;
            let most = 2.5 * median(points.iter().map(miss).collect()) + 0.05;
            points.retain(|point| miss(point) <= most);
        }
    }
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
