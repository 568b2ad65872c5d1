//! What a page cannot do. The window's code names these, and a page offers nothing that leads to them.

use std::fs::File;
use std::path::Path;

use farscroll_table::Address;
use farscroll_world::Pack;

use crate::{Error, HostOptions, SharedHall};

pub enum Host {}

impl Host {
    pub fn start(_: &SharedHall, _: &HostOptions, _: impl Fn()) -> Result<Self, Error> {
        Err(Error::Hosting("a page cannot listen".to_owned()))
    }

    pub fn addresses(&self) -> &[Address] {
        match *self {}
    }

    pub fn nudge(&self) {}
}

pub fn open_pack_at(url: &str) -> Result<Pack, Error> {
    Err(Error::Web { url: url.to_owned(), cause: "a page cannot wait for it".to_owned() })
}

pub fn download(url: &str, _: &File) -> Result<(), Error> {
    open_pack_at(url).map(drop)
}

pub fn trim_cache(_: &Path, _: &str, _: u64) {}
