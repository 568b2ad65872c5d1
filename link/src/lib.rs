//! Farscroll over a network.
//!
//! This crate moves bytes, and decides nothing of a game: a [`Host`] carries lines to a hall and its posts
//! back, and a [`Guest`] does the same for a client. Art goes beside them in binary frames, named by its
//! content. [`open_pack_at`] reads a pack from any web server.

mod ask;
mod cache;
mod error;
mod guest;
mod host;
mod invite;
pub mod limits;
mod tls;
mod web;

pub use cache::trim_cache;
pub use error::Error;
pub use guest::{Guest, Standing, Traffic};
pub use host::{DEFAULT_LISTEN, Host, HostOptions, SharedHall};
pub use invite::Invite;
pub use web::{download, is_url, open_pack_at};
