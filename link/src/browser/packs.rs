//! A pack on a web server, for a page. A read of what is not here yet fails at once, and starts fetching it.

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use farscroll_world::{Coming, Memo, Pack};
use futures_timer::Delay;
use parking_lot::Mutex;
use rawzip::ReaderAt;
use rustc_hash::FxHashMap;
use send_wrapper::SendWrapper;
use tokio::sync::Notify;
use web_sys::{Blob, Headers, RequestCache, RequestInit, Response};

use super::{Cache, bytes_in, settled, spawn_apart};
use crate::parts::{self, TAIL, Version, broken_off, passing};
use crate::{Error, limits};

/// A read no longer than this is of the index or a chunk, and brings its whole page.
const SMALL_READ: usize = 8 << 10;
const PAGE: u64 = 32 << 10;
const HELD_BYTES: usize = 16 << 20;
const BETWEEN_TRIES: Duration = Duration::from_millis(600);

/// A first byte and a length.
type Span = (u64, u64);

enum Origin {
    Parts(Version),
    /// From a server that ignores ranges. The browser keeps it on the disk if it is large.
    Whole(SendWrapper<Blob>),
}

struct Remote {
    url: String,
    origin: Origin,
    length: u64,
    tail: Vec<u8>,
    cache: Cache,
    held: Mutex<Memo<Span, Arc<[u8]>>>,
    /// Those being fetched, or why that failed.
    asked: Mutex<FxHashMap<Span, Option<io::Error>>>,
    arrived: Notify,
    wake: Box<dyn Fn() + Send + Sync>,
}

async fn get(url: &str, range: &str) -> io::Result<Response> {
    let asked = async {
        let (request, headers) = (RequestInit::new(), Headers::new().ok()?);
        headers.set("range", &format!("bytes={range}")).ok()?;
        request.set_headers(&headers);
        // The browser's own cache would make the requests for one file wait for each other.
        request.set_cache(RequestCache::NoStore);
        settled::<Response>(web_sys::window()?.fetch_with_str_and_init(url, &request)).await
    };
    let answer = asked.await.ok_or_else(|| passing("the server is unreachable"))?;
    if answer.ok() || answer.status() == 416 {
        Ok(answer)
    } else {
        Err(parts::refusal(answer.status(), answer.status()))
    }
}

fn part_of(answer: &Response) -> io::Result<(u64, Version)> {
    parts::part_of(|name| answer.headers().get(name).ok()?)
}

fn cut_off() -> io::Error {
    broken_off("the connection dropped")
}

async fn body(answer: &Response) -> io::Result<Vec<u8>> {
    bytes_in(answer.array_buffer().map_err(|_| cut_off())?).await.ok_or_else(cut_off)
}

impl Remote {
    async fn fetch(&self, (first, length): Span) -> io::Result<Vec<u8>> {
        let version = match &self.origin {
            Origin::Parts(version) => version,
            Origin::Whole(file) => {
                let part = file
                    .slice_with_f64_and_f64(first as f64, (first + length) as f64)
                    .map_err(|_| cut_off())?;
                return bytes_in(part.array_buffer()).await.ok_or_else(cut_off);
            }
        };
        // An exported page's URL for its pack names the pack's content.
        let name = format!("{}&{}&{first}&{length}", self.url, self.length);
        if let Some(kept) = self.cache.read(&name).await {
            return Ok(kept);
        }
        let answer = get(&self.url, &format!("{first}-{}", first + length - 1)).await?;
        version.check(answer.status(), part_of(&answer), first)?;
        let bytes = body(&answer).await?;
        (bytes.len() as u64 == length)
            .then(|| self.cache.write(name, &bytes))
            .map(|()| bytes)
            .ok_or_else(cut_off)
    }

    async fn bring(self: Arc<Self>, span: Span) {
        match self.fetch(span).await {
            Ok(bytes) => {
                self.asked.lock().remove(&span);
                _ = self.held.lock().get(span, || Ok::<_, ()>((bytes.into(), span.1 as usize)));
            }
            Err(cause) => {
                Delay::new(BETWEEN_TRIES).await;
                self.asked.lock().insert(span, Some(cause));
            }
        }
        self.arrived.notify_waiters();
        (self.wake)();
    }

    fn span(self: &Arc<Self>, span: Span) -> io::Result<Arc<[u8]>> {
        self.held.lock().get(span, || {
            let mut asked = self.asked.lock();
            match asked.insert(span, None) {
                Some(Some(cause)) => {
                    asked.remove(&span);
                    return Err(cause);
                }
                Some(None) => {}
                None => spawn_apart(Arc::clone(self).bring(span)),
            }
            Err(ErrorKind::WouldBlock.into())
        })
    }
}

struct Reader(Arc<Remote>);

impl ReaderAt for Reader {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
        let Remote { length, ref tail, .. } = *self.0;
        if let Some(into_tail) = offset.checked_sub(length - tail.len() as u64) {
            return tail.get(into_tail as usize..).unwrap_or_default().read(bytes);
        }
        let (first, most) = if bytes.len() > SMALL_READ {
            (offset, bytes.len() as u64)
        } else {
            (offset / PAGE * PAGE, PAGE)
        };
        let part = self.0.span((first, most.min(length - first)))?;
        part.get((offset - first) as usize..).unwrap_or_default().read(bytes)
    }
}

async fn reach(url: &str, wake: Box<dyn Fn() + Send + Sync>) -> io::Result<Remote> {
    let answer = get(url, &format!("-{TAIL}")).await?;
    let (length, origin, tail) = if answer.status() == 206 {
        let ((first, version), tail) = (part_of(&answer)?, body(&answer).await?);
        let is_tail = first.checked_add(tail.len() as u64) == Some(version.length);
        (version.length, Origin::Parts(version), if is_tail { tail } else { Vec::new() })
    } else {
        let file: Blob = settled(answer.blob().map_err(|_| cut_off())?).await.ok_or_else(cut_off)?;
        (file.size() as u64, Origin::Whole(SendWrapper::new(file)), Vec::new())
    };
    let (cache, held) =
        (Cache::new("farscroll-tiles".into(), limits::TILE_CACHE_BYTES), Memo::new(HELD_BYTES).into());
    let (asked, arrived) = Default::default();
    Ok(Remote { url: url.to_owned(), origin, length, tail, cache, held, asked, arrived, wake })
}

/// `wake` is called whenever more of it has come.
pub async fn fetch_pack(url: &str, wake: impl Fn() + Send + Sync + 'static) -> Result<Pack, Error> {
    let name = url.split('?').next().unwrap_or(url).to_owned();
    let failed = |cause: &dyn std::fmt::Display| Error::Web { url: name.clone(), cause: cause.to_string() };
    let remote = Arc::new(reach(url, Box::new(wake)).await.map_err(|cause| failed(&cause))?);
    let arrival = {
        let remote = Arc::clone(&remote);
        move || -> Coming<()> {
            let remote = Arc::clone(&remote);
            Box::pin(async move { remote.arrived.notified().await })
        }
    };
    loop {
        let opened = Pack::from_reader(name.clone(), Reader(Arc::clone(&remote)), remote.length);
        // Opening takes an index that it cannot read for a damaged one, so its error may not say that it was early.
        if remote.asked.lock().is_empty() {
            return opened.map(|pack| pack.afar(arrival)).map_err(|error| failed(&error.fault));
        }
        while remote.asked.lock().values().any(Option::is_none) {
            arrival().await;
        }
        if let Some(cause) = remote.asked.lock().drain().find_map(|(_, failure)| failure) {
            return Err(failed(&cause));
        }
    }
}
