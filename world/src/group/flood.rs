//! The squares that can be reached from one, without crossing a wall.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::{Built, CellBlock, Placeable};
use crate::{Area, Segment, Square, Stencil};

const OPEN: u8 = 1;
/// Whether a wall lies between a square's centre and the next one's, by axis.
const WALLED: [u8; 2] = [2, 4];
const REACHED: u8 = 8;

impl Built {
    fn flags(&self, block: Area, is_open: &impl Fn(Square) -> bool) -> Vec<u8> {
        let open = block
            .squares()
            .zip(self.squares(block))
            .map(|(at, square)| self.canvas.contains(at) && is_open(square));
        let mut flags: Vec<u8> = open.map(|is_open| if is_open { OPEN } else { 0 }).collect();
        for (.., thing) in self.placeables(block.grown(1).rect()) {
            let Placeable::Fixture(fixture) = thing else { continue };
            let Some((Segment { from, to }, _)) = fixture.barrier() else { continue };
            for axis in (0..2).filter(|&axis| from[1 - axis] != to[1 - axis]) {
                // Each line through the centres that it crosses.
                let (start, end) = (from[1 - axis] - 0.5, to[1 - axis] - 0.5);
                let lines = (start.min(end).ceil() as i32).max(block.min[1 - axis])
                    ..=(start.max(end).floor() as i32).min(block.end[1 - axis]);
                for line in lines {
                    let mut square = IVec2::splat(line);
                    square[axis] = (from.lerp(to, (f64::from(line) - start) / (end - start))[axis] - 0.5
                        + 1e-6)
                        .floor() as i32;
                    block.contains(square).then(|| flags[block.index(square)] |= WALLED[axis]);
                }
            }
        }
        flags
    }

    /// Those that are `is_open`, from side to side. Placed walls and doors of every kind stop it.
    pub fn flood(&self, start: IVec2, is_open: impl Fn(Square) -> bool) -> Stencil {
        let (mut blocks, mut numbers, mut last): (Vec<Vec<u8>>, FxHashMap<IVec2, usize>, _) =
            (Vec::new(), FxHashMap::default(), (IVec2::MAX, 0));
        let mut place = |blocks: &mut Vec<Vec<u8>>, square: IVec2| {
            let key = CellBlock::key_of(square);
            if key != last.0 {
                last = (key, *numbers.entry(key).or_insert(blocks.len()));
                blocks.extend((last.1 == blocks.len()).then(|| self.flags(CellBlock::area(key), &is_open)));
            }
            (last.1, CellBlock::area(key).index(square))
        };
        let (mut waiting, mut bounds) = (vec![start], Area::default());
        while let Some(square) = waiting.pop() {
            let (block, index) = place(&mut blocks, square);
            let flags = blocks[block][index];
            if flags & (OPEN | REACHED) == OPEN {
                blocks[block][index] |= REACHED;
                bounds = if bounds.contains(square) { bounds } else { bounds.union(Area::of(square)) };
                for axis in [1, 0] {
                    let [before, after] = [square - IVec2::AXES[axis], square + IVec2::AXES[axis]];
                    for (next, wall) in [(before, None), (after, Some(flags))] {
                        let (block, index) = place(&mut blocks, next);
                        let beyond = blocks[block][index];
                        waiting.extend(
                            (beyond & (OPEN | REACHED) == OPEN && wall.unwrap_or(beyond) & WALLED[axis] == 0)
                                .then_some(next),
                        );
                    }
                }
            }
        }
        let is_reached = |at: IVec2| {
            numbers.get(&CellBlock::key_of(at)).is_some_and(|&block| {
                blocks[block][CellBlock::area(CellBlock::key_of(at)).index(at)] & REACHED != 0
            })
        };
        Stencil::from_fn(bounds, |at| if is_reached(at) { Stencil::ONE } else { 0 })
    }

    /// The room round a square: rock and painted doors stop it too.
    pub fn room(&self, start: IVec2) -> Stencil {
        let is_solid = self.squares(Area::of(start))[0].terrain().is_solid();
        self.flood(start, |square| square.terrain().is_solid() == is_solid && !square.has_door())
    }

    /// The patch of one kind of ground round a square.
    pub fn patch(&self, start: IVec2) -> Stencil {
        let ground = |square: Square| (square.terrain(), square.has_ground(), square.has_door());
        let wanted = ground(self.squares(Area::of(start))[0]);
        self.flood(start, |square| ground(square) == wanted)
    }

    /// Those whose squares, as they show, pass a test.
    pub fn filter(&self, passes: impl Fn(Square) -> bool + Sync) -> Stencil {
        Stencil::from_bands(self.canvas, |band, values| {
            values
                .iter_mut()
                .zip(self.squares(band))
                .for_each(|(value, square)| *value = if passes(square) { Stencil::ONE } else { 0 });
        })
    }
}
