//! Parts a Universal VTT file into its picture and the rest, in one pass and in little memory.
//!
//! The picture is one JSON string that may be hundreds of megabytes long, and JSON parsers hold a
//! string whole. So this follows just enough of the syntax to find it, and decodes it to a file.

use std::io::{BufRead, Write};

use crate::Cause;
use crate::error::refuse;

/// An `image` up to this long is left in the JSON, since it may be a path.
const LONGEST_PATH: usize = 4096;
const MOST_JSON_BYTES: usize = 256 << 20;
const DECODE_EVERY_BYTES: usize = 128 << 10;

/// Returns the JSON. If its `image` is long, that is written to `picture` and emptied.
pub(super) fn split(text: &mut impl BufRead, picture: &mut impl Write) -> Result<Vec<u8>, Cause> {
    let mut json = Vec::new();
    let mut depth = 0i64;
    let mut last_string = 0..0;
    loop {
        let between = json.len();
        read_through(text, &mut json, MOST_JSON_BYTES, |bytes| memchr::memchr(b'"', bytes))?;
        check_length(&json)?;
        let punctuation = &json[between..];
        depth += punctuation
            .iter()
            .map(|byte| i64::from(b"{[".contains(byte)) - i64::from(b"}]".contains(byte)))
            .sum::<i64>();
        let Some(before_quote) = punctuation.strip_suffix(b"\"") else {
            return if depth > 0 { Err(Cause::CutOff) } else { Ok(json) };
        };
        let is_image = depth == 1 && before_quote.trim_ascii() == b":" && json[last_string] == *b"image\"";
        let start = json.len();
        read_string(text, &mut json, if is_image { start + LONGEST_PATH } else { MOST_JSON_BYTES })?;
        check_length(&json)?;
        if is_image && json.len() >= start + LONGEST_PATH {
            let head = json.split_off(start);
            decode_string(&mut std::io::Read::chain(&head[..], &mut *text), picture)?;
            json.push(b'"');
        }
        last_string = start..json.len();
    }
}

fn check_length(json: &[u8]) -> Result<(), Cause> {
    if json.len() >= MOST_JSON_BYTES {
        refuse!("apart from its picture it is over the limit of {} MB", MOST_JSON_BYTES >> 20);
    }
    Ok(())
}

/// Appends bytes up to and including the first that `find` finds, and returns that byte. Stops
/// early at the end of the text, or once `out` has `enough`.
fn read_through(
    text: &mut impl BufRead,
    out: &mut Vec<u8>,
    enough: usize,
    find: impl Fn(&[u8]) -> Option<usize>,
) -> Result<Option<u8>, Cause> {
    while out.len() < enough {
        let bytes = text.fill_buf()?;
        let found = find(bytes);
        let count = found.map_or(bytes.len(), |index| index + 1);
        let byte = found.map(|index| bytes[index]);
        out.extend_from_slice(&bytes[..count]);
        text.consume(count);
        if byte.is_some() || count == 0 {
            return Ok(byte);
        }
    }
    Ok(None)
}

/// Appends the rest of a string, with its escapes and its closing quote. Returns false if `out` had
/// `enough` first, which never happens within an escape.
fn read_string(text: &mut impl BufRead, out: &mut Vec<u8>, enough: usize) -> Result<bool, Cause> {
    loop {
        match read_through(text, out, enough, |bytes| memchr::memchr2(b'"', b'\\', bytes))? {
            Some(b'"') => return Ok(true),
            Some(_) => {
                let mut escape = [0; 5];
                text.read_exact(&mut escape[..1]).map_err(|_| Cause::CutOff)?;
                let length = if escape[0] == b'u' { 5 } else { 1 };
                text.read_exact(&mut escape[1..length]).map_err(|_| Cause::CutOff)?;
                out.extend_from_slice(&escape[..length]);
            }
            None if out.len() >= enough => return Ok(false),
            None => return Err(Cause::CutOff),
        }
    }
}

/// Decodes the rest of a JSON string of base64, which may be a data URL and may be wrapped.
pub(super) fn decode_string(text: &mut impl BufRead, picture: &mut impl Write) -> Result<(), Cause> {
    let (mut quoted, mut digits) = (Vec::new(), Vec::new());
    let mut is_first = true;
    loop {
        quoted.clear();
        quoted.push(b'"');
        let is_last = read_string(text, &mut quoted, DECODE_EVERY_BYTES)?;
        if !is_last {
            quoted.push(b'"');
        }
        let unescaped: String;
        let mut part = &quoted[1..quoted.len() - 1];
        if memchr::memchr3(b'\\', b' ', b'\n', part).is_some() {
            quoted.retain(|byte| !byte.is_ascii_whitespace());
            unescaped = serde_json::from_slice::<String>(&quoted)?.split_ascii_whitespace().collect();
            part = unescaped.as_bytes();
        }
        if std::mem::take(&mut is_first) && part.starts_with(b"data:") {
            part = &part[memchr::memchr(b',', part).map_or(0, |comma| comma + 1)..];
        }
        digits.extend_from_slice(part);
        let spare = digits.split_off(if is_last { digits.len() } else { digits.len() / 4 * 4 });
        let Ok(bytes) = base64_simd::forgiving_decode_inplace(&mut digits) else {
            refuse!("its embedded picture is not valid base64");
        };
        picture.write_all(bytes).map_err(Cause::Write)?;
        if is_last {
            return Ok(());
        }
        digits.clear();
        digits.extend_from_slice(&spare);
    }
}
