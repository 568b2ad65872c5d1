//! A source that reads and decodes on its own threads, or in a browser as tasks of the page.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use rustc_hash::FxHashSet;

use super::{Loaded, Reply, Request, Source};
use crate::{Error, Shelf};

const MOST_THREADS: usize = 4;
/// These mostly wait for the network.
pub(crate) const THREADS_AFAR: usize = 8;

pub(crate) fn threads_here() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}

/// Something that is on its way.
pub type Coming<T> = Pin<Box<dyn Future<Output = T>>>;

pub struct Loader {
    shared: Arc<Shared>,
}

struct Shared {
    /// How many requests are served at once.
    workers: usize,
    load: Box<dyn Fn(Request) -> Coming<Result<Loaded, Error>> + Send + Sync>,
    on_reply: Box<dyn Fn() + Send + Sync>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Request>,
    /// Being loaded, or waiting to be taken.
    started: FxHashSet<Request>,
    replies: VecDeque<Reply>,
    waiting_bytes: usize,
    /// The threads rest while this many bytes wait.
    intake: usize,
    closed: bool,
}

impl Loader {
    /// `on_reply` is called from a loading thread when a reply is ready and none was waiting.
    pub fn new(shelf: Shelf, on_reply: impl Fn() + Send + Sync + 'static) -> Self {
        let threads = match shelf.packs().map(|pack| pack.is_afar()).max() {
            None => 0,
            Some(true) => THREADS_AFAR,
            Some(false) => threads_here(),
        };
        Self::on(threads, Arc::new(shelf), Shelf::load, on_reply)
    }

    pub(crate) fn on<Ground: Send + Sync + 'static>(
        workers: usize,
        ground: Arc<Ground>,
        load: impl AsyncFn(&Ground, Request) -> Result<Loaded, Error> + Copy + Send + Sync + 'static,
        on_reply: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let load = move |request: Request| -> Coming<_> {
            let ground = Arc::clone(&ground);
            Box::pin(async move { load(&ground, request).await })
        };
        let (state, changed) = Default::default();
        let shared =
            Arc::new(Shared { workers, load: Box::new(load), on_reply: Box::new(on_reply), state, changed });
        #[cfg(not(target_family = "wasm"))]
        for _ in 0..shared.workers {
            let shared = Arc::clone(&shared);
            thread::spawn(move || shared.work());
        }
        Self { shared }
    }
}

impl State {
    fn is_resting(&self) -> bool {
        self.queue.is_empty() || self.waiting_bytes >= self.intake
    }

    fn start(&mut self) -> Option<Request> {
        let request = self.queue.pop_front().filter(|_| !self.closed)?;
        self.started.insert(request);
        Some(request)
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn serve(&self, request: Request) {
        let reply = Reply { request, result: (self.load)(request).await };
        let mut state = self.state();
        state.waiting_bytes += reply.weight();
        state.replies.push_back(reply);
        let is_first = state.replies.len() == 1;
        drop(state);
        if is_first {
            (self.on_reply)();
        }
    }
}

#[cfg(not(target_family = "wasm"))]
impl Shared {
    fn work(&self) {
        let rests = |state: &mut State| !state.closed && state.is_resting();
        let next =
            || self.changed.wait_while(self.state(), rests).unwrap_or_else(PoisonError::into_inner).start();
        std::iter::from_fn(next).for_each(|request| pollster::block_on(self.serve(request)));
    }

    fn rouse(&self) {
        self.changed.notify_all();
    }
}

#[cfg(target_family = "wasm")]
impl Shared {
    fn rouse(self: &Arc<Self>) {
        let mut state = self.state();
        while !state.is_resting()
            && state.started.len() - state.replies.len() < self.workers
            && let Some(request) = state.start()
        {
            let shared = Arc::clone(self);
            wasm_bindgen_futures::spawn_local(async move {
                shared.serve(request).await;
                shared.rouse();
            });
        }
    }
}

impl Source for Loader {
    fn want(&mut self, requests: &[Request], intake: usize) {
        let mut guard = self.shared.state();
        let state = &mut *guard;
        state.intake = intake;
        state.queue.clear();
        state.queue.extend(requests.iter().filter(|request| !state.started.contains(request)));
        let has_work = !state.queue.is_empty();
        drop(guard);
        if has_work {
            self.shared.rouse();
        }
    }

    fn take(&mut self) -> Option<Reply> {
        let mut state = self.shared.state();
        let reply = state.replies.pop_front()?;
        state.waiting_bytes -= reply.weight();
        state.started.remove(&reply.request);
        Some(reply)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.shared.state().closed = true;
        self.shared.changed.notify_all();
    }
}
