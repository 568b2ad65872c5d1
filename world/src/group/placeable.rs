//! What stands on a layer, free of its squares.

use glam::{DAffine2, DVec2, IVec2};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{Fixture, Kind, Rect, Segment, Wall, tidy};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placeable {
    Fixture(Fixture),
    /// A stretch of the canvas's edge where a geomorph may join another.
    Exit(Segment),
    Note {
        at: DVec2,
        text: String,
    },
    /// `across` and `down` are its picture's sides.
    Prop {
        at: DVec2,
        kind: Kind,
        across: DVec2,
        down: DVec2,
    },
}

impl Placeable {
    pub fn wall(Segment { from, to }: Segment, id: u32, blocks: crate::Blocks) -> Self {
        Self::Fixture(Fixture::Wall(Wall { id: crate::LocalId(id), from, to, copy: false, blocks }))
    }

    /// The nearest of some within `reach`, each of which comes with what names it. A wall comes last, since
    /// others often lie on one.
    pub fn nearest<T>(
        things: impl IntoIterator<Item = (T, Self)>,
        at: DVec2,
        reach: f64,
    ) -> Option<(T, Self)> {
        let distance = |thing: &Self| match thing {
            Self::Fixture(Fixture::Wall(wall)) => wall.segment().distance(at) + 1e-3,
            Self::Prop { at: middle, .. } if thing.bounds().contains(at) => middle.distance(at).min(reach),
            _ => thing.line().distance(at),
        };
        let near = things.into_iter().filter(|(_, thing)| distance(thing) <= reach);
        near.min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))
    }

    /// Where it is taken hold of. For most that is one point.
    pub fn line(&self) -> Segment {
        match *self {
            Self::Fixture(Fixture::Wall(ref wall)) => wall.segment(),
            Self::Fixture(Fixture::Door(ref door)) => door.segment(),
            Self::Exit(line) => line,
            Self::Fixture(Fixture::Light(crate::Light { at, .. }))
            | Self::Note { at, .. }
            | Self::Prop { at, .. } => Segment { from: at, to: at },
        }
    }

    pub fn with_line(mut self, Segment { from: start, to: end }: Segment) -> Self {
        match &mut self {
            Self::Fixture(
                Fixture::Wall(Wall { from, to, .. }) | Fixture::Door(crate::Door { from, to, .. }),
            )
            | Self::Exit(Segment { from, to }) => (*from, *to) = (start, end),
            Self::Fixture(Fixture::Light(crate::Light { at, .. }))
            | Self::Note { at, .. }
            | Self::Prop { at, .. } => *at = start,
        }
        self
    }

    /// All that it is drawn on, or shines on.
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Fixture(fixture) => fixture.bounds(),
            Self::Prop { at, across, down, .. } => {
                Rect::about(*at, (across.abs() + down.abs()).max_element() / 2.0)
            }
            _ => self.line().bounds(),
        }
    }

    /// Whether a group's art may show it.
    pub(super) fn is_painted(&self) -> bool {
        match self {
            Self::Fixture(Fixture::Door(door)) => door.kind != crate::DoorKind::Door,
            other => matches!(other, Self::Fixture(Fixture::Wall(_)) | Self::Prop { .. }),
        }
    }

    pub fn transformed(&self, transform: &DAffine2) -> Self {
        match *self {
            Self::Fixture(ref fixture) => Self::Fixture(fixture.transformed(transform)),
            Self::Prop { at, kind, across, down } => Self::Prop {
                at: tidy(transform.transform_point2(at)),
                kind,
                across: transform.matrix2 * across + 0.0,
                down: transform.matrix2 * down + 0.0,
            },
            _ => self.clone().with_line(self.line().map(|end| tidy(transform.transform_point2(end)))),
        }
    }

    /// Its parts within some squares, and the rest. What lies on their very edge is not within them, and only a
    /// wall is ever in both.
    pub(super) fn parted(&self, is_in: impl Fn(IVec2) -> bool) -> [Vec<Self>; 2] {
        let (line, mut parts) = (self.line(), [Vec::new(), Vec::new()]);
        let is_within = |point: DVec2| {
            Rect::about(point, 1e-5).corners().iter().all(|corner| is_in(corner.floor().as_ivec2()))
        };
        let mut shares = vec![0.0, 1.0];
        for axis in (0..2).filter(|_| matches!(self, Self::Fixture(Fixture::Wall(_)))) {
            let (from, to) = (line.from[axis], line.to[axis]);
            let crossed = from.min(to).floor() as i32 + 1..from.max(to).ceil() as i32;
            shares.extend(crossed.map(|at| (f64::from(at) - from) / (to - from)));
        }
        shares.sort_by(f64::total_cmp);
        shares.dedup_by(|next, kept| (*next - *kept) * line.length() < 1e-4 && *next < 1.0);
        let at = |share: f64| tidy(line.from.lerp(line.to, share));
        let pieces: Vec<_> =
            shares.windows(2).map(|ends| (ends, is_within(at(ends[0].midpoint(ends[1]))))).collect();
        for run in pieces.chunk_by(|a, b| a.1 == b.1) {
            let part = Segment { from: at(run[0].0[0]), to: at(run[run.len() - 1].0[1]) };
            parts[usize::from(!run[0].1)].push(self.clone().with_line(part));
        }
        parts
    }
}

/// Walls, with what cutting parted joined again, and what it doubled single.
pub fn rejoined(mut walls: Vec<Wall>) -> Vec<Wall> {
    let mut known: FxHashSet<_> =
        walls.iter().filter(|wall| !wall.copy).map(|wall| wall.segment().key()).collect();
    walls.retain_mut(|wall| !std::mem::take(&mut wall.copy) || known.insert(wall.segment().key()));
    let along = |wall: &Wall| {
        let way = wall.to - wall.from;
        wall.from[way.abs().max_position()] * way[way.abs().max_position()].signum()
    };
    walls.sort_by(|a, b| a.id.cmp(&b.id).then(along(a).total_cmp(&along(b))));
    // By where each ends. In a labyrinth, many walls have one id.
    let (mut whole, mut open): (Vec<Wall>, FxHashMap<_, usize>) = Default::default();
    for piece in walls {
        let key = |at: DVec2| (piece.id, Segment { from: at, to: at }.key());
        let goes_on = |&before: &usize| {
            let before = &whole[before];
            before.blocks == piece.blocks
                && Segment { from: before.from, to: piece.to }.distance(piece.from) < 1e-5
        };
        let place = open.remove(&key(piece.from)).filter(goes_on).unwrap_or(whole.len());
        whole.extend((place == whole.len()).then(|| piece.clone()));
        whole[place].to = piece.to;
        open.insert(key(piece.to), place);
    }
    whole
}
