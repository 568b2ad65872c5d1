//! The viewer's state. It needs no window.

mod actions;
mod files;
mod frame;
mod start;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use farscroll_chunker::Options;
use farscroll_link::{Guest, Invite};
use farscroll_table::{Knowledge, Table};
use farscroll_world::{Camera, Pack};
use glam::UVec2;

use crate::controls::{self, Controls, Grab};
use crate::dialog::Prompt;
use crate::export::Exporting;
use crate::joining::{self, Joining, Outcome};
use crate::opening::{self, Opened};
use crate::pace::{self, Pace};
use crate::picker::Picker;
use crate::play::Play;
use crate::question::Question;
use crate::scene::Whereabouts;
use crate::showing::Showing;
use crate::stage::Framing;
use crate::task::Task;
use crate::workshop::Workshop;
use crate::{Error, IMPORTER, IS_PAGE, Overlays, Settings, builtin, builtin_labyrinth, panels};

pub(crate) use actions::{Action, Switch};

pub(crate) const NAME: &str = "Farscroll";
const MOST_NOTICES: usize = 4;

/// What the window starts with.
#[derive(Default)]
pub struct Launch {
    /// A game, a pack or a raw map. With `None`, the built-in labyrinth.
    pub file: Option<PathBuf>,
    /// A hosted game to join, in place of a file.
    pub invite: Option<Invite>,
    /// How to read `file` if it is a raw map.
    pub import: Options,
    pub framing: Framing,
    pub settings: Settings,
}

pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) is_error: bool,
}

/// Where a map that is being viewed came from.
pub(crate) struct Origin {
    /// What the user opened.
    pub(crate) file: PathBuf,
    /// That, or its pack in the cache.
    pub(crate) pack: PathBuf,
}

pub struct App {
    ui: egui::Context,
    pub(crate) showing: Option<Showing>,
    /// `None` in a game.
    origin: Option<Origin>,
    pub(crate) play: Option<Play>,
    /// With how the file is being read.
    pub(crate) opening: Option<(Task<Opened>, Options)>,
    question: Option<Question>,
    /// For a raw map that is being viewed.
    workshop: Option<Workshop>,
    exporting: Option<Exporting>,
    /// The view that the command line asked for, while its file is being opened.
    launching: Option<Framing>,
    /// Why that file could not be opened, which ends the program.
    launch_failure: Option<Error>,
    picker: Option<Picker>,
    /// Asks where to save a new game.
    starting: Option<(Prompt, files::NewGame)>,
    joining: Option<Joining>,
    first_screen: Option<start::FirstScreen>,
    pub settings: Settings,
    pace: Pace,
    shows_settings: bool,
    pub(crate) notices: Vec<Notice>,
    controls: Controls,
    overlays: Overlays,
    overlays_in_editor: Overlays,
    /// The revision at which the user was told that leaving would lose their work.
    warned_at: Option<u64>,
    shows_figures: bool,
    screen: UVec2,
    /// These two are for Stats to show.
    pub adapter: String,
    pub frame_time: Duration,
    pub(crate) pending: usize,
    pub(crate) hides_overlays: bool,
}

impl App {
    /// Fails at once on a game or a pack that cannot be opened. A raw map is chunked in the background.
    pub fn new(ui: &egui::Context, launch: Launch) -> Result<Self, Error> {
        let Launch { file, invite, import, framing, settings } = launch;
        let mut app = Self { settings, ..Self::empty(ui, framing) };
        match file {
            _ if let Some(invite) = invite => {
                let ui = ui.clone();
                app.play(joining::join(&invite, move || ui.request_repaint())?, framing);
            }
            None => app.welcome(framing)?,
            Some(path) if farscroll_table::is_game(&path) => app.play(Table::open(&path, IMPORTER)?, framing),
            Some(path) if !path.exists() || opening::is_meant_as_pack(&path) => {
                let pack = opening::open_pack(&path)?;
                app.show(pack.into(), Some(Origin { file: path.clone(), pack: path }), Vec::new(), framing);
            }
            Some(path) => {
                (app.opening, app.launching) =
                    (Some((opening::start(path, import.clone(), None, ui), import)), Some(framing))
            }
        }
        Ok(app)
    }

    /// In a hosted game.
    pub fn joined(ui: &egui::Context, guest: Guest, framing: Framing) -> Self {
        let mut app = Self::empty(ui, framing);
        app.play(guest, framing);
        app
    }

    /// On a pack that has no file here.
    pub fn viewing(ui: &egui::Context, pack: Pack, framing: Framing) -> Self {
        let mut app = Self::empty(ui, framing);
        app.show(pack.into(), None, Vec::new(), framing);
        app
    }

    fn welcome(&mut self, framing: Framing) -> Result<(), Error> {
        self.play(builtin_labyrinth(None)?, framing);
        self.play.iter_mut().for_each(|play| play.welcome(builtin::PLAYER));
        self.first_screen = Some(start::FirstScreen::new(&self.settings));
        Ok(())
    }

    pub(crate) fn empty(ui: &egui::Context, framing: Framing) -> Self {
        panels::set_style(ui);
        Self {
            ui: ui.clone(),
            showing: None,
            origin: None,
            play: None,
            opening: None,
            question: None,
            workshop: None,
            exporting: None,
            launching: None,
            launch_failure: None,
            picker: None,
            starting: None,
            joining: None,
            first_screen: None,
            settings: Settings::default(),
            pace: Pace::default(),
            shows_settings: false,
            notices: Vec::new(),
            overlays: framing.overlays,
            overlays_in_editor: Overlays { grid: true, ..Overlays::default() },
            warned_at: None,
            controls: Default::default(),
            shows_figures: false,
            screen: UVec2::ONE,
            adapter: String::new(),
            frame_time: Duration::ZERO,
            pending: 0,
            hides_overlays: false,
        }
    }

    pub(crate) fn show(
        &mut self,
        pack: Arc<Pack>,
        origin: Option<Origin>,
        mut notes: Vec<String>,
        framing: Framing,
    ) {
        if let Some(px) =
            pack.map().px_per_square().filter(|_| pack.manifest().grid_assumed && notes.is_empty())
        {
            notes.push(farscroll_chunker::assumed_grid_note(px, ""));
        }
        for note in notes {
            self.notify(format!("{}: {note}", pack.manifest().title), false);
        }
        (self.play, self.workshop, self.first_screen) = (None, None, None);
        (self.showing, self.origin) =
            (Some(Showing::new(&self.ui, Arc::new(pack.into()), framing, self.screen)), origin);
    }

    pub(crate) fn play(&mut self, game: impl Into<Whereabouts>, framing: Framing) {
        self.notices.clear();
        (self.showing, self.workshop, self.first_screen) = (None, None, None);
        self.play
            .insert(Play::new(&self.ui, game.into(), framing))
            .follow_the_game(&mut self.showing, self.screen);
        self.note_game();
    }

    pub fn camera(&self) -> Option<Camera> {
        self.showing.as_ref().map(|showing| showing.rig.camera())
    }

    /// The tiles and chunks that the last frame was still waiting for.
    pub fn pending(&self) -> usize {
        self.pending
    }

    /// Whether a host has yet to answer, or to tell of what is in view.
    pub fn is_waiting(&self) -> bool {
        let guest = self.play.as_ref().and_then(|play| play.live.known.guest());
        guest.is_some_and(|guest| !guest.client.is_idle() && !guest.has_ended())
    }

    /// The open game, if it is on this machine.
    pub fn table(&self) -> Option<&Table> {
        self.play.as_ref()?.live.known.table()
    }

    /// The open game, as far as it is known here.
    pub fn known(&self) -> Option<&dyn Knowledge> {
        self.play.as_ref().map(|play| &*play.live.known)
    }

    /// Where a token is drawn.
    pub fn place_of(&self, token: &str) -> Option<glam::DVec2> {
        self.play.as_ref()?.live.place_of(self.known()?.game().token_named(token)?)
    }

    /// Lets guests at a hosted game again, after it has been read or updated. They wait until then.
    pub fn release(&mut self) {
        self.play.iter_mut().for_each(|play| play.live.known.release());
    }

    pub(crate) fn is_joined(&self) -> bool {
        self.play.as_ref().is_some_and(|play| play.live.known.guest().is_some())
    }

    /// The game's name, or that of the map that is being viewed.
    pub fn title(&self) -> Option<String> {
        if let Some(known) = self.play.as_ref().map(|play| &play.live.known)
            && let Some(guest) = known.guest()
        {
            return Some(format!(
                "{} at {}",
                known.game().person_name(known.person()),
                guest.invite().address()
            ));
        }
        let game = self
            .table()
            .and_then(Table::path)
            .and_then(Path::file_stem)
            .map(|stem| stem.to_string_lossy().into_owned());
        game.or_else(|| self.is_unsaved().then(|| "Labyrinth".to_owned()))
            .or_else(|| Some(self.showing.as_ref()?.stage.land().pack()?.manifest().title.clone()))
    }

    /// For a title bar or a tab.
    pub fn caption(&self) -> String {
        self.title()
            .map_or(NAME.to_owned(), |title| format!("{} - {NAME}", title.replace(char::is_control, " ")))
    }

    /// What would bring this view back.
    pub fn framing(&self) -> Framing {
        self.showing.as_ref().map(|showing| showing.rig.framing()).unwrap_or_default()
    }

    /// The graphics device is gone, and all that it held.
    pub fn forget_textures(&mut self) {
        self.play.iter_mut().for_each(Play::forget_pictures);
        let tv = self.play.as_mut().and_then(|play| play.tv.as_mut()).and_then(|tv| tv.showing.as_mut());
        tv.into_iter().chain(&mut self.showing).for_each(|showing| showing.stage.forget_tiles());
    }

    /// Whether a game is being played that has no file.
    pub(crate) fn is_unsaved(&self) -> bool {
        self.table().is_some_and(|table| table.path().is_none())
    }

    pub(crate) fn is_editing(&self) -> bool {
        self.play.as_ref().is_some_and(Play::is_editing)
    }

    fn overlays(&self) -> Overlays {
        if self.is_editing() { self.overlays_in_editor } else { self.overlays }
    }

    pub(crate) fn take_launch_failure(&mut self) -> Option<Error> {
        self.launch_failure.take()
    }

    pub(crate) fn notify(&mut self, text: String, is_error: bool) {
        if self.notices.iter().all(|notice| notice.text != text) {
            self.notices.push(Notice { text, is_error });
            self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
            self.ui.request_repaint();
        }
    }

    /// Sets the size of the map's view, in physical pixels.
    pub fn resize(&mut self, screen: UVec2) {
        self.screen = screen.max(UVec2::ONE);
        let covered = if self.is_on(Switch::Cuts) {
            ((crate::workshop::WIDTH + 30.0) * self.ui.pixels_per_point()) as u32
        } else {
            0
        };
        if let Some(Showing { stage, rig, .. }) = &mut self.showing {
            rig.resize(stage.land(), self.screen);
            if self.play.is_none() {
                rig.covered[1].x = covered;
            }
        }
    }

    /// Takes one frame's input, and lays out the panels.
    pub fn update(&mut self, ui: &mut egui::Ui) {
        self.resize(controls::screen_size(ui.ctx()));
        self.play.iter_mut().for_each(|play| play.catch_up(&mut self.showing, self.screen));
        if !IS_PAGE {
            self.follow_joining(ui.ctx());
            self.follow_files(ui.ctx());
            self.follow_start(ui.ctx());
            self.follow_export(ui.ctx());
        }
        let map = ui.interact(ui.ctx().viewport_rect(), egui::Id::unique("map"), egui::Sense::DRAG);
        let mut actions = panels::show(self, &map);
        if !IS_PAGE {
            self.follow_workshop(&map);
            actions.extend(self.follow_first_screen(&map));
        }
        let grab = self
            .play
            .as_ref()
            .map(Play::grab)
            .or(self.workshop.as_ref().map(Workshop::grab))
            .unwrap_or(Grab::ALL);
        if let Some(play) = &mut self.play {
            play.update(&map, &mut self.showing, self.screen);
            actions.extend(std::mem::take(&mut play.wants_a_map).then_some(Action::Open));
            std::mem::take(&mut play.notices)
                .into_iter()
                .for_each(|(text, is_error)| self.notify(text, is_error));
        }
        actions.into_iter().for_each(|action| self.act(action));
        if let Some(showing) = &mut self.showing {
            let grab = self.play.as_ref().and_then(Play::grab_in_editor).unwrap_or(grab);
            let grab = Grab {
                left_button: grab.left_button || self.play.as_ref().is_some_and(Play::is_finger_on_ground),
                ..grab
            };
            self.controls.steer(&mut showing.rig, &map, grab);
            showing.advance(ui.ctx());
            let is_moving = self.settings.lowers_resolution && showing.rig.motion() != Default::default();
            self.pace.step(ui.input(|input| input.time), is_moving);
            if self.pace.coarseness() > 1 {
                ui.request_repaint_after_secs(pace::REST as f32);
            }
        }
        panels::note_typing(ui.ctx());
    }

    fn follow_joining(&mut self, ui: &egui::Context) {
        match self.joining.as_mut().map_or(Outcome::Waiting, |joining| joining.show(ui)) {
            Outcome::Waiting => return,
            Outcome::Cancelled => {}
            Outcome::Joined(guest) => self.play(*guest, Framing::default()),
            Outcome::Pack(url) => self.open(url, Options::default(), ui),
        }
        self.joining = None;
    }
}
