//! The choices that the window opens with, over the built-in labyrinth.

use std::path::{Path, PathBuf};

use egui::{Align2, Button, Key, Response, RichText, vec2};
use farscroll_link::Invite;
use farscroll_table::{Table, shortened};

use super::files::NewGame;
use super::{Action, App};
use crate::joining::Joining;
use crate::{IS_PAGE, Settings, panels};

pub(super) struct FirstScreen {
    last: Option<Last>,
}

#[derive(Clone)]
enum Last {
    File(PathBuf),
    Joined(Invite),
}

#[derive(Clone, Copy)]
enum Choice {
    Continue,
    OpenMap,
    NewLabyrinth,
    Join,
}

impl FirstScreen {
    pub(super) fn new(settings: &Settings) -> Self {
        let last = settings.last_game().and_then(|text| match Path::new(&text).is_file() {
            true => Some(Last::File(text.into())),
            false => text.parse().ok().map(Last::Joined),
        });
        Self { last }
    }

    fn show(&self, ui: &egui::Context) -> Option<Choice> {
        let last = self.last.as_ref().map_or("No game yet".to_owned(), |last| match last {
            Last::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            Last::Joined(invite) => invite.address(),
        });
        let choices = [
            (Choice::Continue, "Continue", &*shortened(&last, 20)),
            (Choice::OpenMap, "Open Map", "Or a pack or a game"),
            (Choice::NewLabyrinth, "New Labyrinth", "Run one as the GM"),
            (Choice::Join, "Join", "With an invite"),
        ];
        let mut chosen = None;
        panels::panel(ui, "first screen", Align2::CENTER_BOTTOM, vec2(0.0, -52.0), |ui| {
            ui.set_width(4.0 * 140.0);
            ui.columns(choices.len(), |columns| {
                for (ui, (choice, name, about)) in columns.iter_mut().zip(choices) {
                    ui.vertical_centered_justified(|ui| {
                        let is_offered = self.last.is_some() || !matches!(choice, Choice::Continue);
                        let button = Button::new(RichText::new(name).size(16.0)).min_size(vec2(0.0, 38.0));
                        chosen = chosen.or(ui.add_enabled(is_offered, button).clicked().then_some(choice));
                        ui.add(egui::Label::new(RichText::new(about).color(panels::FAINT)).truncate());
                    });
                }
            });
        });
        chosen
    }
}

impl App {
    /// Notes the open game as the one to continue.
    pub(super) fn note_game(&self) {
        let guest = self.play.as_ref().filter(|_| !IS_PAGE).and_then(|play| play.live.known.guest());
        let file = self.table().and_then(Table::path).and_then(|path| std::path::absolute(path).ok());
        let game = guest.map(|guest| guest.invite().link()).or_else(|| Some(file?.to_str()?.to_owned()));
        game.iter().for_each(|game| self.settings.note_game(game));
    }

    /// It stays while its user only walks about, and goes with Escape or once they take up the GM's work.
    pub(super) fn follow_first_screen(&mut self, map: &Response) -> Option<Action> {
        let (ui, play) = (&map.ctx, self.play.as_ref()?);
        let is_asking = self.starting.is_some()
            || self.joining.is_some()
            || self.opening.is_some()
            || self.question.is_some();
        let is_dismissed = ui.input(|input| input.key_pressed(Key::Escape))
            && ui.memory(|memory| memory.top_modal_layer().is_none());
        self.first_screen.take_if(|_| {
            play.sees_all() || play.is_editing() || play.is_talking() || is_dismissed && !is_asking
        });
        let screen = self.first_screen.as_ref().filter(|_| !is_asking)?;
        match (screen.show(ui)?, screen.last.clone()) {
            (Choice::OpenMap, _) => return Some(Action::Open),
            (Choice::Join, _) => return Some(Action::Join),
            (Choice::NewLabyrinth, _) => self.ask_for_game_file(NewGame::Labyrinth),
            (Choice::Continue, Some(Last::File(path))) => self.open(path, Default::default(), ui),
            (Choice::Continue, Some(Last::Joined(invite))) => {
                _ = self.joining.insert(Joining::new(invite.link())).connect(ui, invite.link())
            }
            (Choice::Continue, None) => {}
        }
        ui.request_repaint();
        None
    }
}
