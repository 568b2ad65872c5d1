//! A way through a labyrinth, found by its walls as a player would find it.

use std::collections::BinaryHeap;

use farscroll_world::{Error, Passing, Scenery, Segment};
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

/// One square of a walk.
#[derive(Clone, Copy)]
pub struct Stride {
    pub to: DVec2,
    /// The middle of a door that must be opened first.
    pub door: Option<DVec2>,
}

/// `None` if it cannot be taken.
fn stride(scenery: &mut Scenery, step: Segment) -> Result<Option<Stride>, Error> {
    Ok(match scenery.passing(step)? {
        Passing::Free => Some(Stride { to: step.to, door: None }),
        Passing::Door(door) => Some(Stride { to: step.to, door: Some(door) }),
        Passing::Stopped => None,
    })
}

/// Square by square from `start`, until it is `distance` squares further to the right. It is empty if
/// there is no such way on the grid.
pub fn wander(scenery: &mut Scenery, start: DVec2, distance: i32) -> Result<Vec<Stride>, Error> {
    let mut came_from: FxHashMap<IVec2, (IVec2, Stride)> = FxHashMap::default();
    let mut waiting = BinaryHeap::from([(0, 0, [0, 0])]);
    while let Some((_, walked, square)) = waiting.pop() {
        let mut square = IVec2::from(square);
        if square.x >= distance {
            let back = std::iter::from_fn(|| {
                came_from.get(&square).map(|&(from, stride)| (square = from, stride).1)
            });
            let mut way: Vec<Stride> = back.collect();
            way.reverse();
            return Ok(way);
        }
        for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| square + way) {
            let step = Segment { from: start + square.as_dvec2(), to: start + next.as_dvec2() };
            if next != IVec2::ZERO
                && !came_from.contains_key(&next)
                && let Some(stride) = stride(scenery, step)?
            {
                came_from.insert(next, (square, stride));
                waiting.push((2 * next.x - walked, walked + 1, next.into()));
            }
        }
    }
    Ok(Vec::new())
}
