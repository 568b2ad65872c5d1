//! The things that stand on a chunk, in the chunk's own coordinates.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Rect, Segment};

/// Names a placeable within its chunk. The pieces of a cut wall all keep their source's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LocalId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wall {
    pub id: LocalId,
    pub from: DVec2,
    pub to: DVec2,
    /// A wall along a cut is given to both chunks, so that each is whole alone. This marks the
    /// second, which totals leave out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub copy: bool,
    #[serde(default, skip_serializing_if = "Blocks::is_wall")]
    pub blocks: Blocks,
}

/// What a wall stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Blocks {
    pub movement: bool,
    pub sight: Stops,
    pub light: Stops,
    /// Whether it stops only what comes from its right, as one walks from its start to its end.
    pub one_way: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stops {
    Never,
    /// Only what has already passed one such wall, so that a boulder shows and hides what is behind it.
    Second,
    Always,
}

impl Blocks {
    pub const WALL: Self =
        Self { movement: true, sight: Stops::Always, light: Stops::Always, one_way: false };
    pub const WINDOW: Self = Self { sight: Stops::Never, light: Stops::Never, ..Self::WALL };
    pub const TERRAIN: Self = Self { sight: Stops::Second, light: Stops::Second, ..Self::WALL };
    pub const NOTHING: Self = Self { movement: false, ..Self::WINDOW };

    fn is_wall(&self) -> bool {
        *self == Self::WALL
    }
}

impl Default for Blocks {
    fn default() -> Self {
        Self::WALL
    }
}

/// A door or a window. It is never cut, so it may reach past its chunk's outline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Door {
    pub id: LocalId,
    pub from: DVec2,
    pub to: DVec2,
    #[serde(default)]
    pub kind: DoorKind,
    #[serde(default)]
    pub state: DoorState,
    /// Whether a game draws it, open or shut, since the art does not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drawn: bool,
    /// Whether its ends are buried in painted rock, so that only its middle square is drawn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub buried: bool,
    /// What it stops while it is shut, unless it is a window.
    #[serde(default, skip_serializing_if = "Blocks::is_wall")]
    pub shut: Blocks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorKind {
    #[default]
    Door,
    /// Stops movement, and lets sight and light through.
    Window,
    /// A door that players take for a wall until it is open.
    Secret,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorState {
    #[default]
    Closed,
    Open,
    Locked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    pub id: LocalId,
    pub at: DVec2,
    /// The radius of full light, in squares.
    pub bright: f64,
    /// The radius at which the light ends, in squares.
    pub dim: f64,
    /// Red, green and blue, in sRGB.
    pub colour: [u8; 3],
    pub intensity: f64,
    /// Whether walls stop it.
    pub shadows: bool,
    /// Without one, it shines all round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cone: Option<Cone>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
}

/// In degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cone {
    /// Clockwise from the right.
    pub facing: f64,
    pub width: f64,
}

impl Light {
    pub const FLAME: [u8; 3] = [255, 230, 196];

    /// A warm flame that shines all round.
    pub fn new(at: DVec2, bright: f64, dim: f64) -> Self {
        let colour = Self::FLAME;
        Self {
            id: LocalId(0),
            at,
            bright,
            dim,
            colour,
            intensity: 1.0,
            shadows: true,
            cone: None,
            off: false,
        }
    }

    /// How far it shines, in squares.
    pub fn radius(&self) -> f64 {
        self.dim.max(self.bright).clamp(0.0, crate::limits::RANGE)
    }

    pub fn bounds(&self) -> Rect {
        Rect::about(self.at, self.radius())
    }
}

impl Wall {
    pub fn segment(&self) -> Segment {
        Segment { from: self.from, to: self.to }
    }
}

impl Door {
    /// A plain one, shut.
    pub fn new(from: DVec2, to: DVec2) -> Self {
        Self {
            id: LocalId(0),
            from,
            to,
            kind: DoorKind::Door,
            state: DoorState::Closed,
            drawn: false,
            buried: false,
            shut: Blocks::WALL,
        }
    }

    /// Whether any player can open it.
    pub fn is_way_on(&self) -> bool {
        self.kind == DoorKind::Door && self.state != DoorState::Locked || self.state == DoorState::Open
    }

    pub fn blocks(&self) -> Blocks {
        match (self.state, self.kind) {
            (DoorState::Open, _) => Blocks::NOTHING,
            (_, DoorKind::Window) => Blocks::WINDOW,
            _ => self.shut,
        }
    }

    pub fn segment(&self) -> Segment {
        Segment { from: self.from, to: self.to }
    }
}
