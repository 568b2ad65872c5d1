//! What a chunk brings into a game beside its walls, doors and lights. A game makes its own of each, once for
//! each time that the chunk is laid.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{ArtId, Placement, tidy};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extra {
    pub at: DVec2,
    /// Whether it is for the GM alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    pub thing: Thing,
}

/// Lengths are in squares, and points are from the extra's `at`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Thing {
    Note {
        text: String,
    },
    Sound {
        name: String,
        radius: f64,
    },
    Drawing {
        points: Vec<DVec2>,
        width: f64,
        colour: [u8; 3],
    },
    /// `at` is its middle, and `turn` is in degrees clockwise.
    Prop {
        art: ArtId,
        size: DVec2,
        #[serde(default)]
        turn: f64,
        /// Props are drawn from the lowest up.
        #[serde(default)]
        order: u32,
        /// It lies over the tokens' heads, and fades when one is under it or under another of its `order`.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        overhead: bool,
    },
    Token {
        name: String,
        size: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        art: Option<ArtId>,
        #[serde(default)]
        darkvision: f64,
        /// The bright and the dim radius of what it carries.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        light: Option<[f64; 2]>,
    },
}

impl Thing {
    /// What several of it are called.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Note { .. } => "notes",
            Self::Sound { .. } => "sounds",
            Self::Drawing { .. } => "drawings",
            Self::Prop { .. } => "props",
            Self::Token { .. } => "tokens",
        }
    }
}

impl Extra {
    /// Where a placement puts it. If that mirrors, a prop's picture is still to be mirrored.
    pub fn placed(&self, placement: &Placement) -> Self {
        let (transform, mut thing) = (placement.world_from_chunk(), self.thing.clone());
        match &mut thing {
            Thing::Drawing { points, .. } => {
                points.iter_mut().for_each(|point| *point = transform.matrix2 * *point)
            }
            Thing::Prop { turn, .. } => {
                let down = transform.matrix2 * DVec2::from_angle(turn.to_radians()).perp();
                *turn = (((-down.perp()).to_angle().to_degrees() * 1e6).round() / 1e6).rem_euclid(360.0);
            }
            _ => {}
        }
        Self { at: tidy(transform.transform_point2(self.at)), thing, ..*self }
    }

    pub fn art(&self) -> Option<ArtId> {
        match self.thing {
            Thing::Prop { art, .. } => Some(art),
            Thing::Token { art, .. } => art,
            _ => None,
        }
    }

    /// All of its numbers, in pairs, for checking their range.
    pub(crate) fn numbers(&self) -> Vec<DVec2> {
        let mut numbers = match self.thing {
            Thing::Note { .. } => Vec::new(),
            Thing::Sound { radius, .. } => vec![DVec2::splat(radius)],
            Thing::Drawing { ref points, width, .. } => [&points[..], &[DVec2::splat(width)]].concat(),
            Thing::Prop { size, turn, .. } => vec![size, DVec2::splat(turn)],
            Thing::Token { size, darkvision, light, .. } => {
                vec![DVec2::new(size, darkvision), light.unwrap_or_default().into()]
            }
        };
        numbers.push(self.at);
        numbers
    }
}
