//! A picture that is drawn small, and then enlarged to fill the screen.

use glam::UVec2;

use crate::Gpu;
use crate::art::Vertex;
use crate::mesh::{QUAD, Vertices};
use crate::textures::{Bindings, texture};

pub(crate) struct Coarse {
    size: UVec2,
    pub(crate) view: wgpu::TextureView,
    binding: wgpu::BindGroup,
    corners: Vertices,
}

impl Coarse {
    /// It keeps `old` if that is of the size.
    pub(crate) fn of(
        old: Option<Self>,
        gpu: &Gpu,
        bindings: &Bindings,
        size: UVec2,
        format: wgpu::TextureFormat,
    ) -> Self {
        old.filter(|old| old.size == size).unwrap_or_else(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let small = texture(gpu, "coarse", size, format, usage);
            // Filtering would cost a software adapter most of what was saved.
            let binding = match gpu.adapter.get_info().device_type {
                wgpu::DeviceType::Cpu => bindings.unfiltered().bind(gpu, &small, None),
                _ => bindings.bind(gpu, &small, None),
            };
            let mut corners = Vertices::default();
            let corner = |uv: [f32; 2]| Vertex { position: [2.0 * uv[0] - 1.0, 1.0 - 2.0 * uv[1]], uv };
            corners.fill(
                gpu,
                &QUAD.map(|index| corner([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]][index])),
            );
            Self { size, view: small.create_view(&Default::default()), binding, corners }
        })
    }

    /// The pass must have the art's opaque pipeline.
    pub(crate) fn enlarge(&self, pass: &mut wgpu::RenderPass) {
        let count = self.corners.bind(pass);
        pass.set_bind_group(0, &self.binding, &[]);
        pass.draw(0..count, 0..1);
    }
}
