//! Files kept in the browser's Cache Storage, which is one site's alone. A page that is not secure has none, and goes
//! without.
//!
//! Each call to the store costs as much as decoding a tile. So it is asked only for what it has, and is written to
//! only once the view has stopped bringing files.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use futures_timer::Delay;
use js_sys::{Array, Uint8Array};
use rustc_hash::FxHashSet;
use send_wrapper::SendWrapper;
use tokio::sync::OnceCell;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Request, Response};

use super::{bytes_in, settled, spawn_apart};

/// The store gives no sizes, so it is trimmed by count, with each file taken to be this large.
const USUAL_BYTES: u64 = 256 << 10;
const QUIET: Duration = Duration::from_millis(700);
const MOST_WAITING: usize = 256;

pub(crate) struct Cache(SendWrapper<Rc<Shared>>);

struct Shared {
    name: String,
    most_files: usize,
    store: OnceCell<Option<web_sys::Cache>>,
    /// What the store has.
    keys: RefCell<FxHashSet<String>>,
    waiting: RefCell<Vec<(String, Vec<u8>)>>,
    is_writing: Cell<bool>,
}

/// It is the query of the URL that a file is kept under.
fn key(name: impl Display) -> String {
    url::form_urlencoded::byte_serialize(name.to_string().as_bytes()).collect()
}

impl Shared {
    /// Those that were written first go first.
    async fn trim(&self, store: &web_sys::Cache) -> Option<()> {
        let kept: Vec<Request> =
            settled::<Array>(store.keys()).await?.iter().map(JsCast::unchecked_into).collect();
        let is_full = kept.len() > self.most_files;
        let (old, new) = kept.split_at(if is_full { kept.len() - self.most_files / 4 * 3 } else { 0 });
        old.iter().for_each(|request| _ = store.delete_with_request(request));
        self.keys.replace(
            new.iter().filter_map(|request| Some(request.url().split_once('?')?.1.to_owned())).collect(),
        );
        Some(())
    }

    async fn store(&self) -> Option<&web_sys::Cache> {
        let open = async || {
            let stores = web_sys::window()?.caches().ok().filter(|stores| !stores.is_undefined())?;
            let store = settled(stores.open(&self.name)).await?;
            self.trim(&store).await.map(|()| store)
        };
        self.store.get_or_init(open).await.as_ref()
    }

    async fn write_waiting(&self) -> Option<()> {
        let (store, mut before) = (self.store().await?, 0);
        while before < MOST_WAITING && std::mem::replace(&mut before, self.waiting.borrow().len()) != before {
            Delay::new(QUIET).await;
        }
        for (key, bytes) in std::iter::from_fn(|| self.waiting.borrow_mut().pop()) {
            let file = Response::new_with_opt_buffer_source(Some(&Uint8Array::from(&bytes[..]))).ok()?;
            settled::<JsValue>(store.put_with_str(&format!("/?{key}"), &file)).await?;
            self.keys.borrow_mut().insert(key);
        }
        let is_full = self.keys.borrow().len() > self.most_files;
        self.trim(is_full.then_some(store)?).await
    }
}

impl Cache {
    pub(crate) fn new(name: PathBuf, most_bytes: u64) -> Self {
        let (store, keys, waiting, is_writing) = Default::default();
        let (name, most_files) = (name.display().to_string(), (most_bytes / USUAL_BYTES) as usize);
        Self(SendWrapper::new(Shared { name, most_files, store, keys, waiting, is_writing }.into()))
    }

    pub(crate) async fn read(&self, name: impl Display) -> Option<Vec<u8>> {
        let (store, key) = (self.0.store().await?, key(name));
        let asked = self.0.keys.borrow().contains(&key).then(|| store.match_with_str(&format!("/?{key}")))?;
        bytes_in(settled::<Response>(asked).await?.array_buffer().ok()?).await
    }

    /// Play goes on without a store that cannot be written.
    pub(crate) fn write(&self, name: impl Display, bytes: &[u8]) {
        let shared = Rc::clone(&self.0);
        if shared.waiting.borrow().len() < 2 * MOST_WAITING {
            shared.waiting.borrow_mut().push((key(name), bytes.to_vec()));
        }
        if !shared.is_writing.replace(true) {
            spawn_apart(async move {
                shared.write_waiting().await;
                shared.waiting.take();
                shared.is_writing.set(false);
            });
        }
    }
}
