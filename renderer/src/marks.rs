//! Draws marks over the art, in their order. Lyon turns the strokes into triangles.

use std::ops::Range;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use farscroll_world::Rect;
use glam::{DVec2, UVec2, Vec2, dvec2, vec2};
use lyon::math::Point;
use lyon::path::{LineCap, LineJoin, Polygon};
use lyon::tessellation::{BuffersBuilder, StrokeOptions, StrokeTessellator, StrokeVertex, VertexBuffers};

use crate::labels::Stamp;
use crate::mesh::{Pipeline, QUAD, Recipe, Shading, Vertices, clip_from_screen};
use crate::tiles::Tiles;
use crate::{Colour, Gpu, Mark};

const ATTRIBUTES: [wgpu::VertexAttribute; 5] =
    wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Float32x2];

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 2],
    /// Across a stroke, from a disc's centre, or within a picture.
    within: [f32; 2],
    colour: Colour,
    rim: Colour,
    radii: [f32; 2],
}

#[derive(PartialEq)]
enum Brush {
    Flat,
    Disc,
    Picture(wgpu::BindGroup),
}

pub(crate) struct MarkPainter {
    flat: Pipeline,
    disc: Pipeline,
    picture: Pipeline,
    vertices: Vertices,
    batches: Vec<(Brush, Range<u32>)>,
    stroker: StrokeTessellator,
    stroke: VertexBuffers<Vertex, u32>,
}

fn narrow(point: DVec2) -> Point {
    point.as_vec2().to_array().into()
}

/// A convex polygon's corners, as triangles.
fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = T> {
    corners.windows(2).skip(1).flat_map(|side| [corners[0], side[0], side[1]])
}

/// Triangles over a circle of radius 1. A larger disc gets more, so that few pixels are wasted; for a dot, a second
/// triangle would cost more than it saves.
fn cover(radius: f32) -> &'static [Vec2] {
    static COVERS: LazyLock<[Vec<Vec2>; 3]> = LazyLock::new(|| {
        [3u8, 4, 8].map(|sides| {
            let half = std::f32::consts::PI / f32::from(sides);
            let corner = |side: u8| Vec2::from_angle(half * f32::from(2 * side + 1)) / half.cos();
            fan(&(0..sides).map(corner).collect::<Vec<_>>()).collect()
        })
    });
    &COVERS[usize::from(radius > 8.0) + usize::from(radius > 16.0)]
}

impl MarkPainter {
    /// `art` is the recipe for art, which pictures follow.
    pub(crate) fn new(gpu: &Gpu, art: &Recipe) -> Self {
        let picture = Recipe { attributes: &ATTRIBUTES, blends: true, ..art.clone() };
        let plain = |name, shader| Pipeline::new(gpu, Recipe { name, shader, ..picture.clone() });
        Self {
            flat: plain("marks", farscroll_shaders::MARKS),
            disc: plain("discs", farscroll_shaders::DISC),
            picture: Pipeline::new(gpu, picture),
            vertices: Vertices::default(),
            batches: Vec::new(),
            stroker: StrokeTessellator::new(),
            stroke: VertexBuffers::new(),
        }
    }

    pub(crate) fn prepare<'a>(
        &mut self,
        gpu: &Gpu,
        marks: impl Iterator<Item = &'a Mark>,
        labels: Option<(&wgpu::BindGroup, &[Stamp])>,
        screen: UVec2,
        tiles: &mut Tiles,
    ) {
        let mut vertices = Vec::with_capacity(self.batches.last().map_or(0, |(_, range)| range.end as usize));
        let at = |point: DVec2| Vertex { position: clip_from_screen(point, screen), ..Vertex::default() };
        let solid = |point: DVec2, colour: Colour| Vertex { within: [0.0, 1.0], colour, ..at(point) };
        let clip_from_pixel = vec2(2.0, -2.0) / screen.as_vec2();
        self.batches.clear();
        for mark in marks.filter(|mark| mark.touches(Rect::new(DVec2::ZERO, screen.as_dvec2()))) {
            let (first, mut brush) = (vertices.len() as u32, Brush::Flat);
            match *mark {
                Mark::Bar { area, colour } => {
                    vertices.extend(QUAD.map(|corner| solid(area.corners()[corner], colour)))
                }
                Mark::Fill { ref corners, colour } => {
                    vertices.extend(fan(corners).map(|point| solid(point, colour)))
                }
                Mark::Disc { centre, radius, rim_width, fill, rim } => {
                    let (radii, middle) = ([radius - rim_width, radius], Vec2::from(at(centre).position));
                    vertices.extend(cover(radius).iter().map(|&corner| {
                        // The shader fades its edge over half a pixel more.
                        let offset = corner * (radius + 0.5);
                        let position = (middle + offset * clip_from_pixel).into();
                        Vertex { position, within: offset.into(), colour: fill, rim, radii }
                    }));
                    brush = Brush::Disc;
                }
                Mark::Picture { ref image, corners } => {
                    let uvs = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
                    vertices.extend(QUAD.map(|corner| Vertex { within: uvs[corner], ..at(corners[corner]) }));
                    brush = Brush::Picture(tiles.picture(gpu, image));
                }
                Mark::Line { .. } | Mark::Path { .. } | Mark::Ring { .. } => {
                    self.stroke(mark, screen);
                    vertices.extend(
                        self.stroke.indices.iter().map(|&index| self.stroke.vertices[index as usize]),
                    );
                }
            }
            match self.batches.last_mut() {
                Some((last, range)) if *last == brush => range.end = vertices.len() as u32,
                _ => self.batches.push((brush, first..vertices.len() as u32)),
            }
        }
        if let Some((sheet, stamps)) = labels {
            let first = vertices.len() as u32;
            vertices.extend(stamps.iter().flat_map(|(on_screen, on_sheet)| {
                QUAD.map(|corner| Vertex {
                    within: on_sheet.corners()[corner].as_vec2().into(),
                    ..at(on_screen.corners()[corner])
                })
            }));
            self.batches.push((Brush::Picture(sheet.clone()), first..vertices.len() as u32));
        }
        self.vertices.fill(gpu, &vertices);
    }

    fn stroke(&mut self, mark: &Mark, screen: UVec2) {
        self.stroke.clear();
        let (Mark::Line { width, colour, .. }
        | Mark::Path { width, colour, .. }
        | Mark::Ring { width, colour, .. }) = *mark
        else {
            return;
        };
        // Half a pixel more on each side holds the edge that the shader fades.
        let reach = width / 2.0 + 0.5;
        let options =
            StrokeOptions::tolerance(0.1).with_line_width(2.0 * reach).with_line_cap(LineCap::Square);
        let mut out = BuffersBuilder::new(&mut self.stroke, |vertex: StrokeVertex| Vertex {
            position: clip_from_screen(dvec2(vertex.position().x.into(), vertex.position().y.into()), screen),
            within: [vertex.side().to_f32() * reach, reach],
            colour,
            ..Vertex::default()
        });
        let near_screen = Rect::new(DVec2::ZERO, screen.as_dvec2()).grown((2.0 * reach).into());
        let outcome = match *mark {
            Mark::Line { along, .. } => near_screen.clip(along).map_or(Ok(()), |part| {
                let points = &[narrow(part.from), narrow(part.to)];
                self.stroker.tessellate_polygon(Polygon { points, closed: false }, &options, &mut out)
            }),
            Mark::Path { ref points, is_closed, .. } => {
                let points = &points.iter().copied().map(narrow).collect::<Vec<_>>();
                let options = options.with_line_join(LineJoin::Round).with_tolerance(0.3);
                self.stroker.tessellate_polygon(Polygon { points, closed: is_closed }, &options, &mut out)
            }
            Mark::Ring { centre, radius, .. } => {
                self.stroker.tessellate_circle(narrow(centre), radius, &options, &mut out)
            }
            _ => Ok(()),
        };
        if let Err(cause) = outcome {
            tracing::debug!("a stroke was not drawn: {cause}");
        }
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, shading: Shading) {
        let count = self.vertices.bind(pass);
        for (brush, vertices) in
            self.batches.iter().filter(|(_, range)| !range.is_empty() && range.start < count)
        {
            let pipeline = match brush {
                Brush::Flat => &self.flat,
                Brush::Disc => &self.disc,
                Brush::Picture(binding) => {
                    pass.set_bind_group(0, binding, &[]);
                    &self.picture
                }
            };
            pass.set_pipeline(pipeline.get(shading));
            pass.draw(vertices.start..vertices.end.min(count), 0..1);
        }
    }
}
