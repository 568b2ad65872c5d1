//! Times the frames of a fixed flight, from cold caches.

mod route;

use std::thread;
use std::time::{Duration, Instant};

use farscroll_renderer::{Gpu, GpuChoice};
use farscroll_world::{Map, Pack};
use serde::Serialize;

pub(crate) use route::SCREEN;

use crate::stage::Shot;
use crate::{App, Error, Framing, Offscreen, Overlays, window};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);

#[derive(Clone, Debug, Serialize)]
pub struct BenchReport {
    pub adapter: String,
    pub frames: usize,
    pub frame_ms_p50: f64,
    pub frame_ms_p99: f64,
    pub blurry_frames: usize,
    /// The frames spent panning at 1,000 px/s, and the blurry ones among them.
    pub pan_frames: usize,
    pub blurry_pan_frames: usize,
    /// From the start of the program.
    pub first_sharp_ms: Option<f64>,
}

struct Sample {
    time: Duration,
    is_blurry: bool,
    is_panning: bool,
}

/// A flight under way. It follows the clock, and never waits for tiles.
pub(crate) struct Flight {
    frames: usize,
    program_started: Instant,
    took_off: Option<Instant>,
    frame_started: Instant,
    is_panning: bool,
    first_sharp: Option<Duration>,
    samples: Vec<Sample>,
}

impl Flight {
    fn new(frames: u32, program_started: Instant) -> Self {
        let frames = frames.max(1) as usize;
        Self {
            frames,
            program_started,
            took_off: None,
            frame_started: program_started,
            is_panning: false,
            first_sharp: None,
            samples: Vec::new(),
        }
    }

    /// Sleeps until the next tick, then starts a frame.
    pub(crate) fn start_frame(&mut self, map: &Map) -> Shot {
        if let Some(took_off) = self.took_off {
            let next_tick = TICK * ((self.frame_started - took_off).div_duration_f64(TICK) as u32 + 1);
            thread::sleep(next_tick.saturating_sub(took_off.elapsed()));
        }
        self.frame_started = Instant::now();
        let flown = self.frame_started - *self.took_off.get_or_insert(self.frame_started);
        let (camera, motion) = route::camera_at(map, flown.as_secs_f64());
        self.is_panning = motion.pan.length() > 0.0;
        Shot { camera, look_ahead: Some(motion), overlays: Overlays::default(), display_scale: 1.0 }
    }

    /// Waits for the GPU and ends the frame. Returns the report after the last one.
    pub(crate) fn end_frame(&mut self, gpu: &Gpu, is_blurry: bool) -> Result<Option<BenchReport>, Error> {
        gpu.finish()?;
        self.samples.push(Sample {
            time: self.frame_started.elapsed(),
            is_blurry,
            is_panning: self.is_panning,
        });
        if !is_blurry {
            self.first_sharp.get_or_insert_with(|| self.program_started.elapsed());
        }
        Ok((self.samples.len() == self.frames).then(|| self.report(gpu)))
    }

    fn report(&mut self, gpu: &Gpu) -> BenchReport {
        self.samples.sort_by_key(|sample| sample.time);
        let ms = |time: Duration| time.as_micros() as f64 / 1e3;
        let percentile = |percent: usize| ms(self.samples[(self.frames * percent).div_ceil(100) - 1].time);
        let count = |counts: fn(&Sample) -> bool| self.samples.iter().filter(|sample| counts(sample)).count();
        BenchReport {
            adapter: gpu.name(),
            frames: self.frames,
            frame_ms_p50: percentile(50),
            frame_ms_p99: percentile(99),
            blurry_frames: count(|sample| sample.is_blurry),
            pan_frames: count(|sample| sample.is_panning),
            blurry_pan_frames: count(|sample| sample.is_blurry && sample.is_panning),
            first_sharp_ms: self.first_sharp.map(ms),
        }
    }
}

pub fn bench(pack: Pack, frames: u32, program_started: Instant) -> Result<BenchReport, Error> {
    let mut screen = Offscreen::new(pack, SCREEN, GpuChoice::default())?;
    let mut flight = Flight::new(frames, program_started);
    loop {
        let shot = flight.start_frame(screen.stage.map());
        let frame = screen.draw(&shot);
        if let Some(report) = flight.end_frame(&screen.gpu, frame.blurry)? {
            return Ok(report);
        }
    }
}

/// As [`bench()`], in the real window. Its panels and presenting count in each frame.
pub fn bench_in_window(pack: Pack, frames: u32, program_started: Instant) -> Result<BenchReport, Error> {
    let ui = egui::Context::default();
    let app = App::on_pack(&ui, pack, Framing::default());
    let report = window::open(ui, app, Some(Flight::new(frames, program_started)))?;
    report.ok_or_else(|| Error::NoWindow("it was closed before the flight ended".to_owned()))
}
