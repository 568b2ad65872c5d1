//! Why a game could not be opened, or a command was refused.

use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct Error {
    pub file: PathBuf,
    pub cause: String,
}

impl Error {
    pub(crate) fn in_file(file: &Path, cause: impl ToString) -> Self {
        Self { file: file.to_owned(), cause: cause.to_string() }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub message: String,
    /// The bytes of the line that are at fault.
    pub span: Option<Range<usize>>,
    /// Whether the game's file failed, so that nothing since the last commit can be trusted.
    pub(crate) is_storage: bool,
    /// Whether it tells of a pack's file, which is no business of a player's.
    pub(crate) is_about_pack: bool,
    /// What everyone is told of it.
    pub(crate) notice: Option<String>,
}

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

impl Refusal {
    pub fn new(message: impl ToString) -> Self {
        Self {
            message: message.to_string(),
            span: None,
            is_storage: false,
            is_about_pack: false,
            notice: None,
        }
    }

    pub(crate) fn about_pack(cause: impl ToString) -> Self {
        Self { is_about_pack: true, ..Self::new(cause) }
    }

    pub(crate) fn storage(cause: impl ToString) -> Self {
        Self { is_storage: true, ..Self::new(cause) }
    }
}

impl From<farscroll_world::Error> for Refusal {
    fn from(cause: farscroll_world::Error) -> Self {
        Self::about_pack(cause)
    }
}

impl From<farscroll_world::Trouble> for Refusal {
    fn from(trouble: farscroll_world::Trouble) -> Self {
        Self::about_pack(trouble)
    }
}

impl From<Error> for Refusal {
    fn from(cause: Error) -> Self {
        Self::new(cause)
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => Self::storage("the disk is full"),
            Some(rusqlite::ErrorCode::SystemIoFailure) => Self::storage("the disk failed, or is full"),
            Some(rusqlite::ErrorCode::DatabaseCorrupt) => {
                Self::storage("it is damaged, or cut off before its end")
            }
            _ => Self::storage(cause),
        }
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(cause: serde_json::Error) -> Self {
        Self::storage(format!("a record is damaged: {cause}"))
    }
}

/// Returns a [`Refusal`] that points at no word.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Refusal::new(format!($($message)+)))
    };
}
pub(crate) use refuse;
