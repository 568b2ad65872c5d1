//! Turns each press, drag and release on the map into one command.

use egui::{Event, Key, PointerButton, Pos2, Response};
use farscroll_table::{
    Grid, MapId, Overlay, OverlayId, Shape, TokenId, Walk, colour_text, point_text, quoted, route, snap,
};
use farscroll_world::{Door, DoorState, Rect, Segment, limits::RANGE};
use glam::DVec2;

use super::{Chosen, Play, Tool};
use crate::controls::{is_on_map, physical};
use crate::dialog::{Picker, Prompt};
use crate::scene::{Shown, Sketch};
use crate::showing::Showing;

/// In logical pixels: how far a press may wander and still be a click, and how near a small thing
/// must be to be hit.
const SLOP: f64 = 4.0;
const REACH: f64 = 13.0;
const MOST_POINTS: usize = 4000;

pub(super) struct Gesture {
    holds: Held,
    /// Where it began, then each waypoint or point of a stroke.
    points: Vec<DVec2>,
    has_moved: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Held {
    Nothing,
    Token(TokenId),
    Overlay(OverlayId),
}

/// The pointer on one map.
struct Pointer<'a> {
    at: DVec2,
    map: MapId,
    shown: &'a Shown,
    /// Squares to a logical pixel.
    pixel: f64,
    snaps: bool,
    has_shift: bool,
}

impl Pointer<'_> {
    /// On a lattice of some step, or if snapping is off, to a hundredth of a square.
    fn round(&self, point: DVec2, step: f64) -> DVec2 {
        let step = if self.snaps { step } else { 0.01 };
        (point / step).round() * step
    }

    fn door(&self) -> Option<&Door> {
        let distance = |door: &&Door| door.segment().middle().distance(self.at);
        self.shown
            .doors
            .iter()
            .filter(|door| distance(door) <= REACH * self.pixel)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn light(&self) -> Option<DVec2> {
        self.shown.lights.iter().map(|light| light.at).find(|at| at.distance(self.at) <= REACH * self.pixel)
    }

    fn token(&self, play: &Play) -> Option<TokenId> {
        let tokens = self.shown.tokens.iter().rev().filter_map(|id| Some((*id, play.game().tokens.get(id)?)));
        tokens
            .filter(|(_, token)| token.at.distance(self.at) <= (token.size / 2.0).max(SLOP * self.pixel))
            .map(|(id, _)| id)
            .next()
    }

    fn overlay<'a>(&self, play: &'a Play) -> Option<(OverlayId, &'a Overlay)> {
        let mut overlays =
            self.shown.overlays.iter().rev().filter_map(|id| Some((*id, play.game().overlays.get(id)?)));
        overlays.find(|(_, overlay)| overlay.distance(self.at) <= REACH * self.pixel * 0.8)
    }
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
    for event in &input.events {
        match *event {
            Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers } => {
                match play.gesture.take() {
                    None if pressed && is_on_map(map, pos) && !input.key_down(Key::Space) => {
                        press(play, &pointer(pos, modifiers.shift))
                    }
                    Some(gesture) if !pressed => release(play, &gesture, &pointer(pos, modifiers.shift)),
                    other => play.gesture = other,
                }
            }
            Event::PointerButton { pos, button: PointerButton::Secondary, pressed: true, .. }
                if is_on_map(map, pos) =>
            {
                let pointer = pointer(pos, false);
                match (&play.gesture, pointer.door()) {
                    (None, Some(door)) if play.is_gm() => {
                        play.chosen = Some(Chosen::Door(door.segment().middle()))
                    }
                    _ => add_waypoint(play, pointer.at),
                }
            }
            Event::Key { key: Key::Space, pressed: true, repeat: false, .. } => {
                latest.iter().for_each(|pointer| add_waypoint(play, pointer.at));
            }
            Event::PointerMoved(to) => drag(play, &pointer(to, false)),
            Event::WindowFocused(false) => play.gesture = None,
            _ => {}
        }
    }
    if input.multi_touch().is_some() {
        play.gesture = None;
    }
    let gesture = play.gesture.take();
    play.sketch =
        gesture.as_ref().zip(latest.as_ref()).and_then(|(gesture, pointer)| sketch(play, gesture, pointer));
    play.gesture = gesture;
    if let Some(pointer) = latest.filter(|_| map.contains_pointer() && play.gesture.is_none()) {
        hover(play, &pointer, map);
    }
}

fn hover(play: &Play, pointer: &Pointer, map: &Response) {
    if play.tool != Tool::Select {
        return map.ctx.set_cursor_icon(egui::CursorIcon::Crosshair);
    }
    let tip = if let Some(door) = pointer.door() {
        let verb = if door.state == DoorState::Open { "close" } else { "open" };
        format!(
            "Click to {verb}{}",
            if play.is_gm() { ". Right-click to lock it, or make it secret" } else { "" }
        )
    } else if let Some(id) = pointer.token(play) {
        let token = &play.game().tokens[&id];
        let hp = token.hp.filter(|_| token.is_open_to(play.audience)).map(|hp| format!("{hp} hit points"));
        let lines =
            [token.name.clone()].into_iter().chain(hp).chain(token.hidden.then(|| "hidden".to_owned()));
        lines.chain(token.markers.iter().cloned()).collect::<Vec<_>>().join("\n")
    } else if let Some((_, Overlay { shape: Shape::Note { text } | Shape::Sound { name: text, .. }, .. })) =
        pointer.overlay(play)
    {
        text.clone()
    } else {
        return;
    };
    map.ctx.set_cursor_icon(egui::CursorIcon::PointingHand);
    map.clone().on_hover_text_at_pointer(tip);
}

fn press(play: &mut Play, pointer: &Pointer) {
    let mut holds = Held::Nothing;
    if let Some(at) = pointer.light().filter(|_| matches!(play.tool, Tool::Select | Tool::Light)) {
        play.chosen = Some(Chosen::Light(at));
        return;
    }
    if play.tool == Tool::Select {
        let token = pointer.token(play).filter(|id| play.game().tokens[id].is_open_to(play.who().into()));
        if let Some(door) = pointer.door() {
            let verb = if door.state == DoorState::Open { "close" } else { "open" };
            let middle = door.segment().middle();
            if play.command(&format!("door {verb} {}", point_text(middle))).is_none() && play.is_gm() {
                play.chosen = Some(Chosen::Door(middle));
            }
            return;
        } else if let Some(id) = token {
            holds = Held::Token(id);
        } else if let Some((id, _)) = pointer.overlay(play).filter(|(_, overlay)| overlay.obeys(play.who())) {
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
        _ => {}
    }
}

fn add_waypoint(play: &mut Play, at: DVec2) {
    let is_ruler = play.tool == Tool::Ruler;
    let routing = play.gesture.as_mut().filter(|gesture| is_ruler || matches!(gesture.holds, Held::Token(_)));
    routing.into_iter().for_each(|gesture| gesture.points.push(at));
}

/// Where a route starts, the points that it is sent to, and the size that it snaps as.
fn waypoints(play: &Play, gesture: &Gesture, pointer: &Pointer) -> Option<(DVec2, Vec<DVec2>, Option<f64>)> {
    let (start, size, grip) = match gesture.holds {
        Held::Token(id) => play
            .game()
            .tokens
            .get(&id)
            .map(|token| (Some(token.at), token.size, token.at - gesture.points[0]))?,
        _ => (None, 1.0, DVec2::ZERO),
    };
    // On the grid a small token goes to the square under the pointer, wherever it was taken hold of.
    let grip = if pointer.snaps && size <= 1.0 { DVec2::ZERO } else { grip };
    let place = |point: &DVec2| {
        if pointer.snaps { snap(point + grip, size) } else { pointer.round(point + grip, 0.0) }
    };
    let points = gesture.points[1..].iter().chain([&pointer.at]).map(place).collect();
    Some((start.unwrap_or(place(&gesture.points[0])), points, pointer.snaps.then_some(size)))
}

/// What a drag with a tool that makes an overlay would make.
fn shape(play: &Play, gesture: &Gesture, pointer: &Pointer) -> Option<(DVec2, Shape)> {
    let at = pointer.round(gesture.points[0], 0.5);
    let length = pointer.round(DVec2::splat(at.distance(pointer.at)), 1.0).x.max(0.5);
    let to = (pointer.at - at).normalize_or(DVec2::X) * length;
    Some(match play.tool {
        Tool::Circle | Tool::Light => (at, Shape::Circle { radius: length }),
        Tool::Cone => (at, Shape::Cone { to }),
        Tool::Line => (at, Shape::Line { to, width: 1.0 }),
        Tool::Draw => {
            let points =
                gesture.points.iter().chain([&pointer.at]).map(|point| point - gesture.points[0]).collect();
            (gesture.points[0], Shape::Drawing { points, width: 0.08 })
        }
        _ => return None,
    })
}

fn wall(gesture: &Gesture, pointer: &Pointer) -> Segment {
    Segment { from: pointer.round(gesture.points[0], 1.0), to: pointer.round(pointer.at, 1.0) }
}

fn fog_area(gesture: &Gesture, pointer: &Pointer) -> Rect {
    let Rect { min, max } = Rect::between(gesture.points[0], pointer.at);
    let out = if pointer.snaps { 0.5 } else { 0.0 };
    Rect { min: pointer.round(min - out, 1.0), max: pointer.round(max + out, 1.0) }
}

fn moved(play: &Play, id: OverlayId, gesture: &Gesture, pointer: &Pointer) -> Option<Overlay> {
    let overlay = play.game().overlays.get(&id)?;
    Some(Overlay { at: overlay.at + pointer.round(pointer.at - gesture.points[0], 0.5), ..overlay.clone() })
}

fn sketch(play: &mut Play, gesture: &Gesture, pointer: &Pointer) -> Option<Sketch> {
    Some(match (gesture.holds, play.tool) {
        _ if !gesture.has_moved => return None,
        (Held::Token(_), _) | (_, Tool::Ruler) => {
            let (start, points, snap_size) = waypoints(play, gesture, pointer)?;
            let (path, squares) = route(start, &points, snap_size);
            let board = &play.game().maps[&pointer.map];
            let mut text = format!("{} {}", board.in_units(squares), board.units);
            let (mut ghosts, mut is_blocked) = (Vec::new(), false);
            for id in play.selection.clone().into_iter().filter(|_| gesture.holds != Held::Nothing) {
                let (offset, size) =
                    play.game().tokens.get(&id).map(|token| (token.at - start, token.size))?;
                ghosts.push((path.last()? + offset, size));
                let mut walk = Walk::new(id, path.iter().map(|point| point + offset).collect());
                is_blocked |= !walk.check(play.live.table.scenery(pointer.map).ok()?).ok()?;
            }
            text += match (is_blocked, play.is_gm()) {
                (true, true) => ", through a wall",
                (true, false) => ", blocked",
                (false, _) => "",
            };
            Sketch::Route { path, text, is_blocked, ghosts }
        }
        (Held::Overlay(id), _) => Sketch::Overlay(moved(play, id, gesture, pointer)?),
        (_, Tool::Select) => Sketch::Area(Rect::between(gesture.points[0], pointer.at)),
        (_, Tool::Reveal | Tool::Hide) => Sketch::Area(fog_area(gesture, pointer)),
        (_, Tool::Wall | Tool::Door) => Sketch::Line(wall(gesture, pointer)),
        _ => {
            let ((at, shape), author) = (shape(play, gesture, pointer)?, play.who());
            let colour = play.brush.colour.unwrap_or(play.game().colour_of(author));
            Sketch::Overlay(Overlay { map: pointer.map, author, at, colour, hidden: false, shape })
        }
    })
}

fn listed(points: impl IntoIterator<Item = DVec2>) -> String {
    points
        .into_iter()
        .map(|point| point_text((point * 1000.0).round() / 1000.0))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Moves `lead` through some points, and the rest of the selection with it.
pub(super) fn move_selection(play: &mut Play, lead: TokenId, points: &[DVec2], is_free: bool) {
    let others =
        play.selection.iter().filter(|&&id| id != lead).map(|&id| format!(" --with {}", play.names(&[id])));
    let (others, free) = (others.collect::<String>(), if is_free { " --free" } else { "" });
    play.command(&format!(
        "token move {} {}{free}{others}",
        play.names(&[lead]),
        listed(points.iter().copied())
    ));
}

fn release(play: &mut Play, gesture: &Gesture, pointer: &Pointer) {
    match gesture.holds {
        Held::Token(id) if gesture.has_moved => {
            let route = waypoints(play, gesture, pointer).into_iter();
            route.for_each(|(_, points, _)| move_selection(play, id, &points, pointer.has_shift));
        }
        Held::Token(id) if pointer.has_shift => match play.selection.iter().position(|&other| other == id) {
            Some(place) => _ = play.selection.remove(place),
            None => play.selection.push(id),
        },
        Held::Token(id) => {
            play.select(vec![id]);
            play.command(&format!("token use {}", play.names(&[id])));
        }
        Held::Overlay(id) => {
            if let Some(overlay) = moved(play, id, gesture, pointer).filter(|_| gesture.has_moved) {
                play.command(&format!("overlay set {} --at {}", id.0, point_text(overlay.at)));
            }
        }
        Held::Nothing => _ = use_tool(play, gesture, pointer).map(|line| play.command(&line)),
    }
}

/// The command that a finished gesture forms, unless it has more to ask.
fn use_tool(play: &mut Play, gesture: &Gesture, pointer: &Pointer) -> Option<String> {
    let here = point_text(pointer.round(pointer.at, 0.5));
    let square =
        point_text(if pointer.snaps { snap(pointer.at, 1.0) } else { pointer.round(pointer.at, 0.0) });
    let colour =
        play.brush.colour.map(|colour| format!(" --colour {}", colour_text(colour))).unwrap_or_default();
    match play.tool {
        Tool::Select => {
            let area = Rect::between(gesture.points[0], pointer.at);
            let is_caught = |id: &TokenId| {
                play.game()
                    .tokens
                    .get(id)
                    .is_some_and(|token| area.contains(token.at) && token.obeys(play.who()))
            };
            let mut caught = if pointer.has_shift { play.selection.clone() } else { Vec::new() };
            caught.extend(
                pointer
                    .shown
                    .tokens
                    .iter()
                    .copied()
                    .filter(|id| is_caught(id) && !(pointer.has_shift && play.selection.contains(id))),
            );
            play.select(caught);
        }
        Tool::Token => {
            let prompt = Prompt::new("The token's name", "Add", play.game().free_token_name("Token"));
            play.ask(prompt, move |name| format!("token add {} {square}", quoted(name)));
        }
        Tool::Note => play.ask(Prompt::new("The note", "Pin", String::new()), move |text| {
            format!("note add {here} {}", quoted(text))
        }),
        Tool::Sound => play.ask(Prompt::new("The sound's name", "Mark", String::new()), move |name| {
            format!("sound add {here} {}", quoted(name))
        }),
        Tool::Prop => play.pick(Picker::for_picture, move |file| format!("prop add {here} {}", quoted(file))),
        Tool::Ping => return Some(format!("ping {}", point_text((pointer.at * 10.0).round() / 10.0))),
        Tool::Bring => {
            (play.tool, play.selection) = (Tool::Select, std::mem::take(&mut play.brush.travellers));
            return Some(format!(
                "token send {} {square} {}",
                quoted(&play.game().maps[&pointer.map].name),
                play.names(&play.selection)
            ));
        }
        Tool::Reveal | Tool::Hide => {
            let (area, verb) =
                (fog_area(gesture, pointer), if play.tool == Tool::Reveal { "reveal" } else { "hide" });
            return Some(format!("fog {verb} {}", listed([area.min, area.max])));
        }
        Tool::Erase => {
            return Some(match (pointer.light(), pointer.overlay(play)) {
                (Some(at), _) => format!("light remove {}", point_text(at)),
                (_, Some((id, _))) => format!("overlay remove {}", id.0),
                _ => Some(format!("wall remove {}", listed([pointer.at]))).filter(|_| play.is_gm())?,
            });
        }
        Tool::Light if !gesture.has_moved => return Some(format!("light add {square}")),
        _ if !gesture.has_moved => {}
        Tool::Ruler => {
            let (start, points, _) = waypoints(play, gesture, pointer)?;
            let free = if pointer.has_shift { " --free" } else { "" };
            let value =
                play.command(&format!("measure {}{free}", listed([start].into_iter().chain(points))))?;
            play.say(format!("{} {}", value["distance"].as_f64()?, value["units"].as_str()?), false);
        }
        Tool::Wall | Tool::Door => {
            let Segment { from, to } = Some(wall(gesture, pointer)).filter(|wall| wall.length() > 0.0)?;
            return Some(match (play.tool, play.brush.wall, listed([from, to])) {
                (Tool::Door, _, ends) => {
                    format!("door add {ends}{}", if play.brush.is_secret_door { " --secret" } else { "" })
                }
                (_, "wall", ends) => format!("wall add {ends}"),
                (_, kind, ends) => format!("wall add {ends} --kind {kind}"),
            });
        }
        Tool::Circle | Tool::Cone | Tool::Line | Tool::Draw | Tool::Light => {
            let (at, shape) = shape(play, gesture, pointer)?;
            return Some(match shape {
                Shape::Circle { radius } if play.tool == Tool::Light => {
                    format!(
                        "light add {} --radii {}",
                        point_text(at),
                        point_text(DVec2::new(0.5, 1.0) * radius.min(RANGE))
                    )
                }
                Shape::Circle { radius } => {
                    format!("template circle {} {}{colour}", point_text(at), (radius * 100.0).round() / 100.0)
                }
                Shape::Cone { to } => format!("template cone {}{colour}", listed([at, at + to])),
                Shape::Line { to, .. } => format!("template line {}{colour}", listed([at, at + to])),
                Shape::Drawing { points, .. } => {
                    format!("draw {}{colour}", listed(points.into_iter().map(|point| at + point)))
                }
                _ => return None,
            });
        }
    }
    None
}
