//! What happens on a map.
//!
//! A [`Table`] is an open game. Every change to it is one line of text given to [`Table::run`],
//! which checks who may do it, applies it, saves it and replies with events. The [`Game`] is a set
//! of small records; a command replaces some of them, and that one fact gives saving, undo and
//! events. Fog and a labyrinth's ground are too large to hold, and are read a block at a time.
//! A [`Hall`] is a table that others play at over a network, and a [`Mirror`] is what one of them holds.

mod act;
mod board;
mod chat;
mod commands;
mod dice;
mod easel;
mod error;
mod event;
mod explore;
mod fog;
mod game;
mod history;
mod invites;
mod lands;
mod language;
pub mod limits;
mod looking;
mod objects;
mod overlay;
mod packs;
mod pictures;
mod receipts;
mod script;
mod share;
mod store;
mod survey;
mod table;
mod token;
mod travel;
mod turns;
mod upkeep;
mod walk;

pub use board::{AMBIENTS, Board, Grid, PackRef};
pub use chat::Message;
pub use dice::Roll;
pub use error::{Error, Refusal};
pub use event::{Event, Reply};
pub use game::{
    Audience, Game, MapId, ObjectId, OverlayId, Person, PictureId, Player, PlayerId, PortalId, TokenId,
};
pub use invites::{Address, Hosting};
pub use language::{Completion, colour_text, is_blank, point_text, quoted, reference, shortened};
pub use looking::{Knowledge, Poses};
pub use objects::{Body, Material, Object, Weight};
pub use overlay::{Overlay, Shape};
pub use packs::{BUILT_IN, Importer, Publication};
pub use pictures::decode_picture;
pub use script::{Failure, Runner, run_script};
pub use share::{
    Client, Greeting, Hall, Heard, Mirror, PROTOCOL, Post, Rebuff, SeatId, TileOrder, TileSource,
};
pub use store::is_game;
pub use survey::{Survey, read_eyes};
pub use table::{Table, folder_for_new};
pub use token::{Token, Torch};
pub use travel::{Destination, Encounter, Portal, Trek};
pub use turns::{Diagonals, Dot, Locks, Notice, Order, Path, Trail, Turn, Turns, foresee, square_of};
pub use walk::{Stretch, Walk, route, snap};
