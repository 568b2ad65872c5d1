//! Keeps a second process from playing an open game.
//!
//! SQLite would keep the file sound, but each process would overwrite the other's changes from its
//! own memory. The system lets the lock go when its process dies, however that happens.

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use crate::Refusal;
use crate::error::Result;

pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub(super) fn take(path: PathBuf) -> Result<Self> {
        let unwritable =
            |cause: std::io::Error| Refusal::new(format!("its folder cannot be written to: {cause}"));
        loop {
            let file =
                File::options().create(true).append(true).read(true).open(&path).map_err(unwritable)?;
            match file.try_lock() {
                // The last holder may have deleted this file just before letting it go.
                Ok(()) if is_deleted(&file) => {}
                Ok(()) => return Ok(Self { path, _file: file }),
                Err(TryLockError::WouldBlock) => {
                    return Err(Refusal::new("it is open in another Farscroll; close that one first"));
                }
                Err(TryLockError::Error(cause)) => return Err(unwritable(cause)),
            }
        }
    }
}

#[cfg(unix)]
fn is_deleted(file: &File) -> bool {
    file.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) == 0)
}

/// Elsewhere the file is never deleted.
#[cfg(not(unix))]
fn is_deleted(_: &File) -> bool {
    false
}

impl Drop for Lock {
    fn drop(&mut self) {
        if cfg!(unix) {
            // A lock file that stays does no harm.
            _ = std::fs::remove_file(&self.path);
        }
    }
}
