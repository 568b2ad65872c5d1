//! A maze of bare cells, which tiles are then chosen to follow as nearly as they can.

use glam::IVec2;

use super::BLOCK;
use super::dice::Dice;
use super::layout::{Border, Layout, STEPS, cells, index};
use super::set::Set;

/// For each cell, the sides that a way should cross.
pub(super) struct Plan([[bool; 4]; (BLOCK * BLOCK) as usize]);

impl Plan {
    pub(super) fn is_open(&self, cell: IVec2, side: usize) -> bool {
        index(cell).is_some_and(|index| self.0[index][side])
    }

    fn open(&mut self, cell: IVec2, side: usize) {
        for (cell, side) in [(cell, side), (cell + STEPS[side], (side + 2) % 4)] {
            index(cell).into_iter().for_each(|index| self.0[index][side] = true);
        }
    }

    /// Of some plans, the one that runs straight on most or least often. The further `twisty` is from a
    /// half, the more are tried.
    pub(super) fn choose(
        set: &Set,
        laid: &Layout,
        border: &Border,
        twisty: f64,
        looseness: f64,
        dice: &mut Dice,
    ) -> Self {
        let straightness = |plan: &Self| {
            let is_open = |cell: IVec2, side: usize| {
                border.beyond(cell, side).map_or(plan.is_open(cell, side), |crossing| crossing.lane.is_some())
            };
            let runs = cells()
                .flat_map(|cell| (0..2).filter(move |&side| is_open(cell, side) && is_open(cell, side + 2)));
            runs.count() as i32 * if twisty < 0.5 { 1 } else { -1 }
        };
        let first = Self::draw(set, laid, twisty, looseness, dice);
        let others = (0..((twisty - 0.5).abs() * 24.0) as usize)
            .map(|_| Self::draw(set, laid, twisty, looseness, dice));
        others.fold(first, |best, other| std::cmp::max_by_key(other, best, straightness))
    }

    /// A walk that backs up when it is stuck, round the tiles that are `laid` already. `twisty` is how
    /// likely it is to turn, and `looseness` how likely any other side is to be opened afterwards.
    fn draw(set: &Set, laid: &Layout, twisty: f64, looseness: f64, dice: &mut Dice) -> Self {
        let can_cross = |cell: IVec2, side: usize| {
            let (here, there) = (laid.owner(cell), laid.owner(cell + STEPS[side]));
            here == there
                || (here.is_none() || laid.ports_at(set, cell, side).next().is_some())
                    && (there.is_none() || laid.facing(set, cell, side).next().is_some())
        };
        let (mut plan, mut is_visited) = (Self(Default::default()), [false; (BLOCK * BLOCK) as usize]);
        let start = cells().nth(dice.below(is_visited.len()));
        for start in start.into_iter().chain(cells()) {
            let mut trail = vec![(start, dice.below(4))];
            while let Some(&(cell, heading)) = trail.last() {
                index(cell).into_iter().for_each(|index| is_visited[index] = true);
                let is_new =
                    |side: &usize| index(cell + STEPS[*side]).is_some_and(|index| !is_visited[index]);
                let liking = |side: usize| if side == heading { 1.0 - twisty } else { twisty }.powi(2) + 1e-3;
                let ways = (0..4).filter(is_new).filter(|&side| can_cross(cell, side));
                match dice.pick(ways.map(|side| (side, liking(side)))) {
                    Some(side) => {
                        plan.open(cell, side);
                        trail.push((cell + STEPS[side], side));
                    }
                    None => _ = trail.pop(),
                }
            }
        }
        for (cell, side) in cells().flat_map(|cell| [(cell, 1), (cell, 2)]) {
            if dice.share() < looseness {
                plan.open(cell, side);
            }
        }
        plan
    }
}
