//! The text of commands. Each command's usage line is its grammar: the parser, help, completion
//! and the reference page are all read from it.

mod complete;
mod grammar;
mod help;
mod values;
mod words;

pub use complete::Completion;
pub(crate) use complete::complete;
pub(crate) use farscroll_world::fold;
pub(crate) use grammar::{Args, Grammar, find};
pub(crate) use help::help;
pub use help::reference;
pub(crate) use values::number;
pub use values::{colour_text, point_text, shortened};
pub(crate) use words::{ARROW, Word, numbered};
pub use words::{is_blank, quoted};
