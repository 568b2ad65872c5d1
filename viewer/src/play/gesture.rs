//! Follows each press, drag and release on the map.

use egui::{Event, Key, PointerButton, Pos2, Response};
use farscroll_table::{Grid, Overlay, OverlayId, Shape, TokenId, point_text};
use farscroll_world::{DoorState, Rect};
use glam::DVec2;

use super::carry::{self, Carried};
use super::outcome::{release, sketch};
use super::pointer::{Pointer, SLOP};
use super::{Chosen, Play, Tool, finger, tracks};
use crate::controls::{is_on_map, physical};
use crate::scene::Sketch;
use crate::showing::Showing;

const MOST_POINTS: usize = 4000;

pub(super) struct Gesture {
    pub(super) holds: Held,
    /// Where it began, then each waypoint or point of a stroke.
    pub(super) points: Vec<DVec2>,
    pub(super) has_moved: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Held {
    Nothing,
    Token(TokenId),
    Overlay(OverlayId),
    /// By its middle, with whether it is open.
    Door(DVec2, bool),
}

/// Follows single events, since a whole drag can fall within one slow frame.
pub(super) fn follow_pointer(play: &mut Play, showing: &Showing, map: &Response) {
    let (Some(lens), input) = (&showing.lens, map.ctx.input(egui::InputState::clone)) else { return };
    if play.map() != Some(lens.map) {
        return;
    }
    let (camera, scale) = (showing.rig.camera(), input.pixels_per_point);
    let has_grid = play.game().maps[&lens.map].grid != Grid::Off;
    let pointer = |at: Pos2, has_shift: bool| Pointer {
        at: camera.world_from_screen(physical(at.to_vec2(), scale)),
        map: lens.map,
        shown: &lens.shown,
        pixel: f64::from(scale) / camera.zoom,
        snaps: has_grid && !has_shift,
        has_shift,
    };
    let latest = input.pointer.latest_pos().map(|at| pointer(at, input.modifiers.shift));
    finger::forget_lifted(play);
    for event in &input.events {
        match *event {
            Event::Touch { id, phase, pos, .. } => finger::touch(play, id, phase, pos),
            Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers } => {
                match play.gesture.take() {
                    None if pressed && is_on_map(map, pos) && !input.key_down(Key::Space) => {
                        press(play, &pointer(pos, modifiers.shift));
                        finger::land(play);
                    }
                    Some(gesture) if !pressed => {
                        let pointer = pointer(pos, modifiers.shift);
                        if gesture.has_moved
                            || matches!(gesture.holds, Held::Door(..))
                            || tracks::click(play, &pointer, 1.0).is_none()
                        {
                            release(play, &gesture, &pointer);
                        }
                    }
                    other => play.gesture = other,
                }
            }
            Event::PointerButton { pos, button: PointerButton::Secondary, pressed: true, .. }
                if is_on_map(map, pos) =>
            {
                let pointer = pointer(pos, false);
                if play.gesture.is_some() {
                    add_waypoint(play, pointer.at)
                } else {
                    choose_door(play, &pointer);
                }
            }
            // A drag with that button pans.
            Event::PointerButton {
                pos, button: button @ PointerButton::Secondary, pressed: false, ..
            } if is_on_map(map, pos) && play.gesture.is_none() && input.pointer.button_clicked(button) => {
                tracks::click(play, &pointer(pos, false), -1.0);
            }
            Event::Key { key: Key::Space, pressed: true, repeat: false, .. } => {
                latest.iter().for_each(|pointer| add_waypoint(play, pointer.at));
            }
            Event::PointerMoved(to) if !play.is_finger_at_rest() => drag(play, &pointer(to, false)),
            Event::WindowFocused(false) => play.gesture = None,
            _ => {}
        }
    }
    if input.multi_touch().is_some() {
        play.gesture = None;
    }
    latest.as_ref().and_then(|pointer| finger::follow_rest(play, pointer));
    let gesture = play.gesture.take();
    play.sketch =
        gesture.as_ref().zip(latest.as_ref()).and_then(|(gesture, pointer)| sketch(play, gesture, pointer));
    play.gesture = gesture;
    if let Some(Chosen::Chunk(at)) = play.chosen.filter(|_| play.sketch.is_none()) {
        let under = play.live.known.scenery(lens.map).ok().and_then(|scenery| scenery.chunk_at(at).ok()?);
        let outline = under.map(|(placed, chunk)| chunk.outline.placed(&placed.placement));
        play.sketch =
            outline.map(|outline| Sketch::Chunk { outline, picture: None, joins: Vec::new(), fits: true });
    }
    if let Some((_, first)) = play.brush.portal.filter(|&(map, _)| map == lens.map) {
        play.sketch = Some(Sketch::Area(Rect::about(first, 0.5)));
    }
    carry::follow(play, latest.as_ref(), map);
    let hovering = latest.filter(|_| map.contains_pointer() && play.gesture.is_none());
    let token = match play.gesture {
        Some(Gesture { holds: Held::Token(id), .. }) => Some(id),
        _ => hovering.as_ref().and_then(|pointer| pointer.token(play)),
    };
    let name = token.and_then(|id| play.game().tokens.get(&id)).map(|token| token.name.clone());
    play.paths.hovered = name.or(play.paths.hovered.take());
    hovering.iter().filter(|_| play.finger.is_none()).for_each(|pointer| hover(play, pointer, map));
}

pub(super) fn choose_door(play: &mut Play, pointer: &Pointer) -> Option<()> {
    play.chosen = Some(Chosen::Door(pointer.door(play).filter(|_| play.is_gm())?.segment().middle()));
    Some(())
}

fn hover(play: &Play, pointer: &Pointer, map: &Response) {
    let tip = match pointer.door(play) {
        _ if play.tool != Tool::Select => return map.ctx.set_cursor_icon(egui::CursorIcon::Crosshair),
        Some(door) => {
            let verb = if door.state == DoorState::Open { "close" } else { "open" };
            let more = if play.is_gm() { ". Right-click to lock it, or make it secret" } else { "" };
            format!("Click to {verb}{more}")
        }
        None if play.edited_path().is_some() => {
            return map.ctx.set_cursor_icon(egui::CursorIcon::PointingHand);
        }
        None if let Some(tip) = tip(play, pointer) => tip,
        None => return,
    };
    map.ctx.set_cursor_icon(egui::CursorIcon::PointingHand);
    map.clone().on_hover_text_at_pointer(tip);
}

/// What there is to say of the token, note or portal under the pointer.
pub(super) fn tip(play: &Play, pointer: &Pointer) -> Option<String> {
    Some(if let Some(id) = pointer.token(play) {
        let token = &play.game().tokens[&id];
        let hp = token.hp.filter(|_| token.is_open_to(play.audience)).map(|hp| format!("{hp} hit points"));
        let lines =
            [token.name.clone()].into_iter().chain(hp).chain(token.hidden.then(|| "hidden".to_owned()));
        lines.chain(token.markers.iter().cloned()).collect::<Vec<_>>().join("\n")
    } else if let Some((_, Overlay { shape: Shape::Note { text } | Shape::Sound { name: text, .. }, .. })) =
        pointer.overlay(play)
    {
        text.clone()
    } else if let Some(text) = pointer.note() {
        text.to_owned()
    } else {
        let portal = pointer.portal(play).filter(|_| play.audience == farscroll_table::Audience::Gm)?;
        let map = play.game().maps.get(&portal.to_map).map_or("", |board| &board.name);
        portal.to.map_or(format!("A portal back into {map}"), |to| {
            format!("A portal to {} on {map}", point_text(to))
        })
    })
}

fn press(play: &mut Play, pointer: &Pointer) {
    let mut holds = Held::Nothing;
    let token = pointer.token(play).filter(|id| play.game().tokens[id].is_open_to(play.who().into()));
    let takes_light = play.tool == Tool::Light || play.tool == Tool::Select && token.is_none();
    if let Some(at) = pointer.light().filter(|_| takes_light) {
        play.chosen = Some(Chosen::Light(at));
        return;
    }
    if play.tool == Tool::Select {
        if let Some(door) = pointer.door(play) {
            holds = Held::Door(door.segment().middle(), door.state == DoorState::Open);
        } else if let Some(id) = token {
            holds = Held::Token(id);
        } else if let Some((id, _)) = pointer
            .overlay(play)
            .filter(|(_, overlay)| overlay.obeys(play.who()) && play.edited_path().is_none())
        {
            play.select(Vec::new());
            (holds, play.chosen) = (Held::Overlay(id), Some(Chosen::Overlay(id)));
        }
    }
    play.gesture = Some(Gesture { holds, points: vec![pointer.at], has_moved: false });
}

fn drag(play: &mut Play, pointer: &Pointer) {
    let Some(gesture) = &mut play.gesture else { return };
    let is_far = |from: &DVec2| from.distance(pointer.at) > SLOP * pointer.pixel;
    gesture.has_moved |= is_far(&gesture.points[0]);
    if play.tool == Tool::Draw
        && gesture.points.last().is_some_and(is_far)
        && gesture.points.len() < MOST_POINTS
    {
        gesture.points.push(pointer.at);
    }
    match gesture.holds {
        Held::Token(id) if gesture.has_moved && !play.selection.contains(&id) => play.select(vec![id]),
        Held::Nothing if gesture.has_moved && play.tool == Tool::Tile => {
            let from = gesture.points[0];
            (play.carried, play.gesture) = (Carried::lift(play, pointer, from), None);
        }
        _ => {}
    }
}

fn add_waypoint(play: &mut Play, at: DVec2) {
    let is_ruler = play.tool == Tool::Ruler;
    let routing = play.gesture.as_mut().filter(|gesture| is_ruler || matches!(gesture.holds, Held::Token(_)));
    routing.into_iter().for_each(|gesture| gesture.points.push(at));
}
