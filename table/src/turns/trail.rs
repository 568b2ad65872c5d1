//! Where a token has been since its turn began, and the part of that which someone saw.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::paces::{Kind, Pace, offset, paces, square_of};
use crate::error::Result;
use crate::{Audience, Board, Game, Knowledge, MapId, Person, PlayerId, TokenId, limits};

/// A tracked token that has none stands where it started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail {
    pub(super) prints: Vec<Print>,
    /// How it was turned at its start.
    pub(super) facing: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Print {
    pub(super) map: MapId,
    #[serde(flatten)]
    pub(super) pace: Pace,
    /// The move that made it, and whose that was.
    pub(super) leg: u32,
    pub(super) by: Person,
    pub(super) seen_by: Vec<PlayerId>,
    /// A value that was given by hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) set: Option<f64>,
}

/// A trail that the start of a turn ended, in case that is gone back on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub(super) trail: Trail,
    pub(super) ends: (MapId, DVec2),
}

/// A trail as one audience knows it. Its values are worked out from the known part alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Path {
    /// If it began on the map that they are on.
    pub start: Option<DVec2>,
    /// The colour of whoever last moved it.
    pub mover: Option<[u8; 3]>,
    pub may_reset: bool,
    pub diagonals: u32,
    /// Whether the token's centre passes each square's top left corner, and not its middle.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_corners: bool,
    pub dots: Vec<Dot>,
}

/// One entry into a square.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dot {
    pub at: DVec2,
    /// In the map's units. At 0 it has been taken off the path.
    pub value: f64,
    pub colour: [u8; 3],
    /// Which move it is of, from 0.
    #[serde(rename = "move")]
    pub leg: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// Whether it is on another map than the audience is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub away: bool,
}

pub(super) fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// Rounds each value so that their sum is the true one, rounded.
#[derive(Default)]
struct Tally {
    sum: f64,
    /// The same in whole hundredths.
    rounded: i64,
    diagonals: u32,
}

impl Tally {
    fn count(&mut self, pace: &Pace, board: &Board) -> f64 {
        self.sum += pace.value(board, self.diagonals);
        self.diagonals += u32::from(pace.kind == Kind::Diagonal);
        let before = std::mem::replace(&mut self.rounded, (self.sum * 100.0 + 0.5) as i64);
        (self.rounded - before) as f64 / 100.0
    }
}

impl Trail {
    pub(super) fn start(&self) -> Option<&Print> {
        self.prints.iter().find(|print| print.pace.kind == Kind::Start)
    }

    /// The last place that the token itself went to.
    pub(super) fn latest(&self) -> Option<&Print> {
        self.prints.iter().rfind(|print| print.pace.kind != Kind::Added)
    }

    /// A player may only if they moved it last, to a place that they know, and never out of where the GM put it.
    pub(super) fn may_reset(&self, audience: Audience) -> bool {
        let is_gms = |print: &Print| print.by == Person::Gm && print.pace.kind != Kind::Added;
        self.start().zip(self.latest()).is_some_and(|(start, latest)| match audience {
            Audience::Player(_) => {
                Audience::from(latest.by) == audience
                    && audience.is_among(&start.seen_by)
                    && !self.prints.iter().any(is_gms)
            }
            _ => true,
        })
    }

    /// The prints that an audience saw, each with its place and its value. `board` stands in for a map that is gone.
    pub(super) fn values<'a>(
        &'a self,
        game: &'a Game,
        board: &'a Board,
        audience: Audience,
    ) -> impl Iterator<Item = (usize, &'a Print, f64)> {
        let mut tally = Tally::default();
        let seen = self.prints.iter().enumerate().filter(move |(_, print)| audience.is_among(&print.seen_by));
        seen.map(move |(place, print)| {
            let counted = tally.count(&print.pace, game.maps.get(&print.map).unwrap_or(board));
            (place, print, print.set.unwrap_or(counted))
        })
    }

    /// Past the limit the oldest squares become one, which has their sum.
    pub(super) fn shorten(&mut self, game: &Game, board: &Board) {
        const SPARE: usize = 100;
        let Some(excess) = self.prints.len().checked_sub(limits::PATH_SQUARES + 2) else { return };
        let first = usize::from(self.prints[0].pace.kind == Kind::Start);
        let oldest = first..first + excess + SPARE;
        let values = self.values(game, board, Audience::Gm).filter(|(place, ..)| oldest.contains(place));
        let sum: f64 = values.map(|(.., value)| value).sum();
        let merged = self.prints.drain(oldest).reduce(|old, mut new| {
            new.seen_by.retain(|player| old.seen_by.contains(player));
            let is_odd = (old.pace.kind == Kind::Diagonal) != (new.pace.kind == Kind::Diagonal);
            new.pace.kind = if is_odd { Kind::Diagonal } else { Kind::Straight };
            new
        });
        self.prints.splice(first..first, merged.map(|print| Print { set: Some(hundredths(sum)), ..print }));
    }
}

impl Game {
    /// `here` is the map that the audience is on.
    pub(crate) fn path_for(&self, audience: Audience, here: Option<MapId>, id: TokenId) -> Option<Path> {
        let trail = self.trails.get(&id).filter(|_| self.is_familiar(audience, id))?;
        let token = &self.tokens[&id];
        let may_reset = trail.may_reset(audience) && audience.controls(token);
        let (mut path, mut leg) =
            (Path { may_reset, dots: Vec::with_capacity(trail.prints.len()), ..Path::default() }, None);
        for (_, print, value) in trail.values(self, &self.maps[&token.map], audience) {
            let (Pace { at, kind, .. }, away, edited) =
                (print.pace, Some(print.map) != here, print.set.is_some());
            let colour = self.colour_of(print.by);
            path.mover = (kind != Kind::Added).then_some(colour).or(path.mover);
            path.start = (kind == Kind::Start && !away).then_some(at).or(path.start);
            path.diagonals += u32::from(kind == Kind::Diagonal);
            if value > 0.0 || edited {
                let is_next = leg.replace(print.leg).is_some_and(|before| before != print.leg);
                let leg = path.dots.last().map_or(0, |dot| dot.leg + u32::from(is_next));
                path.dots.push(Dot { at, value, colour, leg, edited, away });
            }
        }
        path.on_corners = !path.dots.is_empty() && offset(&self.maps[&token.map], token.size) != DVec2::ZERO;
        Some(path).filter(|path| *path != Path::default())
    }
}

impl Path {
    pub fn sum(&self) -> f64 {
        hundredths(self.dots.iter().fold(0.0, |sum, dot| sum + dot.value))
    }

    /// Each move's subtotal, with its last dot.
    pub fn moves(&self) -> impl Iterator<Item = (f64, &Dot)> {
        let moves = self.dots.chunk_by(|a, b| a.leg == b.leg);
        moves.filter_map(|dots| {
            Some((
                hundredths(dots.iter().map(|dot| dot.value).sum()),
                dots.iter().rfind(|dot| dot.value > 0.0)?,
            ))
        })
    }
}

/// The squares that a way would add to a path, as the token's places and their values.
pub fn foresee(
    known: &mut (impl Knowledge + ?Sized),
    id: TokenId,
    path: &Path,
    way: &[DVec2],
) -> Result<Vec<(DVec2, f64)>> {
    let token = &known.game().tokens[&id];
    let (map, size, board) = (token.map, token.size, known.game().maps[&token.map].clone());
    let start = square_of(&board, way.first().copied().unwrap_or(token.at), size);
    let mut tally = Tally { diagonals: path.diagonals, ..Tally::default() };
    Ok(paces(known, map, (way, size), start)?
        .iter()
        .map(|(pace, _)| (pace.at - offset(&board, size), tally.count(pace, &board)))
        .collect())
}
