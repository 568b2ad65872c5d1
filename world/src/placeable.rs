//! The things that stand on a chunk, in the chunk's own coordinates.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::Segment;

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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorKind {
    #[default]
    Door,
    /// Stops movement, and lets sight and light through.
    Window,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorState {
    #[default]
    Closed,
    Open,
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
}

impl Wall {
    pub fn segment(&self) -> Segment {
        Segment { from: self.from, to: self.to }
    }
}

impl Door {
    pub fn segment(&self) -> Segment {
        Segment { from: self.from, to: self.to }
    }
}
