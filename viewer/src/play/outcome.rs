//! What a gesture would do, drawn while it goes on, and the one command that it ends in.

use farscroll_table::{
    Grid, Overlay, OverlayId, Shape, TokenId, Walk, colour_text, point_text, quoted, route, snap,
};
use farscroll_world::{Rect, Segment, limits::RANGE, tidy};
use glam::DVec2;

use super::gesture::{Gesture, Held};
use super::pointer::Pointer;
use super::{Chosen, Play, Tool, tracks};
use crate::dialog::Prompt;
use crate::picker::Picker;
use crate::scene::Sketch;

/// Where a route starts, the points that it is sent to, and the size that it snaps as.
fn waypoints(play: &Play, gesture: &Gesture, pointer: &Pointer) -> Option<(DVec2, Vec<DVec2>, Option<f64>)> {
    let (start, size, grip) = match gesture.holds {
        Held::Token(id) => {
            let at = play.live.destination(id)?;
            (Some(at), play.game().tokens[&id].size, at - gesture.points[0])
        }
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
    let to = (pointer.round(pointer.at, 0.5) - at).normalize_or(DVec2::X) * length;
    Some(match play.tool {
        Tool::Circle | Tool::Light => (at, Shape::Circle { radius: length }),
        Tool::Cone => (at, Shape::Cone { to }),
        Tool::Line => (at, Shape::Line { to, width: 1.0 }),
        Tool::Draw => {
            let points =
                gesture.points.iter().chain([&pointer.at]).map(|point| point - gesture.points[0]).collect();
            (gesture.points[0], Shape::Drawing { points, width: Shape::PEN })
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

pub(super) fn sketch(play: &mut Play, gesture: &Gesture, pointer: &Pointer) -> Option<Sketch> {
    Some(match (gesture.holds, play.tool) {
        _ if !gesture.has_moved => return None,
        (Held::Door(..), _) => return None,
        (Held::Token(_), _) | (_, Tool::Ruler) => {
            let (start, points, snap_size) = waypoints(play, gesture, pointer)?;
            let (path, length) = route(start, &points, snap_size);
            let is_short = length.straight + length.diagonal <= farscroll_table::limits::LENGTH;
            let (paces, text) = match gesture.holds {
                Held::Token(id) if is_short => tracks::ahead(play, id, &path).unzip(),
                _ => (None, None),
            };
            let board = &play.game().maps[&pointer.map];
            let mut text =
                text.unwrap_or(format!("{} {}", board.in_units(board.squares(length)), board.units));
            let (mut ghosts, mut is_blocked) = (Vec::new(), false);
            for id in play.selection.clone().into_iter().filter(|_| gesture.holds != Held::Nothing) {
                let (offset, size) = (play.live.destination(id)? - start, play.game().tokens[&id].size);
                ghosts.push((path.last()? + offset, size));
                let walk = Walk::new(id, path.iter().map(|point| point + offset).collect());
                is_blocked |= walk.meets_a_wall(play.live.known.scenery(pointer.map).ok()?).ok()?;
            }
            text += match (is_blocked, play.is_gm()) {
                (true, true) => ", through a wall",
                (true, false) => ", blocked",
                (false, _) => "",
            };
            Sketch::Route { path, text, is_blocked, ghosts, paces }
        }
        (Held::Overlay(id), _) => Sketch::Overlay(moved(play, id, gesture, pointer)?),
        (_, Tool::Select) => Sketch::Area(Rect::between(gesture.points[0], pointer.at)),
        (_, Tool::Reveal | Tool::Hide | Tool::Terrain) => Sketch::Area(fog_area(gesture, pointer)),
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
    let (others, free) = (play.with_the_rest(lead), if is_free { " --free" } else { "" });
    let line = format!("token move {} {}{free}{others}", play.names(&[lead]), listed(points.iter().copied()));
    let number = play.command_then(&line, |_, _| {});
    number.and_then(|number| foresee(play, number, lead, points, is_free));
}

/// Shows a move that a host has yet to answer, unless the locks or the walls known here say that it will be refused.
fn foresee(play: &mut Play, number: i64, lead: TokenId, points: &[DVec2], is_free: bool) -> Option<()> {
    (!play.live.known.turns(play.who().into()).cannot_move).then_some(())?;
    let (start, token) = (play.live.destination(lead)?, play.game().tokens.get(&lead)?);
    let (map, snaps) = (token.map, !is_free && play.game().maps[&token.map].grid != Grid::Off);
    let (path, _) = route(start, points, snaps.then_some(token.size));
    let mut walks = Vec::new();
    for id in [lead].into_iter().chain(play.selection.clone().into_iter().filter(|&id| id != lead)) {
        let offset = play.live.destination(id)? - start;
        let walk = Walk::new(id, path.iter().map(|point| tidy(point + offset)).collect());
        (play.is_gm() || !walk.meets_a_wall(play.live.known.scenery(map).ok()?).ok()?).then_some(())?;
        walks.push(walk);
    }
    walks.into_iter().filter(|walk| walk.path.len() > 1).for_each(|walk| play.live.foresee(number, walk));
    Some(())
}

pub(super) fn release(play: &mut Play, gesture: &Gesture, pointer: &Pointer) {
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
        Held::Door(middle, is_open) => {
            let verb = if is_open { "close" } else { "open" };
            play.try_command(&format!("door {verb} {}", point_text(middle)), move |play, outcome| {
                if let Err(refusal) = outcome {
                    play.say(refusal, true);
                    play.chosen = play.is_gm().then_some(Chosen::Door(middle)).or(play.chosen);
                }
            });
        }
        Held::Nothing => _ = use_tool(play, gesture, pointer).map(|line| play.command(&line)),
    }
}

/// The command that a finished gesture forms, unless it has more to ask.
fn use_tool(play: &mut Play, gesture: &Gesture, pointer: &Pointer) -> Option<String> {
    let here = point_text(pointer.round(pointer.at, 0.5));
    let spot = if pointer.snaps { snap(pointer.at, 1.0) } else { pointer.round(pointer.at, 0.0) };
    let square = point_text(spot);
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
        Tool::Tile => {
            play.select(Vec::new());
            play.chosen = Some(Chosen::Chunk(snap(pointer.at, 1.0)));
        }
        Tool::Portal => {
            match play.brush.portal.take().filter(|(map, _)| play.game().maps.contains_key(map)) {
                // The command starts from the map that the GM is on, and a portal is the same both ways.
                Some((map, first)) => {
                    let other = if map == pointer.map {
                        String::new()
                    } else {
                        format!(" --map {}", quoted(&play.game().maps[&map].name))
                    };
                    return Some(format!("portal add {square} {}{other}", point_text(first)));
                }
                None => play.brush.portal = Some((pointer.map, spot)),
            }
        }
        Tool::Erase if pointer.portal(play).is_some() && play.is_gm() => {
            return Some(format!("portal remove {}", listed([pointer.at])));
        }
        Tool::Ping => {
            let verb = if pointer.has_shift && play.is_gm() { "pull" } else { "ping" };
            return Some(format!("{verb} {}", point_text((pointer.at * 10.0).round() / 10.0)));
        }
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
        Tool::Terrain => {
            let Rect { min, max } = Rect::between(gesture.points[0], pointer.at);
            return Some(format!("terrain add {}", listed([min.floor(), max.floor() + 1.0])));
        }
        Tool::Erase => {
            return Some(match (pointer.light(), pointer.overlay(play)) {
                (Some(at), _) => format!("light remove {}", point_text(at)),
                (_, Some((id, _))) => format!("overlay remove {}", id.0),
                _ => play.is_gm().then(|| format!("wall remove {}", listed([pointer.at])))?,
            });
        }
        Tool::Light if !gesture.has_moved => return Some(format!("light add {square}")),
        _ if !gesture.has_moved => {}
        Tool::Ruler => {
            let (start, points, _) = waypoints(play, gesture, pointer)?;
            let free = if pointer.has_shift { " --free" } else { "" };
            play.command_then(
                &format!("measure {}{free}", listed([start].into_iter().chain(points))),
                |play, value| {
                    let (distance, units) = (value["distance"].as_f64(), value["units"].as_str());
                    play.say(
                        format!("{} {}", distance.unwrap_or_default(), units.unwrap_or_default()),
                        false,
                    );
                },
            );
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
