//! What a game draws on the ground that the art leaves out: doors that swing, portals, and the GM's pins.

use farscroll_renderer::{Mark, Place};
use farscroll_table::{Audience, Game, MapId, Refusal};
use farscroll_world::{Door, DoorKind, DoorState, Labyrinth, Mask, Prop, Rect, Segment};
use glam::DVec2;

use super::{CHOSEN, Sheet, disc};
use crate::overlay::laid_along;

const PORTAL: [u8; 3] = [150, 200, 255];
/// A wider view than this, in square squares, shows no pins.
const WIDEST_PINNED_VIEW: f64 = 400.0 * 250.0;

/// A door that the art does not show. A shut secret one looks like the wall that is painted there.
pub(super) fn door(sheet: &mut Sheet, door: &Door) {
    let (span, zoom) = (door.segment(), sheet.camera.zoom);
    // Its ends are buried in the wall.
    let half = (span.to - span.from).normalize_or_zero() * 0.55;
    let (hinge, latch) = (span.middle() - half, span.middle() + half);
    let leaf = match (door.kind, door.state) {
        (DoorKind::Secret, DoorState::Open) => {
            let [from, to] = [-1.0, 1.0].map(|way| span.middle() + half.perp() * way);
            let gap = sheet.line(Segment { from, to }, sheet.pixels(0.8), [104, 98, 88, 255]);
            return sheet.picture.ground.push(gap);
        }
        (_, DoorState::Open) => {
            Segment { from: hinge + half * 0.15, to: hinge + half * 0.3 + half.perp() * 1.5 }
        }
        _ => Segment { from: hinge, to: latch },
    };
    if door.kind != DoorKind::Secret {
        sheet.picture.ground.push(laid_along(&sheet.camera, leaf, Prop::DoorLeaf.picture(zoom)));
    }
}

pub(super) fn portals(sheet: &mut Sheet, game: &Game, map: MapId, audience: Audience, explored: &Mask) {
    let in_view = sheet.camera.world_rect().grown(1.0);
    for portal in game.portals.values().filter(|portal| portal.map == map && in_view.contains(portal.at)) {
        if audience.knows_portal(portal, explored) {
            let ([r, g, b], alpha) = (PORTAL, if portal.hidden { 110 } else { 235 });
            let (centre, radius) = (sheet.at(portal.at), sheet.pixels(0.44).max(4.0 * sheet.scale));
            let rings = [1.0, 0.62, 0.26].map(|share| {
                disc(centre, radius * share, radius * 0.1, [20, 50, 110, alpha / 3], [r, g, b, alpha])
            });
            sheet.picture.marks.extend(rings);
        }
    }
}

pub(super) fn pins(sheet: &mut Sheet, labyrinth: &Labyrinth) -> Result<(), Refusal> {
    let in_view = sheet.camera.world_rect();
    for block in labyrinth.blocks_within(in_view).filter(|_| in_view.area() <= WIDEST_PINNED_VIEW) {
        for tile in labyrinth.pins(block)? {
            let (area, scale) = (sheet.camera.rect_on_screen(tile).grown(-2.0), sheet.scale);
            let [r, g, b, _] = CHOSEN;
            sheet.picture.marks.push(Mark::Path {
                points: area.corners().to_vec(),
                is_closed: true,
                width: scale,
                colour: [r, g, b, 150],
            });
            if area.size().x > 70.0 * f64::from(scale) {
                let corner = Rect::new(area.min + 4.0, DVec2::new(70.0, 24.0) * f64::from(scale));
                sheet.label("pinned".to_owned(), Place::Within(corner), 12.0 * scale);
            }
        }
    }
    Ok(())
}
