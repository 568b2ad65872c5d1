//! Packs side by side, with their chunks and their arts numbered as one.

use std::sync::Arc;

use crate::{Art, ArtId, ChunkHead, ChunkId, Error, Ground, Loaded, Pack, Request, TileKey};

#[derive(Clone, Default)]
pub struct Shelf {
    /// Each with the numbers of its first chunk and its first art.
    packs: Vec<(Arc<Pack>, u32, u32)>,
}

/// Shelves are the same if they hold the very same open packs.
impl PartialEq for Shelf {
    fn eq(&self, other: &Self) -> bool {
        self.packs().map(Arc::as_ptr).eq(other.packs().map(Arc::as_ptr))
    }
}

impl FromIterator<Arc<Pack>> for Shelf {
    fn from_iter<T: IntoIterator<Item = Arc<Pack>>>(packs: T) -> Self {
        let (mut chunks, mut arts) = (0, 0);
        let numbered = |pack: Arc<Pack>| {
            let firsts = (chunks, arts);
            (chunks, arts) = (chunks + pack.manifest().chunks, arts + pack.manifest().arts.len() as u32);
            (pack, firsts.0, firsts.1)
        };
        Self { packs: packs.into_iter().map(numbered).collect() }
    }
}

impl Shelf {
    pub fn packs(&self) -> impl Iterator<Item = &Arc<Pack>> {
        self.packs.iter().map(|(pack, ..)| pack)
    }

    /// The shelf's number for a chunk of the pack in some slot, if there is one.
    pub(crate) fn number(&self, slot: u32, chunk: ChunkId) -> Option<ChunkId> {
        let (pack, first, _) = self.packs.get(slot as usize)?;
        (chunk.0 < pack.manifest().chunks).then_some(ChunkId(first + chunk.0))
    }

    fn slot_of(&self, id: ChunkId) -> usize {
        self.packs.partition_point(|&(_, first, _)| first <= id.0) - 1
    }

    /// The pack that has a chunk, and its number there.
    pub fn find(&self, id: ChunkId) -> (&Arc<Pack>, ChunkId) {
        let (pack, first, _) = &self.packs[self.slot_of(id)];
        (pack, ChunkId(id.0 - first))
    }

    pub(crate) fn head(&self, id: ChunkId) -> ChunkHead {
        let (pack, first_chunk, first_art) = &self.packs[self.slot_of(id)];
        let head = *pack.map().head(ChunkId(id.0 - first_chunk));
        let ground = head.ground.map(|ground| Ground { art: ArtId(ground.art.0 + first_art), ..ground });
        ChunkHead { ground, ..head }
    }

    /// The pack that has an art, and its number there.
    pub fn find_art(&self, id: ArtId) -> (&Arc<Pack>, ArtId) {
        let (pack, _, first) = &self.packs[self.packs.partition_point(|&(.., first)| first <= id.0) - 1];
        (pack, ArtId(id.0 - first))
    }

    /// Whether an art of this shelf has the same number on another.
    pub fn shares_art(&self, other: &Self, id: ArtId) -> bool {
        let [ours, theirs] = [self, other].map(|shelf| (!shelf.packs.is_empty()).then(|| shelf.find_art(id)));
        ours.zip(theirs).is_some_and(|(ours, theirs)| Arc::ptr_eq(ours.0, theirs.0) && ours.1 == theirs.1)
    }

    pub(crate) fn art(&self, id: ArtId) -> Art {
        let (pack, id) = self.find_art(id);
        *pack.map().art(id)
    }

    pub(crate) async fn load(&self, request: Request) -> Result<Loaded, Error> {
        match request {
            Request::Tile(key) => {
                let (pack, art) = self.find_art(key.art);
                Ok(Loaded::Tile(pack.load_tile(TileKey { art, ..key }).await?, 0))
            }
            Request::Chunk(id) => {
                let (pack, id) = self.find(id);
                let (chunk, triangles) = pack.patiently(|| pack.chunk_to_draw(id)).await?;
                Ok(Loaded::Chunk(Box::new(chunk), triangles))
            }
        }
    }
}
