//! Triangular expansion: beams spread from the eye, and split at each corner that they meet.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, i64vec2};

use super::cell::{Cell, CellKey, steps};
use super::mesh::{Gate, INSIDE, is_before};
use super::{Cells, Fan, Sense};
use crate::geometry::STEPS;
use crate::{Error, Rect, Stops};

/// How many cells one view may span. No view of a limited range comes near it.
const MOST_CELLS: usize = 250_000;

/// A wedge of rays about to cross a gate. Points are in steps from the eye.
#[derive(Clone, Copy)]
struct Beam {
    first: DVec2,
    last: DVec2,
    gate: Gate,
    /// Its place in `Expansion::visited`.
    cell: u32,
    has_passed_terrain: bool,
}

struct Expansion<'a> {
    cells: &'a mut Cells,
    eye: I64Vec2,
    /// In steps.
    range: f64,
    in_range: Rect,
    sense: usize,
    /// Each with its origin, from the eye.
    visited: Vec<(Arc<Cell>, DVec2)>,
    places: rustc_hash::FxHashMap<CellKey, u32>,
    /// The next in order is on top.
    waiting: Vec<Beam>,
    points: Vec<DVec2>,
}

pub(super) fn cast(cells: &mut Cells, eye: DVec2, range: f64, sense: Sense) -> Result<Fan, Error> {
    let mut expansion = Expansion {
        cells,
        eye: steps(eye),
        range: range * STEPS,
        in_range: Rect::about(eye, range),
        sense: sense as usize,
        visited: Vec::with_capacity(16),
        places: Default::default(),
        waiting: Vec::with_capacity(12),
        points: Vec::with_capacity(256),
    };
    let mut nudges = 0;
    while !expansion.start(CellKey::at(eye))? {
        // Each nudge goes another way, so no one wall can hold the eye for long.
        nudges += 1;
        expansion.eye += i64vec2(1, 1 + nudges);
    }
    while let Some(beam) = expansion.waiting.pop() {
        expansion.follow(beam)?;
    }
    let mut points = expansion.points;
    points.iter_mut().for_each(|point| *point *= STEPS.recip());
    Ok(Fan::new(eye, range, points))
}

impl Expansion<'_> {
    /// Sends a beam through each edge round the eye. Fails if the eye is on a corner, a wall or a
    /// cell's border.
    fn start(&mut self, key: CellKey) -> Result<bool, Error> {
        let cell = self.cells.get(key)?;
        let (eye, size) = (self.eye - cell.origin, steps(cell.area.max) - cell.origin);
        if let Some(side) = [eye.y < 0, eye.x > size.x, eye.y > size.y, eye.x < 0].iter().position(|&out| out)
        {
            return self.start(key.beyond(side));
        }
        let (eye, mesh) = (eye.as_dvec2(), &cell.mesh);
        self.waiting.clear();
        let mut send = |Gate { edge, p, q }: Gate| {
            let gate = Gate { edge, p: p - eye, q: q - eye };
            self.waiting.push(Beam { first: gate.p, last: gate.q, gate, cell: 0, has_passed_terrain: false });
        };
        for way in mesh.around(eye).into_iter().rev() {
            if is_before(way.p - eye, way.q - eye) {
                send(way);
                continue;
            }
            let [out, back] = [way.edge, way.edge ^ 1].map(|edge| mesh.edges[edge as usize]);
            let is_walled = out.stops[self.sense].max(back.stops[self.sense]) != Stops::Never;
            if is_walled || out.side != INSIDE || way.p == eye || way.q == eye {
                return Ok(false);
            }
            mesh.onward(way).into_iter().rev().for_each(&mut send);
        }
        self.visited.push((cell, -eye));
        Ok(true)
    }

    /// Follows a beam's first ray until it ends or leaves the cell. What splits off waits.
    fn follow(&mut self, mut beam: Beam) -> Result<(), Error> {
        let (cell, origin) = &self.visited[beam.cell as usize];
        let (edges, origin, range) = (&cell.mesh.edges[..], *origin, self.range);
        loop {
            let Gate { edge, p, q } = beam.gate;
            let edge = &edges[edge as usize];
            let stops = edge.stops[self.sense & 1];
            if stops != Stops::Never {
                if stops == Stops::Always || beam.has_passed_terrain {
                    break;
                }
                beam.has_passed_terrain = true;
            }
            if range != f64::INFINITY && is_beyond(p, q, range) {
                break;
            }
            if edge.side != INSIDE {
                let (side, next) = (usize::from(edge.side), cell.key.beyond(edge.side.into()));
                if next.area().touches(self.in_range) {
                    return self.enter(next, (side + 2) % 4, beam);
                }
                break;
            }
            let apex = edge.apex.as_dvec2() + origin;
            let [near, far] =
                [Gate { edge: edge.onward[0], p, q: apex }, Gate { edge: edge.onward[1], p: apex, q }];
            if !is_before(beam.first, apex) {
                beam.gate = far;
                continue;
            }
            if is_before(apex, beam.last) {
                self.waiting.push(Beam { first: apex, gate: far, ..beam });
                beam.last = apex;
            }
            beam.gate = near;
        }
        let Gate { p, q, .. } = beam.gate;
        let across = p.perp_dot(q - p);
        // Rounding must not carry a point of a grazing beam off its wall.
        let hit = |ray: DVec2| (ray * (across / ray.perp_dot(q - p))).max(p.min(q)).min(p.max(q));
        let start = if beam.first == p { p } else { hit(beam.first) };
        if self.points.last() != Some(&start) {
            self.points.push(start);
        }
        self.points.push(if beam.last == q { q } else { hit(beam.last) });
        Ok(())
    }

    /// Shares a beam among the edges on one side of the next cell.
    fn enter(&mut self, key: CellKey, side: usize, beam: Beam) -> Result<(), Error> {
        let place = *self.places.entry(key).or_insert(self.visited.len() as u32);
        if place as usize == self.visited.len() {
            if self.visited.len() == MOST_CELLS {
                return Err(self.cells.fixtures.refuse("the view is too vast to work out whole".to_owned()));
            }
            let cell = self.cells.get(key)?;
            let origin = (cell.origin - self.eye).as_dvec2();
            self.visited.push((cell, origin));
        }
        let (cell, origin) = &self.visited[place as usize];
        let gates = &cell.mesh.ways_in[side];
        let start = gates.partition_point(|gate| !is_before(beam.first, gate.q + origin));
        let end =
            start + gates[start..].iter().take_while(|gate| is_before(gate.p + origin, beam.last)).count();
        for index in (start..end).rev() {
            let gate = Gate { p: gates[index].p + origin, q: gates[index].q + origin, ..gates[index] };
            let first = if index == start { beam.first } else { gate.p };
            let last = if index + 1 == end { beam.last } else { gate.q };
            self.waiting.push(Beam { first, last, gate, cell: place, ..beam });
        }
        Ok(())
    }
}

/// Whether a segment lies wholly past one side of the square that holds the range.
#[inline]
fn is_beyond(p: DVec2, q: DVec2, range: f64) -> bool {
    p.min(q).max(-p.max(q)).max_element() > range
}
