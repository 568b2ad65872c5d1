//! Making textures, filling them and giving them to shaders.

use glam::UVec2;

use crate::Gpu;

pub(crate) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

pub(crate) fn texture(
    gpu: &Gpu,
    name: &str,
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(name),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

/// How a texture is given to a shader: with a bilinear and a nearest sampler, and perhaps a buffer of
/// settings.
pub(crate) struct Bindings {
    pub(crate) layout: wgpu::BindGroupLayout,
    samplers: [wgpu::Sampler; 2],
}

impl Bindings {
    pub(crate) fn new(gpu: &Gpu, has_settings: bool) -> Self {
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let settings = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let types = [texture, sampler, sampler].into_iter().chain(has_settings.then_some(settings));
        let visibility =
            if has_settings { wgpu::ShaderStages::VERTEX_FRAGMENT } else { wgpu::ShaderStages::FRAGMENT };
        let entries: Vec<_> = (0..)
            .zip(types)
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
            .collect();
        let layout = gpu
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let samplers = [wgpu::FilterMode::Linear, wgpu::FilterMode::Nearest].map(|filter| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: filter,
                min_filter: filter,
                ..Default::default()
            })
        });
        Self { layout, samplers }
    }

    /// The same, with the nearest sampler in both places.
    pub(crate) fn unfiltered(&self) -> Self {
        Self { layout: self.layout.clone(), samplers: [1, 1].map(|index| self.samplers[index].clone()) }
    }

    pub(crate) fn bind(
        &self,
        gpu: &Gpu,
        texture: &wgpu::Texture,
        settings: Option<&wgpu::Buffer>,
    ) -> wgpu::BindGroup {
        let view = texture.create_view(&Default::default());
        let resources = [wgpu::BindingResource::TextureView(&view)]
            .into_iter()
            .chain(self.samplers.iter().map(wgpu::BindingResource::Sampler));
        let resources = resources.chain(settings.map(wgpu::Buffer::as_entire_binding));
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

/// A texture that shaders read, and that [`write`] fills.
pub(crate) fn sampled_texture(gpu: &Gpu, name: &str, size: UVec2) -> wgpu::Texture {
    let mut usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    // A browser may draw its bitmaps in.
    usage.set(wgpu::TextureUsages::RENDER_ATTACHMENT, cfg!(target_family = "wasm"));
    texture(gpu, name, size, wgpu::TextureFormat::Rgba8Unorm, usage)
}

pub(crate) fn write(gpu: &Gpu, texture: &wgpu::Texture, bytes: &[u8]) {
    write_part(gpu, texture, UVec2::ZERO, UVec2::new(texture.width(), texture.height()), bytes);
}

pub(crate) fn write_part(gpu: &Gpu, texture: &wgpu::Texture, at: UVec2, size: UVec2, bytes: &[u8]) {
    let rows =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(size.x * 4), rows_per_image: None };
    let place = wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x: at.x, y: at.y, z: 0 },
        ..texture.as_image_copy()
    };
    gpu.queue.write_texture(place, bytes, rows, extent(size));
}

pub(crate) fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'static> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    let descriptor =
        wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
