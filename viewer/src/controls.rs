//! Turns the pointer, the wheel, fingers and keys into moves of the camera.

use egui::{Event, InputState, Key, MouseWheelUnit, PointerButton, Pos2, Response, Vec2};
use glam::{DVec2, UVec2, dvec2};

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

pub(crate) fn screen_size(ui: &egui::Context) -> UVec2 {
    physical(ui.viewport_rect().size(), ui.pixels_per_point()).round().as_uvec2().max(UVec2::ONE)
}

/// Whether no panel covers a point.
pub(crate) fn is_on_map(map: &Response, at: Pos2) -> bool {
    map.ctx.layer_id_at(at).is_none_or(|layer| layer == map.layer_id)
}

/// What moves the camera, of the input that a game may want for itself.
#[derive(Clone, Copy)]
pub(crate) struct Grab {
    /// With Space held, it does in any case.
    pub(crate) left_button: bool,
    pub(crate) other_buttons: bool,
    pub(crate) arrows: bool,
}

impl Grab {
    pub(crate) const ALL: Self = Self { left_button: true, other_buttons: true, arrows: true };
}

#[derive(Default)]
pub(crate) struct Controls {
    /// On Windows and X11 a touchpad scrolls by fractions of a line, as a smooth wheel does. Only
    /// moving both ways at once gives it away.
    has_touchpad: bool,
    /// Where the pointer last was, while it holds the ground.
    grip: Option<Pos2>,
}

impl Controls {
    /// `map` is the part of the window that no panel covers.
    pub(crate) fn steer(&mut self, rig: &mut Rig, map: &Response, grab: Grab) {
        let input = map.ctx.input(InputState::clone);
        self.drag(rig, map, &input, grab);
        if map.contains_pointer() {
            self.scroll(rig, &input);
        }
        // Ctrl may have been let go again within the frame.
        let is_shortcut = |event: &Event| matches!(event, Event::Key { modifiers, .. } if modifiers.command || modifiers.alt);
        if !input.modifiers.command
            && !input.modifiers.alt
            && !input.events.iter().any(is_shortcut)
            && !map.ctx.text_edit_focused()
        {
            press(rig, &input, grab);
        }
        if self.grip.is_some() {
            map.ctx.set_cursor_icon(egui::CursorIcon::Grabbing);
        }
    }

    /// Follows single events, since a whole drag can fall within one slow frame.
    fn drag(&mut self, rig: &mut Rig, map: &Response, input: &InputState, grab: Grab) {
        let scale = input.pixels_per_point;
        if let Some(fingers) = input.multi_touch() {
            self.grip = None;
            rig.drag(physical(fingers.translation_delta, scale));
            rig.zoom_by(fingers.zoom_delta.into(), physical(fingers.center_pos.to_vec2(), scale));
            return;
        }
        let pans = |button: PointerButton| match button {
            PointerButton::Primary => grab.left_button || input.key_down(Key::Space),
            _ => grab.other_buttons,
        };
        for event in &input.events {
            match (event, self.grip) {
                (&Event::PointerButton { pos, button, pressed: true, .. }, None)
                    if pans(button) && is_on_map(map, pos) =>
                {
                    self.grip = Some(pos);
                    rig.drag(DVec2::ZERO);
                }
                (&Event::PointerMoved(to), Some(from)) => {
                    self.grip = Some(to);
                    rig.drag(physical(to - from, scale));
                }
                (Event::PointerButton { pressed: false, .. }, Some(_)) => {
                    self.grip = None;
                    let velocity = input.pointer.velocity();
                    rig.glide(-physical(velocity.normalized() * velocity.length().min(FASTEST_FLING), scale));
                }
                (Event::WindowFocused(false), _) => self.grip = None,
                _ => {}
            }
        }
    }

    fn scroll(&mut self, rig: &mut Rig, input: &InputState) {
        let scale = input.pixels_per_point;
        let pointer = physical(input.pointer.latest_pos().unwrap_or_default().to_vec2(), scale);
        for event in &input.events {
            match *event {
                Event::MouseWheel { unit, delta, modifiers, .. } => {
                    let is_in_points = unit == MouseWheelUnit::Point;
                    let notches = if is_in_points { delta / POINTS_PER_NOTCH } else { delta };
                    self.has_touchpad |= delta.x != 0.0 && delta.y != 0.0;
                    let is_fingers =
                        is_in_points || delta.x != 0.0 || self.has_touchpad && delta.y.fract() != 0.0;
                    // Where a pinch is not an event of its own, it arrives as Ctrl and a scroll.
                    if is_fingers && !modifiers.ctrl && !modifiers.command {
                        rig.drag(physical(notches * POINTS_PER_NOTCH, scale));
                    } else {
                        rig.zoom_by(ZOOM_STEP.powf(notches.y.into()), pointer);
                    }
                }
                Event::Zoom(factor) => rig.zoom_by(factor.into(), pointer),
                _ => {}
            }
        }
    }
}

fn press(rig: &mut Rig, input: &InputState, grab: Grab) {
    let held = PAN_KEYS.iter().filter(|(keys, _)| {
        keys[..1 + usize::from(grab.arrows)].iter().any(|&key| input.key_down(key) || input.key_pressed(key))
    });
    let direction = held.fold(Vec2::ZERO, |sum, &(_, step)| sum + step);
    if direction != Vec2::ZERO {
        let speed = if input.modifiers.shift { 3.0 * KEY_SPEED } else { KEY_SPEED };
        rig.glide(physical(direction.normalized() * speed, input.pixels_per_point));
    }
    let presses = |key: Key| input.num_presses(key) as i32;
    let steps = presses(Key::Plus) + presses(Key::Equals) - presses(Key::Minus);
    if steps != 0 {
        rig.zoom_by(ZOOM_STEP.powi(steps), rig.camera().screen_rect().centre());
    }
}
