//! What a host is started with.

use std::sync::Arc;

use farscroll_table::Hall;
use parking_lot::Mutex;

pub const DEFAULT_LISTEN: &str = "0.0.0.0:47410";

pub type SharedHall = Arc<Mutex<Hall>>;

/// Each as a user gave it, and empty for the default.
#[derive(Clone, Debug, Default)]
pub struct HostOptions {
    pub listen: String,
    /// Where a tunnel or a reverse proxy can be reached.
    pub public_url: String,
}
