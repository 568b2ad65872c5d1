//! The texture of light and fog, which the ground's shaders multiply by.

use std::sync::Arc;

use farscroll_world::Rect;
use glam::{UVec2, dvec2};

use crate::mesh::Shading;
use crate::textures::{Bindings, sampled_texture, write};
use crate::zones::zones;
use crate::{Gpu, Shade};

pub(crate) struct ShadeMap {
    pub(crate) bindings: Bindings,
    /// Of the last shade.
    pub(crate) zones: Vec<(Rect, Shading)>,
    settings: wgpu::Buffer,
    current: Option<(Arc<Shade>, wgpu::Texture, wgpu::BindGroup)>,
}

impl ShadeMap {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let settings = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("shade"),
            size: size_of::<[f32; 8]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { bindings: Bindings::new(gpu, true), zones: Vec::new(), settings, current: None }
    }

    /// For pictures that have no shade.
    pub(crate) fn bind_blank(&self, gpu: &Gpu, blank: &wgpu::Texture) -> wgpu::BindGroup {
        self.bindings.bind(gpu, blank, Some(&self.settings))
    }

    /// Uploads the shade, unless it is the one from before.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, shade: &Arc<Shade>, screen: UVec2) -> wgpu::BindGroup {
        let (is_uploaded, texture, binding) =
            match self.current.take().filter(|(old, ..)| old.size == shade.size) {
                Some((old, texture, binding)) => (Arc::ptr_eq(&old, shade), texture, binding),
                None => {
                    let texture = sampled_texture(gpu, "shade", shade.size);
                    let binding = self.bindings.bind(gpu, &texture, Some(&self.settings));
                    (false, texture, binding)
                }
            };
        if !is_uploaded {
            self.zones = zones(shade, screen);
            write(gpu, &texture, shade.texels.as_flattened());
        }
        let half = screen.as_dvec2() / 2.0;
        let scale = (half * dvec2(1.0, -1.0) / shade.on_screen.size()).as_vec2();
        let shift = ((half - shade.on_screen.min) / shade.on_screen.size()).as_vec2();
        let [r, g, b] = shade.remembered;
        gpu.queue.write_buffer(
            &self.settings,
            0,
            bytemuck::bytes_of(&[scale.x, scale.y, shift.x, shift.y, r, g, b, 0.0]),
        );
        self.current = Some((Arc::clone(shade), texture, binding.clone()));
        binding
    }
}
