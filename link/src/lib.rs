//! Farscroll over a network.
//!
//! This crate moves bytes, and decides nothing of a game: a [`Host`] carries lines to a hall and its posts
//! back, and a [`Guest`] does the same for a client. Art goes beside them in binary frames, named by its
//! content. [`open_pack_at`] reads a pack from any web server.
//!
//! A guest is the same in a browser. Only its `system` differs: the socket, the cache and the tasks.

mod ask;
mod blank;
#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod error;
mod guest;
mod invite;
pub mod limits;
mod options;
mod page;
mod parts;

#[cfg(target_family = "wasm")]
use browser as system;
#[cfg(not(target_family = "wasm"))]
use desktop as system;

pub use blank::blanked;
#[cfg(target_family = "wasm")]
pub use browser::fetch_pack;
pub use error::Error;
pub use guest::{Guest, Standing, Traffic};
pub use invite::Invite;
pub use options::{DEFAULT_LISTEN, HostOptions, SharedHall};
pub use page::{NO_PAGE, Page};
pub use parts::is_url;
pub use system::{Host, download, open_pack_at, trim_cache};
