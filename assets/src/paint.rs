//! Paints the plan, a pixel at a time.

use glam::{IVec2, Vec2, Vec3, ivec2, vec2, vec3};
use image::RgbImage;
use rayon::prelude::*;

use crate::Plan;
use crate::plan::ROCK;

pub const PX_PER_SQUARE: u32 = 64;
/// How far the masonry reaches into the rock, in squares.
const WALL_THICKNESS: f32 = 0.32;

pub fn paint(plan: &Plan) -> RgbImage {
    let size = plan.size().as_uvec2() * PX_PER_SQUARE;
    let lights: Vec<Vec2> = plan.lights().map(|light| light.as_vec2()).collect();
    let mut picture = RgbImage::new(size.x, size.y);
    picture.par_chunks_mut(size.x as usize * 3).enumerate().for_each(|(y, row)| {
        for (column, pixels) in row.as_chunks_mut::<3>().0.chunks_mut(PX_PER_SQUARE as usize).enumerate() {
            let square = Square::new(plan, ivec2(column as i32, y as i32 / PX_PER_SQUARE as i32), &lights);
            for (x, pixel) in pixels.iter_mut().enumerate() {
                let within = (vec2(x as f32, (y as u32 % PX_PER_SQUARE) as f32) + 0.5) / PX_PER_SQUARE as f32;
                *pixel = square.colour(within).to_array().map(|channel| channel as u8);
            }
        }
    });
    picture
}

/// A square of the plan, and what is near it.
struct Square<'a> {
    plan: &'a Plan,
    at: IVec2,
    kind: u8,
    /// Steps to the neighbours across a wall, and across a shore.
    walls: Vec<Vec2>,
    shores: Vec<Vec2>,
    lights: Vec<Vec2>,
}

impl<'a> Square<'a> {
    fn new(plan: &'a Plan, at: IVec2, lights: &[Vec2]) -> Self {
        let kind = plan.at(at);
        let across = |marker: u8| {
            let steps = (0..9).map(|n| ivec2(n % 3 - 1, n / 3 - 1));
            steps
                .filter(|&step| (plan.at(at + step) == marker) != (kind == marker))
                .map(|step| step.as_vec2())
                .collect()
        };
        let lights =
            lights.iter().map(|&light| light - at.as_vec2()).filter(|light| light.length() < 5.0).collect();
        Self {
            plan,
            at,
            kind,
            walls: across(ROCK),
            shores: if b"~r".contains(&kind) { across(kind) } else { Vec::new() },
            lights,
        }
    }

    fn colour(&self, within: Vec2) -> Vec3 {
        let point = self.at.as_vec2() + within;
        let to_wall = distance(&self.walls, within);
        let grain = 0.9 + 0.14 * noise(point * 5.0) + 0.07 * hash((point * 32.0).as_ivec2());
        if self.kind == ROCK {
            let rock =
                vec3(34.0, 33.0, 38.0) * (0.7 + 0.5 * noise(point * 0.9)) * (0.55 + 0.45 * to_wall.min(1.0));
            let masonry =
                vec3(112.0, 108.0, 104.0) * slabs(point, vec2(2.0, 3.125)) * (0.45 + 14.0 * to_wall).min(1.0);
            return masonry.lerp(rock, step(WALL_THICKNESS, to_wall)) * grain;
        }
        let glow: f32 =
            self.lights.iter().map(|light| (1.0 - light.distance(within) / 3.6).max(0.0).powi(2)).sum();
        let light = vec3(0.80, 0.84, 0.92) + vec3(0.75, 0.42, 0.08) * glow;
        let floor = self.floor(point, within) * (0.5 + 1.1 * to_wall).min(1.0);
        self.furnished(floor, within - 0.5) * grain * light
    }

    fn floor(&self, point: Vec2, within: Vec2) -> Vec3 {
        let boards = || {
            vec3(138.0, 98.0, 62.0)
                * slabs(point, vec2(0.6, 4.0))
                * (0.88 + 0.2 * noise(point * vec2(2.0, 36.0)))
        };
        let to_shore = distance(&self.shores, within);
        match self.kind {
            b'~' => {
                let ripple = noise(point * 3.0 + noise(point * 1.7) * 2.5);
                let water = vec3(52.0, 122.0, 132.0).lerp(vec3(22.0, 66.0, 98.0), to_shore.min(1.0))
                    + 55.0 * (1.0 - (ripple - 0.5).abs() * 2.0).powi(9);
                (vec3(168.0, 164.0, 152.0) * slabs(point, Vec2::splat(2.0)))
                    .lerp(water * (0.3 + 2.6 * to_shore).min(1.0), step(0.14, to_shore))
            }
            b'r' => {
                let diamond = ((point * 2.0).fract() - 0.5).abs().element_sum();
                let gold = step(0.1, to_shore) - step(0.16, to_shore)
                    + step(0.26, to_shore) * (1.0 - step(0.14, diamond));
                vec3(128.0, 38.0, 42.0).lerp(vec3(198.0, 156.0, 78.0), gold)
            }
            b'=' => boards(),
            b'*' if self.plan.at(self.at + IVec2::Y) == b'=' => boards(),
            _ => {
                vec3(140.0, 136.0, 126.0)
                    .lerp(vec3(104.0, 122.0, 92.0), (noise(point * 0.7) - 0.62).max(0.0) * 2.0)
                    * slabs(point, Vec2::splat(2.0))
            }
        }
    }

    fn furnished(&self, floor: Vec3, from_centre: Vec2) -> Vec3 {
        let radius = from_centre.length();
        let shaded = |edge: f32, gap: f32| floor * (0.45 + 4.0 * (gap - edge)).clamp(0.45, 1.0);
        match self.kind {
            b'o' => {
                let stone = vec3(172.0, 168.0, 158.0)
                    * (1.0 - 0.5 * from_centre.element_sum())
                    * (1.0 - 0.25 * step(0.26, radius));
                stone.lerp(shaded(0.34, radius), step(0.34, radius))
            }
            b'*' => {
                let coals = vec3(255.0, 236.0, 170.0).lerp(
                    vec3(170.0, 52.0, 16.0),
                    (radius * 4.0 + noise(from_centre * 16.0 + 9.0) * 0.5).min(1.0),
                );
                coals
                    .lerp(vec3(38.0, 36.0, 40.0), step(0.18, radius))
                    .lerp(shaded(0.25, radius), step(0.25, radius))
            }
            b'+' => {
                let direction = self.plan.door_direction(self.at).as_vec2();
                let (along, across) =
                    (from_centre.dot(direction).abs(), from_centre.perp_dot(direction).abs());
                let leaf = vec3(156.0, 102.0, 52.0)
                    .lerp(vec3(52.0, 50.0, 54.0), step(0.26, along) - step(0.33, along));
                leaf.lerp(shaded(0.1, across), step(0.1, across))
            }
            _ => floor,
        }
    }
}

/// From a point within a square to the nearest of the given neighbours.
fn distance(neighbours: &[Vec2], within: Vec2) -> f32 {
    neighbours
        .iter()
        .map(|&corner| within.clamp(corner, corner + 1.0).distance_squared(within))
        .fold(1.0, f32::min)
        .sqrt()
}

/// Rises from 0 to 1 over the pixel at `edge`.
fn step(edge: f32, value: f32) -> f32 {
    ((value - edge) * PX_PER_SQUARE as f32 + 0.5).clamp(0.0, 1.0)
}

/// The brightness of staggered slabs, `count` to a square each way, with dark joints.
fn slabs(point: Vec2, count: Vec2) -> f32 {
    let mut cell = point * count;
    cell.x += hash(ivec2(7, cell.y as i32));
    let to_joint = ((0.5 - (cell.fract() - 0.5).abs()) / count).min_element();
    (0.84 + 0.24 * hash(cell.as_ivec2())) * (0.5 + 0.5 * step(0.016, to_joint))
}

/// From 0 to 1.
fn hash(cell: IVec2) -> f32 {
    let mixed = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca77);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65535.0
}

/// Smooth, from 0 to 1, for points with no negative coordinate.
fn noise(point: Vec2) -> f32 {
    let cell = point.as_ivec2();
    let t = point - cell.as_vec2();
    let t = t * t * (3.0 - 2.0 * t);
    let row = |y: i32| hash(cell + ivec2(0, y)) * (1.0 - t.x) + hash(cell + ivec2(1, y)) * t.x;
    row(0) * (1.0 - t.y) + row(1) * t.y
}
