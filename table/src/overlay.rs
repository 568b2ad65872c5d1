//! What people lay on a map that is not a creature and stops nothing.

use farscroll_world::{Rect, Segment};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{MapId, Person, PictureId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    pub map: MapId,
    pub author: Person,
    pub at: DVec2,
    pub colour: [u8; 3],
    /// Whether only the GM has it.
    pub hidden: bool,
    pub shape: Shape,
}

/// Lengths are in squares, and points are from the overlay's `at`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shape {
    Circle {
        radius: f64,
    },
    /// At its end it is as wide as it is long.
    Cone {
        to: DVec2,
    },
    Line {
        to: DVec2,
        width: f64,
    },
    Drawing {
        points: Vec<DVec2>,
        width: f64,
    },
    Note {
        text: String,
    },
    /// `turn` is in degrees clockwise.
    Prop {
        picture: PictureId,
        size: DVec2,
        turn: f64,
        /// For one that came with its map: those are drawn from the lowest up, and under all others.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        order: Option<u32>,
        /// Whether it fades, with the others of its `order`, when a token is under it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        overhead: bool,
    },
    Sound {
        name: String,
        radius: f64,
    },
    /// Difficult ground. Each square of it counts `cost` times on a path.
    Terrain {
        size: DVec2,
        cost: f64,
    },
}

impl Shape {
    /// The width of a new drawing.
    pub const PEN: f64 = 0.08;
    /// The usual cost of difficult ground.
    pub const DIFFICULT: f64 = 2.0;
}

impl Overlay {
    /// The corners of a cone, a line, a prop or some terrain, clockwise, or the points of a drawing.
    pub fn points(&self) -> Vec<DVec2> {
        let from_here = match &self.shape {
            Shape::Cone { to } => vec![DVec2::ZERO, to - to.perp() / 2.0, to + to.perp() / 2.0],
            Shape::Line { to, width } => {
                let side = to.perp().normalize_or_zero() * width / 2.0;
                vec![-side, to - side, to + side, side]
            }
            Shape::Drawing { points, .. } => points.clone(),
            Shape::Prop { size, turn, .. } => {
                let turn = DVec2::from_angle(turn.to_radians());
                Rect::new(-size / 2.0, *size).corners().map(|corner| turn.rotate(corner)).to_vec()
            }
            Shape::Terrain { size, .. } => Rect::new(DVec2::ZERO, *size).corners().to_vec(),
            Shape::Circle { .. } | Shape::Note { .. } | Shape::Sound { .. } => Vec::new(),
        };
        from_here.into_iter().map(|point| self.at + point).collect()
    }

    pub fn bounds(&self) -> Rect {
        match self.shape {
            Shape::Circle { radius } | Shape::Sound { radius, .. } => Rect::about(self.at, radius),
            Shape::Drawing { width, .. } => Rect::around(self.points()).unwrap_or_default().grown(width),
            _ => Rect::around(self.points()).unwrap_or(Rect::about(self.at, 0.5)),
        }
    }

    /// How far a point is from the part of it that can be taken hold of.
    pub fn distance(&self, point: DVec2) -> f64 {
        let points = self.points();
        match self.shape {
            Shape::Circle { radius } => (self.at.distance(point) - radius).max(0.0),
            Shape::Note { .. } | Shape::Sound { .. } => self.at.distance(point),
            Shape::Drawing { width, .. } => (points.windows(2))
                .map(|ends| Segment { from: ends[0], to: ends[1] }.distance(point) - width / 2.0)
                .fold(f64::INFINITY, f64::min),
            _ => match farscroll_world::Outline(vec![points]) {
                outline if outline.contains(point) => 0.0,
                outline => outline.edges().map(|edge| edge.distance(point)).fold(f64::INFINITY, f64::min),
            },
        }
    }

    pub fn obeys(&self, who: Person) -> bool {
        who == Person::Gm || who == self.author && !self.hidden
    }
}
