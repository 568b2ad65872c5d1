//! Finds the tiles in folders, with their names and all that is said of them.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use farscroll_world::{ENCOUNTER, ENTRANCE, GOAL, fold, fold_tag, limits};
use walkdir::WalkDir;

use super::notes::{FILE_NAME, Notes};
use crate::foundry::Floor;
use crate::source::title;
use crate::{Cause, Error, Options, Report};

const DEEPEST: usize = 16;
/// Files that are looked at, whether or not they are tiles.
const MOST_FILES: usize = 20 * limits::GEOMORPHS as usize;
const UVTT: [&str; 3] = ["dd2vtt", "uvtt", "df2vtt"];
const PICTURES: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    /// No other has it.
    pub(crate) name: String,
    /// The part of the file that it is, if that is one of Foundry's.
    pub(crate) floor: Option<Floor>,
    pub(super) notes: Notes,
}

fn file_name(path: &Path) -> String {
    fold(&path.file_name().unwrap_or_default().to_string_lossy())
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Entry {
    pub(crate) fn named(path: PathBuf, name: String) -> Self {
        Self { path, name, floor: None, notes: Notes::default() }
    }

    pub(crate) fn of_floor(path: PathBuf, name: String, floor: Floor) -> Self {
        Self { floor: Some(floor), ..Self::named(path, name) }
    }

    pub(crate) fn with_exits(mut self, exits: Option<crate::Pattern>) -> Result<Self, Cause> {
        if exits.as_ref().is_some_and(|exits| exits.0.is_empty()) {
            return Err(Cause::Refused(
                "a geomorph needs an exit; paint floor up to an edge, or use `place exit`".to_owned(),
            ));
        }
        self.notes.exits = exits;
        Ok(self)
    }

    pub(crate) fn is_painted(&self) -> bool {
        extension(&self.path) == "ron"
    }
}

/// Those that are not hidden, in the order of their names.
pub(crate) fn files_under(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let walk =
        WalkDir::new(folder).follow_links(true).max_depth(DEEPEST).sort_by_key(|file| file_name(file.path()));
    let is_shown = |file: &walkdir::DirEntry| {
        file.depth() == 0 || !file_name(file.path()).starts_with('.') && file.file_name() != "__MACOSX"
    };
    let mut found = Vec::new();
    for file in walk.into_iter().filter_entry(is_shown) {
        let file = file.map_err(|cause| {
            let path = cause.path().unwrap_or(folder).to_owned();
            let looped = || Cause::Refused("it is a link that leads round in a circle".to_owned());
            cause.into_io_error().map_or_else(looped, Cause::Read).in_file(&path)
        })?;
        found.extend(file.file_type().is_file().then(|| file.into_path()));
        if found.len() > MOST_FILES {
            return Err(Cause::Refused(format!("it holds over {MOST_FILES} files")).in_file(folder));
        }
    }
    Ok(found)
}

/// By its name, or failing that by its content.
fn is_tile(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    [&UVTT[..], &PICTURES, &["ron"]].concat().contains(&&*extension(path))
        || image::guess_format(&start).is_ok_and(|format| format.reading_enabled())
        || memchr::memmem::find(&start, b"\"resolution\"").is_some()
}

fn folder_tag(folder: &Path) -> Option<String> {
    let named = folder
        .file_name()
        .map(PathBuf::from)
        .or_else(|| Some(folder.canonicalize().ok()?.file_name()?.into()));
    let tag = fold_tag(&named?.to_string_lossy());
    let meanings = [
        ("border", "edge"),
        ("edge", "edge"),
        ("corner", "corner"),
        (ENCOUNTER, ENCOUNTER),
        (ENTRANCE, ENTRANCE),
        (GOAL, GOAL),
    ];
    let meant = meanings.into_iter().find(|(name, _)| *name == tag.trim_end_matches('s'));
    Some(meant.map_or(tag, |(_, meaning)| meaning.to_owned())).filter(|tag| !tag.is_empty())
}

/// The ways that a folder's notes may name a file under it: by its path or its name, with or without
/// its extension.
fn names_of(file: &Path, folder: &Path) -> [String; 4] {
    let path = file.strip_prefix(folder).unwrap_or(file);
    let name = Path::new(file.file_name().unwrap_or_default());
    [&name.with_extension(""), name, &path.with_extension(""), path].map(|name| key(&name.to_string_lossy()))
}

fn key(name: &str) -> String {
    fold(name).replace('\\', "/")
}

/// With its tiles under their [`key`]s.
fn notes_in(folder: &Path) -> Result<Notes, Error> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    let Some(path) = listed.into_iter().find(|file| file_name(file) == FILE_NAME) else {
        return Ok(Notes::default());
    };
    let mut notes = Notes::read(&path).map_err(|cause| cause.in_file(&path))?;
    let known: rustc_hash::FxHashSet<String> =
        files_under(folder)?.iter().flat_map(|file| names_of(file, folder)).collect();
    if let Some(stray) = notes.tiles.keys().find(|name| !known.contains(&key(name))) {
        return Err(
            Cause::Refused(format!("it names {stray:?}, but its folder has no such file")).in_file(&path)
        );
    }
    notes.tiles = std::mem::take(&mut notes.tiles).into_iter().map(|(name, own)| (key(&name), own)).collect();
    Ok(notes)
}

/// The maps among a folder's files, and the names of the rest.
pub(crate) fn sort_out(mut found: Vec<PathBuf>) -> (Vec<PathBuf>, Vec<String>) {
    // An exporter leaves a plain picture beside each of its files.
    let is_uvtt = |file: &&PathBuf| UVTT.contains(&&*extension(file));
    let exported: rustc_hash::FxHashSet<PathBuf> =
        found.iter().filter(is_uvtt).map(|f| f.with_extension("")).collect();
    let is_wanted = |file: &PathBuf| {
        is_tile(file)
            && !crate::is_recipe(file)
            && (is_uvtt(&file) || !exported.contains(&file.with_extension("")))
    };
    let others = found.extract_if(.., |file| !is_wanted(file)).map(|file| file_name(&file)).collect();
    (found, others)
}

/// The tiles among `inputs`, which are files or folders.
pub(crate) fn gather(
    inputs: &[PathBuf],
    options: &Options,
    report: &mut Report,
) -> Result<Vec<Entry>, Error> {
    let (mut entries, mut said): (Vec<Entry>, BTreeMap<PathBuf, Notes>) = Default::default();
    for input in inputs {
        let is_folder = input.is_dir();
        let mut found = if is_folder { files_under(input)? } else { vec![input.clone()] };
        found.retain(|file| file_name(file) != FILE_NAME);
        if is_folder {
            let others;
            (found, others) = sort_out(found);
            if found.is_empty() {
                return Err(Cause::Refused(
                    "it holds no pictures, Universal VTT files or painted tiles".to_owned(),
                )
                .in_file(input));
            }
            if !others.is_empty() {
                let more = if others.len() > 8 { ", and more" } else { "" };
                report.notes.push((
                    input.clone(),
                    format!("not taken as tiles: {}{more}", others[..others.len().min(8)].join(", ")),
                ));
            }
        }
        for path in found {
            let within = |(depth, folder): &(usize, &Path)| {
                if is_folder { folder.starts_with(input) } else { *depth == 0 }
            };
            let folders: Vec<_> = path.ancestors().skip(1).enumerate().take_while(within).collect();
            let (exits, threshold) = (options.exits.clone(), options.threshold);
            let mut notes = Notes::default();
            for &(_, folder) in folders.iter().rev() {
                if !said.contains_key(folder) {
                    said.insert(folder.to_owned(), notes_in(folder)?);
                }
                notes.tags.extend(folder_tag(folder).filter(|_| is_folder));
                notes.add(&said[folder]);
            }
            // An option wins over what is said of a whole folder, but not over what is said of one tile.
            (notes.exits, notes.threshold) = (exits.or(notes.exits), threshold.or(notes.threshold));
            for &(_, folder) in folders.iter().rev() {
                let mut names = Vec::from(names_of(&path, folder));
                names.sort_by_key(String::len);
                names.dedup();
                names.iter().filter_map(|name| said[folder].tiles.get(name)).for_each(|own| notes.add(own));
            }
            entries.push(Entry { name: title(&path), path, floor: None, notes });
        }
    }
    tell_apart(&mut entries);
    Ok(entries)
}

/// Tiles of one name get their folder's before it, and if that is not enough, a number after it.
fn tell_apart(entries: &mut [Entry]) {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    entries.iter().for_each(|entry| *counts.entry(fold(&entry.name)).or_default() += 1);
    let mut taken: BTreeMap<String, usize> = BTreeMap::new();
    for entry in entries.iter_mut().filter(|entry| counts[&fold(&entry.name)] > 1) {
        if let Some(folder) = entry.path.parent().and_then(Path::file_name) {
            entry.name = format!("{}/{}", folder.to_string_lossy(), entry.name);
        }
        let number = taken.entry(fold(&entry.name)).or_default();
        *number += 1;
        if *number > 1 {
            entry.name = format!("{} {number}", entry.name);
        }
    }
}
