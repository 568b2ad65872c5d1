//! Ink that lies on the floor, and is no wall.

use farscroll_world::{Bitmap, Part, lattice};
use glam::IVec2;

use super::{DOTS, wide_white};

/// The thickest line that is a stair's, and the furthest that one lies from the next.
const THICKEST_TREAD: i32 = 3;
const LONGEST_STEP: i32 = 13;
/// A larger mark is a wall, whatever is round it.
const LARGEST_MARK: i32 = DOTS * 8 / 5;

/// The thin straight lines that run along an axis, in the order that they lie across it.
fn treads(ink: &Bitmap, along: usize) -> Vec<Part> {
    let across = IVec2::AXES[1 - along];
    let run = |dot: IVec2, way: IVec2| {
        (1..=THICKEST_TREAD).take_while(|&far| ink.get(dot + way * far)).count() as i32
    };
    let thin = Bitmap::from_fn(ink.size(), |dot| {
        ink.get(dot) && run(dot, across) + run(dot, -across) < THICKEST_TREAD
    });
    let mut lines = thin.parts(true);
    lines.retain(|line| {
        line.size()[along] >= 5 && line.size()[1 - along] <= THICKEST_TREAD + 1 + line.size()[along] / 20
    });
    lines.sort_by_key(|line| line.min[1 - along] + line.end[1 - along]);
    lines
}

/// Stairs are a flight of such lines, one over the next, with clean paper between. Returns the dots
/// on and beside their lines.
pub(super) fn stairs(ink: &Bitmap) -> Vec<IVec2> {
    let mut rubbed = Vec::new();
    for along in 0..2 {
        let (lines, across) = (treads(ink, along), 1 - along);
        let is_next = |line: &Part, next: &Part| {
            let (mut first, mut end) = (line.min.max(next.min), line.end.min(next.end));
            let shared = end[along] - first[along];
            (first[across], end[across]) = (line.end[across], next.min[across]);
            (first[along], end[along]) = (first[along] + 1, end[along] - 1);
            (0..LONGEST_STEP).contains(&(end[across] - first[across]))
                && shared * 10 >= line.size()[along].min(next.size()[along]) * 8
                && shared * 10 >= line.size()[along].max(next.size()[along]) * 5
                && lattice(first, end).filter(|&dot| ink.get(dot)).count() <= 2
        };
        let mut is_taken = vec![false; lines.len()];
        for start in 0..lines.len() {
            let mut flight = vec![start];
            for next in start + 1..lines.len() {
                if !is_taken[start]
                    && !is_taken[next]
                    && is_next(&lines[flight[flight.len() - 1]], &lines[next])
                {
                    flight.push(next);
                }
            }
            let (first, last) = (&lines[start], &lines[flight[flight.len() - 1]]);
            let widest = flight.iter().map(|&line| lines[line].size()[along]).max().unwrap_or(0);
            let is_flight = flight.len() >= 4
                || flight.len() == 3 && last.min[across] - first.min[across] >= LONGEST_STEP;
            if is_flight && widest >= DOTS * 3 / 5 {
                flight.iter().for_each(|&line| is_taken[line] = true);
                let spread = IVec2::AXES[across];
                rubbed.extend(
                    flight
                        .iter()
                        .flat_map(|&line| lattice(lines[line].min - spread, lines[line].end + spread)),
                );
            }
        }
    }
    rubbed
}

/// Small marks with open floor round them: dashes, dots, statues and furniture. Each stroke of hatching
/// is small too, but has only more hatching round it.
pub(super) fn rub_out_lone_marks(ink: &mut Bitmap) {
    // What stood close by a mark may stand alone once that is gone.
    for _ in 0..2 {
        let open = wide_white(ink).grown(1.0);
        let is_lone = |mark: &Part| {
            let around = lattice(mark.min - 3, mark.end + 3)
                .filter(|dot| dot.cmplt(mark.min - 1).any() || dot.cmpgt(mark.end).any());
            let is_pier = mark.size().min_element() > DOTS * 9 / 10
                && mark.count() as i32 * 5 > mark.size().element_product() * 2;
            mark.size().max_element() <= LARGEST_MARK
                && !is_pier
                && around.clone().filter(|&dot| open.get(dot)).count() * 5 >= around.count() * 2
        };
        let marks: Vec<Part> = ink.parts(true).into_iter().filter(is_lone).collect();
        marks.iter().flat_map(Part::dots).for_each(|dot| ink.set(dot, false));
        if marks.is_empty() {
            break;
        }
    }
}
