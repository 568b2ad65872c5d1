//! The editor's commands. Each reads some objects, and gives a name a new value.
//!
//! A name keeps its id through every value that it is given, so a map that plays it, and a tab, follow along.

pub(super) mod cells;
pub(super) mod doors;
pub(super) mod exchange;
pub(super) mod groups;
pub(super) mod layers;
pub(super) mod masks;
mod names;
pub(super) mod objects;
pub(super) mod placing;
pub(super) mod stencilling;
mod work;

use super::Command;

/// All of these are the GM's.
pub(super) const fn command(
    usage: &'static str,
    about: &'static str,
    example: &'static str,
    run: fn(&mut crate::act::Act, &crate::language::Args) -> crate::error::Result<serde_json::Value>,
) -> Command {
    Command { usage, about, example, is_gms: true, run }
}
