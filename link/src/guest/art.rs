//! Getting tiles and pictures: from the cache if they are there, and otherwise from the host.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use farscroll_table::Greeting;
use futures_timer::Delay;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{Notify, oneshot};

use super::greeting::{greet, greet_until_answered};
use super::{Frame, within};
use crate::ask::{Ask, Name};
use crate::system::{self, Cache, Network};
use crate::{Invite, limits};

/// What cannot be had is not asked for again sooner.
const BETWEEN_TRIES: Duration = Duration::from_millis(300);

pub(super) struct Porter {
    cache: Cache,
    line: Mutex<Line>,
    connected: Notify,
    pub(super) bytes: AtomicU64,
    pub(super) files: AtomicU64,
}

#[derive(Default)]
struct Line {
    outgoing: Option<UnboundedSender<Frame>>,
    /// Each is sent only once the one before it has been answered, since a later answer may differ.
    waiting: FxHashMap<Ask, VecDeque<oneshot::Sender<Vec<u8>>>>,
}

/// Frees those who wait when a connection ends, however it does.
struct Hangup<'a>(&'a Porter);

impl Drop for Hangup<'_> {
    fn drop(&mut self) {
        *self.0.line.lock() = Line::default();
    }
}

impl Porter {
    pub(super) fn start(network: &Network, invite: Invite, greeting: Greeting, folder: PathBuf) -> Arc<Self> {
        let (line, connected, bytes, files) = Default::default();
        let porter = Arc::new(Self {
            cache: Cache::new(folder, limits::TILE_CACHE_BYTES),
            line,
            connected,
            bytes,
            files,
        });
        let own = Arc::clone(&porter);
        network.spawn(async move {
            let mut first = greet(&invite, &greeting).await.ok();
            loop {
                let (socket, _) = match first.take() {
                    Some(greeted) => greeted,
                    None => greet_until_answered(&invite, &greeting).await.ok()?,
                };
                let ((send, mut outgoing), _hangup) = (tokio::sync::mpsc::unbounded_channel(), Hangup(&own));
                own.line.lock().outgoing = Some(send);
                own.connected.notify_waiters();
                if system::talk(socket, &mut outgoing, |frame| std::future::ready(own.take(frame).and(None)))
                    .await
                    .is_some()
                {
                    return None;
                }
            }
        });
        porter
    }

    fn take(&self, frame: Frame) -> Option<()> {
        let Frame::Binary(frame) = frame else { return None };
        self.bytes.fetch_add(frame.len() as u64, Ordering::Relaxed);
        let (ask, body) = frame.split_at(frame.iter().position(|&byte| byte == b'\n')?);
        let (ask, line) = (Ask::parse(ask)?, &mut *self.line.lock());
        let queue = line.waiting.get_mut(&ask)?;
        _ = queue.pop_front()?.send(body[1..].to_vec());
        if queue.is_empty() {
            return line.waiting.remove(&ask).map(drop);
        }
        line.send(ask)
    }

    async fn ask(&self, ask: Ask) -> Option<Vec<u8>> {
        let ((send, answer), connected) = (oneshot::channel(), self.connected.notified());
        if self.line.lock().outgoing.is_none() {
            within(BETWEEN_TRIES, connected).await;
        }
        self.line.lock().add(ask, send)?;
        answer.await.ok()
    }

    async fn file(&self, ask: Ask) -> Option<Vec<u8>> {
        let name = Name::parse(&self.ask(ask).await?)?;
        if let Some(file) = self.cache.read(name).await {
            return Some(file);
        }
        let file = self.ask(Ask::Fetch(name)).await.filter(|file| !file.is_empty())?;
        self.files.fetch_add(1, Ordering::Relaxed);
        self.cache.write(name, &file);
        Some(file)
    }

    /// `None` if it cannot be had just now.
    pub(super) async fn get(self: Arc<Self>, ask: Ask) -> Option<Vec<u8>> {
        let file = self.file(ask).await;
        if file.is_none() {
            Delay::new(BETWEEN_TRIES).await;
        }
        file
    }
}

impl Line {
    fn send(&self, ask: Ask) -> Option<()> {
        self.outgoing.as_ref()?.send(Frame::Binary(ask.to_string().into_bytes())).ok()
    }

    fn add(&mut self, ask: Ask, answer: oneshot::Sender<Vec<u8>>) -> Option<()> {
        if !self.waiting.contains_key(&ask) {
            self.send(ask)?;
        }
        self.waiting.entry(ask).or_default().push_back(answer);
        Some(())
    }
}
