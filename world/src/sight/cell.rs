//! One fixed square of the world, with its walls made ready.

use glam::{DVec2, I64Vec2};
use rstar::RTree;

use super::mesh::Mesh;
use super::noding::{self, MOST_POINTS};
use crate::fixtures::{Entry, Fixtures, Kind, entry};
use crate::geometry::STEPS;
use crate::{Blocks, Error, FixtureId, Rect, Segment, Stops};

/// In squares.
const SIDE: f64 = 32.0;
/// Walls and tokens keep to the grid's lines and centres, so cells' borders keep away from them.
const SHIFT: f64 = -0.390_625;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct CellKey(i64, i64);

pub(super) fn steps(point: DVec2) -> I64Vec2 {
    (point * STEPS).round().as_i64vec2()
}

impl CellKey {
    pub(super) fn at(point: DVec2) -> Self {
        let cell = ((point - SHIFT) / SIDE).floor().as_i64vec2();
        Self(cell.x, cell.y)
    }

    pub(super) fn within(area: Rect) -> impl Iterator<Item = Self> {
        let (first, last) = (Self::at(area.min), Self::at(area.max));
        (first.1..=last.1).flat_map(move |y| (first.0..=last.0).map(move |x| Self(x, y)))
    }

    /// Sides are numbered as [`Rect::corners`] goes: top, right, bottom, left.
    pub(super) fn beyond(self, side: usize) -> Self {
        let (x, y) = [(0, -1), (1, 0), (0, 1), (-1, 0)][side];
        Self(self.0 + x, self.1 + y)
    }

    pub(super) fn area(self) -> Rect {
        Rect::new(I64Vec2::new(self.0, self.1).as_dvec2() * SIDE + SHIFT, DVec2::splat(SIDE))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Barrier {
    /// `None` for the map's edge.
    pub(super) id: Option<FixtureId>,
    /// Whole, not cut to the cell.
    pub(super) segment: Segment,
    pub(super) blocks: Blocks,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub(super) key: CellKey,
    pub(super) area: Rect,
    /// Of the mesh's coordinates, in steps.
    pub(super) origin: I64Vec2,
    pub(super) mesh: Mesh,
    barriers: Vec<Barrier>,
    by_place: RTree<Entry<usize>>,
}

impl Cell {
    pub(super) fn build(key: CellKey, fixtures: &mut Fixtures) -> Result<Self, Error> {
        let area = key.area();
        let placed = fixtures.within(area, Kind::WallsAndDoors)?.into_iter().filter_map(|(id, fixture)| {
            fixture.barrier().map(|(segment, blocks)| Barrier { id: Some(id), segment, blocks })
        });
        // Ground that has not been told hides what is behind it, but may well be open.
        let blocks = Blocks { light: Stops::Never, movement: fixtures.land.told().is_none(), ..Blocks::WALL };
        let edge =
            fixtures.edge_within(area)?.into_iter().map(|segment| Barrier { id: None, segment, blocks });
        let origin = steps(area.min);
        let inside = |barrier: Barrier| {
            let part = area.clip(barrier.segment)?;
            // One that lies along a border belongs to one cell, or terrain would count twice.
            let is_next_cells = part.bounds().min.cmpeq(area.max).any();
            (!is_next_cells).then(|| (barrier, [part.from, part.to].map(|end| steps(end) - origin)))
        };
        let (barriers, parts): (Vec<Barrier>, Vec<[I64Vec2; 2]>) =
            placed.chain(edge).filter_map(inside).unzip();
        let size = steps(area.max) - origin;
        let mut mesh =
            noding::split(&parts, size).and_then(|pieces| Mesh::new(&pieces, size)).ok_or_else(|| {
                let DVec2 { x, y } = area.centre().round();
                fixtures.refuse(format!(
                "its walls meet at over {MOST_POINTS} points in the {SIDE} by {SIDE} squares round {x},{y}"
            ))
            })?;
        mesh.flag(|index| barriers[index].blocks);
        let entries =
            barriers.iter().enumerate().map(|(index, barrier)| entry(barrier.segment.bounds(), index));
        Ok(Self { key, area, origin, mesh, by_place: RTree::bulk_load(entries.collect()), barriers })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.mesh.bytes() + self.barriers.len() * 2 * size_of::<Barrier>()
    }

    pub(super) fn barriers_within(&self, area: Rect) -> impl Iterator<Item = Barrier> {
        self.by_place.locate_in_envelope_intersecting(area.envelope()).map(|entry| self.barriers[entry.data])
    }

    /// Changes what a barrier stops, and not where it stands.
    pub(super) fn swing(&mut self, id: FixtureId, segment: Segment, blocks: Blocks) {
        let same =
            self.barriers.iter_mut().filter(|barrier| barrier.id == Some(id) && barrier.segment == segment);
        same.for_each(|barrier| barrier.blocks = blocks);
        self.mesh.flag(|index| self.barriers[index].blocks);
    }
}
