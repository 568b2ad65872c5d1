//! The editor: tabs on the game's groups, layers, masks and tables of weights.
//!
//! Only the tab in front is looked at, so the others cost nothing. It takes the place of the game's map in the
//! window, and like the rest of the window it only forms commands.

mod bar;
mod boxes;
mod hand;
mod layers;
mod toolbox;
mod tools;

use std::sync::Arc;

use egui::{Align2, vec2};
use farscroll_renderer::Picture;
use farscroll_table::{Audience, Body, Game, ObjectId, Refusal, Table};
use farscroll_world::{Area, Built, Land, Stencil};
use glam::UVec2;

use super::{Play, panels};
use crate::Framing;
use crate::controls::{Grab, physical};
use crate::panels::{centred, panel};
use crate::scene::editing::{self, Border, Trace};
use crate::showing::Showing;
use crate::stage::Shot;
use bar::NewGroup;
use hand::Gesture;
use toolbox::Icons;
use tools::Tools;

/// Past this, the oldest is closed.
const MOST_TABS: usize = 24;
/// In logical pixels: the widths of the panels at the left and at the right.
const TOOLBOX: f32 = 206.0;
const BOXES: f32 = 190.0;

/// An object, and perhaps one layer of it.
type Found = (ObjectId, Option<u32>);

struct Tab {
    name: String,
    /// What the name stood for after the last command.
    found: Option<Found>,
    view: Framing,
    tools: Tools,
    /// In a group's tab, the layer that is painted on. By default it is the top one that shows.
    layer: Option<u32>,
}

/// What the tab in front shows.
#[derive(Clone)]
enum Subject {
    Ground(Found, Arc<Built>),
    Mask(Arc<Stencil>, Arc<Built>),
    Weights(ObjectId),
    /// With the reason.
    Nothing(String),
}

#[derive(Default)]
pub(super) struct Editor {
    is_open: bool,
    tabs: Vec<Tab>,
    /// With `None`, the editor offers things to open.
    front: Option<usize>,
    /// `None` just after the front has changed.
    subject: Option<Subject>,
    /// Of the layers that show, from the top down.
    borders: Vec<Border>,
    /// The game's revision that those are from.
    measured_at: Option<u64>,
    gesture: Option<Gesture>,
    trace: Option<Trace>,
    /// Whether a press in this frame was taken from the camera.
    took_press: bool,
    new_group: NewGroup,
    icons: Icons,
}

impl Subject {
    fn of(table: &mut Table, name: &str, before: Option<&Self>) -> Result<Self, Refusal> {
        let Some(found @ (id, layer)) = table.game().find(name) else {
            return Ok(Self::Nothing(format!(
                "{name} has no value now. It shows here when it has one again."
            )));
        };
        Ok(match table.game().objects[&id].body {
            Body::Group(_) => Self::Ground(found, table.built_for_tab(id, layer)?),
            Body::Weights(_) => Self::Weights(id),
            Body::Mask { .. } => match (table.stencil(id)?, before) {
                (stencil, Some(same @ Self::Mask(old, _))) if Arc::ptr_eq(&stencil, old) => same.clone(),
                (stencil, _) => Self::Mask(Arc::clone(&stencil), Built::of_stencil(stencil).into()),
            },
        })
    }

    /// The pixels that its panels cover, as [`crate::rig::Rig::covered`].
    fn margins(&self, ui: &egui::Context) -> [UVec2; 2] {
        let left = if matches!(self, Self::Ground(..)) { TOOLBOX + 40.0 } else { 0.0 };
        [vec2(left, panels::BAR + 84.0), vec2(BOXES + 40.0, 20.0)]
            .map(|points| physical(points, ui.pixels_per_point()).as_uvec2())
    }

    fn built(&self) -> Option<&Arc<Built>> {
        if let Self::Ground(_, built) | Self::Mask(_, built) = self { Some(built) } else { None }
    }
}

impl Editor {
    fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.front?)
    }

    fn tab_mut(&mut self) -> Option<&mut Tab> {
        self.tabs.get_mut(self.front?)
    }

    /// A tab stays with its name, but goes along with a layer that is renamed.
    pub(super) fn follow_names(&mut self, game: &Game) {
        for tab in &mut self.tabs {
            let renamed = |(id, layer): Found| {
                Some(format!("{}.{}", game.objects.get(&id)?.name, game.group(id)?.layer(layer?)?.name))
            };
            if game.find(&tab.name).is_none()
                && let Some(name) = tab.found.and_then(renamed)
            {
                tab.name = name;
            }
            tab.found = game.find(&tab.name);
        }
    }

    pub(super) fn forget_pictures(&mut self) {
        self.icons = Icons::default();
    }
}

impl Play {
    pub(crate) fn is_editing(&self) -> bool {
        !crate::IS_PAGE && self.editor.is_open
    }

    /// Goes between the editor and the game's map. Only a game on this machine can be shown in tabs.
    pub(crate) fn set_editing(&mut self, is_open: bool) {
        self.bring_tab(self.editor.front);
        self.editor.is_open = is_open && self.live.known.table().is_some();
        if self.editor.is_open {
            self.look_through(Audience::Gm);
            (self.carried, self.sketch, self.toast) = (None, None, None);
        }
    }

    fn bring_tab(&mut self, place: Option<usize>) {
        hand::let_go(self);
        (self.editor.front, self.editor.subject, self.editor.measured_at) = (place, None, None);
        self.ui.request_repaint();
    }

    pub(super) fn open_tab(&mut self, name: &str) {
        if self.live.known.table().is_none() {
            return self.say("Tabs open only on the machine that has the game's file".to_owned(), false);
        }
        self.set_editing(true);
        let (found, tabs) = (self.game().find(name), &mut self.editor.tabs);
        let place = tabs.iter().position(|tab| tab.found == found).unwrap_or_else(|| {
            tabs.drain(..tabs.len().saturating_sub(MOST_TABS - 1));
            let (view, tools) = Default::default();
            tabs.push(Tab { name: name.to_owned(), found, view, tools, layer: None });
            tabs.len() - 1
        });
        self.bring_tab(Some(place));
    }

    fn close_tab(&mut self, place: usize) {
        let front = self.editor.front;
        self.editor.tabs.remove(place);
        let last = self.editor.tabs.len().checked_sub(1);
        self.bring_tab(front.zip(last).map(|(front, last)| (front - usize::from(place < front)).min(last)));
    }

    /// Makes `showing` that of the tab in front.
    pub(super) fn follow_the_tab(&mut self, showing: &mut Option<Showing>, screen: UVec2) {
        let (revision, editor) = (self.live.known.revision(), &mut self.editor);
        let Some((tab, table)) =
            editor.front.and_then(|at| editor.tabs.get(at)).zip(self.live.known.table_mut())
        else {
            *showing = None;
            return;
        };
        let before = editor.subject.take();
        let subject = Subject::of(table, &tab.name, before.as_ref());
        let subject = subject.unwrap_or_else(|refusal| Subject::Nothing(refusal.message));
        let kept = showing.take().filter(|_| before.is_some());
        *showing = subject.built().map(|built| {
            let fresh = || Showing::new(&self.ui, Land::from(Arc::clone(built)).into(), tab.view, screen);
            match kept {
                Some(kept) if kept.stage.land().built().is_some_and(|old| Arc::ptr_eq(old, built)) => kept,
                Some(kept) => Showing { rig: kept.rig, ..fresh() },
                None => {
                    let mut new = fresh();
                    new.rig.start_clear_of(new.stage.land(), subject.margins(&self.ui));
                    new
                }
            }
        });
        if editor.measured_at.replace(revision) != Some(revision) {
            editor.borders = match &subject {
                Subject::Ground((id, None), built) => layers::borders(table.game(), *id, built),
                _ => Vec::new(),
            };
        }
        editor.subject = Some(subject);
    }

    /// As [`Self::update`], while the editor is open.
    pub(super) fn edit(&mut self, map: &egui::Response, showing: &mut Option<Showing>, screen: UVec2) {
        let (ui, was_typing) =
            (&self.ui.clone(), crate::panels::is_typing(&self.ui) || self.prompt.is_some());
        if let Some((tab, rig)) = self.editor.tab_mut().zip(showing.as_ref().map(|shown| &shown.rig)) {
            tab.view = rig.framing();
        }
        self.follow_dialogs();
        panel(ui, "tabs", Align2::LEFT_TOP, vec2(0.0, 0.0), |ui| bar::show(self, ui));
        self.follow_the_game(showing, screen);
        let height = ui.viewport_rect().height() - panels::BAR - 80.0;
        let right = panels::talk(self, height);
        match self.editor.subject.clone().filter(|_| self.is_editing()) {
            None if self.is_editing() => centred(ui, "start", |ui| bar::start(self, ui, height)),
            None => {}
            Some(Subject::Nothing(reason)) => centred(ui, "nothing", |ui| {
                ui.set_max_width(420.0);
                ui.add(egui::Label::new(crate::panels::sentence(&reason)).wrap());
            }),
            Some(Subject::Weights(id)) => {
                panel(ui, "weights", Align2::LEFT_TOP, vec2(0.0, panels::BAR), |ui| {
                    panels::scrolling(ui, height, |ui| boxes::weights(self, ui, id))
                })
            }
            Some(subject) => {
                if let Subject::Ground(_, built) = &subject {
                    panel(ui, "toolbox", Align2::LEFT_TOP, vec2(0.0, panels::BAR), |ui| {
                        ui.set_width(TOOLBOX);
                        panels::scrolling(ui, height, |ui| toolbox::show(self, ui, built));
                    });
                }
                panel(ui, "boxes", Align2::RIGHT_TOP, vec2(0.0, panels::BAR), |ui| {
                    ui.set_width(BOXES);
                    panels::scrolling(ui, right, |ui| boxes::show(self, ui, &subject));
                });
            }
        }
        if self.toast.is_some() || self.editor.tab().is_some_and(|tab| tab.tools.tool.is_some()) {
            panel(ui, "tool hint", Align2::CENTER_TOP, vec2((TOOLBOX - BOXES) / 2.0, panels::BAR), |ui| {
                ui.set_max_width(
                    (ui.ctx().viewport_rect().width() - TOOLBOX - BOXES - 90.0).clamp(160.0, 620.0),
                );
                toolbox::hint(self, ui);
                panels::toast(self, ui);
            });
        }
        self.follow_the_game(showing, screen);
        (self.editor.took_press, self.editor.trace) = (false, None);
        if let Some(showing) = showing.as_ref().filter(|_| self.is_editing() && self.prompt.is_none()) {
            hand::follow(self, &showing.rig.camera(), map, was_typing);
        }
        self.follow_the_game(showing, screen);
    }

    /// For after [`Self::edit`]. With no tool in hand, the left button pans too.
    pub(crate) fn grab_in_editor(&self) -> Option<Grab> {
        let Editor { is_open, gesture, took_press, .. } = &self.editor;
        is_open.then_some(Grab { left_button: !took_press, other_buttons: gesture.is_none(), arrows: true })
    }

    /// Adds what the tab in front shows over its ground. Returns whether there was room for it all.
    pub(crate) fn draw_tab(&self, shot: &Shot, picture: &mut Picture) -> bool {
        let Editor { subject, borders, trace, .. } = &self.editor;
        match subject.as_ref().filter(|_| self.is_editing()) {
            Some(Subject::Ground(_, built)) => {
                let is_placing = self.editor.tab().is_some_and(|tab| tab.tools.is_placing());
                editing::ground(
                    shot,
                    picture,
                    built,
                    shot.overlays.walls || is_placing,
                    borders,
                    trace.as_ref(),
                )
            }
            Some(Subject::Mask(stencil, _)) => {
                editing::values(shot, picture, stencil, trace.as_ref());
                true
            }
            _ => true,
        }
    }
}

/// As `group crop` and its like take it.
fn area_text(area: Area) -> String {
    format!("{}x{} --at {},{}", area.size().x, area.size().y, area.min.x, area.min.y)
}
