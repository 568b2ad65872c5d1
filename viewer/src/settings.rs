//! What a user has chosen for this machine, and the game that they were last in.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use farscroll_world::budget::{self, Budget};
use serde::{Deserialize, Serialize};

use crate::Error;

const FILE: &str = "settings.ron";
/// A game's path, or an invite.
const LAST_GAME: &str = "last-game.txt";

/// The budgets themselves are the program's, and are here only in the file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `None` if nothing is to be kept.
    folder: Option<PathBuf>,
    /// Whether a view that moves is drawn coarser when frames run late.
    pub lowers_resolution: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Saved {
    lower_resolution: bool,
    /// Only those that are not as usual.
    memory_mb: BTreeMap<String, usize>,
}

impl Default for Saved {
    fn default() -> Self {
        Self { lower_resolution: true, memory_mb: BTreeMap::new() }
    }
}

fn budget_named(name: &str, megabytes: usize) -> Result<&'static Budget, String> {
    let budget = budget::ALL
        .into_iter()
        .find(|budget| budget.name.eq_ignore_ascii_case(name.trim()))
        .ok_or_else(|| {
            format!(
                "memory_mb has no \"{name}\"; it takes {}",
                budget::ALL.map(|budget| budget.name).join(", ")
            )
        })?;
    match (budget.least..=Budget::MOST).contains(&megabytes) {
        true => Ok(budget),
        false => {
            Err(format!("{} is {megabytes}; it may be {} to {} MB", budget.name, budget.least, Budget::MOST))
        }
    }
}

/// Only its owner can read it, since an invite is a secret.
fn write(folder: &Path, name: &str, text: &str) -> Result<(), Error> {
    let whole = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(folder.join(name)).map(drop)?)
    };
    whole().map_err(|cause| Error::in_file(&folder.join(name), format!("cannot be written: {cause}")))
}

impl Settings {
    /// Reads the user's own, and sets the program's budgets.
    pub fn load() -> Result<Self, Error> {
        let own = || Some(dirs::config_dir()?.join("farscroll"));
        let folder = std::env::var_os("FARSCROLL_SETTINGS").map(PathBuf::from).or_else(own);
        folder.map_or(Ok(Self::unsaved(Saved::default().lower_resolution)), Self::load_from)
    }

    pub fn load_from(folder: PathBuf) -> Result<Self, Error> {
        let file = folder.join(FILE);
        let saved: Saved = match std::fs::read(&file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Saved::default(),
            Err(cause) => return Err(Error::in_file(&file, cause)),
            Ok(bytes) if bytes.trim_ascii().is_empty() => Saved::default(),
            Ok(bytes) => farscroll_world::parse_ron(&bytes).map_err(|cause| Error::in_file(&file, cause))?,
        };
        for (name, &megabytes) in &saved.memory_mb {
            budget_named(name, megabytes).map_err(|cause| Error::in_file(&file, cause))?.set(megabytes);
        }
        Ok(Self { folder: Some(folder), lowers_resolution: saved.lower_resolution })
    }

    pub fn unsaved(lowers_resolution: bool) -> Self {
        Self { folder: None, lowers_resolution }
    }

    pub(crate) fn save(&self) -> Result<(), Error> {
        let Some(folder) = self.folder.as_ref().filter(|_| !crate::IS_PAGE) else { return Ok(()) };
        let chosen = budget::ALL.into_iter().filter(|budget| budget.megabytes() != budget.usual);
        let memory_mb = chosen.map(|budget| (budget.name.to_owned(), budget.megabytes())).collect();
        let text =
            farscroll_world::print_ron(&Saved { lower_resolution: self.lowers_resolution, memory_mb }, 2);
        write(folder, FILE, &text.map_err(|cause| Error::in_file(folder, cause))?)
    }

    pub(crate) fn last_game(&self) -> Option<String> {
        std::fs::read_to_string(self.folder.as_ref()?.join(LAST_GAME)).ok()
    }

    /// Play goes on without it.
    pub(crate) fn note_game(&self, game: &str) {
        if let Some(Err(error)) = self.folder.as_ref().map(|folder| write(folder, LAST_GAME, game)) {
            tracing::debug!("{error}");
        }
    }
}
