//! The party's view, for a second window that holds nothing of the GM's.

use farscroll_table::Audience;
use glam::{DVec2, UVec2};

use crate::controls::{self, Controls, Grab};
use crate::scene::{Hand, Live};
use crate::showing::Showing;
use crate::{Frame, Framing, Overlays, panels};

#[derive(Default)]
pub(crate) struct Tv {
    pub(crate) showing: Option<Showing>,
    controls: Controls,
    /// Where the party's last token was when the camera last went to it.
    followed: Option<DVec2>,
    /// That of its window, once it has one.
    ui: Option<egui::Context>,
    pub(crate) screen: UVec2,
}

impl Tv {
    /// For when the game may look different.
    pub(crate) fn wake(&self) {
        self.ui.iter().for_each(egui::Context::request_repaint);
    }

    pub(crate) fn update(&mut self, ui: &mut egui::Ui, live: &mut Live) {
        let ctx = self.ui.get_or_insert_with(|| {
            panels::set_style(ui.ctx());
            ui.ctx().clone()
        });
        self.screen = controls::screen_size(ctx);
        live.catch_up();
        let game = live.known.game();
        let token =
            game.token_of(Audience::Party).and_then(|id| Some((game.tokens[&id].map, live.place_of(id)?)));
        let shown = token.map(|(map, _)| {
            Showing::point_at(
                &mut self.showing,
                ctx,
                live,
                (map, Audience::Party),
                Framing::default(),
                self.screen,
            )
        });
        let (Some(Ok(())), Some((_, at)), Some(showing)) = (shown, token, &mut self.showing) else {
            self.showing = None;
            return panels::centred(ctx, "waiting", |ui| _ = ui.heading("No token has an owner yet"));
        };
        showing.rig.resize(showing.stage.land(), self.screen);
        if self.followed.replace(at) != Some(at) {
            showing.rig.keep_in_view(at, 0.5);
        }
        let map = ui.interact(ctx.viewport_rect(), egui::Id::unique("map"), egui::Sense::DRAG);
        self.controls.steer(&mut showing.rig, &map, Grab::ALL);
        showing.advance(ctx);
    }

    pub(crate) fn frame(&mut self, live: &mut Live) -> Frame {
        let frame = self.showing.as_mut().zip(self.ui.as_ref()).and_then(|(showing, ui)| {
            showing.rig.resize(showing.stage.land(), self.screen);
            // The GM's window reports any trouble.
            showing.frame(Some(live), &showing.shot(ui, Overlays::default()), &Hand::default()).ok()
        });
        let mut frame = frame.unwrap_or_default();
        frame.picture.size = self.screen;
        if frame.more {
            self.wake();
        }
        frame
    }
}
