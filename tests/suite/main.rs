//! The whole product's tests, as one program so that it is linked once.

mod app;
mod command_line;
mod cutting;
mod drawing;
mod packs;
mod pictures;
mod streaming;
mod support;
mod uvtt;
mod window;
mod xvfb;
