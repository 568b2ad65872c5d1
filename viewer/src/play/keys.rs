//! The keys that act on what is selected. Those of buttons are with the buttons.

use egui::{Event, Key, Modifiers};
use farscroll_table::{Grid, point_text};
use glam::{DVec2, dvec2};

use super::{Chosen, Play, Tool, outcome};
use crate::showing::Showing;

const STEPS: [(Key, DVec2); 4] = [
    (Key::ArrowLeft, dvec2(-1.0, 0.0)),
    (Key::ArrowRight, dvec2(1.0, 0.0)),
    (Key::ArrowUp, dvec2(0.0, -1.0)),
    (Key::ArrowDown, dvec2(0.0, 1.0)),
];

pub(super) fn press(play: &mut Play, showing: Option<&Showing>) {
    for event in play.ui.input(|input| input.events.clone()) {
        let Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { continue };
        match key {
            Key::Escape => escape(play),
            Key::Delete | Key::Backspace if !repeat => remove(play),
            Key::D if modifiers.command && !repeat => duplicate(play),
            Key::A if modifiers.command => {
                let shown = showing
                    .and_then(|showing| showing.lens.as_ref())
                    .into_iter()
                    .flat_map(|lens| &lens.shown.tokens);
                let theirs = shown
                    .filter(|id| play.game().tokens.get(id).is_some_and(|token| token.obeys(play.who())));
                play.select(theirs.copied().collect());
            }
            Key::OpenBracket | Key::CloseBracket if modifiers == Modifiers::NONE => {
                switch(play, key == Key::CloseBracket)
            }
            _ if STEPS.iter().any(|&(arrow, _)| arrow == key) => step(play, key, repeat),
            _ => {}
        }
    }
}

/// Lets go of one thing at a time.
fn escape(play: &mut Play) {
    play.brush.portal = None;
    if play.carried.take().is_none()
        && play.gesture.take().is_none()
        && std::mem::take(&mut play.paths.pressed).is_empty()
        && std::mem::replace(&mut play.tool, Tool::Select) == Tool::Select
    {
        if play.selection.is_empty() && play.chosen.is_none() {
            play.panel = None;
        }
        play.select(Vec::new());
    }
}

/// Two arrows that are held go diagonally.
fn step(play: &mut Play, key: Key, is_repeat: bool) {
    let Some((&id, token)) = play.selection.first().and_then(|id| play.game().tokens.get_key_value(id))
    else {
        return;
    };
    let from = play.live.destination(id).unwrap_or(token.at);
    // A held key repeats faster than a token walks.
    if is_repeat && play.live.on_its_way(id).is_some_and(|at| at.distance(from) > 0.5) {
        return;
    }
    let held = STEPS
        .iter()
        .filter(|&&(arrow, _)| arrow == key || is_repeat && play.ui.input(|input| input.key_down(arrow)));
    let to = from + held.map(|&(_, step)| step).sum::<DVec2>();
    let is_free = play.game().maps[&token.map].grid == Grid::Off;
    outcome::move_selection(play, id, &[to], is_free);
}

pub(super) fn remove(play: &mut Play) {
    let line = match play.chosen {
        Some(Chosen::Overlay(id)) => format!("overlay remove {}", id.0),
        Some(Chosen::Door(at)) => format!("wall remove {}", point_text(at)),
        Some(Chosen::Light(at)) => format!("light remove {}", point_text(at)),
        Some(Chosen::Chunk(at)) => format!("chunk remove {}", point_text(at)),
        None if play.selection.is_empty() => return,
        None => format!("token remove {}", play.names(&play.selection)),
    };
    play.command_then(&line, |play, _| play.chosen = None);
}

pub(super) fn duplicate(play: &mut Play) {
    if !play.selection.is_empty() {
        play.command_then(&format!("token copy {}", play.names(&play.selection)), |play, names| {
            let copies = names
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|name| play.game().token_named(name.as_str()?));
            play.select(copies.collect());
        });
    }
}

/// To the next token on this map, or the one before.
fn switch(play: &mut Play, is_forward: bool) {
    let here = play.map().into_iter().flat_map(|map| play.game().tokens_on(map));
    let mut ids: Vec<_> =
        here.filter(|(_, token)| token.is_open_to(play.audience)).map(|(id, _)| id).collect();
    if !is_forward {
        ids.reverse();
    }
    let next = ids.iter().skip_while(|id| play.selection.first() != Some(id)).nth(1).or(ids.first());
    next.into_iter().for_each(|&id| play.go_to(id));
}
