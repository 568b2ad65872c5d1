//! Getting tiles and pictures: from the disk if they are there, and otherwise from the host.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use farscroll_table::Greeting;
use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedSender;
use tokio_tungstenite::tungstenite::Message;

use super::socket;
use crate::ask::{Ask, Name};
use crate::cache::Cache;
use crate::{Invite, limits};

/// What cannot be had is not asked for again sooner.
const BETWEEN_TRIES: Duration = Duration::from_millis(300);

pub(super) struct Porter {
    cache: Cache,
    line: Mutex<Line>,
    connected: Condvar,
    pub(super) bytes: AtomicU64,
    pub(super) files: AtomicU64,
}

#[derive(Default)]
struct Line {
    outgoing: Option<UnboundedSender<Message>>,
    /// Each is sent only once the one before it has been answered, since a later answer may differ.
    waiting: FxHashMap<Ask, std::collections::VecDeque<mpsc::Sender<Vec<u8>>>>,
}

/// Frees those who wait when a connection ends, however it does.
struct Hangup<'a>(&'a Porter);

impl Drop for Hangup<'_> {
    fn drop(&mut self) {
        *self.0.line.lock() = Line::default();
    }
}

impl Porter {
    pub(super) fn start(network: &Runtime, invite: Invite, greeting: Greeting, folder: PathBuf) -> Arc<Self> {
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
            let mut first = socket::greet(&invite, &greeting).await.ok();
            loop {
                let (socket, _) = match first.take() {
                    Some(greeted) => greeted,
                    None => socket::greet_until_answered(&invite, &greeting).await.ok()?,
                };
                let ((send, mut outgoing), _hangup) = (tokio::sync::mpsc::unbounded_channel(), Hangup(&own));
                own.line.lock().outgoing = Some(send);
                own.connected.notify_all();
                if socket::talk(socket, &mut outgoing, |message| {
                    std::future::ready(own.take(&message.into_data()).and(None))
                })
                .await
                .is_some()
                {
                    return None::<()>;
                }
            }
        });
        porter
    }

    fn take(&self, frame: &[u8]) -> Option<()> {
        self.bytes.fetch_add(frame.len() as u64, Ordering::Relaxed);
        let (ask, body) = frame.split_at(frame.iter().position(|&byte| byte == b'\n')?);
        let (ask, line) = (Ask::parse(ask)?, &mut *self.line.lock());
        let queue = line.waiting.get_mut(&ask)?;
        _ = queue.pop_front()?.send(body[1..].to_vec());
        if queue.is_empty() {
            return line.waiting.remove(&ask).map(drop);
        }
        line.outgoing.as_ref()?.send(Message::binary(ask.to_string())).ok()
    }

    fn ask(&self, ask: Ask) -> Option<Vec<u8>> {
        let ((send, answer), mut line) = (mpsc::channel(), self.line.lock());
        self.connected.wait_while_for(&mut line, |line| line.outgoing.is_none(), BETWEEN_TRIES);
        let outgoing = line.outgoing.clone()?;
        let queue = line.waiting.entry(ask).or_default();
        queue.push_back(send);
        if queue.len() == 1 {
            outgoing.send(Message::binary(ask.to_string())).ok()?;
        }
        drop(line);
        answer.recv().ok()
    }

    /// Waits for a file. `None` if it cannot be had just now.
    pub(super) fn get(&self, ask: Ask) -> Option<Vec<u8>> {
        let file = self.ask(ask).and_then(|name| Name::parse(&name)).and_then(|name| {
            self.cache.read(name).or_else(|| {
                let file = self.ask(Ask::Fetch(name)).filter(|file| Name::of(file) == name)?;
                self.files.fetch_add(1, Ordering::Relaxed);
                self.cache.write(name, &file);
                Some(file)
            })
        });
        file.or_else(|| {
            std::thread::sleep(BETWEEN_TRIES);
            None
        })
    }
}
