//! A small grid of dots, with its connected parts and its outlines.

use glam::{DVec2, IVec2, ivec2};

use crate::Segment;

/// Clockwise on the screen, from the right.
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

#[derive(Clone)]
pub struct Bitmap {
    size: IVec2,
    dots: Vec<bool>,
}

/// Dots that hang together.
pub struct Part {
    pub dots: Vec<IVec2>,
    pub min: IVec2,
    /// Just past its last column and row.
    pub end: IVec2,
}

impl Part {
    pub fn size(&self) -> IVec2 {
        self.end - self.min
    }
}

/// Every point from `min` up to `end`, row by row.
pub fn lattice(min: IVec2, end: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (min.y..end.y).flat_map(move |y| (min.x..end.x).map(move |x| ivec2(x, y)))
}

impl Bitmap {
    pub fn from_fn(size: IVec2, mut is_set: impl FnMut(IVec2) -> bool) -> Self {
        let mut dots = Vec::with_capacity(size.element_product() as usize);
        (0..size.y).for_each(|y| dots.extend((0..size.x).map(|x| is_set(ivec2(x, y)))));
        Self { size, dots }
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    #[inline]
    fn index(&self, at: IVec2) -> Option<usize> {
        ((at.x as u32) < self.size.x as u32 && (at.y as u32) < self.size.y as u32)
            .then(|| (at.y * self.size.x + at.x) as usize)
    }

    /// All beyond its edges is clear.
    #[inline]
    pub fn get(&self, at: IVec2) -> bool {
        self.index(at).is_some_and(|index| self.dots[index])
    }

    #[inline]
    pub fn set(&mut self, at: IVec2, is_set: bool) {
        self.index(at).into_iter().for_each(|index| self.dots[index] = is_set);
    }

    pub fn count(&self) -> usize {
        self.dots.iter().filter(|&&dot| dot).count()
    }

    pub fn inverted(&self) -> Self {
        Self { size: self.size, dots: self.dots.iter().map(|dot| !dot).collect() }
    }

    /// The dots within `radius` of a set one.
    pub fn grown(&self, radius: f64) -> Self {
        let (width, mut dots) = (self.size.x as usize, vec![false; self.dots.len()]);
        // Rows further off reach less far across, so one copy is widened step by step.
        let (mut widened, mut reach) = (self.dots.clone(), 0);
        for rise in (0..=radius as usize).rev() {
            while reach < (radius * radius - (rise * rise) as f64).sqrt() as usize {
                reach += 1;
                for (out, row) in widened.chunks_exact_mut(width).zip(self.dots.chunks_exact(width)) {
                    add(out, row.get(reach..).unwrap_or_default());
                    add(out.get_mut(reach..).unwrap_or_default(), row);
                }
            }
            add(&mut dots, widened.get(rise * width..).unwrap_or_default());
            add(dots.get_mut(rise * width..).unwrap_or_default(), &widened);
        }
        Self { size: self.size, dots }
    }

    /// In the order of their first dots. With `by_corners`, dots that share only a corner are joined.
    pub fn parts(&self, by_corners: bool) -> Vec<Part> {
        let corners = [ivec2(1, 1), ivec2(-1, 1), ivec2(1, -1), ivec2(-1, -1)];
        let steps = [WAYS, corners].concat();
        let steps = &steps[..if by_corners { 8 } else { 4 }];
        let (mut left, mut parts) = (self.clone(), Vec::new());
        for first in lattice(IVec2::ZERO, self.size) {
            if !left.get(first) {
                continue;
            }
            left.set(first, false);
            let (mut part, mut done) = (Part { dots: vec![first], min: first, end: first + 1 }, 0);
            while let Some(&dot) = part.dots.get(done) {
                (part.min, part.end, done) = (part.min.min(dot), part.end.max(dot + 1), done + 1);
                for next in steps.iter().map(|&step| dot + step) {
                    if left.get(next) {
                        left.set(next, false);
                        part.dots.push(next);
                    }
                }
            }
            parts.push(part);
        }
        parts
    }

    /// The lines between set and clear dots, straightened to within `slack` dots. They end at the
    /// bitmap's border, and never run along it.
    pub fn outlines(&self, slack: f64) -> Vec<Segment> {
        // A stroke goes from a corner of the lattice, with a set dot on its right.
        let right_of = |corner: IVec2, way: usize| {
            corner + [IVec2::ZERO, IVec2::NEG_X, IVec2::NEG_ONE, IVec2::NEG_Y][way % 4]
        };
        let is_stroke = |corner: IVec2, way: usize| {
            self.get(right_of(corner, way))
                && self.index(right_of(corner, way + 3)).is_some_and(|left| !self.dots[left])
        };
        let corners = lattice(IVec2::ZERO, self.size + 1);
        let on_border = corners.clone().filter(|at| at.min_element() == 0 || at.cmpeq(self.size).any());
        let (mut drawn, mut segments) = (vec![0u8; self.dots.len()], Vec::new());
        for (start, way) in on_border.chain(corners).flat_map(|at| (0..4).map(move |way| (at, way))) {
            let (mut points, mut at) = (Vec::new(), start);
            let mut next = Some(way).filter(|&way| is_stroke(at, way));
            while let Some((way, dot)) = next.and_then(|way| Some((way, self.index(right_of(at, way))?)))
                && drawn[dot] & 1 << way == 0
            {
                drawn[dot] |= 1 << way;
                points.push(at.as_dvec2());
                at += WAYS[way];
                // Turning right first keeps apart the dots that share only a corner.
                next = [1, 0, 3].map(|turn| (way + turn) % 4).into_iter().find(|&way| is_stroke(at, way));
            }
            if !points.is_empty() {
                points.push(at.as_dvec2());
                straighten(&points, slack, &mut segments);
            }
        }
        segments
    }
}

fn add(to: &mut [bool], from: &[bool]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to |= from);
}

/// Douglas and Peucker's way.
fn straighten(points: &[DVec2], slack: f64, segments: &mut Vec<Segment>) {
    let mut waiting = vec![points];
    while let Some(points) = waiting.pop() {
        let chord = Segment { from: points[0], to: points[points.len() - 1] };
        let distances = points.iter().map(|&point| chord.distance(point)).enumerate();
        match distances.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, distance)) if distance > slack => waiting.extend([&points[at..], &points[..=at]]),
            _ => segments.extend((chord.from != chord.to).then_some(chord)),
        }
    }
}
