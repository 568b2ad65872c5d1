//! Playing in a hosted game.
//!
//! Tasks keep two connections up: one for commands and news, and one for art, so that no tile ever
//! lies in the way of a move. What they hear waits until the guest's owner asks for it.

mod art;
mod greeting;
mod script;

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use farscroll_table::{Client, Greeting, Heard, Mirror, PictureId, Rebuff};
use futures_timer::Delay;
use futures_util::FutureExt;
use rustc_hash::FxHashMap;
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedSender};

use crate::ask::Ask;
use crate::system::{self, Network};
use crate::{Error, Invite};
use art::Porter;
use greeting::{greet, greet_until_answered};

/// With this many messages waiting the guest stops reading, and its host in time drops it.
const MOST_WAITING: usize = 8192;

#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    Connected,
    /// It is trying again.
    Lost,
    Ended(Error),
}

/// The bytes that have come from the host.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub news: u64,
    pub art: u64,
    /// The tiles and pictures among those.
    pub files: u64,
}

/// One message of a WebSocket.
pub(crate) enum Frame {
    Text(String),
    Binary(Vec<u8>),
}

enum Signal {
    /// With the answer to the greeting.
    Connected(UnboundedSender<Frame>, String),
    Text(String),
    Down(Standing),
}

type Fetching = Arc<OnceLock<Option<Vec<u8>>>>;
type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Guest {
    pub client: Client,
    invite: Invite,
    standing: Standing,
    signals: Receiver<Signal>,
    /// That of the present connection.
    outgoing: Option<UnboundedSender<Frame>>,
    porter: Arc<Porter>,
    /// With the count of the mirror's starts that their ids belong to.
    pictures: (u64, FxHashMap<PictureId, Fetching>),
    news_bytes: u64,
    wake: Wake,
    network: Option<Network>,
}

/// `None` if it takes longer.
async fn within<T>(patience: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        done = work => Some(done),
        () = async { Delay::new(patience).await } => None,
    }
}

/// Keeps the connection for commands and news up, until the host says no or nobody listens.
async fn keep_talking(invite: Invite, greeting: Greeting, send: Sender<Signal>, wake: Wake) -> Option<()> {
    let signal = |signal: Signal| send.send(signal).map(|sent| sent.ok().map(|()| wake()));
    let mut greeted = greet(&invite, &greeting).await;
    loop {
        let ((socket, answer), (lines, mut outgoing)) = match greeted {
            Ok(greeted) => (greeted, mpsc::unbounded_channel()),
            Err(error) => return signal(Signal::Down(Standing::Ended(error))).await,
        };
        signal(Signal::Connected(lines, answer)).await?;
        let take = |frame: Frame| async {
            let Frame::Text(text) = frame else { return None };
            match Rebuff::in_message(&text) {
                None => signal(Signal::Text(text)).await.and(None),
                rebuff => rebuff,
            }
        };
        greeted = match system::talk(socket, &mut outgoing, take).await {
            Some(rebuff) => Err(rebuff.into()),
            None => {
                signal(Signal::Down(Standing::Lost)).await?;
                greet_until_answered(&invite, &greeting).await
            }
        };
    }
}

impl Guest {
    /// As [`Self::connect`], for a thread that may wait.
    pub fn join(
        invite: &Invite,
        cache: PathBuf,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        pollster::block_on(Self::connect(invite, cache, wake))
    }

    /// Returns once the host has answered. Tiles are kept in `cache`, which is a folder or a browser's store. `wake`
    /// is called from another thread whenever there is something to [hear](Self::hear).
    pub async fn connect(
        invite: &Invite,
        cache: PathBuf,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let network = Network::new().map_err(|cause| invite.unreachable(cause))?;
        let client = getrandom::u32().map_err(|cause| invite.unreachable(cause))? | 1;
        let greeting = Greeting { is_for_art: false, secret: invite.secret.clone(), client };
        let (wake, (send, mut signals)): (Wake, _) = (Arc::new(wake), mpsc::channel(MOST_WAITING));
        network.spawn(keep_talking(invite.clone(), greeting.clone(), send, Arc::clone(&wake)));
        let first = signals.recv().await.ok_or_else(|| invite.unreachable("joining stopped unexpectedly"))?;

        let porter =
            Porter::start(&network, invite.clone(), Greeting { is_for_art: true, ..greeting }, cache);
        let tiles = Arc::clone(&porter);
        let mut guest = Self {
            client: Client::new(Mirror::new(Arc::new(move |key| {
                Box::pin(Arc::clone(&tiles).get(Ask::Tile(key)))
            }))),
            invite: invite.clone(),
            standing: Standing::Lost,
            signals,
            outgoing: None,
            porter,
            pictures: Default::default(),
            news_bytes: 0,
            wake,
            network: Some(network),
        };
        guest.take(first);
        if let Standing::Ended(error) = guest.standing { Err(error) } else { Ok(guest) }
    }

    pub fn invite(&self) -> &Invite {
        &self.invite
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.standing, Standing::Ended(_))
    }

    pub fn traffic(&self) -> Traffic {
        let [art, files] =
            [&self.porter.bytes, &self.porter.files].map(|count| count.load(Ordering::Relaxed));
        Traffic { news: self.news_bytes, art, files }
    }

    /// Sends what the client has to send.
    pub fn flush(&mut self) {
        for line in self.client.take_outgoing() {
            // If the connection has just dropped, the client sends it again on the next.
            _ = self.outgoing.as_ref().map(|outgoing| outgoing.send(Frame::Text(line)));
        }
    }

    /// The next thing that has come, if any has.
    pub fn hear(&mut self) -> Option<Heard> {
        let signal = self.signals.try_recv().ok()?;
        Some(self.take(signal))
    }

    /// As [`Self::hear`], but it waits up to `patience`.
    pub fn wait(&mut self, patience: Duration) -> Option<Heard> {
        self.flush();
        let signal = pollster::block_on(within(patience, self.signals.recv()))??;
        Some(self.take(signal))
    }

    fn take(&mut self, signal: Signal) -> Heard {
        let down = match signal {
            Signal::Connected(outgoing, answer) => {
                (self.outgoing, self.standing) = (Some(outgoing), Standing::Connected);
                self.client.connect();
                self.flush();
                return self.take(Signal::Text(answer));
            }
            Signal::Text(text) => {
                self.news_bytes += text.len() as u64;
                match self.client.hear(&text) {
                    Ok(heard) => return heard,
                    Err(refusal) => Standing::Ended(Error::Garbled(refusal.message)),
                }
            }
            Signal::Down(standing) => standing,
        };
        self.end(down);
        Heard::Events(Vec::new())
    }

    fn end(&mut self, down: Standing) {
        self.client.disconnect();
        if matches!(down, Standing::Ended(_)) {
            (self.signals, self.network) = (mpsc::channel(1).1, None);
        }
        (self.outgoing, self.standing) = (None, down);
    }

    /// A token's or a prop's PNG, once it has come. The first call starts fetching it.
    pub fn picture(&mut self, id: PictureId) -> Option<Vec<u8>> {
        const MOST_AT_ONCE: usize = 8;
        if self.pictures.0 != self.client.mirror.starts() {
            self.pictures = (self.client.mirror.starts(), FxHashMap::default());
        }
        let fetching = &mut self.pictures.1;
        if fetching.get(&id).is_some_and(|slot| slot.get().is_some()) {
            return fetching.remove(&id)?.get()?.clone();
        }
        if !fetching.contains_key(&id)
            && fetching.values().filter(|slot| slot.get().is_none()).count() < MOST_AT_ONCE
        {
            let (porter, wake, slot) = (
                Arc::clone(&self.porter),
                Arc::clone(&self.wake),
                Arc::clone(fetching.entry(id).or_default()),
            );
            system::spawn_apart(
                porter.get(Ask::Picture(id)).map(move |file| _ = slot.set(file).map(|()| wake())),
            );
        }
        None
    }
}
