//! Rectangles and segments, in whichever space their user names.

use glam::{DAffine2, DVec2, dvec2};
use serde::{Deserialize, Serialize};

use crate::limits;

/// An axis-aligned rectangle that includes its border.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub min: DVec2,
    pub max: DVec2,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[DVec2; 2]", into = "[DVec2; 2]")]
pub struct Segment {
    pub from: DVec2,
    pub to: DVec2,
}

impl From<[DVec2; 2]> for Segment {
    fn from([from, to]: [DVec2; 2]) -> Self {
        Self { from, to }
    }
}

impl From<Segment> for [DVec2; 2] {
    fn from(Segment { from, to }: Segment) -> Self {
        [from, to]
    }
}

impl Rect {
    pub fn new(min: DVec2, size: DVec2) -> Self {
        Self { min, max: min + size }
    }

    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Option<Self> {
        points.into_iter().map(|p| Self { min: p, max: p }).reduce(Self::union)
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub fn area(self) -> f64 {
        self.size().element_product()
    }

    /// Clockwise from the top left.
    pub fn corners(self) -> [DVec2; 4] {
        [self.min, dvec2(self.max.x, self.min.y), self.max, dvec2(self.min.x, self.max.y)]
    }

    /// From each of [`Self::corners`] to the next.
    pub fn sides(self) -> [Segment; 4] {
        let corners = self.corners();
        std::array::from_fn(|side| Segment { from: corners[side], to: corners[(side + 1) % 4] })
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part in both, if it has any area.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmplt(max).all().then_some(Self { min, max })
    }

    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// The image under a transform that keeps axes on axes.
    pub fn transformed(self, transform: &DAffine2) -> Self {
        Self::between(transform.transform_point2(self.min), transform.transform_point2(self.max))
    }

    pub fn nearest(self, point: DVec2) -> DVec2 {
        point.clamp(self.min, self.max)
    }

    /// The square that holds a circle.
    pub fn about(centre: DVec2, radius: f64) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    pub fn contains(self, point: DVec2) -> bool {
        self.nearest(point) == point
    }

    /// Whether they share any point, if only on a border.
    pub fn touches(self, other: Self) -> bool {
        self.min.max(other.min).cmple(self.max.min(other.max)).all()
    }

    pub(crate) fn envelope(self) -> rstar::AABB<[f64; 2]> {
        rstar::AABB::from_corners(self.min.to_array(), self.max.to_array())
    }

    /// The part of `segment` inside, if it has any length.
    ///
    /// Two rectangles that share a side cut a segment at exactly the same point.
    pub fn clip(self, segment: Segment) -> Option<Segment> {
        let step = segment.to - segment.from;
        let (mut first, mut last) = ((0.0, segment.from), (1.0, segment.to));
        for axis in 0..2 {
            let (low, high) = (self.min[axis], self.max[axis]);
            if step[axis] == 0.0 {
                if !(low..=high).contains(&segment.from[axis]) {
                    return None;
                }
                continue;
            }
            let crossing = |line: f64| {
                let t = (line - segment.from[axis]) / step[axis];
                let mut point = segment.from + step * t;
                point[axis] = line;
                (t, point)
            };
            let (near, far) = if step[axis] > 0.0 { (low, high) } else { (high, low) };
            let (enters, leaves) = (crossing(near), crossing(far));
            if enters.0 > first.0 {
                first = enters;
            }
            if leaves.0 < last.0 {
                last = leaves;
            }
        }
        let inside = Segment { from: self.nearest(first.1), to: self.nearest(last.1) };
        (first.0 < last.0 && inside.from != inside.to).then_some(inside)
    }
}

impl Segment {
    /// Names it by where it lies.
    pub fn key(self) -> [i64; 4] {
        [self.from.x, self.from.y, self.to.x, self.to.y].map(|number| (number * STEPS).round() as i64)
    }

    pub fn length(self) -> f64 {
        self.from.distance(self.to)
    }

    pub fn middle(self) -> DVec2 {
        self.from.midpoint(self.to)
    }

    pub fn bounds(self) -> Rect {
        Rect::between(self.from, self.to)
    }

    pub fn nearest(self, point: DVec2) -> DVec2 {
        let step = self.to - self.from;
        let share = (point - self.from).dot(step) / step.length_squared().max(f64::MIN_POSITIVE);
        self.from + step * share.clamp(0.0, 1.0)
    }

    pub fn distance(self, point: DVec2) -> f64 {
        self.nearest(point).distance(point)
    }

    pub fn map(self, move_point: impl Fn(DVec2) -> DVec2) -> Self {
        Self { from: move_point(self.from), to: move_point(self.to) }
    }
}

/// Positions are whole numbers of these steps to a square.
pub(crate) const STEPS: f64 = 1e6;

/// The nearest position: a whole number of millionths of a square, which text holds exactly.
pub fn tidy(point: DVec2) -> DVec2 {
    (point * STEPS).round() / STEPS + 0.0
}

/// False for NaN too.
pub(crate) fn in_range(point: DVec2) -> bool {
    point.abs().cmple(DVec2::splat(limits::COORDINATE)).all()
}
