//! Why a map could not be chunked.

use std::io;
use std::path::{Path, PathBuf};

/// A cause, with the input or output file that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct Error {
    pub file: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("cannot be written: {0}")]
    Write(io::Error),
    #[error("it is cut off, or part of it is lost; download or export it again")]
    CutOff,
    #[error("a damaged JPEG, or one of a rare kind that is not read: {}", .0.to_string().trim())]
    Jpeg(zune_jpeg::errors::DecodeErrors),
    #[error("damaged PNG: {0}")]
    Png(png::DecodingError),
    #[error("damaged WebP: {0}")]
    WebP(String),
    #[error("damaged Universal VTT: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Unsound(#[from] farscroll_world::Fault),
    #[error("{0}")]
    Refused(String),
    /// Each scene has its name, and its id if it has one.
    #[error("{}", which_scene(missing.as_deref(), scenes))]
    WhichScene { missing: Option<String>, scenes: Vec<(String, Option<String>)> },
    /// It holds where the art was looked for.
    #[error("{0}; give it with --image FILE, or do without by --image none")]
    NoArt(String),
    #[error("cancelled; nothing was written")]
    Cancelled,
}

fn which_scene(missing: Option<&str>, scenes: &[(String, Option<String>)]) -> String {
    let lines = scenes.iter().map(|(name, id)| {
        format!("\n  {:16}  {name}", id.as_deref().unwrap_or_default().escape_debug().to_string())
    });
    let trouble = missing
        .map_or(format!("it holds {} scenes", scenes.len()), |name| format!("it has no scene {name:?}"));
    format!(
        "{trouble}; pick one with --scene and its id or its name, or take them all with --all:{}",
        lines.collect::<String>()
    )
}

impl Cause {
    pub(crate) fn in_file(self, file: &Path) -> Error {
        Error { file: file.to_owned(), cause: self }
    }
}

/// Returns [`Cause::Refused`] with a formatted message.
macro_rules! refuse {
    ($($cause:tt)+) => {
        return Err($crate::Cause::Refused(format!($($cause)+)))
    };
}
pub(crate) use refuse;
