//! Times the frames of a fixed flight, from cold caches.

mod fight;
mod party;
mod route;
mod wander;

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use farscroll_renderer::{Gpu, GpuChoice};
use farscroll_table::Table;
use farscroll_world::{Camera, Land, Pack, dvec2};
use serde::Serialize;

pub(crate) use route::SCREEN;

use crate::scene::{Hand, Lens, Sketch};
use crate::showing::Showing;
use crate::stage::Shot;
use crate::{App, Error, Framing, Offscreen, Overlays, Subject, Viewpoint, window};
use party::Party;
pub use wander::{Stride, wander};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BenchScene {
    Art,
    /// With a player's sight, lights, fog, tokens and a path.
    Lit,
    /// The same, over a fight that stays on the screen, with every token's path shown if it `tracks` them.
    Fight {
        tracks: bool,
    },
}

/// What is flown over.
pub enum Course {
    Pack(Arc<Pack>),
    /// The GM's map in this game. It is walked through from its entrance, as if none of it had been seen.
    Labyrinth(Box<Table>),
}

impl Course {
    /// A game to fly over, and the flight.
    fn prepare(self, scene: BenchScene, frames: u32, started: Instant) -> Result<(Table, Flight), Error> {
        let (mut table, walk) = match self {
            Self::Pack(pack) => (Table::in_memory(pack)?, Vec::new()),
            Self::Labyrinth(mut game) if matches!(scene, BenchScene::Fight { .. }) => {
                (game.afresh(game.game().gm_map())?, Vec::new())
            }
            Self::Labyrinth(mut game) => {
                // The way is found in a copy, so that the flight meets ground that has not been made yet.
                let (map, seconds) = (game.game().gm_map(), (TICK * frames).as_secs_f64());
                let mut scout = game.afresh(map)?;
                let start = scout.entrance(map)?.unwrap_or_default();
                let scenery = scout.scenery(map)?;
                // Slow frames stretch a flight, but the way also winds.
                let distance = route::squares_walked(scenery.land(), 2.0 * seconds + 1.0).min(100_000.0);
                let walk = [vec![Stride { to: start, door: None }], wander(scenery, start, distance as i32)?]
                    .concat();
                (game.afresh(map)?, walk)
            }
        };
        let party =
            (scene != BenchScene::Art).then(|| Party::gather(&mut table, &walk, scene)).transpose()?;
        Ok((table, Flight::new(frames, started, party, walk)))
    }
}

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
    /// In a lit flight, the means over its frames: the share of the map on the screen that was
    /// explored, and the tokens and the squares of paths drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explored_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_drawn: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dots_drawn: Option<f64>,
}

struct Sample {
    time: Duration,
    is_blurry: bool,
    is_panning: bool,
    /// The share explored, and the tokens and dots drawn.
    seen: Option<[f64; 3]>,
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
    party: Option<Party>,
    /// Through a labyrinth. On any other map it is empty.
    walk: Vec<Stride>,
    camera: Option<Camera>,
}

impl Flight {
    fn new(frames: u32, program_started: Instant, party: Option<Party>, walk: Vec<Stride>) -> Self {
        let frames = frames.max(1) as usize;
        Self {
            frames,
            program_started,
            took_off: None,
            frame_started: program_started,
            is_panning: false,
            first_sharp: None,
            samples: Vec::new(),
            party,
            walk,
            camera: None,
        }
    }

    /// Sleeps until the next tick, then starts a frame.
    pub(crate) fn start_frame(&mut self, map: &Land) -> Shot {
        if let Some(took_off) = self.took_off {
            let next_tick = TICK * ((self.frame_started - took_off).div_duration_f64(TICK) as u32 + 1);
            thread::sleep(next_tick.saturating_sub(took_off.elapsed()));
        }
        self.frame_started = Instant::now();
        let flown = self.frame_started - *self.took_off.get_or_insert(self.frame_started);
        let (camera, motion) = match self.walk.is_empty() {
            _ if self.party.as_ref().is_some_and(|party| party.is_fighting) => {
                fight::camera_at(map, flown.as_secs_f64())
            }
            true => route::camera_at(map, flown.as_secs_f64()),
            false => route::camera_on(map, &self.walk, flown.as_secs_f64()),
        };
        self.is_panning = motion.pan.length() > 0.0;
        self.camera = Some(camera);
        Shot { camera, look_ahead: Some(motion), overlays: Overlays::default(), display_scale: 1.0 }
    }

    /// Plays the lit scene on to this frame, and returns its path.
    pub(crate) fn play(&mut self, table: &mut Table) -> Result<Option<Sketch>, Error> {
        let seconds = self.took_off.map_or(0.0, |start| (self.frame_started - start).as_secs_f64());
        let playing = self.party.as_mut().zip(self.camera.as_ref());
        Ok(playing.map(|(party, camera)| party.keep_up(table, camera, seconds, &self.walk)).transpose()?)
    }

    /// Waits for the GPU and ends the frame. Returns the report after the last one.
    pub(crate) fn end_frame(
        &mut self,
        gpu: &Gpu,
        is_blurry: bool,
        map: &Land,
        lens: Option<&Lens>,
    ) -> Result<Option<BenchReport>, Error> {
        gpu.finish()?;
        let time = self.frame_started.elapsed();
        let shown = self
            .camera
            .and_then(|camera| camera.world_rect().overlap(map.edge().unwrap_or(camera.world_rect())));
        let seen = lens.zip(shown).map(|(lens, shown)| {
            let points = (0..100).map(|n| {
                shown.min + shown.size() * (dvec2(f64::from(n % 10), f64::from(n / 10)) + 0.5) / 10.0
            });
            [
                points.filter(|&point| lens.remembers(point)).count() as f64 / 100.0,
                lens.shown.tokens.len() as f64,
                lens.shown.dots as f64,
            ]
        });
        self.samples.push(Sample { time, is_blurry, is_panning: self.is_panning, seen });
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
        let mean = |which: usize| {
            let total: Option<f64> = self.samples.iter().map(|sample| Some(sample.seen?[which])).sum();
            total.map(|total| (total / self.frames as f64 * 1e3).round() / 1e3)
        };
        BenchReport {
            explored_share: mean(0),
            tokens_drawn: mean(1),
            dots_drawn: mean(2),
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

/// At another `size` it flies over the same ground, as on a screen of another density.
pub fn bench(
    course: Course,
    size: glam::UVec2,
    scene: BenchScene,
    frames: u32,
    program_started: Instant,
) -> Result<BenchReport, Error> {
    let (mut table, mut flight) = course.prepare(scene, frames, program_started)?;
    let map = table.game().gm_map();
    let subject = match &flight.party {
        None => Subject::Art(Arc::clone(table.scenery(map)?.land())),
        Some(party) => Subject::Game(Box::new(table), map, Viewpoint::Of(party.audience)),
    };
    let mut screen = Offscreen::new(subject, size, GpuChoice::default())?;
    loop {
        let shot =
            flight.start_frame(screen.stage.land()).scaled(f64::from(size.y) / f64::from(SCREEN.y), size);
        let path = screen
            .game
            .as_mut()
            .and_then(|(_, live)| live.known.table_mut())
            .map(|table| flight.play(table))
            .transpose()?
            .flatten();
        let frame = screen.draw(&shot, &Hand { sketch: path.as_ref(), ..Hand::with_paths(true) })?;
        let lens = screen.game.as_ref().map(|(lens, _)| lens);
        if let Some(report) = flight.end_frame(&screen.gpu, frame.blurry, screen.stage.land(), lens)? {
            return Ok(report);
        }
    }
}

/// As [`bench()`], in the real window. Its panels and presenting count in each frame.
pub fn bench_in_window(
    course: Course,
    scene: BenchScene,
    frames: u32,
    program_started: Instant,
) -> Result<BenchReport, Error> {
    let ui = egui::Context::default();
    let mut app = App::empty(&ui, Framing::default());
    let (mut table, flight) = course.prepare(scene, frames, program_started)?;
    match &flight.party {
        None => {
            let land = Arc::clone(table.scenery(table.game().gm_map())?.land());
            app.showing = Some(Showing::new(&ui, land, Framing::default(), glam::UVec2::ONE));
        }
        Some(party) => {
            let overlays = Overlays { paths: true, ..Overlays::default() };
            app.play(table, Framing { overlays, ..Framing::default() });
            app.play.iter_mut().for_each(|play| play.look_through(party.audience));
        }
    }
    let report = window::open(ui, app, Some(flight))?;
    report.ok_or_else(|| Error::NoWindow("it was closed before the flight ended".to_owned()))
}
