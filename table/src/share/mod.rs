//! A game that others play over a network, with no network in it.
//!
//! A [`Hall`] is a table with a seat for each connection. After every command each seat works out what
//! its person may now know, and is sent the difference from what it was sent before. No event of a
//! command is passed on, so nothing can leak by being forgotten in a filter. At the far end a [`Client`]
//! numbers commands and keeps a [`Mirror`] of what it was told. `docs/protocol.md` describes the messages.

mod client;
mod hall;
mod mirror;
mod news;
mod seat;

pub use client::{Client, Heard};
pub use hall::{Hall, Post, SeatId};
pub use mirror::Mirror;
pub use news::{Greeting, PROTOCOL, Rebuff};
pub use seat::{TileOrder, TileSource};
