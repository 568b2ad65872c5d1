//! A source that reads and decodes on its own threads.

use std::collections::VecDeque;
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

pub struct Loader {
    shared: Arc<Shared>,
}

struct Shared {
    load: Box<dyn Fn(Request) -> Result<Loaded, Error> + Send + Sync>,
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
        Self::on(threads, move |request| shelf.load(request), on_reply)
    }

    pub(crate) fn on(
        threads: usize,
        load: impl Fn(Request) -> Result<Loaded, Error> + Send + Sync + 'static,
        on_reply: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Shared {
            load: Box::new(load),
            on_reply: Box::new(on_reply),
            state: Mutex::default(),
            changed: Condvar::new(),
        });
        for _ in 0..threads {
            let shared = Arc::clone(&shared);
            thread::spawn(move || shared.work());
        }
        Self { shared }
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_request(&self) -> Option<Request> {
        let resting = |state: &mut State| {
            !state.closed && (state.queue.is_empty() || state.waiting_bytes >= state.intake)
        };
        let mut state =
            self.changed.wait_while(self.state(), resting).unwrap_or_else(PoisonError::into_inner);
        let request = state.queue.pop_front().filter(|_| !state.closed)?;
        state.started.insert(request);
        Some(request)
    }

    fn work(&self) {
        while let Some(request) = self.next_request() {
            let reply = Reply { request, result: (self.load)(request) };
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
}

impl Source for Loader {
    fn want(&mut self, requests: &[Request], intake: usize) {
        let state = &mut *self.shared.state();
        state.intake = intake;
        state.queue.clear();
        state.queue.extend(requests.iter().filter(|request| !state.started.contains(request)));
        if !state.queue.is_empty() {
            self.shared.changed.notify_all();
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
