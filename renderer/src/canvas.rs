//! A target to draw on with no display, and to read back.

use glam::UVec2;
use image::RgbImage;

use crate::textures::{extent, texture};
use crate::{Gpu, GpuError};

/// Rows are read back a band at a time, since a whole picture may not fit one buffer.
const BAND_ROWS: u32 = 256;

pub struct Canvas {
    gpu: Gpu,
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    size: UVec2,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self, GpuError> {
        let most = gpu.most_texture_side();
        if size.max_element() > most {
            return Err(GpuError::TooLarge { size, most });
        }
        // Windows have this order of channels too, and llvmpipe fills rectangles faster in it.
        let texture = texture(
            gpu,
            "canvas",
            size,
            wgpu::TextureFormat::Bgra8Unorm,
            wgpu::TextureUsages::RENDER_ATTACHMENT,
        );
        Ok(Self { gpu: gpu.clone(), view: texture.create_view(&Default::default()), texture, size })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.texture.format()
    }

    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Blocks until drawing is done.
    pub fn read(&self) -> Result<RgbImage, GpuError> {
        let Gpu { device, queue, .. } = &self.gpu;
        let stride = (self.size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read back"),
            size: u64::from(stride * BAND_ROWS),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut picture = RgbImage::new(self.size.x, self.size.y);
        let row_bytes = self.size.x as usize * 3;
        for (band, y) in
            picture.chunks_mut(row_bytes * BAND_ROWS as usize).zip((0..).step_by(BAND_ROWS as usize))
        {
            let mut encoder = device.create_command_encoder(&Default::default());
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: 0, y, z: 0 },
                    ..self.texture.as_image_copy()
                },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                extent(UVec2::new(self.size.x, (band.len() / row_bytes) as u32)),
            );
            queue.submit([encoder.finish()]);
            // If mapping fails, so does taking the range below.
            buffer.map_async(wgpu::MapMode::Read, .., |_| {});
            self.gpu.finish()?;
            let mapped = buffer.get_mapped_range(..).map_err(|cause| GpuError::Failed(cause.to_string()))?;
            for (row, texels) in band.chunks_exact_mut(row_bytes).zip(mapped.chunks_exact(stride as usize)) {
                for (pixel, &[b, g, r, _]) in row.as_chunks_mut().0.iter_mut().zip(texels.as_chunks().0) {
                    *pixel = [r, g, b];
                }
            }
            drop(mapped);
            buffer.unmap();
        }
        Ok(picture)
    }
}
