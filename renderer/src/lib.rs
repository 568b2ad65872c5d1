//! Draws a [`Picture`] with wgpu. It knows no rules and no files.
//!
//! Everything is drawn in one pass, in gamma space, and within WebGL2's limits. The art touches each
//! pixel once. A pipeline is built when it is first needed, since a software adapter compiles each
//! one to machine code.

mod art;
mod canvas;
mod gpu;
mod labels;
mod marks;
mod mesh;
mod picture;
mod tiles;

use farscroll_world::TileChange;

pub use canvas::Canvas;
pub use gpu::{Gpu, GpuChoice, GpuError};
pub use picture::{BACKGROUND, Colour, Label, Mark, Picture};

use art::ArtPainter;
use labels::LabelPainter;
use marks::MarkPainter;
use tiles::Tiles;

pub struct Renderer {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    tiles: Tiles,
    art: ArtPainter,
    marks: MarkPainter,
    labels: Option<LabelPainter>,
}

impl Renderer {
    /// `format` is that of the targets to be drawn on. It should not be an sRGB one.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let tiles = Tiles::new(gpu);
        let art = ArtPainter::new(gpu, format, tiles.layout());
        Self { gpu: gpu.clone(), format, tiles, art, marks: MarkPainter::new(gpu, format), labels: None }
    }

    pub fn update_tiles(&mut self, changes: Vec<TileChange>) {
        self.tiles.apply(&self.gpu, changes);
    }

    /// Draws and submits a frame. `over` may draw more in the same pass.
    pub fn draw(
        &mut self,
        picture: &Picture,
        target: &wgpu::TextureView,
        over: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        let gpu = &self.gpu;
        let mut labels = (!picture.labels.is_empty())
            .then(|| self.labels.get_or_insert_with(|| LabelPainter::new(gpu, self.format)));
        let plates = labels.as_mut().map(|labels| labels.prepare(gpu, picture)).unwrap_or_default();
        self.art.prepare(gpu, picture, &self.tiles);
        self.marks.prepare(gpu, picture.marks.iter().chain(&plates), picture.size);

        let ops = wgpu::Operations { load: self.art.background(picture), store: wgpu::StoreOp::Store };
        let attachment =
            wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        self.art.draw(&mut pass, picture.size);
        self.marks.draw(&mut pass);
        if let Some(labels) = labels {
            labels.draw(&mut pass);
        }
        over(&mut pass);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
