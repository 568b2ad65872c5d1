//! Templates, drawings, notes, props, sounds and terrain; and pings, rulers and what is being dragged.

use farscroll_renderer::{Colour, Mark, Place};
use farscroll_table::{Audience, MapId, Overlay, OverlayId, Refusal, Shape, shortened};
use farscroll_world::{Mask, Rect, Segment};
use glam::DVec2;

use super::{CHOSEN, CLEAR, Hand, Live, Sheet, Sketch, WHITE, disc, props, with_alpha};
use crate::overlay::CASING;

const BLOCKED: Colour = [255, 92, 80, 255];
/// Letters of a note that show under its pin. Its tooltip has the rest.
const NOTE_START: usize = 22;

/// Returns those that can be picked up, back to front.
pub(super) fn draw(
    sheet: &mut Sheet,
    live: &mut Live,
    map: MapId,
    audience: Audience,
    explored: &Mask,
    hand: &Hand,
) -> Result<Vec<OverlayId>, Refusal> {
    let in_view = sheet.camera.world_rect();
    let known = audience
        .overlays(live.known.game(), map, explored)
        .filter(|(_, overlay)| overlay.bounds().touches(in_view));
    let mut known: Vec<(OverlayId, Overlay)> = known.map(|(id, overlay)| (id, overlay.clone())).collect();
    known.sort_by_key(|(_, overlay)| rank(overlay));
    let faded =
        props::faded(sheet, live, (map, audience), known.iter().map(|(_, overlay)| overlay), hand.tokens)?;
    for (id, overlay) in &known {
        props::draw(sheet, live, overlay, &faded)?;
        let marks = marks(sheet, overlay);
        // Players get drawings and terrain under the fog, so that none shows on ground that they have not seen.
        let is_on_top = audience == Audience::Gm
            || !matches!(overlay.shape, Shape::Drawing { .. } | Shape::Terrain { .. });
        if is_on_top { &mut sheet.picture.marks } else { &mut sheet.picture.ground }.extend(marks);
        if hand.overlay == Some(*id) {
            frame(sheet, overlay.bounds(), CLEAR);
        }
    }
    Ok(known.into_iter().filter(|(_, overlay)| !props::is_scenery(overlay)).map(|(id, _)| id).collect())
}

/// Those of the lowest rank are drawn first.
pub(super) fn rank(overlay: &Overlay) -> (u8, u32) {
    match overlay.shape {
        Shape::Prop { order, overhead, .. } => (u8::from(overhead), order.unwrap_or(u32::MAX)),
        Shape::Terrain { .. } => (0, u32::MAX),
        Shape::Note { .. } | Shape::Sound { .. } => (3, 0),
        _ => (2, 0),
    }
}

/// That of a note, or else of a sound.
pub(super) fn pin(
    sheet: &mut Sheet,
    at: DVec2,
    text: &str,
    is_note: bool,
    edge @ [r, g, b, _]: Colour,
) -> Mark {
    let (centre, line) = (sheet.at(at), 2.0 * sheet.scale);
    let radius = sheet.pixels(0.22).clamp(4.0 * sheet.scale, 12.0 * sheet.scale);
    let has_letter = radius > 7.0 * sheet.scale;
    if has_letter {
        let below = Place::Below(centre + DVec2::Y * f64::from(radius + line));
        sheet.label(if is_note { "i" } else { "~" }.to_owned(), Place::On(centre), radius * 1.3);
        sheet.label(shortened(text, NOTE_START), below, 11.0 * sheet.scale);
    }
    // Too far off for its letter, a note is told from a sound by being solid.
    disc(
        centre,
        radius,
        line,
        if is_note && !has_letter { [r, g, b, u8::MAX] } else { [22, 23, 27, 235] },
        edge,
    )
}

pub(super) fn marks(sheet: &mut Sheet, overlay: &Overlay) -> Vec<Mark> {
    let (centre, line) = (sheet.at(overlay.at), 2.0 * sheet.scale);
    let points: Vec<DVec2> = overlay.points().into_iter().map(|point| sheet.at(point)).collect();
    let [fill, edge] =
        if overlay.hidden { [30, 130] } else { [64, 255] }.map(|alpha| with_alpha(overlay.colour, alpha));
    match overlay.shape {
        Shape::Note { ref text } => vec![pin(sheet, overlay.at, text, true, edge)],
        Shape::Sound { ref name, radius } => {
            vec![
                pin(sheet, overlay.at, name, false, edge),
                Mark::Ring { centre, radius: sheet.pixels(radius), width: line / 2.0, colour: edge },
            ]
        }
        Shape::Circle { radius } => vec![
            disc(centre, sheet.pixels(radius), line, fill, edge),
            disc(centre, 1.5 * line, 0.0, edge, edge),
        ],
        Shape::Cone { .. } | Shape::Line { .. } => vec![
            Mark::Fill { corners: points.clone(), colour: fill },
            Mark::Path { points, is_closed: true, width: line, colour: edge },
        ],
        Shape::Drawing { width, .. } => {
            vec![Mark::Path {
                points,
                is_closed: false,
                width: sheet.pixels(width).max(sheet.scale),
                colour: edge,
            }]
        }
        Shape::Terrain { cost, .. } => {
            let hatching = hatching(sheet, overlay.bounds(), with_alpha(overlay.colour, 2 * fill[3]));
            let border = Mark::Path { points, is_closed: true, width: line / 2.0, colour: edge };
            hatching.filter(|_| cost > 1.0).chain([border]).collect()
        }
        Shape::Prop { .. } if overlay.hidden => {
            vec![Mark::Fill { corners: points, colour: [16, 17, 20, 110] }]
        }
        Shape::Prop { .. } => Vec::new(),
    }
}

/// Slanting lines over the part of an area that is in view, at least a few pixels apart.
fn hatching(sheet: &Sheet, area: Rect, colour: Colour) -> impl Iterator<Item = Mark> {
    let gap = (16.0 / sheet.camera.zoom).log2().ceil().exp2().max(0.5);
    area.overlap(sheet.camera.world_rect()).into_iter().flat_map(move |area| {
        let (first, count) = ((area.min.element_sum() / gap).ceil(), area.size().element_sum() / gap);
        (0..=count as u32).filter_map(move |number| {
            let at = |y: f64| DVec2::new((first + f64::from(number)) * gap - y, y);
            Some(sheet.line(
                area.clip(Segment { from: at(area.min.y), to: at(area.max.y) })?,
                1.5 * sheet.scale,
                colour,
            ))
        })
    })
}

pub(super) fn frame(sheet: &mut Sheet, area: Rect, fill: Colour) {
    let area = sheet.camera.rect_on_screen(area);
    sheet.picture.marks.extend((fill != CLEAR).then_some(Mark::Bar { area, colour: fill }));
    sheet.picture.marks.push(Mark::Path {
        points: area.corners().to_vec(),
        is_closed: true,
        width: 1.5 * sheet.scale,
        colour: CHOSEN,
    });
}

/// What is over everything, and soon gone.
pub(super) fn draw_passing(sheet: &mut Sheet, live: &Live, map: MapId, sketch: Option<&Sketch>) {
    let scale = sheet.scale;
    match sketch {
        Some(Sketch::Route { path, text, is_blocked, ghosts, paces }) => {
            let colour = if *is_blocked { BLOCKED } else { WHITE };
            let points: Vec<DVec2> = path.iter().map(|&point| sheet.at(point)).collect();
            let dots: Vec<Mark> = match paces.as_ref().filter(|_| !is_blocked) {
                Some(paces) => paces
                    .iter()
                    .map(|&(at, colour)| disc(sheet.at(at), 7.0 * scale, scale, colour, CASING))
                    .collect(),
                None => points.iter().map(|&point| disc(point, 4.5 * scale, scale, colour, CASING)).collect(),
            };
            let ghosts = ghosts.iter().map(|&(at, size)| {
                disc(sheet.at(at), sheet.pixels(size * 0.45), 2.0 * scale, [255, 255, 255, 50], colour)
            });
            let discs: Vec<Mark> = dots.into_iter().chain(ghosts).collect();
            let end = points.last().copied().unwrap_or_default();
            sheet.picture.marks.extend([(4.0, CASING), (2.0, colour)].map(|(width, colour)| Mark::Path {
                points: points.clone(),
                is_closed: false,
                width: width * scale,
                colour,
            }));
            sheet.picture.marks.extend(discs);
            sheet.label(text.clone(), Place::Below(end - DVec2::Y * f64::from(36.0 * scale)), 16.0 * scale);
        }
        Some(Sketch::Chunk { outline, picture, joins, fits }) => {
            let placed = picture.clone().map(|(image, corners)| Mark::Picture {
                image,
                corners: corners.map(|corner| sheet.at(corner)),
            });
            let edges = outline
                .edges()
                .map(|edge| sheet.line(edge, 2.0 * scale, if *fits { CHOSEN } else { [255, 84, 72, 255] }));
            let joins = joins.iter().map(|&join| sheet.line(join, 6.0 * scale, crate::overlay::EXIT));
            let marks: Vec<Mark> = placed.into_iter().chain(edges).chain(joins).collect();
            sheet.picture.marks.extend(marks);
        }
        Some(&Sketch::Area(area)) => frame(sheet, area, [255, 208, 84, 30]),
        Some(&Sketch::Line(along)) => {
            let line = sheet.line(along, 3.0 * scale, CHOSEN);
            sheet.picture.marks.push(line);
        }
        Some(Sketch::Overlay(overlay)) => {
            let marks = marks(sheet, overlay);
            sheet.picture.marks.extend(marks);
            let board = &live.known.game().maps[&map];
            let length = match overlay.shape {
                Shape::Circle { radius } => radius,
                Shape::Cone { to } | Shape::Line { to, .. } => to.length(),
                Shape::Prop { .. } => return frame(sheet, overlay.bounds(), CLEAR),
                _ => return,
            };
            let text = format!("{} {}", board.in_units(length), board.units);
            sheet.label(
                text,
                Place::Below(sheet.at(overlay.at) + DVec2::Y * f64::from(8.0 * scale)),
                16.0 * scale,
            );
        }
        None => {}
    }
    for ping in live.pings.iter().filter(|ping| ping.map == map) {
        // One that is off the screen shows at its edge.
        let centre = sheet.camera.screen_rect().nearest(sheet.at(ping.at));
        for phase in [0.0, 0.33, 0.66]
            .map(|lag| (ping.age * 2.0 - lag) as f32)
            .into_iter()
            .filter(|&phase| phase > 0.0)
        {
            let colour = with_alpha(
                ping.colour,
                (255.0 * (1.0 - phase.fract()) * (1.0 - ping.age.powi(6)) as f32) as u8,
            );
            sheet.picture.marks.push(disc(
                centre,
                (8.0 + 56.0 * phase.fract()) * scale,
                5.0 * scale,
                CLEAR,
                colour,
            ));
        }
    }
}
