//! A map as triangles, none of which any wall or cut crosses.

use farscroll_world::{Rect, Segment, split_at_crossings, tidy};
use glam::{DVec2, I64Vec2};
use spade::handles::{FixedFaceHandle, FixedVertexHandle, InnerTag};
use spade::{ConstrainedDelaunayTriangulation, Point2, PositionInTriangulation, Triangulation};

use crate::Cause;
use crate::error::refuse;

/// What lies along an edge. Where several do, the last counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Open,
    /// A wall that can be walked through.
    Veil,
    Door,
    SecretDoor,
    Wall,
}

/// One side of a triangle, with that on its left.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) ends: [usize; 2],
    /// The triangle beyond it, unless the map ends there.
    pub(super) beyond: Option<usize>,
    pub(super) kind: Kind,
}

/// A stretch of one of the lines that the mesh was made from.
pub(super) struct Piece {
    pub(super) line: usize,
    pub(super) ends: [usize; 2],
    pub(super) triangles: [Option<usize>; 2],
}

pub(super) struct Mesh {
    pub(super) map: Rect,
    /// Points are in whole steps from the map's corner, of which there are this many to a square.
    steps: f64,
    pub(super) points: Vec<I64Vec2>,
    pub(super) triangles: Vec<[Side; 3]>,
    /// In the order of their lines, and along each.
    pub(super) pieces: Vec<Piece>,
    whole: ConstrainedDelaunayTriangulation<Point2<f64>>,
}

fn number(face: FixedFaceHandle<InnerTag>) -> usize {
    face.index() - 1
}

impl Mesh {
    /// The lines lie on the map.
    pub(super) fn new(map: Rect, lines: &[(Segment, Kind)]) -> Result<Self, Cause> {
        // Products of two coordinates must fit in 63 bits.
        let steps = 10f64.powf((1e9 / map.size().max_element()).log10().floor().min(6.0));
        let whole = |point: DVec2| ((map.nearest(point) - map.min) * steps).round().as_i64vec2();
        let segments: Vec<[I64Vec2; 2]> =
            lines.iter().map(|(line, _)| [line.from, line.to].map(whole)).collect();
        let Some(split) = split_at_crossings(&segments, whole(map.max)) else {
            refuse!("its walls have too many ends and crossings to be cut by rooms; cut it by grid")
        };
        let vertices = split.points.iter().map(|point| Point2::new(point.x as f64, point.y as f64)).collect();
        let Ok(mut whole) =
            ConstrainedDelaunayTriangulation::<Point2<f64>>::bulk_load_cdt(vertices, Vec::new())
        else {
            refuse!("its walls cannot be triangulated")
        };
        let handles = |ends: [usize; 2]| ends.map(FixedVertexHandle::from_index);
        let mut laid = Vec::with_capacity(split.pieces.len());
        for &(ends, line) in &split.pieces {
            laid.extend(
                whole
                    .try_add_constraint(handles(ends)[0], handles(ends)[1])
                    .into_iter()
                    .map(|edge| (edge, line)),
            );
        }
        let mut kinds = vec![Kind::Open; whole.num_undirected_edges()];
        let piece = |(edge, line): (_, usize)| {
            let edge = whole.directed_edge(edge);
            let kind = &mut kinds[edge.as_undirected().fix().index()];
            *kind = lines[line].1.max(*kind);
            let triangles =
                [edge, edge.rev()].map(|side| side.face().as_inner().map(|face| number(face.fix())));
            Piece { line, ends: edge.vertices().map(|end| end.fix().index()), triangles }
        };
        let pieces = laid.into_iter().map(piece).collect();
        let triangles = whole.inner_faces().map(|face| {
            face.adjacent_edges().map(|edge| Side {
                ends: edge.vertices().map(|end| end.fix().index()),
                beyond: edge.rev().face().as_inner().map(|face| number(face.fix())),
                kind: kinds[edge.as_undirected().fix().index()],
            })
        });
        Ok(Self { map, steps, points: split.points, triangles: triangles.collect(), pieces, whole })
    }

    /// On the map.
    pub(super) fn point(&self, number: usize) -> DVec2 {
        tidy(self.map.min + self.points[number].as_dvec2() / self.steps)
    }

    pub(super) fn segment(&self, [from, to]: [usize; 2]) -> Segment {
        Segment { from: self.point(from), to: self.point(to) }
    }

    pub(super) fn length(&self, [from, to]: [usize; 2]) -> f64 {
        (self.points[to] - self.points[from]).as_dvec2().length() / self.steps
    }

    fn corners(&self, triangle: usize) -> [I64Vec2; 3] {
        self.triangles[triangle].map(|side| self.points[side.ends[0]])
    }

    pub(super) fn middle(&self, triangle: usize) -> DVec2 {
        self.map.min + self.corners(triangle).iter().sum::<I64Vec2>().as_dvec2() / (3.0 * self.steps)
    }

    pub(super) fn area(&self, triangle: usize) -> f64 {
        let [a, b, c] = self.corners(triangle);
        (b - a).perp_dot(c - a).abs() as f64 / (2.0 * self.steps * self.steps)
    }

    /// The triangle that holds a point, or is nearest to it. The search is quickest if it is `near` the last.
    pub(super) fn triangle_at(&self, point: DVec2, near: usize) -> usize {
        let point = (self.map.nearest(point) - self.map.min) * self.steps;
        let hint = FixedVertexHandle::from_index(self.triangles[near][0].ends[0]);
        let edge = match self.whole.locate_with_hint(Point2::new(point.x, point.y), hint) {
            PositionInTriangulation::OnFace(face) => return number(face),
            PositionInTriangulation::OnEdge(edge) | PositionInTriangulation::OutsideOfConvexHull(edge) => {
                Some(self.whole.directed_edge(edge))
            }
            PositionInTriangulation::OnVertex(vertex) => self.whole.vertex(vertex).out_edge(),
            PositionInTriangulation::NoTriangulation => None,
        };
        let face = edge.and_then(|edge| edge.face().as_inner().or(edge.rev().face().as_inner()));
        face.map_or(near, |face| number(face.fix()))
    }

    /// Each side that two triangles share, once, with those two.
    pub(super) fn inner_sides(&self) -> impl Iterator<Item = ([usize; 2], Side)> {
        self.triangles.iter().enumerate().flat_map(|(own, sides)| {
            sides
                .iter()
                .filter_map(move |&side| Some(([own, side.beyond.filter(|&beyond| beyond > own)?], side)))
        })
    }
}
