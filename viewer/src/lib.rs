//! The window, and the same frames without one.
//!
//! [`App`] holds all state and knows only egui: input moves its camera and, in a game, forms commands;
//! a stage and a lens turn the result into a picture. The `window` module gives it winit's events and a
//! surface, and draws only when something has changed. `render` and `bench` drive a stage with no app.
//! In a browser, the `web` crate does the window's part.

#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports, reason = "what only the window uses"))]

mod app;
#[cfg(not(target_family = "wasm"))]
mod bench;
mod builtin;
mod cache;
mod controls;
mod dialog;
mod error;
mod export;
mod fields;
mod joining;
mod keep;
mod opening;
mod overlay;
mod pace;
mod painter;
mod panels;
mod picker;
mod play;
mod props;
mod question;
mod rig;
mod scene;
mod settings;
mod sheet;
mod showing;
mod stage;
mod stats;
mod still;
mod surface;
mod task;
mod tv;
#[cfg(not(target_family = "wasm"))]
mod window;
mod workshop;

pub use app::{App, Launch};
#[cfg(not(target_family = "wasm"))]
pub use bench::{BenchReport, BenchScene, Course, Stride, bench, bench_in_window, wander};
pub use builtin::{builtin, builtin_labyrinth};
pub use error::Error;
pub use export::{ExportOptions, Exported, export};
pub use joining::join;
pub use keep::IMPORTER;
pub use opening::open_pack;
pub use overlay::Overlays;
pub use painter::Painter;
pub use scene::Viewpoint;
pub use settings::Settings;
pub use sheet::contact_sheet;
pub use stage::{Frame, Framing};
pub use still::{Offscreen, Subject, render};
pub use surface::{Surface, Unready};
#[cfg(not(target_family = "wasm"))]
pub use window::run;

/// A page has no files and hosts nothing. What this cuts off is left out of its download.
const IS_PAGE: bool = cfg!(target_family = "wasm");
