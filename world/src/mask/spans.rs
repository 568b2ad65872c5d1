//! Shapes as runs of dots along rows.

use std::ops::Range;

use glam::DVec2;

use crate::{Fan, Outline, Rect};

/// The dots of a lattice whose centres lie in some shape.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spans {
    first_row: i64,
    /// For each row, where its runs end in `runs`.
    ends: Vec<u32>,
    /// The first dot, and the one after the last. Those of a row rise, and do not overlap.
    runs: Vec<[i64; 2]>,
}

/// The first dot whose centre is at or after a position.
#[inline]
fn dot_from(position: f64) -> i64 {
    // This is `ceil`, which costs a call where the CPU is not known to have an instruction for it.
    let dot = (position - 0.5) as i64;
    dot + i64::from((dot as f64) < position - 0.5)
}

impl Spans {
    /// Builds each row with `fill`, which adds its runs.
    fn by_row(rows: Range<i64>, mut fill: impl FnMut(i64, &mut Vec<[i64; 2]>)) -> Self {
        let first_row = rows.start;
        let mut runs = Vec::with_capacity(rows.size_hint().0);
        let ends = rows.map(|row| {
            fill(row, &mut runs);
            runs.len() as u32
        });
        Self { first_row, ends: ends.collect(), runs }
    }

    /// `area` is in dots.
    pub fn of_rect(area: Rect) -> Self {
        let run = [dot_from(area.min.x), dot_from(area.max.x)];
        Self::by_row(dot_from(area.min.y)..dot_from(area.max.y), |_, runs| {
            runs.extend((run[0] < run[1]).then_some(run))
        })
    }

    /// The part of a fan that lies in `within`, on a lattice that has its eye at `eye` and `scale`
    /// dots to a square.
    pub fn of_fan(fan: &Fan, eye: DVec2, scale: f64, within: Rect) -> Self {
        let radius = fan.range() * scale;
        let [top, bottom] =
            [fan.bounds().min.y, fan.bounds().max.y].map(|y| eye.y + (y - fan.eye().y) * scale);
        let rows = dot_from(top.max(within.min.y))..dot_from(bottom.min(within.max.y));
        if rows.is_empty() {
            return Self::default();
        }
        let crossed = |from: DVec2, to: DVec2| {
            let row =
                |y: f64| (dot_from(eye.y + y * scale).clamp(rows.start, rows.end) - rows.start) as usize;
            row(from.y.min(to.y))..row(from.y.max(to.y))
        };
        // A counting sort gathers each row's crossings.
        let mut next = vec![0i32; (rows.end - rows.start) as usize + 1];
        for side in fan.sides() {
            let crossed = crossed(side.from, side.to);
            next[crossed.start] += 1;
            next[crossed.end] -= 1;
        }
        let (mut open, mut total) = (0, 0);
        for slot in &mut next {
            open += std::mem::replace(slot, total);
            total += open;
        }
        let mut crossings = vec![0; total as usize];
        let height = |row: i64| row as f64 + 0.5 - eye.y;
        for side in fan.sides() {
            let (from, to) = (side.from * scale, side.to * scale);
            let (slope, crossed) = ((to.x - from.x) / (to.y - from.y), crossed(side.from, side.to));
            let (left, right) = (from.x.min(to.x), from.x.max(to.x));
            for (row, slot) in (rows.start + crossed.start as i64..).zip(&mut next[crossed]) {
                let x = from.x + (height(row) - from.y) * slope;
                crossings[*slot as usize] = dot_from(eye.x + x.max(left).min(right));
                *slot += 1;
            }
        }
        let mut start = 0;
        Self::by_row(rows.clone(), |row, runs| {
            let end = next[(row - rows.start) as usize] as usize;
            let crossings = &mut crossings[std::mem::replace(&mut start, end)..end];
            crossings.sort_unstable();
            let half = (radius * radius - height(row) * height(row)).max(0.0).sqrt();
            let (left, right) =
                (dot_from((eye.x - half).max(within.min.x)), dot_from((eye.x + half).min(within.max.x)));
            let pairs = crossings.as_chunks().0.iter().map(|&[from, to]| [from.max(left), to.min(right)]);
            runs.extend(pairs.filter(|[from, to]| from < to));
        })
    }

    /// The part of an outline that lies in `within`, on a lattice that starts at `origin` and has `scale`
    /// dots to a square.
    pub fn of_outline(outline: &Outline, origin: DVec2, scale: f64, within: Rect) -> Self {
        let Rect { min, max } = outline.bounds();
        let area = Rect { min: (min - origin) * scale, max: (max - origin) * scale }
            .overlap(within)
            .unwrap_or_default();
        Self::by_row(dot_from(area.min.y)..dot_from(area.max.y), |row, runs| {
            let dot = |x: f64| dot_from(((x - origin.x) * scale).clamp(area.min.x, area.max.x));
            let all = outline.runs(origin.y + (row as f64 + 0.5) / scale).into_iter().map(|run| run.map(dot));
            runs.extend(all.filter(|[from, to]| from < to));
        })
    }

    /// The dots of a lattice of some `size` that lie wholly in the ground of some outlines, which are in
    /// dots. What is past `end` counts as in.
    pub(crate) fn wholly_within(outlines: &[Outline], size: glam::UVec2, end: DVec2) -> Self {
        const SLACK: f64 = 0.02;
        let bounds: Vec<Rect> = outlines.iter().map(Outline::bounds).collect();
        let along = |inset: f64| {
            Self::by_row(0..size.y.into(), |row, runs| {
                let y = (row as f64 + inset).min(end.y - SLACK.min(end.y / 2.0));
                let crossed =
                    outlines.iter().zip(&bounds).filter(|(_, all)| (all.min.y..=all.max.y).contains(&y));
                let mut all: Vec<[f64; 2]> = crossed.flat_map(|(outline, _)| outline.runs(y)).collect();
                all.sort_by(|a, b| a[0].total_cmp(&b[0]));
                all.dedup_by(|next, kept| {
                    let joins = next[0] <= kept[1] + SLACK;
                    kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
                    joins
                });
                let whole = all.into_iter().map(|[from, to]| {
                    let to = if to + SLACK >= end.x { f64::INFINITY } else { (to + SLACK).floor() };
                    [(from - SLACK).ceil(), to].map(|dot| dot.clamp(0.0, size.x.into()) as i64)
                });
                runs.extend(whole.filter(|[from, to]| from < to));
            })
        };
        along(SLACK).intersection(&along(1.0 - SLACK))
    }

    /// How many dots it has.
    pub fn count(&self) -> i64 {
        self.runs.iter().map(|[from, to]| to - from).sum()
    }

    /// The centres of the first and the last dot of each run, in dots.
    pub fn ends(&self) -> impl Iterator<Item = DVec2> {
        let of_row = |row: i64| {
            let ends = self.row(row).iter().flat_map(|&[from, to]| [from, to - 1]);
            ends.map(move |dot| DVec2::new(dot as f64, row as f64) + 0.5)
        };
        self.rows().flat_map(of_row)
    }

    pub fn rows(&self) -> Range<i64> {
        self.first_row..self.first_row + self.ends.len() as i64
    }

    #[inline]
    pub fn row(&self, row: i64) -> &[[i64; 2]] {
        let index = row.wrapping_sub(self.first_row) as usize;
        let Some(&end) = self.ends.get(index) else { return &[] };
        &self.runs[index.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..end as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let (ours, theirs) = (self.rows(), other.rows());
        Self::by_row(ours.start.max(theirs.start)..ours.end.min(theirs.end), |row, runs| {
            let (mut ours, mut theirs) = (self.row(row), other.row(row));
            while let ([a, ..], [b, ..]) = (ours, theirs) {
                let run = [a[0].max(b[0]), a[1].min(b[1])];
                runs.extend((run[0] < run[1]).then_some(run));
                if a[1] < b[1] { ours = &ours[1..] } else { theirs = &theirs[1..] }
            }
        })
    }

    /// Its cost follows the rows from the first to the last, so the shapes should lie close.
    pub fn union(mut shapes: Vec<Self>) -> Self {
        shapes.retain(|shape| !shape.is_empty());
        if shapes.len() < 2 {
            return shapes.pop().unwrap_or_default();
        }
        let rows = shapes.iter().map(Self::rows).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let mut all = Vec::new();
        Self::by_row(rows.unwrap_or_default(), |row, runs| {
            shapes.iter().for_each(|shape| all.extend_from_slice(shape.row(row)));
            all.sort_unstable();
            all.dedup_by(|next, kept| {
                let joins = next[0] <= kept[1];
                kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
                joins
            });
            runs.append(&mut all);
        })
    }
}
