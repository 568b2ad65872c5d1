//! What a map is.
//!
//! A [`Map`] is a [`Layer`] of placements, each of which puts a [`Chunk`] somewhere, turned or
//! mirrored. A chunk's ground is a region of some [`Art`], which is stored as a pyramid of tiles.
//! A [`Pack`] holds all of these in one file. In play, a [`Land`] is a pack's map, chunks laid by hand,
//! a [`Labyrinth`] or a [`Group`] of layers, and a [`Stream`] keeps the part of it that a [`Camera`] sees in memory.
//! [`Scenery`] says what its walls let an eye see and a token pass, and a [`Mask`] records ground.
//! Positions are in squares, with x to the right and y down.

mod area;
mod art;
mod bitmap;
pub mod budget;
mod cache;
mod camera;
mod chunk;
mod error;
mod extra;
mod fixtures;
mod geometry;
mod group;
mod land;
mod layer;
pub mod limits;
mod map;
mod mask;
mod maze;
mod names;
mod orientation;
mod outline;
mod pack;
mod passages;
mod placeable;
mod plot;
mod sight;
mod spill;
mod stencil;
mod stream;
mod terrain;
mod thumbnail;
mod tile;
mod vision;

pub use area::Area;
pub use art::{Art, ArtId, TILE_SIDE, TileKey};
pub use bitmap::{Bitmap, Part, lattice};
pub use cache::Memo;
pub use camera::Camera;
pub use chunk::{Chunk, ChunkHead, ChunkId, Exit, Ground, Reach};
pub use error::{Error, Fault};
pub use extra::{Extra, Thing};
pub use fixtures::{Fixture, FixtureId};
pub use geometry::{Rect, Segment, tidy};
pub use glam::{DAffine2, DVec2, IVec2, UVec2, dvec2, ivec2, uvec2};
pub use group::{
    Built, CellBlock, Content, Group, GroupLayer, Kit, Paint, Placeable, Repainted, Stamp, merge, rejoined,
};
pub use land::stitch::without;
pub use land::{Fetch, Fit, Land, Layout, Looks, Piece, Placed, Shelf, Site, Told, WIDEST_TOLD_VIEW};
pub use layer::{Layer, Placement, PlacementId};
pub use map::Map;
pub use mask::{Block, BlockKey, DOTS_PER_SQUARE, Mask, Spans};
pub use maze::{
    Archive, BlockAt, Dice, ENCOUNTER, ENTRANCE, Edit, GOAL, Geomorph, Holds, Labyrinth, Maze, MazeBlock,
    MazeTile, Query, SIDES, Saved, SetSummary, Shifts, TileSummary, Trouble, Way, side_of,
};
pub use names::{fold, fold_tag, shortened_name, tidy_name};
pub use orientation::Orientation;
pub use outline::Outline;
pub use pack::{
    EncodedTile, Lighting, Manifest, Pack, PackWriter, Scale, Storey, Summary, TileFormat, parse_ron,
    print_ron,
};
pub use passages::Passages;
pub use placeable::{Blocks, Cone, Door, DoorKind, DoorState, Light, LocalId, Stops, Wall};
pub use plot::{Plot, PlotArt, PlotKey, Spot, Walls, join_walls};
pub use sight::{Fan, GRAZE, Passing, Pieces, Scenery, Sense, split_at_crossings};
pub use spill::Spill;
pub use stencil::{Algebra, Stencil};
pub use stream::{
    CacheFigures, Coming, Loaded, Loader, Motion, Patch, Reply, Request, Source, Step, Stream, TileChange,
    View,
};
pub use terrain::{Cell, Cells, Kind, PAINTED_PX_PER_SQUARE, Prop, Skin, Slot, Square, Terrain};
pub use tile::{GUTTER, TileImage, premultiply};
pub use vision::{Eye, Glimpse, Lamp, Vision, is_dark};
