//! Draws bars, lines and rings over the art. Lyon turns the strokes into triangles.

use bytemuck::{Pod, Zeroable};
use farscroll_world::Rect;
use glam::{DVec2, UVec2, dvec2};
use lyon::math::Point;
use lyon::path::{LineCap, PathEvent};
use lyon::tessellation::{BuffersBuilder, StrokeOptions, StrokeTessellator, StrokeVertex, VertexBuffers};

use crate::mesh::{Pipeline, QUAD, Recipe, Vertices, clip_from_screen};
use crate::{Colour, Gpu, Mark};

const ATTRIBUTES: [wgpu::VertexAttribute; 3] =
    wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 2],
    across: [f32; 2],
    colour: Colour,
}

pub(crate) struct MarkPainter {
    pipeline: Pipeline,
    vertices: Vertices,
    stroker: StrokeTessellator,
}

fn narrow(point: DVec2) -> Point {
    point.as_vec2().to_array().into()
}

impl MarkPainter {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let recipe = Recipe {
            name: "marks",
            shader: farscroll_shaders::MARKS,
            attributes: &ATTRIBUTES,
            bindings: None,
            format,
            blends: true,
        };
        Self {
            pipeline: Pipeline::new(gpu, recipe),
            vertices: Vertices::default(),
            stroker: StrokeTessellator::new(),
        }
    }

    pub(crate) fn prepare<'a>(&mut self, gpu: &Gpu, marks: impl Iterator<Item = &'a Mark>, screen: UVec2) {
        let mut vertices = Vec::new();
        let mut stroke = VertexBuffers::new();
        for mark in marks {
            if let Mark::Bar { area, colour } = *mark {
                let vertex = |corner: usize| Vertex {
                    position: clip_from_screen(area.corners()[corner], screen),
                    across: [0.0, 1.0],
                    colour,
                };
                vertices.extend(QUAD.map(vertex));
            } else {
                stroke.clear();
                self.stroke(mark, screen, &mut stroke);
                vertices.extend(stroke.indices.iter().map(|&index| stroke.vertices[index as usize]));
            }
        }
        self.vertices.fill(gpu, &vertices);
    }

    fn stroke(&mut self, mark: &Mark, screen: UVec2, mesh: &mut VertexBuffers<Vertex, u32>) {
        let (Mark::Line { width, colour, .. } | Mark::Ring { width, colour, .. }) = *mark else { return };
        // Half a pixel more on each side holds the edge that the shader fades.
        let reach = width / 2.0 + 0.5;
        let options =
            StrokeOptions::tolerance(0.1).with_line_width(2.0 * reach).with_line_cap(LineCap::Square);
        let mut out = BuffersBuilder::new(mesh, |vertex: StrokeVertex| Vertex {
            position: clip_from_screen(dvec2(vertex.position().x.into(), vertex.position().y.into()), screen),
            across: [vertex.side().to_f32() * reach, reach],
            colour,
        });
        let near_screen = Rect::new(DVec2::ZERO, screen.as_dvec2()).grown((2.0 * reach).into());
        let outcome = match *mark {
            Mark::Line { along, .. } => near_screen.clip(along).map_or(Ok(()), |part| {
                let (from, to) = (narrow(part.from), narrow(part.to));
                let path = [
                    PathEvent::Begin { at: from },
                    PathEvent::Line { from, to },
                    PathEvent::End { last: to, first: from, close: false },
                ];
                self.stroker.tessellate(path, &options, &mut out)
            }),
            Mark::Ring { centre, radius, .. } if mark.touches(near_screen) => {
                self.stroker.tessellate_circle(narrow(centre), radius, &options, &mut out)
            }
            _ => Ok(()),
        };
        if let Err(cause) = outcome {
            tracing::debug!("{mark:?} was not drawn: {cause}");
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        let count = self.vertices.bind(pass);
        if count > 0 {
            pass.set_pipeline(self.pipeline.get());
            pass.draw(0..count, 0..1);
        }
    }
}
