//! The walls, doors and lights that follow from painted cells.

use glam::{DVec2, IVec2};

use super::field::Field;
use super::{Cells, Grid, Prop};
use crate::{
    Area, Bitmap, Blocks, Chunk, Door, DoorKind, DoorState, Fixture, Kind, Light, LocalId, Segment, Wall,
    lattice, tidy,
};

/// Sight ends this far inside the rock, in squares, so that players see the face of a wall.
const INSET: f64 = 0.2;
const DOTS_PER_SQUARE: i32 = 5;
/// In squares. No prop shines further.
pub(crate) const FURTHEST_LIGHT: f64 = 6.0;

impl Cells {
    /// The squares that are not rock. They must have been checked.
    pub fn floor_squares(&self) -> Bitmap {
        Grid::new(self).floor_squares()
    }

    /// A chunk of these cells, with no art, tags or exits yet. They must have been checked.
    pub fn furnish(self, name: &str) -> Chunk {
        let grid = Grid::new(&self);
        let (mut chunk, mut ids) = (Chunk::new(name, grid.held.rect()), (0..).map(LocalId));
        for fixture in grid.furnish(grid.held) {
            match fixture {
                Fixture::Wall(wall) => chunk.walls.push(wall),
                Fixture::Door(door) => chunk.doors.push(door),
                Fixture::Light(light) => chunk.lights.push(light),
            }
        }
        chunk.walls.iter_mut().zip(&mut ids).for_each(|(wall, id)| wall.id = id);
        chunk.doors.iter_mut().zip(&mut ids).for_each(|(door, id)| door.id = id);
        chunk.lights.iter_mut().zip(&mut ids).for_each(|(light, id)| light.id = id);
        Chunk { cells: Some(self), ..chunk }
    }
}

impl Grid {
    fn floor_squares(&self) -> Bitmap {
        Bitmap::from_fn(self.held.size(), |square| !self.is_solid(self.held.min + square))
    }

    /// What follows from the squares of a part of it. None has an id.
    pub(crate) fn furnish(&self, part: Area) -> Vec<Fixture> {
        let wall = |line: Segment, blocks: Blocks| {
            Fixture::Wall(Wall {
                id: LocalId(0),
                from: tidy(line.from),
                to: tidy(line.to),
                copy: false,
                blocks,
            })
        };
        let mut fixtures: Vec<Fixture> =
            rock(self, part).into_iter().map(|line| wall(line, Blocks::WALL)).collect();
        let open = std::cell::LazyCell::new(|| open_to_the_border(self.floor_squares()));
        for (square, prop) in
            part.squares().flat_map(|square| self.at(square).props().map(move |prop| (square, prop)))
        {
            let centre = square.as_dvec2() + 0.5;
            fixtures.extend(door(self, square, prop, |at| open.get(at - self.held.min)).map(Fixture::Door));
            fixtures.extend(prop.light().map(|(bright, dim, colour)| {
                Fixture::Light(Light { colour, ..Light::new(centre, bright, dim) })
            }));
            if let Some(radius) = prop.girth() {
                // Uneven sides keep its corners off the lines between squares' centres.
                let corners = [(1.0, 0.42), (0.42, 1.0), (-0.42, 1.0), (-1.0, 0.42)].map(DVec2::from);
                let sides =
                    crate::Outline(vec![corners.into_iter().chain(corners.map(|corner| -corner)).collect()]);
                fixtures.extend(
                    sides
                        .edges()
                        .map(|side| wall(side.map(|corner| centre + corner * radius), Blocks::TERRAIN)),
                );
            }
        }
        fixtures
    }
}

fn is_hollow(grid: &Grid, square: IVec2) -> bool {
    !grid.at(square).is_filled()
}

/// The lines round the floor of a part.
fn rock(grid: &Grid, part: Area) -> Vec<Segment> {
    let near = part.grown(1).overlap(grid.held).unwrap_or(part);
    if near.grown(1).squares().all(|square| is_hollow(grid, square) == is_hollow(grid, near.min)) {
        return Vec::new();
    }
    let mut floor = Bitmap::from_fn(near.size() * DOTS_PER_SQUARE, |_| true);
    for square in near.squares().filter(|&square| !is_hollow(grid, square)) {
        // Rock of any kind counts, or a gap would open where two kinds meet.
        let field =
            Field::new(grid, square, grid.at(square).terrain().terrain().unwrap_or_default(), |near| {
                !is_hollow(grid, near)
            });
        for dot in lattice(IVec2::ZERO, IVec2::splat(DOTS_PER_SQUARE)) {
            let within = (dot.as_vec2() + 0.5) / DOTS_PER_SQUARE as f32;
            if field.is_all(true) || f64::from(field.distance(within)) < -INSET {
                floor.set((square - near.min) * DOTS_PER_SQUARE + dot, false);
            }
        }
    }
    let lines = floor.outlines_within(
        Area::new((part.min - near.min) * DOTS_PER_SQUARE, part.size() * DOTS_PER_SQUARE),
        0.8,
    );
    lines
        .into_iter()
        .map(|line| line.map(|end| end / f64::from(DOTS_PER_SQUARE) + near.min.as_dvec2()))
        .collect()
}

/// The squares that can be reached from outside without a secret door.
fn open_to_the_border(mut open: Bitmap) -> Bitmap {
    let size = open.size();
    let shut_in = open.parts(false).into_iter().filter(|part| part.min.min_element() > 0);
    for part in shut_in.filter(|part| part.end.cmplt(size).all()) {
        part.dots().for_each(|square| open.set(square, false));
    }
    open
}

/// The way that one walks through a doorway.
pub(super) fn way_through(grid: &Grid, square: IVec2) -> IVec2 {
    let is_jamb =
        |step: IVec2| grid.is_solid(square + step) || grid.at(square + step).door() == grid.at(square).door();
    if is_jamb(IVec2::X) && is_jamb(IVec2::NEG_X) { IVec2::Y } else { IVec2::X }
}

fn door(grid: &Grid, square: IVec2, prop: Prop, is_open: impl Fn(IVec2) -> bool) -> Option<Door> {
    let (kind, state) = match prop {
        Prop::Door => (DoorKind::Door, DoorState::Closed),
        Prop::LockedDoor => (DoorKind::Door, DoorState::Locked),
        Prop::SecretDoor => (DoorKind::Secret, DoorState::Closed),
        _ => return None,
    };
    let (through, mut middle) = (way_through(grid, square), square.as_dvec2() + 0.5);
    if kind == DoorKind::Secret {
        // It lies flush with the wall on the side that people come from. A group does not say which that is, so
        // there it is the side with more floor.
        let room = |way: IVec2| {
            Area::of(square + 2 * way).grown(1).squares().filter(|&at| !grid.is_solid(at)).count()
        };
        let [ahead, behind] = [through, -through].map(|way| (!grid.is_solid(square + way), room(way)));
        let is_ahead = if grid.floor == Kind::NONE { ahead >= behind } else { is_open(square + through) };
        let toward = if is_ahead { through } else { -through };
        middle += toward.as_dvec2() * (0.5 - INSET);
    }
    let [from, to] = [through.perp(), -through.perp()].map(|side| {
        let jamb = grid.at(square + side).terrain().terrain().unwrap_or_default();
        let depth = match jamb {
            _ if !jamb.is_solid() => 0.0,
            _ if jamb.is_rough() => 0.7,
            _ => INSET,
        };
        tidy(middle + side.as_dvec2() * (0.5 + depth))
    });
    Some(Door { kind, state, drawn: true, buried: true, ..Door::new(from, to) })
}
