//! A WebSocket to a host, over TLS unless that is on this machine.

use std::sync::Arc;
use std::time::Duration;

use farscroll_table::Rebuff;
use futures_util::{SinkExt, Stream, StreamExt};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

use super::tls;
use crate::guest::Frame;
use crate::{Error, Invite, limits};

pub(crate) trait Wire: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Wire for T {}

pub(crate) type Socket = WebSocketStream<Box<dyn Wire>>;

pub(crate) async fn connect(invite: &Invite) -> Result<Socket, Error> {
    let url = &invite.url;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let stream = TcpStream::connect((&*host, url.port_or_known_default().unwrap_or_default())).await;
    let stream = stream.and_then(|stream| stream.set_nodelay(true).map(|()| stream)).map_err(|cause| {
        match cause.kind() {
            std::io::ErrorKind::ConnectionRefused => invite.unreachable("no game is being hosted there"),
            _ => invite.unreachable(cause),
        }
    })?;
    let wire: Box<dyn Wire> = match url.scheme() {
        "http" => Box::new(stream),
        _ => {
            let config = tls::client(invite.pin.as_deref()).map_err(|cause| invite.unreachable(cause))?;
            let name = ServerName::try_from(host).map_err(|cause| invite.unreachable(cause))?;
            let secured = tokio_rustls::TlsConnector::from(Arc::new(config)).connect(name, stream).await;
            Box::new(secured.map_err(|cause| match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(fault)) => Error::Untrusted {
                    address: invite.address(),
                    cause: match invite.pin {
                        Some(_) => "its certificate is not the one in the invite, so another game may be hosted there".to_owned(),
                        None => format!("its certificate does not pass ({fault})"),
                    },
                },
                _ => invite.unreachable(cause),
            })?)
        }
    };

    let most = Some(limits::BACKLOG_BYTES);
    let config =
        WebSocketConfig::default().read_buffer_size(16 << 10).max_message_size(most).max_frame_size(most);
    match tokio_tungstenite::client_async_with_config(invite.socket_url(), wire, Some(config)).await {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::Error::Http(answer)) => {
            let meaning = match answer.headers().get("location").and_then(|place| place.to_str().ok()) {
                Some(place) => format!("and sends on to {place}; the host's public URL may have to be that"),
                None => "so no game is behind it, or it does not pass WebSockets on".to_owned(),
            };
            Err(invite.unreachable(format!("a web server answered {}, {meaning}", answer.status())))
        }
        Err(cause) => Err(invite.unreachable(cause)),
    }
}

impl From<Frame> for Message {
    fn from(frame: Frame) -> Self {
        match frame {
            Frame::Text(text) => Self::text(text),
            Frame::Binary(bytes) => Self::binary(bytes),
        }
    }
}

pub(crate) async fn speak(socket: &mut Socket, frame: Frame) -> Option<()> {
    socket.send(frame.into()).await.ok()
}

/// `None` once the connection has dropped, or fallen silent.
pub(crate) async fn listen(
    stream: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
) -> Option<Frame> {
    loop {
        match timeout(limits::SILENCE, stream.next()).await.ok()??.ok()? {
            Message::Text(text) => return Some(Frame::Text(text.as_str().to_owned())),
            Message::Binary(bytes) => return Some(Frame::Binary(bytes.into())),
            _ => {}
        }
    }
}

/// Carries messages both ways until the connection drops, or `take` gives a reason to end it.
pub(crate) async fn talk<Taking: Future<Output = Option<Rebuff>>>(
    socket: Socket,
    outgoing: &mut UnboundedReceiver<Frame>,
    take: impl Fn(Frame) -> Taking,
) -> Option<Rebuff> {
    let (mut sink, mut stream) = socket.split();
    let speak = async {
        loop {
            let message = timeout(limits::PING, outgoing.recv())
                .await
                .map_or(Some(Message::Ping(Default::default())), |frame| frame.map(Message::from));
            sink.send(message?).await.ok()?;
        }
    };
    let listen = async {
        loop {
            if let Some(rebuff) = take(listen(&mut stream).await?).await {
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
