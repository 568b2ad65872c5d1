//! Chance that depends only on the place, and is the same on every machine.

use std::sync::LazyLock;

use glam::{IVec2, Vec2, ivec2, vec2};

use crate::lattice;

pub(super) const STONES: i32 = 64;

/// From 0 to 1.
pub(crate) fn hash(at: IVec2, salt: u32) -> f32 {
    let mixed = (at.x as u32).wrapping_mul(0x9e37_79b1)
        ^ (at.y as u32).wrapping_mul(0x85eb_ca77)
        ^ (salt + 1).wrapping_mul(0xc2b2_ae3d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39) >> 16) as f32 / 65535.0
}

/// Rounds down a point that is not far below zero, faster than `floor` does without SSE4.
pub(super) fn whole(point: Vec2) -> IVec2 {
    (point + 64.0).as_ivec2() - 64
}

pub(crate) fn ease(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// Smooth, from 0 to 1. It repeats every `period`, which is a power of two.
pub(super) fn noise(point: Vec2, period: i32, salt: u32) -> f32 {
    let corner = whole(point);
    let share = (point - corner.as_vec2()).map(ease);
    let at = |x: i32, y: i32| hash((corner + ivec2(x, y)) & (period - 1), salt);
    let row = |y: i32| at(0, y) + (at(1, y) - at(0, y)) * share.x;
    row(0) + (row(1) - row(0)) * share.y
}

/// One stone of a crazy paving.
pub(super) struct Stone {
    /// From 0 to 1.
    pub(super) luck: f32,
    pub(super) to_centre: f32,
    pub(super) to_edge: f32,
}

/// The stone that a point is on, with about one to each unit. They repeat every `period`, which is a power
/// of two up to [`STONES`].
pub(super) fn stone(point: Vec2, period: i32, salt: i32) -> Stone {
    static SPOTS: LazyLock<Vec<[f32; 3]>> = LazyLock::new(|| {
        lattice(IVec2::ZERO, IVec2::splat(STONES))
            .map(|cell| [0, 1, 2].map(|salt| hash(cell, salt)))
            .collect()
    });
    let (spots, corner) = (&SPOTS[..], whole(point));
    let (within, mut nearest, mut second, mut luck) = (point - corner.as_vec2(), 9.0f32, 9.0f32, 0.0);
    for y in -1..=1 {
        for x in -1..=1 {
            let cell = (((corner + ivec2(x, y)) & (period - 1)) + salt) & (STONES - 1);
            let [across, down, chance] = spots[(cell.y * STONES + cell.x) as usize];
            let distance = vec2(x as f32 + across, y as f32 + down).distance_squared(within);
            luck = if distance < nearest { chance } else { luck };
            (nearest, second) = (nearest.min(distance), second.min(nearest.max(distance)));
        }
    }
    Stone { luck, to_centre: nearest.sqrt(), to_edge: (second.sqrt() - nearest.sqrt()) / 2.0 }
}
