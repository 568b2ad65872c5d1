//! Packs that a game can depend on.

use std::fs;
use std::path::{Path, PathBuf};

use farscroll_chunker::{Cutting, Options, Progress, chunk_group, file_stem};
use farscroll_table::{Importer, Publication};
use farscroll_world::Pack;

use crate::opening::{chunk, is_meant_as_pack, url_in};
use crate::{Error, builtin, cache};

/// What games are opened with: a pack is used where it is, unless that is the cache, and a raw map or a
/// folder of tiles is chunked into the game's folder. A pack at a URL is copied there.
pub const IMPORTER: Importer = Importer { import, publish };

fn publish(group: Publication, output: &Path) -> Result<(), String> {
    let Publication {
        built,
        title,
        author,
        licence,
        tags,
        is_geomorph,
        is_cut_by_rooms,
        level,
        ambient,
        scale,
    } = group;
    let cutting = if is_geomorph {
        Cutting::File
    } else if is_cut_by_rooms {
        Cutting::ROOMS
    } else {
        Cutting::default()
    };
    let options = Options { title: Some(title), author, licence, tags, cutting, ..Options::default() };
    chunk_group(built, level, (ambient, scale), output, &options).map_err(|error| error.to_string())
}

fn import(file: &Path, folder: &Path) -> Result<PathBuf, String> {
    let (pack, notes) =
        keep(file, folder, &Options::default(), &Progress::default()).map_err(|error| error.to_string())?;
    notes.iter().for_each(|note| tracing::warn!("{}: {note}", file.display()));
    Ok(pack)
}

/// The pack, and what chunking had to say.
pub(crate) fn keep(
    file: &Path,
    folder: &Path,
    import: &Options,
    progress: &Progress,
) -> Result<(PathBuf, Vec<String>), Error> {
    if farscroll_table::is_game(file) {
        return Err(Error::in_file(file, "it is a game, not a map"));
    }
    let mut notes = Vec::new();
    let pack = match is_meant_as_pack(file) {
        _ if file == Path::new(farscroll_table::BUILT_IN) => keep_made(folder, |pack| {
            fs::write(pack, builtin::bytes()?).map_err(|cause| Error::in_file(folder, cause))
        })?,
        _ if let Some(url) = url_in(file) => keep_made(folder, |pack| {
            // What is wrong with it is then said of the URL, and before all of it is fetched.
            farscroll_link::open_pack_at(url)?;
            let copy = fs::File::create(pack).map_err(|cause| Error::in_file(folder, cause))?;
            Ok(farscroll_link::download(url, &copy)?)
        })?,
        true if !cache::holds(file) => file.to_owned(),
        true => keep_made(folder, |copy| {
            fs::copy(file, copy).map(drop).map_err(|cause| Error::in_file(folder, cause))
        })?,
        false => keep_made(folder, |pack| {
            notes = chunk(file, pack, import, progress)?.0;
            Ok(())
        })?,
    };
    Ok((pack, notes))
}

/// Puts the pack that `make` writes in `folder`, named by its title. It replaces no file, and if the
/// same pack is already there, uses that.
pub(crate) fn keep_made(
    folder: &Path,
    make: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<PathBuf, Error> {
    let unwritable = |cause: std::io::Error| Error::in_file(folder, format!("cannot be written to: {cause}"));
    let work = tempfile::tempdir_in(folder).map_err(unwritable)?;
    let made = work.path().join("new.fspack");
    make(&made)?;
    fs::File::options().append(true).open(&made).and_then(|file| file.sync_all()).map_err(unwritable)?;
    let (stem, fingerprint) =
        Pack::open(&made).map(|pack| (file_stem(&pack.manifest().title), pack.fingerprint()))?;
    let is_usable = |path: &PathBuf| {
        !path.exists() || Pack::open(path).is_ok_and(|pack| pack.fingerprint() == fingerprint)
    };
    let path = numbered(folder, &stem, "fspack").find(is_usable).unwrap_or_default();
    if !path.exists() {
        fs::rename(&made, &path).map_err(unwritable)?;
    }
    Ok(path)
}

/// `stem.extension`, then `stem 2.extension`, and so on.
fn numbered(folder: &Path, stem: &str, extension: &str) -> impl Iterator<Item = PathBuf> {
    let names = std::iter::once(String::new()).chain((2u32..).map(|number| format!(" {number}")));
    names.map(move |number| folder.join(format!("{stem}{number}.{extension}")))
}

pub(crate) fn free_path(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    numbered(folder, stem, extension).find(|path| !path.exists()).unwrap_or_default()
}

/// Where a new file is offered when nothing open suggests a place.
pub(crate) fn documents() -> PathBuf {
    dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default()
}
