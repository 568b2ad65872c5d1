//! Divides the screen by how much work its shade needs. Most of it is black, or evenly lit, or evenly
//! remembered, and a software adapter then saves one texture read for each pixel, or both.

use farscroll_world::Rect;
use glam::{DVec2, UVec2, uvec2};

use crate::Shade;
use crate::mesh::Shading;

/// In pixels.
const BLOCK: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Even([u8; 4]),
    Smooth,
    Edged,
}

/// Rectangles of whole pixels that cover all of the screen that is not black.
pub(crate) fn zones(shade: &Shade, screen: UVec2) -> Vec<(Rect, Shading)> {
    let (mut zones, mut open): (Vec<(Rect, Kind)>, Vec<usize>) = Default::default();
    let blocks = screen.map(|side| side.div_ceil(BLOCK));
    for y in 0..blocks.y {
        let block = |x: u32| {
            let [min, max] = [0, 1].map(|far| ((uvec2(x, y) + far) * BLOCK).min(screen).as_dvec2());
            (Rect { min, max }, kind(shade, Rect { min, max }))
        };
        let mut runs: Vec<(Rect, Kind)> = (0..blocks.x).map(block).collect();
        runs.dedup_by(|next, run| {
            run.0 = if next.1 == run.1 { run.0.union(next.0) } else { run.0 };
            next.1 == run.1
        });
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
    let shading = |(area, kind)| match kind {
        Kind::Even([0, 0, 0, _]) => None,
        Kind::Even([255, 255, 255, 255]) => Some((area, Shading::None)),
        Kind::Even(_) => Some((area, Shading::Even)),
        Kind::Smooth => Some((area, Shading::Smooth)),
        Kind::Edged => Some((area, Shading::Edged)),
    };
    zones.into_iter().filter_map(shading).collect()
}

/// From all the texels that filtering reads for an area.
fn kind(shade: &Shade, area: Rect) -> Kind {
    let texel = |point: DVec2| {
        ((point - shade.on_screen.min) / shade.on_screen.size() * shade.size.as_dvec2() - 0.5).as_uvec2()
    };
    let (first, last) = (texel(area.min), (texel(area.max) + 1).min(shade.size - 1));
    let (mut all, mut any) = (u32::MAX, 0);
    for y in first.y..=last.y {
        for &texel in
            &shade.texels[(y * shade.size.x + first.x) as usize..=(y * shade.size.x + last.x) as usize]
        {
            (all, any) = (all & u32::from_le_bytes(texel), any | u32::from_le_bytes(texel));
        }
    }
    match (all.to_le_bytes(), any.to_le_bytes()) {
        ([.., 0..=254], [.., 1..=255]) => Kind::Edged,
        (all, any) if all == any => Kind::Even(all),
        _ => Kind::Smooth,
    }
}
