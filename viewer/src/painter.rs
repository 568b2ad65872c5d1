//! Draws a frame, with egui's panels over it.

use egui::epaint::ImageDelta;
use farscroll_renderer::{Gpu, PanelCorner, PanelMesh, Renderer};
use farscroll_world::Rect;
use glam::UVec2;

use crate::Frame;
use crate::controls::physical;

/// All that it holds is on the graphics device. If that is lost, this is dropped and made again.
pub struct Painter {
    renderer: Renderer,
    has_font: bool,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self { renderer: Renderer::new(gpu, format), has_font: false }
    }

    pub fn draw(
        &mut self,
        target: &wgpu::Texture,
        mut frame: Frame,
        ui: &egui::Context,
        mut output: egui::FullOutput,
    ) {
        let mut textures = std::mem::take(&mut output.textures_delta);
        if !std::mem::replace(&mut self.has_font, true) {
            // egui sends only changes, and a new device has nothing for them to change.
            let whole = ImageDelta::full(ui.fonts(|fonts| fonts.image()), egui::TextureOptions::LINEAR);
            textures.set.insert(egui::TextureId::default(), [whole].into());
        }
        for (id, changes) in textures.set.drain() {
            for ImageDelta { image: egui::ImageData::Color(image), pos, .. } in changes {
                let pair = |[x, y]: [usize; 2]| UVec2::new(x as u32, y as u32);
                self.renderer.write_sheet(sheet(id), pos.map(pair), pair(image.resolution()), image.as_raw());
            }
        }
        let scale = output.pixels_per_point;
        frame.picture.panels = ui
            .tessellate(output.shapes, scale)
            .into_iter()
            .filter_map(|shape| panel_mesh(shape, scale))
            .collect();
        self.renderer.update_tiles(frame.changes);
        self.renderer.draw(&frame.picture, &target.create_view(&Default::default()));
        textures.free.drain().for_each(|id| self.renderer.drop_sheet(sheet(id)));
    }
}

/// The panels use only textures that egui manages.
fn sheet(id: egui::TextureId) -> u64 {
    let (egui::TextureId::Managed(number) | egui::TextureId::User(number)) = id;
    number
}

fn panel_mesh(shape: egui::ClippedPrimitive, scale: f32) -> Option<PanelMesh> {
    let egui::epaint::Primitive::Mesh(mesh) = shape.primitive else { return None };
    let place = |point: egui::Pos2| physical(point.to_vec2(), scale);
    let corner = |&index: &u32| {
        let vertex = mesh.vertices[index as usize];
        PanelCorner { at: place(vertex.pos), uv: vertex.uv.into(), colour: vertex.color.to_array() }
    };
    let within = Rect { min: place(shape.clip_rect.min), max: place(shape.clip_rect.max) };
    Some(PanelMesh {
        sheet: sheet(mesh.texture_id),
        within,
        triangles: mesh.indices.iter().map(corner).collect(),
    })
}
