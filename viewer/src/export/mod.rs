//! Writes ground out for other tabletops. The picture is drawn by the window's renderer, a piece at a time.

mod dialog;
mod page;
mod safe;
mod scene;

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use atomic_write_file::AtomicWriteFile;
use farscroll_chunker::{
    BAND, PictureFormat, Progress, Scene, Sheet, file_stem, is_meant_as_folder, is_someone_elses,
    write_picture,
};
use farscroll_renderer::GpuChoice;
use farscroll_table::{Grid, MapId, Table};
use farscroll_world::{Camera, Layout, Outline, Rect, Scale, fold, limits, tidy};
use glam::{DVec2, UVec2, uvec2};

pub(crate) use dialog::Exporting;

use crate::rig::native_zoom;
use crate::{Error, Offscreen, Overlays, Subject, Viewpoint};

/// In pixels. Every adapter can draw this wide.
const PIECE_WIDTH: u32 = 2048;
const MOST_PIXELS: f64 = 4e9;
/// In squares: the most ground of a map with no end, and how much of it is taken round its tokens by default.
const LONGEST_ENDLESS_SIDE: f64 = 2000.0;
const ROUND_TOKENS: f64 = 20.0;
/// Foundry's older versions take no smaller square, in pixels.
const FOUNDRYS_LEAST: f64 = 50.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions {
    /// By default, all of the map.
    pub area: Option<Rect>,
    /// By default, that of the art.
    pub px_per_square: Option<f64>,
    pub player_safe: bool,
    /// Whether a scene's art is PNG, and not JPEG.
    pub lossless: bool,
    /// Whether it may replace a file that is not an earlier export.
    pub replaces: bool,
    /// Whether to write a page and a player-safe pack. That is of the pack alone, so it is not for a game.
    pub is_for_web: bool,
}

#[derive(Debug)]
pub struct Exported {
    pub files: Vec<PathBuf>,
    pub area: Rect,
    pub px_per_square: f64,
    /// It has only what could not be carried over.
    pub lost: Scene,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Uvtt,
    Foundry,
    Picture(PictureFormat),
    UvttForEachChunk,
}

/// What is exported, or why a file could not be written.
enum Trouble {
    Drawing(Error),
    Writing(io::Error),
}

impl From<io::Error> for Trouble {
    fn from(cause: io::Error) -> Self {
        Self::Writing(cause)
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Drawing(error)
    }
}

impl Format {
    fn of(output: &Path) -> Result<Self, Error> {
        match &*output.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            _ if is_meant_as_folder(output) => Ok(Self::UvttForEachChunk),
            "" => Ok(Self::UvttForEachChunk),
            "uvtt" | "dd2vtt" | "df2vtt" => Ok(Self::Uvtt),
            "json" => Ok(Self::Foundry),
            "png" => Ok(Self::Picture(PictureFormat::Png)),
            "jpg" | "jpeg" => Ok(Self::Picture(PictureFormat::Jpeg)),
            _ => Err(Error::in_file(
                output,
                "its name must end in .uvtt, .json for Foundry, .png or .jpg; or in / for a folder",
            )),
        }
    }
}

/// All of a map. If it has no end, that is what was laid or drawn on it, and the ground round its tokens.
pub(crate) fn whole_area(table: &mut Table, map: MapId) -> Result<Rect, Error> {
    let (land, game) = (Arc::clone(table.scenery(map)?.land()), table.game());
    let tokens = game.tokens_on(map).map(|(_, token)| Rect::about(token.at, ROUND_TOKENS));
    let own = game
        .fixtures
        .iter()
        .filter(|((on, _), _)| *on == map && land.is_open_ground())
        .map(|(_, fixture)| fixture.bounds().grown(1.0));
    let near = tokens
        .chain(own)
        .chain(land.bounds())
        .reduce(Rect::union)
        .unwrap_or(Rect::about(DVec2::ZERO, ROUND_TOKENS));
    // A labyrinth is cut off between its tiles.
    let step = land.labyrinth().map_or(1.0, |labyrinth| labyrinth.cell_side());
    Ok(land
        .edge()
        .unwrap_or(Rect { min: (near.min / step).floor() * step, max: (near.max / step).ceil() * step }))
}

fn whole_squares(area: Rect) -> Rect {
    Rect { min: (area.min + 1e-4).floor(), max: (area.max - 1e-4).ceil().max(area.min.floor() + 1.0) }
}

fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Trouble>,
) -> Result<PathBuf, Error> {
    let whole = || {
        let mut out = BufWriter::with_capacity(1 << 20, AtomicWriteFile::open(path)?);
        write(&mut out)?;
        Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?)
    };
    whole().map(|()| path.to_owned()).map_err(|trouble| match trouble {
        Trouble::Drawing(error) => error,
        Trouble::Writing(cause) => Error::in_file(path, format!("cannot be written: {cause}")),
    })
}

/// A slip in the name must not destroy the map that a pack was made from.
fn may_write(path: &Path, options: &ExportOptions) -> Result<(), Error> {
    match is_someone_elses(path) && !options.replaces {
        true => Err(Error::in_file(
            path,
            "it exists and is not an earlier export, so it was left alone; give another name, or --replace",
        )),
        false => Ok(()),
    }
}

struct Painter<'a> {
    screen: Offscreen,
    piece: UVec2,
    progress: &'a Progress,
    /// In pixels.
    done: f64,
    total: f64,
}

impl Painter<'_> {
    /// With a `shape`, all outside it is black.
    fn write(
        &mut self,
        out: &mut dyn Write,
        format: PictureFormat,
        sheet: &Sheet,
        shape: Option<&Outline>,
    ) -> Result<(), Trouble> {
        let (size, corner, zoom, piece) = (sheet.pixels(), sheet.area.min, sheet.px_per_square, self.piece);
        let row_bytes = 3 * size.x as usize;
        write_picture(out, format, size, &sheet.comment(), |top| {
            let mut band = vec![0; row_bytes * (size.y - top).min(BAND) as usize];
            for left in (0..size.x).step_by(piece.x as usize) {
                let centre = corner + (uvec2(left, top).as_dvec2() + piece.as_dvec2() / 2.0) / zoom;
                let camera = Camera { centre, zoom, screen: piece };
                let drawn = if self.progress.is_cancelled() {
                    Err(Error::Cancelled)
                } else {
                    self.screen.picture_with(camera, Overlays::default(), |_| {})
                };
                let (start, length) = (3 * left as usize, 3 * (size.x - left).min(piece.x) as usize);
                for (row, part) in band
                    .chunks_mut(row_bytes)
                    .zip(drawn.map_err(Trouble::Drawing)?.chunks(3 * piece.x as usize))
                {
                    row[start..][..length].copy_from_slice(&part[..length]);
                }
            }
            for ((y, row), shape) in (top..).zip(band.chunks_mut(row_bytes)).zip(shape.into_iter().cycle()) {
                let ends = shape.runs(corner.y + (f64::from(y) + 0.5) / zoom).into_iter().flatten();
                let ends = ends.map(|x| (3 * ((x - corner.x) * zoom).round() as usize).min(row_bytes));
                let ends: Vec<usize> = [0].into_iter().chain(ends).chain([row_bytes]).collect();
                ends.as_chunks().0.iter().for_each(|&[from, to]| row[from..to].fill(0));
            }
            self.done += band.len() as f64 / 3.0;
            self.progress.set_fraction(self.done / self.total);
            Ok(band)
        })
    }
}

/// Each chunk that is in an area, by name.
fn chunks_within(table: &mut Table, map: MapId, area: Rect) -> Result<Vec<(String, Outline)>, Error> {
    let land = Arc::clone(table.scenery(map)?.land());
    let mut found = Vec::new();
    for placed in land.within(area.grown(-1e-4))? {
        if land.built().is_some() {
            return Ok(vec![(table.game().maps[&map].name.clone(), placed.bounds.into())]);
        }
        let (pack, number) = land.shelf().find(placed.placement.chunk);
        let chunk = pack.chunk(number)?;
        found.push((chunk.name, chunk.outline.placed(&placed.placement)));
    }
    Ok(found)
}

/// Writes the map that the GM is on. `output`'s name gives the format.
pub fn export(
    mut table: Table,
    output: &Path,
    options: &ExportOptions,
    progress: &Progress,
) -> Result<Exported, Error> {
    if options.is_for_web {
        let land = Arc::clone(table.scenery(table.game().gm_map())?.land());
        let pack = land.pack().filter(|_| table.path().is_none());
        let pack =
            pack.ok_or_else(|| Error::in_file(output, "a page is made from a pack, and not from a game"))?;
        let files = page::write(pack, output, options.replaces, progress)?;
        return Ok(Exported {
            files,
            area: land.bounds().unwrap_or_default(),
            px_per_square: native_zoom(&land),
            lost: Scene::default(),
        });
    }
    let (format, map, refuse) =
        (Format::of(output)?, table.game().gm_map(), |cause: String| Err(Error::in_file(output, cause)));
    let (land, board) = (Arc::clone(table.scenery(map)?.land()), table.game().maps[&map].clone());
    let asked = options.area.map_or_else(|| whole_area(&mut table, map), Ok)?;
    let (mut area, mut zoom) = (asked, options.px_per_square.unwrap_or(native_zoom(&land)));
    if !matches!(format, Format::Picture(_)) {
        // Other tabletops start their grid at the picture's corner, and count whole pixels to a square.
        let least =
            if format == Format::Foundry && options.px_per_square.is_none() { FOUNDRYS_LEAST } else { 1.0 };
        (area, zoom) = (whole_squares(area), zoom.round().max(least));
    }
    match land.edge() {
        Some(edge) if edge.overlap(asked).is_none() => {
            let [DVec2 { x, y }, size] = [edge.min, edge.size()].map(tidy);
            return refuse(format!("that area is off the map, which is {x},{y},{},{}", size.x, size.y));
        }
        None if area.size().max_element() > LONGEST_ENDLESS_SIDE => {
            return refuse(format!(
                "a map with no end is exported {LONGEST_ENDLESS_SIDE} squares a side at most; give a smaller --area"
            ));
        }
        _ => {}
    }
    let parts = if format == Format::UvttForEachChunk {
        chunks_within(&mut table, map, asked)?
    } else {
        vec![(board.name.clone(), area.into())]
    };
    let area_of = |shape: &Outline| {
        if format == Format::UvttForEachChunk { whole_squares(shape.bounds()) } else { area }
    };
    let sizes = parts.iter().map(|(_, shape)| (area_of(shape).size() * zoom).round().max(DVec2::ONE));
    let Some(largest) = sizes.clone().reduce(DVec2::max) else {
        return refuse("there is no chunk in that area".to_owned());
    };
    let art = match format {
        Format::Picture(art) => art,
        _ if options.lossless => PictureFormat::Png,
        _ => PictureFormat::Jpeg,
    };
    let (total, longest) = (
        sizes.map(DVec2::element_product).sum(),
        if art == PictureFormat::Jpeg { PictureFormat::LARGEST_JPEG } else { limits::ART_SIDE },
    );
    if largest.max_element() > f64::from(longest) || largest.element_product() > MOST_PIXELS {
        let (kind, most) = (art.extension().to_uppercase(), MOST_PIXELS / 1e6);
        return refuse(format!(
            "it would be {}x{} px, and a {kind} may be {longest} px a side and {most} megapixels; give a smaller --area or --grid",
            largest.x, largest.y
        ));
    }
    if format == Format::UvttForEachChunk {
        std::fs::create_dir_all(output)
            .map_err(|cause| Error::in_file(output, format!("cannot be written: {cause}")))?;
    }

    let credits: Vec<String> = table
        .packs_under(map)?
        .iter()
        .filter_map(|pack| crate::panels::credit(pack.manifest()))
        .take(20)
        .collect();
    let credit = Some(credits.join("; ").replace('\n', ", ")).filter(|credit| !credit.is_empty());
    let write_file = |path: &Path, write: &mut dyn FnMut(&mut dyn Write) -> Result<(), Trouble>| {
        may_write(path, options).and_then(|()| write_file(path, write))
    };
    may_write(output, options)?;
    let piece = largest.as_uvec2().min(uvec2(PIECE_WIDTH, BAND));
    let scenes = parts.iter().map(|(_, shape)| {
        if format == Format::Picture(art) {
            Ok(Scene::default())
        } else {
            scene::gather(&mut table, map, shape)
        }
    });
    let scenes = scenes.collect::<Result<Vec<Scene>, _>>()?;
    let screen =
        Offscreen::new(Subject::Game(Box::new(table), map, Viewpoint::Ground), piece, GpuChoice::default())?;
    let mut painter = Painter { screen, piece, progress, done: 0.0, total };
    let (mut exported, mut taken) = (
        Exported {
            files: Vec::new(),
            area: parts.iter().map(|(_, shape)| area_of(shape)).reduce(Rect::union).unwrap_or(area),
            px_per_square: zoom,
            lost: Scene::default(),
        },
        BTreeSet::new(),
    );
    for ((title, shape), mut scene) in parts.into_iter().zip(scenes) {
        let (area, scale) = (area_of(&shape), Scale { distance: board.scale, units: board.units.clone() });
        options.player_safe.then(|| scene.make_player_safe(area));
        let blank = Sheet {
            title,
            credit: credit.clone(),
            area,
            px_per_square: zoom,
            scale,
            is_gridless: board.grid == Grid::Off,
            scene: Scene::default(),
        };
        let mut sheet = Sheet { scene, ..blank.clone() };
        let mut paint = |out: &mut dyn Write| {
            painter.write(out, art, &blank, (format == Format::UvttForEachChunk).then_some(&shape))
        };
        exported.files.extend(match format {
            Format::Picture(_) => vec![write_file(output, &mut paint)?],
            Format::Uvtt => vec![write_file(output, &mut |out| sheet.write_uvtt(out, &mut paint))?],
            Format::UvttForEachChunk => {
                // A chunk may be named from a note.
                let stem = if options.player_safe { "Chunk".to_owned() } else { file_stem(&sheet.title) };
                let mut names =
                    std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem} {number}")));
                let path =
                    output.join(names.find(|name| taken.insert(fold(name))).unwrap_or_default() + ".uvtt");
                vec![write_file(&path, &mut |out| sheet.write_uvtt(out, &mut paint))?]
            }
            Format::Foundry => {
                // The map's own picture is likely to have the same stem.
                let name = format!(
                    "{}-scene.{}",
                    output.file_stem().unwrap_or_default().to_string_lossy(),
                    art.extension()
                );
                let picture = write_file(&output.with_file_name(&name), &mut paint)?;
                vec![write_file(output, &mut |out| Ok(writeln!(out, "{}", sheet.foundry(&name))?))?, picture]
            }
        });
        sheet
            .scene
            .lost
            .into_iter()
            .for_each(|(what, count)| *exported.lost.lost.entry(what).or_default() += count);
    }
    Ok(exported)
}

impl Exported {
    /// What was written, as a line for its user.
    pub fn summary(&self, output: &Path) -> String {
        let [at, size] = [self.area.min, self.area.size()].map(|point| (point * 100.0).round() / 100.0 + 0.0);
        let files = match &self.files[..] {
            [only] if only == output => String::new(),
            [scene, art] if scene == output => format!(", with its art in {}", art.display()),
            files => format!(", in {} file{}", files.len(), if files.len() == 1 { "" } else { "s" }),
        };
        let px = (self.px_per_square * 100.0).round() / 100.0;
        format!(
            "{}: {} x {} squares from {},{} at {px} px to a square{files}",
            output.display(),
            size.x,
            size.y,
            at.x,
            at.y
        )
    }
}
