//! One run of the chunker, from inputs to a finished pack.

use std::path::{Path, PathBuf};

use farscroll_world::{Pack, tidy_name};
use glam::DVec2;
use image::RgbImage;
use rayon::prelude::*;

use crate::assembly::Assembly;
use crate::decode::Picture;
use crate::error::refuse;
use crate::gather::{self, Map};
use crate::output::Output;
use crate::progress::Meter;
use crate::set::{self, Entry};
use crate::source::{Source, title};
use crate::{
    Cause, Cutting, Error, Options, Progress, Scene, batch, is_meant_as_folder, is_recipe, read_recipe,
};

/// Tiles are traced side by side, and then sliced in turn.
const TRACED_AT_ONCE: usize = 32;

/// What a finished job has to say.
#[derive(Debug, Default)]
pub struct Report {
    pub packs: Vec<PathBuf>,
    /// What was assumed or left out. Each comes with its input.
    pub notes: Vec<(PathBuf, String)>,
    /// The maps of a folder or a module that could not be read. The rest were.
    pub failures: Vec<Error>,
    /// Pictures that were read besides the inputs.
    pub linked_images: Vec<PathBuf>,
}

/// Makes a pack of `inputs`, laid out in rows; or if `output` is a folder, a pack of each map. A pack that
/// cannot be made is left as it was.
pub fn chunk(
    inputs: &[PathBuf],
    output: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<Report, Error> {
    let mut report = Report::default();
    if is_meant_as_folder(output) && options.cutting != Cutting::File && !output.join("manifest.ron").exists()
    {
        batch::chunk_each(inputs, output, options, progress.meter(), &mut report)?;
    } else {
        chunk_together(inputs, output, options, progress.meter(), &mut report)?;
    }
    Ok(report)
}

pub(crate) fn chunk_together(
    inputs: &[PathBuf],
    output: &Path,
    options: &Options,
    meter: Meter,
    report: &mut Report,
) -> Result<(), Error> {
    let target = replaceable(output, inputs).map_err(|cause| cause.in_file(output))?;
    let (inputs, options) = match (inputs, inputs.iter().find(|input| is_recipe(input))) {
        (_, None) => (inputs.to_vec(), options.clone()),
        ([_], Some(recipe)) => {
            read_recipe(recipe).map(|(map, own)| (vec![map], options.clone().over(own)))?
        }
        (_, Some(recipe)) => {
            return Err(Cause::Refused(
                "a recipe makes a pack of its own; give it alone, or a folder as -o".to_owned(),
            )
            .in_file(recipe));
        }
    };
    let maps = gather::maps(&inputs, &options, report)?;
    let unused = inputs
        .iter()
        .filter(|input| input.is_dir())
        .flat_map(|folder| set::files_under(folder).unwrap_or_default());
    report.notes.extend(
        unused
            .filter(|file| is_recipe(file))
            .map(|recipe| (recipe, "not used, since all the maps go in one pack".to_owned())),
    );
    let name = match (&inputs[..], &maps[..]) {
        ([_], [only]) if !only.is_one_of_many => only.name.clone(),
        ([only], _) => title(&std::path::absolute(only).unwrap_or_default()),
        _ => title(output),
    };
    write(&maps, &name, output, &target, &options, meter, report)
}

/// Writes one pack, to `target`. Its errors call that `output`.
pub(crate) fn write(
    maps: &[Map],
    name: &str,
    output: &Path,
    target: &Path,
    options: &Options,
    mut meter: Meter,
    report: &mut Report,
) -> Result<(), Error> {
    let unwritable = |cause| Cause::Write(cause).in_file(output);
    let (scratch, is_whole) = (target.parent().unwrap_or(Path::new(".")), options.cutting == Cutting::File);
    let entries: Vec<(&Map, &Entry)> =
        maps.iter().flat_map(|map| map.floors.iter().map(move |entry| (map, entry))).collect();
    let name =
        options.title.as_deref().map(tidy_name).filter(|title| !title.is_empty()).unwrap_or(name.to_owned());
    let mut assembly =
        Assembly::new(Output::create(target).map_err(unwritable)?, &name, options, entries.len());
    let (mut left, mut failures) = (entries.len(), Vec::new());
    for batch in entries.chunks(TRACED_AT_ONCE) {
        let trace = |&(_, entry): &(&Map, &Entry)| {
            if is_whole && entry.floor.is_none() { set::trace(entry, options) } else { Ok(None) }
        };
        let tracings: Vec<_> = batch.par_iter().map(trace).collect();
        for (&(map, entry), traced) in batch.iter().zip(tracings) {
            let mut own = meter.split(1.0 / left as f64);
            let is_named = entry.floor.is_some() && (map.is_one_of_many || map.floors.len() > 1);
            let said = |text: String| if is_named { format!("{}: {text}", entry.name) } else { text };
            let add = || {
                if is_whole && entry.is_painted() {
                    return assembly.add_cells(set::paint(entry, None)?).and_then(|()| own.reach(1, 1));
                }
                let (mut traced, mut source) =
                    (traced?, Source::open(entry, options, scratch, own.split(0.5))?);
                traced.iter_mut().for_each(|traced| source.take_tracing(traced));
                assembly.add(&mut source, entry, traced.as_ref(), own)?;
                report.notes.extend(source.notes.into_iter().map(|note| (entry.path.clone(), said(note))));
                report.linked_images.extend(source.linked_image);
                Ok(())
            };
            match add() {
                Ok(()) => {}
                Err(_) if meter.is_cancelled() => return Err(Cause::Cancelled.in_file(output)),
                Err(Cause::Write(cause)) => return Err(unwritable(cause)),
                Err(cause) => {
                    let failure = if is_named { Cause::Refused(said(cause.to_string())) } else { cause }
                        .in_file(&entry.path);
                    if !map.is_one_of_many {
                        return Err(failure);
                    }
                    failures.push(failure);
                }
            }
            left -= 1;
        }
    }
    if failures.len() == entries.len() {
        let first = failures.into_iter().next().or_else(|| report.failures.pop());
        return Err(first
            .unwrap_or_else(|| Cause::Refused("there is no map to put in it".to_owned()).in_file(output)));
    }
    let idle = assembly.idle.iter().map(|&edit| {
        format!("edit {} of the recipe, {:?}, changes nothing on this map", edit + 1, options.edits[edit])
    });
    report.notes.extend(idle.map(|note| (entries[0].1.path.clone(), note.replace("DVec2", ""))));
    assembly.pack.finish().and_then(Output::commit).map_err(unwritable)?;
    report.failures.extend(failures);
    report.packs.push(output.to_owned());
    Ok(())
}

/// Makes a pack in memory from pixels and a scene.
pub fn chunk_painted(
    title: &str,
    pixels: RgbImage,
    px_per_square: f64,
    scene: Scene,
    options: &Options,
) -> Result<Vec<u8>, Cause> {
    let mut source =
        Source::new(Picture::from_pixels(pixels), scene, DVec2::splat(px_per_square), DVec2::ZERO)?;
    let mut job = Assembly::new(Vec::new(), title, options, 1);
    job.add(&mut source, &Entry::named(PathBuf::new(), title.to_owned()), None, Progress::default().meter())?;
    job.pack.finish().map_err(Cause::Write)
}

/// Makes a pack in memory from the texts of painted tiles, each with its file's name.
pub fn chunk_cells(title: &str, tiles: &[(&Path, &[u8])]) -> Result<Vec<u8>, Error> {
    let options = Options::default();
    let mut job = Assembly::new(Vec::new(), title, &options, tiles.len());
    let paint = |&(path, text): &(&Path, &[u8])| {
        set::paint(&Entry::named(path.to_owned(), crate::source::title(path)), Some(text))
    };
    for (chunk, (path, _)) in tiles.par_iter().map(paint).collect::<Vec<_>>().into_iter().zip(tiles) {
        chunk.and_then(|chunk| job.add_cells(chunk)).map_err(|cause| cause.in_file(path))?;
    }
    job.pack.finish().map_err(|cause| Cause::Write(cause).in_file(Path::new(title)))
}

/// The file that writing to `output` replaces, with links followed. A slip in `-o` must not destroy
/// anything but a pack.
pub(crate) fn replaceable(output: &Path, inputs: &[PathBuf]) -> Result<PathBuf, Cause> {
    let Ok(target) = output.canonicalize() else {
        return std::path::absolute(output).map_err(Cause::Write);
    };
    if !target.is_file() {
        refuse!("it is not a file; give the pack's own name, such as map.fspack");
    }
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        refuse!("it is an input too; give the pack another name");
    }
    let is_named_pack = target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fspack"));
    if !is_named_pack && target.metadata()?.len() > 0 && Pack::open(&target).is_err() {
        refuse!("it exists and is not a pack, so it was left alone; give the pack another name");
    }
    Ok(target)
}
