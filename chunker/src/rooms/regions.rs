//! Gathers a mesh's triangles into rooms.

use std::collections::BTreeMap;

use super::mesh::{Kind, Mesh, Side};

/// In squares: the widest gap that may part two rooms, and that as a share of the wider room's breadth.
const WIDEST_OPENING: f64 = 3.2;
const NARROWS: f64 = 0.6;
/// In square squares: the least that is a room, and the least that is if a secret door leads to it.
const SMALLEST: f64 = 3.0;
const SMALLEST_SECRET: f64 = 0.8;
/// Ground that is thinner than this lies between the two faces of one wall.
const THINNEST: f64 = 0.3;

/// Disjoint sets of triangles.
pub(super) struct Regions(Vec<usize>);

/// The lengths of what two regions have between them, by [`Kind`].
#[derive(Clone, Copy, Default)]
struct Border([f64; 5]);

#[derive(Default)]
struct Region {
    area: f64,
    perimeter: f64,
    borders: BTreeMap<usize, Border>,
}

impl Regions {
    /// Those that lie together across the sides that `joins` picks.
    pub(super) fn joined(mesh: &Mesh, joins: impl Fn([usize; 2], Side) -> bool) -> Self {
        let mut regions = Self((0..mesh.triangles.len()).collect());
        mesh.inner_sides()
            .filter(|&(pair, side)| joins(pair, side))
            .for_each(|([a, b], _)| _ = regions.join(a, b));
        regions
    }

    /// Ground is joined across its widest gaps first, so a narrow one is met only when what lies on each side
    /// is known.
    pub(super) fn rooms(mesh: &Mesh) -> Self {
        let (mut regions, mut breadths) =
            (Self::joined(mesh, |_, _| false), vec![0.0f64; mesh.triangles.len()]);
        let open = mesh.inner_sides().filter(|(_, side)| side.kind == Kind::Open);
        let mut gaps: Vec<(f64, [usize; 2])> =
            open.map(|(pair, side)| (mesh.length(side.ends), pair)).collect();
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (gap, pair) in gaps {
            let breadth = pair.map(|triangle| breadths[regions.of(triangle)]).into_iter().fold(gap, f64::max);
            if gap > WIDEST_OPENING || gap >= NARROWS * breadth {
                breadths[regions.join(pair[0], pair[1])] = breadth;
            }
        }
        // Pillars and furniture part a hall into bays, and an alcove is wide for its size.
        regions.absorb(mesh, |_, _| true, |area, opening| opening > WIDEST_OPENING.min(0.9 * area.sqrt()));
        regions
    }

    /// The first triangle of the one that a triangle is in.
    pub(super) fn of(&mut self, mut triangle: usize) -> usize {
        while self.0[triangle] != triangle {
            self.0[triangle] = self.0[self.0[triangle]];
            triangle = self.0[triangle];
        }
        triangle
    }

    pub(super) fn join(&mut self, a: usize, b: usize) -> usize {
        let (a, b) = (self.of(a), self.of(b));
        self.0[a.max(b)] = a.min(b);
        a.min(b)
    }

    /// For each triangle, [`Self::of`].
    pub(super) fn labels(&mut self) -> Vec<usize> {
        (0..self.0.len()).map(|triangle| self.of(triangle)).collect()
    }

    /// From the smallest up, gives each region that is too small, or that `is_part` by its area and its widest
    /// opening, to the neighbour that it is most open to. Two triangles that `may_join` lie between any that are joined.
    pub(super) fn absorb(
        &mut self,
        mesh: &Mesh,
        may_join: impl Fn(usize, usize) -> bool,
        is_part: impl Fn(f64, f64) -> bool,
    ) {
        let (labels, mut all) = (self.labels(), BTreeMap::<usize, Region>::new());
        for (own, sides) in mesh.triangles.iter().enumerate() {
            let region = all.entry(labels[own]).or_default();
            region.area += mesh.area(own);
            for side in
                sides.iter().filter(|side| side.beyond.is_none_or(|beyond| labels[beyond] != labels[own]))
            {
                region.perimeter += mesh.length(side.ends);
                if let Some(beyond) = side.beyond.filter(|&beyond| may_join(own, beyond)) {
                    region.borders.entry(labels[beyond]).or_default().0[side.kind as usize] +=
                        mesh.length(side.ends);
                }
            }
        }
        let rank = |(&label, region): (&usize, &Region)| (region.area.to_bits(), label);
        let mut waiting: std::collections::BTreeSet<(u64, usize)> = all.iter().map(rank).collect();
        while let Some((_, label)) = waiting.pop_first() {
            let Some(host) = all[&label].host(&is_part) else { continue };
            let [small, large] = [label, host].map(|label| all.remove_entry(&label).unwrap_or_default());
            waiting.remove(&rank((&large.0, &large.1)));
            let kept = self.join(label, host);
            let (gone, mut whole) = if kept == host { (small, large.1) } else { (large, small.1) };
            whole.area += gone.1.area;
            whole.perimeter += gone.1.perimeter
                - 2.0 * whole.borders.remove(&gone.0).unwrap_or_default().0.iter().sum::<f64>();
            for (other, border) in gone.1.borders.into_iter().filter(|&(other, _)| other != kept) {
                let sum = whole.borders.entry(other).or_default();
                sum.0.iter_mut().zip(border.0).for_each(|(sum, more)| *sum += more);
                all.entry(other).and_modify(|other| {
                    _ = (other.borders.remove(&gone.0), other.borders.insert(kept, *sum))
                });
            }
            waiting.insert(rank((&kept, &whole)));
            all.insert(kept, whole);
        }
    }
}

impl Region {
    /// The neighbour that it should be part of, if any.
    fn host(&self, is_part: impl Fn(f64, f64) -> bool) -> Option<usize> {
        /// Walls that do not quite meet leave narrower gaps.
        const CRACK: f64 = 0.25;
        let longest = |length: &dyn Fn(&Border) -> f64, least: f64| {
            let borders = self.borders.iter().map(|(&other, border)| (other, length(border)));
            borders.filter(|&(_, length)| length > least).max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let of_kind = |kind: Kind| longest(&|border| border.0[kind as usize], CRACK);
        let is_thin = 2.0 * self.area / self.perimeter < THINNEST && self.area < 4.0 * SMALLEST;
        let found = match of_kind(Kind::Open) {
            Some(open) if is_part(self.area, open.1) => Some(open),
            _ if self.area >= SMALLEST && !is_thin => None,
            open => open.or(of_kind(Kind::Veil)).or(of_kind(Kind::Door)).or_else(|| {
                let is_secret = of_kind(Kind::SecretDoor).is_some() && self.area >= SMALLEST_SECRET;
                longest(&|border| border.0.iter().sum(), 0.0).filter(|_| !is_secret)
            }),
        };
        found.map(|(other, _)| other)
    }
}
