//! Moves the camera smoothly, and keeps it within limits.

use std::ops::RangeInclusive;

use farscroll_world::{Camera, Land, Motion, Rect, limits};
use glam::{DVec2, UVec2};

use crate::Framing;

/// The whole map is shown clear of this part of the window's foot: one in so many rows.
const TOOLBAR_SHARE: u32 = 12;
const MOST_MAGNIFICATION: f64 = 8.0;
/// The rates, per second, at which the camera closes on its goal and a fling dies away.
const EASING: f64 = 16.0;
const FRICTION: f64 = 6.0;
/// Screen pixels a second, below which the camera stops.
const SLOWEST: f64 = 12.0;

/// In widths of the screen.
const LONGEST_GLIDE: f64 = 1.5;

/// Screen pixels to a square when one pixel of art fills one of the screen.
pub(crate) fn native_zoom(map: &Land) -> f64 {
    map.px_per_square().unwrap_or(100.0)
}

pub(crate) fn zoom_range(map: &Land, screen: UVec2) -> RangeInclusive<f64> {
    let whole = Camera::fitting(map.bounds().unwrap_or_default(), screen).zoom;
    let affordable = (screen.as_dvec2().element_product() / map.widest_view()).sqrt();
    let least = map.edge().map_or(0.0, |_| (whole / 3.0).min(native_zoom(map))).max(affordable);
    least..=(native_zoom(map) * MOST_MAGNIFICATION).max(whole).max(least)
}

fn kept_on(map: &Land, point: DVec2) -> DVec2 {
    map.edge().unwrap_or(Rect::about(DVec2::ZERO, limits::COORDINATE)).nearest(point)
}

#[derive(Clone, Copy)]
enum Goal {
    Zoom { zoom: f64, anchor_on_screen: DVec2 },
    WholeMap,
}

pub(crate) struct Rig {
    camera: Camera,
    /// `WholeMap` stays until the user moves, so that the view follows a resized window.
    goal: Option<Goal>,
    /// The point that the camera is closing on.
    heading: Option<DVec2>,
    /// In screen pixels a second.
    velocity: DVec2,
    /// The pixels that the whole map is shown clear of: at the top left, and at the bottom right.
    pub(crate) covered: [UVec2; 2],
    before: Camera,
    motion: Motion,
}

impl Rig {
    pub(crate) fn new(camera: Camera, shows_whole_map: bool) -> Self {
        let goal = shows_whole_map.then_some(Goal::WholeMap);
        Self {
            camera,
            goal,
            heading: None,
            velocity: DVec2::ZERO,
            covered: [UVec2::ZERO; 2],
            before: camera,
            motion: Motion::default(),
        }
    }

    pub(crate) fn camera(&self) -> Camera {
        self.camera
    }

    /// What would bring this view back.
    pub(crate) fn framing(&self) -> Framing {
        let own = (!matches!(self.goal, Some(Goal::WholeMap))).then_some(self.camera);
        Framing { centre: own.map(|own| own.centre), zoom: own.map(|own| own.zoom), ..Framing::default() }
    }

    pub(crate) fn motion(&self) -> Motion {
        self.motion
    }

    pub(crate) fn resize(&mut self, map: &Land, screen: UVec2) {
        if std::mem::replace(&mut self.camera.screen, screen) != screen
            && matches!(self.goal, Some(Goal::WholeMap))
        {
            self.camera = self.whole_map(map);
        }
    }

    /// For a view that has yet to be drawn, which need not glide clear of the panels.
    pub(crate) fn start_clear_of(&mut self, map: &Land, covered: [UVec2; 2]) {
        self.covered = covered;
        if matches!(self.goal, Some(Goal::WholeMap)) {
            self.camera = self.whole_map(map);
        }
    }

    /// Brings a point to the middle of the screen.
    pub(crate) fn head_for(&mut self, point: DVec2) {
        self.take_over();
        (self.heading, self.velocity) = (Some(point), DVec2::ZERO);
        // Gliding over much ground would load all of it.
        self.camera.centre = point
            .move_towards(self.camera.centre, LONGEST_GLIDE * self.camera.world_rect().size().max_element());
    }

    /// Moves just enough to bring a point within the middle `share` of the screen.
    pub(crate) fn keep_in_view(&mut self, point: DVec2, share: f64) {
        let reach = self.camera.world_rect().size() / 2.0 * share;
        let from = self.heading.unwrap_or(self.camera.centre);
        let centre = from.clamp(point - reach, point + reach);
        if centre != from {
            self.head_for(centre);
        }
    }

    fn take_over(&mut self) {
        self.heading = None;
        self.goal.take_if(|goal| matches!(goal, Goal::WholeMap));
    }

    /// Moves the ground at once, by screen pixels.
    pub(crate) fn drag(&mut self, by: DVec2) {
        self.velocity = DVec2::ZERO;
        if by != DVec2::ZERO {
            self.take_over();
            self.camera.centre -= by / self.camera.zoom;
        }
    }

    /// Sets the camera gliding, in screen pixels a second.
    pub(crate) fn glide(&mut self, velocity: DVec2) {
        self.take_over();
        self.velocity = velocity;
    }

    pub(crate) fn zoom_to(&mut self, zoom: f64, anchor_on_screen: DVec2) {
        self.goal = Some(Goal::Zoom { zoom, anchor_on_screen });
    }

    pub(crate) fn zoom_by(&mut self, factor: f64, anchor_on_screen: DVec2) {
        let from = if let Some(Goal::Zoom { zoom, .. }) = self.goal { zoom } else { self.camera.zoom };
        self.zoom_to(from * factor, anchor_on_screen);
    }

    pub(crate) fn show_whole_map(&mut self) {
        (self.goal, self.heading, self.velocity) = (Some(Goal::WholeMap), None, DVec2::ZERO);
    }

    fn whole_map(&self, map: &Land) -> Camera {
        let screen = self.camera.screen;
        let [before, after] = self.covered.map(|pixels| pixels.min(screen / 3));
        let after = after + UVec2::Y * (screen.y / TOOLBAR_SHARE);
        let above = Camera::fitting(map.bounds().unwrap_or_default(), screen - before - after);
        if map.labyrinth().is_some() {
            return Camera { zoom: above.zoom, ..self.camera };
        }
        let zoom = above.zoom.max(*zoom_range(map, screen).start());
        let centre = above.centre + (after.as_dvec2() - before.as_dvec2()) / 2.0 / zoom;
        Camera { centre: kept_on(map, centre), zoom, screen }
    }

    /// Returns whether the camera moved, and so whether to call this again soon.
    pub(crate) fn advance(&mut self, map: &Land, seconds: f64) -> bool {
        let range = zoom_range(map, self.camera.screen);
        let limited = |zoom: f64| zoom.clamp(*range.start(), *range.end());
        let share = 1.0 - (-EASING * seconds).exp();
        let toward = |from: f64, to: f64| {
            if (to / from).ln().abs() < 0.002 { to } else { from * (to / from).powf(share) }
        };
        self.camera.zoom = limited(self.camera.zoom);
        match self.goal {
            Some(Goal::Zoom { zoom, anchor_on_screen }) => {
                let zoom = limited(zoom);
                self.camera.zoom_about(anchor_on_screen, toward(self.camera.zoom, zoom));
                self.goal = (self.camera.zoom != zoom).then_some(Goal::Zoom { zoom, anchor_on_screen });
            }
            Some(Goal::WholeMap) => {
                let (whole, camera) = (self.whole_map(map), &mut self.camera);
                let is_there = camera.centre.distance(whole.centre) * camera.zoom < 0.5;
                camera.centre = if is_there { whole.centre } else { camera.centre.lerp(whole.centre, share) };
                camera.zoom = toward(camera.zoom, whole.zoom);
            }
            None => {}
        }
        if let Some(point) = self.heading.take().map(|point| kept_on(map, point)) {
            let is_there = self.camera.centre.distance(point) * self.camera.zoom < 0.5;
            self.camera.centre = if is_there { point } else { self.camera.centre.lerp(point, share * 0.7) };
            self.heading = (!is_there).then_some(point);
        }
        self.camera.centre = kept_on(map, self.camera.centre + self.velocity * seconds / self.camera.zoom);
        self.velocity *= if self.velocity.length() < SLOWEST { 0.0 } else { (-FRICTION * seconds).exp() };

        let (now, before) = (self.camera, std::mem::replace(&mut self.before, self.camera));
        self.motion = Motion {
            pan: (now.centre - before.centre) * now.zoom / seconds,
            zoom: (now.zoom / before.zoom).log2() / seconds,
        };
        self.motion != Motion::default()
    }
}
