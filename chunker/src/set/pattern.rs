//! Exits as people write them: `3,8` for every side, or `top:3,8 left:5-6`.

use std::str::FromStr;

use farscroll_world::{Rect, SIDES, Segment, fold};
use glam::DVec2;
use serde::Deserialize;

use crate::Cause;
use crate::error::refuse;

/// Each exit is its side, or `None` for all, and its first and last squares. They count from 1, from
/// the left or from the top.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub(crate) Vec<(Option<usize>, u32, u32)>);

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("expected exits such as \"3,8\" or \"top:3,8 left:5-6\", not {text:.80?}");
        let spaced = fold(text).replace([':', ',', ';'], " ").replace(['-', '–'], " - ");
        let (mut words, mut side, mut exits) = (spaced.split_whitespace().peekable(), None, Vec::new());
        let square = |word: Option<&str>| word?.parse().ok().filter(|&square: &u32| square > 0);
        while let Some(word) = words.next() {
            if let Some(named) = SIDES.iter().position(|&name| name == word) {
                side = Some(named);
            } else if word != "none" {
                let first = square(Some(word)).ok_or_else(wrong)?;
                let last = words.next_if_eq(&"-").map_or(Some(first), |_| square(words.next()));
                exits.push((side, first, last.filter(|&last| last >= first).ok_or_else(wrong)?));
            }
        }
        if exits.is_empty() && spaced.trim() != "none" { Err(wrong()) } else { Ok(Self(exits)) }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The stretch of one side of `bounds` between two distances along it.
pub(super) fn span(bounds: Rect, side: usize, ends: [f64; 2]) -> Segment {
    let start = bounds.corners()[[0, 1, 3, 0][side]];
    let [from, to] = ends.map(|along| start + DVec2::AXES[side % 2] * along);
    Segment { from, to }
}

impl Pattern {
    /// Squares 3 and 8 of every ten.
    pub(super) fn common(size: DVec2) -> Self {
        Self((3..=size.max_element() as u32).step_by(5).map(|square| (None, square, square)).collect())
    }

    /// One for all sides is left off a side that is too short for it, as an edge piece's are.
    pub(super) fn spans(&self, bounds: Rect) -> Result<Vec<Segment>, Cause> {
        let mut spans = Vec::new();
        for (side, name) in SIDES.into_iter().enumerate() {
            for &(only, first, last) in self.0.iter().filter(|exit| exit.0.is_none_or(|only| only == side)) {
                if f64::from(last) <= bounds.size()[side % 2] + 1e-6 {
                    spans.push(span(bounds, side, [first - 1, last].map(f64::from)));
                } else if only.is_some() || f64::from(last) > bounds.size().max_element().max(10.0) {
                    refuse!(
                        "it has no square {last} on its {name} side for an exit; if it is larger than that, give its `size`"
                    );
                }
            }
        }
        Ok(spans)
    }
}
