//! Playing in a hosted game.
//!
//! A thread keeps two connections up: one for commands and news, and one for art, so that no tile ever
//! lies in the way of a move. What it hears waits until the guest's owner asks for it.

mod art;
mod script;
mod socket;

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use farscroll_table::{Client, Greeting, Heard, Mirror, PictureId, Rebuff};
use rustc_hash::FxHashMap;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedSender};
use tokio_tungstenite::tungstenite::Message;

pub(crate) use socket::{Socket, Wire};

use crate::ask::Ask;
use crate::{Error, Invite};
use art::Porter;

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

enum Signal {
    Connected(UnboundedSender<Message>),
    Text(String),
    Down(Standing),
}

type Fetching = Arc<OnceLock<Option<Vec<u8>>>>;
type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Guest {
    pub client: Client,
    address: String,
    standing: Standing,
    signals: Receiver<Signal>,
    /// That of the present connection.
    outgoing: Option<UnboundedSender<Message>>,
    porter: Arc<Porter>,
    /// With the count of the mirror's starts that their ids belong to.
    pictures: (u64, FxHashMap<PictureId, Fetching>),
    news_bytes: u64,
    wake: Wake,
    network: Option<Runtime>,
}

impl Guest {
    /// Returns once the host has answered. Tiles are kept in the folder `cache`. `wake` is called from
    /// another thread whenever there is something to [hear](Self::hear).
    pub fn join(
        invite: &Invite,
        cache: PathBuf,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let failed = |cause: &dyn std::fmt::Display| Error::Unreachable {
            address: invite.address(),
            cause: cause.to_string(),
        };
        let network = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(|cause| failed(&cause))?;
        let client = getrandom::u32().map_err(|cause| failed(&cause))? | 1;
        let greeting = Greeting { is_for_art: false, secret: invite.secret.clone(), client };
        let first = network.block_on(socket::greet(invite, &greeting))?;

        let (wake, (send, signals)): (Wake, _) = (Arc::new(wake), mpsc::channel(MOST_WAITING));
        let porter =
            Porter::start(&network, invite.clone(), Greeting { is_for_art: true, ..greeting.clone() }, cache);
        let (tiles, mut outgoing) = (Arc::clone(&porter), mpsc::unbounded_channel());
        let mut client = Client::new(Mirror::new(Arc::new(move |key| tiles.get(Ask::Tile(key)))));
        client.connect();
        client.hear(&first.1).map_err(|refusal| Error::Garbled(refusal.message))?;
        let (news_bytes, invited, waker) = (first.1.len() as u64, invite.clone(), Arc::clone(&wake));
        let sender = outgoing.0.clone();
        network.spawn(async move {
            let mut socket = first.0;
            loop {
                let ending = socket::talk(socket, &mut outgoing.1, |message| {
                    let (text, send, waker) =
                        (message.to_text().unwrap_or_default().to_owned(), &send, &waker);
                    async move {
                        match Rebuff::in_message(&text) {
                            None => signal(send, waker, Signal::Text(text)).await.and(None),
                            rebuff => rebuff,
                        }
                    }
                });
                let again = match ending.await {
                    Some(rebuff) => Err(rebuff.into()),
                    None => {
                        signal(&send, &waker, Signal::Down(Standing::Lost)).await?;
                        socket::greet_until_answered(&invited, &greeting).await
                    }
                };
                let (next, answer) = match again {
                    Ok(greeted) => greeted,
                    Err(error) => return signal(&send, &waker, Signal::Down(Standing::Ended(error))).await,
                };
                (socket, outgoing) = (next, mpsc::unbounded_channel());
                signal(&send, &waker, Signal::Connected(outgoing.0.clone())).await?;
                signal(&send, &waker, Signal::Text(answer)).await?;
            }
        });
        let (address, standing, outgoing, network) =
            (invite.address(), Standing::Connected, Some(sender), Some(network));
        Ok(Self {
            client,
            address,
            standing,
            signals,
            outgoing,
            porter,
            pictures: Default::default(),
            news_bytes,
            wake,
            network,
        })
    }

    pub fn address(&self) -> &str {
        &self.address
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
            _ = self.outgoing.as_ref().map(|outgoing| outgoing.send(Message::text(line)));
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
        let signal = self
            .network
            .as_ref()?
            .block_on(async { tokio::time::timeout(patience, self.signals.recv()).await });
        Some(self.take(signal.ok()??))
    }

    fn take(&mut self, signal: Signal) -> Heard {
        let down = match signal {
            Signal::Connected(outgoing) => {
                (self.outgoing, self.standing) = (Some(outgoing), Standing::Connected);
                self.client.connect();
                self.flush();
                return Heard::Events(Vec::new());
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
            self.stop();
        }
        (self.outgoing, self.standing) = (None, down);
    }

    fn stop(&mut self) {
        self.signals = mpsc::channel(1).1;
        self.network.take().into_iter().for_each(Runtime::shutdown_background);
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
            std::thread::spawn(move || slot.set(porter.get(Ask::Picture(id))).map(|()| wake()));
        }
        None
    }
}

async fn signal(send: &Sender<Signal>, wake: &Wake, signal: Signal) -> Option<()> {
    send.send(signal).await.ok().map(|()| wake())
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.stop();
    }
}
