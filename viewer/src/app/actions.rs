//! What the toolbar can ask for, and what each does.

use super::{App, files};
use crate::joining::Joining;
use crate::picker::Picker;
use crate::play::Play;
use crate::rig::native_zoom;
use crate::showing::Showing;
use crate::{Framing, IS_PAGE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Open,
    Export,
    StartGame,
    Edit,
    Host,
    Join,
    Leave,
    Toggle(Switch),
    ShowWholeMap,
    /// To the token in use, or with none to the whole map.
    GoHome,
    ActualSize,
    CancelOpening,
    /// Saves the settings, with the budgets as they now are.
    Choose {
        lowers_resolution: bool,
    },
    Dismiss(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Switch {
    Grid,
    Walls,
    Chunks,
    Cuts,
    Figures,
    Settings,
}

impl App {
    pub(crate) fn offers(&self, switch: Switch) -> bool {
        match switch {
            Switch::Chunks if IS_PAGE || self.is_joined() || self.is_editing() => false,
            Switch::Walls | Switch::Chunks => self.play.as_ref().is_none_or(Play::sees_all),
            Switch::Cuts => self.workshop.is_some(),
            Switch::Grid | Switch::Figures => true,
            Switch::Settings => self.shows_figures,
        }
    }

    pub(crate) fn is_on(&self, switch: Switch) -> bool {
        match switch {
            Switch::Grid => self.overlays().grid,
            _ if !self.offers(switch) => false,
            Switch::Walls => self.overlays().walls,
            Switch::Chunks => self.overlays().chunks,
            Switch::Cuts => self.workshop.as_ref().is_some_and(|workshop| workshop.is_shown),
            Switch::Figures => self.shows_figures,
            Switch::Settings => self.shows_settings,
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        let is_home = action == Action::GoHome && self.play.as_mut().is_some_and(Play::go_home);
        let overlays = if self.is_editing() { &mut self.overlays_in_editor } else { &mut self.overlays };
        match (action, &mut self.showing) {
            (
                Action::Open
                | Action::Export
                | Action::StartGame
                | Action::Host
                | Action::Join
                | Action::Leave,
                _,
            ) if IS_PAGE => {}
            (Action::Open, _) if self.picker.is_none() => self.picker = Some(Picker::for_map(&self.ui)),
            (Action::StartGame, _) => self.ask_for_game_file(files::NewGame::AsShown),
            (Action::Edit, _) => self.play.iter_mut().for_each(|play| play.set_editing(!play.is_editing())),
            (Action::Export, Some(_)) => {
                self.ask_for_export().unwrap_or_else(|error| self.notify(error.to_string(), true))
            }
            (Action::Toggle(Switch::Cuts), _) => {
                self.workshop.iter_mut().for_each(|workshop| workshop.is_shown ^= true)
            }
            (Action::Host, _) => self.play.iter_mut().for_each(|play| {
                play.set_editing(false);
                if play.live.known.host().is_some() { play.show_players() } else { play.host() }
            }),
            (Action::Join, _) => self.joining = self.may_leave().then(|| Joining::new(String::new())),
            (Action::Leave, _) => {
                self.welcome(Framing::default()).unwrap_or_else(|error| self.notify(error.to_string(), true))
            }
            (Action::Toggle(Switch::Grid), _) => overlays.grid ^= true,
            (Action::Toggle(Switch::Walls), _) => overlays.walls ^= true,
            (Action::Toggle(Switch::Chunks), _) => overlays.chunks ^= true,
            (Action::Toggle(Switch::Figures), _) => self.shows_figures ^= true,
            (Action::Toggle(Switch::Settings), _) => self.shows_settings ^= true,
            (Action::Choose { lowers_resolution }, _) => {
                self.settings.lowers_resolution = lowers_resolution;
                self.settings.save().unwrap_or_else(|error| self.notify(error.to_string(), true))
            }
            (Action::ShowWholeMap | Action::GoHome, Some(Showing { rig, .. })) if !is_home => {
                rig.show_whole_map()
            }
            (Action::ActualSize, Some(Showing { stage, rig, .. })) => {
                rig.zoom_to(native_zoom(stage.land()), rig.camera().screen_rect().centre())
            }
            (Action::CancelOpening, _) => (self.opening, self.launching) = (None, None),
            (Action::Dismiss(index), _) if index < self.notices.len() => _ = self.notices.remove(index),
            _ => {}
        }
        self.ui.request_repaint();
    }
}
