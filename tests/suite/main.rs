//! The whole product's tests, as one program so that it is linked once.

mod app;
mod command_line;
mod cutting;
mod drawing;
mod language;
mod lighting;
mod packs;
mod party;
mod pictures;
mod playing;
mod saving;
mod sight;
mod streaming;
mod support;
mod table_ui;
mod uvtt;
mod window;
mod xvfb;
