//! What the editor draws over a group or a mask, and what a GM sees of a group in play.

use farscroll_renderer::{Colour, Label, Mark, Picture, Place};
use farscroll_table::Audience;
use farscroll_world::{Area, Built, DoorKind, Fixture, Placeable, Rect, Segment, Stencil};
use glam::{DVec2, IVec2};

use super::fixtures::{self, Detail, LEAST_ZOOM, MOST_STROKES};
use super::{CHOSEN, CLEAR, Sheet, WHITE, disc, ground, overlays, with_alpha};
use crate::overlay::{CASING, EXIT, door_colour};
use crate::stage::Shot;

/// In logical pixels.
const BORDER: f64 = 5.0;
const SMALLEST_NUMBERED_SQUARE: f32 = 36.0;
/// In square squares. A wider view of a group shows only its ground.
const WIDEST_FURNISHED_VIEW: f64 = 400.0 * 250.0;

/// The frame round a layer.
pub(crate) struct Border {
    pub(crate) layer: u32,
    pub(crate) area: Area,
    /// How many others lie between it and its area.
    pub(crate) ring: u32,
}

/// What the hand is about to do.
#[derive(Clone, Copy)]
pub(crate) enum Trace {
    Squares(Area),
    Line(Segment),
    Spot(DVec2),
    /// A layer, by so many squares.
    Moved(u32, IVec2),
}

pub(crate) fn layer_colour(id: u32) -> [u8; 3] {
    const COLOURS: [[u8; 3]; 10] = [
        [86, 160, 255],
        [255, 138, 60],
        [110, 214, 110],
        [240, 96, 168],
        [250, 222, 80],
        [170, 124, 255],
        [64, 216, 206],
        [240, 84, 76],
        [226, 226, 226],
        [186, 146, 96],
    ];
    COLOURS[id as usize % COLOURS.len()]
}

impl Border {
    /// Along its middle. `pixel` is the squares to a logical pixel.
    fn rect(&self, pixel: f64) -> Rect {
        self.area.rect().grown((f64::from(self.ring) + 0.5) * BORDER * pixel)
    }

    /// In logical pixels.
    pub(crate) fn distance(&self, point: DVec2, pixel: f64) -> f64 {
        self.rect(pixel)
            .sides()
            .into_iter()
            .map(|side| side.distance(point) / pixel)
            .fold(f64::INFINITY, f64::min)
    }
}

/// What neither a group's art nor a game draws: notes and exits, and if `is_detailed` the lines of its walls.
/// Returns its placeables, or `None` if they are too many to make out.
pub(super) fn placeables(sheet: &mut Sheet, built: &Built, is_detailed: bool) -> Option<Vec<Placeable>> {
    let in_view =
        sheet.camera.world_rect().grown(1.0).overlap(built.canvas().rect().grown(1.0)).unwrap_or_default();
    let things = (in_view.area() <= WIDEST_FURNISHED_VIEW).then(|| built.placeables(in_view))?;
    let things: Vec<Placeable> = things.into_iter().map(|(.., thing)| thing).collect();
    for thing in (things.len() <= MOST_STROKES).then_some(&things)? {
        match thing {
            Placeable::Note { at, text } => {
                let pin = overlays::pin(sheet, *at, text, true, CHOSEN);
                sheet.picture.marks.push(pin);
            }
            Placeable::Exit(line) => {
                let line = sheet.line(*line, 7.0 * sheet.scale, EXIT);
                sheet.picture.marks.push(line);
            }
            _ => {}
        }
    }
    let walls = if is_detailed { built.fixtures(in_view, false) } else { Vec::new() };
    for wall in (walls.len() <= MOST_STROKES).then_some(&walls)? {
        fixtures::stroke(sheet, wall, Audience::Gm, Detail { is_bare: false, walls: true, lights: false });
    }
    Some(things)
}

/// Returns whether there was room for all that was asked for.
pub(crate) fn ground(
    shot: &Shot,
    picture: &mut Picture,
    built: &Built,
    is_detailed: bool,
    borders: &[Border],
    trace: Option<&Trace>,
) -> bool {
    let (sheet, scale) =
        (&mut Sheet { camera: shot.camera, scale: shot.display_scale, picture }, shot.display_scale);
    if sheet.pixels(1.0) >= LEAST_ZOOM * scale {
        for fixture in built.fixtures(shot.camera.world_rect(), false) {
            if let Fixture::Door(door) = fixture {
                door.drawn.then(|| ground::door(sheet, &door));
                let is_marked = door.buried && (is_detailed || door.kind == DoorKind::Secret);
                let line = is_marked.then(|| sheet.line(door.segment(), 3.0 * scale, door_colour(&door)));
                sheet.picture.marks.extend(line);
            }
        }
    }
    let things = placeables(sheet, built, is_detailed);
    for thing in things.iter().flatten() {
        let marks = match thing {
            Placeable::Fixture(Fixture::Door(door)) if is_detailed || door.kind == DoorKind::Secret => {
                vec![sheet.line(door.segment(), 3.0 * scale, door_colour(door))]
            }
            Placeable::Fixture(Fixture::Light(light)) => {
                let (centre, fill) = (sheet.at(light.at), with_alpha(light.colour, u8::MAX));
                let reach = Mark::Ring {
                    centre,
                    radius: sheet.pixels(light.dim),
                    width: scale,
                    colour: with_alpha(light.colour, 90),
                };
                vec![
                    reach,
                    disc(centre, sheet.pixels(0.2).clamp(3.0 * scale, 8.0 * scale), 2.0 * scale, fill, WHITE),
                ]
            }
            _ => continue,
        };
        sheet.picture.marks.extend(marks);
    }
    for border in borders {
        let by = if let Some(&Trace::Moved(layer, by)) = trace
            && layer == border.layer
        {
            by
        } else {
            IVec2::ZERO
        };
        for side in border.rect(f64::from(scale) / shot.camera.zoom).sides() {
            let area =
                side.map(|end| sheet.at(end + by.as_dvec2())).bounds().grown(BORDER * f64::from(scale) / 2.0);
            let colour = with_alpha(layer_colour(border.layer), u8::MAX);
            sheet
                .picture
                .marks
                .extend(area.overlap(shot.camera.screen_rect()).map(|area| Mark::Bar { area, colour }));
        }
    }
    trace.into_iter().for_each(|&trace| draw_trace(sheet, trace));
    things.is_some() || !is_detailed
}

fn draw_trace(sheet: &mut Sheet, trace: Trace) {
    let dot = |sheet: &Sheet, at: DVec2| disc(sheet.at(at), 5.0 * sheet.scale, sheet.scale, CHOSEN, CASING);
    let marks = match trace {
        Trace::Squares(area) => return overlays::frame(sheet, area.rect(), CLEAR),
        Trace::Line(line) => {
            vec![sheet.line(line, 4.0 * sheet.scale, CHOSEN), dot(sheet, line.from), dot(sheet, line.to)]
        }
        Trace::Spot(at) => vec![dot(sheet, at)],
        Trace::Moved(..) => return,
    };
    sheet.picture.marks.extend(marks);
}

/// Each square's number, where there is room for it.
pub(crate) fn values(shot: &Shot, picture: &mut Picture, stencil: &Stencil, trace: Option<&Trace>) {
    let sheet = &mut Sheet { camera: shot.camera, scale: shot.display_scale, picture };
    let in_view = Area::around(shot.camera.world_rect()).overlap(stencil.area());
    for square in in_view
        .filter(|_| sheet.pixels(1.0) >= SMALLEST_NUMBERED_SQUARE * sheet.scale)
        .into_iter()
        .flat_map(Area::squares)
    {
        let value = f64::from(stencil.get(square)) / f64::from(Stencil::ONE);
        let colour: Colour = if value > 0.62 { [20, 20, 24, 255] } else { WHITE };
        sheet.picture.labels.push(Label {
            text: ((value * 100.0).round() / 100.0).to_string(),
            place: Place::On(sheet.at(square.as_dvec2() + 0.5)),
            size: (12.0 * sheet.scale).round(),
            colour,
        });
    }
    trace.into_iter().for_each(|&trace| draw_trace(sheet, trace));
}
