//! Asking for art. A binary frame holds one line, and the answer is that line, a line feed, and a body.

use std::fmt;

use farscroll_table::PictureId;
use farscroll_world::{ArtId, TileKey};

/// The first half of a file's SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name(pub(crate) u128);

/// The first two are answered with a name, and the last with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ask {
    Tile(TileKey),
    Picture(PictureId),
    Fetch(Name),
}

impl Name {
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        u128::from_str_radix(str::from_utf8(text).ok()?, 16).ok().map(Self)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl Ask {
    pub(crate) fn parse(line: &[u8]) -> Option<Self> {
        let words: Vec<&str> = str::from_utf8(line).ok()?.split_whitespace().take(6).collect();
        let number = |index: usize| words[index].parse().ok();
        Some(match words[..] {
            ["tile", _, _, _, _] => Self::Tile(TileKey {
                art: ArtId(number(1)?),
                level: number(2)?,
                x: number(3)?,
                y: number(4)?,
            }),
            ["picture", _] => Self::Picture(PictureId(number(1)?)),
            ["fetch", name] => Self::Fetch(Name::parse(name.as_bytes())?),
            _ => return None,
        })
    }
}

impl fmt::Display for Ask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tile(TileKey { art, level, x, y }) => write!(f, "tile {} {level} {x} {y}", art.0),
            Self::Picture(id) => write!(f, "picture {}", id.0),
            Self::Fetch(name) => write!(f, "fetch {name}"),
        }
    }
}
