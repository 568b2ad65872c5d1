//! Maps out: the files that other tabletops read.

mod foundry;
mod picture;
mod uvtt;

use farscroll_world::{Rect, Scale};

pub use picture::{BAND, PictureFormat, write_picture};

use crate::Scene;

/// Some ground and what stands on it, in the coordinates of the map that it is from.
#[derive(Clone)]
pub struct Sheet {
    pub title: String,
    pub area: Rect,
    pub px_per_square: f64,
    pub scale: Scale,
    pub is_gridless: bool,
    /// Writing a file adds to what it has lost.
    pub scene: Scene,
}

impl Sheet {
    pub fn pixels(&self) -> glam::UVec2 {
        (self.area.size() * self.px_per_square).round().max(glam::DVec2::ONE).as_uvec2()
    }
}

fn hex([r, g, b]: [u8; 3]) -> String {
    format!("{r:02x}{g:02x}{b:02x}")
}
