//! A contact sheet: each chunk of a pack, with the walls, doors and passages that it was found to have.

use std::path::Path;
use std::sync::Arc;

use farscroll_renderer::{Colour, GpuChoice, Label, Mark, Picture, Place};
use farscroll_world::{Camera, Chunk, Geomorph, Land, Orientation, Pack, Piece, Placement, Rect, Segment};
use glam::{DVec2, UVec2, dvec2, uvec2};
use image::RgbImage;

use crate::overlay::{door_colour, wall_colour};
use crate::still::write_png;
use crate::{Error, Offscreen, Subject};

/// In pixels: the longer side of a tile, the space round it, and the room for its caption.
const TILE: u32 = 300;
const MARGIN: u32 = 12;
const CAPTION: u32 = 42;
/// A sheet of more tiles than this has smaller ones.
const MOST_AT_FULL_SIZE: usize = 400;
/// Clear on both ink and paper.
const TRACED_WALL: Colour = [236, 40, 40, 255];
const TRACED_DOOR: Colour = [30, 110, 255, 255];
const PASSAGES: [Colour; 6] = [
    [0, 200, 90, 255],
    [255, 150, 0, 255],
    [200, 60, 255, 255],
    [0, 200, 230, 255],
    [255, 80, 170, 255],
    [210, 210, 0, 255],
];

fn annotate(picture: &mut Picture, camera: &Camera, shift: DVec2, chunk: &Chunk, tile: &Geomorph) {
    let line = |along: Segment, width: f32, colour: Colour| Mark::Line {
        along: along.map(|point| camera.screen_from_world(point + shift)),
        width,
        colour,
    };
    let plain = |colour: Colour, usual: Colour, traced: Colour| if colour == usual { traced } else { colour };
    let walls = chunk.walls.iter().map(|wall| {
        line(wall.segment(), 2.0, plain(wall_colour(wall.blocks), crate::overlay::WALL, TRACED_WALL))
    });
    let doors = chunk
        .doors
        .iter()
        .map(|door| line(door.segment(), 5.0, plain(door_colour(door), crate::overlay::DOOR, TRACED_DOOR)));
    let exits = tile.ways.iter().map(|way| line(way.span, 9.0, PASSAGES[way.passage % PASSAGES.len()]));
    picture.marks.extend(walls.chain(doors).chain(exits));
    let (screen, top) = (camera.screen.as_dvec2(), f64::from(camera.screen.y - CAPTION));
    let text = format!("{}\n{}", tile.name, chunk.tags.join(", ")).chars().take(200).collect();
    let within = Rect::between(dvec2(MARGIN.into(), top), screen - dvec2(MARGIN.into(), 0.0));
    let colour = if tile.has_tag("untraced") { [255, 150, 135, 255] } else { [255; 4] };
    picture.labels.push(Label { text, place: Place::Within(within), size: 13.0, colour });
}

/// Writes it as a PNG.
pub fn contact_sheet(pack: &Arc<Pack>, output: &Path) -> Result<(), Error> {
    write_png(output, || {
        let tiles = pack.geomorphs()?;
        let side = if tiles.len() > MOST_AT_FULL_SIZE { TILE / 2 } else { TILE };
        let (card, columns) =
            (UVec2::splat(side + 2 * MARGIN) + uvec2(0, CAPTION), (tiles.len() as f64).sqrt().ceil() as u32);
        let land = Arc::new(Land::new([Arc::clone(pack)].into_iter().collect(), false, true));
        let mut screen = Offscreen::new(Subject::Art(Arc::clone(&land)), card, GpuChoice::default())?;
        let rows = (tiles.len() as u32).div_ceil(columns.max(1));
        let mut sheet = RgbImage::from_pixel(
            card.x * columns.max(1),
            card.y * rows.max(1),
            farscroll_renderer::BACKGROUND.into(),
        );
        for (tile, number) in tiles.iter().zip(0..) {
            // The land holds one tile at a time, with its middle at the origin.
            let placement =
                Placement { chunk: tile.chunk, at: -tile.bounds.centre(), orientation: Orientation::Upright };
            land.set_piece(0, Some(&Piece { pack: 0, name: String::new(), placement }));
            let zoom = f64::from(side) / tile.bounds.size().max_element().max(10.0);
            let camera = Camera { centre: DVec2::Y * f64::from(CAPTION) / 2.0 / zoom, zoom, screen: card };
            let chunk = pack.chunk(tile.chunk)?;
            let drawn = screen.picture_with(camera, Default::default(), |picture| {
                annotate(picture, &camera, placement.at, &chunk, tile)
            })?;
            let corner = (uvec2(number % columns, number / columns) * card).as_i64vec2();
            image::imageops::replace(&mut sheet, &drawn, corner.x, corner.y);
        }
        Ok(sheet)
    })
}
