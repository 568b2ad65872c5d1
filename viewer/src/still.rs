//! Frames with no display.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use atomic_write_file::AtomicWriteFile;
use farscroll_renderer::{Canvas, Gpu, GpuChoice, Renderer};
use farscroll_world::Pack;
use glam::UVec2;
use image::RgbImage;
use image::codecs::png::PngEncoder;

use crate::Error;
use crate::stage::{Frame, Framing, Shot, Stage};

/// The window's renderer, drawing a pack on a canvas.
pub struct Offscreen {
    pub(crate) gpu: Gpu,
    pub(crate) stage: Stage,
    loaded: Receiver<()>,
    renderer: Renderer,
    canvas: Canvas,
    size: UVec2,
}

impl Offscreen {
    pub fn new(pack: Pack, size: UVec2, choice: GpuChoice) -> Result<Self, Error> {
        let (notify, loaded) = mpsc::sync_channel(1);
        // A full channel already holds the news.
        let stage = Stage::new(pack, move || _ = notify.try_send(()));
        let gpu = pollster::block_on(Gpu::headless(choice))?;
        let canvas = Canvas::new(&gpu, size)?;
        Ok(Self { renderer: Renderer::new(&gpu, canvas.format()), gpu, stage, loaded, canvas, size })
    }

    pub fn adapter(&self) -> String {
        self.gpu.name()
    }

    fn stream(&mut self, shot: &Shot) -> Frame {
        let mut frame = self.stage.frame(shot);
        self.renderer.update_tiles(std::mem::take(&mut frame.changes));
        frame.damage.iter().for_each(|damage| tracing::warn!("{damage}"));
        frame
    }

    /// Draws with whatever is loaded, and submits.
    pub(crate) fn draw(&mut self, shot: &Shot) -> Frame {
        let frame = self.stream(shot);
        self.renderer.draw(&frame.picture, self.canvas.view(), |_| {});
        frame
    }

    /// Draws a view once all of it is loaded.
    pub fn picture(&mut self, framing: &Framing) -> Result<RgbImage, Error> {
        let camera = framing.camera(self.stage.map(), self.size);
        let shot = Shot { camera, look_ahead: None, overlays: framing.overlays, display_scale: 1.0 };
        loop {
            let frame = self.stream(&shot);
            if frame.pending == 0 && !frame.more {
                if frame.hides_overlays {
                    tracing::warn!(
                        "the view is too wide for some overlays, which were left out; give a larger --zoom"
                    );
                }
                self.renderer.draw(&frame.picture, self.canvas.view(), |_| {});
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
pub fn render(pack: Pack, framing: &Framing, size: UVec2, output: &Path) -> Result<(), Error> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Error::in_file(output, "the picture is a PNG, so its name must end in .png"));
    }
    let unwritable =
        |cause: &dyn std::fmt::Display| Error::in_file(output, format!("cannot be written: {cause}"));
    let mut file = AtomicWriteFile::open(output).map_err(|cause| unwritable(&cause))?;
    let picture = Offscreen::new(pack, size, GpuChoice::default())?.picture(framing)?;
    let mut out = BufWriter::new(&mut file);
    picture.write_with_encoder(PngEncoder::new(&mut out)).map_err(|cause| unwritable(&cause))?;
    out.flush().map_err(|cause| unwritable(&cause))?;
    drop(out);
    file.commit().map_err(|cause| unwritable(&cause))
}
