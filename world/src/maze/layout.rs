//! The tiles of one block, and what can be reached among them.

use glam::{IVec2, ivec2};

use super::dice::Dice;
use super::set::{Port, Set, meet, on_lane};
use super::{BLOCK, BlockAt, Maze};
use crate::lattice;

const SIDE: usize = BLOCK as usize;
/// To the cell beyond each side.
pub(super) const STEPS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

pub(super) fn cells() -> impl Iterator<Item = IVec2> + Clone {
    lattice(IVec2::ZERO, IVec2::splat(BLOCK))
}

/// A cell's number in its block, if it is in it.
pub(super) fn index(cell: IVec2) -> Option<usize> {
    (cell.min_element() >= 0 && cell.max_element() < BLOCK).then(|| (cell.y * BLOCK + cell.x) as usize)
}

/// One cell's length of the line between two blocks.
#[derive(Clone, Copy, Default)]
pub(super) struct Crossing {
    /// Where an exit is wanted, if one is.
    pub(super) lane: Option<f64>,
    /// Whether that exit must be there, and connect with the block's other three gates.
    pub(super) is_gate: bool,
    /// Both blocks get the same.
    pub(super) luck: u64,
}

/// What a block has agreed with its neighbours, by side and then by cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Border(pub(super) [[Crossing; SIDE]; 4]);

/// How likely a way is that no route needs.
pub(super) fn looseness(maze: &Maze) -> f64 {
    (f64::from(maze.connected) / 100.0).powi(2)
}

impl Border {
    /// Each side's gate is in one of two places, so there are this many ways for them to lie.
    pub(super) const KINDS: usize = 16;

    /// With gates and no other ways.
    pub(super) fn of_kind(maze: &Maze, kind: usize) -> Self {
        let mut border = Self::default();
        for (side, crossings) in border.0.iter_mut().enumerate() {
            let place = kind >> side & 1;
            crossings[1 + place] =
                Crossing { lane: Some(maze.lanes[side % 2][place]), is_gate: true, luck: 0 };
        }
        border
    }

    pub(super) fn kind(&self) -> usize {
        (0..4).map(|side| usize::from(self.0[side][2].is_gate) << side).sum()
    }

    /// The gates never depend on the seed or the settings, so ground that was made under others
    /// still meets them.
    pub(super) fn of(maze: &Maze, BlockAt(x, y): BlockAt) -> Self {
        let lines = [[x, y, 0], [x + 1, y, 1], [x, y + 1, 0], [x, y, 1]];
        let kind = (0..4).map(|side| Dice::new(maze.gates, &lines[side]).below(2) << side).sum();
        let mut border = Self::of_kind(maze, kind);
        for (side, crossings) in border.0.iter_mut().enumerate() {
            let mut dice = Dice::new(maze.seed, &lines[side]);
            dice.roll();
            for crossing in crossings {
                let (lane, is_open) = (maze.lanes[side % 2][dice.below(2)], dice.share() < looseness(maze));
                (crossing.lane, crossing.luck) = (crossing.lane.or(is_open.then_some(lane)), dice.roll());
            }
        }
        border
    }

    /// What lies beyond one side of a cell, if that is another block.
    pub(super) fn beyond(&self, cell: IVec2, side: usize) -> Option<Crossing> {
        index(cell + STEPS[side]).is_none().then(|| self.0[side][cell[side % 2] as usize])
    }

    /// The cell at one side's gate, and its lane.
    pub(super) fn gate(&self, side: usize) -> (IVec2, f64) {
        let place = 1 + (self.kind() >> side & 1);
        let (along, last) = (place as i32, BLOCK - 1);
        let cell = [ivec2(along, 0), ivec2(last, along), ivec2(along, last), ivec2(0, along)][side];
        (cell, self.0[side][place].lane.unwrap_or_default())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Laid {
    pub(super) shape: usize,
    /// Its first cell.
    pub(super) at: IVec2,
    /// The ports that were closed off to make the labyrinth harder.
    pub(super) shut: u64,
    pub(super) pinned: bool,
    /// The passages that connect with the first gate.
    pub(super) reached: u64,
}

impl Laid {
    pub(super) fn new(shape: usize, at: IVec2) -> Self {
        Self { shape, at, shut: 0, pinned: false, reached: 0 }
    }

    pub(super) fn cells(&self, set: &Set) -> impl Iterator<Item = IVec2> + Clone + use<> {
        lattice(self.at, self.at + set.shapes[self.shape].cells)
    }

    /// Those that are not shut, each in the block's cells and with its bit.
    pub(super) fn ports(self, set: &Set) -> impl Iterator<Item = (Port, u64)> {
        let all = set.shapes[self.shape].ports.iter().zip(0..).map(|(port, number)| (port, 1u64 << number));
        all.filter(move |(_, bit)| self.shut & bit == 0)
            .map(move |(port, bit)| (Port { cell: self.at + port.cell, ..*port }, bit))
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Layout {
    pub(super) tiles: Vec<Laid>,
    owners: [Option<u8>; SIDE * SIDE],
}

impl Layout {
    /// Tiles that do not fit are left out.
    pub(super) fn of(set: &Set, tiles: impl IntoIterator<Item = Laid>) -> Self {
        let mut layout = Self::default();
        tiles.into_iter().for_each(|tile| _ = layout.lay(set, tile));
        layout
    }

    pub(super) fn has_room(&self, set: &Set, tile: Laid) -> bool {
        tile.cells(set).all(|cell| index(cell).is_some_and(|index| self.owners[index].is_none()))
    }

    /// Returns whether there was room.
    pub(super) fn lay(&mut self, set: &Set, tile: Laid) -> bool {
        let has_room = self.has_room(set, tile);
        if has_room {
            tile.cells(set)
                .flat_map(index)
                .for_each(|index| self.owners[index] = Some(self.tiles.len() as u8));
            self.tiles.push(tile);
        }
        has_room
    }

    pub(super) fn is_full(&self) -> bool {
        self.owners.iter().all(Option::is_some)
    }

    pub(super) fn owner(&self, cell: IVec2) -> Option<usize> {
        self.owners[index(cell)?].map(usize::from)
    }

    /// The ports on one side of a cell, each with whether it connects with the first gate.
    pub(super) fn ports_at(&self, set: &Set, cell: IVec2, side: usize) -> impl Iterator<Item = (Port, bool)> {
        let tile = self.owner(cell).map(|owner| self.tiles[owner]);
        tile.into_iter().flat_map(move |tile| {
            let here = tile.ports(set).filter(move |(port, _)| port.side == side && port.cell == cell);
            here.map(move |(port, _)| (port, tile.reached & port.passage != 0))
        })
    }

    /// The ports that face one side of a cell.
    pub(super) fn facing(&self, set: &Set, cell: IVec2, side: usize) -> impl Iterator<Item = (Port, bool)> {
        self.ports_at(set, cell + STEPS[side], (side + 2) % 4)
    }

    fn gate_port(&self, set: &Set, border: &Border, side: usize) -> Option<(Port, bool)> {
        let (cell, lane) = border.gate(side);
        self.ports_at(set, cell, side).find(|(port, _)| meet(port.span, on_lane(lane)))
    }

    /// Works out what connects with the first gate, and returns whether the other three do.
    pub(super) fn connect(&mut self, set: &Set, border: &Border) -> bool {
        self.tiles.iter_mut().for_each(|tile| tile.reached = 0);
        let mut waiting: Vec<Port> =
            self.gate_port(set, border, 0).map(|(port, _)| port).into_iter().collect();
        while let Some(way_in) = waiting.pop() {
            let Some(tile) = self.owner(way_in.cell).map(|owner| &mut self.tiles[owner]) else { continue };
            if tile.reached & way_in.passage != 0 {
                continue;
            }
            tile.reached |= way_in.passage;
            for (port, _) in tile.ports(set).filter(|(port, _)| port.passage == way_in.passage) {
                let onward = self.facing(set, port.cell, port.side);
                waiting.extend(
                    onward.filter(|(next, known)| !known && meet(next.span, port.span)).map(|way| way.0),
                );
            }
        }
        (0..4).all(|side| self.gate_port(set, border, side).is_some_and(|(_, is_reached)| is_reached))
    }
}
