//! Cuts a scene into rectangular chunks on grid lines.

use farscroll_world::{
    ArtId, Chunk, ChunkId, Door, DoorKind, Exit, Ground, Light, LocalId, Rect, Segment, Wall, limits, tidy,
};
use glam::{DVec2, IVec2, dvec2, ivec2};
use rustc_hash::FxHashMap;

use crate::error::refuse;
use crate::exits::open_stretches;
use crate::{Cause, Cutting, Scene};

/// In the order of [`Rect::corners`]: the step to the cell beyond each side.
const BEYOND: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];
/// Cutting multiplies walls; this bounds what a file of long ones can make of itself.
const MOST_WALL_PIECES: usize = 20_000_000;

/// What lies in one cell, in the map's coordinates.
#[derive(Default)]
struct Contents {
    walls: Vec<Wall>,
    doors: Vec<Door>,
    lights: Vec<Light>,
    /// The pieces of walls and windows here, which close exits.
    barriers: Vec<Segment>,
}

/// What did not reach the map, as happens when an export is cropped.
#[derive(Default, PartialEq)]
pub(crate) struct LeftOut {
    pub(crate) walls: usize,
    pub(crate) doors: usize,
    pub(crate) lights: usize,
}

pub(crate) struct Cut {
    map: Rect,
    side: f64,
    cells: IVec2,
    contents: FxHashMap<IVec2, Contents>,
    pub(crate) left_out: LeftOut,
}

/// What the chunks of one map have in common.
pub(crate) struct Family<'a> {
    pub(crate) art: ArtId,
    pub(crate) first_id: ChunkId,
    /// Comes before the name of the cell.
    pub(crate) name: Option<&'a str>,
    pub(crate) tags: &'a [String],
}

impl Cut {
    pub(crate) fn new(scene: Scene, map: Rect, cutting: Cutting) -> Result<Self, Cause> {
        let map = Rect { min: tidy(map.min), max: tidy(map.max) };
        let side = match cutting {
            Cutting::Grid(side) => f64::from(side.max(1)),
            Cutting::File => map.max.max_element().ceil(),
        };
        let cells = (map.max / side).ceil();
        if cells.element_product() > limits::CHUNKS as f64 {
            let (count, most) = (cells.element_product(), limits::CHUNKS);
            refuse!("it would make {count} chunks, and the limit is {most}; give a larger --size or --grid");
        }
        let mut cut = Self {
            map,
            side,
            cells: cells.as_ivec2(),
            contents: FxHashMap::default(),
            left_out: LeftOut::default(),
        };
        let mut ids = (0..).map(LocalId);
        let mut pieces = 0;
        for (wall, id) in scene.walls.into_iter().zip(&mut ids) {
            pieces += cut.add_wall(wall.map(tidy), id);
            if pieces > MOST_WALL_PIECES {
                refuse!("its walls make over {MOST_WALL_PIECES} pieces when cut; give a larger --size");
            }
        }
        for (door, id) in scene.doors.into_iter().zip(&mut ids) {
            cut.add_door(Door { id, from: tidy(door.from), to: tidy(door.to), ..door });
        }
        for (light, id) in scene.lights.into_iter().zip(&mut ids) {
            if map.nearest(light.at).distance(light.at) <= light.dim {
                cut.at(light.at).lights.push(Light { id, ..light });
            } else {
                cut.left_out.lights += 1;
            }
        }
        Ok(cut)
    }

    fn add_wall(&mut self, wall: Segment, id: LocalId) -> usize {
        let pieces = self.pieces(wall);
        self.left_out.walls += usize::from(pieces.is_empty() && wall.length() > 0.0);
        for &(cell, piece) in &pieces {
            let corner = self.corner(cell);
            let on_cut = |axis: usize| {
                cell[axis] > 0 && piece.from[axis] == corner[axis] && piece.to[axis] == corner[axis]
            };
            let contents = self.contents.entry(cell).or_default();
            contents.walls.push(Wall {
                id,
                from: piece.from,
                to: piece.to,
                copy: on_cut(0) || on_cut(1),
                blocks: Default::default(),
            });
            contents.barriers.push(piece);
        }
        pieces.len()
    }

    fn add_door(&mut self, door: Door) {
        let Some(on_map) = self.map.clip(door.segment()) else {
            self.left_out.doors += 1;
            return;
        };
        if door.kind == DoorKind::Window {
            for (cell, piece) in self.pieces(on_map) {
                self.contents.entry(cell).or_default().barriers.push(piece);
            }
        }
        self.at(on_map.middle()).doors.push(door);
    }

    /// The contents of the cell that holds a point, or is nearest to it.
    fn at(&mut self, point: DVec2) -> &mut Contents {
        let cell = (point / self.side).floor().as_ivec2().clamp(IVec2::ZERO, self.cells - 1);
        self.contents.entry(cell).or_default()
    }

    fn corner(&self, cell: IVec2) -> DVec2 {
        cell.as_dvec2() * self.side
    }

    /// The part of the map in the cells from `first` to `last`.
    fn area(&self, first: IVec2, last: IVec2) -> Rect {
        Rect { min: self.corner(first).max(self.map.min), max: self.corner(last + 1).min(self.map.max) }
    }

    /// The part of `segment` in each cell. A part along a cut is in two.
    fn pieces(&self, segment: Segment) -> Vec<(IVec2, Segment)> {
        let touched = |part: Segment, axis: usize| {
            let Rect { min, max } = part.bounds();
            // A cell to spare on each side covers parts that lie on a cut.
            let (first, last) = ((min[axis] / self.side) as i32 - 1, (max[axis] / self.side) as i32 + 1);
            first.max(0)..=last.min(self.cells[axis] - 1)
        };
        let mut pieces = Vec::new();
        for y in self.map.clip(segment).into_iter().flat_map(|on_map| touched(on_map, 1)) {
            let in_row = self.area(ivec2(0, y), ivec2(self.cells.x - 1, y)).clip(segment);
            for cell in in_row.into_iter().flat_map(|part| touched(part, 0)).map(|x| ivec2(x, y)) {
                let piece = self.area(cell, cell).clip(segment).map(|piece| piece.map(tidy));
                pieces.extend(piece.filter(|piece| piece.from != piece.to).map(|piece| (cell, piece)));
            }
        }
        pieces
    }

    pub(crate) fn count(&self) -> u32 {
        self.cells.element_product() as u32
    }

    /// The chunk of the given number, counted row by row, and where its origin lies on the map.
    pub(crate) fn chunk(&self, number: u32, family: &Family) -> (Chunk, DVec2) {
        let cell = ivec2(number as i32 % self.cells.x, number as i32 / self.cells.x);
        let (at, area) = (self.corner(cell), self.area(cell, cell));
        let local = |point: DVec2| tidy(point - at);
        let name = match family.name {
            Some(name) if self.count() == 1 => name.to_owned(),
            Some(name) => format!("{name} {}", cell_name(cell)),
            None => cell_name(cell),
        };
        let mut chunk = Chunk::new(name, Rect { min: local(area.min), max: local(area.max) });
        chunk.ground = Some(Ground { art: family.art, at });

        let corners = area.corners();
        for (index, step) in BEYOND.into_iter().enumerate() {
            let beyond = cell + step;
            let is_on_map = beyond.cmpge(IVec2::ZERO).all() && beyond.cmplt(self.cells).all();
            let leads_to =
                is_on_map.then(|| ChunkId(family.first_id.0 + (beyond.y * self.cells.x + beyond.x) as u32));
            chunk.neighbours.extend(leads_to);
            let both_sides = [cell, beyond].into_iter().filter_map(|cell| self.contents.get(&cell));
            let side = Segment { from: corners[index], to: corners[(index + 1) % 4] };
            let open =
                open_stretches(side, both_sides.flat_map(|contents| contents.barriers.iter().copied()));
            chunk.exits.extend(open.iter().map(|gap| Exit {
                from: local(gap.from),
                to: local(gap.to),
                leads_to,
            }));
        }
        if let Some(Contents { walls, doors, lights, .. }) = self.contents.get(&cell) {
            chunk.walls = walls
                .iter()
                .map(|wall| Wall { from: local(wall.from), to: local(wall.to), ..*wall })
                .collect();
            chunk.doors = doors
                .iter()
                .map(|door| Door { from: local(door.from), to: local(door.to), ..*door })
                .collect();
            let radii = |light: &Light| tidy(dvec2(light.bright, light.dim));
            let moved = |light: &Light| Light {
                at: local(light.at),
                bright: radii(light).x,
                dim: radii(light).y,
                ..*light
            };
            chunk.lights = lights.iter().map(moved).collect();
        }
        chunk.tags = family.tags.to_vec();
        settle_tags(&mut chunk);
        (chunk, at)
    }
}

/// Adds the tags for what a chunk holds, and puts them all in order.
pub(crate) fn settle_tags(chunk: &mut Chunk) {
    let has_door = chunk.doors.iter().any(|door| door.kind == DoorKind::Door);
    let automatic = [has_door.then_some("door"), (!chunk.lights.is_empty()).then_some("light")];
    chunk.tags.extend(automatic.into_iter().flatten().map(str::to_owned));
    chunk.tags.sort();
    chunk.tags.dedup();
}

/// As a spreadsheet would name it: A1, B1, and on to AA1.
fn cell_name(cell: IVec2) -> String {
    let mut name = (cell.y + 1).to_string();
    let mut column = cell.x + 1;
    while column > 0 {
        name.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
        column = (column - 1) / 26;
    }
    name
}
