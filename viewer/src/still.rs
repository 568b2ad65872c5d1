//! Frames with no display.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;
use farscroll_link::Guest;
use farscroll_renderer::{Canvas, Gpu, GpuChoice, Picture, Renderer};
use farscroll_table::{Knowledge, MapId, Refusal, Table};
use farscroll_world::{Camera, Land, Pack, Rect};
use glam::UVec2;
use image::RgbImage;
use image::codecs::png::PngEncoder;

use crate::scene::{Hand, Lens, Live, Viewpoint, Whereabouts};
use crate::stage::{Frame, Framing, Shot, Stage};
use crate::{Error, Overlays};

/// A picture of a labyrinth may take in this many of the widest views that the window allows.
const MOST_VIEWS: f64 = 10.0;

/// What there is to draw.
pub enum Subject {
    /// A map with no light, fog or tokens.
    Art(Arc<Land>),
    Game(Box<Table>, MapId, Viewpoint),
    /// A hosted game, as whoever has joined it sees it.
    Joined(Box<Guest>),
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
            Subject::Joined(mut guest) => {
                let mirror = &mut guest.client.mirror;
                let audience = mirror.who().into();
                let map = mirror
                    .game()
                    .map_of(audience)
                    .ok_or_else(|| Refusal::new("you have no token on any map"))?;
                (
                    Arc::clone(mirror.scenery(map)?.land()),
                    Some((Lens::new(map, Viewpoint::Of(audience)), Live::new(*guest))),
                )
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
        if let Some(failure) = frame.damage.extract_if(.., |damage| damage.may_pass()).next() {
            return Err(failure.into());
        }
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
            let tokens = live.known.game().tokens_on(lens.map).map(|(_, token)| token);
            let eye = if let Viewpoint::Eye(at) = lens.viewpoint { Some(at) } else { None };
            tokens.filter(|token| token.is_open_to(lens.audience())).map(|token| token.at).chain(eye)
        });
        let (land, around) = (self.stage.land(), Rect::around(tokens).map(|tokens| tokens.grown(10.0)));
        let laid =
            land.bounds().filter(|_| around.is_none() || land.labyrinth().is_none() && land.told().is_none());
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

    /// Waits until a host has told of all that a camera sees, and every walk has ended.
    fn hear_out(&mut self, camera: Camera) -> Result<(), Error> {
        let Some((lens, live)) = self.game.as_mut().filter(|(_, live)| live.known.guest().is_some()) else {
            return Ok(());
        };
        live.catch_up();
        while let Whereabouts::Afar(guest) = &mut live.known {
            guest.client.look_at(camera.world_rect());
            let Some(heard) = (!guest.client.is_idle()).then(|| guest.wait_for_news()).transpose()? else {
                break;
            };
            live.take(heard);
        }
        live.advance(f64::from(u16::MAX));
        live.heard.clear();
        if !self.stage.swap_land(live.known.scenery(lens.map)?.land()) {
            return Err(Refusal::new("the host changed the map while it was being drawn; try again").into());
        }
        Ok(())
    }

    /// The bytes that have come from a host.
    pub fn traffic(&self) -> Option<farscroll_link::Traffic> {
        Some(self.game.as_ref()?.1.known.guest()?.traffic())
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
            self.hear_out(camera)?;
            let mut frame = self.stream(&shot, &Hand::with_paths(overlays.paths))?;
            let lacks_pictures =
                self.game.as_mut().is_some_and(|(_, live)| std::mem::take(&mut live.lacks_pictures));
            if frame.pending == 0 && !frame.more && !lacks_pictures {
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
                // Only tiles say when they have come.
                _ = self.loaded.recv_timeout(Duration::from_millis(if frame.pending == 0 { 5 } else { 500 }));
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
