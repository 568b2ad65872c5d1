//! The window, and the same frames without one.
//!
//! [`App`] holds all state and knows only egui: input moves its camera, and its stage turns that
//! camera into a picture. The `window` module gives it winit's events and a surface, and draws only
//! when something has changed. `render` and `bench` drive a stage with no app.

mod app;
mod bench;
mod builtin;
mod cache;
mod controls;
mod error;
mod opening;
mod overlay;
mod panels;
mod rig;
mod stage;
mod still;
mod window;

pub use app::{App, Launch};
pub use bench::{BenchReport, bench, bench_in_window};
pub use builtin::builtin;
pub use error::Error;
pub use opening::open_pack;
pub use overlay::Overlays;
pub use stage::{Frame, Framing};
pub use still::{Offscreen, render};
pub use window::run;
