//! The input that waits for the next frame.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use egui::{Event, Modifiers, RawInput, ViewportId};
use glam::UVec2;

use crate::{canvas, dom, schedule};

thread_local! {
    static EVENTS: RefCell<Vec<Event>> = RefCell::default();
    static MODIFIERS: Cell<Modifiers> = Cell::default();
    static IS_APPLE: bool = dom::window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac"));
}

pub(crate) fn push(event: Event) {
    EVENTS.with_borrow_mut(|events| events.push(event));
    schedule::want_frame(Duration::ZERO);
}

/// Notes which of Alt, Ctrl, Shift and Meta an event says are held.
pub(crate) fn modifiers([alt, ctrl, shift, meta]: [bool; 4]) -> Modifiers {
    let mac_cmd = meta && IS_APPLE.with(|is| *is);
    let held = Modifiers { alt, ctrl, shift, mac_cmd, command: ctrl || meta };
    if MODIFIERS.replace(held) != held {
        push(Event::ModifiersChanged(held));
    }
    held
}

/// CSS pixels to one of egui's points. On a phone the panels shrink, so as not to cover each other.
pub(crate) fn shrinking() -> f32 {
    const SMALLEST: glam::DVec2 = glam::dvec2(640.0, 460.0);
    // A keyboard that comes up takes height, and should resize nothing.
    let screen = dom::window().screen().and_then(|screen| screen.height()).map_or(f64::INFINITY, f64::from);
    (glam::dvec2(canvas::css_size().x, screen) / SMALLEST).min_element().min(1.0) as f32
}

/// `size` is the picture's, in its own pixels.
pub(crate) fn take(size: UVec2, time: f64) -> RawInput {
    let scale = size.x as f32 / canvas::css_size().x as f32 * shrinking();
    let mut input = RawInput {
        screen_rect: Some(egui::Rect::from_min_size(
            egui::Pos2::ZERO,
            egui::vec2(size.x as f32, size.y as f32) / scale,
        )),
        max_texture_side: Some(2048),
        time: Some(time),
        events: EVENTS.take(),
        focused: dom::document().has_focus().unwrap_or(true),
        ..RawInput::default()
    };
    input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
    input
}

/// Tells egui the screen's size and scale, by which an app chooses its first view.
pub(crate) fn prime(ui: &egui::Context) {
    ui.set_os(egui::os::OperatingSystem::from_user_agent(
        &dom::window().navigator().user_agent().unwrap_or_default(),
    ));
    ui.run_ui(take(canvas::wanted_size().max(UVec2::ONE), dom::now()), |_| {}).textures_delta.clear();
}
