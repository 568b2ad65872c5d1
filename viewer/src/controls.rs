//! Turns the pointer, the wheel, fingers and keys into moves of the camera.

use egui::{Event, InputState, Key, MouseWheelUnit, Response, Vec2};
use glam::{DVec2, dvec2};

use crate::rig::Rig;

/// The zoom of one notch of the wheel, or one press of a key.
const ZOOM_STEP: f64 = 1.25;
/// In logical pixels a second.
const KEY_SPEED: f32 = 900.0;
const FASTEST_FLING: f32 = 4000.0;
/// The logical pixels of touchpad travel that count as one notch.
const POINTS_PER_NOTCH: f32 = 50.0;

const PAN_KEYS: [([Key; 2], Vec2); 4] = [
    ([Key::A, Key::ArrowLeft], Vec2::LEFT),
    ([Key::D, Key::ArrowRight], Vec2::RIGHT),
    ([Key::W, Key::ArrowUp], Vec2::UP),
    ([Key::S, Key::ArrowDown], Vec2::DOWN),
];

pub(crate) fn physical(points: Vec2, display_scale: f32) -> DVec2 {
    dvec2(points.x.into(), points.y.into()) * f64::from(display_scale)
}

/// `map` is the part of the window that no panel covers.
pub(crate) fn steer(rig: &mut Rig, map: &Response) {
    let scale = map.ctx.pixels_per_point();
    let input = map.ctx.input(InputState::clone);
    let middle = rig.camera().screen_rect().centre();
    let pointer = input.pointer.latest_pos().map_or(middle, |at| physical(at.to_vec2(), scale));

    if let Some(fingers) = input.multi_touch() {
        rig.drag(physical(fingers.translation_delta, scale));
        rig.zoom_by(fingers.zoom_delta.into(), physical(fingers.center_pos.to_vec2(), scale));
    } else if map.is_pointer_button_down_on() {
        rig.drag(physical(map.drag_delta(), scale));
    } else if map.drag_stopped() {
        let velocity = input.pointer.velocity();
        rig.glide(-physical(velocity.normalized() * velocity.length().min(FASTEST_FLING), scale));
    }

    for event in input.events.iter().filter(|_| map.contains_pointer()) {
        match *event {
            // A touchpad scrolls by pixels, and a wheel by lines. Pinching arrives as Ctrl and scroll.
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. }
                if modifiers.ctrl || modifiers.command =>
            {
                rig.zoom_by(ZOOM_STEP.powf((delta.y / POINTS_PER_NOTCH).into()), pointer);
            }
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => rig.drag(physical(delta, scale)),
            Event::MouseWheel { delta, .. } if delta.x != 0.0 => {
                rig.drag(physical(delta * POINTS_PER_NOTCH, scale))
            }
            Event::MouseWheel { delta, .. } => rig.zoom_by(ZOOM_STEP.powf(delta.y.into()), pointer),
            Event::Zoom(factor) => rig.zoom_by(factor.into(), pointer),
            _ => {}
        }
    }

    if input.modifiers.command || input.modifiers.alt {
        return;
    }
    let held = PAN_KEYS
        .iter()
        .filter(|(keys, _)| keys.iter().any(|&key| input.key_down(key) || input.key_pressed(key)));
    let direction = held.fold(Vec2::ZERO, |sum, &(_, step)| sum + step);
    if direction != Vec2::ZERO {
        let speed = if input.modifiers.shift { 3.0 * KEY_SPEED } else { KEY_SPEED };
        rig.glide(physical(direction.normalized() * speed, scale));
    }
    let steps = (input.num_presses(Key::Plus) + input.num_presses(Key::Equals)) as i32
        - input.num_presses(Key::Minus) as i32;
    if steps != 0 {
        rig.zoom_by(ZOOM_STEP.powi(steps), middle);
    }
}
