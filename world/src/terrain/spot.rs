//! The shapes and materials that props are drawn with.

use glam::{IVec2, Vec2, Vec3, Vec4, vec2, vec3};

use super::noise::{STONES, hash, noise, stone};
use super::textures::step;

pub(super) const STONE: Vec3 = vec3(176.0, 172.0, 162.0);
pub(super) const CRAG: Vec3 = vec3(134.0, 122.0, 110.0);
pub(super) const WOOD: Vec3 = vec3(142.0, 96.0, 54.0);
pub(super) const IRON: Vec3 = vec3(52.0, 52.0, 58.0);
pub(super) const GOLD: Vec3 = vec3(226.0, 180.0, 74.0);
pub(super) const BONE: Vec3 = vec3(222.0, 214.0, 190.0);
pub(super) const FIRE: Vec3 = vec3(255.0, 150.0, 50.0);

/// How far a shadow reaches, in squares.
const SHADOW: f32 = 0.08;

/// One point of a sprite, which shapes are laid on in turn. The square runs from -0.5 to 0.5, and
/// whatever stands against a wall has that wall at the top.
pub(super) struct Spot {
    pub(super) at: Vec2,
    pub(super) pixel: f32,
    /// Premultiplied, with alpha from 0 to 1.
    pub(super) colour: Vec4,
}

impl Spot {
    pub(super) fn disc(&self, x: f32, y: f32, radius: f32) -> f32 {
        self.at.distance(vec2(x, y)) - radius
    }

    pub(super) fn slab(&self, x: f32, y: f32, half_width: f32, half_height: f32) -> f32 {
        let beyond = (self.at - vec2(x, y)).abs() - vec2(half_width, half_height) + 0.015;
        beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - 0.015
    }

    pub(super) fn rod(&self, from: Vec2, to: Vec2, radius: f32) -> f32 {
        let share = ((self.at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        self.at.distance(from.lerp(to, share)) - radius
    }

    pub(super) fn wash(&mut self, colour: Vec3, alpha: f32) {
        self.colour = self.colour.lerp(colour.extend(1.0), alpha.clamp(0.0, 1.0));
    }

    /// `distance` is from the shape's edge, and negative inside it.
    pub(super) fn flat(&mut self, distance: f32, colour: Vec3) {
        self.wash(colour, 1.0 - step(0.0, distance, self.pixel));
    }

    /// With a shadow round it and a rounded edge.
    pub(super) fn solid(&mut self, distance: f32, colour: Vec3) {
        if distance < SHADOW {
            self.wash(Vec3::ZERO, 0.55 * (1.0 - distance / SHADOW).min(1.0).powi(2));
            let grain = 0.9 + 0.2 * noise(self.at * 22.0 + 20.0, 64, 1);
            self.flat(distance, colour * grain * (0.58 - 14.0 * distance).min(1.0));
        }
    }

    pub(super) fn glow(&mut self, x: f32, y: f32, radius: f32, colour: Vec3) {
        self.wash(colour, 0.5 * (-self.disc(x, y, radius) / radius).max(0.0).powi(2));
    }

    pub(super) fn flames(&mut self, radius: f32) {
        let flicker = (self.at.length() / radius * 0.8 + noise(self.at * 20.0 + 20.0, 64, 2) * 0.45).min(1.0);
        self.flat(
            self.disc(0.0, 0.0, radius),
            vec3(255.0, 244.0, 190.0).lerp(vec3(196.0, 58.0, 14.0), flicker),
        );
        self.glow(0.0, 0.0, 0.5, FIRE);
    }

    /// Wood in planks of some width, which run across.
    pub(super) fn planks(&self, width: f32) -> Vec3 {
        let across = self.at.y / width + 20.0;
        WOOD * (0.8 + 0.3 * noise(vec2(self.at.x * 3.0 + 9.0, across * 5.0), 256, 3))
            * (0.6 + 0.4 * step(0.006, (0.5 - (across.fract() - 0.5).abs()) * width, self.pixel))
    }

    /// Calls `draw` for each of some spots spread over the square, with a number from 0 to 1.
    pub(super) fn scatter(
        &mut self,
        count: i32,
        spread: f32,
        salt: u32,
        draw: impl Fn(&mut Self, f32, f32, f32),
    ) {
        for number in 0..count {
            let roll = |which: u32| hash(IVec2::splat(number), salt + which);
            let spot = (vec2(0.754_878, 0.569_84) * number as f32 + roll(0) * 0.12).fract() * 2.0 - 1.0;
            draw(self, spot.x * spread, spot.y * spread, roll(1));
        }
    }

    pub(super) fn lump(&mut self, x: f32, y: f32, radius: f32, colour: Vec3) {
        if self.disc(x, y, radius * 1.3) > SHADOW {
            return;
        }
        let facet = stone((self.at + 9.0 + x) * 7.0, STONES, 4).luck;
        let rough = (noise((self.at + 9.0) * 9.0, 256, 5) - 0.5) * radius * 0.6;
        self.solid(self.disc(x, y, radius) + rough, colour * (0.84 + 0.3 * facet));
    }

    pub(super) fn candle(&mut self, x: f32, y: f32, radius: f32) {
        self.solid(self.disc(x, y, radius), BONE * 1.1);
        self.glow(x, y, 0.2, FIRE);
        self.flat(self.disc(x, y, radius * 0.42), vec3(255.0, 236.0, 150.0));
    }
}
