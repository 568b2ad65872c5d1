//! Opening a pack or a raw map.

use std::path::{Path, PathBuf};

use farscroll_chunker::{Cutting, Options, Progress, is_foundrys};
use farscroll_world::Pack;

use crate::task::Task;
use crate::workshop::Recipe;
use crate::{Error, cache, keep};

pub(crate) struct Opened {
    pub(crate) pack: Pack,
    pub(crate) path: PathBuf,
    /// For its user.
    pub(crate) notes: Vec<String>,
    /// For a raw map that is opened alone.
    pub(crate) recipe: Option<Recipe>,
}

pub(crate) fn url_in(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| farscroll_link::is_url(text))
}

/// Opens a pack, on this machine or at a URL. Given some other file, it says how to make a pack of it.
pub fn open_pack(path: &Path) -> Result<Pack, Error> {
    if let Some(url) = url_in(path) {
        return Ok(farscroll_link::open_pack_at(url)?);
    }
    if path.is_file() && !is_meant_as_pack(path) {
        return Err(Error::in_file(path, "it is not a pack; `farscroll chunk` makes one from a map"));
    }
    Ok(Pack::open(path)?)
}

/// Makes a pack of a raw map, or of a folder of tiles. Returns the notes for its user, and whether other
/// pictures were read too.
pub(crate) fn chunk(
    input: &Path,
    pack: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<(Vec<String>, bool), Error> {
    let cutting = if input.is_dir() && !is_foundrys(input) { Cutting::File } else { options.cutting };
    let report = farscroll_chunker::chunk(
        &[input.to_owned()],
        pack,
        &Options { cutting, ..options.clone() },
        progress,
    )?;
    let note = |(file, note): (PathBuf, String)| match file.strip_prefix(input) {
        Ok(tile) if file != input => format!("{} {note}", tile.display()),
        _ => note,
    };
    let failures =
        report.failures.into_iter().map(|failure| (failure.file, format!("was left out: {}", failure.cause)));
    let has_links = !report.linked_images.is_empty() || farscroll_chunker::is_recipe(input);
    Ok((failures.chain(report.notes).map(note).collect(), has_links))
}

/// Content decides. Only a file too short to tell goes by its name.
pub(crate) fn is_meant_as_pack(path: &Path) -> bool {
    if path.is_dir() {
        return path.join("manifest.ron").exists();
    }
    let is_stub = path.metadata().is_ok_and(|file| file.len() < 4);
    url_in(path).is_some()
        || Pack::is_at(path) && !is_foundrys(path)
        || is_stub && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fspack"))
}

/// Opens a file, and chunks it first if it is a raw map. With a game's folder, the pack is one that the game can
/// depend on.
pub(crate) fn start(
    path: PathBuf,
    import: Options,
    game: Option<PathBuf>,
    ui: &egui::Context,
) -> Task<Opened> {
    Task::start(ui, path.clone(), move |progress| {
        let open =
            |(path, notes): (PathBuf, _)| Ok(Opened { pack: open_pack(&path)?, path, notes, recipe: None });
        match game {
            Some(folder) => keep::keep(&path, &folder, &import, progress).and_then(open),
            None if is_meant_as_pack(&path) => open((path, Vec::new())),
            None if path.is_dir() && !is_foundrys(&path) => cache::pack_for(&path, &import, progress),
            None => {
                let recipe = Recipe::for_file(&path, import)?;
                Ok(Opened {
                    recipe: Some(recipe.clone()),
                    ..cache::pack_for(&recipe.map, &recipe.uncut(), progress)?
                })
            }
        }
    })
}
