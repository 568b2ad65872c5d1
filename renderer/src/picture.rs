//! What there is to draw, in physical pixels from the top left, back to front.

use std::sync::Arc;

use farscroll_world::{Patch, Rect, Segment};
use glam::{DVec2, UVec2};
use image::RgbaImage;

/// Red, green, blue and alpha, in sRGB and not premultiplied.
pub type Colour = [u8; 4];

/// What shows where there is no art, unless the picture has a backdrop.
pub const BACKGROUND: [u8; 3] = [18, 19, 22];

#[derive(Default)]
pub struct Picture {
    pub size: UVec2,
    /// The target's size, if all but the panels is to be enlarged to that.
    pub enlarged_to: Option<UVec2>,
    pub backdrop: Option<[u8; 3]>,
    pub patches: Vec<Patch>,
    /// Marks that lie on the ground, and so take its shade.
    pub ground: Vec<Mark>,
    pub shade: Option<Arc<Shade>>,
    pub marks: Vec<Mark>,
    pub labels: Vec<Label>,
    pub panels: Vec<PanelMesh>,
}

pub struct PanelMesh {
    /// As given to [`Renderer::write_sheet`](crate::Renderer::write_sheet).
    pub sheet: u64,
    pub within: Rect,
    pub triangles: Vec<PanelCorner>,
}

#[derive(Clone, Copy)]
pub struct PanelCorner {
    pub at: DVec2,
    pub uv: [f32; 2],
    /// Premultiplied.
    pub colour: [u8; 4],
}

/// Light and fog: what the backdrop, the art and the marks on the ground are multiplied by.
pub struct Shade {
    pub size: UVec2,
    /// Each texel's alpha is how much of it is in sight.
    pub texels: Vec<[u8; 4]>,
    /// It covers the screen.
    pub on_screen: Rect,
    /// The brightest that ground out of sight can be, from 0 to 1.
    pub remembered: [f32; 3],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// A filled rectangle with hard edges.
    Bar {
        area: Rect,
        colour: Colour,
    },
    /// A filled convex polygon with hard edges.
    Fill {
        corners: Vec<DVec2>,
        colour: Colour,
    },
    /// It may reach any distance off the screen.
    Line {
        along: Segment,
        width: f32,
        colour: Colour,
    },
    Path {
        points: Vec<DVec2>,
        is_closed: bool,
        width: f32,
        colour: Colour,
    },
    Ring {
        centre: DVec2,
        radius: f32,
        width: f32,
        colour: Colour,
    },
    /// The rim lies within the radius.
    Disc {
        centre: DVec2,
        radius: f32,
        rim_width: f32,
        fill: Colour,
        rim: Colour,
    },
    /// The image is premultiplied, and stays on the GPU while its `Arc` lives. Its corners go
    /// clockwise from its top left.
    Picture {
        image: Arc<RgbaImage>,
        corners: [DVec2; 4],
    },
}

impl Mark {
    /// Whether it may have any pixel in `area`.
    pub fn touches(&self, area: Rect) -> bool {
        let around = |points: &[DVec2]| Rect::around(points.iter().copied()).unwrap_or_default();
        let bounds = match *self {
            Self::Bar { area, .. } => area,
            Self::Fill { ref corners, .. } => around(corners),
            Self::Picture { corners, .. } => around(&corners),
            Self::Line { along, width, .. } => along.bounds().grown(f64::from(width) + 1.0),
            Self::Path { ref points, width, .. } => around(points).grown(f64::from(width) + 1.0),
            Self::Ring { centre, radius, width, .. } => Rect::about(centre, (radius + width).into()),
            Self::Disc { centre, radius, .. } => Rect::about(centre, f64::from(radius) + 1.0),
        };
        bounds.overlap(area).is_some()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    pub place: Place,
    /// The height of the letters.
    pub size: f32,
    pub colour: Colour,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// On a dark plate that starts at the top left of this, and is cut off where it ends.
    Within(Rect),
    /// On a dark plate that hangs from this point.
    Below(DVec2),
    /// With its middle here, and no plate.
    On(DVec2),
}
