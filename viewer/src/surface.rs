//! All that lives on the graphics device. If the device is lost, this is dropped and made again.

use egui::epaint::ImageDelta;
use farscroll_renderer::{Gpu, PanelCorner, PanelMesh, Renderer};
use farscroll_world::Rect;
use glam::UVec2;
use wgpu::CurrentSurfaceTexture;

use crate::Frame;
use crate::controls::physical;

pub struct Surface {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    renderer: Renderer,
    has_font: bool,
}

/// Why there is nothing to draw on.
pub enum Unready {
    /// The window is hidden, and will be told to redraw when it shows.
    Hidden,
    TryAgain,
    Lost,
}

impl Surface {
    /// `size` is in physical pixels.
    pub fn new(
        gpu: Gpu,
        surface: wgpu::Surface<'static>,
        size: UVec2,
        present_mode: wgpu::PresentMode,
    ) -> Result<Self, String> {
        let is_plain = |format: &wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        let format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain);
        let size = size.min(UVec2::splat(gpu.most_texture_side())).max(UVec2::ONE);
        let (format, config) = format
            .zip(surface.get_default_config(&gpu.adapter, size.x, size.y))
            .ok_or("it cannot draw on this window")?;
        let config =
            wgpu::SurfaceConfiguration { format, present_mode, desired_maximum_frame_latency: 1, ..config };
        surface.configure(&gpu.device, &config);
        let renderer = Renderer::new(&gpu, format);
        gpu.check().map_err(|cause| cause.to_string())?;
        Ok(Self { gpu, surface, config, renderer, has_font: false })
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.config.width, self.config.height)
    }

    /// The texture for the next frame, at the window's present size.
    pub fn acquire(&mut self, size: UVec2) -> Result<wgpu::SurfaceTexture, Unready> {
        let size = size.min(UVec2::splat(self.gpu.most_texture_side()));
        if self.gpu.is_lost() {
            return Err(Unready::Lost);
        }
        if size.min_element() == 0 {
            return Err(Unready::Hidden);
        }
        if size != self.size() {
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(&self.gpu.device, &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                Ok(texture)
            }
            CurrentSurfaceTexture::Occluded => Err(Unready::Hidden),
            CurrentSurfaceTexture::Timeout => Err(Unready::TryAgain),
            CurrentSurfaceTexture::Outdated => {
                self.surface.configure(&self.gpu.device, &self.config);
                Err(Unready::TryAgain)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Err(Unready::Lost),
        }
    }

    pub fn draw(
        &mut self,
        target: &wgpu::SurfaceTexture,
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
        self.renderer.draw(&frame.picture, &target.texture.create_view(&Default::default()));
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
