//! Finds the floor of a tile that is drawn in ink on white.
//!
//! Floor is white space that is wider than the gaps in hatching. Marks that lie on the floor would
//! block it, so they are rubbed out first; doors are found afterwards, and cut through.

mod doors;
mod marks;
mod page;

use farscroll_world::{Bitmap, Part, Segment, lattice};
use glam::{DVec2, IVec2};

pub(super) use page::Page;

/// Tracing works at this many dots to a square. Lengths in these modules are in dots.
pub(super) const DOTS: i32 = 30;
/// An exit is opened this far into its tile, in squares.
pub(super) const MOUTH: f64 = 0.25;
/// About the width of a wall's line, in squares.
pub(super) const LINE: f64 = 0.15;
/// Half the widest gap in hatching.
const HATCH: f64 = 4.5;
/// The percentage of a room's rim that has ink right beside it, at least.
const OUTLINED: usize = 72;
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// White that no exit leads to is floor only if it is at least this large.
const LEAST_ROOM: usize = (DOTS * DOTS) as usize * 3 / 4;

/// A thin line breaks up at one threshold and runs into its neighbour at another, so doors and stairs
/// are looked for at three.
pub(super) struct Ink {
    all: Bitmap,
    bold: Bitmap,
    faint: Bitmap,
}

/// The white that a disc wider than hatching's gaps can be rolled over.
fn wide_white(ink: &Bitmap) -> Bitmap {
    ink.grown(HATCH).inverted().grown(HATCH)
}

/// A point's dot, given how far along an exit it is, from 0 to 1, and how far inside the tile.
fn inside(tile: IVec2, exit: Segment, share: f64, depth: f64) -> IVec2 {
    let (point, across) =
        (exit.from.lerp(exit.to, share) * f64::from(DOTS), (exit.to - exit.from).normalize().perp().abs());
    (point + across * if point.dot(across) < 1.0 { depth } else { -depth }).floor().as_ivec2().min(tile - 1)
}

/// Whether a stretch of the border is white, with ink to either side.
pub(super) fn is_exit(Ink { all: ink, .. }: &Ink, exit: Segment) -> bool {
    let inked = |shares: std::ops::Range<i32>| {
        let dots = lattice(IVec2::new(shares.start, 1), IVec2::new(shares.end, 7));
        let is_ink =
            |at: &IVec2| ink.get(inside(ink.size(), exit, f64::from(at.x) / 30.0, f64::from(at.y) + 0.5));
        dots.clone().filter(is_ink).count() as f64 / dots.count() as f64
    };
    inked(8..23) < 0.08 && inked(-8..6).min(inked(25..39)) > 0.04
}

/// The floor, and the doors in it.
pub(super) fn floor(
    Ink { all, bold, faint }: Ink,
    exits: &[Segment],
) -> Result<(Bitmap, Vec<Segment>), &'static str> {
    let (mut ink, size) = (all.clone(), all.size());
    [&all, &bold, &faint].into_iter().flat_map(marks::stairs).for_each(|dot| ink.set(dot, false));
    marks::rub_out_lone_marks(&mut ink);
    let mut mouths = Bitmap::from_fn(size, |_| false);
    for &exit in exits {
        [0.35, 0.5, 0.65].into_iter().for_each(|share| mouths.set(inside(size, exit, share, 5.0), true));
    }
    let has_exit = |part: &Part| part.dots().any(|dot| mouths.get(dot));
    let (mut floor, by_ink) = (wide_white(&ink), ink.grown(1.5));
    // Rock that was not hatched is white too. But a line runs all round a room, while hatching frays.
    let is_outlined = |part: &Part, floor: &Bitmap| {
        let is_rim = |dot: &IVec2| WAYS.iter().any(|&way| !floor.get(*dot + way));
        let rim = part.dots().filter(is_rim);
        rim.clone().filter(|&dot| by_ink.get(dot)).count() * 100 >= rim.count() * OUTLINED
    };
    drop_parts(&mut floor, |part, floor| {
        !has_exit(part) && (touches_border(part, size) || !is_outlined(part, floor))
    });
    let doors = doors::cut_through([&ink, &faint, &bold], &mut floor);
    drop_parts(&mut floor, |part, _| !has_exit(part) && part.count() < LEAST_ROOM);
    // The disc did not reach into the corners of rooms.
    let near = floor.grown(2.0);
    let floor = Bitmap::from_fn(size, |dot| {
        floor.get(dot) || near.get(dot) && !ink.get(dot) && is_by_floor(&floor, &ink, dot)
    });
    let doors = doors
        .into_iter()
        .filter(|door| floor.get(door.middle().as_ivec2()))
        .map(|door| doors::fitted(door, &floor));
    let doors = doors.flatten().collect();
    match floor.count() as f64 / DVec2::from(size).element_product() {
        ..0.02 => Err("no floor was found between its lines"),
        0.93.. => Err("no walls were found"),
        _ => Ok((floor, doors)),
    }
}

/// Whether floor lies within two dots in a straight line, with no ink between.
fn is_by_floor(floor: &Bitmap, ink: &Bitmap, dot: IVec2) -> bool {
    WAYS.into_iter().any(|way| floor.get(dot + way) || !ink.get(dot + way) && floor.get(dot + way * 2))
}

fn touches_border(part: &Part, size: IVec2) -> bool {
    part.min.min_element() == 0 || part.end.cmpeq(size).any()
}

fn drop_parts(floor: &mut Bitmap, is_rock: impl Fn(&Part, &Bitmap) -> bool) {
    let rock: Vec<Part> = floor.parts(false).into_iter().filter(|part| is_rock(part, floor)).collect();
    rock.iter().flat_map(Part::dots).for_each(|dot| floor.set(dot, false));
}
