//! Frames are drawn when the browser paints, and only if one is wanted.

use std::cell::Cell;
use std::time::Duration;

use futures_timer::Delay;
use js_sys::Promise;
use tokio::sync::Notify;
use wasm_bindgen_futures::JsFuture;

use crate::dom;

static WANTED: Notify = Notify::const_new();

thread_local! {
    /// In seconds on the page's clock.
    static DUE: Cell<f64> = const { Cell::new(0.0) };
}

pub(crate) fn want_frame(delay: Duration) {
    DUE.set(DUE.get().min(dom::now() + delay.as_secs_f64()));
    WANTED.notify_one();
}

/// Returns within the browser's next frame after one is due, with that frame's time.
pub(crate) async fn next_frame() -> f64 {
    while let wait @ 0.001.. = DUE.get() - dom::now() {
        tokio::select! {
            () = WANTED.notified() => {}
            () = Delay::new(Duration::from_secs_f64(wait.min(3600.0))) => {}
        }
    }
    let frame = Promise::new(&mut |start, _| _ = dom::window().request_animation_frame(&start));
    let milliseconds = JsFuture::from(frame).await.ok().and_then(|time| time.as_f64());
    DUE.set(f64::INFINITY);
    milliseconds.unwrap_or_default() / 1e3
}
