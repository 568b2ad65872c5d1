//! What there is to draw, in physical pixels from the top left, back to front.

use farscroll_world::{Patch, Rect, Segment};
use glam::{DVec2, UVec2};

/// Red, green, blue and alpha, in sRGB and not premultiplied.
pub type Colour = [u8; 4];

/// What shows where there is no art, unless the picture has a backdrop.
pub const BACKGROUND: [u8; 3] = [18, 19, 22];

#[derive(Default)]
pub struct Picture {
    pub size: UVec2,
    pub backdrop: Option<[u8; 3]>,
    pub patches: Vec<Patch>,
    pub marks: Vec<Mark>,
    pub labels: Vec<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// A filled rectangle with hard edges.
    Bar {
        area: Rect,
        colour: Colour,
    },
    /// It may reach any distance off the screen.
    Line {
        along: Segment,
        width: f32,
        colour: Colour,
    },
    Ring {
        centre: DVec2,
        radius: f32,
        width: f32,
        colour: Colour,
    },
}

impl Mark {
    /// Whether it may have any pixel in `area`.
    pub fn touches(&self, area: Rect) -> bool {
        let bounds = match *self {
            Self::Bar { area, .. } => area,
            Self::Line { along, width, .. } => along.bounds().grown(f64::from(width) + 1.0),
            Self::Ring { centre, radius, width, .. } => {
                Rect::between(centre, centre).grown((radius + width).into())
            }
        };
        bounds.overlap(area).is_some()
    }
}

/// Text on a dark plate.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    /// The plate starts at the top left of this, and is cut off where it ends.
    pub within: Rect,
    /// The height of the letters.
    pub size: f32,
    pub colour: Colour,
}
