//! Evenly spaced lines across one axis of a picture.

use glam::DVec2;
use realfft::RealFftPlanner;

/// Half of each width of line that is looked for, with a little to spare.
const REACHES: [usize; 4] = [2, 4, 6, 10];

/// The bands' brightness along one axis, as it would be with no steep steps.
pub(super) struct Axis {
    bands: Vec<Vec<f32>>,
    pub(super) mean_steps: Vec<f32>,
    /// For each reach, how much a place stands out that has no line.
    usual_ridges: [f32; 4],
}

/// Evenly spaced lines, and the share of places at which they show.
#[derive(Clone, Copy)]
pub(super) struct Comb {
    pub(super) pitch: f64,
    first: f64,
    reach: usize,
    /// 1 for dark lines, and -1 for pale ones.
    pub(super) sign: f32,
    /// How much its lines stand out, on the whole.
    pub(super) strength: f32,
    pub(super) cover: f64,
}

fn ridge(brightness: &[f32], at: usize, reach: usize) -> f32 {
    brightness[at.saturating_sub(reach)] + brightness[(at + reach).min(brightness.len() - 1)]
        - 2.0 * brightness[at]
}

pub(super) fn median(mut values: Vec<f32>) -> f32 {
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
    pub(super) fn new(steps: Vec<Vec<f32>>) -> Self {
        let length = steps.first().map_or(0, Vec::len);
        let mean = |at: usize| steps.iter().map(|band| band[at]).sum::<f32>() / steps.len() as f32;
        let bands: Vec<Vec<f32>> = steps.iter().map(|band| running(band)).collect();
        let step = if length < 4000 { 7 } else { 61 };
        let usual = |reach: usize| {
            median(
                bands
                    .iter()
                    .flat_map(|band| (0..length).step_by(step).map(move |at| ridge(band, at, reach).abs()))
                    .collect(),
            )
        };
        Self { mean_steps: (0..length).map(mean).collect(), usual_ridges: REACHES.map(usual), bands }
    }

    /// Each frequency's power beside that of those round it, on a scale where noise is about 0.
    pub(super) fn spectrum(&self) -> Vec<f32> {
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

    /// The likeliest few.
    pub(super) fn combs(&self, pitch: f64) -> Vec<Comb> {
        const TRIED: usize = 4;
        let (mean, mut combs) = (running(&self.mean_steps), Vec::new());
        for (reach, usual) in REACHES
            .into_iter()
            .zip(self.usual_ridges)
            .filter(|&(reach, _)| reach == 2 || 4.0 * reach as f64 <= pitch)
        {
            // Roots keep a few walls from outweighing many faint lines.
            let roots: Vec<f32> = (0..mean.len())
                .map(|at| ridge(&mean, at, reach))
                .map(|height| height.abs().sqrt().copysign(height))
                .collect();
            let strength = |first: f64| {
                self.places(first, pitch).map(|at| roots[at]).sum::<f32>() * pitch as f32 / mean.len() as f32
            };
            let mut firsts: Vec<(f64, f32)> = (0..(2.0 * pitch) as u32)
                .map(|half| f64::from(half) / 2.0)
                .map(|first| (first, strength(first)))
                .collect();
            firsts.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            // Where the lines are close, half of the picture is on one or beside it.
            let noise = usual * if pitch < 16.0 { 0.4 } else { 1.0 } + 0.05;
            for _ in 0..TRIED {
                let Some(&(first, root)) = firsts.first() else { break };
                let comb =
                    Comb { pitch, first, reach, sign: root.signum(), strength: root * root, cover: 0.0 };
                combs.push(Comb { cover: self.cover(&comb, noise), ..comb });
                firsts.retain(|(other, _)| (1.0..pitch - 1.0).contains(&(other - first).abs()));
            }
        }
        combs
    }

    /// Blank ground counts for nothing, since many maps have no grid on their rock.
    fn cover(&self, comb: &Comb, noise: f32) -> f64 {
        const FEWEST_PLACES: usize = 12;
        const MOST_PLACES: usize = 1500;
        let (mut shown, mut all, half) = (0, 0, (comb.pitch / 2.0).max(8.0) as usize);
        let places: Vec<usize> = self.places(comb.first, comb.pitch).collect();
        // A prime step takes in every phase of any coarser comb.
        let step = [1, 5, 7, 11, 23, 47]
            .into_iter()
            .find(|step| places.len() * self.bands.len() <= MOST_PLACES * step)
            .unwrap_or(97);
        let flat = 0.1f32.max(0.08 * comb.strength);
        for (number, band) in self.bands.iter().enumerate() {
            for &at in places.iter().skip(number % step).step_by(step) {
                // On a map that is mostly blank, the usual ridge is none at all, and any plank would pass for a line.
                let aside = [-0.4, -0.3, -0.2, 0.2, 0.3, 0.4, 0.5]
                    .map(|share| (at as f64 + share * comb.pitch) as usize);
                let mut nearby = aside.map(|at| ridge(band, at.min(band.len() - 1), comb.reach).abs());
                nearby.sort_by(f32::total_cmp);
                let noise = if comb.pitch < 16.0 { noise } else { noise.max(0.4 * nearby[3]) };
                let has_line = |at: usize| at < band.len() && comb.sign * ridge(band, at, comb.reach) > noise;
                let (shows, apart) = (has_line(at), comb.pitch.round() as usize);
                // On plain paper, every other place of half the true pitch is blank.
                let is_skipped = at >= apart && has_line(at - apart) && has_line(at + apart);
                let is_blank = |side: &[f32]| side.iter().all(|level| (level - side[0]).abs() < flat);
                let (before, after) =
                    (&band[at.saturating_sub(half)..at - 1], &band[at + 2..(at + half).min(band.len())]);
                shown += usize::from(shows);
                all += usize::from(shows || is_skipped || !is_blank(before) && !is_blank(after));
            }
        }
        shown as f64 / all.max(FEWEST_PLACES) as f64
    }

    /// The middle of each line that shows, with its number.
    pub(super) fn fit(&self, comb: &Comb) -> Vec<DVec2> {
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
