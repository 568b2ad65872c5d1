//! Farscroll's window, in a browser.
//!
//! It is the viewer's own `App`, given a page's events and a canvas. The page either joins the game that its address
//! invites to, or shows the pack that its HTML names.

#![cfg(target_family = "wasm")]

mod address;
mod canvas;
mod dom;
mod frames;
mod inbox;
mod keyboard;
mod pointer;
mod schedule;

use farscroll_link::{Guest, Invite};
use farscroll_viewer::{App, Settings};
use wasm_bindgen::prelude::*;

use canvas::Canvas;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|fault| {
        web_sys::console::error_1(&fault.to_string().into());
        dom::say("Farscroll has stopped on a fault. Nothing is lost; reload the page to go on.");
    }));
    wasm_bindgen_futures::spawn_local(async {
        if let Err(cause) = open().await {
            dom::say(&format!("Farscroll cannot start: {cause}."));
            dom::set_busy(false);
        }
    });
}

async fn open() -> Result<(), String> {
    let ui = egui::Context::default();
    // The browser's own zoom has those keys.
    ui.options_mut(|options| options.zoom_with_keyboard = false);
    ui.set_request_repaint_callback(|request| schedule::want_frame(request.delay));
    address::reload_on_change();
    inbox::prime(&ui);
    let waker = ui.clone();
    let wake = move || waker.request_repaint();
    let app = async {
        let Some(url) = address::pack() else {
            let invite = address::whole().parse::<Invite>().map_err(|cause| cause.to_string())?;
            dom::say("Joining…");
            let guest = Guest::connect(&invite, "farscroll-tiles".into(), wake)
                .await
                .map_err(|cause| cause.to_string())?;
            return Ok(App::joined(&ui, guest, address::framing()));
        };
        let pack = farscroll_link::fetch_pack(&url, wake).await.map_err(|cause| cause.to_string())?;
        Ok(App::viewing(&ui, pack, address::framing()))
    };
    let (mut app, canvas) = futures_util::future::try_join(app, Canvas::new()).await?;
    app.settings = Settings::unsaved(
        address::option("resolution").is_none_or(|asked| !asked.eq_ignore_ascii_case("full")),
    );
    pointer::listen();
    keyboard::listen();
    dom::say("");
    frames::run(ui, app, canvas).await
}
