//! Divides the screen by how much work its shade needs. Most of it is black, or evenly lit, or evenly
//! remembered, and a software adapter then saves one texture read for each pixel, or both.

use farscroll_world::Rect;
use glam::{UVec2, uvec2};
use rayon::prelude::*;

use crate::Shade;
use crate::mesh::Shading;

/// In pixels.
const BLOCK: u32 = 32;
/// Neighbouring texels that differ by no more than this, of 255, show no step on any art.
const GENTLEST_STEP: u8 = 6;

/// How a block is drawn, and for an even one its colour.
type Kind = (Shading, [u8; 4]);

/// Rectangles of whole pixels that cover all of the screen that is not black.
pub(crate) fn zones(shade: &Shade, screen: UVec2) -> Vec<(Rect, Shading)> {
    let blocks = screen.map(|side| side.div_ceil(BLOCK));
    let band = |y: u32| {
        let block = |x: u32| {
            let [min, max] = [0, 1].map(|far| ((uvec2(x, y) + far) * BLOCK).min(screen).as_dvec2());
            (Rect { min, max }, kind(shade, Rect { min, max }))
        };
        let mut runs: Vec<(Rect, Kind)> = (0..blocks.x).map(block).collect();
        runs.dedup_by(|next, run| {
            run.0 = if next.1 == run.1 { run.0.union(next.0) } else { run.0 };
            next.1 == run.1
        });
        runs
    };
    let (mut zones, mut open): (Vec<(Rect, Kind)>, Vec<usize>) = Default::default();
    for runs in (0..blocks.y).into_par_iter().map(band).collect::<Vec<_>>() {
        // A run that carries on from one just above joins it.
        let place = |(run, kind): (Rect, Kind)| {
            let is_above =
                |zone: &(Rect, Kind)| (zone.0.min.x, zone.0.max.x, zone.1) == (run.min.x, run.max.x, kind);
            let index = open.iter().copied().find(|&index| is_above(&zones[index])).unwrap_or_else(|| {
                zones.push((run, kind));
                zones.len() - 1
            });
            zones[index].0.max.y = run.max.y;
            index
        };
        open = runs.into_iter().map(place).collect();
    }
    let shading = |(area, kind): (Rect, Kind)| match kind {
        (Shading::Even, [0, 0, 0, _]) => None,
        (Shading::Even, [255, 255, 255, 255]) => Some((area, Shading::None)),
        (shading, _) => Some((area, shading)),
    };
    zones.into_iter().filter_map(shading).collect()
}

/// From all the texels that filtering reads for an area.
fn kind(shade: &Shade, area: Rect) -> Kind {
    let texels_per_pixel = shade.size.as_dvec2() / shade.on_screen.size();
    let [first, last] =
        [area.min, area.max].map(|point| ((point - shade.on_screen.min) * texels_per_pixel - 0.5).as_uvec2());
    let last = (last + 1).min(shade.size - 1);
    let row =
        |y: u32| &shade.texels[(y * shade.size.x + first.x) as usize..=(y * shade.size.x + last.x) as usize];
    let (mut all, mut any) = (u32::MAX, 0);
    for y in first.y..=last.y {
        (all, any) = row(y)
            .iter()
            .map(|&texel| u32::from_le_bytes(texel))
            .fold((all, any), |(all, any), texel| (all & texel, any | texel));
    }
    let steepest = |a: &[[u8; 4]], b: &[[u8; 4]]| {
        a.as_flattened().iter().zip(b.as_flattened()).fold(0, |most, (a, b)| a.abs_diff(*b).max(most))
    };
    let is_gentle =
        |y: u32| steepest(row(y), &row(y)[1..]).max(steepest(row(y), row(y + 1))) <= GENTLEST_STEP;
    match all == any {
        true => (Shading::Even, all.to_le_bytes()),
        false if (first.y..last.y).all(is_gentle) => (Shading::Gentle, [0; 4]),
        false => (Shading::Edged, [0; 4]),
    }
}
