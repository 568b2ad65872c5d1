//! Cuts a scene into chunks. Plain rectangles on grid lines are made here, one at a time.

use farscroll_world::{
    ArtId, Blocks, Chunk, ChunkId, Door, DoorKind, Exit, Extra, Ground, Light, LocalId, Rect, Segment, Wall,
    limits, tidy,
};
use glam::{DVec2, IVec2, dvec2, ivec2};
use rustc_hash::FxHashMap;

use crate::error::refuse;
use crate::exits::open_stretches;
use crate::{Cause, Cutting, Edit, Options, Scene, rooms};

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
    extras: Vec<Extra>,
    /// The pieces of walls and windows here, which close exits.
    barriers: Vec<Segment>,
}

struct Cut {
    map: Rect,
    side: f64,
    cells: IVec2,
    contents: FxHashMap<IVec2, Contents>,
}

/// What the chunks of one map have in common.
pub(crate) struct Family<'a> {
    pub(crate) art: ArtId,
    pub(crate) first_id: ChunkId,
    /// Comes before the name of the cell.
    pub(crate) name: Option<&'a str>,
    pub(crate) tags: &'a [String],
}

/// Each with where its origin lies on its map.
pub(crate) type Chunks<'a> = Box<dyn ExactSizeIterator<Item = (Chunk, DVec2)> + 'a>;

/// The scene is already cropped to `map`, which will lie at `at`. Edits that take effect are dropped from `idle`.
pub(crate) fn cut<'a>(
    scene: Scene,
    map: Rect,
    at: DVec2,
    options: &Options,
    family: Family<'a>,
    idle: &mut Vec<usize>,
) -> Result<Chunks<'a>, Cause> {
    if matches!(options.cutting, Cutting::Rooms(_))
        || !options.edits.is_empty() && options.cutting != Cutting::File
    {
        let edits: Vec<Edit> = options.edits.iter().map(|edit| edit.moved(|point| point - at)).collect();
        let rooms = rooms::cut(&scene, map, options.cutting, &edits, &family)?;
        idle.retain(|edit| rooms.idle.contains(edit));
        return Ok(Box::new(rooms.chunks.into_iter()));
    }
    let cut = Cut::new(scene, map, options.cutting)?;
    Ok(Box::new((0..cut.count()).map(move |number| cut.chunk(number, &family))))
}

impl Cut {
    fn new(scene: Scene, map: Rect, cutting: Cutting) -> Result<Self, Cause> {
        let map = Rect { min: tidy(map.min), max: tidy(map.max) };
        let side = match cutting {
            Cutting::Grid(side) | Cutting::Rooms(side) => f64::from(side.max(1)),
            Cutting::File => map.max.max_element().ceil(),
        };
        let cells = (map.max / side).ceil();
        if cells.element_product() > limits::CHUNKS as f64 {
            let (count, most) = (cells.element_product(), limits::CHUNKS);
            refuse!("it would make {count} chunks, and the limit is {most}; give a larger --size or --grid");
        }
        let mut cut = Self { map, side, cells: cells.as_ivec2(), contents: FxHashMap::default() };
        let mut ids = (0..).map(LocalId);
        let mut pieces = 0;
        for ((wall, blocks), id) in scene.all_walls().zip(&mut ids) {
            pieces += cut.add_wall(wall.map(tidy), blocks, id);
            if pieces > MOST_WALL_PIECES {
                refuse!("its walls make over {MOST_WALL_PIECES} pieces when cut; give a larger --size");
            }
        }
        for (door, id) in scene.doors.into_iter().zip(&mut ids) {
            cut.add_door(Door { id, from: tidy(door.from), to: tidy(door.to), ..door });
        }
        for (light, id) in scene.lights.into_iter().zip(&mut ids) {
            cut.at(light.at).lights.push(Light { id, ..light });
        }
        scene.extras.into_iter().for_each(|extra| cut.at(extra.at).extras.push(extra));
        Ok(cut)
    }

    fn add_wall(&mut self, wall: Segment, blocks: Blocks, id: LocalId) -> usize {
        let pieces = self.pieces(wall);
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
                blocks,
            });
            contents.barriers.extend(blocks.movement.then_some(piece));
        }
        pieces.len()
    }

    fn add_door(&mut self, door: Door) {
        let on_map = self.map.clip(door.segment()).unwrap_or(door.segment());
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

    fn count(&self) -> u32 {
        self.cells.element_product() as u32
    }

    /// The chunk of the given number, counted row by row, and where its origin lies on the map.
    fn chunk(&self, number: u32, family: &Family) -> (Chunk, DVec2) {
        let cell = ivec2(number as i32 % self.cells.x, number as i32 / self.cells.x);
        let (at, area) = (self.corner(cell), self.area(cell, cell));
        let name = match family.name {
            Some(name) if self.count() == 1 => name.to_owned(),
            Some(name) => format!("{name} {}", cell_name(cell)),
            None => cell_name(cell),
        };
        let mut chunk = Chunk::new(name, area);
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
            chunk.exits.extend(open.iter().map(|gap| Exit { from: gap.from, to: gap.to, leads_to }));
        }
        if let Some(Contents { walls, doors, lights, extras, .. }) = self.contents.get(&cell) {
            (chunk.walls, chunk.doors, chunk.lights, chunk.extras) =
                (walls.clone(), doors.clone(), lights.clone(), extras.clone());
        }
        shift_contents(&mut chunk, at);
        chunk.tags = family.tags.to_vec();
        settle_tags(&mut chunk);
        (chunk, at)
    }
}

/// Takes a chunk from its map's coordinates to its own, whose origin lies at `at`.
pub(crate) fn shift_contents(chunk: &mut Chunk, at: DVec2) {
    let points = (chunk.outline.0.iter_mut().flatten())
        .chain(chunk.exits.iter_mut().flat_map(|exit| [&mut exit.from, &mut exit.to]))
        .chain(chunk.walls.iter_mut().flat_map(|wall| [&mut wall.from, &mut wall.to]))
        .chain(chunk.doors.iter_mut().flat_map(|door| [&mut door.from, &mut door.to]))
        .chain(chunk.lights.iter_mut().map(|light| &mut light.at))
        .chain(chunk.extras.iter_mut().map(|extra| &mut extra.at));
    points.for_each(|point| *point = tidy(*point - at));
    chunk
        .lights
        .iter_mut()
        .for_each(|light| (light.bright, light.dim) = tidy(dvec2(light.bright, light.dim)).into());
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
pub(crate) fn cell_name(cell: IVec2) -> String {
    let mut name = (cell.y + 1).to_string();
    let mut column = cell.x + 1;
    while column > 0 {
        name.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
        column = (column - 1) / 26;
    }
    name
}
