//! A plain picture as a geomorph: its size in squares, its exits, and its walls if it is ink on white.

use farscroll_world::{Bitmap, Door, Rect, Segment, lattice, tidy};
use glam::{DVec2, IVec2, dvec2};
use image::metadata::Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult};

use super::ink::{self, DOTS, Ink, Page};
use super::{Entry, LONGEST_SIDE, Pattern};
use crate::{Cause, Options, Scene, grid};

/// Ink is darker than this percentage of the paper's brightness.
pub(super) const THRESHOLD: f64 = 62.0;
/// A larger picture is not traced, since that needs it whole in memory.
const MOST_PIXELS: f64 = 1e8;
/// Real sets stray this far from their shape.
const STRAY: f64 = 1.04;

pub(crate) struct Traced {
    /// In squares.
    pub(crate) size: DVec2,
    /// The part of the upright picture that is the tile, in pixels.
    pub(crate) within: Rect,
    pub(crate) scene: Scene,
    pub(super) exits: Vec<Segment>,
    /// Why its walls could not be traced.
    pub(crate) failure: Option<String>,
}

impl Traced {
    /// The tag of a piece for the rim of a map.
    pub(super) fn piece(&self) -> Option<&'static str> {
        match [self.size.min_element(), self.size.max_element()] {
            [5.0, 5.0] => Some("corner"),
            [5.0, 10.0] => Some("edge"),
            _ => None,
        }
    }
}

/// Its upright size, and what reads its pixels.
fn open(entry: &Entry) -> ImageResult<(DVec2, impl FnOnce() -> Result<DynamicImage, &'static str>)> {
    let mut reader =
        ImageReader::new(std::io::BufReader::new(std::fs::File::open(&entry.path)?)).with_guessed_format()?;
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;
    let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
    let is_on_its_side = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    let size =
        if is_on_its_side { dvec2(height.into(), width.into()) } else { dvec2(width.into(), height.into()) };
    let read = move || {
        let decoder = (size.element_product() <= MOST_PIXELS).then_some(decoder).ok_or("it is too large")?;
        let mut picture = DynamicImage::from_decoder(decoder).map_err(|_| "its pixels could not be read")?;
        picture.apply_orientation(orientation);
        Ok(picture)
    };
    Ok((size, read))
}

/// The sizes in squares that it may be, likeliest first. There are none if it is no geomorph.
fn sizes(entry: &Entry, options: &Options, pixels: DVec2) -> Vec<DVec2> {
    let told = options
        .grid
        .map(DVec2::splat)
        .or_else(|| grid::from_name(&crate::source::title(&entry.path), pixels));
    let has_tag = |tag: &str| entry.notes.tags.iter().any(|own| own == tag);
    let fits = |size: &DVec2| (pixels / size).max_element() <= (pixels / size).min_element() * STRAY;
    let usual: &[(f64, f64)] = match (entry.notes.size, told.map(|pitch| pixels / pitch)) {
        (Some(size), _) => return vec![size],
        (_, Some(size)) => {
            let is_whole =
                (size / size.round()).to_array().iter().all(|ratio| (1.0 / STRAY..STRAY).contains(ratio));
            let is_usual =
                size.round() % 5.0 == DVec2::ZERO && size.max_element() < 30.5 || entry.notes.exits.is_some();
            let is_tile =
                is_whole && is_usual && size.max_element() <= LONGEST_SIDE && options.grid_offset.is_none();
            return Vec::from_iter(is_tile.then(|| size.round()));
        }
        _ if has_tag("corner") => &[(5.0, 5.0)],
        _ if has_tag("edge") => &[(10.0, 5.0), (5.0, 10.0), (5.0, 5.0)],
        _ => &[(10.0, 10.0), (10.0, 5.0), (5.0, 10.0), (5.0, 5.0), (20.0, 10.0), (10.0, 20.0), (20.0, 20.0)],
    };
    // A slip in the exits must not be taken for a sign that the tile is larger.
    let is_likely = |size: &DVec2| size.max_element() <= 10.0 || entry.notes.exits.is_none();
    usual.iter().copied().map(DVec2::from).filter(fits).filter(is_likely).collect()
}

/// Where a tile of some size should have exits. A piece for the rim is closed at the top, and a corner
/// on the left too.
fn usual_exits(size: DVec2) -> Result<Vec<Segment>, Cause> {
    let mut exits = Pattern::common(size).spans(Rect::new(DVec2::ZERO, size))?;
    exits.retain(|exit| (size.y > 5.0 || exit.to.y > 0.0) && (size.x > 5.0 || exit.to.x > 0.0));
    Ok(exits)
}

/// `None` if the input is not a picture, or not one of a geomorph's shape.
pub(crate) fn trace(entry: &Entry, options: &Options) -> Result<Option<Traced>, Cause> {
    // Chunking will say what is wrong with one that cannot be read.
    let Ok((pixels, read)) = open(entry) else { return Ok(None) };
    let (notes, sizes) = (&entry.notes, sizes(entry, options, pixels));
    let Some(&likeliest) = sizes.first() else { return Ok(None) };
    let told =
        |size: DVec2| notes.exits.as_ref().map(|exits| exits.spans(Rect::new(DVec2::ZERO, size))).transpose();
    let mut failure = None;
    if notes.trace != Some(false) {
        let page = read().and_then(|picture| Page::new(&picture, notes.threshold.unwrap_or(THRESHOLD)));
        let mut best: Option<(f64, DVec2, Ink, Vec<Segment>)> = None;
        for (size, page) in sizes.iter().flat_map(|&size| Some((size, page.as_ref().ok()?))) {
            let Ok(told) = told(size) else { continue };
            let (ink, expected) = (page.ink(size), told.clone().map_or_else(|| usual_exits(size), Ok)?.len());
            let mut exits =
                told.map_or_else(|| Pattern::common(size).spans(Rect::new(DVec2::ZERO, size)), Ok)?;
            exits.retain(|&exit| ink::is_exit(&ink, exit));
            let share = exits.len() as f64 / expected.max(1) as f64;
            if best.as_ref().is_none_or(|best| share > best.0 + 0.3) {
                best = Some((share, size, ink, exits));
            }
            if share >= 0.7 {
                break;
            }
        }
        let outcome = page.and_then(|page| {
            let (share, size, ink, found) = best.ok_or("its exits do not fit it")?;
            // Exits that a creator gives are kept, even where ink covers them.
            let exits = told(size).ok().flatten().unwrap_or(found);
            if share == 0.0 && notes.exits.is_none() {
                return Err("no exit was found at squares 3 and 8");
            }
            let (floor, doors) = ink::floor(ink, &exits)?;
            Ok(finish(entry, size, page.within, exits, floor, doors))
        });
        match outcome {
            Ok(traced) => return Ok(Some(traced)),
            Err(cause) => failure = Some(cause.to_owned()),
        }
    }
    let exits = told(likeliest)?.map_or_else(|| usual_exits(likeliest), Ok)?;
    let floor = Bitmap::from_fn(likeliest.as_ivec2() * DOTS, |_| true);
    let mut traced = finish(entry, likeliest, Rect::new(DVec2::ZERO, pixels), exits, floor, Vec::new());
    traced.scene.walls.retain(|_| notes.patches().next().is_some());
    Ok(Some(Traced { failure, ..traced }))
}

/// Corrects the floor, opens it at the exits and nowhere else, and walls it.
fn finish(
    entry: &Entry,
    size: DVec2,
    within: Rect,
    exits: Vec<Segment>,
    mut floor: Bitmap,
    doors: Vec<Segment>,
) -> Traced {
    let (end, dots) = (floor.size(), f64::from(DOTS));
    let mut fill = |area: Rect, is_floor: bool| {
        let [first, last] =
            [area.min, area.max].map(|corner| (corner * dots).round().as_ivec2().clamp(IVec2::ZERO, end));
        lattice(first, last).for_each(|dot| floor.set(dot, is_floor));
    };
    for (area, is_floor) in entry.notes.patches() {
        // A passage must also cut through the lines at its two ends.
        let is_long =
            area.size().cmpge(DVec2::splat(area.size().max_element())) & glam::BVec2::splat(is_floor);
        let spare = DVec2::from(is_long) * ink::LINE;
        fill(Rect { min: area.min - spare, max: area.max + spare }, is_floor);
    }
    for side in Rect::new(DVec2::ZERO, size).sides() {
        fill(side.bounds().grown(1.0 / dots), false);
    }
    for exit in &exits {
        let depth = (exit.to - exit.from).normalize().perp().abs() * ink::MOUTH;
        fill(Rect { min: exit.from - depth, max: exit.to + depth }, true);
    }
    let in_squares = |line: Segment| line.map(|end| tidy((end / dots * 1e3).round() / 1e3));
    let walls = floor.outlines(1.6).into_iter().map(in_squares).collect();
    let doors = doors.into_iter().map(in_squares).map(|door| Door::new(door.from, door.to)).collect();
    Traced { size, within, scene: Scene { walls, doors, ..Scene::default() }, exits, failure: None }
}
