//! The walls, doors and lights that follow from painted cells.

use glam::{DVec2, IVec2};

use super::field::Field;
use super::{Cells, Grid, Prop, Terrain};
use crate::{
    Bitmap, Blocks, Chunk, Door, DoorKind, DoorState, Light, LocalId, Rect, Segment, Wall, lattice, tidy,
};

/// Sight ends this far inside the rock, in squares, so that players see the face of a wall.
const INSET: f64 = 0.2;
const DOTS_PER_SQUARE: i32 = 5;

impl Cells {
    /// The squares that are not rock. They must have been checked.
    pub fn floor_squares(&self) -> Bitmap {
        let grid = Grid::new(self);
        Bitmap::from_fn(grid.size, |square| !grid.is_solid(square))
    }

    /// A chunk of these cells, with no art, tags or exits yet. They must have been checked.
    pub fn furnish(self, name: &str) -> Chunk {
        let grid = Grid::new(&self);
        let mut chunk = Chunk::new(name, Rect::new(DVec2::ZERO, grid.size.as_dvec2()));
        let rock = floor(&grid).outlines(0.8).into_iter();
        let mut walls: Vec<(Segment, Blocks)> =
            rock.map(|wall| (wall.map(|end| end / f64::from(DOTS_PER_SQUARE)), Blocks::WALL)).collect();
        let open = open_to_the_border(self.floor_squares());
        for square in lattice(IVec2::ZERO, grid.size) {
            let (Some(prop), centre) = (grid.at(square).prop, square.as_dvec2() + 0.5) else { continue };
            chunk.doors.extend(door(&grid, square, prop, &open));
            chunk.lights.extend(
                prop.light().map(|(bright, dim, colour)| Light { colour, ..Light::new(centre, bright, dim) }),
            );
            if let Some(radius) = prop.girth() {
                // Uneven sides keep its corners off the lines between squares' centres.
                let corners = [(1.0, 0.42), (0.42, 1.0), (-0.42, 1.0), (-1.0, 0.42)].map(DVec2::from);
                let ring: Vec<DVec2> = corners.into_iter().chain(corners.map(|corner| -corner)).collect();
                let sides = crate::Outline(vec![ring]);
                let placed = sides.edges().map(|side| side.map(|corner| centre + corner * radius));
                walls.extend(placed.map(|side| (side, Blocks::TERRAIN)));
            }
        }
        let mut ids = (0..).map(LocalId);
        chunk.walls = (walls.into_iter().zip(&mut ids))
            .map(|((wall, blocks), id)| Wall {
                id,
                from: tidy(wall.from),
                to: tidy(wall.to),
                copy: false,
                blocks,
            })
            .collect();
        chunk.doors.iter_mut().zip(&mut ids).for_each(|(door, id)| door.id = id);
        chunk.lights.iter_mut().zip(&mut ids).for_each(|(light, id)| light.id = id);
        Chunk { cells: Some(self), ..chunk }
    }
}

/// A secret door is painted as rock, but its square is hollow.
fn is_hollow(grid: &Grid, square: IVec2) -> bool {
    !grid.is_solid(square) || grid.at(square).prop == Some(Prop::SecretDoor)
}

fn floor(grid: &Grid) -> Bitmap {
    let mut floor = Bitmap::from_fn(grid.size * DOTS_PER_SQUARE, |_| true);
    for square in lattice(IVec2::ZERO, grid.size).filter(|&square| !is_hollow(grid, square)) {
        // Rock of any kind counts, or a gap would open where two kinds meet.
        let kind: Terrain = grid.at(square).terrain;
        let field = Field::new(grid, square, kind, |near| !is_hollow(grid, near));
        for dot in lattice(IVec2::ZERO, IVec2::splat(DOTS_PER_SQUARE)) {
            let within = (dot.as_vec2() + 0.5) / DOTS_PER_SQUARE as f32;
            if field.is_all(true) || f64::from(field.distance(within)) < -INSET {
                floor.set(square * DOTS_PER_SQUARE + dot, false);
            }
        }
    }
    floor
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
        |step: IVec2| grid.is_solid(square + step) || grid.at(square + step).prop == grid.at(square).prop;
    if is_jamb(IVec2::X) && is_jamb(IVec2::NEG_X) { IVec2::Y } else { IVec2::X }
}

fn door(grid: &Grid, square: IVec2, prop: Prop, open: &Bitmap) -> Option<Door> {
    let (kind, state) = match prop {
        Prop::Door => (DoorKind::Door, DoorState::Closed),
        Prop::LockedDoor => (DoorKind::Door, DoorState::Locked),
        Prop::SecretDoor => (DoorKind::Secret, DoorState::Closed),
        _ => return None,
    };
    let (through, mut middle) = (way_through(grid, square), square.as_dvec2() + 0.5);
    if kind == DoorKind::Secret {
        // It lies flush with the wall on the side that people come from.
        let toward = if open.get(square + through) { through } else { -through };
        middle += toward.as_dvec2() * (0.5 - INSET);
    }
    let [from, to] = [through.perp(), -through.perp()].map(|side| {
        let jamb = grid.at(square + side).terrain;
        let depth = match jamb {
            _ if !jamb.is_solid() => 0.0,
            _ if jamb.is_rough() => 0.7,
            _ => INSET,
        };
        tidy(middle + side.as_dvec2() * (0.5 + depth))
    });
    Some(Door { kind, state, drawn: true, ..Door::new(from, to) })
}
