//! The row of tabs, and what the editor offers when none is in front.

use egui::{Button, RichText, Ui};
use farscroll_table::quoted;
use farscroll_world::{Kind, Slot, fold};

use super::Play;
use crate::panels::FAINT;
use crate::play::panels::{self, fields};

/// In logical pixels: what the bar needs besides its tabs.
const BESIDE_TABS: f32 = 430.0;

pub(super) struct NewGroup {
    /// While it is empty, one is made up.
    name: String,
    size: String,
    terrain: Kind,
}

impl Default for NewGroup {
    fn default() -> Self {
        Self {
            name: String::new(),
            size: "30x20".to_owned(),
            terrain: Kind::named("rock").unwrap_or_default(),
        }
    }
}

/// Any text as a name that commands take, with a number if it `is_taken`.
pub(super) fn free_name(text: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let text = fold(text);
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String =
        if words.is_empty() { "new".to_owned() } else { words.join("-").chars().take(40).collect() };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

impl Play {
    /// `start` is a sign, or a group's name and a dot.
    pub(super) fn free_object_name(&self, start: &str, text: &str) -> String {
        start.to_owned() + &free_name(text, |name| self.game().find(&format!("{start}{name}")).is_some())
    }

    /// Gives a command that names its result, and shows that.
    pub(super) fn make_and_show(&mut self, line: &str) {
        self.command_then(line, |play, value| {
            play.command(&format!("show {}", value["object"].as_str().unwrap_or_default()))
        });
    }
}

pub(super) fn show(play: &mut Play, ui: &mut Ui) {
    ui.horizontal(|ui| {
        if ui.button("Game").on_hover_text("Back to the game's map. The tabs stay open.").clicked() {
            play.set_editing(false);
        }
        let room = (ui.ctx().viewport_rect().width() - BESIDE_TABS).max(120.0);
        let (mut brought, mut closed) = (None, None);
        egui::ScrollArea::horizontal().max_width(room).show(ui, |ui| {
            for (place, tab) in play.editor.tabs.iter().enumerate() {
                let is_front = play.editor.front == Some(place);
                ui.spacing_mut().item_spacing.x = 1.0;
                let label = ui.add(Button::new(&tab.name).selected(is_front));
                if is_front
                    && ui.data_mut(|data| {
                        std::mem::replace(data.get_temp_mut_or_default(ui.scope_id()), tab.name.clone())
                    }) != tab.name
                {
                    label.scroll_to_me(Some(egui::Align::Center));
                }
                ui.spacing_mut().item_spacing.x = 6.0;
                let (cross, name) =
                    (ui.add(Button::new("×").selected(is_front)), format!("Close {}", tab.name));
                cross.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
                brought = brought.or(label.clicked().then_some(place));
                closed = closed
                    .or((cross.on_hover_text(name).clicked() || label.middle_clicked()).then_some(place));
            }
        });
        brought.into_iter().for_each(|place| play.bring_tab(Some(place)));
        closed.into_iter().for_each(|place| play.close_tab(place));
        let more = Button::new("New tab").selected(play.editor.front.is_none());
        if ui.add(more).on_hover_text("Make a group, or open any object.\nCommand: show").clicked() {
            play.bring_tab(None);
        }
        ui.separator();
        panels::undo_buttons(play, ui);
        panels::talk_buttons(play, ui);
    });
}

/// A drop-down of the terrains. Returns the one that is newly chosen.
pub(super) fn terrains(play: &Play, ui: &mut Ui, current: Kind) -> Option<Kind> {
    let own = play.game().kinds().filter(|(kind, _)| kind.slot() == Slot::Terrain);
    let all: Vec<(Kind, &str)> = [(Kind::NONE, "none")].into_iter().chain(own).collect();
    fields::drop_down(ui, "Terrain", current, &all)
}

pub(super) fn start(play: &mut Play, ui: &mut Ui, height: f32) {
    ui.set_width(340.0);
    ui.heading("Build a map");
    let offered = play.free_object_name("$", "map");
    let NewGroup { name, size, terrain } = &mut play.editor.new_group;
    for (label, text, hint) in [("Name", &mut *name, &offered[1..]), ("Squares", size, "30x20")] {
        ui.horizontal(|ui| {
            let label = fields::label(ui, label);
            ui.add(egui::TextEdit::singleline(text).hint_text(hint.to_owned())).labelled_by(label.id);
        });
    }
    let (name, terrain) = (name.trim().to_owned(), *terrain);
    let terrain = terrains(play, ui, terrain).unwrap_or(terrain);
    play.editor.new_group.terrain = terrain;
    let board = play.map().map(|map| play.game().maps[&map].clone());
    ui.horizontal(|ui| {
        if ui.button("New group").on_hover_text("Command: group new").clicked() {
            let (size, terrain) =
                (play.editor.new_group.size.replace(' ', ""), play.game().kind_name(terrain));
            let name = if name.is_empty() { offered } else { play.free_object_name("$", &name) };
            play.make_and_show(&format!("group new {} --terrain {terrain} => {name}", quoted(&size)));
            play.editor.new_group.name.clear();
        }
        let Some(board) = board else { return };
        let group =
            board.group.and_then(|group| play.game().objects.get(&group)).map(|group| group.name.clone());
        let (name, map) = (play.free_object_name("$", &board.name), play.game().gm_map());
        if board.pack.is_some() && play.game().pieces_on(map).next().is_none() || group.is_some() {
            let help = "Edit the map that you are on. Players see each edit at once.\nCommand: group open";
            if ui.button("Edit this map").on_hover_text(help).clicked() {
                match group {
                    Some(group) => play.command(&format!("show {group}")),
                    None => play.make_and_show(&format!("group open => {name}")),
                }
            }
        } else if let Some(view) = play.left_view {
            let help = "Make a group of the part of this map that was on the screen.\nCommand: group open";
            if ui.button("Copy what was in view").on_hover_text(help).clicked() {
                let [from, to] =
                    [view.min, view.max].map(|corner| farscroll_table::point_text(corner.floor()));
                play.make_and_show(&format!("group open {from} {to} => {name}"));
            }
        }
    });
    ui.separator();
    let names: Vec<String> = play.game().object_names().filter(|name| !name.contains('.')).collect();
    panels::scrolling(ui, (height * 0.3).min(30.0 * names.len() as f32), |ui| {
        ui.horizontal_wrapped(|ui| {
            names
                .iter()
                .for_each(|name| fields::button(play, ui, &format!("Show {name}"), &format!("show {name}")))
        });
    });
    let text = "Masks, tables of weights and scripts are made in the console: try `help mask`.";
    ui.add(egui::Label::new(RichText::new(text).color(FAINT)).wrap());
}
