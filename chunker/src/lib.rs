//! Turns maps into packs, and ground into the files of other tabletops.
//!
//! An input is opened as a picture that yields strips, and a scene of walls, doors and lights. The
//! strips become a pyramid of tiles while the next strip is decoded; the scene is cut into chunks, on
//! grid lines or along its rooms. Work is spread over rayon, and results are written in a fixed order.

#![cfg_attr(target_family = "wasm", allow(dead_code, reason = "what only WebP uses"))]

mod assembly;
mod batch;
mod cut;
mod cutouts;
mod decode;
mod draft;
mod encode;
mod error;
mod exits;
mod export;
mod foundry;
mod gather;
mod grid;
mod group;
mod input;
mod job;
mod options;
mod output;
mod progress;
mod pyramid;
mod raster;
mod recipe;
mod rooms;
mod scene;
mod set;
mod source;
mod strip;
mod uvtt;

pub use draft::{Cuts, Draft};
pub use error::{Cause, Error};
pub use export::{BAND, PictureFormat, Sheet, is_someone_elses, write_picture};
pub use foundry::is_foundrys;
pub use grid::assumed_grid_note;
pub use group::chunk_group;
pub use job::{Report, chunk, chunk_cells, chunk_painted};
pub use options::{Cutting, Encoding, NO_IMAGE, OpenPortals, Options};
pub use output::{file_stem, is_meant_as_folder};
pub use progress::Progress;
pub use recipe::{Edit, is_recipe, read_recipe, write_recipe};
pub use scene::Scene;
pub use set::Pattern;
