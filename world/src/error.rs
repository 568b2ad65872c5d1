//! Why a pack could not be read.

use std::io;

/// A fault, with the pack or the file in it that has it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct Error {
    pub file: String,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a pack, or cut off before its end ({0})")]
    Zip(#[from] rawzip::Error),
    #[error(transparent)]
    Ron(#[from] Box<ron::error::SpannedError>),
    #[error("damaged JPEG: {}", .0.to_string().trim())]
    Jpeg(#[from] zune_jpeg::errors::DecodeErrors),
    #[error("damaged picture: {0}")]
    Picture(#[from] image::ImageError),
    #[error("missing from the pack")]
    Missing,
    #[error("damaged, or the pack has changed since it was opened")]
    Damaged,
    #[error("made in pack format {found}, and this Farscroll reads up to format {known}; update Farscroll")]
    Newer { found: u32, known: u32 },
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// Whether it is the network's, so that the same read may work later.
    pub fn may_pass(&self) -> bool {
        matches!(&self.fault, Fault::Io(cause) if cause.kind() == io::ErrorKind::NotConnected)
    }

    /// Whether what was read is still on its way, in a browser.
    pub fn is_early(&self) -> bool {
        matches!(&self.fault, Fault::Io(cause) if cause.kind() == io::ErrorKind::WouldBlock)
    }
}

impl Fault {
    pub(crate) fn in_file(self, file: impl Into<String>) -> Error {
        Error { file: file.into(), fault: self }
    }
}

/// Fails with [`Fault::Invalid`] unless the condition holds.
macro_rules! require {
    ($holds:expr, $($cause:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Fault::Invalid(format!($($cause)+)));
        }
    };
}
pub(crate) use require;
