//! Foundry VTT's scenes, from version 0.7 to 14, out of whatever holds them.

mod canvas;
mod extras;
mod files;
mod fixtures;
mod leveldb;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

pub(crate) use canvas::Floor;

use crate::Cause;
use crate::error::refuse;
use crate::uvtt::as_text;
use files::Files;

/// What stands for a folder in a compendium.
const PLACEHOLDER: &str = "#[CF_tempEntity]";

/// One scene, with all of its children in it.
pub(crate) struct Found {
    document: Value,
    files: Arc<Files>,
    /// Among those, the one that held it.
    file: String,
    /// The names of the journal entries that came with it, by id.
    journal: Arc<BTreeMap<String, String>>,
}

/// The first of some places in a document that has a value of the right kind.
fn first<'a, T>(document: &'a Value, places: &[&str], read: impl Fn(&'a Value) -> Option<T>) -> Option<T> {
    places.iter().find_map(|place| read(document.pointer(place)?))
}

/// Old versions kept some numbers as text.
fn number(document: &Value, places: &[&str]) -> Option<f64> {
    let read = |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    first(document, places, |value| read(value).filter(|number| number.abs() < 1e9))
}

fn text<'a>(document: &'a Value, places: &[&str]) -> Option<&'a str> {
    first(document, places, |value| value.as_str().map(str::trim).filter(|text| !text.is_empty()))
}

fn flag(document: &Value, places: &[&str]) -> Option<bool> {
    first(document, places, Value::as_bool)
}

fn list<'a>(document: &'a Value, key: &str) -> &'a [Value] {
    document[key].as_array().map_or(&[], Vec::as_slice)
}

fn is_scene(document: &Value) -> bool {
    let has = |key: &str| document.get(key).is_some();
    has("grid") && ["width", "walls", "padding"].into_iter().any(has) && document["name"] != PLACEHOLDER
}

fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| as_text(file).take(64 << 10).read_to_end(&mut start));
    start
}

/// Whether some text starts as Foundry's documents do, and not as a Universal VTT file.
fn is_documents(start: &[u8]) -> bool {
    let has = |key: &&str| memchr::memmem::find(start, format!("\"{key}\"").as_bytes()).is_some();
    matches!(start.trim_ascii_start().first(), Some(b'{' | b'['))
        && ["_id", "walls", "grid", "padding", "scenes", "navigation"].iter().any(has)
        && !["pixels_per_grid", "map_size", "line_of_sight"].iter().any(has)
}

fn is_database(folder: &Path) -> bool {
    let mut files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    folder.join("CURRENT").is_file()
        && files.any(|file| leveldb::is_part(&file.file_name().to_string_lossy()))
}

/// Whether a file or a folder is one that holds Foundry's documents.
pub fn is_foundrys(path: &Path) -> bool {
    if path.is_dir() {
        let packs = std::fs::read_dir(path.join("packs")).into_iter().flatten().flatten();
        return files::has_manifest(path)
            || is_database(path)
            || packs
                .map(|pack| pack.path())
                .any(|pack| is_database(&pack) || is_documents(&start_of(&pack)));
    }
    let start = if path.is_file() { start_of(path) } else { Vec::new() };
    let is_module = || {
        let archive = zip::ZipArchive::new(std::fs::File::open(path).ok()?).ok()?;
        Some(
            files::names_in_zip(&archive)?
                .iter()
                .any(|name| [".json", ".db", ".ldb", ".log"].iter().any(|end| name.ends_with(end))),
        )
    };
    let is_named_pack = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("fspack"));
    is_documents(&start) || start.starts_with(b"PK\x03\x04") && !is_named_pack && is_module() == Some(true)
}

/// One, a list, or one on each line. A later one takes the place of an earlier with its id.
fn documents_in_text(bytes: &[u8]) -> Result<Vec<Value>, Cause> {
    let (mut text, mut documents, mut places) = (Vec::new(), Vec::new(), BTreeMap::new());
    as_text(bytes).read_to_end(&mut text)?;
    for read in serde_json::Deserializer::from_str(&String::from_utf8_lossy(&text)).into_iter() {
        let read = match read {
            Ok(Value::Array(list)) => list,
            Ok(one) => vec![one],
            Err(cause) if cause.is_eof() => return Err(Cause::CutOff),
            Err(cause) => refuse!("damaged JSON: {cause}"),
        };
        for document in read {
            let id = self::text(&document, &["/_id"]).map(str::to_owned);
            match id.map_or(documents.len(), |id| *places.entry(id).or_insert(documents.len())) {
                place if place == documents.len() => documents.push(document),
                place => documents[place] = document,
            }
        }
    }
    Ok(documents)
}

/// A scene lists its children's ids, and each child has a key of its own.
fn documents_in_database(files: &Files, folder: &str) -> Result<Vec<Value>, Cause> {
    let names: Vec<&str> = files
        .names
        .iter()
        .filter_map(|name| name.strip_prefix(folder))
        .filter(|name| !name.contains('/'))
        .collect();
    let entries = leveldb::read(&names, |name| files.read(&format!("{folder}{name}")))?;
    let parse = |key: &str, bytes: &[u8]| {
        serde_json::from_slice::<Value>(bytes)
            .map_err(|cause| Cause::Refused(format!("its entry {key} is damaged: {cause}")))
    };
    let mut documents = Vec::new();
    for (key, bytes) in entries
        .iter()
        .filter(|(key, _)| ["!scenes!", "!adventures!", "!journal!"].iter().any(|kind| key.starts_with(kind)))
    {
        let mut document = parse(key, bytes)?;
        let id = key.strip_prefix("!scenes!").unwrap_or_default();
        for (kind, children) in document.as_object_mut().into_iter().flatten() {
            for child in children.as_array_mut().into_iter().flatten() {
                let key = format!("!scenes.{kind}!{id}.{}", child.as_str().unwrap_or_default());
                entries
                    .get(&key)
                    .map(|bytes| parse(&key, bytes))
                    .transpose()?
                    .into_iter()
                    .for_each(|whole| *child = whole);
            }
        }
        documents.push(document);
    }
    Ok(documents)
}

/// Every scene in a file, a database, or a module's folder or ZIP; and what is wrong with each of a module's files
/// that cannot be read.
pub(crate) fn scenes(path: &Path) -> Result<(Vec<Found>, Vec<Cause>), Cause> {
    let is_zip = path.is_file() && start_of(path).starts_with(b"PK");
    let (files, own) = if is_zip { (Files::of_zip(path)?, String::new()) } else { Files::around(path)? };
    let is_lone = path.is_file() && !is_zip;
    let folder = if own.is_empty() { String::new() } else { format!("{own}/") };
    let within: Vec<&String> = files
        .names
        .iter()
        .filter(|name| if is_lone { **name == own } else { name.starts_with(&folder) })
        .collect();
    let folder_of = |name: &str| name.rfind('/').map_or(0, |slash| slash + 1);
    let mut databases: Vec<&str> = within
        .iter()
        .filter(|name| !is_lone && leveldb::is_part(&name[folder_of(name)..]))
        .map(|name| &name[..folder_of(name)])
        .collect();
    databases.dedup();

    let (mut held, mut damage) = (Vec::new(), Vec::new());
    let mut readable = |name: &str, read: Result<Vec<Value>, Cause>| {
        let named = |cause: Cause| {
            if is_lone || name.is_empty() { cause } else { Cause::Refused(format!("{name}: {cause}")) }
        };
        read.map_err(|cause| damage.push(named(cause))).unwrap_or_default()
    };
    for folder in &databases {
        held.extend(
            readable(folder, documents_in_database(&files, folder))
                .into_iter()
                .map(|document| (document, *folder)),
        );
    }
    for name in within {
        // A module that has been brought up to date may still have its old file beside the new folder.
        let is_stale = name.strip_suffix(".db").is_some_and(|stem| databases.contains(&&*format!("{stem}/")));
        let is_text = [".json", ".db"].iter().any(|end| name.to_lowercase().ends_with(end));
        if is_lone || is_text && !is_stale && is_documents(&start_of(&files.path(name)?)) {
            let documents = readable(name, files.read(name).and_then(|bytes| documents_in_text(&bytes)));
            held.extend(documents.into_iter().map(|document| (document, name.as_str())));
        }
    }

    let (mut found, mut journal, mut ids) = (Vec::new(), BTreeMap::new(), std::collections::BTreeSet::new());
    for (mut document, file) in held {
        if document.get("pixelsPerTile").is_some() {
            refuse!(
                "it is Dungeon Alchemist's file for another tabletop; export the map for Foundry, or as Universal VTT"
            );
        }
        for entry in list(&document, "journal").iter().chain([&document]).filter(|entry| !is_scene(entry)) {
            journal.extend(
                text(entry, &["/_id"])
                    .zip(text(entry, &["/name"]))
                    .map(|(id, name)| (id.to_owned(), name.to_owned())),
            );
        }
        let inner = document.get_mut("scenes").and_then(Value::as_array_mut).map(std::mem::take);
        let is_new = |scene: &Value| {
            is_scene(scene) && text(scene, &["/_id"]).is_none_or(|id| ids.insert(id.to_owned()))
        };
        found.extend(
            inner
                .unwrap_or_else(|| vec![document])
                .into_iter()
                .filter(is_new)
                .map(|scene| (scene, file.to_owned())),
        );
    }
    if found.is_empty() && !damage.is_empty() {
        return Err(damage.remove(0));
    }
    if found.is_empty() {
        refuse!("it holds no Foundry scene, and it is not Universal VTT");
    }
    let (files, journal) = (Arc::new(files), Arc::new(journal));
    let mut found: Vec<Found> = (found.into_iter())
        .map(|(document, file)| Found {
            document,
            files: Arc::clone(&files),
            file,
            journal: Arc::clone(&journal),
        })
        .collect();
    found.sort_by_cached_key(|scene| farscroll_world::fold(&scene.name()));
    Ok((found, damage))
}

impl Found {
    pub(crate) fn name(&self) -> String {
        text(&self.document, &["/name"])
            .map_or_else(|| crate::source::title(Path::new(&self.file)), farscroll_world::tidy_name)
    }

    pub(crate) fn id(&self) -> Option<&str> {
        text(&self.document, &["/_id"])
    }

    pub(crate) fn is_named(&self, name_or_id: &str) -> bool {
        self.id() == Some(name_or_id.trim())
            || farscroll_world::fold(&self.name()) == farscroll_world::fold(name_or_id)
    }

    fn picture(&self, wanted: &str) -> Result<Option<PathBuf>, Cause> {
        match self.files.installed(wanted) {
            None => self.files.find(wanted).map(|name| self.files.path(name)).transpose(),
            installed => Ok(installed),
        }
    }

    /// The files of all the pictures that it names, as far as they are there. One that names no art has the
    /// picture of its own name.
    pub(crate) fn pictures(self: &Arc<Self>) -> Vec<PathBuf> {
        let tiles = ["tiles", "tokens"].into_iter().flat_map(|kind| list(&self.document, kind));
        let mut named: Vec<&str> = tiles.filter_map(|tile| text(tile, &["/texture/src", "/img"])).collect();
        let floors = self.floors();
        named.extend(floors.iter().filter_map(Floor::foreground));
        let art = floors.iter().filter_map(|floor| floor.art().ok());
        named.into_iter().filter_map(|name| self.picture(name).ok()?).chain(art).collect()
    }
}
