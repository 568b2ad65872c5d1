//! What the primitives share: a buffer refilled each frame, and a pipeline for flat triangles.

use farscroll_shaders::{EDGED_SHADE, EVEN_SHADE, GENTLE_SHADE, NO_SHADE};
use glam::{DVec2, UVec2};

use crate::Gpu;

/// A rectangle's corners, by their place in `Rect::corners`, as two triangles. llvmpipe fills them
/// fastest in this order.
pub(crate) const QUAD: [usize; 6] = [0, 1, 3, 3, 1, 2];

pub(crate) fn clip_from_screen(point: DVec2, screen: UVec2) -> [f32; 2] {
    let unit = point / screen.as_dvec2() * 2.0 - 1.0;
    [unit.x as f32, -unit.y as f32]
}

#[derive(Default)]
pub(crate) struct Vertices {
    buffer: Option<wgpu::Buffer>,
    count: u32,
}

impl Vertices {
    /// Keeps as many whole triangles as the device's largest buffer holds.
    pub(crate) fn fill<V: bytemuck::Pod>(&mut self, gpu: &Gpu, vertices: &[V]) {
        let most_bytes = gpu.device.limits().max_buffer_size;
        let vertices = &vertices[..vertices.len().min(most_bytes as usize / size_of::<V>() / 3 * 3)];
        self.count = vertices.len() as u32;
        if vertices.is_empty() {
            return;
        }
        let bytes = size_of_val(vertices) as u64;
        let buffer = self.buffer.take().filter(|buffer| buffer.size() >= bytes).unwrap_or_else(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("vertices"),
                size: bytes.next_power_of_two().min(most_bytes),
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        gpu.queue.write_buffer(self.buffer.insert(buffer), 0, bytemuck::cast_slice(vertices));
    }

    /// Returns how many vertices there are to draw.
    pub(crate) fn bind(&self, pass: &mut wgpu::RenderPass) -> u32 {
        if let Some(buffer) = &self.buffer {
            pass.set_vertex_buffer(0, buffer.slice(..));
        }
        self.count
    }
}

/// How a pipeline takes light and fog, from the cheapest way to the one that is right anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shading {
    None,
    Even,
    Gentle,
    Edged,
}

impl Shading {
    /// The one that is right for every part of a picture.
    pub(crate) fn anywhere(picture: &crate::Picture) -> Self {
        if picture.shade.is_some() { Self::Edged } else { Self::None }
    }
}

/// A pipeline for each shading, each built on first use.
pub(crate) struct Pipeline {
    device: wgpu::Device,
    recipe: Recipe,
    built: [std::cell::OnceCell<wgpu::RenderPipeline>; 4],
}

#[derive(Clone)]
pub(crate) struct Recipe {
    pub(crate) name: &'static str,
    pub(crate) shader: &'static str,
    pub(crate) attributes: &'static [wgpu::VertexAttribute],
    /// Of the texture and of the shade. Every pipeline has both, used or not: where one lacked the
    /// first, lavapipe gave it the last tile in place of the shade.
    pub(crate) bindings: [wgpu::BindGroupLayout; 2],
    pub(crate) format: wgpu::TextureFormat,
    /// Whether the shader's premultiplied colour is laid over the target, or replaces it.
    pub(crate) blends: bool,
}

impl Pipeline {
    pub(crate) fn new(gpu: &Gpu, recipe: Recipe) -> Self {
        Self { device: gpu.device.clone(), recipe, built: Default::default() }
    }

    pub(crate) fn get(&self, shading: Shading) -> &wgpu::RenderPipeline {
        self.built[shading as usize].get_or_init(|| self.build(shading))
    }

    fn build(&self, shading: Shading) -> wgpu::RenderPipeline {
        let Recipe { name, shader, attributes, bindings, format, blends } = &self.recipe;
        let start = [NO_SHADE, EVEN_SHADE, GENTLE_SHADE, EDGED_SHADE][shading as usize];
        let label = Some(*name);
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl([start, shader].concat().into()),
        });
        let bind_group_layouts = bindings.each_ref().map(Some);
        let layout = wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &bind_group_layouts,
            immediate_size: 0,
        };
        let array_stride = attributes.iter().map(|attribute| attribute.format.size()).sum();
        let blend = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes,
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format: *format,
                    blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}
