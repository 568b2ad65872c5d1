//! The sizes past which a pack is refused. `docs/limits.md` lists them for users.

/// The furthest that anything may lie from the origin, in squares. An `f64` resolves a
/// thousandth of a square there.
pub const COORDINATE: f64 = 1e12;
/// The longest side of a picture, in pixels.
pub const ART_SIDE: u32 = 200_000;
/// The fewest and the most pixels of art to a square.
pub const PX_PER_SQUARE: std::ops::RangeInclusive<f64> = 1.0..=16_384.0;
/// Chunks in one pack.
pub const CHUNKS: usize = 1_000_000;
/// Placements in one pack.
pub const PLACEMENTS: usize = 10_000_000;
/// Chunks in a pack that a labyrinth draws from.
pub const GEOMORPHS: u32 = 10_000;

/// The longest side of a chunk of painted cells, in squares.
pub const CELLS_SIDE: i32 = 256;

/// The longest side of a group's canvas or of a mask, in squares, and the furthest that either lies from the origin.
pub const CANVAS_SIDE: i32 = 8192;
pub const CANVAS_REACH: i32 = 10_000_000;

/// The furthest that a token sees or a light shines, in squares.
pub const RANGE: f64 = 200.0;
/// Bytes in one tile's file.
pub const TILE_BYTES: u64 = 16 << 20;
/// Bytes in the manifest, or in one chunk's file.
pub const RON_BYTES: u64 = 64 << 20;
/// Bytes in the list of placements.
pub const LAYOUT_BYTES: u64 = 1 << 30;
