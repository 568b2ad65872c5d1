//! Finding a game's packs again.

use std::path::{Path, PathBuf};

use std::sync::Arc;

use farscroll_world::{Built, Pack, Scale};

use crate::error::{Result, refuse};
use crate::{PackRef, Refusal, quoted};

/// How a game has packs made.
#[derive(Clone, Copy)]
pub struct Importer {
    /// Given a file that a user names as a map, and a game's folder, returns a pack that the game can
    /// depend on: the file itself, or one made from it in that folder.
    pub import: fn(&Path, &Path) -> Result<PathBuf, String>,
    /// Writes a group as a pack.
    pub publish: fn(Publication, &Path) -> Result<(), String>,
}

/// A group, and how it is to be saved.
pub struct Publication {
    pub built: Arc<Built>,
    pub title: String,
    pub author: Option<String>,
    pub licence: Option<String>,
    pub tags: Vec<String>,
    pub is_geomorph: bool,
    pub is_cut_by_rooms: bool,
    /// How often its art is halved.
    pub level: u32,
    pub ambient: [u8; 3],
    pub scale: Option<Scale>,
}

impl Importer {
    /// For a game that is only looked at.
    pub(crate) const NONE: Self = Self {
        import: |file, _| Ok(file.to_owned()),
        publish: |_, _| Err("this game is only being read".to_owned()),
    };
}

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
