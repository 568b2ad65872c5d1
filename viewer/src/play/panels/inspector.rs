//! The fields of whatever is selected.

use egui::Ui;
use farscroll_table::{MapId, OverlayId, PlayerId, Shape, Token, point_text, quoted};
use farscroll_world::{DoorKind, DoorState, Rect, Site};
use glam::DVec2;

use super::fields::{self, Form};
use crate::picker::Picker;
use crate::play::{Chosen, Play, keys};

const CONDITIONS: [&str; 12] = [
    "blinded",
    "charmed",
    "concentrating",
    "dead",
    "frightened",
    "grappled",
    "invisible",
    "poisoned",
    "prone",
    "restrained",
    "stunned",
    "unconscious",
];

pub(super) fn show(play: &mut Play, ui: &mut Ui) {
    let Some(map) = play.map() else { return };
    let is_there = match play.chosen {
        Some(Chosen::Overlay(id)) => ui.push_id(id, |ui| overlay(play, ui, id)).inner,
        Some(Chosen::Door(at)) => door(play, ui, map, at),
        Some(Chosen::Light(at)) => ui.push_id(point_text(at), |ui| light(play, ui, map, at)).inner,
        Some(Chosen::Chunk(at)) => chunk(play, ui, map, at),
        None => ui.push_id(play.selection.clone(), |ui| tokens(play, ui)).inner,
    };
    if is_there.is_none() {
        play.chosen = None;
    }
}

fn delete_button(play: &mut Play, ui: &mut Ui) {
    if ui.button("Delete").on_hover_text("Key: Delete").clicked() {
        keys::remove(play);
    }
}

/// With several selected, it shows the first's values and changes them all.
fn tokens(play: &mut Play, ui: &mut Ui) -> Option<()> {
    let lead = *play.selection.first()?;
    let token = play.game().tokens.get(&lead)?.clone();
    let (count, is_gm, obeys) = (play.selection.len(), play.is_gm(), token.obeys(play.who()));
    let form = &mut Form::by_name(play, |play| format!("token set {}", play.names(&play.selection)));
    match count {
        1 if is_gm => form.text(ui, "Name", "--name", &token.name),
        1 => _ = ui.strong(&token.name),
        _ => {
            ui.strong(format!("{count} tokens"));
            ui.add(
                egui::Label::new(format!(
                    "A change is made to them all. The values shown are {}'s.",
                    token.name
                ))
                .wrap(),
            );
        }
    }
    if !obeys {
        ui.weak("You share its sight, but cannot move it.");
        return Some(());
    }
    let number = |value: Option<i32>| value.map(|value| value.to_string()).unwrap_or_default();
    match fields::text(ui, "Hit points", "12, or -5 for damage", &number(token.hp)) {
        Some(change) if change.starts_with(['+', '-']) => {
            let damage = change.strip_prefix('-').map_or_else(|| change.replacen('+', "-", 1), str::to_owned);
            let play = &mut *form.play;
            play.command(&format!(
                "token hurt {} {}{}",
                play.names(&[lead]),
                quoted(&damage),
                play.with_the_rest(lead)
            ));
        }
        Some(typed) => form.give(&format!("--hp {}", quoted(if typed.is_empty() { "none" } else { &typed }))),
        None => {}
    }
    form.text(ui, "Out of", "--max-hp", &number(token.max_hp));
    if form.play.live.known.turns(form.play.who().into()).tracks {
        let board = form.play.game().maps[&token.map].clone();
        let current = token.speed.map(|speed| format!("{} {}", board.in_units(speed), board.units));
        if let Some(typed) = fields::text(ui, "Speed", "none", &current.unwrap_or_default()) {
            let length = format!("{}{}", typed.replace(&board.units, "").trim(), board.units);
            form.give(&format!("--speed {}", quoted(if typed.is_empty() { "none" } else { &length })));
        }
    }
    markers(form, ui, &token);
    if is_gm {
        people(form, ui, "Owners", "--owner", &token.owners);
        form.switch(ui, "Hidden from players", ["--shown", "--hidden"], token.hidden);
        ui.collapsing("Sight and light", |ui| senses(form, ui, &token));
        ui.collapsing("Looks", |ui| looks(form, ui, &token));
        ui.horizontal(|ui| {
            if ui.button("Duplicate").on_hover_text("Key: Ctrl+D\nCommand: token copy").clicked() {
                keys::duplicate(form.play);
            }
            delete_button(form.play, ui);
        });
    }
    Some(())
}

fn markers(form: &mut Form, ui: &mut Ui, token: &Token) {
    ui.horizontal_wrapped(|ui| {
        fields::label(ui, "Markers");
        for marker in &token.markers {
            if ui.small_button(format!("{marker} ×")).on_hover_text("Remove it").clicked() {
                form.give(&format!("--unmark {}", quoted(marker)));
            }
        }
        ui.menu_button("Add…", |ui| {
            for condition in CONDITIONS {
                if ui.button(condition).clicked() {
                    form.give(&format!("--mark {condition}"));
                }
            }
            if ui.button("Another…").clicked() {
                let start = form.start();
                let prompt = crate::dialog::Prompt::new("The marker's name", "Add", String::new());
                form.play.ask(prompt, move |name| format!("{start} --mark {}", quoted(name)));
            }
        });
    });
}

fn people(form: &mut Form, ui: &mut Ui, label: &str, option: &str, current: &[PlayerId]) {
    let players = form.play.game().players.clone();
    ui.horizontal_wrapped(|ui| {
        fields::label(ui, label);
        for (id, player) in &players {
            if ui.add(egui::Button::new(&player.name).selected(current.contains(id))).clicked() {
                let listed = players.iter().filter(|(other, _)| current.contains(other) != (*other == id));
                let options: String =
                    listed.map(|(_, player)| format!("{option} {} ", quoted(&player.name))).collect();
                form.give(&if options.is_empty() {
                    format!("{option} none")
                } else {
                    options.trim_end().to_owned()
                });
            }
        }
        if players.is_empty() && ui.button("Add a player…").clicked() {
            super::players::add(form.play);
        }
    });
}

fn senses(form: &mut Form, ui: &mut Ui, token: &Token) {
    let board = form.play.game().maps[&token.map].clone();
    people(form, ui, "Viewers", "--viewer", &token.viewers);
    form.lengths(ui, "Sight", "--sight", &board, &[token.sight]);
    form.lengths(ui, "Darkvision", "--darkvision", &board, &[token.darkvision]);
    form.switch(ui, "Carries a light", ["--light none", "--light torch"], token.light.is_some());
    if let Some(torch) = token.light {
        form.lengths(ui, "Bright, dim", "--light", &board, &[torch.bright, torch.dim]);
        form.text(ui, "Beam angle", "--cone", &torch.cone.to_string());
        form.text(ui, "Facing", "--facing", &token.facing.to_string());
        form.text(ui, "Colour", "--light-colour", &farscroll_table::colour_text(torch.colour));
    }
}

fn looks(form: &mut Form, ui: &mut Ui, token: &Token) {
    form.text(ui, "Squares wide", "--size", &token.size.to_string());
    ui.horizontal(|ui| {
        if form.play.live.known.table().is_some() && ui.button("Picture…").clicked() {
            let start = form.start();
            form.play.pick(Picker::for_picture, move |file| format!("{start} --picture {}", quoted(file)));
        }
        if token.picture.is_some() && ui.button("Use initials").clicked() {
            form.give("--picture none");
        }
    });
    form.colour(ui, "--colour", token.colour);
}

fn overlay(play: &mut Play, ui: &mut Ui, id: OverlayId) -> Option<()> {
    let overlay = play.game().overlays.get(&id)?.clone();
    let (board, is_gm) = (play.game().maps[&overlay.map].clone(), play.is_gm());
    let form = &mut Form::new(play, format!("overlay set {}", id.0));
    ui.strong(format!("Overlay {}", id.0));
    let angle = |to: DVec2| Some(to.to_angle().to_degrees().rem_euclid(360.0).round());
    let (text, width, turn) = match overlay.shape {
        Shape::Circle { radius } => (None, Some(2.0 * radius), None),
        Shape::Cone { to } => (None, None, angle(to)),
        Shape::Line { to, width } => (None, Some(width), angle(to)),
        Shape::Drawing { width, .. } => (None, Some(width), None),
        Shape::Note { ref text } => (Some(text), None, None),
        Shape::Prop { size, turn, .. } => (None, Some(size.x), Some(turn)),
        Shape::Sound { ref name, radius } => (Some(name), Some(2.0 * radius), None),
        Shape::Terrain { cost, .. } => {
            form.text(ui, "Cost", "--cost", &cost.to_string());
            (None, None, None)
        }
    };
    text.into_iter().for_each(|text| form.text(ui, "Text", "--text", text));
    width.into_iter().for_each(|width| form.lengths(ui, "Width", "--width", &board, &[width]));
    turn.into_iter().for_each(|turn| form.text(ui, "Angle", "--turn", &turn.to_string()));
    if !matches!(overlay.shape, Shape::Prop { .. }) {
        form.colour(ui, "--colour", overlay.colour);
    }
    if is_gm && !matches!(overlay.shape, Shape::Sound { .. }) {
        form.switch(ui, "Hidden from players", ["--shown", "--hidden"], overlay.hidden);
    }
    delete_button(form.play, ui);
    Some(())
}

fn door(play: &mut Play, ui: &mut Ui, map: MapId, at: DVec2) -> Option<()> {
    let near = play.live.known.scenery(map).ok()?.doors(Rect::about(at, 0.0)).ok()?;
    let ((id, door), place) =
        (near.into_iter().find(|(_, door)| door.segment().middle() == at)?, point_text(at));
    ui.strong(format!("Door at {place}"));
    if door.kind != DoorKind::Window {
        let verbs = match door.state {
            DoorState::Closed => ["Open", "Lock"].as_slice(),
            DoorState::Open => &["Close", "Lock"],
            DoorState::Locked => &["Unlock"],
        };
        ui.horizontal(|ui| {
            verbs.iter().for_each(|verb| {
                fields::button(play, ui, verb, &format!("door {} {place}", verb.to_lowercase()))
            });
        });
    }
    let kind =
        [DoorKind::Door, DoorKind::Secret, DoorKind::Window].iter().position(|&kind| kind == door.kind);
    Form::new(play, format!("door set {place}")).choice(
        ui,
        &[("Plain", "door"), ("Secret", "secret"), ("Window", "window")],
        kind,
    );
    if id.placement.is_none() {
        delete_button(play, ui);
    }
    Some(())
}

fn light(play: &mut Play, ui: &mut Ui, map: MapId, at: DVec2) -> Option<()> {
    let near = play.live.known.scenery(map).ok()?.lights(Rect::about(at, 0.0)).ok()?;
    let ((id, light), board) =
        (near.into_iter().find(|(_, light)| light.at == at)?, play.game().maps[&map].clone());
    ui.strong(format!("Light at {}", point_text(at)));
    let form = &mut Form::new(play, format!("light set {}", point_text(at)));
    form.switch(ui, "Lit", ["--off", "--on"], !light.off);
    form.lengths(ui, "Bright, dim", "--radii", &board, &[light.bright, light.radius()]);
    form.text(ui, "Beam angle", "--cone", &light.cone.map_or(360.0, |cone| cone.width).to_string());
    light.cone.into_iter().for_each(|cone| form.text(ui, "Facing", "--facing", &cone.facing.to_string()));
    form.colour(ui, "--colour", light.colour);
    if id.placement.is_none() {
        delete_button(form.play, ui);
    }
    Some(())
}

fn chunk(play: &mut Play, ui: &mut Ui, map: MapId, at: DVec2) -> Option<()> {
    let scenery = play.live.known.scenery(map).ok()?;
    let ((placed, chunk), place) = (scenery.chunk_at(at).ok()??, point_text(at));
    let pins = scenery.land().labyrinth().and_then(|labyrinth| labyrinth.pins(labyrinth.block_at(at)).ok());
    ui.strong(&chunk.name);
    ui.add(egui::Label::new(egui::RichText::new(chunk.tags.join(", ")).weak()).wrap());
    if matches!(placed.site, Site::Layout(_)) {
        ui.add(egui::Label::new("It is part of the map's own pack, so it stays where it is.").wrap());
        return Some(());
    }
    let family = if pins.is_some() { "maze" } else { "chunk" };
    ui.horizontal(|ui| {
        pins.iter().for_each(|_| fields::button(play, ui, "Re-roll", &format!("maze reroll {place}")));
        fields::button(play, ui, "Turn", &format!("{family} turn {place}"));
        fields::button(play, ui, "Mirror", &format!("{family} turn {place} --mirror"));
    });
    let Some(pins) = pins else {
        delete_button(play, ui);
        return Some(());
    };
    let [unpin, pin] = ["unpin", "pin"].map(|verb| format!("{verb} {place}"));
    Form::new(play, "maze".to_owned()).switch(ui, "Pinned", [&unpin, &pin], pins.contains(&placed.bounds));
    if ui.button("Swap…").on_hover_text("Then click a chunk in the browser.\nCommand: maze swap").clicked()
    {
        play.panel = Some(super::Panel::Chunks);
    }
    Some(())
}
