//! Finds the maps among a job's inputs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::foundry::{self, Found, is_foundrys};
use crate::set::{self, Entry};
use crate::source::title;
use crate::{Cause, Cutting, Error, Options, Report};

/// One map, and each of its floors.
pub(crate) struct Map {
    pub(crate) name: String,
    pub(crate) floors: Vec<Entry>,
    /// Whether it is only one of many in a folder or a module, so that the rest can do without it.
    pub(crate) is_one_of_many: bool,
}

impl Map {
    fn of(entry: Entry, is_one_of_many: bool) -> Self {
        Self { name: entry.name.clone(), floors: vec![entry], is_one_of_many }
    }

    fn of_scene(path: &Path, scene: &Arc<Found>, is_one_of_many: bool) -> Self {
        let entry = |floor: foundry::Floor| {
            let name = floor.as_layer().map_or_else(|| scene.name(), |(level, _)| level);
            Entry::of_floor(path.to_owned(), name, floor)
        };
        Self { name: scene.name(), floors: scene.floors().into_iter().map(entry).collect(), is_one_of_many }
    }
}

/// The scenes of one of Foundry's files that the options ask for.
fn chosen(path: &Path, options: &Options, report: &mut Report) -> Result<Vec<Map>, Cause> {
    let (mut scenes, damage) = foundry::scenes(path)?;
    for cause in damage {
        match options.scene {
            Some(_) => report.notes.push((path.to_owned(), cause.to_string())),
            None => report.failures.push(cause.in_file(path)),
        }
    }
    let listed =
        |scenes: &[Found]| scenes.iter().map(|scene| (scene.name(), scene.id().map(str::to_owned))).collect();
    if let Some(name) = &options.scene {
        if !scenes.iter().any(|scene| scene.is_named(name)) {
            return Err(Cause::WhichScene { missing: Some(name.clone()), scenes: listed(&scenes) });
        }
        scenes.retain(|scene| scene.is_named(name));
    }
    let is_many = scenes.len() > 1;
    if is_many && !options.all_scenes {
        if options.scene.is_some() {
            let ids: Vec<&str> = scenes.iter().filter_map(Found::id).collect();
            crate::error::refuse!(
                "{} of its scenes have that name; give --scene one of their ids: {}",
                scenes.len(),
                ids.join(", ")
            );
        }
        return Err(Cause::WhichScene { missing: None, scenes: listed(&scenes) });
    }
    Ok(scenes.into_iter().map(|scene| Map::of_scene(path, &Arc::new(scene), is_many)).collect())
}

/// Every scene and every other map under a folder, but not the pictures that belong to those.
fn in_folder(folder: &Path, report: &mut Report) -> Result<Vec<Map>, Error> {
    let (files, mut maps, mut taken) = (set::files_under(folder)?, Vec::new(), BTreeSet::new());
    let folders: BTreeSet<&Path> =
        files.iter().flat_map(|file| file.ancestors().skip(1).take_while(|above| *above != folder)).collect();
    let mut sources: Vec<&Path> = Vec::new();
    for path in folders.into_iter().chain(files.iter().map(PathBuf::as_path)) {
        if !sources.iter().any(|source| path.starts_with(source)) && is_foundrys(path) {
            sources.push(path);
        }
    }
    for source in &sources {
        let (scenes, damage) = foundry::scenes(source).unwrap_or_else(|cause| (Vec::new(), vec![cause]));
        report.failures.extend(damage.into_iter().map(|cause| cause.in_file(source)));
        for scene in scenes.into_iter().map(Arc::new) {
            taken.extend(scene.pictures().into_iter().filter_map(|picture| picture.canonicalize().ok()));
            maps.push(Map::of_scene(source, &scene, true));
        }
    }
    let is_free = |file: &&PathBuf| {
        !sources.iter().any(|source| file.starts_with(source))
            && !file.canonicalize().is_ok_and(|file| taken.contains(&file))
    };
    let (found, _) = set::sort_out(files.iter().filter(is_free).cloned().collect());
    let found = found
        .into_iter()
        .map(|path| Entry::named(path.clone(), title(&path)))
        .filter(|entry| !entry.is_painted());
    maps.extend(found.map(|entry| Map::of(entry, true)));
    if maps.is_empty() && report.failures.is_empty() {
        return Err(
            Cause::Refused("it holds no maps; for painted tiles, give --by file".to_owned()).in_file(folder)
        );
    }
    Ok(maps)
}

pub(crate) fn maps(inputs: &[PathBuf], options: &Options, report: &mut Report) -> Result<Vec<Map>, Error> {
    let (mut maps, mut tiles) = (Vec::new(), Vec::new());
    for input in inputs {
        match options.cutting {
            _ if is_foundrys(input) => {
                maps.extend(chosen(input, options, report).map_err(|cause| cause.in_file(input))?)
            }
            _ if options.scene.is_some() && input.exists() => {
                return Err(Cause::Refused(
                    "it is not one of Foundry's files, so it has no --scene".to_owned(),
                )
                .in_file(input));
            }
            Cutting::File => tiles.push(input.clone()),
            _ if input.is_dir() => maps.extend(in_folder(input, report)?),
            _ => maps.push(Map::of(Entry::named(input.clone(), title(input)), false)),
        }
    }
    let is_found = |entry: &Entry| !inputs.contains(&entry.path);
    maps.extend(
        set::gather(&tiles, options, report)?
            .into_iter()
            .map(|entry| (is_found(&entry), entry))
            .map(|(is_found, entry)| Map::of(entry, is_found)),
    );
    Ok(maps)
}
