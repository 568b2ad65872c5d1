//! Where tiles and chunks come from.

use glam::DVec2;

use crate::{Chunk, ChunkId, Error, TileImage, TileKey};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Request {
    Chunk(ChunkId),
    Tile(TileKey),
}

pub enum Loaded {
    /// With its ground as triangles, unless it is a rectangle.
    Chunk(Box<Chunk>, Vec<DVec2>),
    /// With the [`Layout::age`](crate::Layout::age) when it was asked for.
    Tile(TileImage, u32),
    /// It cannot be had just now, and may be asked for again.
    Nothing,
}

pub struct Reply {
    pub request: Request,
    pub result: Result<Loaded, Error>,
}

/// Neither call blocks. A source may be slow to answer a request, or never answer it.
pub trait Source {
    /// Replaces every earlier request that has not been started. The most urgent comes first.
    /// The next frame will take about `intake` bytes, so working further ahead only slows this one.
    fn want(&mut self, requests: &[Request], intake: usize);

    /// A finished request, if there is one.
    fn take(&mut self) -> Option<Reply>;
}

impl Reply {
    /// About what it costs to hold and to hand over, in bytes.
    pub(super) fn weight(&self) -> usize {
        const LEAST: usize = 8 << 10;
        match &self.result {
            Ok(Loaded::Tile(tile, _)) => TileImage::bytes_for(tile.size).max(LEAST),
            Ok(Loaded::Chunk(chunk, _)) => size_of_val(&chunk.walls[..]).max(LEAST),
            Ok(Loaded::Nothing) | Err(_) => LEAST,
        }
    }
}
