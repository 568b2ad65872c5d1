//! A pack on a web server, read by range requests.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use farscroll_world::{Memo, Pack};
use parking_lot::Mutex;
use rawzip::{FileReader, ReaderAt};
use ureq::http::{Response, StatusCode};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::tls;
use crate::parts::{self, TAIL, Version, broken_off, passing};
use crate::{Error, limits};

/// A read no longer than this is of the index or the ZIP's directory, and brings its whole page.
const SMALL_READ: usize = 64;
const PAGE: u64 = 16 << 10;
const PAGES_BYTES: usize = 16 << 20;

const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(100), Duration::from_millis(600)];

struct Server {
    agent: Agent,
    url: String,
}

struct Remote {
    server: Server,
    version: Version,
    tail: Vec<u8>,
    pages: Mutex<Memo<u64, Arc<[u8]>>>,
}

fn header<'a>(answer: &'a Response<Body>, name: &str) -> Option<&'a str> {
    answer.headers().get(name)?.to_str().ok()
}

fn part_of(answer: &Response<Body>) -> io::Result<(u64, Version)> {
    parts::part_of(|name| header(answer, name).map(str::to_owned))
}

fn with_tries<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut outcome = attempt();
    for pause in PAUSES {
        if outcome.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotConnected) {
            std::thread::sleep(pause);
            outcome = attempt();
        }
    }
    outcome
}

impl Server {
    fn new(url: &str) -> Result<Self, Error> {
        let url: String = url::Url::parse(url)
            .map_err(|cause| Error::Web { url: url.to_owned(), cause: cause.to_string() })?
            .into();
        let roots = tls::ROOTS
            .iter()
            .take_while(|_| url.starts_with("https"))
            .map(|root| Certificate::from_der(root).to_owned());
        let tls = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots.collect::<Vec<_>>()));
        let config = Agent::config_builder()
            .tls_config(tls.unversioned_rustls_crypto_provider(Arc::clone(&tls::CRYPTO)).build())
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(16)
            .max_idle_connections_per_host(16)
            .timeout_connect(Some(limits::GREETING))
            .timeout_per_read(Some(limits::SILENCE))
            .user_agent(concat!("Farscroll/", env!("CARGO_PKG_VERSION")));
        Ok(Self { agent: config.build().into(), url })
    }

    fn get(&self, range: Option<String>) -> io::Result<Response<Body>> {
        let request = range.into_iter().fold(self.agent.get(&self.url), |request, range| {
            request.header("range", format!("bytes={range}"))
        });
        let answer = request.header("accept-encoding", "identity").call().map_err(|cause| match cause {
            ureq::Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => {
                io::Error::other(cause.to_string())
            }
            ureq::Error::Io(cause) => passing(format!("the server is unreachable: {cause}")),
            cause => passing(format!("the server is unreachable: {cause}")),
        })?;
        match (answer.status(), header(&answer, "location")) {
            (StatusCode::OK | StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE, _) => {
                Ok(answer)
            }
            (status, Some(place)) if status.is_redirection() => {
                let place = url::Url::parse(&self.url)
                    .and_then(|url| url.join(place))
                    .map_or(place.to_owned(), String::from);
                Err(io::Error::other(format!("it has moved to {place}; give that address if you trust it")))
            }
            (status, _) => Err(parts::refusal(status.as_u16(), status)),
        }
    }
}

/// Writes a whole answer to a file, from its start.
fn save(answer: Response<Body>, mut file: &File) -> io::Result<u64> {
    let (mut body, mut part, mut length) = (answer.into_body().into_reader(), vec![0; 256 << 10], 0);
    file.set_len(0).and_then(|()| io::Seek::rewind(&mut file))?;
    loop {
        let count = body.read(&mut part).map_err(broken_off)?;
        length += count as u64;
        match count {
            0 => return Ok(length),
            _ if length > limits::DOWNLOAD_BYTES => {
                return Err(io::Error::other(format!(
                    "it is over the limit of {} GB",
                    limits::DOWNLOAD_BYTES >> 30
                )));
            }
            _ => io::Write::write_all(&mut file, &part[..count])?,
        }
    }
}

impl Remote {
    fn fetch(&self, first: u64, bytes: &mut [u8]) -> io::Result<()> {
        with_tries(|| {
            let answer = self.server.get(Some(format!("{first}-{}", first + bytes.len() as u64 - 1)))?;
            self.version.check(answer.status().as_u16(), part_of(&answer), first)?;
            // Reading on to the end frees the connection for the next request.
            let mut body = answer.into_body().into_reader();
            body.read_exact(bytes).and_then(|()| body.read(&mut [0])).map(drop).map_err(broken_off)
        })
    }
}

impl ReaderAt for Remote {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
        let (length, tail_start) = (self.version.length, self.version.length - self.tail.len() as u64);
        let count = length.saturating_sub(offset).min(bytes.len() as u64) as usize;
        if count == 0 || offset >= tail_start {
            return self
                .tail
                .get(offset.saturating_sub(tail_start) as usize..)
                .unwrap_or_default()
                .read(&mut bytes[..count]);
        }
        if count > SMALL_READ {
            return self.fetch(offset, &mut bytes[..count]).map(|()| count);
        }
        let first = offset / PAGE * PAGE;
        // Threads mostly want the same page, so the others wait for the one that is fetching it.
        let page = self.pages.lock().get(first, || {
            let mut page = vec![0; PAGE.min(length - first) as usize];
            self.fetch(first, &mut page).map(|()| (page.into(), PAGE as usize))
        })?;
        (&page[(offset - first) as usize..]).read(bytes)
    }
}

/// From a server that ignores ranges, the whole pack is first fetched into a temporary file.
pub fn open_pack_at(url: &str) -> Result<Pack, Error> {
    let (server, failed) =
        (Server::new(url)?, |cause: io::Error| Error::Web { url: url.to_owned(), cause: cause.to_string() });
    let found = with_tries(|| {
        let answer = server.get(Some(format!("-{TAIL}")))?;
        match answer.status() {
            StatusCode::PARTIAL_CONTENT => {
                let ((first, version), mut tail) = (part_of(&answer)?, Vec::new());
                answer.into_body().into_reader().take(TAIL).read_to_end(&mut tail).map_err(broken_off)?;
                let is_tail = first.checked_add(tail.len() as u64) == Some(version.length);
                Ok(Ok((version, if is_tail { tail } else { Vec::new() })))
            }
            StatusCode::OK => {
                let file = tempfile::tempfile()?;
                Ok(Err((save(answer, &file)?, file)))
            }
            _ => Err(io::Error::other("it is empty, so not a pack")),
        }
    });
    let opened = match found.map_err(failed)? {
        Ok((version, tail)) => {
            let (length, pages) = (version.length, Mutex::new(Memo::new(PAGES_BYTES)));
            Pack::from_reader(url.to_owned(), Remote { server, version, tail, pages }, length)
                .map(|pack| pack.afar(|| Box::pin(async {})))
        }
        Err((length, file)) => Pack::from_reader(url.to_owned(), FileReader::from(file), length),
    };
    opened.map_err(|error| Error::Web { url: error.file, cause: error.fault.to_string() })
}

/// Fetches all of a file.
pub fn download(url: &str, file: &File) -> Result<(), Error> {
    let server = Server::new(url)?;
    let saved = with_tries(|| save(server.get(None)?, file));
    saved.map(drop).map_err(|cause| Error::Web { url: url.to_owned(), cause: cause.to_string() })
}
