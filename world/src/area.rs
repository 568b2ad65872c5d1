//! A rectangle of whole squares.

use glam::{DAffine2, IVec2};
use serde::{Deserialize, Serialize};

use crate::{Rect, Segment, lattice};

/// Sums of squares within this never overflow.
const FURTHEST: i32 = 1 << 29;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    pub min: IVec2,
    /// Just past its last column and row.
    pub end: IVec2,
}

impl Area {
    pub fn new(min: IVec2, size: IVec2) -> Self {
        Self { min, end: min + size }
    }

    pub fn of(square: IVec2) -> Self {
        Self::new(square, IVec2::ONE)
    }

    /// The square of a point, or for one far beyond any canvas, another that is.
    pub fn at(point: glam::DVec2) -> Self {
        Self::of(point.floor().as_ivec2().clamp(IVec2::splat(-FURTHEST), IVec2::splat(FURTHEST)))
    }

    /// The squares that a rectangle has any real part of.
    pub fn around(rect: Rect) -> Self {
        let whole =
            |point: glam::DVec2| point.as_ivec2().clamp(IVec2::splat(-FURTHEST), IVec2::splat(FURTHEST));
        Self { min: whole((rect.min + 1e-6).floor()), end: whole((rect.max - 1e-6).ceil()) }
    }

    /// The same, but for one that lies flat along the grid, the squares on both sides.
    pub(crate) fn touching(rect: Rect) -> Self {
        let Self { min, end } = Self::around(rect);
        let is_flat = end.cmple(min);
        Self { min: IVec2::select(is_flat, min - 1, min), end: IVec2::select(is_flat, min + 1, end) }
    }

    pub fn size(self) -> IVec2 {
        (self.end - self.min).max(IVec2::ZERO)
    }

    pub fn count(self) -> usize {
        self.size().x as usize * self.size().y as usize
    }

    pub fn rect(self) -> Rect {
        Rect { min: self.min.as_dvec2(), max: self.end.as_dvec2() }
    }

    #[inline]
    pub fn contains(self, square: IVec2) -> bool {
        square.cmpge(self.min).all() && square.cmplt(self.end).all()
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { min: self.min.max(other.min), end: self.end.min(other.end) })
            .filter(|both| both.count() > 0)
    }

    /// One that has no squares adds none.
    pub fn union(self, other: Self) -> Self {
        match (self.count(), other.count()) {
            (_, 0) => self,
            (0, _) => other,
            _ => Self { min: self.min.min(other.min), end: self.end.max(other.end) },
        }
    }

    pub fn grown(self, by: i32) -> Self {
        Self { min: self.min - by, end: self.end + by }
    }

    pub fn transformed(self, transform: &DAffine2) -> Self {
        Self::around(self.rect().transformed(transform))
    }

    /// The side that a line lies along, if it does, as a place in [`crate::SIDES`].
    pub fn side_along(self, line: Segment) -> Option<usize> {
        self.rect().sides().iter().position(|edge| {
            line.length() > 0.0 && edge.distance(line.from).max(edge.distance(line.to)) < 1e-6
        })
    }

    /// What a square brush of some side covers, as it goes straight from one square to another.
    pub fn stroke(from: IVec2, to: IVec2, side: i32) -> impl Iterator<Item = Self> {
        let steps = (to - from).abs().max_element();
        (0..=steps).map(move |step| {
            let along = (to - from).as_dvec2() * f64::from(step) / f64::from(steps.max(1));
            Self::new(from + along.round().as_ivec2() - (side - 1) / 2, IVec2::splat(side))
        })
    }

    /// Row by row.
    pub fn squares(self) -> impl Iterator<Item = IVec2> + Clone {
        lattice(self.min, self.end)
    }

    /// A square's place among [`Self::squares`].
    #[inline]
    pub fn index(self, square: IVec2) -> usize {
        (square.y - self.min.y) as usize * (self.end.x - self.min.x) as usize
            + (square.x - self.min.x) as usize
    }

    /// The blocks of some side that it has any of, each with all of that block's squares.
    pub fn blocks(self, side: i32) -> impl Iterator<Item = (IVec2, Self)> {
        let [first, last] = [self.min, self.end - 1].map(|square| square.div_euclid(IVec2::splat(side)));
        lattice(first, if self.count() == 0 { first } else { last + 1 })
            .map(move |key| (key, Self::new(key * side, IVec2::splat(side))))
    }
}
