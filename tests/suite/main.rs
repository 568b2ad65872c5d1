//! The whole product's tests, as one program so that it is linked once.

mod app;
mod command_line;
mod cutting;
mod drawing;
mod geomorphs;
mod labyrinth_ui;
mod labyrinths;
mod language;
mod lighting;
mod mazes;
mod packs;
mod party;
mod pictures;
mod playing;
mod saving;
mod seat;
mod sight;
mod stitching;
mod streaming;
mod support;
mod table_ui;
mod tiles;
mod uvtt;
mod window;
mod xvfb;
