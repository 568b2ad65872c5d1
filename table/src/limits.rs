//! The sizes past which a command is refused. `docs/limits.md` lists them for users.

pub const LINE_BYTES: usize = 256 << 10;
/// Letters in the name of a token, a player, a map or a marker.
pub const NAME_LETTERS: usize = 80;
pub const NOTE_LETTERS: usize = 10_000;
pub const MAPS: usize = 1_000;
pub const PLAYERS: usize = 500;
pub const TOKENS: usize = 20_000;
pub const MARKERS: usize = 20;
/// Walls, doors and lights that a game adds or changes.
pub const FIXTURES: usize = 500_000;
/// Those that one map draws from.
pub const PACKS: usize = 200;
/// Chunks laid by hand.
pub const PIECES: usize = 50_000;
pub const PORTALS: usize = 10_000;
pub const OVERLAYS: usize = 50_000;
pub const OVERLAYS_PER_PLAYER: usize = 2_000;
/// In squares: the longest walk, and the largest wall, template or prop.
pub const LENGTH: f64 = 1_000.0;
/// In squares.
pub const TOKEN_SIZE: std::ops::RangeInclusive<f64> = 0.1..=50.0;
/// The side of the largest area that one command reveals or hides, in squares.
pub const FOG_SIDE: f64 = 4_096.0;
/// The same in a labyrinth, in cells. All of that ground is made and saved.
pub const FOG_CELLS: f64 = 200.0;
/// Groups, masks and tables of weights.
pub const OBJECTS: usize = 1_000;
/// In one group.
pub const LAYERS: usize = 64;
/// The pictures of one group's chunks, counting each again wherever it lies otherwise.
pub const STAMPS: usize = 1_000;
/// In all of a game's layers: blocks of 64 by 64 squares that are not empty, and placeables.
pub const CELL_BLOCKS: usize = 500_000;
pub const PLACEABLES: usize = 1_000_000;
/// In squares: a brush's side, and all that one stroke covers, counted again at each step.
pub const BRUSH: i32 = 64;
pub const STROKE: usize = 100_000_000;
pub const WEIGHTS: usize = 256;
pub const MATERIALS: usize = 500;
/// The pixels of a group that is saved as a pack: the most by default, and the most at all.
pub const SAVED_PIXELS: [u64; 2] = [1 << 28, 1 << 32];
/// How deep scripts call scripts, the lines that one call runs in all, and the size of each.
pub const SCRIPT_DEPTH: u32 = 16;
pub const SCRIPT_LINES: u32 = 100_000;
pub const SCRIPT_BYTES: u64 = 16 << 20;
/// The steps that each person can undo.
pub const UNDO_STEPS: i64 = 200;
/// The numbered commands whose replies are kept for each person.
pub const RECEIPTS: i64 = 1_000;
/// The side of a picture for a token or a prop, in pixels.
pub const PICTURE_SIDE: u32 = 16_384;
/// The points of all of one player's drawings.
pub const POINTS_PER_PLAYER: usize = 200_000;
/// The longest reply that is kept for a numbered command. A longer one changed nothing.
pub const RECEIPT_BYTES: usize = 64 << 10;
/// The clients of each person whose numbered commands are remembered.
pub const CLIENTS: i64 = 16;
pub const CHAT_LETTERS: usize = 2_000;
/// The messages that a game keeps, and those that someone who joins is sent.
pub const CHAT_KEPT: i64 = 20_000;
pub const CHAT_SHOWN: usize = 100;
/// Entries in the turn order.
pub const TURNS: usize = 500;
/// The squares of a path, past which its oldest become one.
pub const PATH_SQUARES: usize = 500;
/// In one roll.
pub const DICE: usize = 200;
pub const DIE_SIDES: u32 = 100_000;
/// The connections that one invite may have at once.
pub const SEATS_PER_PERSON: usize = 4;
/// The most ground that one connection's view takes in, in square squares.
pub const VIEW_AREA: f64 = 1_200_000.0;
/// The chunks past which a connection is told only of those near its tokens.
pub const PLOTS_HELD: usize = 20_000;
/// The commands that a client lets wait for a host.
pub const UNANSWERED: usize = 256;
