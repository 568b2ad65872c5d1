//! Files kept in the browser's Cache Storage, which is one site's alone. A page that is not secure has none, and goes
//! without.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use js_sys::Array;
use send_wrapper::SendWrapper;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Response;

use super::{bytes_in, settled, spawn_apart};

/// The store gives no sizes, so it is trimmed by count, with each file taken to be this large.
const USUAL_BYTES: u64 = 256 << 10;
/// Writes between trimmings.
const ROUND: u64 = 256;

pub(crate) struct Cache {
    /// The store, as it is being opened.
    opening: SendWrapper<Option<JsValue>>,
    most_files: u32,
    written: AtomicU64,
}

fn key(name: impl Display) -> String {
    format!("/?{name}")
}

/// Those that were written first go first.
async fn trim(store: &web_sys::Cache, most_files: u32) -> Option<()> {
    let keys: Array = settled(store.keys()).await?;
    for old in keys.iter().take(keys.length().saturating_sub(most_files) as usize) {
        _ = store.delete_with_request(old.unchecked_ref());
    }
    Some(())
}

impl Cache {
    pub(crate) fn new(name: PathBuf, most_bytes: u64) -> Self {
        let stores =
            web_sys::window().and_then(|window| window.caches().ok()).filter(|stores| !stores.is_undefined());
        Self {
            opening: SendWrapper::new(stores.map(|stores| stores.open(&name.to_string_lossy()).into())),
            most_files: (most_bytes / USUAL_BYTES - ROUND) as u32,
            written: 0.into(),
        }
    }

    pub(crate) async fn read(&self, name: impl Display) -> Option<Vec<u8>> {
        let store: web_sys::Cache = settled((*self.opening).clone()?).await?;
        let kept: Response = settled(store.match_with_str(&key(name))).await?;
        bytes_in(kept.array_buffer().ok()?).await
    }

    pub(crate) fn write(&self, name: impl Display, bytes: &[u8]) {
        let file = Response::new_with_opt_buffer_source(Some(&js_sys::Uint8Array::from(bytes)));
        let (store, key, most_files) = ((*self.opening).clone(), key(name), self.most_files);
        // The first trimming waits until the first picture has been drawn.
        let is_due = self.written.fetch_add(1, Ordering::Relaxed) % ROUND == ROUND / 8;
        let keep = async move {
            let store: web_sys::Cache = settled(store?).await?;
            settled::<JsValue>(store.put_with_str(&key, &file.ok()?)).await;
            trim(is_due.then_some(&store)?, most_files).await
        };
        spawn_apart(async { _ = keep.await });
    }
}
