//! What a game draws on the ground that the art leaves out: doors that swing, portals, and the GM's pins.

use farscroll_renderer::{Mark, Picture, Place};
use farscroll_table::{Audience, Game, MapId, Overlay, Refusal, Shape};
use farscroll_world::{Door, DoorKind, DoorState, Fixture, Labyrinth, Land, Mask, Prop, Rect, Segment};
use glam::DVec2;

use super::{CHOSEN, Live, Sheet, disc, fixtures, overlays, props};
use crate::overlay::laid_along;
use crate::stage::{Frame, Shot, Stage};

/// The floor of a map that has no art.
const BARE_GROUND: [u8; 3] = [176, 170, 156];
const PORTAL: [u8; 3] = [150, 200, 255];
/// A wider view than this, in square squares, shows no pins.
const WIDEST_PINNED_VIEW: f64 = 400.0 * 250.0;

/// Gives a map that has no art a floor. Returns whether it is one.
pub(super) fn lay_bare(land: &Land, picture: &mut Picture) -> bool {
    let is_bare = land.is_open_ground() || land.px_per_square().is_none();
    picture.backdrop = picture.backdrop.or(is_bare.then_some(BARE_GROUND));
    is_bare
}

/// Whether [`alone`] draws it.
pub(crate) fn is_painted_in(overlay: &Overlay) -> bool {
    !overlay.hidden && matches!(overlay.shape, Shape::Prop { overhead: false, .. } | Shape::Drawing { .. })
}

/// The art, with the props, drawings and doors on it. The doors are shut.
pub(super) fn alone(live: &mut Live, stage: &mut Stage, map: MapId, shot: &Shot) -> Result<Frame, Refusal> {
    let (mut frame, in_view) = (stage.frame(shot, None, false), shot.camera.world_rect().grown(2.0));
    let is_bare = lay_bare(stage.land(), &mut frame.picture);
    let sheet = &mut Sheet { camera: shot.camera, scale: 1.0, picture: &mut frame.picture };
    let laid =
        live.known.game().overlays.values().filter(|overlay| overlay.map == map && is_painted_in(overlay));
    let mut laid: Vec<Overlay> = laid.filter(|overlay| overlay.bounds().touches(in_view)).cloned().collect();
    laid.sort_by_key(overlays::rank);
    for overlay in &laid {
        props::draw(sheet, live, overlay, &[])?;
        let marks = overlays::marks(sheet, overlay);
        sheet.picture.ground.extend(marks);
    }
    for (id, mut fixture) in live.known.scenery(map)?.walls_and_doors(in_view)? {
        if let Fixture::Door(own) = &mut fixture {
            own.state = DoorState::Closed;
            own.drawn.then(|| door(sheet, own));
        }
        let detail =
            fixtures::Detail { is_bare: is_bare && id.placement.is_none(), walls: false, lights: false };
        fixtures::stroke(sheet, &fixture, Audience::Party, detail);
    }
    Ok(frame)
}

/// A door that the art does not show. A shut secret one looks like the wall that is painted there.
pub(super) fn door(sheet: &mut Sheet, door: &Door) {
    let (span, zoom) = (door.segment(), sheet.camera.zoom);
    let half =
        (span.to - span.from).normalize_or_zero() * if door.buried { 0.55 } else { span.length() / 2.0 };
    let (hinge, latch) = (span.middle() - half, span.middle() + half);
    let leaf = match (door.kind, door.state) {
        (DoorKind::Secret, DoorState::Open) => {
            let (across, width) = if door.buried { (half.perp(), 0.8) } else { (half * 0.9, 0.24) };
            let [from, to] = [-1.0, 1.0].map(|way| span.middle() + across * way);
            let gap = sheet.line(Segment { from, to }, sheet.pixels(width), [104, 98, 88, 255]);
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
