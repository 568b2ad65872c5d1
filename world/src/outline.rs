//! The shape of a chunk.

use glam::DVec2;
use lyon::path::{Path, Polygon};
use lyon::tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use serde::{Deserialize, Serialize};

use crate::{Fault, Rect, Segment};

/// Closed rings. Ground inside an odd number of them is the chunk's, so a ring within a ring is a
/// hole, and a ring within a hole an island.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Outline(pub Vec<Vec<DVec2>>);

impl From<Rect> for Outline {
    fn from(rect: Rect) -> Self {
        Self(vec![rect.corners().to_vec()])
    }
}

impl Outline {
    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        self.0.iter().flatten().copied()
    }

    pub fn bounds(&self) -> Rect {
        Rect::around(self.points()).unwrap_or_default()
    }

    pub fn edges(&self) -> impl Iterator<Item = Segment> {
        self.0.iter().flat_map(|ring| {
            ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| Segment { from, to })
        })
    }

    /// Where a placement puts it.
    pub fn placed(&self, placement: &crate::Placement) -> Self {
        let transform = placement.world_from_chunk();
        let moved =
            |ring: &Vec<DVec2>| ring.iter().map(|&at| crate::tidy(transform.transform_point2(at))).collect();
        Self(self.0.iter().map(moved).collect())
    }

    pub fn contains(&self, point: DVec2) -> bool {
        let passes_right = |&Segment { from, to }: &Segment| {
            (from.y > point.y) != (to.y > point.y)
                && point.x < from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x)
        };
        self.edges().filter(passes_right).count() % 2 == 1
    }

    pub(crate) fn is_rect(&self) -> bool {
        let upright = |edge: Segment| edge.from.cmpeq(edge.to).any();
        matches!(&self.0[..], [ring] if self.bounds().corners().iter().all(|c| ring.contains(c)) && ring.len() == 4)
            && self.edges().all(upright)
    }

    /// The ground as triangles, three points each.
    pub(crate) fn triangles(&self) -> Result<Vec<DVec2>, Fault> {
        let origin = self.bounds().min;
        let narrow = |point: DVec2| lyon::math::Point::from((point - origin).as_vec2().to_array());
        let mut path = Path::builder();
        for ring in &self.0 {
            let points: Vec<_> = ring.iter().copied().map(narrow).collect();
            path.add_polygon(Polygon { points: &points, closed: true });
        }
        // Lyon works in f32. Neighbours meet without cracks only if corners get their f64 back.
        let exact: rustc_hash::FxHashMap<[u32; 2], DVec2> =
            self.points().map(|p| (narrow(p).to_array().map(f32::to_bits), p)).collect();
        let widen = |vertex: FillVertex| {
            let at = vertex.position().to_array();
            let crossing = || origin + glam::Vec2::from(at).as_dvec2();
            exact.get(&at.map(f32::to_bits)).copied().unwrap_or_else(crossing)
        };
        let mut mesh: VertexBuffers<DVec2, u32> = VertexBuffers::new();
        FillTessellator::new()
            .tessellate_path(
                &path.build(),
                &FillOptions::even_odd().with_tolerance(1e-4),
                &mut BuffersBuilder::new(&mut mesh, widen),
            )
            .map_err(|cause| Fault::Invalid(format!("its outline cannot be filled: {cause}")))?;
        Ok(mesh.indices.iter().map(|&i| mesh.vertices[i as usize]).collect())
    }
}
