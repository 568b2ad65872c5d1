//! The token switcher, the maps and a map's settings.

use egui::{RichText, Ui};
use farscroll_table::{Diagonals, Grid, Table, TokenId, colour_text, quoted};

use super::fields::{self, Form};
use crate::dialog::Prompt;
use crate::play::{Play, Tool};

pub(super) fn tokens(play: &mut Play, ui: &mut Ui, height: f32) {
    ui.add(
        egui::TextEdit::singleline(&mut play.filter).hint_text("Find a token").desired_width(f32::INFINITY),
    );
    let (game, filter, here) = (play.game(), play.filter.to_lowercase(), play.map());
    let theirs = game
        .tokens
        .iter()
        .filter(|(_, token)| token.is_open_to(play.audience) && token.name.to_lowercase().contains(&filter));
    let mut listed: Vec<_> = theirs.collect();
    listed.sort_by_key(|(_, token)| (Some(token.map) != here, token.map, token.owners.is_empty()));
    if listed.is_empty() {
        ui.weak(if game.tokens.is_empty() {
            "There are no tokens yet. The Token tool adds one."
        } else {
            "No token to show."
        });
    }
    let mut clicked = None;
    let area = egui::ScrollArea::vertical().max_height(height - 30.0).min_scrolled_height(height - 30.0);
    area.show_rows(ui, ui.spacing().interact_size.y, listed.len(), |ui, rows| {
        for &(id, token) in &listed[rows] {
            let owners = token
                .owners
                .iter()
                .filter_map(|owner| game.players.get(owner))
                .map(|player| player.name.clone());
            let place = (Some(token.map) != here).then(|| match &*game.maps[&token.map].name {
                "" => "on another map".to_owned(),
                name => format!("on {name}"),
            });
            let notes: Vec<String> =
                owners.chain(token.hidden.then(|| "hidden".to_owned())).chain(place).collect();
            let is_clicked = ui.horizontal(|ui| {
                super::icons::dot(ui, token.colour, 6.0);
                let name =
                    ui.add(egui::Button::selectable(play.selection.contains(id), &token.name).truncate());
                ui.add(egui::Label::new(RichText::new(notes.join(", ")).weak()).truncate());
                name.clicked()
            });
            clicked = clicked.or(is_clicked.inner.then_some(*id));
        }
    });
    clicked.into_iter().for_each(|id| play.go_to(id));
}

pub(super) fn maps(play: &mut Play, ui: &mut Ui) {
    let missing = play.live.known.table_mut().map(Table::missing_packs).unwrap_or_default();
    let (game, here) = (play.game(), play.map());
    let party: Vec<TokenId> =
        game.tokens.iter().filter(|(_, token)| !token.owners.is_empty()).map(|(&id, _)| id).collect();
    let rows = game.maps.iter().map(|(&id, board)| (id, board.name.clone(), game.has_party_on(id)));
    for (id, name, has_party) in rows.collect::<Vec<_>>() {
        egui::Frame::group(ui.style()).show(ui, |ui| {
            ui.set_width(ui.available_width());
            let go = format!("map use {}", quoted(&name));
            ui.horizontal(|ui| {
                let button = egui::Button::selectable(Some(id) == here, &name).truncate();
                if ui.add(button).on_hover_text(format!("Command: {go}")).clicked() {
                    play.command(&go);
                }
            });
            if missing.iter().any(|(map, _)| *map == id) {
                ui.colored_label(crate::panels::ERROR, "Its pack is missing, or has changed.");
                return;
            }
            let scenery = play.live.known.table_mut().and_then(|table| table.scenery(id).ok());
            if let Some(text) =
                scenery.and_then(|scenery| crate::panels::credit(scenery.land().pack()?.manifest()))
            {
                ui.add(egui::Label::new(RichText::new(text).weak()).wrap());
            }
            ui.weak(if has_party { "Players are here." } else { "No player is here." });
            let (label, travellers) = match Some(id) == here {
                true => ("Bring the party here", &party),
                false => ("Send the selected tokens here", &play.selection),
            };
            let tip = "Then click where they arrive.\nCommand: token send";
            if !travellers.is_empty() && ui.button(label).on_hover_text(tip).clicked() {
                (play.brush.travellers, play.tool) = (travellers.clone(), Tool::Bring);
                play.command(&go);
            }
        });
    }
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        let has_files = play.live.known.table().is_some();
        play.wants_a_map |= has_files
            && ui
                .button("Add a map…")
                .on_hover_text("Dropping one on the window works too.\nCommand: pack add")
                .clicked();
        if ui.button("Add an open grid…").on_hover_text("Command: map add").clicked() {
            play.ask(Prompt::new("The map's name", "Add", String::new()), |name| {
                format!("map add {}", quoted(name))
            });
        }
        let tip = "Take a revised or recut pack for this map.\nCommand: pack update";
        if has_files && ui.button("Update its pack…").on_hover_text(tip).clicked() {
            super::update_pack(play);
        }
        if let Some(board) = here.and_then(|map| play.game().maps.get(&map)) {
            fields::button(play, ui, "Remove it", &format!("map remove {}", quoted(&board.name)));
        }
    });
}

pub(super) fn settings(play: &mut Play, ui: &mut Ui) {
    let Some(map) = play.map() else { return };
    let (board, ambient) = (play.game().maps[&map].clone(), play.live.known.ambient(map).unwrap_or_default());
    let mut form = Form::new(play, "map set".to_owned());
    form.text(ui, "Name", "--name", &board.name);
    form.text(ui, "A square is", "--scale", &board.scale.to_string());
    form.text(ui, "Units", "--units", &board.units);
    ui.label("Grid");
    let grid = [Grid::Shown, Grid::Hidden, Grid::Off].iter().position(|&grid| grid == board.grid);
    form.choice(
        ui,
        &[("Shown", "--grid shown"), ("Hidden", "--grid hidden"), ("No snapping", "--grid off")],
        grid,
    );
    ui.label("Diagonals");
    let rules = [
        ("5-5-5", "--diagonals 5-5-5"),
        ("5-10-5", "--diagonals 5-10-5"),
        ("Manhattan", "--diagonals manhattan"),
        ("True distance", "--diagonals true"),
    ];
    form.choice(ui, &rules, Diagonals::NAMES.iter().position(|&(_, rule)| rule == board.diagonals));
    ui.label("Ambient light");
    let presets = farscroll_table::AMBIENTS
        .map(|(name, _)| (name[..1].to_uppercase() + &name[1..], format!("--ambient {name}")));
    let current = farscroll_table::AMBIENTS.iter().position(|&(_, light)| light == board.ambient);
    form.choice(ui, &presets.each_ref().map(|(name, option)| (name.as_str(), option.as_str())), current);
    form.text(ui, "Its colour", "--ambient", &colour_text(ambient));
}
