//! A map in a window, and the camera on it.

use std::sync::Arc;

use farscroll_table::{Audience, MapId, Refusal};
use farscroll_world::{Camera, Land};
use glam::UVec2;

use crate::Overlays;
use crate::rig::Rig;
use crate::scene::{Hand, Lens, Live, Viewpoint};
use crate::stage::{Frame, Framing, Shot, Stage};

/// A window's, in logical pixels, where the monitor has room.
pub(crate) const FIRST_SIZE: UVec2 = UVec2::new(1920, 1080);
/// Logical pixels to a square, for a view that starts on a token.
const PLAYING_ZOOM: f64 = 64.0;

pub(crate) struct Showing {
    pub(crate) stage: Stage,
    pub(crate) rig: Rig,
    /// In a game.
    pub(crate) lens: Option<Lens>,
}

impl Showing {
    pub(crate) fn new(ui: &egui::Context, land: Arc<Land>, framing: Framing, screen: UVec2) -> Self {
        let ui = ui.clone();
        let stage = Stage::new(land, move || ui.request_repaint());
        let is_whole = framing.centre.is_none() && framing.zoom.is_none();
        let mut camera = framing.camera(
            stage.land().bounds().unwrap_or_default(),
            if screen == UVec2::ONE { FIRST_SIZE } else { screen },
        );
        // Loading starts before the rig first moves, and a labyrinth has no end to load to.
        camera.zoom =
            camera.zoom.max((camera.screen.as_dvec2().element_product() / stage.land().widest_view()).sqrt());
        let mut rig = Rig::new(Camera { screen: UVec2::ONE, ..camera }, is_whole);
        rig.resize(stage.land(), screen);
        Self { stage, rig, lens: None }
    }

    /// Makes `slot` show a game's map to an audience, keeping what it can. A new map starts at
    /// `framing`, or without one at the audience's token.
    pub(crate) fn point_at(
        slot: &mut Option<Self>,
        ui: &egui::Context,
        live: &mut Live,
        (map, audience): (MapId, Audience),
        framing: Framing,
        screen: UVec2,
    ) -> Result<(), Refusal> {
        let kept = slot.take();
        let land = Arc::clone(live.known.scenery(map)?.land());
        let is_on_map = |showing: &Self| showing.lens.as_ref().is_some_and(|lens| lens.map == map);
        let showing = slot.insert(match kept.filter(is_on_map) {
            Some(mut kept) => match kept.stage.swap_land(&land) {
                true => kept,
                false => Self { rig: kept.rig, ..Self::new(ui, land, framing, screen) },
            },
            None => {
                let game = live.known.game();
                let token =
                    game.token_of(audience).map(|id| &game.tokens[&id]).filter(|token| token.map == map);
                // Of a map with no end, a host tells only what is looked at.
                let anywhere = land
                    .told()
                    .filter(|_| land.edge().is_none())
                    .map(|_| game.tokens_on(map).next().map_or(glam::DVec2::ZERO, |(_, token)| token.at));
                let at_token =
                    token.map(|token| token.at).or(anywhere).filter(|_| framing.centre.is_none()).map(|at| {
                        Framing {
                            centre: Some(at),
                            zoom: framing.zoom.or(Some(PLAYING_ZOOM * f64::from(ui.pixels_per_point()))),
                            ..framing
                        }
                    });
                Self::new(ui, land, at_token.unwrap_or(framing), screen)
            }
        });
        if showing.lens.as_ref().is_none_or(|lens| lens.viewpoint != Viewpoint::Of(audience)) {
            showing.lens = Some(Lens::new(map, Viewpoint::Of(audience)));
        }
        Ok(())
    }

    /// Moves the camera on by one frame.
    pub(crate) fn advance(&mut self, ui: &egui::Context) {
        if self.rig.advance(self.stage.land(), frame_seconds(ui)) {
            ui.request_repaint();
        }
    }

    pub(crate) fn shot(&self, ui: &egui::Context, overlays: Overlays) -> Shot {
        Shot {
            camera: self.rig.camera(),
            look_ahead: Some(self.rig.motion()),
            overlays,
            display_scale: ui.pixels_per_point(),
        }
    }

    pub(crate) fn frame(
        &mut self,
        live: Option<&mut Live>,
        shot: &Shot,
        hand: &Hand,
    ) -> Result<Frame, Refusal> {
        self.stage.frame_through(self.lens.as_mut().zip(live), shot, hand)
    }
}

pub(crate) fn frame_seconds(ui: &egui::Context) -> f64 {
    ui.input(|input| input.stable_dt).clamp(0.001, 0.1).into()
}
