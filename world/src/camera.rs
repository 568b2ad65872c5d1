//! What part of the world is on the screen.

use glam::{DAffine2, DVec2, UVec2};

use crate::Rect;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point at the middle of the screen, in squares.
    pub centre: DVec2,
    /// Screen pixels to a square.
    pub zoom: f64,
    /// In physical pixels.
    pub screen: UVec2,
}

impl Camera {
    /// The closest view that shows all of `area`.
    pub fn fitting(area: Rect, screen: UVec2) -> Self {
        let size = if area.area() > 0.0 { area.size() } else { DVec2::splat(20.0) };
        Self { centre: area.centre(), zoom: (screen.as_dvec2() / size).min_element(), screen }
    }

    /// The centre is subtracted before anything is scaled, so that precision is the same far from
    /// the origin as near it.
    pub fn screen_from_world(&self, point: DVec2) -> DVec2 {
        (point - self.centre) * self.zoom + self.screen.as_dvec2() / 2.0
    }

    pub fn world_from_screen(&self, point: DVec2) -> DVec2 {
        (point - self.screen.as_dvec2() / 2.0) / self.zoom + self.centre
    }

    pub fn screen_from(&self, world_from_local: &DAffine2) -> DAffine2 {
        let translation = self.screen_from_world(world_from_local.translation);
        DAffine2::from_mat2_translation(world_from_local.matrix2 * self.zoom, translation)
    }

    pub fn rect_on_screen(&self, in_world: Rect) -> Rect {
        Rect { min: self.screen_from_world(in_world.min), max: self.screen_from_world(in_world.max) }
    }

    pub fn screen_rect(&self) -> Rect {
        Rect::new(DVec2::ZERO, self.screen.as_dvec2())
    }

    pub fn world_rect(&self) -> Rect {
        Rect { min: self.world_from_screen(DVec2::ZERO), max: self.world_from_screen(self.screen.as_dvec2()) }
    }

    /// Changes the zoom, and keeps the ground at `anchor_on_screen` where it is.
    pub fn zoom_about(&mut self, anchor_on_screen: DVec2, zoom: f64) {
        let from_middle = anchor_on_screen - self.screen.as_dvec2() / 2.0;
        self.centre += from_middle / self.zoom - from_middle / zoom;
        self.zoom = zoom;
    }
}
