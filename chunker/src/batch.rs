//! Makes a pack of each of many maps. One that fails does not stop the rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice::from_ref;

use farscroll_world::fold;

use crate::gather::{self, Map};
use crate::job::{chunk_together, replaceable, write};
use crate::progress::Meter;
use crate::source::title;
use crate::{Cause, Error, Options, Report, file_stem, is_recipe, read_recipe, set};

enum Task {
    Recipe(PathBuf),
    Map(Map),
}

/// A map that has a recipe among the inputs is cut as that says.
fn tasks(inputs: &[PathBuf], options: &Options, report: &mut Report) -> Vec<Task> {
    let (mut recipes, mut maps) = (Vec::new(), Vec::new());
    for input in inputs {
        let files =
            if input.is_dir() { set::files_under(input).unwrap_or_default() } else { vec![input.clone()] };
        let known = recipes.len();
        recipes.extend(files.into_iter().filter(|file| is_recipe(file)));
        match gather::maps(from_ref(input), &Options { all_scenes: true, ..options.clone() }, report) {
            _ if is_recipe(input) => {}
            Ok(found) => maps.extend(found),
            Err(failure) => report.failures.extend((recipes.len() == known).then_some(failure)),
        }
    }
    for (file, own) in recipes.iter().filter_map(|recipe| read_recipe(recipe).ok()) {
        let is_its = |map: &Map| {
            map.floors[0].path.canonicalize().ok() == file.canonicalize().ok()
                && own.scene.as_ref().is_none_or(|scene| {
                    map.floors[0].floor.as_ref().is_some_and(|floor| floor.scene.is_named(scene))
                })
        };
        maps.retain(|map| !is_its(map));
    }
    recipes.into_iter().map(Task::Recipe).chain(maps.into_iter().map(Task::Map)).collect()
}

pub(crate) fn chunk_each(
    inputs: &[PathBuf],
    folder: &Path,
    options: &Options,
    mut meter: Meter,
    report: &mut Report,
) -> Result<(), Error> {
    let (tasks, mut taken) = (tasks(inputs, options, report), BTreeSet::new());
    if tasks.is_empty() && report.failures.len() == 1 {
        return Err(report.failures.remove(0));
    }
    if tasks.len() > 1 && options.title.is_some() {
        return Err(Cause::Refused(
            "each of its packs has its own map's title, so it takes no --title".to_owned(),
        )
        .in_file(folder));
    }
    std::fs::create_dir_all(folder).map_err(|cause| Cause::Write(cause).in_file(folder))?;
    for (done, task) in tasks.iter().enumerate() {
        let stem = file_stem(&match task {
            Task::Recipe(path) => title(path).trim_end_matches(".recipe").to_owned(),
            Task::Map(map) => map.name.clone(),
        });
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem} {number}")));
        let output = folder.join(names.find(|name| taken.insert(fold(name))).unwrap_or_default() + ".fspack");
        let own = meter.split(1.0 / (tasks.len() - done) as f64);
        let made = match task {
            Task::Recipe(path) => chunk_together(from_ref(path), &output, options, own, report),
            Task::Map(map) => replaceable(&output, inputs)
                .map_err(|cause| cause.in_file(&output))
                .and_then(|target| write(from_ref(map), &map.name, &output, &target, options, own, report)),
        };
        match made {
            Err(failure) if matches!(failure.cause, Cause::Cancelled) => return Err(failure),
            made => report.failures.extend(made.err()),
        }
    }
    Ok(())
}
