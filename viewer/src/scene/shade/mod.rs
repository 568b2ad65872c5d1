//! Light and fog as one small texture.
//!
//! Sight and each light are cut into runs of dots, four to a texel each way. A light is intersected
//! with sight on those dots, so that none leaks round a wall within a texel. The texels are fixed to
//! the world, so that edges do not shimmer as the view pans.

mod fog;

use std::ops::Range;

use farscroll_renderer::Shade;
use farscroll_world::{Camera, Fan, Lamp, Mask, Rect, Spans, Spill, Vision};
use glam::{DVec2, UVec2, Vec2};
use multiversion::multiversion;
use rayon::prelude::*;

use fog::{Fog, Scaled};

/// Remembered ground is dim and a little blue.
const REMEMBERED: [f32; 3] = [0.27, 0.29, 0.34];
const DARKVISION: f32 = 0.62;
/// The level of dim light, where bright is 1.
const DIM: f32 = 0.6;
/// The GM sees unlit ground this well, and unexplored ground this much less.
const GM_UNLIT: f32 = 0.55;
const GM_UNEXPLORED: f32 = 0.4;
/// Rows of texels that one thread builds at a time.
const BAND: usize = 24;
/// Dots along a texel's side.
const DOTS: i64 = 4;
/// A dot is a pixel on screens up to this large, and more on larger ones.
const MOST_DOTS: f64 = 2560.0 * 1600.0;
const MOST_DOTS_ACROSS: f64 = 8000.0;

/// Each with the explored ground, if that is to be shown.
#[derive(Clone, Copy)]
pub(super) enum Look<'a> {
    Gm(Option<&'a Mask>),
    Player(Option<&'a Mask>),
}

/// The texture's dots, and where they lie.
struct Lattice {
    /// Its top left corner, in squares.
    origin: DVec2,
    dots_per_square: f64,
    size: UVec2,
}

impl Lattice {
    fn all(&self) -> Rect {
        Rect::new(DVec2::ZERO, self.size.as_dvec2() * DOTS as f64)
    }

    fn spans(&self, fan: &Fan) -> Spans {
        Spans::of_fan(fan, (fan.eye() - self.origin) * self.dots_per_square, self.dots_per_square, self.all())
    }

    /// What a spill lights at all, and brightly.
    fn spilt(&self, spill: &Spill) -> [Spans; 2] {
        spill
            .outlines()
            .map(|outline| Spans::of_outline(&outline, self.origin, self.dots_per_square, self.all()))
    }

    fn texels_per_square(&self) -> f64 {
        self.dots_per_square / DOTS as f64
    }
}

/// A lamp, in texels.
struct Glow {
    spans: Spans,
    centre: Vec2,
    colour: [f32; 3],
    /// The bright and the whole light each fall from 1 to 0 along a line: its value at the centre,
    /// and its drop for each texel.
    bright: Vec2,
    whole: Vec2,
}

fn tint(colour: [u8; 3], strength: f32) -> [f32; 3] {
    let strongest = f32::from(colour.into_iter().max().unwrap_or(0));
    colour.map(|channel| strength * (f32::from(channel) + 1.0) / (strongest + 1.0))
}

impl Glow {
    /// Light of one level, from no known centre.
    fn even(spans: Spans, colour: [u8; 3], is_bright: bool) -> Self {
        let bright = if is_bright { Vec2::X } else { Vec2::ZERO };
        Self { spans, centre: Vec2::ZERO, colour: tint(colour, 1.0), bright, whole: Vec2::X }
    }

    fn new(lamp: &Lamp, lattice: &Lattice, spans: Spans) -> Self {
        let (light, scale) = (&lamp.light, lattice.texels_per_square());
        let fade = |end: f64, width: f64| DVec2::new(end / width, 1.0 / (width * scale)).as_vec2();
        let softness = (light.bright * 0.5).max(0.5);
        let strength = 0.7 + 0.3 * light.intensity.clamp(0.0, 1.0) as f32;
        Self {
            spans,
            centre: ((light.at - lattice.origin) * scale).as_vec2(),
            colour: if lamp.is_baked { [1.0; 3] } else { tint(light.colour, strength) },
            bright: if lamp.is_baked { Vec2::X } else { fade(light.bright + softness * 0.75, softness) },
            whole: fade(light.radius(), (light.radius() * 0.2).min(1.5)),
        }
    }
}

/// `ambient` is how bright ground in sight is with no lamp on it.
pub(super) fn build(camera: &Camera, vision: &Vision, ambient: [f32; 3], look: Look) -> Shade {
    let screen = camera.screen.as_dvec2();
    let dot =
        (screen.element_product() / MOST_DOTS).sqrt().max(screen.max_element() / MOST_DOTS_ACROSS).ceil();
    let texel = dot * DOTS as f64;
    let corner = -(camera.centre * camera.zoom - screen / 2.0).rem_euclid(DVec2::splat(texel)) - texel;
    let size = (screen / texel).ceil().as_uvec2() + 3;
    let lattice =
        Lattice { origin: camera.world_from_screen(corner), dots_per_square: camera.zoom / dot, size };

    let union =
        |fans: &mut dyn Iterator<Item = &Fan>| Spans::union(fans.map(|fan| lattice.spans(fan)).collect());
    let spilt: Vec<(&Spill, [Spans; 2])> =
        vision.spills.iter().map(|spill| (spill, lattice.spilt(spill))).collect();
    let afar = spilt.iter().filter(|(spill, _)| spill.afar).map(|(_, [dim, _])| dim.clone());
    let sight = Spans::union(afar.chain([union(&mut vision.eyes.iter().map(|eye| &*eye.sight))]).collect());
    let darkvision = union(&mut vision.eyes.iter().filter_map(|eye| eye.darkvision.as_deref()));
    let glow = |lamp: &Lamp| {
        let reach = lattice.spans(&lamp.reach);
        let spans = if matches!(look, Look::Gm(_)) { reach } else { reach.intersection(&sight) };
        (!spans.is_empty()).then(|| Glow::new(lamp, &lattice, spans))
    };
    let mut glows: Vec<Glow> = vision.lamps.par_iter().filter_map(glow).collect();
    for (spill, levels) in &spilt {
        glows.extend(
            [0, 1].map(|level| Glow::even(levels[level].intersection(&sight), spill.colour, level == 1)),
        );
    }
    let (Look::Gm(explored) | Look::Player(explored)) = look;
    let fog = explored.map(|explored| Fog::new(explored, &lattice));

    let width = size.x as usize;
    let mut texels = vec![[0; 4]; width * size.y as usize];
    texels.par_chunks_mut(width * BAND).enumerate().for_each(|(band, texels)| {
        let (mut row, mut scaled) = (Row::new(width), Scaled::new(width));
        for (y, texels) in (band * BAND..).zip(texels.chunks_exact_mut(width)) {
            if let Some(fog) = &fog {
                fog.fill(y, &mut scaled, &mut row.explored);
            }
            row.light.iter_mut().for_each(|channel| channel.fill(0.0));
            for glow in &glows {
                let touched = cover(&glow.spans, y as i64, &mut row.lamp);
                if !touched.is_empty() {
                    shine(glow, y as f32, touched, &mut row);
                }
            }
            if matches!(look, Look::Gm(_)) {
                finish_for_gm(&row, ambient, fog.is_some(), texels);
            } else {
                cover(&sight, y as i64, &mut row.sight);
                cover(&darkvision, y as i64, &mut row.darkvision);
                finish_for_player(&mut row, ambient, texels);
            }
        }
    });
    Shade { size, texels, on_screen: Rect::new(corner, size.as_dvec2() * texel), remembered: REMEMBERED }
}

/// One row of texels in the making. Each count is of a texel's dots, and is cleared once it is used.
struct Row {
    sight: Vec<u8>,
    darkvision: Vec<u8>,
    lamp: Vec<u8>,
    light: [Vec<f32>; 3],
    explored: Vec<f32>,
}

const PER_DOT: f32 = 1.0 / (DOTS * DOTS) as f32;

impl Row {
    fn new(width: usize) -> Self {
        let ([sight, darkvision, lamp], light) =
            ([(); 3].map(|()| vec![0; width]), [(); 3].map(|()| vec![0.0; width]));
        Self { sight, darkvision, lamp, light, explored: vec![0.0; width] }
    }
}

/// Counts a shape's dots in each texel of a row, and returns the texels that it touches.
fn cover(spans: &Spans, y: i64, counts: &mut [u8]) -> Range<usize> {
    let (mut least, mut most) = (counts.len(), 0);
    for &[from, to] in (y * DOTS..(y + 1) * DOTS).flat_map(|row| spans.row(row)) {
        let (first, last) = ((from / DOTS) as usize, ((to - 1) / DOTS) as usize);
        counts[first..=last].iter_mut().for_each(|count| *count += DOTS as u8);
        counts[first] -= (from % DOTS) as u8;
        counts[last] -= (DOTS - 1 - (to - 1) % DOTS) as u8;
        (least, most) = (least.min(first), most.max(last + 1));
    }
    least.min(most)..most
}

// These compile to one instruction, where `f32::min` and its kin must also handle NaN.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn saturate(value: f32) -> f32 {
    least(most(value, 0.0), 1.0)
}

/// Levels from 0 to 1 as bytes. Adding 2^23 leaves each, rounded, in the low bits; a cast would not
/// be vectorised.
#[inline(always)]
fn pack(levels: [f32; 4]) -> [u8; 4] {
    let byte = |channel: usize| ((levels[channel] * 255.0 + 8_388_608.0).to_bits() & 255) << (8 * channel);
    (byte(0) | byte(1) | byte(2) | byte(3)).to_le_bytes()
}

#[multiversion(targets("x86_64+avx2"))]
fn shine(glow: &Glow, y: f32, touched: Range<usize>, row: &mut Row) {
    let (left, down) = (touched.start as f32 + 0.5 - glow.centre.x, y + 0.5 - glow.centre.y);
    let [red, green, blue] = row.light.each_mut().map(|channel| &mut channel[touched.clone()]);
    let (counts, &Glow { colour, bright, whole, .. }) = (&mut row.lamp[touched], glow);
    for (x, (((count, red), green), blue)) in counts.iter_mut().zip(red).zip(green).zip(blue).enumerate() {
        let across = left + x as i32 as f32;
        let distance = (across * across + down * down).sqrt();
        let level = saturate(whole.x - whole.y * distance)
            * (DIM + (1.0 - DIM) * saturate(bright.x - bright.y * distance));
        let level = level * f32::from(std::mem::take(count)) * PER_DOT;
        // Each light adds a share of what is still lacking, so that many do not flatten into white.
        *red += colour[0] * level * (1.0 - *red);
        *green += colour[1] * level * (1.0 - *green);
        *blue += colour[2] * level * (1.0 - *blue);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn finish_for_player(row: &mut Row, ambient: [f32; 3], texels: &mut [[u8; 4]]) {
    let width = texels.len();
    let (sight, darkvision, explored) =
        (&row.sight[..width], &row.darkvision[..width], &row.explored[..width]);
    let [red, green, blue] = row.light.each_ref().map(|channel| &channel[..width]);
    for x in 0..width {
        let (seen, in_the_dark) =
            (f32::from(sight[x]) * PER_DOT, f32::from(darkvision[x]) * (PER_DOT * DARKVISION));
        let level = |channel: usize, light: f32| {
            let lit =
                least(most(ambient[channel] * seen + (1.0 - ambient[channel]) * light, in_the_dark), seen);
            let remembered = REMEMBERED[channel] * explored[x];
            least(most(lit + remembered * (1.0 - seen), remembered), 1.0)
        };
        texels[x] = pack([level(0, red[x]), level(1, green[x]), level(2, blue[x]), seen]);
    }
    row.sight.fill(0);
    row.darkvision.fill(0);
}

#[multiversion(targets("x86_64+avx2"))]
fn finish_for_gm(row: &Row, ambient: [f32; 3], shows_fog: bool, texels: &mut [[u8; 4]]) {
    let (width, base) = (texels.len(), ambient.map(|level| level.max(GM_UNLIT)));
    let (explored, unexplored) = (&row.explored[..width], if shows_fog { GM_UNEXPLORED } else { 1.0 });
    let [red, green, blue] = row.light.each_ref().map(|channel| &channel[..width]);
    for x in 0..width {
        let fog = unexplored + (1.0 - unexplored) * explored[x];
        let level =
            |channel: usize, light: f32| least(base[channel] + (1.0 - base[channel]) * light, 1.0) * fog;
        texels[x] = pack([level(0, red[x]), level(1, green[x]), level(2, blue[x]), 1.0]);
    }
}
