//! One run of the chunker, from inputs to a finished pack.

use std::io::Write;
use std::path::{Path, PathBuf};

use farscroll_world::{
    Art, Chunk, Ground, Lighting, Orientation, PAINTED_PX_PER_SQUARE, Pack, PackWriter, Placement,
};
use glam::{DVec2, dvec2};
use image::RgbImage;
use rayon::prelude::*;

use crate::cut::{Cut, Family, LeftOut, settle_tags};
use crate::decode::Picture;
use crate::error::refuse;
use crate::output::Output;
use crate::progress::Meter;
use crate::set::{self, Entry, Traced};
use crate::source::{Source, title};
use crate::{Cause, Cutting, Error, Options, Progress, Scene, pyramid};

/// Squares left empty between the maps of a pack that has several.
const GAP: f64 = 2.0;
/// Tiles are traced side by side, and then sliced in turn.
const TRACED_AT_ONCE: usize = 32;
const PAPER: [u8; 3] = [238, 232, 218];

/// What a finished job has to say.
#[derive(Debug, Default)]
pub struct Report {
    /// What was assumed or left out. Each comes with its input.
    pub notes: Vec<(PathBuf, String)>,
    /// Pictures that were read besides the inputs.
    pub linked_images: Vec<PathBuf>,
}

/// Makes a pack of `inputs`, laid out in rows. If this fails, `output` is as it was.
pub fn chunk(
    inputs: &[PathBuf],
    output: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<Report, Error> {
    let blame = |cause: Cause, input: &Path| match cause {
        _ if progress.is_cancelled() => Cause::Cancelled.in_file(output),
        Cause::Write(_) => cause.in_file(output),
        _ => cause.in_file(input),
    };
    let unwritable = |cause| Cause::Write(cause).in_file(output);
    let target = replaceable(output, inputs).map_err(|cause| cause.in_file(output))?;
    let scratch = target.parent().unwrap_or(Path::new("."));
    let name = title(if let [only] = inputs { only } else { output });
    let (mut report, mut meter) = (Report::default(), progress.meter());
    let is_whole = options.cutting == Cutting::File;
    let entries = match is_whole {
        true => set::gather(inputs, options, &mut report)?,
        false => inputs.iter().map(|path| Entry::named(path.clone(), title(path))).collect(),
    };
    let mut job = Job::new(Output::create(&target).map_err(unwritable)?, &name, options, entries.len());
    let mut left = entries.len();
    for batch in entries.chunks(TRACED_AT_ONCE) {
        let trace = |entry: &Entry| if is_whole { set::trace(entry, options) } else { Ok(None) };
        let tracings: Vec<_> = batch.par_iter().map(trace).collect();
        for (entry, traced) in batch.iter().zip(tracings) {
            let mut meter = meter.split(1.0 / left as f64);
            let add = || {
                if is_whole && entry.is_painted() {
                    return job.add_cells(set::paint(entry, None)?).and_then(|()| meter.reach(1, 1));
                }
                let (mut traced, mut source) =
                    (traced?, Source::open(&entry.path, options, scratch, meter.split(0.5))?);
                traced.iter_mut().for_each(|traced| source.take_tracing(traced));
                job.add(&mut source, entry, traced.as_ref(), meter)?;
                report.notes.extend(source.notes.into_iter().map(|note| (entry.path.clone(), note)));
                report.linked_images.extend(source.linked_image);
                Ok(())
            };
            add().map_err(|cause| blame(cause, &entry.path))?;
            left -= 1;
        }
    }
    job.pack.finish().and_then(Output::commit).map_err(unwritable)?;
    Ok(report)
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
    let mut job = Job::new(Vec::new(), title, options, 1);
    job.add(&mut source, &Entry::named(PathBuf::new(), title.to_owned()), None, Progress::default().meter())?;
    job.pack.finish().map_err(Cause::Write)
}

/// Makes a pack in memory from the texts of painted tiles, each with its file's name.
pub fn chunk_cells(title: &str, tiles: &[(&Path, &[u8])]) -> Result<Vec<u8>, Error> {
    let options = Options::default();
    let mut job = Job::new(Vec::new(), title, &options, tiles.len());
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
fn replaceable(output: &Path, inputs: &[PathBuf]) -> Result<PathBuf, Cause> {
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

struct Job<'a, W> {
    pack: PackWriter<W>,
    options: &'a Options,
    maps: usize,
    added: usize,
    /// Where the next map goes, and the foot of the row that it is in.
    next_at: DVec2,
    row_foot: f64,
}

impl<'a, W: Write + Send> Job<'a, W> {
    fn new(out: W, title: &str, options: &'a Options, maps: usize) -> Self {
        Self {
            pack: PackWriter::new(out, title),
            options,
            maps,
            added: 0,
            next_at: DVec2::ZERO,
            row_foot: 0.0,
        }
    }

    fn add_cells(&mut self, mut chunk: Chunk) -> Result<(), Cause> {
        let (size, per_square) = (chunk.outline.bounds().size(), f64::from(PAINTED_PX_PER_SQUARE));
        if self.added == 0 {
            self.pack.set_lighting(Lighting { ambient: [0; 3], baked: false });
        }
        let art = Art {
            size: (size * per_square).as_uvec2(),
            orientation: Orientation::Upright,
            px_per_square: DVec2::splat(per_square),
            origin: DVec2::ZERO,
            painted: Some(self.pack.next_chunk()),
        };
        chunk.ground = Some(Ground { art: self.pack.add_art(art).map_err(Cause::Write)?, at: DVec2::ZERO });
        chunk.tags.extend_from_slice(&self.options.tags);
        settle_tags(&mut chunk);
        self.pack.mark_as_set();
        let (chunk, at) = (self.pack.add_chunk(&chunk).map_err(Cause::Write)?, self.make_room(size));
        self.pack.place(Placement { chunk, at, orientation: Orientation::Upright });
        Ok(())
    }

    fn add(
        &mut self,
        source: &mut Source,
        entry: &Entry,
        traced: Option<&Traced>,
        mut meter: Meter,
    ) -> Result<(), Cause> {
        let (bounds, scene) = (source.bounds, std::mem::take(&mut source.scene));
        let (lights, lighting) = (scene.lights.len(), scene.lighting);
        let cut = Cut::new(scene, bounds, self.options.cutting)?;
        if cut.left_out != LeftOut::default() {
            let LeftOut { walls, doors, lights } = cut.left_out;
            let counts = [(walls, "wall"), (doors, "door"), (lights, "light")]
                .into_iter()
                .filter(|&(count, _)| count > 0);
            let counts: Vec<String> = counts
                .map(|(count, thing)| format!("{count} {thing}{}", if count == 1 { "" } else { "s" }))
                .collect();
            source.notes.push(format!("left out what lies off the picture: {}", counts.join(", ")));
        }
        if self.added == 0 {
            // Darkness with no light to walk by would open as a black screen.
            let is_unlit = lights == cut.left_out.lights;
            self.pack.set_lighting(if is_unlit {
                Lighting { baked: lighting.baked, ..Lighting::default() }
            } else {
                lighting
            });
        }
        if source.grid_assumed {
            self.pack.mark_grid_assumed();
        }

        let (art, thumbnail) = pyramid::slice(
            &mut source.picture,
            &source.art,
            self.options.encoding,
            &mut self.pack,
            meter.split(0.95),
        )?;
        if thumbnail.is_some_and(|whole| whole.is_ink_on_clear()) {
            self.pack.set_backdrop(PAPER);
        }
        let is_named = self.maps > 1 || self.options.cutting == Cutting::File;
        let family = Family {
            art,
            first_id: self.pack.next_chunk(),
            name: is_named.then_some(&entry.name),
            tags: &self.options.tags,
        };
        let offset = self.make_room(bounds.max.ceil());
        for number in 0..cut.count() {
            let (mut chunk, at) = cut.chunk(number, &family);
            if self.options.cutting == Cutting::File && set::finish(&mut chunk, entry, traced)? {
                self.pack.mark_as_set();
            }
            let chunk = self.pack.add_chunk(&chunk).map_err(Cause::Write)?;
            self.pack.place(Placement { chunk, at: offset + at, orientation: Orientation::Upright });
            meter.reach((number + 1).into(), cut.count().into())?;
        }
        Ok(())
    }

    /// Where the next map goes, in rows that make a rough square.
    fn make_room(&mut self, size: DVec2) -> DVec2 {
        let at = self.next_at;
        self.added += 1;
        self.row_foot = self.row_foot.max(at.y + size.y);
        let ends_row = self.added.is_multiple_of((self.maps as f64).sqrt().ceil() as usize);
        self.next_at =
            if ends_row { dvec2(0.0, self.row_foot + GAP) } else { dvec2(at.x + size.x + GAP, at.y) };
        at
    }
}
