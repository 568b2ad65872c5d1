//! Draws the triangles of the window's panels, over all else.
//!
//! egui's own painter has a shader with many branches. A software adapter runs them all for every
//! pixel, and a few small panels then cost it a third of the frame.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farscroll_world::Rect;
use glam::{DVec2, UVec2};
use rustc_hash::FxHashMap;

use crate::mesh::{Pipeline, Recipe, Shading, Vertices, clip_from_screen};
use crate::textures::{Bindings, sampled_texture, write_part};
use crate::{Gpu, PanelCorner, PanelMesh};

const ATTRIBUTES: [wgpu::VertexAttribute; 3] =
    wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 2],
    uv: [f32; 2],
    colour: [u8; 4],
}

pub(crate) struct PanelPainter {
    pipeline: Pipeline,
    pub(crate) sheets: FxHashMap<u64, (wgpu::Texture, wgpu::BindGroup)>,
    vertices: Vertices,
    batches: Vec<(wgpu::BindGroup, Rect, Range<u32>)>,
}

impl PanelPainter {
    pub(crate) fn new(gpu: &Gpu, art: &Recipe) -> Self {
        let recipe = Recipe {
            name: "panels",
            shader: farscroll_shaders::PANELS,
            attributes: &ATTRIBUTES,
            blends: true,
            ..art.clone()
        };
        Self {
            pipeline: Pipeline::new(gpu, recipe),
            sheets: FxHashMap::default(),
            vertices: Vertices::default(),
            batches: Vec::new(),
        }
    }

    pub(crate) fn write(
        &mut self,
        gpu: &Gpu,
        bindings: &Bindings,
        sheet: u64,
        at: Option<UVec2>,
        size: UVec2,
        bytes: &[u8],
    ) {
        if at.is_none() {
            let texture = sampled_texture(gpu, "panels", size);
            self.sheets.insert(sheet, (texture.clone(), bindings.bind(gpu, &texture, None)));
        }
        if let Some((texture, _)) = self.sheets.get(&sheet) {
            write_part(gpu, texture, at.unwrap_or_default(), size, bytes);
        }
    }

    pub(crate) fn prepare(&mut self, gpu: &Gpu, meshes: &[PanelMesh], screen: UVec2) {
        let mut vertices = Vec::new();
        self.batches.clear();
        for mesh in meshes {
            let within = Rect { min: mesh.within.min.round(), max: mesh.within.max.round() };
            let Some(((_, binding), within)) =
                self.sheets.get(&mesh.sheet).zip(within.overlap(Rect::new(DVec2::ZERO, screen.as_dvec2())))
            else {
                continue;
            };
            let first = vertices.len() as u32;
            vertices.extend(mesh.triangles.iter().map(|&PanelCorner { at, uv, colour }| Vertex {
                position: clip_from_screen(at, screen),
                uv,
                colour,
            }));
            self.batches.push((binding.clone(), within, first..vertices.len() as u32));
        }
        self.vertices.fill(gpu, &vertices);
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        let count = self.vertices.bind(pass);
        for (binding, within, vertices) in
            self.batches.iter().filter(|(.., range)| !range.is_empty() && range.end <= count)
        {
            let (corner, size) = (within.min.as_uvec2(), within.size().as_uvec2());
            pass.set_pipeline(self.pipeline.get(Shading::None));
            pass.set_bind_group(0, binding, &[]);
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            pass.draw(vertices.clone(), 0..1);
        }
    }
}
