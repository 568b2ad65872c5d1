//! Light and fog as one small texture.
//!
//! Sight and each light are cut into runs of dots, four to a texel each way. A light is intersected
//! with sight on those dots, so that none leaks round a wall within a texel. The texels are fixed to
//! the world, so that edges do not shimmer as the view pans.

use std::ops::Range;

use farscroll_renderer::Shade;
use farscroll_world::{Camera, DOTS_PER_SQUARE, Fan, Lamp, Mask, Rect, Spans, Vision};
use glam::{DVec2, UVec2, Vec2, i64vec2};
use multiversion::multiversion;

/// Remembered ground is dim and a little blue.
const REMEMBERED: [f32; 3] = [0.27, 0.29, 0.34];
const DARKVISION: f32 = 0.62;
/// The level of dim light, where bright is 1.
const DIM: f32 = 0.6;
/// The GM sees unlit ground this well, and unexplored ground this much less.
const GM_UNLIT: f32 = 0.55;
const GM_UNEXPLORED: f32 = 0.4;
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
    fn spans(&self, fan: &Fan) -> Spans {
        let all = Rect::new(DVec2::ZERO, self.size.as_dvec2() * DOTS as f64);
        Spans::of_fan(fan, (fan.eye() - self.origin) * self.dots_per_square, self.dots_per_square, all)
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

impl Glow {
    fn new(lamp: &Lamp, lattice: &Lattice, spans: Spans) -> Self {
        let (light, scale) = (&lamp.light, lattice.texels_per_square());
        let fade = |end: f64, width: f64| DVec2::new(end / width, 1.0 / (width * scale)).as_vec2();
        let softness = (light.bright * 0.5).max(0.5);
        let strongest = f32::from(light.colour.into_iter().max().unwrap_or(0));
        let strength = 0.7 + 0.3 * light.intensity.clamp(0.0, 1.0) as f32;
        let tint = light.colour.map(|channel| strength * (f32::from(channel) + 1.0) / (strongest + 1.0));
        Self {
            spans,
            centre: ((light.at - lattice.origin) * scale).as_vec2(),
            colour: if lamp.is_baked { [1.0; 3] } else { tint },
            bright: if lamp.is_baked { Vec2::X } else { fade(light.bright + softness * 0.75, softness) },
            whole: fade(light.radius(), (light.radius() * 0.15).min(if lamp.is_baked { 0.3 } else { 1.0 })),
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
    let sight = union(&mut vision.eyes.iter().map(|eye| &*eye.sight));
    let darkvision = union(&mut vision.eyes.iter().filter_map(|eye| eye.darkvision.as_deref()));
    let glow = |lamp: &Lamp| {
        let reach = lattice.spans(&lamp.reach);
        let spans = if matches!(look, Look::Gm(_)) { reach } else { reach.intersection(&sight) };
        (!spans.is_empty()).then(|| Glow::new(lamp, &lattice, spans))
    };
    let glows: Vec<Glow> = vision.lamps.iter().filter_map(glow).collect();
    let (Look::Gm(explored) | Look::Player(explored)) = look;
    let mut fog = explored.map(|explored| Fog::new(explored, &lattice));

    let width = size.x as usize;
    let mut row = Row::new(width);
    let mut texels = vec![[0; 4]; width * size.y as usize];
    for (y, texels) in (0..).zip(texels.chunks_exact_mut(width)) {
        if let Some(fog) = &mut fog {
            fog.fill(y as usize, &mut row.explored);
        }
        row.light.iter_mut().for_each(|channel| channel.fill(0.0));
        for glow in &glows {
            let touched = cover(&glow.spans, y, &mut row.lamp);
            shine(glow, y as f32, touched, &mut row);
        }
        if matches!(look, Look::Gm(_)) {
            finish_for_gm(&row, ambient, fog.is_some(), texels);
        } else {
            cover(&sight, y, &mut row.sight);
            cover(&darkvision, y, &mut row.darkvision);
            finish_for_player(&mut row, ambient, texels);
        }
    }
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

/// Explored ground, smoothed and scaled to the texels. It is sampled in cells of at least a texel.
struct Fog {
    cells: Vec<u8>,
    columns: usize,
    /// How much each neighbour counts when a cell is blurred.
    blur: f32,
    /// For each column and each row of texels: the cell before it, and how far it is to the next.
    places: [Vec<(usize, f32)>; 2],
    /// The two rows of cells that were last scaled, and the number of the first.
    scaled: [Vec<f32>; 2],
    scaled_from: Option<usize>,
}

impl Fog {
    fn new(explored: &Mask, lattice: &Lattice) -> Self {
        let dots_per_texel = DOTS_PER_SQUARE / lattice.texels_per_square();
        let stride = (dots_per_texel.ceil() as u64).next_power_of_two() as i64;
        let start = lattice.origin * DOTS_PER_SQUARE / stride as f64;
        let (first, step) = (start.floor() - 2.0, dots_per_texel / stride as f64);
        let places = [0, 1].map(|axis| {
            let place = |texel: u32| start[axis] - first[axis] + (f64::from(texel) + 0.5) * step - 0.5;
            (0..lattice.size[axis])
                .map(place)
                .map(|place| (place as usize, place.fract() as f32))
                .collect::<Vec<_>>()
        });
        let [columns, rows] = places.each_ref().map(|places| places.last().map_or(0, |last| last.0) + 3);
        let mut cells = vec![0; columns * rows];
        for (y, row) in (0..).zip(cells.chunks_exact_mut(columns)) {
            explored.sample_row((first.as_i64vec2() + i64vec2(0, y)) * stride + stride / 2, stride, row);
        }
        let blur = ((step.recip() - 1.0) / 6.0).clamp(0.0, 0.3) as f32 * f32::from(stride == 1);
        let scaled = [(); 2].map(|()| vec![0.0; places[0].len()]);
        Self { cells, columns, blur, places, scaled, scaled_from: None }
    }

    /// Blurs a row of cells and scales it, into the second of `scaled`.
    fn scale(&mut self, row: usize) {
        let (side, middle) = (self.blur, 1.0 - 2.0 * self.blur);
        let [above, here, below] =
            [row - 1, row, row + 1].map(|row| &self.cells[row * self.columns..][..self.columns]);
        let column = |((&above, &here), &below): ((&u8, &u8), &u8)| {
            side * f32::from(above + below) + middle * f32::from(here)
        };
        let upright: Vec<f32> = above.iter().zip(here).zip(below).map(column).collect();
        let blurred: Vec<f32> =
            upright.windows(3).map(|three| side * (three[0] + three[2]) + middle * three[1]).collect();
        self.scaled.swap(0, 1);
        for (texel, &(cell, share)) in self.scaled[1].iter_mut().zip(&self.places[0]) {
            *texel = blurred[cell - 1] + (blurred[cell] - blurred[cell - 1]) * share;
        }
    }

    /// Rows must be asked for in order.
    fn fill(&mut self, y: usize, explored: &mut [f32]) {
        let (row, share) = self.places[1][y];
        let stale = self.scaled_from.replace(row).map_or(2, |before| (row - before).min(2));
        (row + 2 - stale..row + 2).for_each(|row| self.scale(row));
        for ((texel, above), below) in explored.iter_mut().zip(&self.scaled[0]).zip(&self.scaled[1]) {
            // The ramp lies within the explored ground, so that no art shows from beyond a wall.
            *texel = saturate((above + (below - above) * share - 0.45) * 2.0);
        }
    }
}
