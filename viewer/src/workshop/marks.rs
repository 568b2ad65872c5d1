//! The proposed cuts, as marks over the art.

use farscroll_renderer::{Colour, Label, Mark, Picture, Place};
use farscroll_world::{Camera, Chunk, Outline, Rect, Segment};
use glam::DVec2;

use crate::overlay::{CASING, OUTLINE};

const CHOSEN: Colour = [255, 208, 84, 110];
const TINTS: [[u8; 3]; 6] =
    [[255, 90, 90], [70, 150, 255], [80, 225, 120], [255, 150, 40], [210, 110, 255], [50, 225, 225]];
const MOST_SHOWN: usize = 3_000;
/// In logical pixels: the room that a letter of a name needs, and its line.
const LETTER: DVec2 = DVec2::new(6.0, 18.0);

/// A chunk that has yet to be made, in the map's coordinates.
pub(super) struct Proposed {
    pub(super) name: String,
    pub(super) tags: Vec<String>,
    pub(super) outline: Outline,
    pub(super) bounds: Rect,
    /// The middle of its widest part, and how wide that is.
    pub(super) heart: DVec2,
    width: f64,
    triangles: Vec<DVec2>,
    /// Unlike that of its neighbours, where it can be.
    tint: usize,
}

pub(super) fn propose(chunks: Vec<(Chunk, DVec2)>) -> Vec<Proposed> {
    let mut all: Vec<Proposed> = Vec::with_capacity(chunks.len());
    for (chunk, at) in chunks {
        let outline = Outline(
            chunk.outline.0.iter().map(|ring| ring.iter().map(|point| point + at).collect()).collect(),
        );
        let bounds = outline.bounds();
        let (heart, width) = outline.heart();
        let is_free = |tint: &usize| {
            chunk.neighbours.iter().filter_map(|id| all.get(id.0 as usize)).all(|other| other.tint != *tint)
        };
        let tint = (0..TINTS.len()).map(|step| (all.len() + step) % TINTS.len()).find(is_free).unwrap_or(0);
        let triangles = outline.triangles().unwrap_or_default();
        all.push(Proposed {
            name: chunk.name,
            tags: chunk.tags,
            outline,
            bounds,
            heart,
            width,
            triangles,
            tint,
        });
    }
    all
}

/// Returns whether there were few enough in view to draw.
pub(super) fn draw(
    chunks: &[Proposed],
    chosen: &[usize],
    camera: &Camera,
    scale: f32,
    picture: &mut Picture,
) -> bool {
    let shown: Vec<_> =
        chunks.iter().enumerate().filter(|(_, chunk)| chunk.bounds.touches(camera.world_rect())).collect();
    if shown.len() > MOST_SHOWN {
        return false;
    }
    let (at, mut marks) = (|point: DVec2| camera.screen_from_world(point), Vec::new());
    for &(number, chunk) in &shown {
        let ([r, g, b], is_chosen) = (TINTS[chunk.tint], chosen.contains(&number));
        let colour = if is_chosen { CHOSEN } else { [r, g, b, 36] };
        marks.extend(
            chunk
                .triangles
                .chunks(3)
                .map(|corners| Mark::Fill { corners: corners.iter().copied().map(at).collect(), colour }),
        );
        let room = DVec2::new(chunk.width, chunk.bounds.size().y) * camera.zoom / f64::from(scale);
        if is_chosen || room.cmpge(LETTER * DVec2::new(chunk.name.chars().count() as f64, 1.0)).all() {
            let place = Place::Below(at(chunk.heart) - DVec2::Y * f64::from(9.0 * scale));
            picture.labels.push(Label {
                text: chunk.name.clone(),
                place,
                size: (12.0 * scale).round(),
                colour: [255; 4],
            });
        }
    }
    for (width, colour) in [(3.5, CASING), (1.5, OUTLINE)] {
        let edges = shown
            .iter()
            .flat_map(|(_, chunk)| chunk.outline.edges())
            .filter(|edge| edge.bounds().touches(camera.world_rect()));
        marks.extend(edges.map(|edge| Mark::Line { along: edge.map(at), width: width * scale, colour }));
    }
    picture.marks.splice(..0, marks);
    true
}

pub(super) fn line(along: Segment, camera: &Camera, scale: f32, picture: &mut Picture) {
    let along = along.map(|end| camera.screen_from_world(end));
    picture.marks.extend([(5.0, CASING), (3.0, [255, 208, 84, 255])].map(|(width, colour)| Mark::Line {
        along,
        width: width * scale,
        colour,
    }));
}
