//! Buttons that show a small drawing in place of a word.

use egui::{Color32, Painter, Pos2, Response, Ui, Vec2, vec2};

use crate::panels::TEXT;

/// `name` is what a screen reader calls it.
fn button(
    ui: &mut Ui,
    name: &str,
    size: Vec2,
    is_pressed: bool,
    draw: impl FnOnce(&Painter, Pos2),
) -> Response {
    // One in every row of a list is quieter without its frame, and costs a software adapter far less.
    let is_framed = is_pressed || size.x >= 30.0;
    let response =
        ui.add(egui::Button::new("").min_size(size).selected(is_pressed).frame_when_inactive(is_framed));
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_pressed, name));
    draw(ui.painter(), response.rect.center());
    response
}

pub(super) fn padlock(ui: &mut Ui, name: &str, is_shut: bool) -> Response {
    button(ui, name, vec2(32.0, 24.0), is_shut, |painter, centre| {
        let (top, foot) =
            if is_shut { (centre + vec2(0.0, -4.0), 3.0) } else { (centre + vec2(5.0, -5.0), 4.0) };
        let bow =
            (0..=8u8).map(|step| top - Vec2::angled(f32::from(step) / 8.0 * std::f32::consts::PI) * 3.5);
        let shackle = [top + vec2(-3.5, foot)].into_iter().chain(bow).chain([top + vec2(3.5, 3.0)]);
        painter.line(shackle.collect(), (1.8, TEXT));
        painter.rect_filled(
            egui::Rect::from_center_size(centre + vec2(0.0, 3.5), vec2(12.0, 9.0)),
            1.5,
            TEXT,
        );
        painter.circle_filled(centre + vec2(0.0, 3.5), 1.5, Color32::from_gray(40));
    })
}

/// A wandering dotted line, of so many dots.
pub(super) fn trail(ui: &mut Ui, name: &str, dots: u8, is_pressed: bool) -> Response {
    let width = f32::from(dots - 1) * 3.8;
    button(ui, name, vec2(width + 11.0, 24.0), is_pressed, |painter, centre| {
        for share in (0..dots).map(|dot| f32::from(dot) / f32::from(dots - 1)) {
            let rise = (share * std::f32::consts::TAU).sin() * width * 0.2;
            painter.circle_filled(centre + vec2((share - 0.5) * width, -rise), 1.4, TEXT);
        }
    })
}

pub(super) fn dot(ui: &mut Ui, [r, g, b]: [u8; 3], radius: f32) -> Response {
    let (area, response) = ui.allocate_exact_size(Vec2::splat(2.0 * radius), egui::Sense::HOVER);
    ui.painter().circle_filled(area.center(), radius, Color32::from_rgb(r, g, b));
    response
}
