//! Where tiles meet: which exits are open, and which are closed off.

use glam::{DVec2, I64Vec2, IVec2};

use super::layout::{STEPS, index};
use super::set::{Span, meet};
use super::{BlockAt, Labyrinth};
use crate::land::stitch::without;
use crate::{Error, Placed, Rect, Segment};

/// A part of an exit that is narrower than this, in squares, is walled but not drawn as blocked.
const SLIVER: f64 = 0.45;

/// Each side of a tile that another tile lies against: its cell, and the side's number.
fn rim(first: I64Vec2, size: IVec2) -> impl Iterator<Item = (I64Vec2, usize)> {
    let sides = crate::lattice(IVec2::ZERO, size).flat_map(|cell| (0..4).map(move |side| (cell, side)));
    let is_outer = move |&(cell, side): &(IVec2, usize)| {
        (cell + STEPS[side]).min_element() < 0 || (cell + STEPS[side]).cmpge(size).any()
    };
    sides.filter(is_outer).map(move |(cell, side)| (first + cell.as_i64vec2(), side))
}

impl Labyrinth {
    fn rim_of(&self, tile: &Placed) -> impl Iterator<Item = (I64Vec2, usize)> + use<> {
        let [first, size] =
            [tile.bounds.min, tile.bounds.size()].map(|squares| (squares / self.cell_side()).round());
        rim(first.as_i64vec2(), size.as_ivec2())
    }

    fn stretch(&self, cell: I64Vec2, side: usize, span: Span) -> Segment {
        let corner = (cell + STEPS[side].max(IVec2::ZERO).as_i64vec2()).as_dvec2() * self.cell_side();
        let [from, to] = span.map(|along| corner + DVec2::AXES[side % 2] * along);
        Segment { from, to }
    }

    /// The exits on one side of a cell that may be opened. Between blocks those are only the ones that
    /// connect with the gates, so that nobody can step into a pocket and be shut in when a block shifts.
    fn offered(&self, cell: I64Vec2, side: usize) -> Result<Vec<Span>, Error> {
        let (at, cell) = BlockAt::holding(cell);
        let (solved, is_inner) = (self.solved(at)?, index(cell + STEPS[side]).is_some());
        let ports = solved.layout.ports_at(&self.proof.set, cell, side);
        Ok(ports.filter(|&(_, is_reached)| is_reached || is_inner).map(|(port, _)| port.span).collect())
    }

    fn openings(&self, cell: I64Vec2, side: usize) -> Result<Vec<Segment>, Error> {
        let (ours, theirs) =
            (self.offered(cell, side)?, self.offered(cell + STEPS[side].as_i64vec2(), (side + 2) % 4)?);
        let pairs =
            ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))).filter(|(a, b)| meet(**a, **b));
        Ok(pairs.map(|(a, b)| self.stretch(cell, side, [a[0].max(b[0]), a[1].min(b[1])])).collect())
    }

    /// The walls along a tile's top and left sides, wherever no exits meet. Its neighbours give the rest.
    pub(crate) fn seals(&self, tile: &Placed) -> Result<Vec<Segment>, Error> {
        let mut walls = Vec::new();
        for (cell, side) in self.rim_of(tile).filter(|&(_, side)| side == 0 || side == 3) {
            let whole = self.stretch(cell, side, [0.0, self.cell_side()]);
            walls.extend(without(whole, self.openings(cell, side)?.into_iter()));
        }
        Ok(walls)
    }

    /// The parts of a tile's exits that lead nowhere, and so must be drawn as blocked.
    pub fn blockages(&self, tile: &Placed) -> Result<Vec<Segment>, Error> {
        let mut blocked = Vec::new();
        for (cell, side) in self.rim_of(tile) {
            let (at, within) = BlockAt::holding(cell);
            let layout = &self.solved(at)?.layout;
            let Some(laid) = layout.owner(within).map(|owner| layout.tiles[owner]) else { continue };
            let ports = self.proof.set.shapes[laid.shape].ports.iter();
            for port in ports.filter(|port| port.side == side && laid.at + port.cell == within) {
                let closed =
                    without(self.stretch(cell, side, port.span), self.openings(cell, side)?.into_iter());
                blocked.extend(closed.into_iter().filter(|part| part.length() >= SLIVER));
            }
        }
        Ok(blocked)
    }

    /// A spot near `point` from which the whole labyrinth can be walked: just inside an exit, in the tile
    /// there if it has one that leads on. It comes with that tile's bounds.
    pub fn foothold(&self, point: DVec2) -> Result<(DVec2, Rect), Error> {
        let at = self.block_at(point);
        let (solved, mut spots) = (self.solved(at)?, Vec::new());
        for tile in &solved.layout.tiles {
            for (port, _) in tile.ports(&self.proof.set).filter(|(port, _)| tile.reached & port.passage != 0)
            {
                let middle = port.span[0].midpoint(port.span[1]);
                let on_grid = Some(middle.floor() + 0.5)
                    .filter(|along| (port.span[0] + 0.2..port.span[1] - 0.2).contains(along));
                let mouth = self.stretch(
                    at.corner() + port.cell.as_i64vec2(),
                    port.side,
                    [on_grid.unwrap_or(middle); 2],
                );
                spots.push((mouth.from, -STEPS[port.side].as_dvec2(), self.placed(at, tile).bounds));
            }
        }
        let cost = |&(mouth, _, tile): &(DVec2, DVec2, Rect)| {
            tile.nearest(point).distance(point) * 1e3 + mouth.distance(point)
        };
        let (mouth, inward, tile) =
            spots.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or_default();
        Ok((mouth + inward * 0.5, tile))
    }
}
