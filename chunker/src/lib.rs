//! Turns maps into packs.
//!
//! An input is opened as a picture that yields strips, and a scene of walls, doors and lights. The
//! strips become a pyramid of tiles while the next strip is decoded; the scene is cut on grid lines
//! into chunks. Work is spread over rayon, and results are written in a fixed order.

mod cut;
mod decode;
mod encode;
mod error;
mod exits;
mod grid;
mod input;
mod job;
mod options;
mod output;
mod progress;
mod pyramid;
mod raster;
mod scene;
mod set;
mod source;
mod strip;
mod uvtt;

pub use error::{Cause, Error};
pub use grid::assumed_grid_note;
pub use job::{Report, chunk, chunk_cells, chunk_painted};
pub use options::{Cutting, Encoding, OpenPortals, Options};
pub use progress::Progress;
pub use scene::Scene;
pub use set::Pattern;
