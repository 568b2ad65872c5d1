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
        self.transformed(&placement.world_from_chunk())
    }

    pub(crate) fn transformed(&self, transform: &glam::DAffine2) -> Self {
        let moved =
            |ring: &Vec<DVec2>| ring.iter().map(|&at| crate::tidy(transform.transform_point2(at))).collect();
        Self(self.0.iter().map(moved).collect())
    }

    /// Names it by its shape and its place.
    pub fn key(&self) -> Vec<[i64; 4]> {
        self.edges().map(Segment::key).collect()
    }

    pub fn contains(&self, point: DVec2) -> bool {
        self.crossings(point.y).filter(|&x| point.x < x).count() % 2 == 1
    }

    /// Where its edges cross a level line.
    fn crossings(&self, y: f64) -> impl Iterator<Item = f64> {
        let crossing = self.edges().filter(move |edge| (edge.from.y > y) != (edge.to.y > y));
        crossing.map(move |Segment { from, to }| from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x))
    }

    /// The stretches of a level line that lie in it, from the left.
    pub fn runs(&self, y: f64) -> Vec<[f64; 2]> {
        let mut ends: Vec<f64> = self.crossings(y).collect();
        ends.sort_by(f64::total_cmp);
        ends.as_chunks().0.to_vec()
    }

    /// A point well inside it, on a wide part near its middle, and how wide that part is.
    pub fn heart(&self) -> (DVec2, f64) {
        let bounds = self.bounds();
        let runs = [0.5f64, 0.4, 0.6, 0.3, 0.7, 0.15, 0.85].into_iter().flat_map(|share| {
            let y = bounds.min.y + bounds.size().y * share;
            self.runs(y).into_iter().map(move |[left, right]| {
                (
                    (1.0 - (share - 0.5).abs()) * (right - left),
                    (DVec2::new(left.midpoint(right), y), right - left),
                )
            })
        });
        runs.max_by(|a, b| a.0.total_cmp(&b.0)).map_or((bounds.centre(), 0.0), |(_, best)| best)
    }

    /// The parts of a segment that lie in it, or along its edge.
    pub fn clip(&self, segment: Segment) -> Vec<Segment> {
        const ON_EDGE: f64 = 1e-5;
        let Some(near) = self.bounds().grown(1.0).clip(segment) else { return Vec::new() };
        let (way, mut cuts) = (near.to - near.from, vec![0.0, 1.0]);
        for edge in self.edges() {
            let [a, b] = [edge.from, edge.to].map(|end| way.perp_dot(end - near.from));
            let crossing = (a * b <= 0.0 && a != b).then(|| edge.from.lerp(edge.to, a / (a - b)));
            cuts.extend(crossing.map(|at| (way.dot(at - near.from) / way.length_squared()).clamp(0.0, 1.0)));
        }
        cuts.sort_by(f64::total_cmp);
        let at = |share: f64| crate::tidy(near.from.lerp(near.to, share));
        let is_inside = |part: &Segment| {
            part.length() > ON_EDGE
                && (self.contains(part.middle())
                    || self.edges().any(|edge| edge.distance(part.middle()) < ON_EDGE / 2.0))
        };
        let mut parts: Vec<Segment> = cuts
            .windows(2)
            .map(|ends| Segment { from: at(ends[0]), to: at(ends[1]) })
            .filter(is_inside)
            .collect();
        parts.dedup_by(|next, kept| {
            let joins = next.from.distance(kept.to) <= ON_EDGE;
            kept.to = if joins { next.to } else { kept.to };
            joins
        });
        parts
    }

    pub fn is_rect(&self) -> bool {
        let upright = |edge: Segment| edge.from.cmpeq(edge.to).any();
        matches!(&self.0[..], [ring] if self.bounds().corners().iter().all(|c| ring.contains(c)) && ring.len() == 4)
            && self.edges().all(upright)
    }

    /// The ground as triangles, three points each.
    pub fn triangles(&self) -> Result<Vec<DVec2>, Fault> {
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
