//! The grid, walls and chunk outlines, as marks over the art.

use std::sync::Arc;

use farscroll_renderer::{Colour, Label, Mark, Picture, Place};
use farscroll_world::{
    Blocks, Camera, Chunk, Door, DoorKind, DoorState, Land, Placement, Prop, Rect, Segment, Stops, Stream,
    Wall,
};
use glam::DVec2;

use crate::stage::Shot;

pub(crate) const WALL: Colour = [255, 226, 130, 255];
pub(crate) const DOOR: Colour = [255, 112, 84, 255];
pub(crate) const OPEN_DOOR: Colour = [120, 232, 130, 255];
pub(crate) const WINDOW: Colour = [110, 205, 255, 255];
const LOCKED_DOOR: Colour = [255, 64, 96, 255];
const SECRET_DOOR: Colour = [200, 130, 255, 255];
const TERRAIN: Colour = [150, 214, 110, 255];
const CURTAIN: Colour = [236, 160, 210, 255];
pub(crate) const OUTLINE: Colour = [214, 140, 255, 255];
pub(crate) const EXIT: Colour = [70, 224, 190, 255];
pub(crate) const CASING: Colour = [0, 0, 0, 150];
const TEXT: Colour = [255, 255, 255, 255];

/// Sizes on screen, in logical pixels, below which a thing is left out as clutter.
const SMALLEST_SQUARE: f64 = 6.0;
const SMALLEST_DETAILED_CHUNK: f64 = 48.0;
const SMALLEST_LABELLED_CHUNK: f64 = 90.0;
const SHORTEST_STROKE: f64 = 3.0;
/// The most chunks on the screen, and the most marks in one overlay.
const MOST_CHUNKS: usize = 2_500;
const MOST_MARKS: usize = 25_000;
const MOST_LABEL_LETTERS: usize = 160;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overlays {
    pub grid: bool,
    /// With doors, windows and lights.
    pub walls: bool,
    /// Outlines, exits, names and tags.
    pub chunks: bool,
    /// In a game, those of all the tracked tokens.
    pub paths: bool,
}

impl Overlays {
    pub(crate) fn need_chunks(self) -> bool {
        self.walls || self.chunks
    }
}

pub(crate) fn wall_colour(blocks: Blocks) -> Colour {
    match blocks.sight {
        Stops::Never => WINDOW,
        Stops::Second => TERRAIN,
        Stops::Always if blocks.movement => WALL,
        Stops::Always => CURTAIN,
    }
}

pub(crate) fn door_colour(door: &Door) -> Colour {
    match (door.kind, door.state) {
        (DoorKind::Window, _) => WINDOW,
        (_, DoorState::Open) => OPEN_DOOR,
        (DoorKind::Secret, _) => SECRET_DOOR,
        (_, DoorState::Locked) => LOCKED_DOOR,
        (_, DoorState::Closed) => DOOR,
    }
}

/// A loaded chunk where it is placed.
struct Placed<'a> {
    shot: &'a Shot,
    chunk: &'a Chunk,
    placement: &'a Placement,
    on_screen: Rect,
}

/// Returns whether all that was asked for is drawn. What is too small or too much to make out is
/// left out whole, which also bounds a frame's cost.
pub(crate) fn draw(
    shot: &Shot,
    map: &Land,
    stream: &Stream,
    visible: &[farscroll_world::Placed],
    has_doors_and_lights: bool,
    picture: &mut Picture,
) -> bool {
    let has_grid = !shot.overlays.grid
        || grid(shot, map.edge().unwrap_or(shot.camera.world_rect()), &mut picture.ground);
    if !shot.overlays.need_chunks() {
        return has_grid;
    }
    if visible.len() > MOST_CHUNKS {
        return false;
    }
    let loaded = visible.iter().filter_map(|&farscroll_world::Placed { ref placement, bounds, .. }| {
        Some(Placed {
            shot,
            chunk: stream.chunk(placement.chunk)?,
            placement,
            on_screen: shot.camera.rect_on_screen(bounds),
        })
    });
    let placed: Vec<Placed> = loaded.collect();
    let mut is_whole = has_grid;
    let mut gather = |marks: &mut dyn Iterator<Item = Mark>| {
        let marks: Vec<Mark> =
            marks.filter(|mark| mark.touches(shot.camera.screen_rect())).take(MOST_MARKS + 1).collect();
        is_whole &= marks.len() <= MOST_MARKS;
        if marks.len() <= MOST_MARKS { marks } else { Vec::new() }
    };
    if shot.overlays.chunks {
        picture.marks.extend(gather(
            &mut placed.iter().flat_map(Placed::outline).chain(placed.iter().flat_map(Placed::exits)),
        ));
        picture.labels.extend(placed.iter().filter_map(Placed::label));
    }
    if shot.overlays.walls {
        let furnished = || placed.iter().filter(|_| has_doors_and_lights);
        let (walls, doors) = (placed.iter().flat_map(Placed::walls), furnished().flat_map(Placed::doors));
        let marks = gather(&mut walls.chain(doors).chain(furnished().flat_map(Placed::lights)));
        // A dark casing keeps the marks clear on pale art.
        picture.marks.extend(marks.iter().map(|mark| cased(mark.clone(), 2.0 * shot.display_scale)));
        picture.marks.extend(marks);
    }
    is_whole
}

/// A picture of one square, stretched from end to end of a line through its middle.
pub(crate) fn laid_along(camera: &Camera, line: Segment, image: Arc<image::RgbaImage>) -> Mark {
    let (Segment { from, to }, side) = (line, (line.to - line.from).normalize_or_zero().perp() / 2.0);
    Mark::Picture {
        image,
        corners: [from - side, to - side, to + side, from + side].map(|at| camera.screen_from_world(at)),
    }
}

/// Fallen rock across each of a labyrinth's exits that leads nowhere.
pub(crate) fn blockages(
    camera: &Camera,
    land: &Land,
    visible: &[farscroll_world::Placed],
    picture: &mut Picture,
) {
    let visible = visible.iter().take_while(|_| visible.len() <= MOST_CHUNKS);
    // Streaming has already reported a block that cannot be read.
    for blocked in visible.flat_map(|tile| land.blockages(tile)).flatten() {
        let (count, image) = ((blocked.length() / 1.3).round().max(1.0), Prop::Blockage.picture(camera.zoom));
        let parts = (0..count as u32)
            .map(|part| [part, part + 1].map(|end| blocked.from.lerp(blocked.to, f64::from(end) / count)));
        picture
            .ground
            .extend(parts.map(|[from, to]| laid_along(camera, Segment { from, to }, Arc::clone(&image))));
    }
}

fn cased(mut mark: Mark, extra_width: f32) -> Mark {
    if let Mark::Line { width, colour, .. } | Mark::Ring { width, colour, .. } = &mut mark {
        (*width, *colour) = (*width + extra_width, CASING);
    }
    mark
}

/// Lines of whole pixels, each a dark one beside a pale one, so that they show on any art. Returns
/// whether the squares are large enough for that.
fn grid(shot: &Shot, bounds: Rect, marks: &mut Vec<Mark>) -> bool {
    let camera = &shot.camera;
    let fade = (camera.zoom / f64::from(shot.display_scale) / SMALLEST_SQUARE - 1.0).min(2.0) / 2.0;
    let Some(shown) = bounds.overlap(camera.world_rect()).filter(|_| fade > 0.0) else { return fade > 0.0 };
    let (on_screen, width) = (camera.rect_on_screen(shown), f64::from(shot.display_scale.round().max(1.0)));
    for (offset, [r, g, b, a]) in [(-width, [0, 0, 0, 110]), (0.0, [255, 255, 255, 70])] {
        for axis in 0..2 {
            for line in shown.min[axis].ceil() as i64..=shown.max[axis].floor() as i64 {
                let mut area = on_screen;
                area.min[axis] = camera.screen_from_world(DVec2::splat(line as f64))[axis].round() + offset;
                area.max[axis] = area.min[axis] + width;
                marks.push(Mark::Bar { area, colour: [r, g, b, (f64::from(a) * fade) as u8] });
            }
        }
    }
    true
}

impl Placed<'_> {
    fn screen_from_chunk(&self, point: DVec2) -> DVec2 {
        self.shot.camera.screen_from_world(self.placement.world_from_chunk().transform_point2(point))
    }

    fn is_larger_than(&self, logical_pixels: f64) -> bool {
        self.on_screen.size().max_element() >= logical_pixels * f64::from(self.shot.display_scale)
    }

    /// Lines thin as the view draws back, so that they do not bury the art.
    fn width(&self, logical_pixels: f32) -> f32 {
        let scale = self.shot.display_scale;
        logical_pixels * (self.shot.camera.zoom as f32 / 24.0).clamp(0.4 * scale, scale)
    }

    fn line(&self, segment: Segment, width: f32, colour: Colour) -> Mark {
        Mark::Line {
            along: segment.map(|point| self.screen_from_chunk(point)),
            width: self.width(width),
            colour,
        }
    }

    fn outline(&self) -> impl Iterator<Item = Mark> {
        self.chunk.outline.edges().map(|edge| self.line(edge, 2.0, OUTLINE))
    }

    /// A tick across the middle of each.
    fn exits(&self) -> impl Iterator<Item = Mark> {
        let exits = self.chunk.exits.iter().filter(|_| self.is_larger_than(SMALLEST_LABELLED_CHUNK));
        exits.map(|exit| {
            let middle = exit.from.midpoint(exit.to);
            let reach = f64::from(self.width(7.0)) / self.shot.camera.zoom;
            let across = (exit.to - exit.from).perp().normalize_or_zero() * reach;
            self.line(Segment { from: middle - across, to: middle + across }, 3.0, EXIT)
        })
    }

    fn label(&self) -> Option<Label> {
        let scale = self.shot.display_scale;
        // The label slides along its chunk to stay on the screen. The corner of an uneven one is another's.
        let (heart, width) = self.chunk.outline.heart();
        let room = DVec2::new(width.max(2.0) * self.shot.camera.zoom / 2.0, 26.0 * f64::from(scale));
        let on_heart = Rect::new(self.screen_from_chunk(heart) - room, room * 2.0);
        let within = if self.chunk.outline.is_rect() { self.on_screen } else { on_heart }
            .overlap(self.shot.camera.screen_rect())?
            .grown(-5.0 * f64::from(scale));
        let has_room = self.is_larger_than(SMALLEST_LABELLED_CHUNK)
            && within.size().min_element() >= 24.0 * f64::from(scale);
        has_room.then(|| {
            let text = format!("{}\n{}", self.chunk.name, self.chunk.tags.join(", "));
            Label {
                text: text.trim().chars().take(MOST_LABEL_LETTERS).collect(),
                place: Place::Within(within),
                size: (14.0 * scale).round(),
                colour: TEXT,
            }
        })
    }

    /// A cave's chain of tiny walls is drawn in strokes of a few pixels, however far off it is.
    fn walls(&self) -> impl Iterator<Item = Mark> {
        let shortest = SHORTEST_STROKE / self.shot.camera.zoom;
        let mut strokes: Vec<Wall> = self.chunk.walls.clone();
        strokes.dedup_by(|next, stroke| {
            let is_short = stroke.segment().length().max(next.segment().length()) < shortest;
            let joins = stroke.to == next.from && stroke.blocks == next.blocks && is_short;
            if joins {
                stroke.to = next.to;
            }
            joins
        });
        strokes.into_iter().map(|stroke| self.line(stroke.segment(), 2.5, wall_colour(stroke.blocks)))
    }

    fn doors(&self) -> impl Iterator<Item = Mark> {
        self.chunk.doors.iter().map(|door| self.line(door.segment(), 5.0, door_colour(door)))
    }

    fn lights(&self) -> impl Iterator<Item = Mark> {
        let lights = self.chunk.lights.iter().filter(|_| self.is_larger_than(SMALLEST_DETAILED_CHUNK));
        lights.map(|light| {
            let [r, g, b] = light.colour;
            Mark::Ring {
                centre: self.screen_from_chunk(light.at),
                radius: self.width(8.0),
                width: self.width(2.5),
                colour: [r, g, b, 255],
            }
        })
    }
}
