//! The eight ways to lay a square down.

use glam::{DMat2, dvec2};
use serde::{Deserialize, Serialize};

/// An optional left-right mirror, then a clockwise turn, both about the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Orientation {
    #[default]
    Upright,
    Turn90,
    Turn180,
    Turn270,
    Mirror,
    MirrorTurn90,
    MirrorTurn180,
    MirrorTurn270,
}

impl Orientation {
    /// In the order of their numbers in a pack's index.
    pub const ALL: [Self; 8] = [
        Self::Upright,
        Self::Turn90,
        Self::Turn180,
        Self::Turn270,
        Self::Mirror,
        Self::MirrorTurn90,
        Self::MirrorTurn180,
        Self::MirrorTurn270,
    ];

    pub fn matrix(self) -> DMat2 {
        let right = [dvec2(1.0, 0.0), dvec2(0.0, 1.0), dvec2(-1.0, 0.0), dvec2(0.0, -1.0)];
        let x_axis = right[self as usize % 4];
        let mirror = if self as usize >= 4 { -1.0 } else { 1.0 };
        DMat2::from_cols(x_axis * mirror, x_axis.perp())
    }

    /// A quarter turn further clockwise.
    pub fn turned(self) -> Self {
        Self::ALL[self as usize / 4 * 4 + (self as usize + 1) % 4]
    }

    /// Mirrored left to right as it now lies.
    pub fn mirrored(self) -> Self {
        Self::ALL[(1 - self as usize / 4) * 4 + (8 - self as usize) % 4]
    }

    pub(crate) fn is_upright(&self) -> bool {
        *self == Self::Upright
    }
}
