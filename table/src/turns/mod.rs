//! The turn order, and the locks and the paths that go by it.
//!
//! The game keeps an [`Order`], its [`Locks`], and a [`Trail`] for each tracked token that has moved. Nobody
//! reads those directly: each audience gets [`Turns`] and [`Path`]s that hold only what it knows.

mod locks;
mod order;
mod paces;
mod tracking;
mod trail;
mod witness;

pub(crate) use locks::Deed;
pub use locks::{Locks, Notice};
pub(crate) use order::Entry;
pub use order::{Order, Turn, Turns};
pub use paces::{Diagonals, square_of};
pub(crate) use tracking::{adjust, disguise, follow, reset};
pub use trail::{Dot, Path, Spent, Trail, foresee};
