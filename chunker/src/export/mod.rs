//! Maps out: the files that other tabletops read.

mod foundry;
mod picture;
mod uvtt;

use std::io::Read;
use std::path::Path;

use farscroll_world::{Rect, Scale};

pub use picture::{BAND, PictureFormat, write_picture};

use crate::Scene;

/// Some ground and what stands on it, in the coordinates of the map that it is from.
#[derive(Clone)]
pub struct Sheet {
    pub title: String,
    /// Whose the map is, and its licence.
    pub credit: Option<String>,
    pub area: Rect,
    pub px_per_square: f64,
    pub scale: Scale,
    pub is_gridless: bool,
    /// Writing a file adds to what it has lost.
    pub scene: Scene,
}

/// Every export says this near its start.
const MARK: &str = "Exported by Farscroll.";

/// Whether a file holds something, and is no export of Farscroll's.
pub fn is_someone_elses(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    !start.is_empty() && memchr::memmem::find(&start, MARK.as_bytes()).is_none()
}

impl Sheet {
    pub fn comment(&self) -> String {
        [MARK].into_iter().chain(self.credit.as_deref()).collect::<Vec<_>>().join(" ")
    }

    pub fn pixels(&self) -> glam::UVec2 {
        (self.area.size() * self.px_per_square).round().max(glam::DVec2::ONE).as_uvec2()
    }
}

fn hex([r, g, b]: [u8; 3]) -> String {
    format!("{r:02x}{g:02x}{b:02x}")
}
