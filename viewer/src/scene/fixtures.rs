//! Doors, and the walls and lights that the art does not show.

use farscroll_renderer::{Mark, Place};
use farscroll_table::{Audience, Knowledge, MapId, Refusal};
use farscroll_world::{Door, DoorKind, DoorState, Fixture, Light, Rect, Segment, Stops, Vision};
use glam::dvec2;

use super::{Sheet, disc, with_alpha};
use crate::overlay::{door_colour, wall_colour};

/// In logical pixels to a square. Further out, doors and lights are left out as clutter.
pub(super) const LEAST_ZOOM: f32 = 14.0;
pub(super) const MOST_STROKES: usize = 25_000;

#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// Whether the map has no art, so that its walls must be drawn for everyone.
    pub(super) is_bare: bool,
    pub(super) walls: bool,
    pub(super) lights: bool,
}

/// Returns the doors and the lights that have a handle.
pub(super) fn draw(
    sheet: &mut Sheet,
    table: &mut dyn Knowledge,
    map: MapId,
    audience: Audience,
    vision: &Vision,
    detail: Detail,
) -> Result<(Vec<Door>, Vec<Light>), Refusal> {
    let (in_view, is_gm) = (sheet.camera.world_rect().grown(1.0), audience == Audience::Gm);
    if detail.is_bare || detail.walls {
        let own = table
            .game()
            .fixtures
            .iter()
            .filter(|((on, _), fixture)| *on == map && fixture.bounds().touches(in_view));
        own.take(MOST_STROKES).for_each(|(_, fixture)| stroke(sheet, fixture, audience, detail));
    }
    if sheet.pixels(1.0) < LEAST_ZOOM * sheet.scale {
        return Ok(Default::default());
    }
    let scenery = table.scenery(map)?;
    let areas = if is_gm {
        vec![in_view]
    } else {
        vision.eyes.iter().filter_map(|eye| eye.sight.bounds().grown(0.1).overlap(in_view)).collect()
    };
    let mut doors: Vec<Door> = match areas.into_iter().reduce(Rect::union) {
        Some(area) => scenery.doors(area)?.into_iter().map(|(_, door)| door).collect(),
        None => Vec::new(),
    };
    if detail.walls {
        let lines: Vec<Mark> = doors
            .iter()
            .map(|door| sheet.line(door.segment(), 4.0 * sheet.scale, door_colour(door)))
            .collect();
        sheet.picture.marks.extend(lines);
    }
    let is_seen = |door: &Door| {
        // A closed door is seen by the ground just before it.
        let (middle, aside) =
            (door.segment().middle(), (door.to - door.from).perp().normalize_or_zero() * 0.05);
        is_gm || vision.sees(middle + aside) || vision.sees(middle - aside)
    };
    doors.retain(|door| {
        (door.kind != DoorKind::Window || detail.walls) && audience.knows_door(door) && is_seen(door)
    });
    doors.iter().filter(|door| door.drawn).for_each(|door| super::ground::door(sheet, door));
    let radius = sheet.pixels(0.2).clamp(6.0 * sheet.scale, 12.0 * sheet.scale);
    door_handles(sheet, &doors, radius, is_gm);

    // The art shows where the pack's lights are, but not the game's own.
    let lights = if is_gm { scenery.lights(in_view)? } else { Vec::new() };
    let marked = lights
        .into_iter()
        .filter(|(id, light)| (detail.lights || id.placement.is_none()) && in_view.contains(light.at));
    let lights: Vec<Light> = marked.map(|(_, light)| light).collect();
    for light in &lights {
        let fill = if light.off { [40, 42, 48, 255] } else { with_alpha(light.colour, u8::MAX) };
        sheet.picture.marks.push(disc(sheet.at(light.at), radius * 0.8, 2.0 * sheet.scale, fill, [255; 4]));
    }
    Ok((doors, lights))
}

/// One of the game's own walls or doors.
pub(super) fn stroke(sheet: &mut Sheet, fixture: &Fixture, audience: Audience, detail: Detail) {
    let Some((along, blocks)) = fixture.barrier() else { return };
    let colour = match fixture {
        Fixture::Door(door) if door.state == DoorState::Open => None,
        Fixture::Door(door) if door.kind != DoorKind::Window && audience.knows_door(door) => {
            Some([128, 78, 36])
        }
        _ if blocks.sight == Stops::Never => Some([84, 140, 184]),
        _ if blocks.sight == Stops::Second => Some([72, 104, 60]),
        _ => Some([44, 42, 46]),
    };
    if let Some(colour) = colour.filter(|_| detail.is_bare) {
        let line = sheet.line(along, sheet.pixels(0.16).max(sheet.scale), with_alpha(colour, u8::MAX));
        sheet.picture.ground.push(line);
    }
    if detail.walls && matches!(fixture, Fixture::Wall(_)) {
        // A one-way wall has a tick on the side that it stops.
        let tick = Segment {
            from: along.middle(),
            to: along.middle() + (along.to - along.from).perp().normalize_or_zero() * 0.25,
        };
        for along in [along].into_iter().chain(blocks.one_way.then_some(tick)) {
            let line = sheet.line(along, 2.5 * sheet.scale, wall_colour(blocks));
            sheet.picture.marks.push(line);
        }
    }
}

/// A badge with a door in it: whole if closed, and a bare frame if open. Only the GM sees a lock.
fn door_handles(sheet: &mut Sheet, doors: &[Door], radius: f32, is_gm: bool) {
    const BADGE: [u8; 4] = [22, 23, 27, 255];
    let (mut leaves, reach) = (Vec::new(), f64::from(radius));
    for door in doors {
        let centre = sheet.at(door.segment().middle()).round();
        let is_locked = is_gm && door.state == DoorState::Locked;
        let state = if door.state == DoorState::Locked && !is_gm { DoorState::Closed } else { door.state };
        let colour =
            door_colour(&Door { state, kind: if is_gm { door.kind } else { DoorKind::Door }, ..*door });
        sheet.picture.marks.push(disc(centre, radius, 1.5 * sheet.scale, BADGE, colour));
        let half = (dvec2(0.36, 0.55) * reach).round();
        let leaf = Rect { min: centre - half, max: centre + half };
        if is_locked || is_gm && door.kind == DoorKind::Secret && state != DoorState::Open {
            sheet.label(if is_locked { "L" } else { "S" }.to_owned(), Place::On(centre), radius * 1.3);
            continue;
        }
        let knob = Rect::new(centre + dvec2(half.x * 0.3, 0.0).round(), dvec2(0.17, 0.17) * reach);
        let hole = if state == DoorState::Open { leaf.grown(-f64::from(sheet.scale).round()) } else { knob };
        leaves.extend([Mark::Bar { area: leaf, colour }, Mark::Bar { area: hole, colour: BADGE }]);
    }
    sheet.picture.marks.append(&mut leaves);
}
