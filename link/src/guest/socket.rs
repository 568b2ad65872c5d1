//! Reaching a host, and keeping one connection to it going.

use std::sync::Arc;
use std::time::Duration;

use farscroll_table::{Greeting, Rebuff};
use futures_util::{SinkExt, StreamExt};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::{Error, Invite, limits, tls};

pub(crate) trait Wire: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Wire for T {}

pub(crate) type Socket = WebSocketStream<Box<dyn Wire>>;

fn unreachable(invite: &Invite, cause: impl ToString) -> Error {
    Error::Unreachable { address: invite.address(), cause: cause.to_string() }
}

async fn connect(invite: &Invite) -> Result<Socket, Error> {
    let (url, mut address) = (&invite.url, invite.url.clone());
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let stream = TcpStream::connect((&*host, url.port_or_known_default().unwrap_or_default())).await;
    let stream = stream.and_then(|stream| stream.set_nodelay(true).map(|()| stream)).map_err(|cause| {
        match cause.kind() {
            std::io::ErrorKind::ConnectionRefused => unreachable(invite, "no game is being hosted there"),
            _ => unreachable(invite, cause),
        }
    })?;
    let wire: Box<dyn Wire> = match url.scheme() {
        "http" => Box::new(stream),
        _ => {
            let config = tls::client(invite.pin.as_deref()).map_err(|cause| unreachable(invite, cause))?;
            let name = ServerName::try_from(host).map_err(|cause| unreachable(invite, cause))?;
            let secured = tokio_rustls::TlsConnector::from(Arc::new(config)).connect(name, stream).await;
            Box::new(secured.map_err(|cause| match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(fault)) => Error::Untrusted {
                    address: invite.address(),
                    cause: match invite.pin {
                        Some(_) => "its certificate is not the one in the invite, so another game may be hosted there".to_owned(),
                        None => format!("its certificate does not pass ({fault})"),
                    },
                },
                _ => unreachable(invite, cause),
            })?)
        }
    };
    _ = address.set_scheme(if url.scheme() == "http" { "ws" } else { "wss" });
    let most = Some(limits::BACKLOG_BYTES);
    let config =
        WebSocketConfig::default().read_buffer_size(16 << 10).max_message_size(most).max_frame_size(most);
    match tokio_tungstenite::client_async_with_config(address.as_str(), wire, Some(config)).await {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::Error::Http(answer)) => {
            let meaning = match answer.headers().get("location").and_then(|place| place.to_str().ok()) {
                Some(place) => format!("and sends on to {place}; the host's public URL may have to be that"),
                None => "so no game is behind it, or it does not pass WebSockets on".to_owned(),
            };
            Err(unreachable(invite, format!("a web server answered {}, {meaning}", answer.status())))
        }
        Err(cause) => Err(unreachable(invite, cause)),
    }
}

/// The connection, and the host's answer.
pub(super) async fn greet(invite: &Invite, greeting: &Greeting) -> Result<(Socket, String), Error> {
    let silent =
        |_| unreachable(invite, "it does not answer; check the address, and any firewall on the way");
    let mut socket = timeout(limits::GREETING, connect(invite)).await.map_err(silent)??;
    socket.send(Message::text(greeting.to_string())).await.map_err(|cause| unreachable(invite, cause))?;
    loop {
        match timeout(limits::SILENCE, socket.next()).await.map_err(silent)? {
            Some(Ok(Message::Text(text))) => {
                return Rebuff::in_message(&text)
                    .map_or_else(|| Ok((socket, text.as_str().to_owned())), |rebuff| Err(rebuff.into()));
            }
            Some(Ok(_)) => {}
            _ => return Err(unreachable(invite, "it closed the connection")),
        }
    }
}

/// It gives up only when the host itself says no.
pub(super) async fn greet_until_answered(
    invite: &Invite,
    greeting: &Greeting,
) -> Result<(Socket, String), Error> {
    let mut pause = Duration::from_millis(50);
    loop {
        tokio::time::sleep(pause).await;
        match greet(invite, greeting).await {
            Err(Error::Unreachable { .. } | Error::Untrusted { .. }) => {
                pause = (pause * 2).min(Duration::from_secs(2))
            }
            answered => return answered,
        }
    }
}

/// Carries messages both ways until the connection drops, or `take` gives a reason to end it.
pub(super) async fn talk<Taking: Future<Output = Option<Rebuff>>>(
    socket: Socket,
    outgoing: &mut UnboundedReceiver<Message>,
    take: impl Fn(Message) -> Taking,
) -> Option<Rebuff> {
    let (mut sink, mut stream) = socket.split();
    let speak = async {
        loop {
            let message = timeout(limits::PING, outgoing.recv())
                .await
                .unwrap_or(Some(Message::Ping(Default::default())));
            sink.send(message?).await.ok()?;
        }
    };
    let listen = async {
        loop {
            let message = timeout(limits::SILENCE, stream.next()).await.ok()??.ok()?;
            if (message.is_text() || message.is_binary())
                && let Some(rebuff) = take(message).await
            {
                return Some(rebuff);
            }
        }
    };
    tokio::pin!(listen);
    tokio::select! {
        ending = &mut listen => ending,
        // The host's last word may still be on its way.
        None::<()> = speak => timeout(Duration::from_secs(1), listen).await.ok()?,
    }
}
