//! Draws a [`Picture`] with wgpu. It knows no rules and no files.
//!
//! Everything is drawn in one pass, in gamma space, and within WebGL2's limits. The art touches each
//! pixel once, and takes its light and fog as it does. A pipeline is built when it is first needed, since a software adapter compiles each
//! one to machine code.

mod art;
mod canvas;
mod gpu;
mod labels;
mod marks;
mod mesh;
mod picture;
mod shade;
mod textures;
mod tiles;

use farscroll_world::{Rect, TileChange};
use glam::DVec2;

pub use canvas::Canvas;
pub use gpu::{Gpu, GpuChoice, GpuError};
pub use picture::{BACKGROUND, Colour, Label, Mark, Picture, Place, Shade};

use art::ArtPainter;
use labels::LabelPainter;
use marks::MarkPainter;
use shade::ShadeMap;
use tiles::Tiles;

pub struct Renderer {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    tiles: Tiles,
    shade: ShadeMap,
    backdrop: MarkPainter,
    art: ArtPainter,
    ground: MarkPainter,
    marks: MarkPainter,
    labels: Option<LabelPainter>,
}

impl Renderer {
    /// `format` is that of the targets to be drawn on. It should not be an sRGB one.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (tiles, shade) = (Tiles::new(gpu), ShadeMap::new(gpu));
        let recipe = art::recipe(format, &tiles.bindings, &shade.bindings);
        let [backdrop, ground, marks] = [(); 3].map(|()| MarkPainter::new(gpu, &recipe));
        let art = ArtPainter::new(gpu, recipe);
        Self { gpu: gpu.clone(), format, tiles, shade, backdrop, art, ground, marks, labels: None }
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
        let shade = picture.shade.as_ref().map(|shade| self.shade.prepare(gpu, shade, picture.size));
        // Clearing cannot take the shade, so then the backdrop is drawn.
        let backdrop =
            picture.backdrop.filter(|_| shade.is_some() && !self.art.covers(picture)).map(|[r, g, b]| {
                Mark::Bar {
                    area: Rect::new(DVec2::ZERO, picture.size.as_dvec2()),
                    colour: [r, g, b, u8::MAX],
                }
            });
        self.backdrop.prepare(gpu, backdrop.iter(), picture.size, &mut self.tiles);
        self.ground.prepare(gpu, picture.ground.iter(), picture.size, &mut self.tiles);
        self.marks.prepare(gpu, picture.marks.iter().chain(&plates), picture.size, &mut self.tiles);

        let ops = wgpu::Operations { load: self.art.background(picture), store: wgpu::StoreOp::Store };
        let attachment =
            wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        if let Some(shade) = &shade {
            pass.set_bind_group(1, shade, &[]);
        }
        self.backdrop.draw(&mut pass, true);
        self.art.draw(&mut pass, picture.size, shade.is_some());
        self.ground.draw(&mut pass, shade.is_some());
        self.marks.draw(&mut pass, false);
        if let Some(labels) = labels {
            labels.draw(&mut pass);
        }
        over(&mut pass);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
