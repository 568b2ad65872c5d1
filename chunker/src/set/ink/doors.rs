//! Doors, which are drawn as small white boxes with floor before and behind.

use farscroll_world::{Bitmap, Part, Segment, lattice};
use glam::{DVec2, IVec2};

use super::DOTS;

/// From a box's inside to the floor, through its own line.
const THICKEST_LINE: i32 = 6;
/// The least that a doorway is opened to.
const LEAST_WIDTH: i32 = DOTS * 7 / 10;

/// If `inside` is a door's box and one walks through it along `way`: how far from its inside the floor
/// starts on either side.
fn depths(inside: &Part, way: usize, floor: &Bitmap) -> Option<[i32; 2]> {
    let (size, middle) = (inside.size(), (inside.min + inside.end) / 2);
    let is_box = (9..=DOTS * 11 / 10).contains(&size[1 - way])
        && (1..=DOTS / 2).contains(&size[way])
        && size[way] <= size[1 - way] + 2
        && inside.count() as i32 * 5 >= size.element_product() * 3;
    let depth = |start: i32, step: i32| {
        // A quarter of the way in from either end, so that a sliver beside a room does not pass.
        let reaches = |aside: i32| {
            (1..=THICKEST_LINE).find(|far| {
                let mut dot = middle + aside;
                dot[way] = start + step * far;
                floor.get(dot)
            })
        };
        reaches(-size[1 - way] / 4).zip(reaches(size[1 - way] / 4)).map(|(a, b)| a.max(b))
    };
    let depths = is_box.then(|| Some([depth(inside.min[way], -1)?, depth(inside.end[way] - 1, 1)?]))??;
    // One that has been rubbed out was a stair, or furniture.
    let (mut first, mut end) = (middle, middle + 1);
    (first[way], end[way]) = (inside.min[way] - depths[0], inside.end[way] + depths[1]);
    lattice(first, end).any(|dot| !floor.get(dot)).then_some(depths)
}

/// Opens the floor through each door, and returns the doors.
pub(super) fn cut_through(inks: [&Bitmap; 3], floor: &mut Bitmap) -> Vec<Segment> {
    let (before, mut doors) = (floor.clone(), Vec::<Segment>::new());
    for inside in inks.into_iter().flat_map(|ink| ink.inverted().parts(false)) {
        let found = (0..2).find_map(|way| Some((way, depths(&inside, way, &before)?)));
        let Some((way, [near, far])) = found else { continue };
        let (mut first, mut end) = (inside.min, inside.end);
        let spare = (LEAST_WIDTH - inside.size()[1 - way]).max(0) / 2;
        (first[way], end[way]) = (first[way] - near - 1, end[way] + far + 1);
        (first[1 - way], end[1 - way]) = (first[1 - way] - spare, end[1 - way] + spare);
        lattice(first, end).for_each(|dot| floor.set(dot, true));
        let middle = (inside.min + inside.end).as_dvec2() / 2.0;
        // The same box is found in each ink, and a line through it parts it in two.
        if doors.iter().all(|door| door.middle().distance(middle) > f64::from(DOTS) * 0.4) {
            doors.push(Segment { from: middle - DVec2::AXES[1 - way], to: middle + DVec2::AXES[1 - way] });
        }
    }
    doors
}

/// A door, lengthened until both its ends are in the wall. `None` if it stands in the open.
pub(super) fn fitted(door: Segment, floor: &Bitmap) -> Option<Segment> {
    let (middle, along): (DVec2, IVec2) = (door.middle(), (door.to - door.from).normalize().as_ivec2());
    let end = |way: IVec2| {
        let wall = (1..2 * DOTS).find(|&far| !floor.get(middle.as_ivec2() + way * far))?;
        Some(middle + (way * (wall + 3)).as_dvec2())
    };
    Some(Segment { from: end(-along)?, to: end(along)? })
}
