//! How far a point is from the edge of a terrain.

use glam::{IVec2, Vec2, ivec2, vec2};

use super::noise::{ease, noise, whole};
use super::{Grid, Terrain};

/// No terrain shades further than this from its edge, in squares.
pub(super) const REACH: f32 = 0.5;
/// How far a rough edge wanders each way, at most. The middle of a square never changes sides.
const WANDER: f32 = 0.26;
/// In squares, after which the wandering repeats.
const PERIOD: i32 = 2560;

/// One terrain in and round one square.
pub(super) struct Field {
    /// Where the square is in the noise, and how far its corner is from the map's two.
    phase: Vec2,
    to_corners: [Vec2; 2],
    is_rough: bool,
    /// By row and column, with the square in the middle.
    is_in: [[bool; 3]; 3],
}

impl Field {
    /// `is_in` says which squares have the terrain.
    pub(super) fn new(grid: &Grid, square: IVec2, terrain: Terrain, is_in: impl Fn(IVec2) -> bool) -> Self {
        Self {
            phase: square.rem_euclid(IVec2::splat(PERIOD)).as_vec2(),
            to_corners: [square - grid.canvas.min, grid.canvas.end - square].map(|way| way.as_vec2()),
            is_rough: terrain.is_rough(),
            is_in: [-1, 0, 1].map(|y| [-1, 0, 1].map(|x| is_in(square + ivec2(x, y)))),
        }
    }

    /// Whether every square here is in the terrain, or every one out of it.
    pub(super) fn is_all(&self, is_in: bool) -> bool {
        self.is_in == [[is_in; 3]; 3]
    }

    /// For a point within the square. It is negative inside the terrain, and ends at [`REACH`].
    pub(super) fn distance(&self, within: Vec2) -> f32 {
        if self.is_rough { self.rough(within) } else { self.straight(within) }
    }

    fn straight(&self, within: Vec2) -> f32 {
        // Only the three neighbours toward the point can be within reach.
        let [x, y] = [within.x, within.y].map(|share| if share < 0.5 { 0 } else { 2 });
        let (gap, here) = (within.min(1.0 - within), self.is_in[1][1]);
        // Inside, corners are mitred as a mason's are; a shadow outside is round.
        let to_corner = if here { gap.max_element() } else { gap.length() };
        let others = [(self.is_in[1][x], gap.x), (self.is_in[y][1], gap.y), (self.is_in[y][x], to_corner)];
        let nearest = others.iter().filter(|other| other.0 != here).fold(REACH, |a, other| a.min(other.1));
        if here { -nearest } else { nearest }
    }

    fn rough(&self, within: Vec2) -> f32 {
        let point = self.phase + within;
        // At the border an edge keeps to the grid, so that exits meet.
        let freedom = ((self.to_corners[0] + within).min(self.to_corners[1] - within).min_element() * 1.4)
            .clamp(0.0, 1.0);
        let drift = |salt: u32| {
            0.68 * noise(point * 0.9 + 0.3, 256, salt) + 0.32 * noise(point * 2.7, 256, salt + 7) - 0.5
        };
        let among_centres = within + 0.5 + vec2(drift(1), drift(2)) * (2.0 * WANDER * freedom);
        let corner = whole(among_centres).clamp(IVec2::ZERO, IVec2::ONE);
        let share = (among_centres - corner.as_vec2()).map(|share| share.midpoint(ease(share)));
        let at = |x: i32, y: i32| f32::from(self.is_in[(corner.y + y) as usize][(corner.x + x) as usize]);
        let row = |y: i32| at(0, y) + (at(1, y) - at(0, y)) * share.x;
        REACH - (row(0) + (row(1) - row(0)) * share.y)
    }
}
