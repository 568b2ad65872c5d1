//! What a web server's answers to range requests mean.

use std::fmt::Display;
use std::io::{self, ErrorKind};

/// What opening a pack reads first. It holds the end of the ZIP.
pub(crate) const TAIL: u64 = 64 << 10;

pub fn is_url(text: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|scheme| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
}

/// What tells one version of a file from the next.
#[derive(PartialEq)]
pub(crate) struct Version {
    pub(crate) length: u64,
    pub(crate) tag: Option<String>,
}

/// The same request may work later.
pub(crate) fn passing(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::NotConnected, cause.to_string())
}

pub(crate) fn broken_off(cause: impl Display) -> io::Error {
    passing(format!("the server broke off its answer: {cause}"))
}

pub(crate) fn refusal(code: u16, status: impl Display) -> io::Error {
    let cause = format!("the server answered {status}");
    if matches!(code, 429 | 500..) { passing(cause) } else { io::Error::other(cause) }
}

/// The first byte of a partial answer, and the file that it is of.
pub(crate) fn part_of(header: impl Fn(&str) -> Option<String>) -> io::Result<(u64, Version)> {
    let range = header("content-range").and_then(|range| {
        let (span, length) = range.strip_prefix("bytes ")?.split_once('/')?;
        Some((span.split_once('-')?.0.parse().ok()?, length.parse().ok()?))
    });
    let (first, length) =
        range.ok_or_else(|| io::Error::other("the server does not say which part it sent"))?;
    Ok((first, Version { length, tag: header("etag").or_else(|| header("last-modified")) }))
}

impl Version {
    /// Fails unless an answer is of this file, from the byte `first`.
    pub(crate) fn check(&self, code: u16, part: io::Result<(u64, Self)>, first: u64) -> io::Result<()> {
        match code {
            200 => Err(passing("the server has stopped sending parts of it")),
            206 if part.is_ok_and(|(start, now)| start == first && now == *self) => Ok(()),
            _ => Err(io::Error::other("it has changed on the server since it was opened; open it again")),
        }
    }
}
