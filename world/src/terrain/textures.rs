//! The surfaces of terrains, as pictures that repeat. Their joints keep to the grid and their light
//! falls from straight above, so a tile may be turned or mirrored and still meet its neighbour.

use std::sync::{LazyLock, OnceLock};

use glam::{IVec2, Vec2, Vec3, ivec2, vec2, vec3};

use super::PAINTED_PX_PER_SQUARE;
use super::noise::{ease, hash, noise, stone, whole};

/// A texture's side, in squares.
pub(super) const PERIOD: i32 = 4;
/// Painting goes down to an eighth of a square; coarser levels are scaled from that.
pub(crate) const LEVELS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Texture {
    Flagstones,
    Earth,
    Tiles,
    Sand,
    Grass,
    Moss,
    Boards,
    Rug,
    Water,
    /// The inside of any rock.
    Bedrock,
    Crag,
    Blocks,
    TombBlocks,
    Kerb,
    Gilt,
}

/// From 0 to 1 as `value` rises through `edge`, over a pixel or so.
pub(super) fn step(edge: f32, value: f32, pixel: f32) -> f32 {
    ((value - edge) / pixel + 0.5).clamp(0.0, 1.0)
}

/// Noise with so many bumps to a square, which is a power of two up to 32. Every texture reads the same few
/// planes of it, each from a place of its own.
fn fine(point: Vec2, per_square: i32, salt: i32) -> f32 {
    const SIDE: i32 = PERIOD * PAINTED_PX_PER_SQUARE as i32;
    static PLANES: LazyLock<[Vec<u16>; 6]> = LazyLock::new(|| {
        [1, 2, 4, 8, 16, 32].map(|per_square| {
            let (bumps, span) = (PERIOD * per_square, SIDE / PERIOD / per_square);
            let along =
                |y: i32| (0..SIDE).map(move |x| noise(vec2(x as f32 / span as f32, y as f32), bumps, 0));
            let lines: Vec<Vec<f32>> = (0..=bumps).map(|y| along(y).collect()).collect();
            let mut plane = Vec::with_capacity((SIDE * SIDE) as usize);
            for (pair, y) in lines.windows(2).flat_map(|pair| (0..span).map(move |y| (pair, y))) {
                let share = ease(y as f32 / span as f32);
                plane.extend(
                    pair[0].iter().zip(&pair[1]).map(|(a, b)| ((a + (b - a) * share) * 65535.0) as u16),
                );
            }
            plane
        })
    });
    let at = ((point * PAINTED_PX_PER_SQUARE as f32).as_ivec2() + ivec2(197, 331) * salt) & (SIDE - 1);
    f32::from(PLANES[per_square.ilog2() as usize][(at.y * SIDE + at.x) as usize]) / 65535.0
}

/// The brightness of slabs, some of them split in two, `per_square` to a square each way.
fn slabs(point: Vec2, per_square: f32, splits: u32, pixel: f32, salt: u32) -> f32 {
    let corner = whole(point * per_square);
    let (mut within, mut size) = (point - corner.as_vec2() / per_square, Vec2::splat(per_square.recip()));
    let mut luck = hash(corner, salt);
    for round in 0..splits {
        let roll = |salt: u32| hash(ivec2((luck * 65535.0) as i32, round as i32), salt);
        let axis = if size.x == size.y { usize::from(roll(1) < 0.5) } else { size.max_position() };
        if roll(2) < 0.82 - 0.2 * round as f32 {
            let cut = size[axis] * (0.38 + 0.24 * roll(3));
            (within[axis], size[axis], luck) = match within[axis] < cut {
                true => (within[axis], cut, roll(4)),
                false => (within[axis] - cut, size[axis] - cut, roll(5)),
            };
        }
    }
    let gap = within.min(size - within);
    let worn = (0.05 - gap).max(Vec2::ZERO).length();
    let to_joint = gap.min_element().min(0.05 - worn) + (fine(point, 16, 3) - 0.5) * 0.012;
    (0.84 + 0.26 * luck) * (0.42 + 0.46 * step(0.011, to_joint, pixel) + 2.6 * to_joint.max(0.0))
}

impl Texture {
    fn colour(self, point: Vec2, pixel: f32) -> Vec3 {
        let grain = 0.86 + 0.12 * fine(point, 4, 1) + 0.1 * fine(point, 16, 2) + 0.07 * fine(point, 32, 4);
        let crack = || {
            let line = || (fine(point + fine(point, 8, 5) * 0.07, 2, 6) - 0.5).abs();
            match step(0.68, fine(point, 1, 7), 0.1) {
                0.0 => 1.0,
                wear => 1.0 - 0.3 * wear * (1.0 - step(0.012, line(), pixel * 2.0)),
            }
        };
        grain
            * match self {
                Self::Flagstones => {
                    vec3(158.0, 148.0, 130.0).lerp(vec3(136.0, 136.0, 128.0), fine(point, 2, 8))
                        * slabs(point, 1.0, 2, pixel, 9)
                        * crack()
                }
                Self::Earth => {
                    let (soil, pebble) = (vec3(134.0, 112.0, 86.0), stone(point * 8.0, 8 * PERIOD, 10));
                    let radius = (pebble.luck - 0.72) * 1.5;
                    let stony = vec3(150.0, 140.0, 126.0) * (1.12 - 0.5 * pebble.to_centre);
                    let shadow = 0.74 + 0.26 * step(radius * 1.35, pebble.to_centre, 0.15);
                    let plates = stone((point + fine(point, 8, 17) * 0.08) * 2.0, 2 * PERIOD, 11);
                    let bed = 0.84 + 0.06 * plates.luck + 0.1 * (plates.to_edge * 9.0).min(1.0);
                    stony.lerp(soil * bed * shadow, step(radius, pebble.to_centre, pixel * 8.0))
                }
                Self::Tiles => {
                    let is_dark = whole(point * 2.0).element_sum() % 2 == 0;
                    // Only faintly chequered, since a turn swaps the two.
                    let marble = if is_dark { vec3(116.0, 124.0, 130.0) } else { vec3(128.0, 134.0, 136.0) };
                    let stud = (point - whole(point).as_vec2() - 0.5).abs().element_sum();
                    let inlay = vec3(62.0, 78.0, 84.0) * (0.6 + 0.4 * step(0.015, 0.13 - stud, pixel));
                    inlay.lerp(marble * slabs(point, 2.0, 0, pixel, 12), step(0.13, stud, pixel)) * crack()
                }
                Self::Moss => {
                    vec3(66.0, 98.0, 54.0).lerp(vec3(112.0, 136.0, 70.0), fine(point, 8, 13))
                        * (1.12 - 0.4 * stone(point * 16.0, 16 * PERIOD, 14).to_centre)
                }
                Self::Sand => {
                    let ripple = ((point.y * 3.0 + fine(point, 1, 25) * 2.0) * std::f32::consts::TAU).sin();
                    vec3(206.0, 184.0, 136.0).lerp(vec3(190.0, 164.0, 120.0), fine(point, 2, 26))
                        * (0.97 + 0.025 * ripple)
                }
                Self::Grass => {
                    let tuft = stone(point * 16.0, 16 * PERIOD, 27);
                    vec3(84.0, 126.0, 58.0)
                        .lerp(vec3(126.0, 152.0, 72.0), 0.6 * fine(point, 1, 28) + 0.4 * tuft.luck)
                        * (1.06 - 0.2 * tuft.to_centre)
                }
                Self::Boards => {
                    let plank = whole(point * 4.0).y;
                    let along = point.x / 2.0 + hash(IVec2::splat(plank), 15);
                    let [across, length] = [point.y * 4.0, along].map(|at| 0.5 - (at.fract() - 0.5).abs());
                    let luck = hash(ivec2(along as i32 % 2, plank), 16);
                    vec3(146.0, 104.0, 64.0)
                        * (0.74 + 0.2 * luck + 0.2 * noise(point * vec2(2.0, 64.0), 8, plank as u32))
                        * (0.5 + 0.5 * step(0.008, (across / 4.0).min(length * 2.0), pixel))
                }
                Self::Rug => {
                    let diamond = ((point * 2.0).fract() - 0.5).abs().element_sum();
                    let figure = 1.0 - step(0.13, diamond, pixel * 2.0)
                        + 0.35 * (1.0 - step(0.04, (diamond - 0.5).abs(), pixel * 2.0));
                    vec3(126.0, 36.0, 42.0).lerp(vec3(190.0, 146.0, 76.0), figure)
                }
                Self::Water => {
                    let ripple = 1.0 - (fine(point + fine(point, 2, 18) * 0.5, 2, 19) - 0.5).abs() * 2.0;
                    (vec3(34.0, 92.0, 112.0) + vec3(34.0, 46.0, 46.0) * ripple.powi(8)) / grain.sqrt()
                }
                Self::Bedrock => vec3(40.0, 38.0, 42.0),
                Self::Crag => {
                    let boulder = stone((point + fine(point, 8, 20) * 0.08) * 4.0, 4 * PERIOD, 21);
                    vec3(122.0, 110.0, 100.0)
                        * (0.78 + 0.34 * boulder.luck)
                        * (0.5 + 0.55 * (boulder.to_edge * 5.0).min(1.0))
                }
                Self::Blocks => vec3(150.0, 142.0, 132.0) * slabs(point, 3.0, 0, pixel, 22),
                Self::TombBlocks => vec3(112.0, 126.0, 124.0) * slabs(point, 3.0, 0, pixel, 23),
                Self::Kerb => vec3(190.0, 186.0, 172.0) * slabs(point, 2.0, 0, pixel, 24),
                Self::Gilt => vec3(186.0, 142.0, 72.0),
            }
    }

    /// Row by row.
    pub(super) fn texels(self, level: usize) -> &'static [[u8; 4]] {
        static MADE: [[OnceLock<Vec<[u8; 4]>>; LEVELS]; Texture::Gilt as usize + 1] =
            [const { [const { OnceLock::new() }; LEVELS] }; _];
        MADE[self as usize][level].get_or_init(|| {
            let per_square = PAINTED_PX_PER_SQUARE >> level;
            let side = per_square * PERIOD as u32;
            if level > 1 {
                return halved(self.texels(level - 1), side as usize);
            }
            let (pixel, end) = ((per_square as f32).recip(), IVec2::splat(side as i32));
            let colour = |at: IVec2| self.colour((at.as_vec2() + 0.5) * pixel, pixel).extend(255.0);
            crate::lattice(IVec2::ZERO, end).map(|at| colour(at).as_u8vec4().to_array()).collect()
        })
    }
}

/// A square picture at half its size, which is `side`.
pub(super) fn halved(texels: &[[u8; 4]], side: usize) -> Vec<[u8; 4]> {
    let mean = |at: usize| {
        let first = at / side * 4 * side + at % side * 2;
        let four = [0, 1, 2 * side, 2 * side + 1].map(|step| texels[first + step]);
        [0, 1, 2, 3]
            .map(|channel| ((four.iter().map(|texel| u16::from(texel[channel])).sum::<u16>() + 2) / 4) as u8)
    };
    (0..side * side).map(mean).collect()
}
