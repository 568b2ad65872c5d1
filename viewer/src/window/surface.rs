//! All that lives on the graphics device. If the device is lost, this is dropped and made again.

use std::sync::Arc;

use egui::epaint::ImageDelta;
use farscroll_renderer::{Gpu, GpuChoice, GpuError, Renderer};
use glam::UVec2;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::Frame;

pub(super) struct Surface {
    pub(super) gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    renderer: Renderer,
    panels: egui_wgpu::Renderer,
    has_font: bool,
}

/// Why there is nothing to draw on.
pub(super) enum Unready {
    /// The window is hidden, and will be told to redraw when it shows.
    Hidden,
    TryAgain,
    Lost,
}

impl Surface {
    pub(super) fn new(
        window: &Arc<Window>,
        display: &OwnedDisplayHandle,
        present_mode: wgpu::PresentMode,
    ) -> Result<Self, GpuError> {
        let describe =
            || wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display.clone()));
        pollster::block_on(Gpu::find(GpuChoice::default(), describe, |gpu| {
            Self::on(gpu, window, present_mode)
        }))
    }

    fn on(gpu: Gpu, window: &Arc<Window>, present_mode: wgpu::PresentMode) -> Result<Self, String> {
        let surface = gpu.instance.create_surface(Arc::clone(window)).map_err(|cause| cause.to_string())?;
        let is_plain = |format: &wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        let format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain);
        let size = size_within(window, &gpu).max(UVec2::ONE);
        let (format, config) = format
            .zip(surface.get_default_config(&gpu.adapter, size.x, size.y))
            .ok_or("it cannot draw on this window")?;
        let config =
            wgpu::SurfaceConfiguration { format, present_mode, desired_maximum_frame_latency: 1, ..config };
        surface.configure(&gpu.device, &config);
        let renderer = Renderer::new(&gpu, format);
        let panels = egui_wgpu::Renderer::new(
            &gpu.device,
            format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        gpu.check().map_err(|cause| cause.to_string())?;
        Ok(Self { gpu, surface, config, renderer, panels, has_font: false })
    }

    pub(super) fn size(&self) -> UVec2 {
        UVec2::new(self.config.width, self.config.height)
    }

    /// The texture for the next frame, at the window's present size.
    pub(super) fn acquire(&mut self, window: &Window) -> Result<wgpu::SurfaceTexture, Unready> {
        let size = size_within(window, &self.gpu);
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

    pub(super) fn draw(
        &mut self,
        target: &wgpu::SurfaceTexture,
        frame: Frame,
        ui: &egui::Context,
        mut output: egui::FullOutput,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        let mut textures = std::mem::take(&mut output.textures_delta);
        if !std::mem::replace(&mut self.has_font, true) {
            // egui sends only changes, and a new device has nothing for them to change.
            let whole = ImageDelta::full(ui.fonts(|fonts| fonts.image()), egui::TextureOptions::LINEAR);
            textures.set.insert(egui::TextureId::default(), [whole].into());
        }
        for (id, changes) in textures.set.drain() {
            changes.iter().for_each(|change| self.panels.update_texture(device, queue, id, change));
        }
        // egui's renderer panics on a lost device.
        if self.gpu.is_lost() {
            textures.clear();
            return;
        }
        let shapes = ui.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: self.size().into(),
            pixels_per_point: output.pixels_per_point,
        };
        // The encoder is only for paint callbacks, which no panel has.
        self.panels.update_buffers(
            device,
            queue,
            &mut device.create_command_encoder(&Default::default()),
            &shapes,
            &screen,
        );

        self.renderer.update_tiles(frame.changes);
        let view = target.texture.create_view(&Default::default());
        self.renderer.draw(&frame.picture, &view, |pass| self.panels.render(pass, &shapes, &screen));
        textures.free.drain().for_each(|id| self.panels.free_texture(&id));
    }
}

fn size_within(window: &Window, gpu: &Gpu) -> UVec2 {
    let size = window.inner_size();
    UVec2::new(size.width, size.height).min(UVec2::splat(gpu.most_texture_side()))
}
