//! Fills one block.
//!
//! Tiles are laid outward from the first gate, each joined to what is already reached. Nothing is
//! forbidden but failing to join the gates: a tile that leaves an exit unmet is only much less likely,
//! since such an exit is closed off where it can be seen.

use glam::{I64Vec2, IVec2};

use super::dice::Dice;
use super::layout::{Border, Laid, Layout, STEPS, cells, index, looseness};
use super::plan::Plan;
use super::set::{Set, Shape, Span, meet, on_lane};
use super::{BLOCK, Maze};

/// What each fault multiplies a tile's chance by.
const UNMET_EXIT: f64 = 1e-4;
const WAY_LACKING: f64 = 1e-4;
const STRAY_EXIT: f64 = 4e-3;
const GATE_LACKING: f64 = 1e-24;
/// By how many cells away the same tile lies.
const REPEAT: [f64; 4] = [1.0, 0.001, 0.03, 0.4];
const OFF_THEME: f64 = 0.02;
/// A theme holds for patches of about this many cells a side.
const THEME_PATCH: i64 = 5;
/// Of a larger set, so many shapes are weighed for each cell.
const MOST_WEIGHED: usize = 512;
/// The best of so many good layouts is taken, unless one has no fault.
const ENOUGH: usize = 3;
const TRIES: usize = 24;

/// What a tile meets on one side of its cell.
enum Need {
    /// These exits, each with whether it connects with the first gate.
    Exits(Vec<(Span, bool)>),
    Gate(Span),
    Way,
    Wall,
}

pub(super) struct Solver<'a> {
    pub(super) set: &'a Set,
    pub(super) maze: &'a Maze,
    pub(super) border: Border,
    /// The block's first cell.
    pub(super) corner: I64Vec2,
    /// Tiles of other blocks, which it should not repeat.
    pub(super) around: Vec<Laid>,
    /// A tile that is not to be used again.
    pub(super) banned: Option<usize>,
    pub(super) dice: Dice,
}

/// How well a shape of one cell meets its needs. With `must_join`, it is 0 unless the shape can be
/// reached.
fn fitness(shape: &Shape, needs: &[Need; 4], must_join: bool) -> f64 {
    let mut reached = 0;
    for port in &shape.ports {
        let is_way_in = match &needs[port.side] {
            Need::Exits(exits) => exits.iter().any(|&(span, is_reached)| is_reached && meet(span, port.span)),
            Need::Gate(span) => port.side == 0 && meet(*span, port.span),
            Need::Way | Need::Wall => false,
        };
        reached |= if is_way_in { port.passage } else { 0 };
    }
    if reached == 0 && must_join {
        return 0.0;
    }
    let (mut fitness, mut met, mut leads_on) = (1.0, [0; 4], [false; 4]);
    for port in &shape.ports {
        let is_met = match &needs[port.side] {
            Need::Exits(exits) => exits.iter().any(|&(span, _)| meet(span, port.span)),
            Need::Gate(span) => meet(*span, port.span),
            Need::Way => true,
            Need::Wall => {
                fitness *= STRAY_EXIT;
                continue;
            }
        };
        fitness *= if is_met { 1.0 } else { UNMET_EXIT };
        met[port.side] += usize::from(is_met);
        leads_on[port.side] |= is_met && (reached == 0 || reached & port.passage != 0);
    }
    for (side, need) in needs.iter().enumerate() {
        fitness *= match need {
            Need::Exits(exits) if met[side] < exits.len() => {
                UNMET_EXIT.powi((exits.len() - met[side]) as i32)
            }
            Need::Exits(exits) if !leads_on[side] && exits.iter().any(|exit| !exit.1) => 0.05,
            Need::Gate(_) if !leads_on[side] => GATE_LACKING,
            Need::Way if !leads_on[side] => WAY_LACKING,
            // The next tile would have to meet them both.
            Need::Way if met[side] > 1 => 0.2,
            _ => 1.0,
        };
    }
    fitness
}

impl Solver<'_> {
    /// The rest of a block round the tiles that are `laid`, if its gates come out joined.
    pub(super) fn attempt(&mut self, laid: &Layout, number: usize) -> Option<Layout> {
        let mut layout = laid.clone();
        if number < TRIES / 2 {
            self.lay_large(&mut layout);
        }
        // A set that keeps failing needs more ways to choose from.
        let looseness = looseness(self.maze).max((number % TRIES) as f64 / 16.0 - 0.25);
        let plan = Plan::choose(
            self.set,
            &layout,
            &self.border,
            f64::from(self.maze.twisty) / 100.0,
            looseness,
            &mut self.dice,
        );
        self.grow(&mut layout, &plan).then_some(layout)
    }

    /// The best of some attempts. `is_sound` has the last word on each.
    pub(super) fn solve(&mut self, laid: &Layout, is_sound: impl Fn(&Layout) -> bool) -> Option<Layout> {
        if laid.is_full() {
            let mut layout = laid.clone();
            return (layout.connect(self.set, &self.border) && is_sound(&layout)).then_some(layout);
        }
        let mut good: Vec<(usize, Layout)> = Vec::new();
        for number in 0..TRIES {
            if let Some(layout) = self.attempt(laid, number).filter(&is_sound) {
                good.push((self.faults(&layout), layout));
            }
            if good.len() == ENOUGH || good.last().is_some_and(|&(faults, _)| faults == 0) {
                break;
            }
        }
        let mut best = good.into_iter().min_by_key(|&(faults, _)| faults)?.1;
        self.close_off(&mut best, laid.tiles.len());
        Some(best)
    }

    /// Tiles of several cells would seldom fit by chance, so they go in first.
    fn lay_large(&mut self, layout: &mut Layout) {
        let (large, small) =
            (self.set.large.iter().map(|&(_, weight)| weight).sum::<f64>(), self.set.small_weight);
        for _ in 0..2 {
            if self.dice.share() >= (4.0 * large / (large + small)).min(0.8) {
                continue;
            }
            let is_new = |shape: usize| {
                layout.tiles.iter().chain(&self.around).all(|laid| laid.shape / 8 != shape / 8)
            };
            let unused =
                self.set.large.iter().filter(|&&(shape, _)| is_new(shape) && Some(shape / 8) != self.banned);
            let kin = self.theme(IVec2::splat(BLOCK / 2));
            let weighed = unused.map(|&(shape, weight)| (shape / 8, weight * self.suiting(shape / 8, kin)));
            let weighed: Vec<_> = weighed.collect();
            let Some(tile) = self.dice.pick(weighed) else { return };
            let places =
                self.set.shapes_of(tile).flat_map(|shape| cells().map(move |at| Laid::new(shape, at)));
            let open = places.filter(|&place| layout.has_room(self.set, place));
            let weighed: Vec<_> =
                open.map(|place| (place, UNMET_EXIT.powi(self.unmet(layout, place) as i32))).collect();
            self.dice.pick(weighed).into_iter().for_each(|place| _ = layout.lay(self.set, place));
        }
    }

    /// The exits round a tile, its own and others', that meet nothing. A gate counts for many.
    fn unmet(&self, layout: &Layout, tile: Laid) -> usize {
        let sides = tile.cells(self.set).flat_map(|cell| (0..4).map(move |side| (cell, side)));
        let at_side = |(cell, side): (IVec2, usize)| {
            let crossing = self.border.beyond(cell, side);
            if crossing.is_none() && layout.owner(cell + STEPS[side]).is_none() {
                return 0;
            }
            let here = tile.ports(self.set).filter(|(port, _)| port.cell == cell && port.side == side);
            let ours: Vec<Span> = here.map(|(port, _)| port.span).collect();
            let facing = layout.facing(self.set, cell, side).map(|(port, _)| port.span);
            let theirs: Vec<Span> = facing.chain(crossing.and_then(|c| c.lane).map(on_lane)).collect();
            let lone =
                |of: &[Span], at: &[Span]| of.iter().filter(|&&a| !at.iter().any(|&b| meet(a, b))).count();
            lone(&ours, &theirs)
                + lone(&theirs, &ours) * if crossing.is_some_and(|c| c.is_gate) { 9 } else { 1 }
        };
        sides.map(at_side).sum()
    }

    pub(super) fn faults(&self, layout: &Layout) -> usize {
        let of_tile = |&tile: &Laid| {
            let is_twin = |other: &&Laid| other.shape / 8 == tile.shape / 8 && other.at != tile.at;
            let beside = layout
                .tiles
                .iter()
                .chain(&self.around)
                .filter(is_twin)
                .filter(|other| other.at.chebyshev_distance(tile.at) == 1);
            let cut_off = tile.ports(self.set).filter(|(port, _)| tile.reached & port.passage == 0).count();
            2 * self.unmet(layout, tile) + beside.count() + cut_off + 20 * usize::from(tile.reached == 0)
        };
        layout.tiles.iter().map(of_tile).sum()
    }

    /// Returns whether the block is full, with its gates joined.
    fn grow(&mut self, layout: &mut Layout, plan: &Plan) -> bool {
        loop {
            let is_joined = layout.connect(self.set, &self.border);
            // First the cells that the plan leads to, then those that something else does.
            let urgency = |cell: IVec2| {
                let ways_in = (0..4).filter(|&side| layout.facing(self.set, cell, side).any(|way| way.1));
                let by_way = ways_in.map(|side| 1 + usize::from(plan.is_open(cell, side))).max();
                if cell == self.border.gate(0).0 { 3 } else { by_way.unwrap_or(0) }
            };
            let empty = cells().filter(|&cell| layout.owner(cell).is_none());
            let Some((urgency, cell)) = empty.map(|cell| (urgency(cell), cell)).max_by_key(|&(u, _)| u)
            else {
                return is_joined;
            };
            if urgency == 0 && !is_joined {
                return false;
            }
            match self
                .choose(layout, plan, cell, urgency > 0)
                .or_else(|| self.choose(layout, plan, cell, false))
            {
                Some(shape) => _ = layout.lay(self.set, Laid::new(shape, cell)),
                None => return false,
            }
        }
    }

    /// The theme that a cell leans to.
    fn theme(&self, cell: IVec2) -> usize {
        let at = self.corner + cell.as_i64vec2();
        // Rows and columns are shifted, so that patches are not squares.
        let shift = |line: i64| Dice::new(self.maze.seed, &[line.div_euclid(2)]).below(3) as i64;
        let patch = (at + I64Vec2::new(shift(at.y), shift(at.x))).div_euclid(I64Vec2::splat(THEME_PATCH));
        let any = Dice::new(self.maze.seed, &patch.to_array()).below(self.set.small.len());
        self.set.tiles[self.set.small[any].0 / 8].kin
    }

    fn suiting(&self, tile: usize, theme: usize) -> f64 {
        if self.set.tiles[tile].kin == theme { 1.0 } else { OFF_THEME }
    }

    fn choose(&mut self, layout: &Layout, plan: &Plan, cell: IVec2, must_join: bool) -> Option<usize> {
        let (set, crossings) = (self.set, [0, 1, 2, 3].map(|side| self.border.beyond(cell, side)));
        let needs =
            [0, 1, 2, 3].map(|side| match crossings[side].map(|c| (c.lane.map(on_lane), c.is_gate)) {
                Some((Some(lane), true)) => Need::Gate(lane),
                Some((lane, _)) => Need::Exits(lane.into_iter().map(|span| (span, false)).collect()),
                None if layout.owner(cell + STEPS[side]).is_some() => Need::Exits(
                    layout.facing(set, cell, side).map(|(port, known)| (port.span, known)).collect(),
                ),
                None if plan.is_open(cell, side) => Need::Way,
                None => Need::Wall,
            });
        let (theme, twisty) = (self.theme(cell), f64::from(self.maze.twisty) / 100.0);
        let apart = layout
            .tiles
            .iter()
            .chain(&self.around)
            .map(|laid| (laid.shape / 8, laid.at.chebyshev_distance(cell) as usize));
        let (near, total): (Vec<_>, f64) =
            (apart.filter(|&(_, cells)| cells < REPEAT.len()).collect(), set.small_weight);
        let liking = |tile: usize| {
            let mut twins = [0; REPEAT.len()];
            near.iter().filter(|&&(other, _)| other == tile).for_each(|&(_, cells)| twins[cells] += 1);
            // Beyond the cells that touch it, only more of it than its weight calls for count as repeats.
            let due = (set.tiles[tile].geomorph.weight / total * near.len() as f64) as i32;
            let excess = [0, twins[1], twins[2] - due, twins[3] - (due - twins[2]).max(0)];
            // Keeping repeats apart evens out the weights, and the root gives back about what it takes.
            let near = set.tiles[tile].geomorph.weight.sqrt()
                * REPEAT.iter().zip(excess).map(|(chance, count)| chance.powi(count.max(0))).product::<f64>();
            if Some(tile) == self.banned { 0.0 } else { near * self.suiting(tile, theme) }
        };
        let (stride, mut dice) = (set.small.len().div_ceil(MOST_WEIGHED) | 1, self.dice.clone());
        let mut liked = (usize::MAX, 0.0);
        let weigh = |&(number, weight): &(usize, f64)| {
            let (shape, fitness) = (&set.shapes[number], fitness(&set.shapes[number], &needs, must_join));
            if fitness > 0.0 && liked.0 != shape.tile {
                liked = (shape.tile, liking(shape.tile));
            }
            let bearing = if shape.is_straight { 1.0 - twisty } else { twisty } + 0.05;
            (number, weight * fitness * liked.1 * bearing * bearing)
        };
        let first = dice.below(stride);
        let chosen = dice.pick(set.small.iter().skip(first).step_by(stride).map(weigh));
        self.dice = dice;
        chosen
    }

    /// Below halfway, `connected` also closes off ways that the tiles have but no route needs. The first
    /// `settled` tiles are left alone.
    fn close_off(&mut self, layout: &mut Layout, settled: usize) {
        let likelihood = 1.0 - f64::from(self.maze.connected) / 50.0;
        for number in (settled..layout.tiles.len()).filter(|_| likelihood > 0.0) {
            for (port, bit) in layout.tiles[number].ports(self.set) {
                let beyond = port.cell + STEPS[port.side];
                let is_spare = match self.border.beyond(port.cell, port.side) {
                    Some(crossing) => {
                        !crossing.lane.is_some_and(|lane| meet(port.span, on_lane(lane)))
                            && Dice::new(crossing.luck, &[]).share() < likelihood
                    }
                    None => {
                        index(beyond) > index(port.cell)
                            && layout.owner(beyond).is_some_and(|other| other >= settled)
                            && self.dice.share() < likelihood
                    }
                };
                if is_spare {
                    let mut closed = layout.clone();
                    closed.tiles[number].shut |= bit;
                    closed.connect(self.set, &self.border);
                    if closed
                        .tiles
                        .iter()
                        .zip(&layout.tiles)
                        .all(|(now, before)| now.reached == before.reached)
                    {
                        *layout = closed;
                    }
                }
            }
        }
    }
}
