//! Ground that is painted cell by cell, and drawn when it is wanted.
//!
//! Each terrain has a distance field, which says how far a point is from its edge. The painter shades
//! by it and the walls are traced from it, so the two always agree. The fine work is done once, in
//! textures that repeat and sprites for props; painting a tile only mixes them.

mod field;
mod furnish;
mod kind;
mod noise;
mod paint;
mod props;
mod spot;
mod textures;

use std::collections::BTreeMap;

use glam::IVec2;
use serde::{Deserialize, Serialize};

pub(crate) use furnish::FURTHEST_LIGHT;
pub use kind::{Kind, Skin, Slot, Square};
pub(crate) use noise::{ease, hash};
pub(crate) use paint::over;
pub use props::Prop;
pub(crate) use textures::LEVELS;

use crate::error::require;
use crate::{Area, Fault, limits};

/// Of the sharpest level that is painted.
pub const PAINTED_PX_PER_SQUARE: u32 = 128;

/// Each is painted over those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Terrain {
    #[default]
    Flagstones,
    Earth,
    Sand,
    Tiles,
    Grass,
    Moss,
    Boards,
    Rug,
    Water,
    Pool,
    Rock,
    Masonry,
    Tomb,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cell {
    pub terrain: Terrain,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prop: Option<Prop>,
}

/// A letter for each square, from the chunk's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cells {
    /// What `.` is, and what lies under all else.
    #[serde(default)]
    pub floor: Terrain,
    /// What `#` is.
    #[serde(default = "masonry")]
    pub rock: Terrain,
    /// Letters of its own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub legend: BTreeMap<char, Cell>,
    pub rows: Vec<String>,
}

fn masonry() -> Terrain {
    Terrain::Masonry
}

impl Terrain {
    pub fn is_solid(self) -> bool {
        self >= Self::Rock
    }

    /// Whether its edge wanders, and does not keep to the grid.
    fn is_rough(self) -> bool {
        matches!(self, Self::Earth | Self::Sand | Self::Grass | Self::Moss | Self::Water | Self::Rock)
    }
}

impl Cells {
    fn read(&self, letter: char) -> Option<Cell> {
        let bare = |terrain: Terrain| Some(Cell { terrain, prop: None });
        match letter {
            _ if self.legend.contains_key(&letter) => Some(self.legend[&letter]),
            '.' => bare(self.floor),
            '#' => bare(self.rock),
            '%' => bare(Terrain::Rock),
            ':' => bare(Terrain::Earth),
            ',' => bare(Terrain::Moss),
            '=' => bare(Terrain::Boards),
            'r' => bare(Terrain::Rug),
            '~' => bare(Terrain::Water),
            'w' => bare(Terrain::Pool),
            'S' => Some(Cell { terrain: self.rock, prop: Some(Prop::SecretDoor) }),
            _ => Prop::of_letter(letter).map(|prop| Cell { terrain: self.floor, prop: Some(prop) }),
        }
    }

    /// The squares that are slow to cross.
    pub(crate) fn difficult(&self) -> impl Iterator<Item = IVec2> {
        let grid = Grid::new(self);
        grid.held.squares().filter(move |&square| grid.at(square).is_difficult())
    }

    /// In squares.
    pub fn size(&self) -> IVec2 {
        IVec2::new(self.rows.first().map_or(0, |row| row.chars().count()) as i32, self.rows.len() as i32)
    }

    pub fn check(&self) -> Result<(), Fault> {
        let (size, most) = (self.size(), limits::CELLS_SIDE);
        require!(
            size.min_element() > 0 && size.max_element() <= most,
            "its cells are {} by {}; a side may be 1 to {most}",
            size.x,
            size.y
        );
        require!(!self.floor.is_solid(), "its `floor` is {:?}, which nobody can walk on", self.floor);
        for (number, row) in (1..).zip(&self.rows) {
            let length = row.chars().count();
            require!(
                length == size.x as usize,
                "row {number} has {length} letters, and row 1 has {}",
                size.x
            );
            if let Some(letter) = row.chars().find(|&letter| self.read(letter).is_none()) {
                return Err(Fault::Invalid(format!(
                    "row {number} has {letter:?}, which is not in the legend"
                )));
            }
        }
        Ok(())
    }
}

/// Some of a map's squares, ready to be painted or furnished.
pub(crate) struct Grid {
    held: Area,
    /// All of the map.
    canvas: Area,
    /// What lies under all else. Without one, that is the lowest terrain nearby.
    floor: Kind,
    squares: Vec<Square>,
}

impl Grid {
    /// They must have been checked.
    pub(crate) fn new(cells: &Cells) -> Self {
        let square = |Cell { terrain, prop }: Cell| {
            let (bare, prop) =
                (Square::EMPTY.with(Slot::Terrain, Kind::of_terrain(terrain)), prop.map(Kind::of_prop));
            prop.filter(|&prop| prop != Kind::NONE).map_or(bare, |prop| bare.with(prop.slot(), prop))
        };
        let (letters, all) =
            (cells.rows.iter().flat_map(|row| row.chars()), Area::new(IVec2::ZERO, cells.size()));
        Self {
            floor: Kind::of_terrain(cells.floor),
            ..Self::of(all, all, letters.flat_map(|letter| cells.read(letter)).map(square).collect())
        }
    }

    /// A secret door that was painted on floor takes the rock beside it.
    pub(crate) fn of(held: Area, canvas: Area, squares: Vec<Square>) -> Self {
        let mut grid = Self { held, canvas, floor: Kind::NONE, squares };
        for (place, square) in held.squares().enumerate() {
            if grid.squares[place].is_secret_door() && !grid.is_solid(square) {
                let beside = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
                    .map(|step| grid.at(square + step).terrain());
                let rock = beside
                    .into_iter()
                    .find(|kind| kind.is_solid())
                    .unwrap_or(Kind::of_terrain(Terrain::Masonry));
                grid.squares[place] = Square::EMPTY
                    .with(Slot::Terrain, rock)
                    .with(Slot::Improvement, Kind::of_prop(Prop::SecretDoor));
            }
        }
        grid
    }

    /// Past its edges it goes on as it ends.
    #[inline]
    pub(crate) fn at(&self, square: IVec2) -> Square {
        self.squares[self.held.index(square.clamp(self.held.min, self.held.end - 1))]
    }

    fn is_solid(&self, square: IVec2) -> bool {
        self.at(square).terrain().is_solid()
    }
}
