//! What a host and a client put up with. `docs/limits.md` lists these for users.

use std::time::Duration;

/// One message to a host. A line that is a little too long still gets an answer.
pub const MESSAGE_BYTES: usize = farscroll_table::limits::LINE_BYTES + 1024;
/// The HTTP request that a connection starts with.
pub const REQUEST_BYTES: usize = 64 << 10;
/// Connections that have not yet shown an invite: in all, and from one address that is not this machine's.
pub const STRANGERS: usize = 256;
pub const STRANGERS_PER_ADDRESS: usize = 32;
/// The time to connect and show an invite.
pub const GREETING: Duration = Duration::from_secs(10);
/// The connections of one invite that are only for art.
pub const ART_CONNECTIONS: usize = 8;
/// A player may send this many lines a second, and take this share of the host's time.
pub const LINES_A_SECOND: u32 = 50;
pub const SHARE_OF_TIME: u32 = 10;
/// The same for asking for art.
pub const ASKS_A_SECOND: u32 = 2_000;
/// Allowance that is not used is kept for this long.
pub const BURST: Duration = Duration::from_secs(4);
/// What may wait to be sent to one connection before it is dropped.
pub const BACKLOG_BYTES: usize = 64 << 20;
/// Each side pings this often, and gives up after this much silence.
pub const PING: Duration = Duration::from_secs(5);
pub const SILENCE: Duration = Duration::from_secs(30);
/// The host's memory for tiles that it has made ready.
pub const READY_TILE_BYTES: usize = 128 << 20;
/// A client's cache of tiles on its disk.
pub const TILE_CACHE_BYTES: u64 = 1 << 30;
/// A pack that has to be fetched whole.
pub const DOWNLOAD_BYTES: u64 = 8 << 30;
