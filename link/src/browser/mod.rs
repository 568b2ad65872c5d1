//! What a page has in place of sockets, threads and a disk.

mod cache;
mod lacking;
mod packs;
mod socket;

use std::cell::RefCell;

use futures_util::future::{AbortHandle, abortable};
use js_sys::Promise;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

pub(crate) use cache::Cache;
pub use lacking::{Host, download, open_pack_at, trim_cache};
pub use packs::fetch_pack;
pub(crate) use socket::{Socket, connect, listen, speak, talk};
pub(crate) use wasm_bindgen_futures::spawn_local as spawn_apart;

/// The tasks that tend a guest's connections. Dropping it ends them.
pub(crate) struct Network(RefCell<Vec<AbortHandle>>);

impl Network {
    pub(crate) fn new() -> std::io::Result<Self> {
        Ok(Self(RefCell::default()))
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = Option<()>> + 'static) {
        let (task, handle) = abortable(task);
        self.0.borrow_mut().push(handle);
        spawn_apart(async { _ = task.await });
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.0.get_mut().iter().for_each(AbortHandle::abort);
    }
}

/// `None` if it is rejected, or gives something else.
async fn settled<T: JsCast>(promise: impl Into<JsValue>) -> Option<T> {
    JsFuture::from(promise.into().unchecked_into::<Promise>()).await.ok()?.dyn_into().ok()
}

async fn bytes_in(buffer: impl Into<JsValue>) -> Option<Vec<u8>> {
    Some(js_sys::Uint8Array::new(&settled(buffer).await?).to_vec())
}
