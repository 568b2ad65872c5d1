//! A labyrinth's settings, and the proof that its tiles can always give a way on.

use glam::I64Vec2;
use serde::{Deserialize, Serialize};

use super::dice::Dice;
use super::geomorph::{Geomorph, SIDES};
use super::layout::{Border, Layout};
use super::query::Query;
use super::set::{Set, chosen, commonest_side, meet, on_lane};
use super::solve::Solver;
use crate::{Error, Shelf};

/// For each way that a block's gates can lie.
const PROOF_TRIES: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Maze {
    pub seed: u64,
    pub tags: String,
    /// These two are from 0 to 100.
    pub twisty: u8,
    pub connected: u8,
    pub shifting: bool,
    /// The slots on the shelf that new ground is drawn from.
    pub packs: Vec<u32>,
    /// These three are fixed once there is any ground. The side of a cell is in squares.
    pub(super) cell: u32,
    /// Where gates lie along a cell's top, and along its left side.
    pub(super) lanes: [[f64; 2]; 2],
    /// It picks each border's gate.
    pub(super) gates: u64,
}

/// Why there can be no labyrinth.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error(transparent)]
    Pack(#[from] Error),
    #[error("{0}")]
    Rules(String),
}

/// A set, with a layout to fall back on for each kind of border.
pub(super) struct Proof {
    pub(super) set: Set,
    pub(super) fallbacks: Vec<Layout>,
}

impl Maze {
    /// With its cells and lanes yet to be [fitted](Self::fitted).
    pub fn new(seed: u64, packs: Vec<u32>) -> Self {
        let (tags, lanes) = (String::new(), Default::default());
        Self { seed, tags, twisty: 50, connected: 50, shifting: false, packs, cell: 0, lanes, gates: seed }
    }

    /// With the cell and the lanes that suit its tiles best.
    pub fn fitted(self, shelf: &Shelf) -> Result<Self, Trouble> {
        let tiles = chosen(shelf, &self)?;
        let Some(cell) = commonest_side(&tiles) else {
            return Err(Self { cell: 0, ..self }.refusal(&tiles, None));
        };
        let (set, mut maze) =
            (Set::new(shelf, &tiles, cell.into())?, Self { cell, gates: self.seed, ..self });
        let lanes = [0, 1].map(|axis| set.lanes(axis, cell.into()));
        // Two lanes give more variety, and one is easier to serve.
        for (first, second) in [(0, 1), (0, 0), (1, 1), (2, 2)] {
            let pair = |lanes: &[(f64, usize)]| {
                let (best, count) = *lanes.get(first)?;
                Some([best, lanes.get(second).filter(|lane| lane.1 * 2 >= count).map_or(best, |lane| lane.0)])
            };
            if let [Some(across), Some(down)] = lanes.each_ref().map(|lanes| pair(lanes)) {
                maze.lanes = [across, down];
                if maze.fallbacks(&set).is_some() {
                    return Ok(maze);
                }
            }
        }
        Err(Self { lanes: Default::default(), ..maze }.refusal(&tiles, Some(&set)))
    }

    /// Whether ground made under one meets ground made under the other.
    pub fn has_cells_of(&self, other: &Self) -> bool {
        (self.cell, self.lanes, self.gates) == (other.cell, other.lanes, other.gates)
    }

    pub fn passes(&self, tile: &Geomorph) -> bool {
        Query::parse(&self.tags).is_ok_and(|query| query.passes(&tile.tags))
    }

    pub(super) fn prove(&self, shelf: &Shelf) -> Result<Proof, Trouble> {
        let tiles = chosen(shelf, self)?;
        let set = Set::new(shelf, &tiles, self.cell.into())?;
        match self.fallbacks(&set) {
            Some(fallbacks) => Ok(Proof { set, fallbacks }),
            None => Err(self.refusal(&tiles, Some(&set))),
        }
    }

    /// They do not depend on the seed or the dials, so neither can make a set fail.
    fn fallbacks(&self, set: &Set) -> Option<Vec<Layout>> {
        let maze = &Self { seed: 0, twisty: 50, connected: 50, ..self.clone() };
        let of_kind = |kind: usize| {
            let (border, dice) = (Border::of_kind(maze, kind), Dice::new(0, &[kind as i64]));
            let mut solver =
                Solver { set, maze, border, corner: I64Vec2::ZERO, around: Vec::new(), banned: None, dice };
            (0..PROOF_TRIES).find_map(|number| solver.attempt(&Layout::default(), number))
        };
        (0..Border::KINDS).map(|kind| (!set.small.is_empty()).then(|| of_kind(kind))?).collect()
    }

    /// Names the piece that is missing.
    fn refusal(&self, tiles: &[(u32, Geomorph)], set: Option<&Set>) -> Trouble {
        let these = match self.tags.trim() {
            "" => "these tiles".to_owned(),
            query => format!("the tiles that are {query:.200?}"),
        };
        let missing = match set.filter(|set| !set.small.is_empty()) {
            _ if tiles.is_empty() => "there are none".to_owned(),
            None if self.cell == 0 => {
                "they lack a square tile with exits that is not a corner piece or an encounter".to_owned()
            }
            None => format!("they lack a tile of {0} by {0} squares that is not an encounter", self.cell),
            Some(set) => format!("they lack {}", self.missing_piece(set)),
        };
        Trouble::Rules(format!("{these} cannot make a labyrinth: {missing}"))
    }

    fn missing_piece(&self, set: &Set) -> String {
        let shapes = || set.small.iter().map(|&(shape, _)| &set.shapes[shape].ports);
        for (side, name) in SIDES.into_iter().enumerate() {
            let ports = || shapes().flatten().filter(|port| port.side == side);
            if ports().next().is_none() {
                return format!("a tile with an exit on its {name} side, or one that may be turned");
            }
            let is_unserved =
                |lane: &&f64| **lane > 0.0 && !ports().any(|port| meet(port.span, on_lane(**lane)));
            if let Some(lane) = self.lanes[side % 2].iter().find(is_unserved) {
                let square = lane.ceil();
                return format!(
                    "a tile with an exit at square {square} of its {name} side, to meet the ground so far"
                );
            }
        }
        let most_sides = shapes().flat_map(|ports| {
            ports.iter().map(|port| {
                (0..4)
                    .filter(|&side| ports.iter().any(|to| to.side == side && to.passage == port.passage))
                    .count()
            })
        });
        match most_sides.max() {
            _ if [0, 1].iter().any(|&axis| set.lanes(axis, self.cell.into()).is_empty()) => {
                "tiles whose exits meet: those on opposite sides never line up".to_owned()
            }
            Some(..3) => "a junction, which is a tile where exits on three sides connect".to_owned(),
            _ => "a crossing, which is a tile where exits on all four sides connect".to_owned(),
        }
    }
}
