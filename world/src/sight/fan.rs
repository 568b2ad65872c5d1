//! The ground that one point has in a straight line.

use std::f64::consts::TAU;
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, OnceLock};

use glam::DVec2;

use super::mesh::is_before;
use crate::{DOTS_PER_SQUARE, Rect, Segment, Spans};

/// The part of a star-shaped polygon that lies within a range of its eye.
#[derive(Debug)]
pub struct Fan {
    eye: DVec2,
    range: f64,
    /// From the eye, clockwise on the screen. They may lie beyond the range.
    points: Vec<DVec2>,
    dots: OnceLock<Spans>,
    bounds: OnceLock<Rect>,
    signature: OnceLock<u64>,
}

impl Fan {
    pub(super) fn new(eye: DVec2, range: f64, points: Vec<DVec2>) -> Self {
        Self {
            eye,
            range,
            points,
            dots: OnceLock::new(),
            bounds: OnceLock::new(),
            signature: OnceLock::new(),
        }
    }

    pub(super) fn unwalled(eye: DVec2, range: f64) -> Self {
        Self::new(eye, range, Rect::about(DVec2::ZERO, range + 1.0).corners().to_vec())
    }

    /// With about the bytes that it will take once its dots are known.
    pub(super) fn sized(mut self) -> (Arc<Self>, usize) {
        self.points.shrink_to_fit();
        let rows = (self.bounds().size().y * DOTS_PER_SQUARE) as usize;
        let bytes = size_of::<Self>() + 4 * size_of_val(&self.points[..]) + 40 * rows;
        (Arc::new(self), bytes)
    }

    pub fn eye(&self) -> DVec2 {
        self.eye
    }

    pub fn range(&self) -> f64 {
        self.range
    }

    /// The polygon's sides, from the eye.
    pub fn sides(&self) -> impl Iterator<Item = Segment> + Clone {
        let next = self.points.iter().skip(1).chain(self.points.first());
        self.points.iter().zip(next).map(|(&from, &to)| Segment { from, to })
    }

    /// Of the whole polygon, in square squares, whatever the range.
    pub fn area(&self) -> f64 {
        self.sides().map(|side| side.from.perp_dot(side.to)).sum::<f64>() / 2.0
    }

    /// Whether walls end it on every side before its range does.
    pub fn is_enclosed(&self) -> bool {
        self.points.iter().all(|point| point.length() <= self.range)
    }

    pub fn bounds(&self) -> Rect {
        *self.bounds.get_or_init(|| {
            let Rect { min, max } = Rect::around(self.points.iter().copied()).unwrap_or_default();
            let range = DVec2::splat(self.range);
            Rect { min: self.eye + min.max(-range), max: self.eye + max.min(range) }
        })
    }

    /// The sides that a ray from the eye ends on, each with its number. A ray that grazes a corner
    /// has two: a near one and a far one.
    fn sides_toward(&self, ray: DVec2) -> impl Iterator<Item = (usize, Segment)> {
        const SLACK: f64 = 1e-12;
        let turn = |a: DVec2, b: DVec2| a.perp_dot(b) / (a.abs().max_element() * b.abs().max_element());
        self.sides().enumerate().filter(move |(_, side)| {
            turn(side.from, ray) > -SLACK
                && turn(ray, side.to) > -SLACK
                && turn(side.from, side.to) > SLACK
                && ray.dot(side.from.normalize() + side.to.normalize()) > 0.0
        })
    }

    pub fn contains(&self, point: DVec2) -> bool {
        let ray = point - self.eye;
        ray == DVec2::ZERO
            || ray.length() <= self.range
                && self.bounds().contains(point)
                && self.sides_toward(ray).any(|(_, side)| !is_before(side.to - ray, side.from - ray))
    }

    /// A hash of its shape.
    pub fn signature(&self) -> u64 {
        *self.signature.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            for point in self.points.iter().chain([&self.eye, &DVec2::splat(self.range)]) {
                hasher.write(bytemuck::bytes_of(&point.to_array()));
            }
            hasher.finish()
        })
    }

    /// The dots of a [`Mask`](crate::Mask) that it covers.
    pub fn dots(&self) -> &Spans {
        self.dots.get_or_init(|| {
            let Rect { min, max } = self.bounds();
            let all = Rect { min: min * DOTS_PER_SQUARE, max: max * DOTS_PER_SQUARE }.grown(1.0);
            Spans::of_fan(self, self.eye * DOTS_PER_SQUARE, DOTS_PER_SQUARE, all)
        })
    }

    /// The part within half of `width` of `facing`, both in radians.
    pub(super) fn within_cone(self, facing: f64, width: f64) -> Self {
        if width >= TAU - 1e-9 {
            return self;
        }
        let end = |angle: f64| {
            let ray = DVec2::from_angle(angle);
            let (index, Segment { from, to }) = self.sides_toward(ray).next()?;
            Some((index, ray * (from.perp_dot(to) / ray.perp_dot(to - from))))
        };
        let mut points = vec![DVec2::ZERO];
        let ends = end(facing - width / 2.0).zip(end(facing + width / 2.0)).filter(|_| width > 0.0);
        if let Some(((first, start), (last, end))) = ends {
            let count = self.points.len();
            let between =
                if first == last && width > TAU / 2.0 { count } else { (last + count - first) % count };
            points.push(start);
            points.extend(self.points.iter().cycle().skip(first + 1).take(between));
            points.push(end);
        }
        Self::new(self.eye, self.range, points)
    }
}
