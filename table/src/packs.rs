//! Finding a game's packs again.

use std::path::{Path, PathBuf};

use farscroll_world::Pack;

use crate::error::{Result, refuse};
use crate::{PackRef, Refusal, quoted};

/// Given a file that a user names as a map, and a game's folder, returns a pack that the game can
/// depend on: the file itself, or one made from it in that folder.
pub type Importer = fn(&Path, &Path) -> Result<PathBuf, String>;

/// What stands for the built-in geomorphs where a pack is wanted. An [`Importer`] must know it.
pub const BUILT_IN: &str = "built-in";

impl PackRef {
    /// For a pack that is only in memory.
    pub(crate) fn unsaved(fingerprint: u64) -> Self {
        Self { relative: String::new(), absolute: String::new(), fingerprint }
    }

    /// `folder` must be canonical.
    pub(crate) fn new(path: &Path, folder: &Path, fingerprint: u64) -> Result<Self> {
        let absolute = path.canonicalize().map_err(|cause| crate::Error::in_file(path, cause))?;
        let relative = pathdiff::diff_paths(&absolute, folder).unwrap_or_else(|| absolute.clone());
        let (Some(relative), Some(absolute)) = (relative.to_str(), absolute.to_str()) else {
            refuse!("{}: its path is not Unicode, so a game cannot record it", absolute.display());
        };
        let relative = relative.replace(std::path::MAIN_SEPARATOR, "/");
        Ok(Self { relative, absolute: absolute.to_owned(), fingerprint })
    }

    /// What a command calls it.
    pub fn word(&self) -> String {
        if self.absolute.is_empty() { BUILT_IN } else { &self.absolute }.to_owned()
    }

    pub(crate) fn file_name(&self) -> &str {
        self.relative.rsplit('/').next().unwrap_or_default()
    }

    /// Looks where it lay from the game, then where it lay, then beside the game.
    pub(crate) fn find(&self, folder: &Path, map: &str) -> Result<(Pack, PathBuf)> {
        let places =
            [folder.join(&self.relative), PathBuf::from(&self.absolute), folder.join(self.file_name())];
        let mend = |file: &str| format!("`pack update {file} --map {}`", quoted(map));
        let mut trouble = None;
        for path in places.into_iter().filter(|path| path.exists()) {
            let cause = match Pack::open(&path) {
                Ok(pack) if pack.fingerprint() == self.fingerprint => return Ok((pack, path)),
                Ok(_) => {
                    let path = path.display().to_string();
                    format!(
                        "{path}: this pack has changed since the game last used it; to take it as it is now, run {}",
                        mend(&quoted(&path))
                    )
                }
                Err(cause) => cause.to_string(),
            };
            trouble.get_or_insert(cause);
        }
        Err(Refusal::about_pack(trouble.unwrap_or_else(|| {
            format!(
                "{}: this pack is missing; put it back, or beside the game, or run {}",
                folder.join(&self.relative).display(),
                mend("FILE")
            )
        })))
    }
}
