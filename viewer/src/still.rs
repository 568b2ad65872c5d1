//! Frames with no display.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use atomic_write_file::AtomicWriteFile;
use farscroll_renderer::{Canvas, Gpu, GpuChoice, Picture, Renderer};
use farscroll_table::{MapId, Table};
use farscroll_world::{Camera, Land, Pack, Rect};
use glam::UVec2;
use image::RgbImage;
use image::codecs::png::PngEncoder;

use crate::scene::{Hand, Lens, Live, Viewpoint};
use crate::stage::{Frame, Framing, Shot, Stage};
use crate::{Error, Overlays};

/// A picture of a labyrinth may take in this many of the widest views that the window allows.
const MOST_VIEWS: f64 = 10.0;

/// What there is to draw.
pub enum Subject {
    /// A map with no light, fog or tokens.
    Art(Arc<Land>),
    Game(Box<Table>, MapId, Viewpoint),
}

impl From<Pack> for Subject {
    fn from(pack: Pack) -> Self {
        Self::Art(Arc::new(Arc::new(pack).into()))
    }
}

/// The window's renderer, drawing on a canvas.
pub struct Offscreen {
    pub(crate) gpu: Gpu,
    pub(crate) stage: Stage,
    pub(crate) game: Option<(Lens, Live)>,
    loaded: Receiver<()>,
    renderer: Renderer,
    canvas: Canvas,
    size: UVec2,
}

impl Offscreen {
    pub fn new(subject: impl Into<Subject>, size: UVec2, choice: GpuChoice) -> Result<Self, Error> {
        let (land, game) = match subject.into() {
            Subject::Art(land) => (land, None),
            Subject::Game(mut table, map, viewpoint) => {
                (Arc::clone(table.scenery(map)?.land()), Some((Lens::new(map, viewpoint), Live::new(*table))))
            }
        };
        let (notify, loaded) = mpsc::sync_channel(1);
        // A full channel already holds the news.
        let stage = Stage::new(land, move || _ = notify.try_send(()));
        let gpu = pollster::block_on(Gpu::headless(choice))?;
        let canvas = Canvas::new(&gpu, size)?;
        Ok(Self { renderer: Renderer::new(&gpu, canvas.format()), gpu, stage, game, loaded, canvas, size })
    }

    pub fn adapter(&self) -> String {
        self.gpu.name()
    }

    /// How many tiles of art have been loaded.
    pub fn tiles(&self) -> usize {
        self.stage.figures().tiles
    }

    fn stream(&mut self, shot: &Shot, hand: &Hand) -> Result<Frame, Error> {
        let mut frame =
            self.stage.frame_through(self.game.as_mut().map(|(lens, live)| (lens, live)), shot, hand)?;
        self.renderer.update_tiles(std::mem::take(&mut frame.changes));
        frame.damage.iter().for_each(|damage| tracing::warn!("{damage}"));
        Ok(frame)
    }

    /// Draws with whatever is loaded, and submits.
    pub(crate) fn draw(&mut self, shot: &Shot, hand: &Hand) -> Result<Frame, Error> {
        let frame = self.stream(shot, hand)?;
        self.renderer.draw(&frame.picture, self.canvas.view());
        Ok(frame)
    }

    /// All of the map. If it has no end, that is its tokens and some ground round them.
    fn whole(&self) -> Rect {
        let tokens = self.game.iter().flat_map(|(lens, live)| {
            let tokens = live.table.game().tokens_on(lens.map).map(|(_, token)| token);
            let eye = if let Viewpoint::Eye(at) = lens.viewpoint { Some(at) } else { None };
            tokens.filter(|token| token.is_open_to(lens.audience())).map(|token| token.at).chain(eye)
        });
        let (land, around) = (self.stage.land(), Rect::around(tokens).map(|tokens| tokens.grown(10.0)));
        let laid = land.bounds().filter(|_| around.is_none() || land.labyrinth().is_none());
        land.edge()
            .or(around.into_iter().chain(laid).reduce(Rect::union))
            .unwrap_or(Rect::default().grown(10.0))
    }

    /// Draws a view once all of it is loaded.
    pub fn picture(&mut self, framing: &Framing) -> Result<RgbImage, Error> {
        let camera = framing.camera(self.whole(), self.size);
        let (land, area) = (self.stage.land(), camera.world_rect().area());
        if land.labyrinth().is_some() && area > MOST_VIEWS * land.widest_view() {
            let least =
                (camera.zoom * (area / MOST_VIEWS / land.widest_view()).sqrt() * 100.0).ceil() / 100.0;
            return Err(Error::TooWide(least));
        }
        self.picture_with(camera, framing.overlays, |_| {})
    }

    /// `finish` may add to the picture.
    pub(crate) fn picture_with(
        &mut self,
        camera: Camera,
        overlays: Overlays,
        finish: impl FnOnce(&mut Picture),
    ) -> Result<RgbImage, Error> {
        let shot = Shot { camera, look_ahead: None, overlays, display_scale: 1.0 };
        loop {
            let mut frame = self.stream(&shot, &Hand::default())?;
            if frame.pending == 0 && !frame.more {
                if frame.hides_overlays {
                    tracing::warn!(
                        "the view is too wide for some overlays, which were left out; give a larger --zoom"
                    );
                }
                finish(&mut frame.picture);
                self.renderer.draw(&frame.picture, self.canvas.view());
                return Ok(self.canvas.read()?);
            }
            self.gpu.finish()?;
            if !frame.more {
                // The stage holds the sender, so this cannot fail.
                _ = self.loaded.recv();
            }
        }
    }
}

/// Writes one fully loaded frame as a PNG.
pub fn render(subject: Subject, framing: &Framing, size: UVec2, output: &Path) -> Result<(), Error> {
    write_png(output, || Offscreen::new(subject, size, GpuChoice::default())?.picture(framing))
}

/// `draw` is called only once the file is known to be writable.
pub(crate) fn write_png(output: &Path, draw: impl FnOnce() -> Result<RgbImage, Error>) -> Result<(), Error> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Error::in_file(output, "the picture is a PNG, so its name must end in .png"));
    }
    let unwritable =
        |cause: &dyn std::fmt::Display| Error::in_file(output, format!("cannot be written: {cause}"));
    let mut file = AtomicWriteFile::open(output).map_err(|cause| unwritable(&cause))?;
    let picture = draw()?;
    let mut out = BufWriter::new(&mut file);
    picture.write_with_encoder(PngEncoder::new(&mut out)).map_err(|cause| unwritable(&cause))?;
    out.flush().map_err(|cause| unwritable(&cause))?;
    drop(out);
    file.commit().map_err(|cause| unwritable(&cause))
}
