//! Runs the app for each frame that is wanted, and draws it.

use std::time::Duration;

use egui::{CursorIcon, PlatformOutput};
use farscroll_viewer::{App, Unready};
use futures_timer::Delay;
use wasm_bindgen::JsValue;

use crate::address::Bookmark;
use crate::canvas::Canvas;
use crate::{address, dom, inbox, keyboard, schedule};

/// A driver that is being reset is gone for some seconds.
const REBUILD_ATTEMPTS: u32 = 20;
const BETWEEN_REBUILDS: Duration = Duration::from_millis(500);

/// It ends only if nothing can be drawn on any more.
pub(crate) async fn run(ui: egui::Context, mut app: App, mut canvas: Canvas) -> Result<(), String> {
    dom::on(&dom::window(), &["resize", "pageshow"], |_: JsValue| schedule::want_frame(Duration::ZERO));
    let mut losses = 0;
    loop {
        app.adapter = canvas.gpu.name();
        losses = if show(&ui, &mut app, &mut canvas).await { 0 } else { losses };
        app.forget_textures();
        dom::set_busy(true);
        drop(canvas);
        canvas = loop {
            Delay::new(BETWEEN_REBUILDS * losses.min(1)).await;
            losses += 1;
            match Canvas::new().await {
                built if losses > REBUILD_ATTEMPTS => {
                    return built.and(Err("the graphics device keeps being lost".to_owned()));
                }
                Ok(canvas) => break canvas,
                Err(_) => {}
            }
        };
        schedule::want_frame(Duration::ZERO);
    }
}

/// Draws until the device is lost. Returns whether it ever finished a picture.
async fn show(ui: &egui::Context, app: &mut App, canvas: &mut Canvas) -> bool {
    let (mut has_finished, mut bookmark) = (false, address::pack().map(|_| Bookmark::default()));
    loop {
        let time = schedule::next_frame().await;
        match draw(ui, app, canvas, time) {
            Ok(is_busy) => {
                has_finished |= !is_busy;
                dom::set_busy(is_busy);
                bookmark.iter_mut().for_each(|bookmark| bookmark.follow(app.framing()));
            }
            Err(Unready::Hidden) => {}
            Err(Unready::TryAgain) => schedule::want_frame(Duration::ZERO),
            Err(Unready::Lost) => return has_finished,
        }
    }
}

/// Returns whether the picture is still to change by itself.
fn draw(ui: &egui::Context, app: &mut App, canvas: &mut Canvas, time: f64) -> Result<bool, Unready> {
    let (started, mut is_busy) = (dom::now(), false);
    canvas.draw(ui, |size| {
        let mut output = ui.run_ui(inbox::take(size, time), |ui| app.update(ui));
        obey(std::mem::take(&mut output.platform_output));
        app.resize(size);
        let frame = app.frame();
        app.release();
        let is_moving = output.viewport_output.values().any(|port| port.repaint_delay.is_zero());
        is_busy = frame.blurry || frame.more || app.is_waiting() || is_moving;
        (frame, output)
    })?;
    app.frame_time = Duration::from_secs_f64((dom::now() - started).max(0.0));
    if dom::document().title() != app.caption() {
        dom::document().set_title(&app.caption());
    }
    Ok(is_busy)
}

fn obey(output: PlatformOutput) {
    let cursor = match output.cursor_icon {
        CursorIcon::PointingHand => "pointer",
        CursorIcon::Crosshair => "crosshair",
        CursorIcon::Text => "text",
        CursorIcon::Grab => "grab",
        CursorIcon::Grabbing => "grabbing",
        CursorIcon::ResizeHorizontal => "ew-resize",
        _ => "default",
    };
    dom::set_style(&dom::part("map"), "cursor", cursor);
    keyboard::follow(&output);
}
