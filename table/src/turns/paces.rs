//! The squares that a walk passes through, and what each counts for.

use farscroll_world::{Rect, Segment, tidy};
use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{Board, Grid, Knowledge, MapId, Shape, snap};

/// How a diagonal step is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Diagonals {
    #[default]
    #[serde(rename = "5-5-5")]
    Equal,
    #[serde(rename = "5-10-5")]
    Alternating,
    #[serde(rename = "manhattan")]
    Manhattan,
    #[serde(rename = "true")]
    True,
}

/// How a token came to be at a place on its trail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Start,
    /// By a portal, or by a leap too long to walk.
    Arrival,
    Straight,
    Diagonal,
    /// It moved, but entered no square.
    Within,
    /// Someone put the square there by hand.
    Added,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Pace {
    /// The square's centre, or on a map with no grid the nearest point of the way.
    pub(super) at: DVec2,
    pub(super) kind: Kind,
    /// Its share of the way's true length, in squares.
    pub(super) length: f64,
    /// What its terrain multiplies that by.
    pub(super) cost: f64,
}

impl Diagonals {
    pub const NAMES: [(&str, Self); 4] = [
        ("5-5-5", Self::Equal),
        ("5-10-5", Self::Alternating),
        ("manhattan", Self::Manhattan),
        ("true", Self::True),
    ];

    /// What so many diagonal steps count for, in squares.
    pub(crate) fn squares(self, steps: f64) -> f64 {
        match self {
            Self::Equal => steps,
            Self::Alternating => (steps * 1.5).floor(),
            Self::Manhattan => steps * 2.0,
            Self::True => steps * std::f64::consts::SQRT_2,
        }
    }
}

impl Pace {
    pub(super) fn new(at: DVec2, kind: Kind) -> Self {
        Self { at, kind, length: 0.0, cost: 1.0 }
    }

    /// In the map's units, after some diagonal steps.
    pub(super) fn value(&self, board: &Board, diagonals: u32) -> f64 {
        let (rule, before) = (board.diagonals, f64::from(diagonals));
        let squares = match self.kind {
            _ if board.grid == Grid::Off || rule == Diagonals::True => self.length,
            Kind::Straight => 1.0,
            Kind::Diagonal => rule.squares(before + 1.0) - rule.squares(before),
            _ => 0.0,
        };
        squares * self.cost * board.scale
    }
}

/// From a token's centre to the point that traces its path. One of even size stands on a corner, and is
/// traced by the square to the right of that and below it.
pub(super) fn offset(board: &Board, size: f64) -> DVec2 {
    if board.grid == Grid::Off { DVec2::ZERO } else { 0.5 - snap(DVec2::ZERO, size) }
}

/// The square that a path counts a token as standing in.
pub fn square_of(board: &Board, at: DVec2, size: f64) -> DVec2 {
    (at + offset(board, size)).floor()
}

/// The squares whose centres a line passes within half a square of, in order.
fn squares_passed(line: Segment) -> Vec<DVec2> {
    /// It settles ties, so that a line between two rows passes only one.
    const NUDGE: DVec2 = dvec2(2e-7, 3e-7);
    let origin = line.from.floor();
    let line = line.map(|point| point - origin + NUDGE);
    let way = line.to - line.from;
    let (along, across) =
        if way.x.abs() >= way.y.abs() { (DVec2::X, DVec2::Y) } else { (DVec2::Y, DVec2::X) };
    let [first, last] = [line.bounds().min, line.bounds().max].map(|end| end.dot(along).floor() as i32);
    let near = (first..=last).flat_map(|column| {
        let share = (f64::from(column) + 0.5 - line.from.dot(along)) / way.dot(along);
        let row = (line.from + way * share).dot(across).floor();
        [-1.0, 0.0, 1.0].map(|aside| along * f64::from(column) + across * (row + aside))
    });
    let mut passed: Vec<DVec2> = near.filter(|square| line.distance(square + 0.5) < 0.5).collect();
    passed.sort_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
    passed.into_iter().map(|square| square + origin).collect()
}

/// Those of a way across a map, each with how far along the way it comes. `last` is the square that the token
/// last entered.
pub(super) fn paces(
    known: &mut (impl Knowledge + ?Sized),
    map: MapId,
    (path, size): (&[DVec2], f64),
    mut last: DVec2,
) -> Result<Vec<(Pace, f64)>> {
    let (game, mut paces, mut gone) = (known.game(), Vec::new(), 0.0);
    let (shift, has_grid) = (offset(&game.maps[&map], size), game.maps[&map].grid != Grid::Off);
    for ends in path.windows(2) {
        let line = Segment { from: ends[0] + shift, to: ends[1] + shift };
        let mut squares = squares_passed(line);
        // On a corner it is in no square, unless it is about to snap to the next.
        let is_between = line.from == line.from.floor() && line.to != line.to.floor() + 0.5;
        if squares.first() == Some(&last) && !is_between {
            squares.remove(0);
        }
        let length = line.length() / squares.len().max(1) as f64;
        let within = squares.is_empty().then_some((line.to.floor(), true));
        for (square, is_within) in squares.into_iter().map(|square| (square, false)).chain(within) {
            let kind = match (square - last).abs().min_element() {
                _ if is_within => Kind::Within,
                0.0 => Kind::Straight,
                _ => Kind::Diagonal,
            };
            last = if is_within { last } else { square };
            let nearest = if is_within { line.to } else { line.nearest(square + 0.5) };
            let at = Rect::about(square + 0.5, if has_grid { 0.0 } else { 0.499 }).nearest(nearest);
            paces.push((Pace { at: tidy(at), kind, length, cost: 1.0 }, gone + line.from.distance(nearest)));
        }
        gone += line.length();
    }
    price(known, map, &mut paces).map(|()| paces)
}

/// What the GM has painted last counts over what the ground itself is.
fn price(known: &mut (impl Knowledge + ?Sized), map: MapId, paces: &mut [(Pace, f64)]) -> Result<()> {
    let Some(way) = Rect::around(paces.iter().map(|(pace, _)| pace.at)) else { return Ok(()) };
    let painted = known.game().overlays.values().filter_map(|overlay| match overlay.shape {
        Shape::Terrain { cost, .. } if overlay.map == map && !overlay.hidden => {
            Some((overlay.bounds(), cost))
        }
        _ => None,
    });
    let painted: Vec<(Rect, f64)> = painted.filter(|(area, _)| area.touches(way)).collect();
    for (pace, _) in paces {
        pace.cost = match painted.iter().rev().find(|(area, _)| area.contains(pace.at)) {
            Some(&(_, cost)) => cost,
            None if known.is_difficult(map, pace.at)? => Shape::DIFFICULT,
            None => 1.0,
        };
    }
    Ok(())
}
