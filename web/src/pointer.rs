//! The mouse, the wheel and fingers, as egui's events.

use std::cell::Cell;

use egui::{
    Event, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, TouchDeviceId, TouchId,
    TouchPhase,
};
use js_sys::Reflect;
use web_sys::{HtmlElement, MouseEvent, PointerEvent, WheelEvent};

use crate::{dom, inbox, keyboard};

/// In the order of their bits in an event's `buttons`.
const BUTTONS: [PointerButton; 3] = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
/// A notch of a wheel, in `wheelDeltaY`.
const NOTCH: f64 = 120.0;
/// Scrolling that follows a touchpad's this soon, in milliseconds, is the touchpad's too.
const SAME_SWIPE: f64 = 250.0;

pub(crate) fn listen() {
    let (map, held, last_swipe) =
        (dom::part::<HtmlElement>("map"), Cell::new(0), Cell::new(f64::NEG_INFINITY));
    let kinds = ["pointerdown", "pointermove", "pointerup", "pointercancel", "pointerleave"];
    dom::on(&map, &kinds, move |event: PointerEvent| point(&event, &held));
    dom::on(&map, &["wheel"], move |event: WheelEvent| scroll(&event, &last_swipe));
    // A press would take the focus from the field that is being typed in.
    dom::on(&map, &["contextmenu", "mousedown"], |event: MouseEvent| {
        event.prevent_default();
        _ = dom::window().focus();
    });
    dom::on(&map, &["click"], |_: MouseEvent| keyboard::raise());
}

fn place(event: &MouseEvent) -> Pos2 {
    Pos2::new(event.client_x() as f32, event.client_y() as f32) / inbox::shrinking()
}

fn modifiers(event: &MouseEvent) -> Modifiers {
    inbox::modifiers([event.alt_key(), event.ctrl_key(), event.shift_key(), event.meta_key()])
}

/// A second button is told of only in the `buttons` of a move, so presses are found from those.
fn point(event: &PointerEvent, held: &Cell<u16>) {
    let (pos, modifiers) = (place(event), modifiers(event));
    let phase = match &*event.type_() {
        "pointerdown" => TouchPhase::Start,
        "pointermove" => TouchPhase::Move,
        "pointerup" => TouchPhase::End,
        "pointercancel" => TouchPhase::Cancel,
        _ => return event.is_primary().then_some(Event::PointerGone).into_iter().for_each(inbox::push),
    };
    if phase == TouchPhase::Start {
        _ = dom::part::<HtmlElement>("map").set_pointer_capture(event.pointer_id());
    }
    if event.pointer_type() == "touch" {
        let id = TouchId::from(event.pointer_id());
        inbox::push(Event::Touch { device_id: TouchDeviceId(0), id, phase, pos, force: None });
    }
    if !event.is_primary() {
        return;
    }
    if phase != TouchPhase::Cancel {
        inbox::push(Event::PointerMoved(pos));
    }
    let changed = held.replace(event.buttons()) ^ event.buttons();
    for (bit, button) in [1, 2, 4].into_iter().zip(BUTTONS).filter(|(bit, _)| changed & bit != 0) {
        inbox::push(Event::PointerButton { pos, button, pressed: event.buttons() & bit != 0, modifiers });
    }
}

/// A browser gives a wheel and a touchpad alike in pixels, and a pinch as Ctrl and a scroll. Only a wheel goes in
/// whole notches, or in large steps straight up and down.
fn scroll(event: &WheelEvent, last_swipe: &Cell<f64>) {
    event.prevent_default();
    // The pointer may not have moved since the page opened.
    inbox::push(Event::PointerMoved(place(event)));
    // Firefox gives a wheel's lines only if this is read first.
    let is_in_lines = event.delta_mode() != WheelEvent::DOM_DELTA_PIXEL;
    let (modifiers, pixels) = (modifiers(event), -egui::vec2(event.delta_x() as f32, event.delta_y() as f32));
    let notches =
        Reflect::get(event, &"wheelDeltaY".into()).ok().and_then(|turn| turn.as_f64()).unwrap_or_default()
            / NOTCH;
    let is_stepped = pixels.x == 0.0
        && (pixels.y.abs() >= 50.0 || !modifiers.ctrl && notches != 0.0 && notches.fract() == 0.0);
    let (unit, delta, source) =
        if is_in_lines || is_stepped && event.time_stamp() - last_swipe.get() > SAME_SWIPE {
            (
                MouseWheelUnit::Line,
                egui::vec2(0.0, (notches.abs() as f32).max(1.0).copysign(pixels.y)),
                MouseWheelSource::Wheel,
            )
        } else {
            last_swipe.set(event.time_stamp());
            if modifiers.ctrl {
                return inbox::push(Event::Zoom((pixels.y / 100.0).exp()));
            }
            (MouseWheelUnit::Point, pixels, MouseWheelSource::Trackpad)
        };
    inbox::push(Event::MouseWheel { unit, delta, phase: TouchPhase::Move, source, modifiers });
}
