//! The viewer's state, and what each action does to it. It needs no window.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use farscroll_chunker::Options;
use farscroll_world::{Camera, Pack};
use glam::UVec2;

use crate::opening::{self, Opening};
use crate::rig::{Rig, native_zoom};
use crate::stage::{Frame, Framing, Shot, Stage};
use crate::{Error, Overlays, builtin, controls, panels};

const MOST_NOTICES: usize = 4;

/// What the window starts with.
#[derive(Default)]
pub struct Launch {
    /// A pack or a raw map. With `None`, the built-in map.
    pub file: Option<PathBuf>,
    /// How to read `file` if it is a raw map.
    pub import: Options,
    pub framing: Framing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Open,
    Toggle(Switch),
    ShowWholeMap,
    ActualSize,
    CancelOpening,
    Dismiss(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Switch {
    Grid,
    Walls,
    Chunks,
    Figures,
}

pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) is_error: bool,
}

/// The open map, and the camera on it.
pub(crate) struct Showing {
    pub(crate) stage: Stage,
    pub(crate) rig: Rig,
}

pub struct App {
    ui: egui::Context,
    pub(crate) showing: Option<Showing>,
    pub(crate) opening: Option<Opening>,
    /// The view that the command line asked for, while its file is being opened.
    launching: Option<Framing>,
    /// Why that file could not be opened, which ends the program.
    launch_failure: Option<Error>,
    dialog: Option<Receiver<Option<PathBuf>>>,
    pub(crate) notices: Vec<Notice>,
    controls: controls::Controls,
    overlays: Overlays,
    shows_figures: bool,
    screen: UVec2,
    pub(crate) adapter: String,
    pub(crate) frame_time: Duration,
    pub(crate) pending: usize,
    pub(crate) hides_overlays: bool,
}

impl App {
    /// Fails at once on a pack that cannot be opened. A raw map is chunked in the background.
    pub fn new(ui: &egui::Context, launch: Launch) -> Result<Self, Error> {
        let Launch { file, import, framing } = launch;
        match file {
            None => Ok(Self::on_pack(ui, builtin()?, framing)),
            Some(path) if !path.is_file() || opening::is_meant_as_pack(&path) => {
                Ok(Self::on_pack(ui, opening::open_pack(&path)?, framing))
            }
            Some(path) => Ok(Self {
                opening: Some(Opening::start(path, import, ui.clone())),
                launching: Some(framing),
                ..Self::empty(ui, framing)
            }),
        }
    }

    pub(crate) fn on_pack(ui: &egui::Context, pack: Pack, framing: Framing) -> Self {
        let mut app = Self::empty(ui, framing);
        app.show(pack, Vec::new(), framing);
        app
    }

    fn empty(ui: &egui::Context, framing: Framing) -> Self {
        panels::set_style(ui);
        Self {
            ui: ui.clone(),
            showing: None,
            opening: None,
            launching: None,
            launch_failure: None,
            dialog: None,
            notices: Vec::new(),
            overlays: framing.overlays,
            controls: Default::default(),
            shows_figures: false,
            screen: UVec2::ONE,
            adapter: String::new(),
            frame_time: Duration::ZERO,
            pending: 0,
            hides_overlays: false,
        }
    }

    fn show(&mut self, pack: Pack, mut notes: Vec<String>, framing: Framing) {
        if let Some(px) =
            pack.map().px_per_square().filter(|_| pack.manifest().grid_assumed && notes.is_empty())
        {
            notes.push(farscroll_chunker::assumed_grid_note(px, ""));
        }
        for note in notes {
            self.notify(format!("{}: {note}", pack.manifest().title), false);
        }
        let ui = self.ui.clone();
        let is_whole = framing.centre.is_none() && framing.zoom.is_none();
        let camera = framing.camera(
            pack.map(),
            if self.screen == UVec2::ONE { crate::window::FIRST_SIZE } else { self.screen },
        );
        let mut rig = Rig::new(Camera { screen: UVec2::ONE, ..camera }, is_whole);
        rig.resize(pack.map(), self.screen);
        self.showing = Some(Showing { stage: Stage::new(pack, move || ui.request_repaint()), rig });
    }

    pub fn camera(&self) -> Option<Camera> {
        self.showing.as_ref().map(|showing| showing.rig.camera())
    }

    pub fn title(&self) -> Option<&str> {
        self.showing.as_ref().map(|showing| showing.stage.pack().manifest().title.as_str())
    }

    pub(crate) fn is_on(&self, switch: Switch) -> bool {
        match switch {
            Switch::Grid => self.overlays.grid,
            Switch::Walls => self.overlays.walls,
            Switch::Chunks => self.overlays.chunks,
            Switch::Figures => self.shows_figures,
        }
    }

    pub(crate) fn take_launch_failure(&mut self) -> Option<Error> {
        self.launch_failure.take()
    }

    fn notify(&mut self, text: String, is_error: bool) {
        self.notices.push(Notice { text, is_error });
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
        self.ui.request_repaint();
    }

    /// Sets the size of the map's view, in physical pixels.
    pub(crate) fn resize(&mut self, screen: UVec2) {
        self.screen = screen.max(UVec2::ONE);
        if let Some(Showing { stage, rig }) = &mut self.showing {
            rig.resize(stage.map(), self.screen);
        }
    }

    /// Takes one frame's input, and lays out the panels.
    pub fn update(&mut self, ui: &mut egui::Ui) {
        let window = ui.ctx().viewport_rect();
        self.resize(controls::physical(window.size(), ui.ctx().pixels_per_point()).round().as_uvec2());
        self.follow_files(ui.ctx());
        let map = ui.interact(window, egui::Id::unique("map"), egui::Sense::DRAG);
        for action in panels::show(self, &map) {
            self.act(action);
        }
        if let Some(Showing { stage, rig }) = &mut self.showing {
            self.controls.steer(rig, &map);
            let seconds = ui.input(|input| input.stable_dt).clamp(0.001, 0.1);
            if rig.advance(stage.map(), seconds.into()) {
                ui.ctx().request_repaint();
            }
        }
    }

    fn act(&mut self, action: Action) {
        match (action, &mut self.showing) {
            (Action::Open, _) if self.dialog.is_none() => {
                self.dialog = Some(opening::ask_for_file(self.ui.clone()))
            }
            (Action::Toggle(Switch::Grid), _) => self.overlays.grid ^= true,
            (Action::Toggle(Switch::Walls), _) => self.overlays.walls ^= true,
            (Action::Toggle(Switch::Chunks), _) => self.overlays.chunks ^= true,
            (Action::Toggle(Switch::Figures), _) => self.shows_figures ^= true,
            (Action::ShowWholeMap, Some(Showing { rig, .. })) => rig.show_whole_map(),
            (Action::ActualSize, Some(Showing { stage, rig })) => {
                rig.zoom_to(native_zoom(stage.map()), rig.camera().screen_rect().centre())
            }
            (Action::CancelOpening, _) => (self.opening, self.launching) = (None, None),
            (Action::Dismiss(index), _) if index < self.notices.len() => _ = self.notices.remove(index),
            _ => {}
        }
        self.ui.request_repaint();
    }

    /// Opens what was dropped or chosen, and shows what has finished opening.
    fn follow_files(&mut self, ui: &egui::Context) {
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        let chosen = self.dialog.as_ref().and_then(|dialog| dialog.try_recv().ok());
        if chosen.is_some() {
            self.dialog = None;
        }
        if let Some(path) = dropped.or(chosen.flatten()) {
            self.act(Action::CancelOpening);
            self.opening = Some(Opening::start(path, Options::default(), ui.clone()));
        }
        let Some(opened) = self.opening.as_ref().and_then(Opening::finished) else { return };
        self.opening = None;
        self.notices.clear();
        match (opened, self.launching.take()) {
            (Ok((pack, notes)), framing) => {
                self.show(pack, notes, framing.unwrap_or_default());
            }
            (Err(error), Some(_)) => self.launch_failure = Some(error),
            (Err(error), None) => self.notify(error.to_string(), true),
        }
    }

    pub(crate) fn shot(&self) -> Option<Shot> {
        let rig = &self.showing.as_ref()?.rig;
        Some(Shot {
            camera: rig.camera(),
            look_ahead: Some(rig.motion()),
            overlays: self.overlays,
            display_scale: self.ui.pixels_per_point(),
        })
    }

    /// Streams for the present view, and says what to draw under the panels.
    pub fn frame(&mut self) -> Frame {
        self.frame_from(self.shot())
    }

    pub(crate) fn frame_from(&mut self, shot: Option<Shot>) -> Frame {
        let mut frame = self
            .showing
            .as_mut()
            .zip(shot)
            .map(|(showing, shot)| showing.stage.frame(&shot))
            .unwrap_or_default();
        frame.picture.size = self.screen;
        self.pending = frame.pending;
        for damage in frame.damage.drain(..) {
            tracing::warn!("{damage}");
            self.notify(damage.to_string(), true);
        }
        if std::mem::replace(&mut self.hides_overlays, frame.hides_overlays) != frame.hides_overlays
            || frame.more
        {
            self.ui.request_repaint();
        }
        frame
    }
}
