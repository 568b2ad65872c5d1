//! Draws a [`Picture`] with wgpu. It knows no rules and no files.
//!
//! Everything is drawn in one pass, in gamma space, and within WebGL2's limits. The art touches each
//! pixel once, and takes its light and fog as it does. A pipeline is built when it is first needed,
//! since a software adapter compiles each one to machine code.

mod art;
mod canvas;
mod coarse;
mod gpu;
mod labels;
mod marks;
mod mesh;
mod panels;
mod picture;
mod shade;
mod textures;
mod tiles;
mod zones;

use farscroll_world::{Rect, TileChange};
use glam::{DVec2, UVec2};

pub use canvas::Canvas;
pub use gpu::{Gpu, GpuChoice, GpuError};
pub use picture::{BACKGROUND, Colour, Label, Mark, PanelCorner, PanelMesh, Picture, Place, Shade};

use art::ArtPainter;
use coarse::Coarse;
use labels::LabelSheet;
use marks::MarkPainter;
use mesh::Shading;
use panels::PanelPainter;
use shade::ShadeMap;
use tiles::Tiles;

pub struct Renderer {
    gpu: Gpu,
    tiles: Tiles,
    shade: ShadeMap,
    /// What is bound in place of a texture and of the shade, until a real one is.
    blanks: [wgpu::BindGroup; 2],
    backdrop: MarkPainter,
    art: ArtPainter,
    ground: MarkPainter,
    marks: MarkPainter,
    labels: Option<LabelSheet>,
    panels: PanelPainter,
    coarse: Option<Coarse>,
    format: wgpu::TextureFormat,
}

impl Renderer {
    /// `format` is that of the targets to be drawn on. It should not be an sRGB one.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (tiles, shade) = (Tiles::new(gpu), ShadeMap::new(gpu));
        let recipe = art::recipe(format, &tiles.bindings, &shade.bindings);
        let [backdrop, ground, marks] = [(); 3].map(|()| MarkPainter::new(gpu, &recipe));
        let (panels, art) = (PanelPainter::new(gpu, &recipe), ArtPainter::new(gpu, recipe));
        let blank = textures::sampled_texture(gpu, "blank", UVec2::ONE);
        let blanks = [tiles.bindings.bind(gpu, &blank, None), shade.bind_blank(gpu, &blank)];
        Self {
            gpu: gpu.clone(),
            tiles,
            shade,
            blanks,
            backdrop,
            art,
            ground,
            marks,
            labels: None,
            panels,
            coarse: None,
            format,
        }
    }

    pub fn update_tiles(&mut self, changes: Vec<TileChange>) {
        self.tiles.apply(&self.gpu, changes);
    }

    /// Makes a texture for the panels from premultiplied texels, or with `at`, changes part of one.
    pub fn write_sheet(&mut self, sheet: u64, at: Option<UVec2>, size: UVec2, texels: &[u8]) {
        self.panels.write(&self.gpu, &self.tiles.bindings, sheet, at, size, texels);
    }

    pub fn drop_sheet(&mut self, sheet: u64) {
        self.panels.sheets.remove(&sheet);
    }

    /// Draws and submits a frame.
    pub fn draw(&mut self, picture: &Picture, target: &wgpu::TextureView) {
        let (gpu, size, tiles) = (&self.gpu, picture.size, &mut self.tiles);
        let (mut encoder, screen) =
            (gpu.device.create_command_encoder(&Default::default()), Rect::new(DVec2::ZERO, size.as_dvec2()));
        let mut sheet = (!picture.labels.is_empty())
            .then(|| self.labels.get_or_insert_with(|| LabelSheet::new(gpu, &tiles.bindings)));
        let (plates, stamps) =
            sheet.as_mut().map(|sheet| sheet.prepare(gpu, &mut encoder, &picture.labels)).unwrap_or_default();
        let shade = picture.shade.as_ref().map(|shade| self.shade.prepare(gpu, shade, size));
        let unshaded = [(screen, Shading::None)];
        self.art.prepare(gpu, picture, tiles, if shade.is_some() { &self.shade.zones } else { &unshaded });
        // Clearing cannot take the shade, so then the backdrop is drawn.
        let backdrop = picture.backdrop.filter(|_| shade.is_some() && !self.art.covers(picture));
        let backdrop = backdrop.map(|[r, g, b]| Mark::Bar { area: screen, colour: [r, g, b, u8::MAX] });
        self.backdrop.prepare(gpu, backdrop.iter(), None, size, tiles);
        self.ground.prepare(gpu, picture.ground.iter(), None, size, tiles);
        let labels = sheet.map(|sheet| (&sheet.binding, &stamps[..]));
        self.marks.prepare(gpu, picture.marks.iter().chain(&plates), labels, size, tiles);
        self.panels.prepare(gpu, &picture.panels, picture.enlarged_to.unwrap_or(size));
        let coarse = picture
            .enlarged_to
            .map(|_| Coarse::of(self.coarse.take(), gpu, &tiles.bindings, size, self.format));

        let mut pass = textures::begin_pass(
            &mut encoder,
            coarse.as_ref().map_or(target, |coarse| &coarse.view),
            self.art.background(picture),
        );
        pass.set_bind_group(0, &self.blanks[0], &[]);
        pass.set_bind_group(1, shade.as_ref().unwrap_or(&self.blanks[1]), &[]);
        self.backdrop.draw(&mut pass, Shading::Edged);
        self.art.draw(&mut pass, size);
        self.ground.draw(&mut pass, Shading::anywhere(picture));
        self.marks.draw(&mut pass, Shading::None);
        if let Some(coarse) = coarse {
            drop(pass);
            pass = textures::begin_pass(&mut encoder, target, art::UNCLEARED);
            pass.set_pipeline(self.art.opaque.get(Shading::None));
            pass.set_bind_group(1, &self.blanks[1], &[]);
            self.coarse.insert(coarse).enlarge(&mut pass);
        }
        self.panels.draw(&mut pass);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
