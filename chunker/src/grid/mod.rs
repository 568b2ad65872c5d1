//! The size of a square, from a picture's file name or from the lines drawn on it.

mod axis;
mod lines;

use std::sync::LazyLock;

use glam::{DVec2, dvec2};
use regex_lite::Regex;

pub(crate) use lines::{Lines, Steps};

/// For a picture that tells nothing. It is Foundry's default.
pub(crate) const ASSUMED_PX_PER_SQUARE: f64 = 100.0;
/// Names hold other numbers too, such as the picture's size in pixels.
const PLAUSIBLE_PX_PER_SQUARE: std::ops::RangeInclusive<f64> = 10.0..=2000.0;
/// How far from square a square may be, since resized pictures are rounded to whole pixels.
const MOST_STRETCH: f64 = 1.02;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid constant")
}

static SQUARES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(\d+)[ _]?[x×][ _]?(\d+)"));
static PIXELS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(\d+(?:\.\d+)?)[ _-]?(?:ppi|dpi|ppg|pps)"));
/// A larger number before `px` is as likely to be the picture's width.
static SMALL_PIXELS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:^|[^\dx])([12]?\d\d(?:\.\d+)?|300)[ _-]?px"));

/// Pixels to a square, across and down, for a picture of `size` pixels.
///
/// A count of squares comes first, because it stays true when a picture is resized.
pub(crate) fn from_name(name: &str, size: DVec2) -> Option<DVec2> {
    let plausible = |pitch: &DVec2| {
        PLAUSIBLE_PX_PER_SQUARE.contains(&pitch.x)
            && pitch.max_element() <= pitch.min_element() * MOST_STRETCH
    };
    let counts = SQUARES
        .captures_iter(name)
        .filter_map(|found| Some(dvec2(found[1].parse().ok()?, found[2].parse().ok()?)));
    let by_count = counts.flat_map(|count| [size / count, size / dvec2(count.y, count.x)]);
    let by_pixels = PIXELS
        .captures_iter(name)
        .chain(SMALL_PIXELS.captures_iter(name))
        .filter_map(|found| found[1].parse().ok())
        .map(DVec2::splat);
    by_count.chain(by_pixels).find(plausible)
}

/// A count of squares in a name, whether or not it fits the picture.
pub(crate) fn count_in_name(name: &str) -> Option<&str> {
    SQUARES.find(name).map(|found| found.as_str())
}

/// What to tell the user of a picture that has no grid. `why` is a clause, or empty.
pub fn assumed_grid_note(px_per_square: f64, why: &str) -> String {
    format!(
        "found no grid drawn on it{why}. Tokens will not snap, and {px_per_square} px count as a square. To give it a \
         grid, align one in the window, chunk it with --grid PX, or put its squares in its name, as in cave-22x30.jpg."
    )
}

/// Where a picture's top-left corner lies, given a point on it where grid lines cross. Both are in
/// squares. Coordinates start at the grid lines at or before that corner.
pub(crate) fn origin(crossing: DVec2) -> DVec2 {
    crossing.map(|squares| {
        let origin = squares.ceil() - squares;
        if (origin - origin.round()).abs() < 1e-9 { 0.0 } else { origin }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_as_creators_write_them() {
        let size = dvec2(2200.0, 3000.0);
        for (name, expected) in [
            ("Cave 22x30", Some(100.0)),
            ("cave_22X30_gridless", Some(100.0)),
            ("Café [44 x 60]", Some(50.0)),
            ("Cave (22×30)", Some(100.0)),
            ("cave 30x22", Some(100.0)),
            ("cave-70ppi", Some(70.0)),
            ("Cave - 140 DPI", Some(140.0)),
            ("cave 70.4ppi", Some(70.4)),
            ("cave_11x15_200", Some(200.0)),
            ("cave 2200x3000 22x30", Some(100.0)),
            ("resized 44x60-100ppi", Some(50.0)),
            ("cave 2200x3000", None),
            ("cave 20x20", None),
            ("cave-70px", Some(70.0)),
            ("cave-70.45px", Some(70.45)),
            ("cave 1200px", None),
            ("cave 0x0", None),
            ("cave", None),
        ] {
            assert_eq!(from_name(name, size), expected.map(DVec2::splat), "{name}");
        }
    }
}
