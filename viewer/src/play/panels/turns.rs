//! The turn order, with its padlock and its path buttons.

use egui::{Align, Layout, RichText, Ui};
use farscroll_table::{Audience, Locks, Path, Turn, Turns, quoted};

use super::fields::{self, Form};
use super::icons;
use crate::panels::{ERROR, FAINT};
use crate::play::Play;

pub(super) const WIDTH: f32 = 270.0;
/// The name of the entry that is being dragged.
struct Dragged(String);

impl Play {
    fn turns(&self) -> Turns {
        self.live.known.turns(self.who().into()).into_owned()
    }

    fn controls(&self, name: &str) -> bool {
        self.game().token_named(name).is_some_and(|id| self.game().tokens[&id].obeys(self.who()))
    }

    /// The name of the token on top, if it is this person's to play.
    fn own_top(&self, turns: &Turns) -> Option<String> {
        turns
            .entries
            .first()
            .filter(|top| turns.has_top && self.controls(&top.token))
            .map(|top| top.token.clone())
    }

    /// For each frame. The window opens when a fight starts, and a player is told when their turn comes.
    pub(in crate::play) fn follow_turns(&mut self) {
        let turns = self.turns();
        let (was_on, now) = (self.last_turn.0 > 0, (turns.round, self.own_top(&turns)));
        self.shows_turns |= turns.round > 0 && !was_on;
        if std::mem::replace(&mut self.last_turn, now.clone()) != now
            && let Some(name) = now.1.filter(|_| !self.is_gm() && was_on)
        {
            self.say(format!("It is your turn: {name} is up."), false);
        }
        self.chat.follow_lock(turns.cannot_chat);
        let is_open = self.shows_turns;
        self.paths
            .pressed
            .retain(|name| is_open && turns.tracks && turns.entries.iter().any(|entry| entry.token == *name));
        self.paths.hovered = None;
    }

    fn go_to_entry(&mut self, name: &str) {
        let audience = Audience::from(self.who());
        let known = self.live.known.known_tokens(audience).unwrap_or_default();
        match self.game().token_named(name).filter(|id| known.contains(id)) {
            Some(id) if self.game().tokens[&id].is_open_to(audience) => self.go_to(id),
            Some(id) if Some(self.game().tokens[&id].map) == self.map() => {
                self.look_at = self.live.destination(id)
            }
            _ => self.say(format!("You cannot see {name} just now."), false),
        }
    }
}

pub(super) fn show(play: &mut Play, ui: &mut Ui, height: f32) {
    ui.set_width(WIDTH);
    let turns = play.turns();
    ui.horizontal(|ui| header(play, ui, &turns));
    let room = (height - if play.is_gm() { 230.0 } else { 130.0 }).max(56.0);
    let list = egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room);
    list.show_rows(ui, ui.spacing().interact_size.y, turns.entries.len(), |ui, places| {
        places
            .for_each(|place| _ = ui.push_id(&turns.entries[place].token, |ui| row(play, ui, &turns, place)));
    });
    if turns.entries.is_empty() {
        let text = if play.is_gm() {
            "Select the tokens that are fighting, and press Add."
        } else {
            "Nobody is in it yet."
        };
        ui.add(egui::Label::new(RichText::new(text).color(FAINT)).wrap());
    }
    ui.separator();
    if play.is_gm() { gms_buttons(play, ui, &turns) } else { players_buttons(play, ui, &turns) }
}

fn header(play: &mut Play, ui: &mut Ui, turns: &Turns) {
    if play.is_gm() {
        let line = if turns.tracks { "track off" } else { "track on" };
        let tip = format!("Record where each of these tokens goes in its turn.\nCommand: {line}");
        if icons::trail(ui, "Track paths", 7, turns.tracks).on_hover_text(tip).clicked() {
            play.command(line);
        }
    }
    ui.strong(if turns.round > 0 { format!("Round {}", turns.round) } else { "Turn order".to_owned() });
    if turns.tracks {
        let (button, tip) =
            (egui::Button::new("All paths").selected(play.paths.all), "Show every path, to you alone.");
        let end =
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(button).on_hover_text(tip));
        play.paths.all ^= end.inner.clicked();
    }
}

fn row(play: &mut Play, ui: &mut Ui, turns: &Turns, place: usize) {
    let (entry @ Turn { token: name, .. }, is_gm) = (&turns.entries[place], play.is_gm());
    let path = play.live.known.path_of(play.who().into(), play.map(), name).unwrap_or_default().into_owned();
    let size = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        if turns.tracks {
            tracking(play, ui, name, &path);
        }
        initiative(play, ui, entry);
        sum(play, ui, name, &path);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            icons::dot(ui, entry.colour, 6.0);
            let is_hidden = play.game().token_named(name).is_some_and(|id| play.game().tokens[&id].hidden);
            let text = RichText::new(fitted(name, ui.available_width()));
            let text = if is_hidden { text.italics().color(FAINT) } else { text };
            let button = egui::Button::selectable(place == 0 && turns.has_top, (text, egui::Atom::grow()));
            let sense = if is_gm { egui::Sense::click_and_drag() } else { egui::Sense::click() };
            ui.add(button.truncate().sense(sense).min_size(ui.available_size()))
        })
    });
    let (area, label) = (row.response.rect, row.inner.inner);
    if label.clicked() {
        play.go_to_entry(name);
    }
    label.dnd_set_drag_payload(Dragged(name.clone()));
    if !is_gm && !turns.tracks {
        return round_line(ui, turns, place, area);
    }
    label.context_menu(|ui| menu(play, ui, turns, name, &path));
    if ui.rect_contains_pointer(area.expand(1.5)) {
        play.paths.hovered = Some(name.clone());
        drop_on(play, ui, turns, place, area);
    }
    round_line(ui, turns, place, area);
}

/// Too long a name loses its middle, since copies differ only at the end.
fn fitted(name: &str, width: f32) -> String {
    const LETTER_WIDTH: f32 = 7.0;
    let (letters, room): (Vec<char>, _) =
        (name.chars().collect(), ((width - 18.0) / LETTER_WIDTH).max(6.0) as usize);
    if letters.len() <= room {
        return name.to_owned();
    }
    letters[..room - 4].iter().chain(&['…']).chain(&letters[letters.len() - 3..]).collect()
}

/// Those below it act in the next round.
fn round_line(ui: &Ui, turns: &Turns, place: usize, area: egui::Rect) {
    if place == turns.waiting && place > 0 {
        ui.painter().hline(area.x_range(), area.top() - 1.5, (1.0, FAINT));
    }
}

fn drop_on(play: &mut Play, ui: &Ui, turns: &Turns, place: usize, area: egui::Rect) {
    let Some(dragged) = egui::DragAndDrop::payload::<Dragged>(ui.ctx()) else { return };
    let from = turns.entries.iter().position(|entry| entry.token == dragged.0).filter(|&from| from != place);
    let Some(from) = from else { return };
    if super::takes_drop(ui, area, from < place) {
        play.command(&format!("turn move {} {}", quoted(&dragged.0), place + 1));
    }
}

fn initiative(play: &mut Play, ui: &mut Ui, entry: &Turn) {
    let (current, name) =
        (entry.initiative.map(|value| value.to_string()).unwrap_or_default(), quoted(&entry.token));
    if !play.is_gm() {
        ui.add_sized([28.0, 24.0], egui::Label::new(current));
        return;
    }
    let (field, typed) = fields::entry(ui, ui.scope_id().with("initiative"), "–", &current, 44.0);
    field.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::TextInput, true, format!("Initiative of {}", entry.token))
    });
    field.on_hover_text("Its initiative: a number, or dice such as d20+2.\nCommand: turn set");
    match typed.as_deref() {
        Some("") => play.command(&format!("turn set {name} none")),
        Some(typed) => play.command(&format!("turn set {name} {}", quoted(typed))),
        None => {}
    }
}

/// From the right: the path button, and the mover's dot.
fn tracking(play: &mut Play, ui: &mut Ui, name: &str, path: &Path) {
    let is_pressed = play.paths.pressed.iter().any(|pressed| pressed == name);
    let tip = match play.controls(name) {
        true => {
            "Edit its path, on your screen alone. Click a square to add to it, and right-click to take away.\nCommand: path add"
        }
        false => "Keep its path showing, on your screen alone.",
    };
    if icons::trail(ui, &format!("Path of {name}"), 5, is_pressed).on_hover_text(tip).clicked() {
        play.paths.pressed.retain(|pressed| pressed != name);
        play.paths.pressed.extend((!is_pressed).then(|| name.to_owned()));
        play.tool = crate::play::Tool::Select;
    }
    match path.mover {
        Some(colour) => icons::dot(ui, colour, 4.0)
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, format!("{name} has moved"))),
        None => _ = ui.allocate_space(egui::Vec2::splat(8.0)),
    }
}

fn sum(play: &Play, ui: &mut Ui, name: &str, path: &Path) {
    let token = play.game().token_named(name).map(|id| &play.game().tokens[&id]);
    let token = token.filter(|token| token.is_open_to(play.who().into()));
    let board = token.map(|token| token.map).or(play.map()).and_then(|map| play.game().maps.get(&map));
    let Some(board) = board.filter(|_| !path.dots.is_empty()) else { return };
    let is_beyond =
        token.and_then(|token| token.speed).is_some_and(|speed| path.sum() > board.in_units(speed));
    let label =
        ui.colored_label(if is_beyond { ERROR } else { FAINT }, format!("{} {}", path.sum(), board.units));
    if path.moves().nth(1).is_some() {
        label.on_hover_ui(|ui| {
            _ = ui
                .label(path.moves().map(|(subtotal, _)| subtotal.to_string()).collect::<Vec<_>>().join(" + "))
        });
    }
}

fn menu(play: &mut Play, ui: &mut Ui, turns: &Turns, name: &str, path: &Path) {
    let name = quoted(name);
    if turns.tracks {
        ui.add_enabled_ui(path.may_reset, |ui| {
            fields::button(play, ui, "Reset position", &format!("token reset {name}"))
        });
    }
    if play.is_gm() {
        fields::button(play, ui, "Roll its initiative", &format!("turn roll {name}"));
        fields::button(play, ui, "Remove from the order", &format!("turn remove {name}"));
    }
}

/// A button for a command, which is greyed out while there is none to give.
fn offer(play: &mut Play, ui: &mut Ui, name: &str, help: &str, line: Option<String>) {
    let button = ui.add_enabled(line.is_some(), egui::Button::new(name)).on_disabled_hover_text(help);
    if let Some(line) = line.filter(|line| button.on_hover_text(format!("{help}\nCommand: {line}")).clicked())
    {
        play.command(&line);
    }
}

fn gms_buttons(play: &mut Play, ui: &mut Ui, turns: &Turns) {
    let if_any = |line: &str| turns.entries.first().map(|_| line.to_owned());
    ui.horizontal(|ui| {
        let add = play
            .selection
            .first()
            .map(|&id| format!("turn add {}{}", play.names(&[id]), play.with_the_rest(id)));
        offer(play, ui, "Add", "Add the selected tokens.", add);
        let roll =
            turns.entries.iter().any(|entry| entry.initiative.is_none()).then(|| "turn roll".to_owned());
        offer(play, ui, "Roll", "Roll 1d20 for each entry that has no initiative.", roll);
        offer(play, ui, "Sort", "Sort by initiative. Drag a name to move it by hand.", if_any("turn sort"));
        offer(play, ui, "Clear", "End the fight.", if_any("turn clear"));
    });
    ui.horizontal(|ui| {
        let has_begun = turns.round > 1 || turns.waiting < turns.entries.len();
        offer(play, ui, "Previous", "Go back a turn.", if_any("turn previous").filter(|_| has_begun));
        let next = play.own_top(turns).map(|name| format!("turn next {}", quoted(&name)));
        offer(play, ui, "Next turn", "End the turn of the token on top.", next);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let line = if turns.locks.on { "lock off" } else { "lock on" };
            let tip = format!("Lock players' moves or chat out of turn.\nCommand: {line}");
            if icons::padlock(ui, "Locking", turns.locks.on).on_hover_text(tip).clicked() {
                play.command(line);
            }
        });
    });
    if turns.locks.on {
        ui.separator();
        options(play, ui, turns.locks);
    }
}

fn options(play: &mut Play, ui: &mut Ui, locks: Locks) {
    let pairs = [
        (
            "move",
            "Player Movement Lock",
            locks.movement,
            "Player moves with initiative",
            locks.move_initiative,
        ),
        ("chat", "Player Chat Lock", locks.chat, "Player chats with initiative", locks.chat_initiative),
    ];
    for (deed, lock, is_locked, exception, is_lifted) in pairs {
        Form::new(play, format!("lock {deed}")).switch(ui, lock, ["off", "on"], is_locked);
        ui.horizontal(|ui| {
            ui.add_space(18.0);
            Form::new(play, format!("lock {deed}-initiative")).switch(
                ui,
                exception,
                ["off", "on"],
                is_lifted,
            );
        });
    }
}

fn players_buttons(play: &mut Play, ui: &mut Ui, turns: &Turns) {
    ui.horizontal(|ui| {
        let next = play.own_top(turns).map(|name| format!("turn next {}", quoted(&name)));
        offer(play, ui, "End my turn", "Pass the turn on, when your token is on top.", next);
        let selected = play.selection.first().and_then(|id| play.game().tokens.get(id));
        let has_rolled =
            |name: &str| turns.entries.iter().any(|entry| entry.token == name && entry.initiative.is_some());
        let name =
            selected.filter(|token| token.obeys(play.who()) && !turns.locks.on && !has_rolled(&token.name));
        if let Some(name) = name.map(|token| quoted(&token.name))
            && ui.button("Roll initiative…").on_hover_text("Command: turn add").clicked()
        {
            let prompt = crate::dialog::Prompt::new(
                "Your dice, or the number that you rolled",
                "Roll",
                "1d20".to_owned(),
            );
            play.ask(prompt, move |dice| format!("turn add {name} {}", quoted(dice)));
        }
    });
    for (is_barred, text) in [
        (turns.cannot_move, "You cannot move just now."),
        (turns.cannot_chat, "You can only whisper just now."),
    ] {
        if is_barred {
            ui.colored_label(ERROR, text);
        }
    }
}
