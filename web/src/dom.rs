//! The parts of the page. Its HTML is `link/src/page.html`.

use wasm_bindgen::convert::FromWasmAbi;
use wasm_bindgen::prelude::*;
use web_sys::{AddEventListenerOptions, Document, EventTarget, HtmlElement, Window};

pub(crate) fn window() -> Window {
    web_sys::window().expect("this runs in a page")
}

pub(crate) fn document() -> Document {
    window().document().expect("a page has a document")
}

pub(crate) fn body() -> HtmlElement {
    document().body().expect("the page has a body")
}

pub(crate) fn part<T: JsCast>(id: &str) -> T {
    document().get_element_by_id(id).expect("the page has its parts").unchecked_into()
}

/// Shows a line over everything, unless it is empty.
pub(crate) fn say(text: &str) {
    part::<HtmlElement>("status").set_text_content(Some(text));
}

/// Tells a screen reader, or a script, whether the picture is still to change.
pub(crate) fn set_busy(is_busy: bool) {
    _ = body().set_attribute("aria-busy", if is_busy { "true" } else { "false" });
}

pub(crate) fn set_style(element: &HtmlElement, name: &str, value: &str) {
    _ = element.style().set_property(name, value);
}

/// In seconds.
pub(crate) fn now() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now() / 1e3)
}

/// For as long as the page is open. The listener may prevent what the browser would do.
pub(crate) fn on<E: FromWasmAbi + 'static>(
    target: &EventTarget,
    kinds: &[&str],
    listener: impl Fn(E) + 'static,
) {
    let (listener, options) =
        (Closure::<dyn Fn(E)>::new(listener).into_js_value(), AddEventListenerOptions::new());
    options.set_passive(false);
    for kind in kinds {
        _ = target.add_event_listener_with_callback_and_add_event_listener_options(
            kind,
            listener.unchecked_ref(),
            &options,
        );
    }
}
