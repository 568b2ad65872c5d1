//! RON as packs write it, and as editors save it.

use std::io;

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Fault;

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    crate::error::require!(!malformed, "it is not UTF-8 text; save it as UTF-8");
    Ok(options().from_str(&text).map_err(Box::new)?)
}

/// Values nested deeper than `depth` stay on one line.
pub fn print(value: &impl Serialize, depth: usize) -> io::Result<String> {
    let style = PrettyConfig::new().depth_limit(depth).new_line("\n").indentor("  ");
    Ok(options().to_string_pretty(value, style).map_err(io::Error::other)? + "\n")
}
