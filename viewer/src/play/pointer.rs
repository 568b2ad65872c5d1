//! What is under the pointer.

use farscroll_table::{MapId, Overlay, OverlayId, Portal, Shape, TokenId};
use farscroll_world::{Door, Placeable};
use glam::DVec2;

use super::{Play, Tool};
use crate::scene::Shown;

/// In logical pixels: how far a press may wander and still be a click, and how near a small thing
/// must be to be hit.
pub(super) const SLOP: f64 = 4.0;
pub(super) const REACH: f64 = 13.0;

/// The pointer on one map.
pub(super) struct Pointer<'a> {
    pub(super) at: DVec2,
    pub(super) map: MapId,
    pub(super) shown: &'a Shown,
    /// Squares to a logical pixel.
    pub(super) pixel: f64,
    pub(super) snaps: bool,
    pub(super) has_shift: bool,
}

impl Pointer<'_> {
    /// On a lattice of some step, or if snapping is off, to a hundredth of a square.
    pub(super) fn round(&self, point: DVec2, step: f64) -> DVec2 {
        let step = if self.snaps { step } else { 0.01 };
        (point / step).round() * step
    }

    /// A token that stands in a doorway covers the door's badge.
    pub(super) fn door(&self, play: &Play) -> Option<&Door> {
        let mut tokens = self.shown.tokens.iter().filter_map(|id| play.game().tokens.get(id));
        if tokens.any(|token| token.at.distance(self.at) < token.size * 0.4) {
            return None;
        }
        let distance = |door: &&Door| door.segment().middle().distance(self.at);
        self.shown
            .doors
            .iter()
            .filter(|door| distance(door) <= REACH * self.pixel)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub(super) fn light(&self) -> Option<DVec2> {
        self.shown.lights.iter().map(|light| light.at).find(|at| at.distance(self.at) <= REACH * self.pixel)
    }

    /// The text of a group's note.
    pub(super) fn note(&self) -> Option<&str> {
        self.shown.placeables.iter().find_map(|thing| match thing {
            Placeable::Note { at, text } if at.distance(self.at) <= REACH * self.pixel => Some(&**text),
            _ => None,
        })
    }

    pub(super) fn portal<'a>(&self, play: &'a Play) -> Option<&'a Portal> {
        play.game()
            .portals
            .values()
            .find(|portal| portal.map == self.map && portal.at.distance(self.at) <= 0.5)
    }

    pub(super) fn token(&self, play: &Play) -> Option<TokenId> {
        let tokens = self.shown.tokens.iter().rev().filter_map(|id| Some((*id, play.game().tokens.get(id)?)));
        tokens
            .filter(|(_, token)| token.at.distance(self.at) <= (token.size / 2.0).max(SLOP * self.pixel))
            .map(|(id, _)| id)
            .next()
    }

    pub(super) fn overlay<'a>(&self, play: &'a Play) -> Option<(OverlayId, &'a Overlay)> {
        let mut overlays =
            self.shown.overlays.iter().rev().filter_map(|id| Some((*id, play.game().overlays.get(id)?)));
        let reach = REACH * self.pixel * 0.8;
        // Terrain is ground to play on, so only its border is taken hold of.
        let is_ground = |overlay: &Overlay| {
            matches!(overlay.shape, Shape::Terrain { .. })
                && play.tool != Tool::Erase
                && overlay.bounds().grown(-reach).contains(self.at)
        };
        overlays.find(|(_, overlay)| overlay.distance(self.at) <= reach && !is_ground(overlay))
    }
}
