//! Reading a word as a name, a number, a position or a colour, and writing those back.

use std::ops::RangeInclusive;

use farscroll_world::{
    fold,
    limits::{CANVAS_REACH, CANVAS_SIDE, COORDINATE},
    tidy, tidy_name,
};
use glam::{DVec2, IVec2, dvec2};

use super::Word;
use crate::error::Result;
use crate::{Board, Refusal, limits};

pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

pub fn point_text(point: DVec2) -> String {
    let DVec2 { x, y } = tidy(point);
    format!("{x},{y}")
}

pub fn colour_text([r, g, b]: [u8; 3]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// The candidate that a mistyped word most likely meant.
pub(super) fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = fold(typed).chars().take(limits::NAME_LETTERS).collect();
    let scored = candidates.into_iter().map(|candidate| {
        let folded = fold(candidate);
        let start_bonus = if typed.len() > 2 && folded.starts_with(&typed) { 0.5 } else { 0.0 };
        (strsim::normalized_damerau_levenshtein(&typed, &folded) + start_bonus, candidate)
    });
    scored
        .filter(|&(score, _)| score >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|best| best.1)
}

/// The first `letters` of a text, and an ellipsis if it has more.
pub fn shortened(text: &str, letters: usize) -> String {
    let start: String = text.chars().take(letters).collect();
    if start.len() < text.len() { start + "…" } else { start }
}

impl Word {
    /// As errors repeat it.
    pub(crate) fn shown(&self) -> String {
        format!("\"{}\"", shortened(&self.text, limits::NAME_LETTERS).replace(char::is_control, "?"))
    }

    /// Says that there is no such thing, and what was likely meant.
    pub(crate) fn unknown<'a>(&self, what: &str, known: impl IntoIterator<Item = &'a str>) -> Refusal {
        let hint =
            nearest(&self.text, known).map(|name| format!("; did you mean \"{name}\"?")).unwrap_or_default();
        self.wrong(format!("there is no {what} {}{hint}", self.shown()))
    }

    pub(crate) fn expected(&self, what: impl std::fmt::Display) -> Refusal {
        self.wrong(format!("expected {what}, not {}", self.shown()))
    }

    pub(crate) fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub(crate) fn name(&self) -> Result<String> {
        let name = tidy_name(&self.text);
        let is_sound =
            (1..=limits::NAME_LETTERS).contains(&name.chars().count()) && !name.contains(char::is_control);
        is_sound
            .then_some(name)
            .ok_or_else(|| self.expected(format!("a name of 1 to {} letters", limits::NAME_LETTERS)))
    }

    pub(crate) fn number(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let value = number(&self.text).filter(|value| range.contains(value));
        value.ok_or_else(|| self.expected(format!("a number from {} to {}", range.start(), range.end())))
    }

    pub(crate) fn whole(&self, range: RangeInclusive<i32>) -> Result<i32> {
        let value = number(&self.text).filter(|n| n.fract() == 0.0 && range.contains(&(*n as i32)));
        let value = value.map(|n| n as i32);
        value
            .ok_or_else(|| self.expected(format!("a whole number from {} to {}", range.start(), range.end())))
    }

    pub(crate) fn angle(&self) -> Result<f64> {
        Ok(self.number(-360.0..=360.0)?.rem_euclid(360.0))
    }

    pub(crate) fn point(&self) -> Result<DVec2> {
        let point = self.text.split_once(',').and_then(|(x, y)| Some(dvec2(number(x)?, number(y)?)));
        match point.ok_or_else(|| self.expected("a position such as 3.5,-4"))? {
            point if point.abs().max_element() <= COORDINATE => Ok(tidy(point)),
            _ => {
                Err(self
                    .wrong(format!("{} is not within {COORDINATE:e} squares of the origin", self.shown())))
            }
        }
    }

    /// The square that a position is in.
    pub(crate) fn square(&self) -> Result<IVec2> {
        match self.point()?.floor() {
            square if square.abs().max_element() <= CANVAS_REACH.into() => Ok(square.as_ivec2()),
            _ => {
                Err(self
                    .wrong(format!("{} is not within {CANVAS_REACH} squares of the origin", self.shown())))
            }
        }
    }

    pub(crate) fn size(&self) -> Result<IVec2> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=CANVAS_SIDE).contains(side));
        let size =
            self.text.split_once(['x', 'X', '×']).and_then(|(x, y)| Some(IVec2::new(side(x)?, side(y)?)));
        size.ok_or_else(|| {
            self.expected(format!("a size such as 30x20, of 1 to {CANVAS_SIDE} squares each way"))
        })
    }

    /// In squares, whether it was typed so or in the map's units.
    pub(crate) fn length(&self, board: &Board, range: RangeInclusive<f64>) -> Result<f64> {
        let in_units = || Some(number(fold(&self.text).strip_suffix(&fold(&board.units))?)? / board.scale);
        number(&self.text).or_else(in_units).filter(|squares| range.contains(squares)).ok_or_else(|| {
            let (low, high, units) = (range.start(), range.end(), &board.units);
            self.expected(format!("{low} to {high} squares, such as 6 or {}{units}", board.in_units(6.0)))
        })
    }

    pub(crate) fn colour(&self) -> Result<[u8; 3]> {
        let colour = csscolorparser::parse(&self.text)
            .map_err(|_| self.expected("a colour such as orange or #ff8800"))?;
        let [r, g, b, _] = colour.to_rgba8();
        Ok([r, g, b])
    }
}
