//! The browser's WebSocket to a host.

use std::pin::pin;

use farscroll_table::Rebuff;
use futures_timer::Delay;
use js_sys::Uint8Array;
use tokio::sync::mpsc::{self, Receiver, UnboundedReceiver};
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, MessageEvent, WebSocket};

use crate::guest::Frame;
use crate::{Error, Invite, limits};

/// A page cannot stop a socket's reading, so with this many messages waiting it hangs up.
const MOST_WAITING: usize = 1024;
/// A page sees no pings, and can send none. This is no ask that a host knows, so the answer is empty.
const PING: &[u8] = b"ping";

enum Sign {
    Opened,
    Said(Frame),
}

pub(crate) struct Socket {
    own: WebSocket,
    /// It closes with the connection.
    signs: Receiver<Sign>,
    _listener: Closure<dyn FnMut(MessageEvent)>,
}

impl Socket {
    fn listen_with(own: &WebSocket, listener: Option<&js_sys::Function>) {
        own.set_onopen(listener);
        own.set_onmessage(listener);
        own.set_onclose(listener);
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        Self::listen_with(&self.own, None);
        _ = self.own.close();
    }
}

pub(crate) async fn connect(invite: &Invite) -> Result<Socket, Error> {
    // A browser tells a page nothing of why.
    let failed = || {
        invite.unreachable("it has stopped, or a proxy on the way does not pass WebSockets on, or this address is not its public URL")
    };
    let (own, (send, signs)) =
        (WebSocket::new(&invite.socket_url()).map_err(|_| failed())?, mpsc::channel(MOST_WAITING));
    let mut send = Some(send);
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let sign = match &*event.type_() {
            "open" => Some(Sign::Opened),
            "message" => Some(Sign::Said(
                event
                    .data()
                    .as_string()
                    .map_or_else(|| Frame::Binary(Uint8Array::new(&event.data()).to_vec()), Frame::Text),
            )),
            _ => None,
        };
        send.take_if(|send| sign.is_none_or(|sign| send.try_send(sign).is_err()));
    });
    own.set_binary_type(BinaryType::Arraybuffer);
    Socket::listen_with(&own, Some(listener.as_ref().unchecked_ref()));
    let mut socket = Socket { own, signs, _listener: listener };
    socket.signs.recv().await.map(|_| socket).ok_or_else(failed)
}

pub(crate) async fn speak(socket: &mut Socket, frame: Frame) -> Option<()> {
    send(&socket.own, frame)
}

fn send(own: &WebSocket, frame: Frame) -> Option<()> {
    match frame {
        Frame::Text(text) => own.send_with_str(&text).ok(),
        Frame::Binary(bytes) => own.send_with_u8_array(&bytes).ok(),
    }
}

async fn next_frame(own: &WebSocket, signs: &mut Receiver<Sign>) -> Option<Frame> {
    // Pings are counted, and not seconds, since a hidden tab's timers may be a minute late.
    for _ in 0..limits::SILENCE.as_secs() / limits::PING.as_secs() {
        tokio::select! {
            biased;
            sign = signs.recv() => if let Sign::Said(frame) = sign? { return Some(frame) },
            () = Delay::new(limits::PING) => own.send_with_u8_array(PING).ok()?,
        }
    }
    None
}

/// `None` once the connection has dropped, or fallen silent.
pub(crate) async fn listen(socket: &mut Socket) -> Option<Frame> {
    next_frame(&socket.own, &mut socket.signs).await
}

/// Carries messages both ways until the connection drops, or `take` gives a reason to end it.
pub(crate) async fn talk<Taking: Future<Output = Option<Rebuff>>>(
    mut socket: Socket,
    outgoing: &mut UnboundedReceiver<Frame>,
    take: impl Fn(Frame) -> Taking,
) -> Option<Rebuff> {
    let (own, signs) = (&socket.own, &mut socket.signs);
    let mut heard = pin!(async {
        loop {
            if let Some(rebuff) = take(next_frame(own, signs).await?).await {
                return Some(rebuff);
            }
        }
    });
    loop {
        tokio::select! {
            ending = &mut heard => return ending,
            frame = outgoing.recv() => send(own, frame?)?,
        }
    }
}
