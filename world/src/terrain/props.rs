//! The things that stand in painted cells, each drawn from a few shapes.

use std::sync::{Arc, OnceLock};

use glam::{IVec2, Vec2, Vec3, Vec4, vec2, vec3};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::PAINTED_PX_PER_SQUARE;
use super::noise::{hash, noise};
use super::spot::{BONE, CRAG, GOLD, IRON, STONE, Spot, WOOD};
use super::textures::{LEVELS, halved, step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Prop {
    Door,
    LockedDoor,
    SecretDoor,
    Pillar,
    Stalagmite,
    Statue,
    Brazier,
    Campfire,
    Candles,
    Mushrooms,
    Crystals,
    Barrels,
    Crates,
    Table,
    Shelves,
    Bed,
    Chest,
    Coffin,
    Urns,
    Altar,
    Well,
    Stairs,
    Bones,
    Rubble,
    Web,
    Tree,
    Bush,
    Coins,
    Pit,
    Spikes,
    /// A shut door, and what closes off an exit. A game draws these two, since they come and go.
    DoorLeaf,
    Blockage,
}

const LETTERS: [(char, Prop); 24] = [
    ('+', Prop::Door),
    ('L', Prop::LockedDoor),
    ('o', Prop::Pillar),
    ('^', Prop::Stalagmite),
    ('&', Prop::Statue),
    ('*', Prop::Brazier),
    ('f', Prop::Campfire),
    ('i', Prop::Candles),
    ('m', Prop::Mushrooms),
    ('v', Prop::Crystals),
    ('b', Prop::Barrels),
    ('c', Prop::Crates),
    ('t', Prop::Table),
    ('h', Prop::Shelves),
    ('d', Prop::Bed),
    ('$', Prop::Chest),
    ('C', Prop::Coffin),
    ('u', Prop::Urns),
    ('A', Prop::Altar),
    ('O', Prop::Well),
    ('>', Prop::Stairs),
    ('x', Prop::Bones),
    (';', Prop::Rubble),
    ('W', Prop::Web),
];

impl Prop {
    pub(super) fn of_letter(letter: char) -> Option<Self> {
        LETTERS.iter().find(|(known, _)| *known == letter).map(|&(_, prop)| prop)
    }

    /// Its bright and dim radii, and its colour.
    pub(super) fn light(self) -> Option<(f64, f64, [u8; 3])> {
        match self {
            Self::Brazier | Self::Campfire => Some((2.5, 5.5, [255, 200, 140])),
            Self::Candles | Self::Altar => Some((1.0, 3.0, [255, 214, 160])),
            Self::Mushrooms => Some((0.5, 3.0, [140, 255, 214])),
            Self::Crystals => Some((1.0, 4.0, [196, 164, 255])),
            _ => None,
        }
    }

    /// The radius within which it stops movement and casts a shadow.
    pub(super) fn girth(self) -> Option<f64> {
        matches!(self, Self::Pillar | Self::Stalagmite | Self::Statue | Self::Tree).then_some(0.3)
    }

    /// Whether it is turned to stand against a wall. The rest lie any way round.
    pub(super) fn seeks_wall(self) -> bool {
        use Prop::*;
        matches!(self, Statue | Shelves | Bed | Chest | Coffin | Urns | Altar | Stairs | Web | Table)
    }

    fn draw(self, s: &mut Spot) {
        let Vec2 { x, y } = s.at;
        match self {
            Self::SecretDoor => {}
            Self::Door | Self::LockedDoor => {
                s.flat(s.slab(0.0, 0.0, 0.52, 0.14), STONE * 0.55);
                s.flat(
                    s.slab(0.0, 0.0, 0.52, 0.125),
                    STONE * (0.74 + 0.14 * noise(s.at * 14.0 + 9.0, 64, 6)),
                );
            }
            Self::DoorLeaf => {
                s.solid(s.slab(0.0, 0.0, 0.5, 0.11), s.planks(0.074) * 1.2);
                for band in [-0.32, 0.32] {
                    s.flat(s.slab(band, 0.0, 0.035, 0.115), IRON);
                }
            }
            Self::Blockage => {
                s.flat(s.slab(0.0, 0.0, 0.6, 0.2), CRAG * 0.3);
                s.scatter(14, 0.4, 1, |s, x, y, luck| s.lump(x, y * 0.95, 0.03 + 0.04 * luck, CRAG));
                s.scatter(12, 0.38, 2, |s, x, y, luck| s.lump(x, y * 0.5, 0.1 + 0.06 * luck, STONE * 0.82));
            }
            Self::Pillar => {
                s.solid(s.slab(0.0, 0.0, 0.37, 0.37), STONE * 0.72);
                let flutes = (y.atan2(x) * 12.0).sin() * 0.008;
                s.solid(s.disc(0.0, 0.0, 0.3) + flutes, STONE);
                s.flat(s.disc(0.0, 0.0, 0.19).abs() - 0.008, STONE * 0.72);
            }
            Self::Stalagmite => {
                for (radius, light) in [(0.36, 0.82), (0.24, 1.0), (0.13, 1.2), (0.05, 1.42)] {
                    s.lump(radius * 0.1 - 0.02, 0.0, radius, CRAG * light);
                }
            }
            Self::Statue => {
                s.solid(s.disc(0.0, 0.0, 0.4), STONE * 0.62);
                s.solid(s.rod(vec2(0.2, 0.02), vec2(0.03, 0.22), 0.05), STONE);
                s.solid(s.rod(vec2(-0.2, 0.02), vec2(-0.03, 0.22), 0.05), STONE);
                s.solid(s.rod(vec2(-0.16, -0.05), vec2(0.16, -0.05), 0.11), STONE);
                s.solid(s.rod(vec2(0.0, 0.2), vec2(0.0, 0.36), 0.022), GOLD * 0.8);
                s.solid(s.disc(0.0, -0.02, 0.095), STONE * 1.2);
            }
            Self::Brazier => {
                s.solid(s.slab(0.0, 0.0, 0.33, 0.035).min(s.slab(0.0, 0.0, 0.035, 0.33)), IRON);
                s.solid(s.disc(0.0, 0.0, 0.25), IRON * 1.2);
                s.flames(0.17);
            }
            Self::Campfire => {
                s.flat(s.disc(0.0, 0.0, 0.3), vec3(40.0, 34.0, 30.0));
                for turn in 0..10u8 {
                    let spot = Vec2::from_angle(f32::from(turn) * 0.628) * 0.32;
                    s.lump(spot.x, spot.y, 0.075, CRAG);
                }
                for end in [vec2(0.2, 0.1), vec2(-0.06, 0.22), vec2(-0.18, 0.14)] {
                    s.solid(s.rod(end, -end, 0.035), WOOD * 0.6);
                }
                s.flames(0.13);
            }
            Self::Candles => s.scatter(6, 0.24, 3, |s, x, y, luck| s.candle(x, y, 0.04 + 0.03 * luck)),
            Self::Mushrooms => s.scatter(8, 0.28, 4, |s, x, y, luck| {
                let (radius, cap) = (0.05 + 0.08 * luck, vec3(72.0, 206.0, 180.0));
                s.solid(s.disc(x, y, radius), cap * (1.2 - 0.4 * s.disc(x, y, 0.0) / radius));
                s.glow(x, y, 0.2, cap);
                s.flat(s.disc(x + radius * 0.3, y, radius * 0.18), vec3(230.0, 255.0, 240.0));
            }),
            Self::Crystals => {
                s.lump(0.0, 0.0, 0.22, CRAG * 0.7);
                s.scatter(8, 0.3, 5, |s, x, y, luck| {
                    let tip = vec2(x, y).normalize_or(Vec2::X) * (0.22 + 0.2 * luck);
                    let [along, aside] = [s.at.dot(tip), s.at.perp_dot(tip)].map(|part| part / tip.length());
                    let edge =
                        (aside.abs() - 0.06).max((along - tip.length()) * 0.5 + aside.abs()).max(-along);
                    s.solid(edge, vec3(176.0, 136.0, 250.0) * if aside > 0.0 { 1.0 } else { 0.72 });
                });
                s.glow(0.0, 0.0, 0.5, vec3(220.0, 190.0, 255.0));
            }
            Self::Barrels => {
                for (x, y, radius) in [(-0.19, -0.17, 0.22), (0.23, -0.1, 0.19), (-0.02, 0.23, 0.2)] {
                    s.solid(s.disc(x, y, radius), s.planks(0.08));
                    s.flat(s.disc(x, y, radius - 0.04).abs() - 0.014, IRON);
                }
            }
            Self::Crates => {
                for (x, y, half) in [(-0.16, -0.15, 0.25), (0.23, 0.22, 0.18)] {
                    s.solid(s.slab(x, y, half, half), s.planks(0.09) * 1.1);
                    let brace = s.rod(vec2(x, y) - half + 0.05, vec2(x, y) + half - 0.05, 0.028);
                    s.solid((s.slab(x, y, half - 0.03, half - 0.03).abs() - 0.03).min(brace), WOOD * 1.3);
                }
            }
            Self::Table => {
                s.solid(s.disc(-0.2, 0.33, 0.1).min(s.disc(0.18, 0.34, 0.1)), WOOD * 0.8);
                s.solid(s.slab(0.0, -0.08, 0.42, 0.27), s.planks(0.135) * 1.15);
                s.solid(s.disc(-0.18, 0.0, 0.08), STONE * 1.15);
                s.solid(s.disc(0.05, -0.2, 0.04), IRON * 2.0);
                s.flat(s.slab(0.22, -0.02, 0.08, 0.11), BONE);
            }
            Self::Shelves => {
                s.solid(s.slab(0.0, -0.33, 0.48, 0.16), WOOD * 0.7);
                let roll = |salt: u32| hash(IVec2::splat(((x + 0.5) * 14.0) as i32), salt);
                let spine = 0.55 + 0.45 * step(0.1, (((x + 0.5) * 14.0).fract() - 0.9).abs(), 0.1);
                let cover = (vec3(roll(1), roll(2) * 0.6, roll(3) * 0.8) * 110.0 + 50.0) * spine;
                s.flat(s.slab(0.0, -0.34, 0.42, 0.07 + 0.04 * roll(4)), cover);
            }
            Self::Bed => {
                s.solid(s.slab(0.0, -0.02, 0.28, 0.46), WOOD * 0.75);
                s.solid(s.slab(0.0, -0.31, 0.19, 0.1), BONE);
                s.solid(
                    s.slab(0.0, 0.12, 0.25, 0.29),
                    vec3(84.0, 104.0, 132.0) * (0.94 + 0.08 * (y * 30.0).sin()),
                );
            }
            Self::Chest => {
                s.scatter(9, 0.3, 6, |s, x, y, _| s.solid(s.disc(x, y * 0.5 + 0.2, 0.03), GOLD * 1.3));
                s.solid(s.slab(0.0, -0.18, 0.31, 0.2), s.planks(0.1) * (1.1 - (y + 0.18).abs() * 1.6));
                s.flat(s.slab(-0.18, -0.18, 0.03, 0.2).min(s.slab(0.18, -0.18, 0.03, 0.2)), GOLD * 0.75);
                s.solid(s.slab(0.0, 0.01, 0.05, 0.045), GOLD);
            }
            Self::Coffin => {
                let lid = s.slab(0.0, 0.0, 0.27 - (y + 0.2).abs() * if y < -0.2 { 0.35 } else { 0.16 }, 0.45);
                s.solid(lid, STONE * 0.92);
                s.flat((lid + 0.06).abs() - 0.006, STONE * 0.6);
                s.solid(s.rod(vec2(0.0, -0.1), vec2(0.0, 0.26), 0.09 - (y + 0.1) * 0.1), STONE * 1.1);
                s.solid(s.disc(0.0, -0.26, 0.065), STONE * 1.2);
            }
            Self::Urns => {
                for (x, y, radius) in [(-0.26, -0.26, 0.15), (0.06, -0.2, 0.17), (0.32, -0.32, 0.1)] {
                    s.solid(s.disc(x, y, radius), vec3(170.0, 104.0, 70.0));
                    s.solid(s.disc(x, y, radius * 0.55), vec3(196.0, 132.0, 90.0));
                    s.flat(s.disc(x, y, radius * 0.34), vec3(30.0, 22.0, 20.0));
                }
            }
            Self::Altar => {
                s.solid(s.slab(0.0, -0.04, 0.45, 0.32), STONE * 0.7);
                s.solid(s.slab(0.0, -0.08, 0.39, 0.22), STONE * 1.1);
                s.flat(s.slab(0.0, -0.04, 0.14, 0.27), vec3(116.0, 30.0, 44.0));
                s.solid(s.disc(0.0, -0.08, 0.07), GOLD);
                [-0.27, 0.27].into_iter().for_each(|x| s.candle(x, -0.1, 0.045));
            }
            Self::Well => {
                let joint = step(0.06, (y.atan2(x) * 5.0).sin().abs(), 0.1);
                s.solid(s.disc(0.0, 0.0, 0.42), STONE * (0.55 + 0.4 * joint));
                s.flat(s.disc(0.0, 0.0, 0.27), vec3(30.0, 76.0, 96.0) * (1.0 - s.at.length() * 3.0));
                s.solid(s.slab(0.0, 0.0, 0.44, 0.03), WOOD);
            }
            Self::Stairs => {
                let down = (0.5 - y) * 5.0;
                s.flat(s.slab(0.0, 0.0, 0.5, 0.5), STONE * 0.5);
                let tread = (0.95 - 0.17 * down.floor()) * (0.55 + 0.45 * (down.fract() * 3.0).min(1.0));
                s.flat(s.slab(0.0, 0.0, 0.43, 0.52), STONE * tread);
            }
            Self::Bones => {
                s.scatter(4, 0.26, 7, |s, x, y, luck| {
                    let (middle, half) = (vec2(x, y), Vec2::from_angle(luck * 9.0) * 0.11);
                    let [a, b] = [middle - half, middle + half];
                    s.solid(
                        s.rod(a, b, 0.02).min(s.disc(a.x, a.y, 0.034)).min(s.disc(b.x, b.y, 0.034)),
                        BONE * 1.15,
                    );
                });
                s.solid(s.disc(0.14, -0.16, 0.09).min(s.slab(0.14, -0.07, 0.05, 0.05)), BONE);
                s.flat(s.disc(0.105, -0.14, 0.023).min(s.disc(0.175, -0.14, 0.023)), IRON * 0.6);
            }
            Self::Rubble => {
                s.scatter(11, 0.32, 8, |s, x, y, luck| s.lump(x, y, 0.03 + 0.09 * luck * luck, CRAG * 1.1))
            }
            Self::Tree | Self::Bush => {
                let (leaf, size) = if self == Self::Tree {
                    (vec3(58.0, 112.0, 52.0), 1.0)
                } else {
                    (vec3(88.0, 128.0, 54.0), 0.62)
                };
                for (count, spread, radius, light) in
                    [(7.0, 0.25, 0.17, 0.85), (4.0, 0.13, 0.15, 1.05), (1.0, 0.0, 0.12, 1.25)]
                {
                    for turn in
                        (0..count as u8).map(|lump| f32::from(lump) / count * std::f32::consts::TAU + light)
                    {
                        s.lump(
                            turn.cos() * spread * size,
                            turn.sin() * spread * size,
                            radius * size,
                            leaf * light,
                        );
                    }
                }
            }
            Self::Coins => {
                s.scatter(18, 0.3, 9, |s, x, y, luck| {
                    s.solid(s.disc(x * luck, y * luck, 0.05), GOLD * (1.1 + 0.2 * luck))
                });
                s.solid((x - 0.14).abs() + (y + 0.1).abs() - 0.08, vec3(230.0, 50.0, 70.0));
            }
            Self::Pit | Self::Spikes => {
                let hole = s.slab(0.0, 0.0, 0.38, 0.38);
                s.solid(hole - 0.05, STONE * 0.62);
                s.flat(
                    hole,
                    if self == Self::Pit { CRAG * 0.5 * (1.0 + hole * 6.0).max(0.08) } else { IRON * 0.7 },
                );
                let from_point = (((s.at + 0.375) * 4.0).fract() - 0.5).length() / 4.0;
                s.flat(
                    if self == Self::Pit { 1.0 } else { hole.max(from_point - 0.06) },
                    STONE * (1.35 - from_point * 14.0),
                );
            }
            Self::Web => {
                let from_top = s.at - vec2(0.0, -0.5);
                let (reach, spoke) = (from_top.length(), (from_top.to_angle() * 8.0).sin().abs());
                let ring = (((reach + 0.02 * spoke) * 11.0).fract() - 0.5).abs() / 11.0;
                let thread = 1.0 - step(0.005, ring.min(spoke * reach / 8.0), s.pixel);
                s.wash(Vec3::splat(232.0), (0.1 + 0.6 * thread) * ((0.5 - reach) * 9.0).min(1.0));
            }
        }
    }

    /// One square, premultiplied.
    pub(super) fn sprite(self, level: usize) -> &'static Arc<RgbaImage> {
        static MADE: [[OnceLock<Arc<RgbaImage>>; LEVELS]; Prop::Blockage as usize + 1] =
            [const { [const { OnceLock::new() }; LEVELS] }; _];
        MADE[self as usize][level].get_or_init(|| {
            let side = PAINTED_PX_PER_SQUARE >> level;
            let pixel = (side as f32).recip();
            let paint = |at: IVec2| {
                let mut spot = Spot { at: (at.as_vec2() + 0.5) * pixel - 0.5, pixel, colour: Vec4::ZERO };
                self.draw(&mut spot);
                let alpha = spot.colour.w * 255.0;
                spot.colour.truncate().min(Vec3::splat(alpha)).extend(alpha).as_u8vec4().to_array()
            };
            let texels = match level {
                0 | 1 => crate::lattice(IVec2::ZERO, IVec2::splat(side as i32)).map(paint).collect(),
                _ => halved(self.sprite(level - 1).as_chunks().0, side as usize),
            };
            Arc::new(RgbaImage::from_raw(side, side, texels.into_flattened()).unwrap_or_default())
        })
    }

    /// One square of it, premultiplied, to be drawn at some pixels to a square.
    pub fn picture(self, px_per_square: f64) -> Arc<RgbaImage> {
        let level = ((f64::from(PAINTED_PX_PER_SQUARE) / px_per_square) as u32).max(1).ilog2();
        Arc::clone(self.sprite((level as usize).min(LEVELS - 1)))
    }
}
