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
    runs: Vec<Run>,
    pub min: IVec2,
    /// Just past its last column and row.
    pub end: IVec2,
}

/// Dots side by side in one row.
#[derive(Clone, Copy)]
struct Run {
    y: i32,
    from: i32,
    end: i32,
}

impl Part {
    pub fn dots(&self) -> impl Iterator<Item = IVec2> + Clone {
        self.runs.iter().flat_map(|run| (run.from..run.end).map(|x| ivec2(x, run.y)))
    }

    pub fn count(&self) -> usize {
        self.runs.iter().map(|run| (run.end - run.from) as usize).sum()
    }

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
        // Each run points at an earlier one of its part, or at itself.
        let (mut runs, mut earlier, mut above): (Vec<Run>, Vec<usize>, usize) = Default::default();
        let first = |earlier: &mut [usize], mut run: usize| {
            while earlier[run] != run {
                earlier[run] = earlier[earlier[run]];
                run = earlier[run];
            }
            run
        };
        let reach = i32::from(by_corners);
        for (row, y) in self.dots.chunks_exact(self.size.x as usize).zip(0..) {
            let (row_start, mut end) = (runs.len(), 0);
            for dots in row.chunk_by(bool::eq) {
                let run = Run { y, from: end, end: end + dots.len() as i32 };
                end = run.end;
                if !dots[0] {
                    continue;
                }
                earlier.push(runs.len());
                above +=
                    runs[above..row_start].iter().take_while(|other| other.end + reach <= run.from).count();
                for other in (above..row_start).take_while(|&other| runs[other].from < run.end + reach) {
                    let (a, b) = (first(&mut earlier, other), first(&mut earlier, runs.len()));
                    earlier[a.max(b)] = a.min(b);
                }
                runs.push(run);
            }
            above = row_start;
        }
        let (mut parts, mut numbers): (Vec<Part>, Vec<usize>) = Default::default();
        for (index, &run) in runs.iter().enumerate() {
            let (min, end) = (ivec2(run.from, run.y), ivec2(run.end, run.y + 1));
            numbers.push(numbers.get(earlier[index]).copied().unwrap_or(parts.len()));
            parts.extend((earlier[index] == index).then(|| Part { runs: Vec::new(), min, end }));
            let part = &mut parts[numbers[index]];
            part.runs.push(run);
            (part.min, part.end) = (part.min.min(min), part.end.max(end));
        }
        parts
    }

    /// The lines between set and clear dots, straightened to within `slack` dots. They end at the
    /// bitmap's border, and never run along it.
    pub fn outlines(&self, slack: f64) -> Vec<Segment> {
        self.outlines_within(crate::Area::new(IVec2::ZERO, self.size), slack)
    }

    /// Only those of the set dots in an area, so that areas side by side have each line once between them.
    pub(crate) fn outlines_within(&self, area: crate::Area, slack: f64) -> Vec<Segment> {
        // A stroke goes from a corner of the lattice, with a set dot on its right.
        let right_of = |corner: IVec2, way: usize| {
            corner + [IVec2::ZERO, IVec2::NEG_X, IVec2::NEG_ONE, IVec2::NEG_Y][way % 4]
        };
        let is_stroke = |corner: IVec2, way: usize| {
            self.get(right_of(corner, way))
                && area.contains(right_of(corner, way))
                && self.index(right_of(corner, way + 3)).is_some_and(|left| !self.dots[left])
        };
        let sides = (0..2).flat_map(|axis| {
            (0..=area.size()[axis]).map(move |along| (axis, area.min + IVec2::AXES[axis] * along))
        });
        let on_border = sides.flat_map(|(axis, at)| [at, at + IVec2::AXES[1 - axis] * area.size()]);
        // A line that does not start at the border is a ring, and so runs to the right somewhere.
        let rings = area.squares().filter(|&at| is_stroke(at, 0)).map(|at| (at, 0));
        let (mut drawn, mut segments) = (vec![0u8; self.dots.len()], Vec::new());
        for (start, way) in on_border.flat_map(|at| (0..4).map(move |way| (at, way))).chain(rings) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dice;

    #[test]
    fn parts_growth_and_outlines_agree_with_brute_force() {
        for seed in 0..60 {
            let dice = &mut Dice::new(seed, &[]);
            let (size, density) =
                (ivec2(1 + dice.below(14) as i32, 1 + dice.below(14) as i32), dice.below(10));
            let bitmap = Bitmap::from_fn(size, |_| dice.below(10) < density);
            let set: Vec<IVec2> = lattice(IVec2::ZERO, size).filter(|&dot| bitmap.get(dot)).collect();
            let grown = bitmap.grown(2.5);
            assert!(
                lattice(IVec2::ZERO, size)
                    .all(|dot| grown.get(dot) == set.iter().any(|&near| dot.distance_squared(near) <= 6))
            );
            for by_corners in [false, true] {
                let mut left = set.clone();
                for part in bitmap.parts(by_corners) {
                    let (mut found, mut done) = (vec![left.remove(0)], 0);
                    while let Some(&dot) = found.get(done) {
                        found.extend(
                            left.extract_if(.., |near| {
                                dot.distance_squared(*near) <= 1 + i32::from(by_corners)
                            }),
                        );
                        done += 1;
                    }
                    found.sort_by_key(|dot| (dot.y, dot.x));
                    assert_eq!(part.dots().collect::<Vec<_>>(), found);
                }
                assert!(left.is_empty());
            }
            let sides = set.iter().flat_map(|&dot| WAYS.map(|way| dot + way));
            let length =
                sides.filter(|&beyond| bitmap.index(beyond).is_some() && !bitmap.get(beyond)).count();
            assert_eq!(bitmap.outlines(1e-6).into_iter().map(Segment::length).sum::<f64>(), length as f64);
        }
    }
}
