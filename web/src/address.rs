//! What the page's address says: an invite in its fragment, and a view in its query.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use farscroll_viewer::Framing;
use farscroll_world::limits;
use futures_timer::Delay;
use glam::DVec2;
use url::Url;
use wasm_bindgen::JsValue;

use crate::dom;

pub(crate) fn whole() -> String {
    dom::window().location().href().unwrap_or_default()
}

pub(crate) fn option(name: &str) -> Option<String> {
    Url::parse(&whole()).ok()?.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// The URL of the pack that an exported page shows.
pub(crate) fn pack() -> Option<String> {
    let name = dom::body().get_attribute("data-pack").filter(|name| !name.is_empty())?;
    Url::parse(&whole()).and_then(|page| page.join(&name)).ok().map(String::from)
}

/// A browser loads nothing when only the fragment changes, as it does from one invite to the next.
pub(crate) fn reload_on_change() {
    dom::on(&dom::window(), &["hashchange"], |_: JsValue| _ = dom::window().location().reload());
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() <= limits::COORDINATE)
}

/// The zoom in an address is in CSS pixels, so that a link shows the same ground on any screen.
pub(crate) fn framing() -> Framing {
    let centre = option("centre")
        .and_then(|text| text.split_once(',').and_then(|(x, y)| Some(DVec2::new(number(x)?, number(y)?))));
    let zoom = option("zoom").and_then(|text| number(&text)).filter(|&zoom| zoom > 0.0);
    Framing { centre, zoom: zoom.map(|zoom| zoom * dom::window().device_pixel_ratio()), ..Framing::default() }
}

/// Keeps the address leading back to the view.
#[derive(Default)]
pub(crate) struct Bookmark(Rc<Cell<Option<Framing>>>);

impl Bookmark {
    pub(crate) fn follow(&mut self, view: Framing) {
        /// Browsers limit how often a page may change its address.
        const PAUSE: Duration = Duration::from_millis(700);
        if self.0.replace(Some(view)).is_none() {
            let latest = Rc::clone(&self.0);
            wasm_bindgen_futures::spawn_local(async move {
                Delay::new(PAUSE).await;
                latest.take().and_then(remember);
            });
        }
    }
}

fn remember(Framing { centre, zoom, .. }: Framing) -> Option<()> {
    let (mut url, tidy) = (Url::parse(&whole()).ok()?, |number: f64| (number * 1e3).round() / 1e3);
    let others = url.query().into_iter().flat_map(|query| query.split('&'));
    let mut query: Vec<String> = others
        .filter(|pair| !pair.starts_with("centre=") && !pair.starts_with("zoom="))
        .map(str::to_owned)
        .collect();
    query.extend(centre.map(|at| format!("centre={},{}", tidy(at.x), tidy(at.y))));
    query.extend(zoom.map(|zoom| format!("zoom={}", tidy(zoom / dom::window().device_pixel_ratio()))));
    url.set_query((!query.is_empty()).then(|| query.join("&")).as_deref());
    (url.as_str() != whole()).then_some(())?;
    dom::window().history().ok()?.replace_state_with_url(&JsValue::NULL, "", Some(url.as_str())).ok()
}
