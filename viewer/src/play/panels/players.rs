//! Hosting, and the people at the table.

use egui::{Color32, RichText, Ui};
use farscroll_link::{DEFAULT_LISTEN, HostOptions, NO_PAGE, Page};
use farscroll_table::{Audience, Person, Player, PlayerId, point_text, quoted};
use glam::DVec2;

use super::fields::{self, Form};
use crate::dialog::Prompt;
use crate::panels::{ERROR, FAINT};
use crate::play::Play;

const CONNECTED: Color32 = Color32::from_rgb(110, 214, 130);

/// The settings to host with, and why they last failed.
pub(in crate::play) struct Hosting {
    options: HostOptions,
    trouble: Option<String>,
}

impl Hosting {
    /// As the game was last hosted.
    pub(in crate::play) fn of(game: &farscroll_table::Game) -> Self {
        let last = game
            .hosting()
            .map(|last| HostOptions { listen: last.listen.clone(), public_url: last.public_url.clone() });
        Self { options: last.unwrap_or_default(), trouble: None }
    }
}

impl Play {
    /// Starts hosting, or starts again with other settings.
    pub(crate) fn host(&mut self) {
        let Some(here) = self.live.known.here() else { return };
        let started = here.host(&self.hosting.options, self.ui.clone());
        self.hosting.trouble = started.err().map(|error| crate::panels::sentence(&error.to_string()));
        self.chat.is_open |= self.hosting.trouble.is_none();
        self.is_edited = true;
        self.show_players();
    }

    pub(crate) fn show_players(&mut self) {
        if !self.is_gm() {
            self.look_through(Audience::Gm);
        }
        self.panel = Some(super::Panel::Players);
    }

    /// Puts one of someone's invites on the clipboard, by the number of its address.
    fn copy_invite(&mut self, name: &str, address: usize, renews: bool) {
        let line = format!("player invite {}{}", quoted(name), if renews { " --renew" } else { "" });
        let whose =
            if name == "gm" { "The GM's invite".to_owned() } else { format!("The invite for {name}") };
        self.command_then(&line, move |play, value| {
            let invite = address.checked_sub(1).map_or(&value["invite"], |other| &value["others"][other]);
            play.ui.copy_text(invite.as_str().unwrap_or_default().to_owned());
            play.say(format!("{whose} is copied. Send it to them alone."), false);
        });
    }
}

/// `centre` is the middle of the view, if there is one.
pub(super) fn show(play: &mut Play, ui: &mut Ui, centre: Option<DVec2>) {
    if !play.is_gm() {
        return play
            .game()
            .players
            .iter()
            .for_each(|(&id, player)| _ = ui.horizontal(|ui| name(play, ui, id, player)));
    }
    if play.live.known.table().is_some() {
        hosting(play, ui);
        let name = play.game().hosting().and_then(|hosting| hosting.gm_name.clone()).unwrap_or_default();
        Form::new(play, "player set gm".to_owned()).text(ui, "Your name", "--name", &name);
        ui.separator();
    }
    let is_hosted = play.live.known.host().is_some() || play.live.known.guest().is_some();
    for (id, player) in play.game().players.clone() {
        ui.push_id(id, |ui| person(play, ui, id, &player, is_hosted));
    }
    ui.horizontal_wrapped(|ui| {
        if ui.button("Add a player…").on_hover_text("Command: player add").clicked() {
            add(play);
        }
        if let Some(centre) = centre.filter(|_| is_hosted) {
            fields::button(
                play,
                ui,
                "Pull everyone here",
                &format!("pull {}", point_text((centre * 10.0).round() / 10.0)),
            );
        }
    });
    let is_shared = play.game().shares_fog();
    Form::new(play, "fog share".to_owned()).switch(ui, "The party shares its fog", ["off", "on"], is_shared);
}

fn at_the_end(ui: &mut Ui, label: &str) -> egui::Response {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.small_button(label)).inner
}

fn hosting(play: &mut Play, ui: &mut Ui) {
    let addresses: Vec<String> =
        play.live.known.host().iter().flat_map(|host| host.addresses()).map(|at| at.url.clone()).collect();
    // It waits for the fields below, which the same click may be leaving.
    let mut starts = false;
    ui.horizontal(|ui| match addresses.is_empty() {
        true => {
            starts = ui
                .button("Start hosting")
                .on_hover_text("Lets those with an invite join this game.")
                .clicked();
            ui.weak("Nobody can join now.");
        }
        false => {
            ui.colored_label(CONNECTED, "Hosting at");
            let stop =
                at_the_end(ui, "Stop").on_hover_text("Everyone is disconnected. Their invites stay good.");
            if stop.clicked() {
                play.live.known.here().into_iter().for_each(|here| here.stop_hosting());
            }
        }
    });
    addresses.iter().for_each(|url| {
        _ = ui.add(egui::Label::new(RichText::new(url).monospace().size(11.0)).selectable(true))
    });
    if addresses.first().is_some_and(|url| url.starts_with("http:")) {
        ui.colored_label(FAINT, "Only this machine can reach it.");
    }
    if !addresses.is_empty() && Page::embedded().is_none() {
        ui.colored_label(FAINT, "Players cannot join from a browser.")
            .on_hover_text(crate::panels::sentence(NO_PAGE));
    }
    play.hosting.trouble.iter().for_each(|trouble| _ = ui.colored_label(ERROR, trouble));
    if !addresses.is_empty() && play.live.known.table().is_some_and(|table| table.path().is_none()) {
        ui.colored_label(FAINT, "Save this game, or its invites end when the window closes.");
    }
    let header =
        egui::CollapsingHeader::new("Network settings").open(play.hosting.trouble.is_some().then_some(true));
    header.show(ui, |ui| {
        let HostOptions { listen, public_url } = &mut play.hosting.options;
        let mut has_changed = false;
        for (label, hint, text) in
            [("Listen at", DEFAULT_LISTEN, listen), ("Public URL", "a tunnel or a proxy", public_url)]
        {
            has_changed |= fields::text(ui, label, hint, text).map(|typed| *text = typed).is_some();
        }
        starts |= has_changed && (play.live.known.host().is_some() || play.hosting.trouble.is_some());
        if !addresses.is_empty() {
            ui.menu_button("A GM's invite…", |ui| {
                ui.label("It gives all of your rights, your files included.");
                invites(play, ui, "gm");
            });
        }
    });
    if starts {
        play.host();
    }
}

fn name(play: &Play, ui: &mut Ui, id: PlayerId, player: &Player) {
    super::icons::dot(ui, player.colour, 6.0);
    ui.label(farscroll_table::shortened(&player.name, 14));
    match play.game().connected.contains(&id) {
        _ if play.live.known.person() == Person::Player(id) => ui.colored_label(CONNECTED, "you"),
        true => ui.colored_label(CONNECTED, "connected"),
        false => ui.colored_label(FAINT, "away"),
    };
}

/// The buttons of a menu.
fn invites(play: &mut Play, ui: &mut Ui, name: &str) {
    let addresses = play.live.known.host().map(|host| host.addresses().to_vec()).unwrap_or_default();
    for (number, address) in addresses.iter().enumerate() {
        if ui
            .button(format!("Copy the invite for {}", address.url))
            .on_hover_text("Command: player invite")
            .clicked()
        {
            play.copy_invite(name, number, false);
        }
    }
    // It cannot be undone, so it takes a second click.
    ui.menu_button("Renew the invite…", |ui| {
        if ui
            .button("Revoke the old one, and copy a new one")
            .on_hover_text("Command: player invite --renew")
            .clicked()
        {
            play.copy_invite(name, 0, true);
        }
    });
}

fn person(play: &mut Play, ui: &mut Ui, id: PlayerId, player: &Player, is_hosted: bool) {
    let state = egui::collapsing_header::CollapsingState::load_with_default_open(
        ui.ctx(),
        ui.make_persistent_id(id),
        false,
    );
    let header = state.show_header(ui, |ui| {
        name(play, ui, id, player);
        let tip = "Copy their invite.\nCommand: player invite";
        if is_hosted && at_the_end(ui, "Invite").on_hover_text(tip).clicked() {
            play.copy_invite(&player.name, 0, false);
        }
    });
    header.body_unindented(|ui| {
        let mut form = Form::by_name(play, move |play| {
            format!("player set {}", quoted(play.game().person_name(Person::Player(id))))
        });
        form.text(ui, "Name", "--name", &player.name);
        form.colour(ui, "--colour", player.colour);
        ui.horizontal_wrapped(|ui| {
            if play.live.known.table().is_some() && ui.button("Look through their eyes").clicked() {
                play.look_through(Audience::Player(id));
            }
            if is_hosted {
                ui.menu_button("Invites…", |ui| invites(play, ui, &player.name));
            }
            ui.menu_button("Remove…", |ui| {
                fields::button(
                    play,
                    ui,
                    "Remove for good",
                    &format!("player remove {}", quoted(&player.name)),
                )
            });
        });
    });
    let theirs = play
        .game()
        .tokens
        .values()
        .filter(|token| token.owners.contains(&id))
        .map(|token| token.name.as_str());
    let theirs = farscroll_table::shortened(&theirs.take(8).collect::<Vec<_>>().join(", "), 40);
    ui.horizontal_wrapped(|ui| {
        ui.colored_label(
            FAINT,
            if theirs.is_empty() { "No token yet".to_owned() } else { format!("Plays {theirs}") },
        );
        let is_anothers = |token: &farscroll_table::TokenId| {
            play.game().tokens.get(token).is_some_and(|token| !token.owners.contains(&id))
        };
        let line = format!("token set {} --owner {}", play.names(&play.selection), quoted(&player.name));
        if play.selection.iter().any(is_anothers)
            && ui.small_button("Give selected").on_hover_text(format!("Command: {line}")).clicked()
        {
            play.command(&line);
        }
    });
    ui.separator();
}

pub(super) fn add(play: &mut Play) {
    play.ask(Prompt::new("The player's name", "Add", String::new()), |name| {
        format!("player add {}", quoted(name))
    });
}
