//! The textures that a window shows in turn.

use farscroll_renderer::Gpu;
use glam::UVec2;
use wgpu::CurrentSurfaceTexture;

use crate::Painter;

pub struct Surface {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    pub painter: Painter,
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
        let painter = Painter::new(&gpu, format);
        gpu.check().map_err(|cause| cause.to_string())?;
        Ok(Self { gpu, surface, config, painter })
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
}
