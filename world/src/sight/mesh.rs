//! A cell's constrained triangulation, laid out for walking.
//!
//! Edges are directed, and `edge ^ 1` is the reverse of `edge`. An edge from `p` to `q` is crossed by
//! an eye that has `p` before `q`: their cross product is positive. Its record says what lies beyond.

use glam::{DVec2, I64Vec2, IVec2};
use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::noding::Pieces;
use crate::{Blocks, Stops};

/// The `side` of an edge that has a triangle beyond it.
pub(super) const INSIDE: u8 = 4;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// The far corner of the triangle beyond.
    pub(super) apex: IVec2,
    /// The edges from `p` to the apex, and from the apex to `q`.
    pub(super) onward: [u32; 2],
    /// By sense.
    pub(super) stops: [Stops; 2],
    /// The side of the cell that it leaves by.
    pub(super) side: u8,
}

/// An edge with its ends.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub(super) edge: u32,
    pub(super) p: DVec2,
    pub(super) q: DVec2,
}

#[derive(Clone)]
pub(super) struct Mesh {
    pub(super) edges: Vec<Edge>,
    /// For each side, the edges that lead in, in the order that an eye outside has them.
    pub(super) ways_in: [Vec<Gate>; 4],
    /// Each edge that a barrier lies along in the same direction, and that barrier.
    walled: Vec<(u32, u32)>,
    /// A grid of gates from which to start looking for a point.
    hints: Vec<Gate>,
    hints_across: usize,
    hint_side: f64,
}

/// Whether `a` comes before `b`, seen from the origin. Rounding can make this a tie, but never wrong.
#[inline]
pub(super) fn is_before(a: DVec2, b: DVec2) -> bool {
    a.x * b.y > a.y * b.x
}

impl Mesh {
    pub(super) fn new(Pieces { points, pieces }: &Pieces, size: I64Vec2) -> Option<Self> {
        let vertices = points.iter().map(|point| Point2::new(point.x as f64, point.y as f64)).collect();
        let mut cdt =
            ConstrainedDelaunayTriangulation::<Point2<f64>>::bulk_load_cdt(vertices, Vec::new()).ok()?;
        let mut walled = Vec::with_capacity(pieces.len());
        for &([from, to], barrier) in pieces {
            let along = cdt
                .try_add_constraint(FixedVertexHandle::from_index(from), FixedVertexHandle::from_index(to));
            debug_assert!(!along.is_empty(), "snap rounding left a crossing");
            walled.extend(along.iter().map(|edge| (edge.index() as u32, barrier as u32)));
        }
        let at = |point: Point2<f64>| DVec2::new(point.x, point.y);
        let number = |edge: FixedDirectedEdgeHandle| edge.index() as u32;
        let mut ways_in: [Vec<Gate>; 4] = Default::default();
        let mut edges = Vec::with_capacity(cdt.num_directed_edges());
        for edge in cdt.directed_edges() {
            let (back, [p, q]) = (edge.rev(), edge.positions().map(at));
            let borders =
                [p.y + q.y == 0.0, p.x + q.x == 2.0 * size.x as f64, p.y + q.y == 2.0 * size.y as f64];
            let side = borders.iter().position(|&is_on| is_on).unwrap_or(3);
            if back.face().is_outer() {
                ways_in[side].push(Gate { edge: number(back.fix()), p: q, q: p });
            }
            edges.push(Edge {
                apex: at(back.next().to().position()).as_ivec2(),
                onward: [number(back.next().fix()), number(back.prev().fix())],
                stops: [Stops::Never; 2],
                side: if back.face().is_outer() { side as u8 } else { INSIDE },
            });
        }
        for gates in &mut ways_in {
            let direction = (gates.first()?.q - gates.first()?.p).normalize();
            gates.sort_by(|a, b| a.p.dot(direction).total_cmp(&b.p.dot(direction)));
        }
        let hints_across = points.len().isqrt();
        let (hint_side, mut gate) = (size.max_element() as f64 / hints_across as f64, ways_in[0][0]);
        let mut mesh = Self { edges, ways_in, walled, hints: Vec::new(), hints_across, hint_side };
        for index in 0..hints_across * hints_across {
            let (column, row) = (index % hints_across, index / hints_across);
            if column == 0 && row > 0 {
                gate = mesh.hints[index - hints_across];
            }
            gate = mesh.walk(gate, ((DVec2::new(column as f64, row as f64) + 0.5) * hint_side).round());
            mesh.hints.push(gate);
        }
        Some(mesh)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.edges[..]) + size_of_val(&self.hints[..]) + size_of_val(&self.walled[..]) + 1024
    }

    /// Sets what each edge stops from what its barriers do. Barriers that overlap count as one.
    pub(super) fn flag(&mut self, blocks: impl Fn(usize) -> Blocks) {
        for &(edge, _) in &self.walled {
            for way in [edge, edge ^ 1] {
                self.edges[way as usize].stops = [Stops::Never; 2];
            }
        }
        for &(edge, barrier) in &self.walled {
            let Blocks { sight, light, one_way, .. } = blocks(barrier as usize);
            for way in [edge, edge ^ 1].into_iter().take(if one_way { 1 } else { 2 }) {
                let stops = &mut self.edges[way as usize].stops;
                *stops = [stops[0].max(sight), stops[1].max(light)];
            }
        }
    }

    /// The two other ways out of the triangle beyond a gate.
    pub(super) fn onward(&self, Gate { edge, p, q }: Gate) -> [Gate; 2] {
        let Edge { apex, onward, .. } = self.edges[edge as usize];
        [Gate { edge: onward[0], p, q: apex.as_dvec2() }, Gate { edge: onward[1], p: apex.as_dvec2(), q }]
    }

    /// The three ways out of a triangle that holds `point`, which must lie in the cell.
    pub(super) fn around(&self, point: DVec2) -> [Gate; 3] {
        let [column, row] =
            (point / self.hint_side).to_array().map(|n| (n as usize).min(self.hints_across - 1));
        self.ways_out(self.walk(self.hints[row * self.hints_across + column], point))
    }

    fn ways_out(&self, way_in: Gate) -> [Gate; 3] {
        let [first, second] = self.onward(way_in);
        [first, second, Gate { edge: way_in.edge ^ 1, p: way_in.q, q: way_in.p }]
    }

    /// A way into a triangle that holds `point`.
    fn walk(&self, mut way_in: Gate, point: DVec2) -> Gate {
        // Always trying the same way first can circle for ever among constrained triangles.
        let mut random: u32 = 1;
        loop {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let mut ways = self.ways_out(way_in);
            ways.swap(0, (random >> 31) as usize);
            let leads_on = |way: &Gate| {
                is_before(way.q - point, way.p - point) && self.edges[way.edge as usize].side == INSIDE
            };
            match ways.into_iter().find(leads_on) {
                Some(way) => way_in = way,
                None => return way_in,
            }
        }
    }
}
