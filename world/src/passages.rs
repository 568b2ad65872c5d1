//! Which parts of a chunk can be walked between, found from its walls.

use glam::{DVec2, IVec2};

use crate::{Bitmap, Chunk, Door, Rect, Segment, lattice};

const DOTS_PER_SQUARE: f64 = 8.0;
/// A walker keeps this far from every wall, in squares, so a crack is no way through.
const ELBOW: f64 = 0.14;

/// A chunk's ground, parted by whatever a player cannot pass unaided.
pub struct Passages {
    bounds: Rect,
    size: IVec2,
    /// For each dot, its passage, or `NONE`.
    labels: Vec<u32>,
}

const NONE: u32 = u32::MAX;

impl Passages {
    /// The longest side of a chunk that this is worked out for, in squares.
    pub const LONGEST_SIDE: f64 = 160.0;

    /// `None` for a chunk that is larger than that.
    pub fn of(chunk: &Chunk) -> Option<Self> {
        let bounds = Some(chunk.outline.bounds()).filter(|b| b.size().max_element() <= Self::LONGEST_SIDE)?;
        let size = (bounds.size() * DOTS_PER_SQUARE).round().as_ivec2().max(IVec2::ONE);
        let mut passages = Self { bounds, size, labels: vec![NONE; size.element_product() as usize] };
        let mut open = Bitmap::from_fn(size, |_| true);
        let walls = chunk.walls.iter().filter(|wall| wall.blocks.movement).map(|wall| wall.segment());
        let doors = chunk.doors.iter().filter(|door| !door.is_way_on()).map(Door::segment);
        for wall in walls.chain(doors).filter_map(|wall| bounds.grown(ELBOW).clip(wall)) {
            // In lengths of a square, so that a long slanting wall visits only the dots near it.
            let count = wall.length().ceil();
            for piece in 0..count as u32 {
                let [from, to] = [piece, piece + 1].map(|n| wall.from.lerp(wall.to, f64::from(n) / count));
                let near = Rect::between(from, to).grown(ELBOW);
                for dot in lattice(passages.dot_at(near.min), passages.dot_at(near.max) + 1) {
                    let centre = passages.centre_of(dot);
                    if open.get(dot) && wall.nearest(centre).distance_squared(centre) < ELBOW * ELBOW {
                        open.set(dot, false);
                    }
                }
            }
        }
        for (part, label) in open.parts(false).iter().zip(0..) {
            part.dots().for_each(|dot| passages.labels[(dot.y * size.x + dot.x) as usize] = label);
        }
        Some(passages)
    }

    fn dot_at(&self, point: DVec2) -> IVec2 {
        ((point - self.bounds.min) * DOTS_PER_SQUARE).floor().as_ivec2().clamp(IVec2::ZERO, self.size - 1)
    }

    fn centre_of(&self, dot: IVec2) -> DVec2 {
        self.bounds.min + (dot.as_dvec2() + 0.5) / DOTS_PER_SQUARE
    }

    /// The passage that a point is in, unless it is too near a wall.
    pub fn at(&self, point: DVec2) -> Option<u32> {
        let dot = self.dot_at(point);
        Some(self.labels[(dot.y * self.size.x + dot.x) as usize]).filter(|&label| label != NONE)
    }

    /// The parts of a stretch of the outline that can be walked through, each with its passage.
    pub fn behind(&self, stretch: Segment) -> Vec<(Segment, u32)> {
        let (length, way) = (stretch.length(), (stretch.to - stretch.from).normalize_or_zero());
        let count = (length * DOTS_PER_SQUARE).ceil().min(Self::LONGEST_SIDE * DOTS_PER_SQUARE);
        let along = (0..count as u32).map(|step| (f64::from(step) + 0.5) / count * length);
        let samples: Vec<_> = along.map(|along| (along, self.at(stretch.from + way * along))).collect();
        let part = |run: &[(f64, Option<u32>)]| {
            let spare = ELBOW + 1.5 / DOTS_PER_SQUARE;
            let [from, to] = [run[0].0 - spare, run[run.len() - 1].0 + spare]
                .map(|along| crate::tidy(stretch.from + way * along.clamp(0.0, length)));
            Some((Segment { from, to }, run[0].1?))
        };
        samples.chunk_by(|a, b| a.1 == b.1).filter_map(part).collect()
    }
}
