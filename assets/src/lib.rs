//! The built-in map: a plan in text, and the art that is painted from it.
//!
//! In the plan, `#` is rock, `.` flagstones, `=` boards, `r` a rug, `~` water, `+` a door, `o` a
//! pillar and `*` a brazier.

mod paint;
mod plan;

pub use paint::{PX_PER_SQUARE, paint};
pub use plan::{Plan, TITLE};
