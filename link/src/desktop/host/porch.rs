//! The HTTP request that a connection starts with. It is for the page, or for a WebSocket.
//!
//! Nothing here reads a file: all that is served is in the binary, and holds nothing of the game.

use std::borrow::Cow;
use std::time::Duration;

use farscroll_table::Address;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_tungstenite::tungstenite::handshake::machine::TryParse;
use tokio_tungstenite::tungstenite::handshake::server::{Request, create_response, write_response};
use tokio_tungstenite::tungstenite::http::{Response, StatusCode};
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::{Host, Position, Url};

use crate::desktop::socket::{Socket, Wire};
use crate::{NO_PAGE, Page, limits};

pub(super) struct Porch {
    public: Option<Url>,
}

/// A connection that is to be answered and closed.
pub(super) struct Caller {
    wire: Box<dyn Wire>,
    answer: Answer,
}

type Answer = Response<Cow<'static, [u8]>>;

fn answer(status: StatusCode, kind: &str, caching: &str, body: impl Into<Cow<'static, [u8]>>) -> Answer {
    let body = body.into();
    let answer = Response::builder()
        .status(status)
        .header("content-type", kind)
        .header("content-length", body.len())
        .header("cache-control", caching)
        .header("x-content-type-options", "nosniff")
        .header("connection", "close");
    answer.body(body).expect("the headers are this module's own")
}

fn refusal(status: StatusCode, cause: &str) -> Answer {
    answer(status, "text/plain; charset=utf-8", "no-store", format!("{cause}\n").into_bytes())
}

fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

impl Porch {
    pub(super) fn new(public: Option<&Address>) -> Self {
        Self { public: public.and_then(|address| address.url.parse().ok()) }
    }

    /// A browser says which site's page is asking, and only this host's own may. Anyone can point a name at this
    /// machine, so without TLS a name counts only if it is the public one.
    fn is_own(&self, request: &Request, is_secured: bool) -> bool {
        let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let Some(origin) = header("origin").map(Url::parse) else { return true };
        origin.is_ok_and(|origin| {
            let is_plain_name =
                !is_secured && matches!(origin.host(), Some(Host::Domain(name)) if name != "localhost");
            self.public.as_ref().is_some_and(|public| public.origin() == origin.origin())
                || !is_plain_name
                    && header("host").is_some_and(|host| host.eq_ignore_ascii_case(authority(&origin)))
        })
    }

    /// The files go by the query, so that the page works under any path that a proxy gives it.
    fn file(&self, request: &Request) -> Answer {
        const FOR_GOOD: &str = "public, max-age=31536000, immutable";
        let path = request.uri().path();
        if !path.ends_with('/') && self.public.as_ref().is_none_or(|public| public.path() != path) {
            return refusal(
                StatusCode::NOT_FOUND,
                "Nothing is here. An invite is the whole link, with the part after #.",
            );
        }
        let Some(page) = Page::embedded() else {
            let cause = format!(
                "This game cannot be joined from a browser, since {NO_PAGE}. The Farscroll program can still join it."
            );
            return refusal(StatusCode::NOT_IMPLEMENTED, &cause);
        };
        let [script, module] = ["script", "module"].map(|name| format!("?{name}={}", page.version()));
        match format!("?{}", request.uri().query().unwrap_or_default()) {
            query if query == script => answer(StatusCode::OK, "text/javascript", FOR_GOOD, page.script),
            query if query == module => {
                answer(StatusCode::OK, "application/octet-stream", FOR_GOOD, page.module)
            }
            _ => {
                let document = page.document("Farscroll", [&script, &module], "");
                answer(StatusCode::OK, "text/html; charset=utf-8", "no-cache", document.into_bytes())
            }
        }
    }

    /// `None` if it hangs up first.
    pub(super) async fn receive(
        &self,
        mut wire: Box<dyn Wire>,
        is_secured: bool,
    ) -> Option<Result<Socket, Caller>> {
        let mut read = Vec::with_capacity(2048);
        let answer = loop {
            wire.read_buf(&mut read).await.ok().filter(|&count| count > 0)?;
            let (length, request) = match Request::try_parse(&read) {
                Ok(Some(parsed)) => parsed,
                Ok(None) if read.len() < limits::REQUEST_BYTES => continue,
                _ => break refusal(StatusCode::BAD_REQUEST, "This host takes only a short GET of HTTP/1.1."),
            };
            let Ok(switch) = create_response(&request) else { break self.file(&request) };
            if !self.is_own(&request, is_secured) {
                break refusal(StatusCode::FORBIDDEN, "That Origin is neither this host nor its public URL.");
            }
            wire.write_all(&head(&switch)?).await.and(wire.flush().await).ok()?;
            let most = Some(limits::MESSAGE_BYTES);
            let config =
                WebSocketConfig::default().read_buffer_size(4096).max_message_size(most).max_frame_size(most);
            return Some(Ok(Socket::from_partially_read(
                wire,
                read.split_off(length),
                Role::Server,
                Some(config),
            )
            .await));
        };
        Some(Err(Caller { wire, answer }))
    }
}

fn head<T>(answer: &Response<T>) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    write_response(&mut head, answer).ok().map(|()| head)
}

impl Caller {
    pub(super) async fn answer(mut self) -> Option<()> {
        let (head, body) = (head(&self.answer)?, self.answer.body());
        let send = async {
            self.wire.write_all(&head).await?;
            self.wire.write_all(body).await?;
            self.wire.shutdown().await
        };
        tokio::time::timeout(patience_for(body.len()), send).await.ok()?.ok()
    }
}

/// A slow link gets longer for a longer message: it need only carry 8 KB a second.
pub(super) fn patience_for(bytes: usize) -> Duration {
    limits::SILENCE + Duration::from_secs(bytes as u64 >> 13)
}
