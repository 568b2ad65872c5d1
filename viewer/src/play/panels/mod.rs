//! A game's bar, its tools, and the panels that the bar opens.

mod chat;
pub(super) mod fields;
mod icons;
mod inspector;
mod labyrinth;
mod lists;
mod players;
mod survival;
mod turns;

pub(super) use chat::Chat;
pub(super) use labyrinth::Draft;
pub(super) use players::Hosting;

use egui::{Align2, Key, KeyboardShortcut, Modifiers, RichText, Ui, vec2};
use farscroll_link::{Guest, Standing};
use farscroll_table::{Audience, Person, quoted};

use super::tools::{TOOLS, Tool};
use super::{Play, browser, console};
use crate::dialog::Prompt;
use crate::keep;
use crate::panels::{ERROR, TEXT, centred, keyed, panel, plain_key};
use crate::picker::Picker;
use crate::showing::Showing;

/// In logical pixels: the room that the bar and the tools take, and the width of a side panel.
pub(super) const BAR: f32 = 46.0;
const STRIP: f32 = 80.0;
const SIDE: f32 = 250.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Panel {
    Tokens,
    Maps,
    Chunks,
    Labyrinth,
    Players,
    Settings,
}

const PANELS: [(Panel, &str, Key, &str); 6] = [
    (
        Panel::Tokens,
        "Tokens",
        Key::F4,
        "Switch to a token. [ and ] go through those on this map.\nCommand: token use",
    ),
    (Panel::Maps, "Maps", Key::F5, "Add a map, prepare it unseen, and bring tokens there.\nCommand: map use"),
    (
        Panel::Chunks,
        "Browse",
        Key::F6,
        "Find a chunk by its picture or its tags. Click it to go there, or drag it onto the map.\nCommand: chunk place",
    ),
    (
        Panel::Labyrinth,
        "Labyrinth",
        Key::F10,
        "Make a labyrinth, tune it, and record survival checks.\nCommand: maze set",
    ),
    (
        Panel::Players,
        "Players",
        Key::F7,
        "See who is connected. The GM adds and invites players here.\nCommand: player add",
    ),
    (
        Panel::Settings,
        "Map Settings",
        Key::F8,
        "Scale, units, grid, diagonals and ambient light.\nCommand: map set",
    ),
];

pub(super) fn show(play: &mut Play, showing: Option<&Showing>) {
    let ui = &play.ui.clone();
    let height = ui.viewport_rect().height() - BAR - 90.0;
    panel(ui, "bar", Align2::LEFT_TOP, vec2(0.0, 0.0), |ui| _ = ui.horizontal(|ui| bar(play, ui)));
    panel(ui, "strip", Align2::LEFT_TOP, vec2(0.0, BAR), |ui| {
        scrolling(ui, height + 40.0, |ui| strip(play, ui))
    });
    if let Some(open) = play.panel {
        panel(ui, &format!("{open:?}"), Align2::LEFT_TOP, vec2(STRIP, BAR), |ui| {
            ui.set_width(SIDE);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
            match (open, showing) {
                (Panel::Tokens, _) => lists::tokens(play, ui, height),
                (Panel::Maps, _) => scrolling(ui, height, |ui| lists::maps(play, ui)),
                (Panel::Players, _) => scrolling(ui, height, |ui| {
                    players::show(play, ui, showing.map(|shown| shown.rig.camera().centre))
                }),
                (Panel::Settings, _) => lists::settings(play, ui),
                (Panel::Chunks, Some(showing)) if !crate::IS_PAGE => browser::show(play, showing, ui, height),
                (Panel::Labyrinth, Some(showing)) => {
                    scrolling(ui, height, |ui| labyrinth::show(play, ui, showing.rig.camera().centre))
                }
                _ => _ = ui.label("This map cannot be shown."),
            }
        });
    }
    let mut left = STRIP + if play.panel.is_some() { SIDE + 20.0 } else { 0.0 };
    if play.shows_turns {
        panel(ui, "turns", Align2::LEFT_TOP, vec2(left, BAR), |ui| turns::show(play, ui, height));
        left += turns::WIDTH + 20.0;
    }
    let height = talk(play, height);
    let between = ui.viewport_rect().width() - left - SIDE;
    if showing.is_some() && between > 0.0 && (play.chosen.is_some() || !play.selection.is_empty()) {
        panel(ui, "inspector", Align2::RIGHT_TOP, vec2(0.0, BAR), |ui| {
            ui.set_width(SIDE - 20.0);
            scrolling(ui, height, |ui| inspector::show(play, ui));
        });
    }
    if play.toast.is_some()
        || play.carried.is_some()
        || play.tool != Tool::Select
        || play.edited_path().is_some()
    {
        // It keeps between the side panels and under any notice; or with no room there, at the foot.
        let top = BAR + if play.banner.is_showing() { 44.0 } else { 0.0 };
        let (corner, shift, room) = match between - 50.0 {
            room @ 160.0.. => (Align2::CENTER_TOP, vec2((left - SIDE) / 2.0, top), room.min(620.0)),
            _ => (Align2::LEFT_BOTTOM, vec2(STRIP, -44.0), ui.viewport_rect().width() - STRIP - 340.0),
        };
        panel(ui, "hint", corner, shift, |ui| {
            ui.set_max_width(room);
            hint(play, ui);
        });
    }
    let has_party = || play.map().is_some_and(|map| play.game().has_party_on(map));
    if play.audience == Audience::Party && play.trouble.is_none() && !has_party() {
        centred(ui, "no party", |ui| {
            _ = ui.label("No token on this map has an owner, so the party sees nothing here now.")
        });
    }
    match play.live.known.guest().map(Guest::standing) {
        Some(Standing::Lost) => {
            let text = "The connection is lost, or the host has stopped. Trying again; what you do now is sent when it is back.";
            panel(ui, "lost", Align2::CENTER_BOTTOM, vec2(0.0, -90.0), |ui| {
                _ = ui.colored_label(ERROR, text)
            });
        }
        Some(Standing::Ended(error)) => {
            return centred(ui, "ended", |ui| {
                ui.set_width(420.0);
                ui.heading("You are no longer in this game");
                ui.add(egui::Label::new(crate::panels::sentence(&error.to_string())).wrap());
                ui.colored_label(
                    crate::panels::FAINT,
                    if crate::IS_PAGE {
                        "Reload this page to try again, or open a new invite."
                    } else {
                        "Join…, below, takes a new invite."
                    },
                );
            });
        }
        _ => {}
    }
    if let Some(trouble) = play.trouble.clone() {
        centred(ui, "trouble", |ui| {
            ui.set_width(420.0);
            ui.add(egui::Label::new(trouble).wrap());
            if play.is_gm()
                && play.live.known.table().is_some()
                && ui.button("Choose the pack…").on_hover_text("Command: pack update").clicked()
            {
                update_pack(play);
            }
        });
    }
}

/// Shows the chat and the console. Returns what they leave of the right side's `height`.
pub(super) fn talk(play: &mut Play, height: f32) -> f32 {
    let ui = &play.ui.clone();
    let log = (height * 0.3).min(260.0);
    let height = if play.chat.is_open { height - log - 50.0 } else { height };
    if play.chat.is_open {
        panel(ui, "chat", Align2::RIGHT_BOTTOM, vec2(0.0, -44.0), |ui| chat::show(play, ui, log));
    }
    if play.console.is_open {
        let aside = if !play.chat.is_open {
            0.0
        } else if play.is_editing() {
            -40.0
        } else {
            -110.0
        };
        panel(ui, "console", Align2::CENTER_BOTTOM, vec2(aside, -44.0), |ui| console::show(play, ui));
    }
    height
}

/// Marks where the row that is being dragged would go, if it is over another. Returns whether it was let go there.
pub(super) fn takes_drop(ui: &Ui, row: egui::Rect, is_from_above: bool) -> bool {
    let is_over = ui.rect_contains_pointer(row.expand(1.5));
    let edge = if is_from_above { row.bottom() } else { row.top() };
    is_over.then(|| ui.painter().hline(row.x_range(), edge, (2.0, ui.visuals().selection.stroke.color)));
    let is_dropped = is_over && ui.input(|input| input.pointer.any_released());
    is_dropped.then(|| egui::DragAndDrop::clear_payload(ui.ctx()));
    is_dropped
}

/// As tall as its contents, up to `height`.
pub(super) fn scrolling(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents);
}

fn update_pack(play: &mut Play) {
    let map = play.map().map(|map| quoted(&play.game().maps[&map].name)).unwrap_or_default();
    play.pick(Picker::for_map, move |file| format!("pack update {} --map {map}", quoted(file)));
}

fn button(text: &str, is_on: bool) -> egui::Button<'_> {
    egui::Button::new(text).selected(is_on)
}

fn bar(play: &mut Play, ui: &mut Ui) {
    crate::panels::close_up(ui);
    let is_joined = play.live.known.guest().is_some();
    for (panel, name, key, help) in PANELS {
        let is_open = play.panel == Some(panel);
        let is_offered = match panel {
            Panel::Tokens => true,
            Panel::Players => play.is_gm() || is_joined,
            Panel::Chunks => play.is_gm() && !is_joined,
            _ => play.is_gm(),
        };
        if is_offered && keyed(ui, button(name, is_open), plain_key(key), help) {
            (play.panel, play.filter) = ((!is_open).then_some(panel), String::new());
        }
    }
    let help = "The turn order, with its locks and paths.\nCommand: turn list";
    play.shows_turns ^= keyed(ui, button("Turns", play.shows_turns), plain_key(Key::F12), help);
    ui.separator();
    undo_buttons(play, ui);
    ui.separator();
    if !is_joined {
        audiences(play, ui);
    }
    play.follows ^= keyed(
        ui,
        button("Follow", play.follows),
        plain_key(Key::F),
        "Keep the selected token in the middle as it moves.",
    );
    let help = "Show the party's view in a second window, for a TV. F11 there fills the screen.";
    if !is_joined
        && keyed(ui, button("TV", play.tv.is_some()), plain_key(Key::F9), help)
        && play.tv.take().is_none()
    {
        play.tv = Some(Default::default());
    }
    ui.separator();
    let help = "Write a snapshot. The game itself is always saved.\nCommand: save copy";
    if play.is_gm()
        && let Some(table) = play.live.known.table().filter(|table| table.path().is_some())
        && keyed(ui, button("Save a Copy…", false), KeyboardShortcut::new(Modifiers::COMMAND, Key::S), help)
    {
        let stem = format!(
            "{} copy",
            table.path().and_then(|path| path.file_stem()).unwrap_or_default().to_string_lossy()
        );
        let path = keep::free_path(table.folder(), &stem, "fsgame");
        play.ask(Prompt::for_game_file("Save a copy of the game as", "Save", &path), |file| {
            format!("save copy {}", quoted(file))
        });
    }
    talk_buttons(play, ui);
}

pub(super) fn undo_buttons(play: &mut Play, ui: &mut Ui) {
    // The longer shortcut goes first, since Ctrl+Z also matches it.
    let also_redo = KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z);
    let is_redo = !ui.ctx().text_edit_focused() && ui.input_mut(|input| input.consume_shortcut(&also_redo));
    for (name, key, command) in [("Undo", Key::Z, "undo"), ("Redo", Key::Y, "redo")] {
        let shortcut = KeyboardShortcut::new(Modifiers::COMMAND, key);
        if keyed(ui, button(name, false), shortcut, &format!("Command: {command}"))
            || is_redo && key == Key::Y
        {
            play.command(command);
        }
    }
}

pub(super) fn talk_buttons(play: &mut Play, ui: &mut Ui) {
    // Enter is for the console, but a player who has joined has more use for the chat.
    let (is_entered, is_player) =
        (crate::panels::takes_key(ui, plain_key(Key::Enter)), play.live.known.person() != Person::Gm);
    let name = if play.chat.unread > 0 && !play.chat.is_open {
        format!("Chat ({})", play.chat.unread)
    } else {
        "Chat".to_owned()
    };
    let help = "Talk, whisper and roll dice.\nCommands: say, whisper, gm, roll, gmroll";
    let is_pressed = keyed(ui, egui::Button::new(name).selected(play.chat.is_open), plain_key(Key::F1), help);
    if is_pressed || is_entered && is_player {
        play.chat.is_open = !is_pressed || !play.chat.is_open;
        play.chat.wants_focus = true;
    }
    let is_typed_for = is_entered && !is_player;
    if keyed(
        ui,
        button("Console", play.console.is_open),
        plain_key(Key::F2),
        "Type commands, and see those of the mouse. For a GM, Enter opens it too.",
    ) || is_typed_for
    {
        play.console.is_open = is_typed_for || !play.console.is_open;
        play.console.wants_focus = true;
    }
}

fn audiences(play: &mut Play, ui: &mut Ui) {
    let players =
        play.game().players.iter().map(|(&id, player)| (Audience::Player(id), format!("As {}", player.name)));
    let all: Vec<_> = [(Audience::Gm, "As the GM".to_owned()), (Audience::Party, "As the party".to_owned())]
        .into_iter()
        .chain(players)
        .collect();
    let current = all.iter().position(|(audience, _)| *audience == play.audience).unwrap_or(0);
    let mut chosen = current;
    let list = egui::ComboBox::from_id_salt("audience").width(110.0).truncate().show_index(
        ui,
        &mut chosen,
        all.len(),
        |index| all[index].1.clone(),
    );
    list.on_hover_text(
        "Whose eyes you look through. As a player, you also have only their rights.\nKey: M\nCommand: as",
    );
    if crate::panels::takes_key(ui, plain_key(Key::M)) {
        chosen = (current + 1) % all.len();
    }
    if chosen != current {
        play.look_through(all[chosen].0);
    }
}

fn strip(play: &mut Play, ui: &mut Ui) {
    ui.set_width(STRIP - 20.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    if ui.ctx().viewport_rect().height() < 700.0 {
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.y) = (21.0, 2.0);
    }
    for (index, group) in TOOLS.into_iter().enumerate() {
        let (is_gm, is_joined) = (play.is_gm(), play.live.known.guest().is_some());
        let is_open = |tool: Tool| tool.is_for_players() || is_gm && !(is_joined && tool.is_for_the_host());
        let mut open = group.iter().filter(|entry| is_open(entry.tool)).peekable();
        if index > 0 && open.peek().is_some() {
            ui.add_space(5.0);
        }
        for entry in open {
            let button = egui::Button::new(entry.label)
                .selected(play.tool == entry.tool)
                .min_size(vec2(STRIP - 20.0, 0.0));
            if keyed(ui, button, plain_key(entry.key), &format!("{}\nCommand: {}", entry.help, entry.command))
            {
                (play.tool, play.gesture, play.brush.portal) = (entry.tool, None, None);
            }
        }
    }
}

/// What just happened, and how to use the tool in hand.
fn hint(play: &mut Play, ui: &mut Ui) {
    let say = |ui: &mut Ui, text: RichText| _ = ui.add(egui::Label::new(text).wrap());
    let entry = TOOLS.into_iter().flatten().find(|entry| entry.tool == play.tool);
    if let Some(carried) = &play.carried {
        say(
            ui,
            RichText::new(carried.hint(play.map().is_some_and(|map| play.game().maps[&map].maze.is_some()))),
        );
    } else if play.tool == Tool::Portal && play.brush.portal.is_some() {
        say(ui, RichText::new("Now click its other end, on this map or another."));
    } else if play.tool != Tool::Select {
        say(ui, RichText::new(entry.map_or("Click where they arrive.", |entry| entry.help)));
    } else if play.edited_path().is_some() {
        say(
            ui,
            RichText::new(
                "Click a square to add to the path, and right-click or hold to take away. Its button or Escape ends.",
            ),
        );
    }
    match play.tool {
        Tool::Wall => {
            _ = ui.horizontal(|ui| {
                for kind in ["wall", "window", "terrain", "one-way", "curtain"] {
                    ui.selectable_value(&mut play.brush.wall, kind, kind);
                }
            })
        }
        Tool::Door => _ = ui.checkbox(&mut play.brush.is_secret_door, "Secret"),
        Tool::Circle | Tool::Cone | Tool::Line | Tool::Draw => {
            let current = play.brush.colour.unwrap_or(play.game().colour_of(play.who()));
            play.brush.colour = fields::swatches(ui, current).or(play.brush.colour);
        }
        Tool::Reveal | Tool::Hide => {
            _ = ui.horizontal(|ui| {
                for (name, command) in
                    [("Reveal the whole map", "fog reveal"), ("Reset the fog", "fog reset")]
                {
                    fields::button(play, ui, name, command);
                }
            })
        }
        _ => {}
    }
    toast(play, ui);
}

pub(super) fn toast(play: &Play, ui: &mut Ui) {
    if let Some(toast) = &play.toast {
        ui.add(
            egui::Label::new(RichText::new(&toast.text).color(if toast.is_error { ERROR } else { TEXT }))
                .wrap(),
        );
    }
}
