//! Many players at once, as bare WebSocket clients on one thread; and the least that a host could do for them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use farscroll_world::{Art, DVec2};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

pub const PARTY: usize = 5;
const BETWEEN_MOVES: Duration = Duration::from_millis(200);

/// One player's evening.
pub struct Part {
    pub secret: String,
    pub token: String,
    /// Where each move goes, and a door to open first.
    pub moves: Vec<(DVec2, Option<DVec2>)>,
}

#[derive(Default)]
pub struct Tally {
    /// From sending a move until someone who sees it has it, in milliseconds.
    pub delays: Vec<f64>,
    /// Of each message that a move caused, without ground that is newly revealed.
    pub bytes: Vec<f64>,
    pub tile_bytes: usize,
    sent: HashMap<String, Vec<(DVec2, Instant)>>,
}

async fn connect(address: &str, greeting: String) -> Result<WebSocketStream<TcpStream>> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let (mut socket, _) = tokio_tungstenite::client_async(format!("ws://{address}/"), stream).await?;
    socket.send(Message::text(greeting)).await?;
    Ok(socket)
}

impl Tally {
    fn note(&mut self, text: &str, letter: &Value) {
        let (events, now) = (letter["events"].as_array().map_or(&[][..], Vec::as_slice), Instant::now());
        let is_ground = |event: &&Value| {
            ["fog", "ground", "art"].iter().any(|kind| event["type"] == *kind) || event["kind"] == "ground"
        };
        let ground: Vec<usize> =
            events.iter().filter(is_ground).map(|event| event.to_string().len() + 1).collect();
        if ground.len() < events.len() {
            self.bytes.push((text.len() - ground.iter().sum::<usize>()) as f64);
        }
        for event in events.iter().filter(|event| event["type"] == "token_moved") {
            let end = event["path"].as_array().and_then(|path| path.last());
            let moves = self.sent.get(event["token"].as_str().unwrap_or_default()).into_iter().flatten();
            let sent = moves.rev().take(2).find(|(to, _)| Some(&json!(to)) == end);
            self.delays.extend(sent.map(|(_, sent)| (now - *sent).as_secs_f64() * 1e3));
        }
    }
}

/// It fetches the art of all new ground as a window would, at 64 pixels to a square, but decodes none.
async fn play(address: &str, part: &Part, start: Instant, tally: &RefCell<Tally>) -> Result<()> {
    let mut socket = connect(address, format!("join 1 {} 1", part.secret)).await?;
    let first = socket.next().await.context("no answer")??;
    let mut art = connect(address, format!("art 1 {} 1", part.secret)).await?;
    let (mut awaited, mut moves, mut named) =
        (VecDeque::from([None]), part.moves.iter().zip(0..).peekable(), HashSet::new());
    let mut heard = Some(first);
    while moves.peek().is_some() || !awaited.is_empty() {
        let due = moves
            .peek()
            .map_or(start + Duration::from_secs(3600), |&(_, number)| start + BETWEEN_MOVES * number);
        if let Some(Message::Text(text)) = heard.take() {
            let (letter, now): (Value, _) = (serde_json::from_str(&text)?, Instant::now());
            ensure!(letter["ok"] != false, "{}: {text}", part.token);
            if now > start {
                tally.borrow_mut().note(&text, &letter);
            }
            // A move that took longer than two more would be missed above, so each answer counts too.
            let sent: Option<Instant> = awaited.pop_front_if(|_| letter["ok"] == true).flatten();
            tally.borrow_mut().delays.extend(sent.map(|sent| (now - sent).as_secs_f64() * 1e3));
            for event in
                letter["events"].as_array().into_iter().flatten().filter(|event| event["type"] == "art")
            {
                let picture: Art = serde_json::from_value(event["art"].clone())?;
                let level = (picture.px_per_square.x / 64.0).log2().max(0.0) as u32;
                for tile in farscroll_world::lattice(
                    farscroll_world::IVec2::ZERO,
                    picture.tile_grid(level).as_ivec2(),
                ) {
                    art.send(Message::binary(format!("tile {} {level} {} {}", event["id"], tile.x, tile.y)))
                        .await?;
                }
            }
            continue;
        }
        tokio::select! {
            message = socket.next() => heard = Some(message.context("the host hung up")??),
            message = art.next() => {
                let frame = message.context("the host hung up")??.into_data();
                tally.borrow_mut().tile_bytes += frame.len();
                let name = frame.starts_with(b"tile").then(|| frame.split(|&byte| byte == b'\n').nth(1)).flatten();
                if let Some(name) = name.filter(|name| named.insert(name.to_vec())) {
                    art.send(Message::binary([b"fetch ", name].concat())).await?;
                }
            }
            () = tokio::time::sleep_until(due.into()) => {
                let Some((&(to, door), number)) = moves.next() else { continue };
                if let Some(DVec2 { x, y }) = door {
                    socket.send(Message::text(format!("!{} door open {x},{y}", 2 * number + 1))).await?;
                    awaited.push_back(None);
                }
                awaited.push_back(Some(Instant::now()));
                tally.borrow_mut().sent.entry(part.token.clone()).or_default().push((to, Instant::now()));
                socket.send(Message::text(format!("!{} token move {} {},{}", 2 * number + 2, part.token, to.x, to.y))).await?;
            }
        }
    }
    // Leaving would send the others news that is no move's.
    let end = start + BETWEEN_MOVES * (part.moves.len() as u32 + 2);
    _ = tokio::time::timeout_at(end.into(), async { while socket.next().await.is_some() {} }).await;
    Ok(())
}

/// Each player starts at a random moment in the first fifth of a second.
pub fn gather(address: &str, parts: &[Part]) -> Result<Tally> {
    let (tally, start) = (RefCell::default(), Instant::now() + Duration::from_secs(3));
    let mut random = fastrand::Rng::with_seed(1);
    let playing =
        parts.iter().map(|part| play(address, part, start + BETWEEN_MOVES.mul_f64(random.f64()), &tally));
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(futures_util::future::try_join_all(playing))?;
    Ok(tally.into_inner())
}

/// The floor: it checks nothing, but syncs each move to a file, and then passes it on to the mover's party.
/// A secret is a player's number. Returns its address.
pub fn relay(folder: &Path) -> Result<String> {
    let (listener, mut file) =
        (std::net::TcpListener::bind("127.0.0.1:0")?, std::fs::File::create(folder.join("relay.log"))?);
    let address = listener.local_addr()?.to_string();
    listener.set_nonblocking(true)?;
    let serve = async move {
        let (listener, mut streams, mut sinks) =
            (TcpListener::from_std(listener)?, futures_util::stream::SelectAll::new(), HashMap::new());
        let mut idle = Vec::new();
        loop {
            tokio::select! {
                accepted = listener.accept() => {
                    let stream = accepted?.0;
                    stream.set_nodelay(true)?;
                    let mut socket = tokio_tungstenite::accept_async(stream).await?;
                    let greeting = socket.next().await.context("no greeting")??.into_text()?;
                    let player: usize = greeting.split(' ').nth(2).context("no secret")?.parse()?;
                    socket.send(Message::text(r#"{"ok":true,"events":[]}"#)).await?;
                    if greeting.starts_with("art") {
                        idle.push(socket);
                        continue;
                    }
                    let (sink, stream) = socket.split();
                    sinks.insert(player, sink);
                    streams.push(stream.map(move |message| (player, message)));
                }
                Some((player, message)) = streams.next() => {
                    let Ok(Message::Text(line)) = message else { continue };
                    file.write_all(line.as_bytes()).and_then(|()| file.sync_data())?;
                    let words: Vec<&str> = line.split(' ').collect();
                    let events = words.get(4).map(|to| format!(r#"{{"type":"token_moved","token":"{}","path":[[{to}]]}}"#, words[3]));
                    for other in (0..PARTY).map(|place| player / PARTY * PARTY + place) {
                        let ok = if other == player { r#""ok":true,"# } else { "" };
                        let text = format!(r#"{{{ok}"events":[{}]}}"#, events.as_deref().unwrap_or_default());
                        _ = sinks.get_mut(&other).context("no such player")?.send(Message::text(text)).await;
                    }
                }
            }
        }
    };
    std::thread::spawn(|| -> Result<()> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve)
    });
    Ok(address)
}
