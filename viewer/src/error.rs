//! Why the viewer could not do what was asked.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Pack(#[from] farscroll_world::Error),
    #[error(transparent)]
    Chunker(#[from] farscroll_chunker::Error),
    #[error(transparent)]
    Gpu(#[from] farscroll_renderer::GpuError),
    #[error(transparent)]
    Game(#[from] farscroll_table::Error),
    #[error(transparent)]
    Link(#[from] farscroll_link::Error),
    #[error(transparent)]
    Refused(#[from] farscroll_table::Refusal),
    #[error("{}: {cause}", file.display())]
    File { file: PathBuf, cause: String },
    #[error("cancelled")]
    Cancelled,
    #[error("that is too much of a labyrinth to draw; give a --zoom of at least {0}")]
    TooWide(f64),
    #[error("cannot open a window: {0}. `farscroll render` draws a picture with no display")]
    NoWindow(String),
}

impl Error {
    pub(crate) fn in_file(file: &Path, cause: impl ToString) -> Self {
        Self::File { file: file.to_owned(), cause: cause.to_string() }
    }
}
