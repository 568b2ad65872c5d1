//! Draws patches of tiles. Opaque tiles are not blended.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farscroll_world::{GUTTER, Patch, Rect, TileKey};
use glam::{DVec2, UVec2};

use crate::mesh::{Pipeline, QUAD, Recipe, Shading, Vertices, clip_from_screen};
use crate::textures::Bindings;
use crate::tiles::Tiles;
use crate::{BACKGROUND, Gpu, Picture};

const ATTRIBUTES: [wgpu::VertexAttribute; 2] = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2];

/// Past this many patches, looking at how they lie costs more than it saves.
const MOST_PATCHES: usize = 400;

/// For a pass that starts by replacing every pixel. A software adapter spends a twentieth of a frame clearing.
#[expect(unsafe_code, reason = "wgpu cannot know that every pixel will be drawn")]
// SAFETY: unblended art is drawn first and covers the target, so no old pixel is ever read.
pub(crate) const UNCLEARED: wgpu::LoadOp<wgpu::Color> =
    wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() });

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub(crate) position: [f32; 2],
    pub(crate) uv: [f32; 2],
}

/// One draw call.
struct Batch {
    tile: TileKey,
    binding: wgpu::BindGroup,
    opaque: bool,
    shading: Shading,
    /// Triangles of an outline are cut to their tile by the scissor, which leaves no cracks.
    scissor: Option<Rect>,
    vertices: Range<u32>,
}

pub(crate) struct ArtPainter {
    pub(crate) opaque: Pipeline,
    translucent: Pipeline,
    vertices: Vertices,
    batches: Vec<Batch>,
    /// The pixels that unblended art is drawn on, counted as often as they are.
    solid_area: f64,
}

pub(crate) fn recipe(format: wgpu::TextureFormat, tile: &Bindings, shade: &Bindings) -> Recipe {
    Recipe {
        name: "art",
        shader: farscroll_shaders::ART,
        attributes: &ATTRIBUTES,
        bindings: [tile.layout.clone(), shade.layout.clone()],
        format,
        blends: false,
    }
}

impl ArtPainter {
    pub(crate) fn new(gpu: &Gpu, recipe: Recipe) -> Self {
        let translucent = Pipeline::new(gpu, Recipe { blends: true, ..recipe.clone() });
        Self {
            opaque: Pipeline::new(gpu, recipe),
            translucent,
            vertices: Vertices::default(),
            batches: Vec::new(),
            solid_area: 0.0,
        }
    }

    /// Art is drawn only within `zones`.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, picture: &Picture, tiles: &Tiles, zones: &[(Rect, Shading)]) {
        let mut vertices = Vec::with_capacity(picture.patches.len() * QUAD.len());
        self.batches.clear();
        self.solid_area = 0.0;
        // Cutting thousands of small patches, or an outline's triangles, would cost more than it saves.
        let is_worth_cutting = picture.patches.len() <= MOST_PATCHES;
        let anywhere = [(Rect::new(DVec2::ZERO, picture.size.as_dvec2()), Shading::anywhere(picture))];
        let mut parts: Vec<(Shading, &Patch, Rect)> = Vec::new();
        for patch in &picture.patches {
            let zones = if is_worth_cutting && patch.within.is_none() { zones } else { &anywhere };
            parts.extend(
                zones
                    .iter()
                    .filter_map(|&(zone, shading)| Some((shading, patch, zone.overlap(patch.on_screen)?))),
            );
        }
        parts.sort_by_key(|&(shading, ..)| shading);
        for (shading, patch, area) in parts {
            let Some(tile) = tiles.get(patch.tile) else { continue };
            let vertex = |point: DVec2| {
                let texel = patch.texel_from_screen.transform_point2(point) + f64::from(GUTTER);
                Vertex {
                    position: clip_from_screen(point, picture.size),
                    uv: (texel / tile.size.as_dvec2()).as_vec2().into(),
                }
            };
            let first = vertices.len() as u32;
            match &patch.within {
                None => {
                    vertices.extend(QUAD.map(|corner| vertex(area.corners()[corner])));
                    self.solid_area += if tile.opaque { area.area() } else { 0.0 };
                }
                Some(points) => {
                    let touches = |triangle: &&[DVec2; 3]| {
                        Rect::around(**triangle).and_then(|r| r.overlap(patch.on_screen)).is_some()
                    };
                    vertices
                        .extend(points.as_chunks().0.iter().filter(touches).flatten().copied().map(vertex));
                }
            }
            let (end, scissor) = (vertices.len() as u32, patch.within.is_some().then_some(patch.on_screen));
            match self.batches.last_mut() {
                Some(last) if (last.tile, last.scissor, last.shading) == (patch.tile, scissor, shading) => {
                    last.vertices.end = end
                }
                _ => self.batches.push(Batch {
                    tile: patch.tile,
                    binding: tile.binding.clone(),
                    opaque: tile.opaque,
                    shading,
                    scissor,
                    vertices: first..end,
                }),
            }
        }
        self.vertices.fill(gpu, &vertices);
    }

    /// What goes under the prepared art.
    pub(crate) fn background(&self, picture: &Picture) -> wgpu::LoadOp<wgpu::Color> {
        if self.covers(picture) {
            return UNCLEARED;
        }
        let colour = if picture.shade.is_some() { [0; 3] } else { picture.backdrop.unwrap_or(BACKGROUND) };
        let [r, g, b] = colour.map(|channel| f64::from(channel) / 255.0);
        wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 })
    }

    pub(crate) fn covers(&self, picture: &Picture) -> bool {
        let areas = || picture.patches.iter().map(|patch| patch.on_screen);
        picture.patches.len() <= MOST_PATCHES
            && self.solid_area == picture.size.as_dvec2().element_product()
            && areas().enumerate().all(|(index, a)| areas().take(index).all(|b| a.overlap(b).is_none()))
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, screen: UVec2) {
        let count = self.vertices.bind(pass);
        let whole = Rect::new(DVec2::ZERO, screen.as_dvec2());
        let mut scissor = whole;
        let mut cut_to = |pass: &mut wgpu::RenderPass, area: Rect| {
            if std::mem::replace(&mut scissor, area) != area {
                let (corner, size) = (area.min.as_uvec2(), area.size().as_uvec2());
                pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            }
        };
        for batch in
            self.batches.iter().filter(|batch| !batch.vertices.is_empty() && batch.vertices.end <= count)
        {
            pass.set_pipeline(if batch.opaque { &self.opaque } else { &self.translucent }.get(batch.shading));
            pass.set_bind_group(0, &batch.binding, &[]);
            cut_to(pass, batch.scissor.unwrap_or(whole));
            pass.draw(batch.vertices.clone(), 0..1);
        }
        cut_to(pass, whole);
    }
}
