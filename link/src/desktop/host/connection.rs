//! One connection, from its first byte to its last.

use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use farscroll_table::{Greeting, Person, Post, Rebuff, SeatId};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{Sender, UnboundedReceiver};
use tokio::sync::{Notify, Semaphore, oneshot};
use tokio::time::{timeout, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

use super::allowance::Allowance;
use super::art::Studio;
use super::commands::Job;
use super::porch::{Caller, Porch, patience_for};
use crate::ask::Ask;
use crate::desktop::socket::{Socket, Wire};
use crate::{SharedHall, limits};

/// The lines of one connection that may wait for their answers. With few, nobody's line is far back in the queue.
const PLAYERS_LINES: usize = 2;
const GMS_LINES: usize = 32;
const ASKS: usize = 16;
/// What every TLS handshake starts with.
const TLS_RECORD: u8 = 0x16;

/// What all connections share.
pub(super) struct Door {
    tls: TlsAcceptor,
    porch: Porch,
    jobs: mpsc::Sender<Job>,
    studio: Studio,
    /// Where each connection that has not yet shown an invite is from, oldest first, and how to end it.
    strangers: Mutex<Vec<(IpAddr, Arc<Notify>)>>,
    /// By invite, so that connecting again earns nobody more.
    accounts: Mutex<FxHashMap<String, Arc<Account>>>,
}

struct Account {
    lines: Allowance,
    asks: Allowance,
    art_connections: Mutex<Vec<std::sync::Weak<Notify>>>,
    /// Its asks take their turn among everyone else's, two at a time.
    easel: Semaphore,
}

/// What waits to be sent to one connection.
#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    end: Arc<Notify>,
}

struct Visit {
    door: Arc<Door>,
    greeting: Greeting,
    who: Person,
    seat: Option<SeatId>,
    account: Arc<Account>,
    unanswered: Semaphore,
    backlog: Arc<Backlog>,
}

impl Door {
    pub(super) fn new(
        identity: rustls::ServerConfig,
        porch: Porch,
        jobs: mpsc::Sender<Job>,
        hall: SharedHall,
    ) -> Arc<Self> {
        let (strangers, accounts) = Default::default();
        Arc::new(Self {
            tls: Arc::new(identity).into(),
            porch,
            jobs,
            studio: Studio::new(hall),
            strangers,
            accounts,
        })
    }

    /// Past a limit the oldest stranger goes, so that idle connections cannot keep a player out.
    fn admit(&self, from: IpAddr, end: &Arc<Notify>) {
        let mut strangers = self.strangers.lock();
        let theirs =
            || strangers.iter().enumerate().filter(|(_, (ip, _))| *ip == from).map(|(place, _)| place);
        let oldest = theirs()
            .next()
            .filter(|_| !from.is_loopback() && theirs().count() >= limits::STRANGERS_PER_ADDRESS);
        if let Some(place) = oldest.or((strangers.len() >= limits::STRANGERS).then_some(0)) {
            strangers.remove(place).1.notify_one();
        }
        strangers.push((from, Arc::clone(end)));
    }

    fn account(&self, secret: &str) -> Arc<Account> {
        let new = || {
            let (lines, asks, art_connections) = Default::default();
            Arc::new(Account { lines, asks, art_connections, easel: Semaphore::new(2) })
        };
        Arc::clone(self.accounts.lock().entry(secret.to_owned()).or_insert_with(new))
    }

    /// Only this machine, where a tunnel or a reverse proxy runs, may speak without TLS.
    async fn open(&self, stream: TcpStream, from: IpAddr) -> Option<Result<Socket, Caller>> {
        let mut first = [0];
        stream.set_nodelay(true).ok()?;
        stream.peek(&mut first).await.ok()?;
        let wire: Box<dyn Wire> = match first {
            [TLS_RECORD] => Box::new(self.tls.accept(stream).await.ok()?),
            _ if from.is_loopback() => Box::new(stream),
            _ => return None,
        };
        self.porch.receive(wire, first == [TLS_RECORD]).await
    }
}

pub(super) async fn accept(listener: TcpListener, door: Arc<Door>) {
    loop {
        let Ok((stream, from)) = listener.accept().await else {
            // Mostly the system has no more files to open, which passes.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (door, from, backlog) =
            (Arc::clone(&door), from.ip().to_canonical(), Arc::new(Backlog::default()));
        door.admit(from, &backlog.end);
        tokio::spawn(async move {
            let receive = async {
                let due = tokio::time::Instant::now() + limits::GREETING;
                match timeout_at(due, door.open(stream, from)).await.ok()?? {
                    Ok(socket) => timeout_at(due, greet(&door, socket, &backlog)).await.ok()?,
                    Err(caller) => caller.answer().await.and(None),
                }
            };
            let greeted = tokio::select! {
                greeted = receive => greeted,
                () = backlog.end.notified() => None,
            };
            door.strangers.lock().retain(|(_, end)| !Arc::ptr_eq(end, &backlog.end));
            if let Some((visit, socket, posts)) = greeted {
                Arc::new(visit).stay(socket, posts).await;
            }
        });
    }
}

async fn greet(
    door: &Arc<Door>,
    mut socket: Socket,
    backlog: &Arc<Backlog>,
) -> Option<(Visit, Socket, UnboundedReceiver<Post>)> {
    let line = loop {
        match socket.next().await?.ok()? {
            Message::Ping(_) | Message::Pong(_) => {}
            message => break message.into_text().unwrap_or_default(),
        }
    };
    let ((send, posts), (answer, answered), waiting) =
        (tokio::sync::mpsc::unbounded_channel(), oneshot::channel(), Arc::clone(backlog));
    let post = move |post: Post| {
        let (Post::Push(text) | Post::Answer(text, _) | Post::End(text)) = &post;
        if waiting.bytes.fetch_add(text.len(), Ordering::Relaxed) > limits::BACKLOG_BYTES
            || send.send(post).is_err()
        {
            waiting.end.notify_one();
        }
    };
    let greeted = match line.parse::<Greeting>() {
        Ok(greeting) => {
            let known = door.accounts.lock().get(&greeting.secret).cloned();
            for account in known.iter().filter(|_| !greeting.is_for_art) {
                account.lines.wait().await;
            }
            door.jobs.send(Job::Greet(greeting.clone(), Box::new(post), answer)).ok()?;
            answered.await.ok()?.map(|(who, seat)| (greeting, who, seat))
        }
        Err(rebuff) => Err(rebuff),
    };
    let (greeting, who, seat) = match greeted {
        Ok(greeted) => greeted,
        Err(rebuff) => return turn_away(socket, &rebuff).await.and(None),
    };
    // The answer to the greeting frees one more.
    let unanswered = Semaphore::new(if who == Person::Gm { GMS_LINES } else { PLAYERS_LINES } - 1);
    let (door, account, backlog) = (Arc::clone(door), door.account(&greeting.secret), Arc::clone(backlog));
    Some((Visit { door, greeting, who, seat, account, unanswered, backlog }, socket, posts))
}

async fn turn_away(mut socket: Socket, rebuff: &Rebuff) -> Option<()> {
    socket.send(Message::text(rebuff.json())).await.ok()?;
    socket.close(None).await.ok()?;
    // Closing with something unread could make the other end lose the answer.
    while socket.next().await?.is_ok() {}
    None
}

impl Drop for Visit {
    fn drop(&mut self) {
        _ = self.seat.map(|seat| self.door.jobs.send(Job::Leave(seat)));
    }
}

impl Visit {
    async fn stay(self: Arc<Self>, socket: Socket, posts: UnboundedReceiver<Post>) {
        let ((mut sink, stream), (art, made)) = (socket.split(), tokio::sync::mpsc::channel(ASKS));
        if self.greeting.is_for_art {
            let mut theirs = self.account.art_connections.lock();
            theirs.retain(|end| end.strong_count() > 0);
            theirs.push(Arc::downgrade(&self.backlog.end));
            let excess = theirs.len().saturating_sub(limits::ART_CONNECTIONS);
            theirs.drain(..excess).filter_map(|end| end.upgrade()).for_each(|end| end.notify_one());
        }
        let farewell = tokio::select! {
            farewell = self.listen(stream, art) => farewell,
            _ = self.speak(&mut sink, posts, made) => None,
            () = self.backlog.end.notified() => None,
        };
        drop(self);
        _ = timeout(Duration::from_secs(1), sink.send(Message::Close(farewell))).await;
    }

    /// Returns why the connection is closed, if its client should be told.
    async fn listen(
        self: &Arc<Self>,
        mut stream: SplitStream<Socket>,
        art: Sender<Message>,
    ) -> Option<CloseFrame> {
        loop {
            match timeout(limits::SILENCE, stream.next()).await.ok()?? {
                Ok(Message::Text(line)) => {
                    self.unanswered.acquire().await.ok()?.forget();
                    self.account.lines.wait().await;
                    self.door.jobs.send(Job::Line(self.seat?, line.as_str().to_owned())).ok()?;
                }
                Ok(Message::Binary(line)) => {
                    let (place, visit) = (art.clone().reserve_owned().await.ok()?, Arc::clone(self));
                    self.account.asks.spend(Duration::from_secs(1) / limits::ASKS_A_SECOND);
                    self.account.asks.wait().await;
                    tokio::spawn(async move { _ = place.send(visit.answer(&line).await) });
                }
                Ok(_) => {
                    self.account.asks.spend(Duration::from_secs(1) / limits::ASKS_A_SECOND);
                    self.account.asks.wait().await;
                }
                Err(tokio_tungstenite::tungstenite::Error::Capacity(_)) => {
                    let reason = format!("a message may be at most {} KB", limits::MESSAGE_BYTES >> 10);
                    return Some(CloseFrame { code: CloseCode::Size, reason: reason.into() });
                }
                Err(_) => return None,
            }
        }
    }

    async fn answer(self: Arc<Self>, line: &[u8]) -> Message {
        let (account, ask) = (Arc::clone(&self.account), Ask::parse(line));
        let _turn = account.easel.acquire().await;
        let body = tokio::task::spawn_blocking(move || {
            let (started, body) = (Instant::now(), self.door.studio.answer(&self.greeting, self.seat, ask?));
            self.account.asks.spend(started.elapsed() / 2);
            body
        });
        let body = body.await.ok().flatten().unwrap_or_default();
        Message::binary([line.trim_ascii(), b"\n", &body].concat())
    }

    /// Text always goes before art.
    async fn speak(
        &self,
        sink: &mut SplitSink<Socket, Message>,
        mut posts: UnboundedReceiver<Post>,
        mut art: tokio::sync::mpsc::Receiver<Message>,
    ) -> Option<()> {
        let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + limits::PING, limits::PING);
        if self.greeting.is_for_art {
            sink.send(Message::text(r#"{"ok":true,"value":null,"events":[]}"#)).await.ok()?;
        }
        loop {
            let (message, is_last) = tokio::select! {
                biased;
                _ = pings.tick() => (Message::Ping(Default::default()), false),
                Some(post) = posts.recv() => self.unwrap_post(post),
                Some(message) = art.recv() => (message, false),
            };
            timeout(patience_for(message.len()), sink.send(message))
                .await
                .ok()?
                .ok()
                .filter(|()| !is_last)?;
        }
    }

    /// Returns whether it is the last, too.
    fn unwrap_post(&self, post: Post) -> (Message, bool) {
        if let Post::Answer(_, took) = post {
            self.charge(took);
        }
        let is_last = matches!(post, Post::End(_));
        let (Post::Push(text) | Post::Answer(text, _) | Post::End(text)) = post;
        self.backlog.bytes.fetch_sub(text.len(), Ordering::Relaxed);
        (Message::text(text), is_last)
    }

    fn charge(&self, took: Duration) {
        if self.who != Person::Gm {
            self.account
                .lines
                .spend((took * limits::SHARE_OF_TIME).max(Duration::from_secs(1) / limits::LINES_A_SECOND));
        }
        self.unanswered.add_permits(1);
    }
}
