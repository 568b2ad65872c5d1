//! `index.bin`, which the ZIP's comment points to.
//!
//! It starts with a head (a header, the chunks' heads and the placements), which opening reads
//! whole. After that come fixed-size spans for the chunks and then the tiles, read one at a time.
//! An index that is stale, damaged or of another version is ignored, never migrated.

use std::io::Read;

use bytemuck::{Pod, Zeroable};
use rawzip::{ReaderAt, ZipArchive};

use super::entry::Entry;
use super::store::{Store, check_size};
use crate::{
    Art, ArtId, ChunkHead, ChunkId, Fault, Ground, Manifest, Map, Orientation, Placement, Reach, Rect,
    TileKey, limits,
};

const _: () = assert!(cfg!(target_endian = "little"), "records are cast from little-endian bytes");

pub(super) const PATH: &str = "index.bin";
const COMMENT_PREFIX: &str = "farscroll index 2:";
const NO_ART: u32 = u32::MAX;

/// Where a file's bytes lie in the pack.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Span {
    pub(super) offset: u64,
    pub(super) length: u32,
    pub(super) crc: u32,
}

fn read_at(reader: &impl ReaderAt, bytes: &mut [u8], offset: u64) -> Result<(), Fault> {
    reader.read_exact_at(bytes, offset).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::UnexpectedEof => Fault::Damaged,
        _ => cause.into(),
    })
}

impl Span {
    fn read(self, reader: &impl ReaderAt) -> Result<Vec<u8>, Fault> {
        let mut bytes = vec![0; self.length as usize];
        read_at(reader, &mut bytes, self.offset)?;
        if crc32fast::hash(&bytes) == self.crc { Ok(bytes) } else { Err(Fault::Damaged) }
    }

    fn read_entry(self, entry: Entry, reader: &impl ReaderAt) -> Result<Vec<u8>, Fault> {
        check_size(entry, self.length.into())?;
        self.read(reader)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    manifest: Span,
    chunks: u32,
    placements: u32,
    text_crc: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ChunkRecord {
    min: [f64; 2],
    max: [f64; 2],
    at: [f64; 2],
    art: u32,
    bytes: u32,
    is_rect: u64,
    /// Of the walls and of the lights; negative for none.
    reach: [f64; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PlacementRecord {
    at: [f64; 2],
    chunk: u32,
    orientation: u32,
}

/// The head of an index, as bytes.
pub(super) fn encode_head(
    manifest: Span,
    heads: &[ChunkHead],
    placements: &[Placement],
    text_crc: u32,
) -> Vec<u8> {
    let header = Header {
        manifest,
        chunks: heads.len() as u32,
        placements: placements.len() as u32,
        text_crc: text_crc.into(),
    };
    let mut bytes = bytemuck::bytes_of(&header).to_vec();
    for head in heads {
        bytes.extend(bytemuck::bytes_of(&ChunkRecord {
            min: head.bounds.min.into(),
            max: head.bounds.max.into(),
            at: head.ground.map_or([0.0; 2], |ground| ground.at.into()),
            art: head.ground.map_or(NO_ART, |ground| ground.art.0),
            bytes: head.bytes,
            is_rect: head.is_rect.into(),
            reach: [head.reach.walls, head.reach.lights].map(|reach| reach.unwrap_or(-1.0)),
        }));
    }
    for &Placement { chunk, at, orientation } in placements {
        bytes.extend(bytemuck::bytes_of(&PlacementRecord {
            at: at.into(),
            chunk: chunk.0,
            orientation: orientation as u32,
        }));
    }
    bytes
}

/// The ZIP's comment. It holds the directory's offset because tools that change a ZIP keep its
/// comment, but move its directory.
pub(super) fn comment(head: Span, directory_offset: u64) -> String {
    format!("{COMMENT_PREFIX} {} {} {} {directory_offset}", head.offset, head.length, head.crc)
}

pub(super) struct Index {
    manifest: Span,
    heads: Vec<ChunkHead>,
    placements: Vec<Placement>,
    spans_offset: u64,
    pub(super) text_crc: u32,
}

impl Index {
    /// The archive's index, if it has a sound and current one.
    pub(super) fn read(zip: &ZipArchive<impl ReaderAt>) -> Option<Self> {
        let mut comment = String::new();
        zip.comment().read_to_string(&mut comment).ok()?;
        let numbers = comment.strip_prefix(COMMENT_PREFIX)?.split_whitespace().map(|word| word.parse().ok());
        let [offset, length, crc, directory]: [u64; 4] =
            numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let longest = size_of::<Header>()
            + limits::CHUNKS * size_of::<ChunkRecord>()
            + limits::PLACEMENTS * size_of::<PlacementRecord>();
        let spans_offset = offset.checked_add(length)?;
        if directory != zip.directory_offset() || spans_offset > directory || length > longest as u64 {
            return None;
        }
        let bytes = Span { offset, length: length as u32, crc: crc as u32 }.read(zip.get_ref()).ok()?;
        let mut rest = &bytes[..];
        let header: Header = records(&mut rest, 1)?.next()?;
        let heads = records(&mut rest, header.chunks)?.map(|record: ChunkRecord| ChunkHead {
            bounds: Rect::between(record.min.into(), record.max.into()),
            is_rect: record.is_rect != 0,
            ground: (record.art != NO_ART).then(|| Ground { art: ArtId(record.art), at: record.at.into() }),
            bytes: record.bytes,
            reach: {
                let [walls, lights] = record.reach.map(|reach| (reach >= 0.0).then_some(reach));
                Reach { walls, lights }
            },
        });
        let placements = records(&mut rest, header.placements)?.map(|record: PlacementRecord| Placement {
            chunk: ChunkId(record.chunk),
            at: record.at.into(),
            orientation: Orientation::ALL[record.orientation as usize % Orientation::ALL.len()],
        });
        Some(Self {
            manifest: header.manifest,
            heads: heads.collect(),
            placements: placements.collect(),
            spans_offset,
            text_crc: header.text_crc as u32,
        })
    }

    pub(super) fn manifest(&self, reader: &impl ReaderAt) -> Result<Vec<u8>, Fault> {
        self.manifest.read_entry(Entry::Manifest, reader)
    }

    pub(super) fn open<R>(self, manifest: &Manifest, reader: R) -> Result<(Map, Indexed<R>), Fault> {
        let chunks = self.heads.len() as u64;
        let mut tiles = TileNumbers::default();
        manifest.arts.iter().for_each(|art| tiles.push(*art));
        let map = Map::new(manifest.arts.clone(), self.heads, self.placements)?;
        Ok((map, Indexed { reader, spans_offset: self.spans_offset, chunks, tiles }))
    }
}

/// Takes `count` records off the front of `bytes`.
fn records<'a, T: Pod>(bytes: &mut &'a [u8], count: u32) -> Option<impl Iterator<Item = T> + use<'a, T>> {
    let taken = bytes.split_off(..(count as usize).checked_mul(size_of::<T>())?)?;
    Some(taken.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned))
}

/// Numbers the tiles of all of a pack's arts, one art after another.
#[derive(Default)]
pub(super) struct TileNumbers {
    arts: Vec<(u64, Art)>,
    count: u64,
}

impl TileNumbers {
    pub(super) fn push(&mut self, art: Art) {
        let first = self.count;
        self.count += art.tiles_below(art.levels());
        self.arts.push((first, art));
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn of(&self, key: TileKey) -> Option<u64> {
        let (first, art) = self.arts.get(key.art.0 as usize)?;
        art.has_tile(key).then(|| first + art.tile_number(key))
    }
}

/// Chunks and tiles, found through the index's spans.
pub(super) struct Indexed<R> {
    reader: R,
    spans_offset: u64,
    chunks: u64,
    tiles: TileNumbers,
}

impl<R: ReaderAt + Send + Sync> Store for Indexed<R> {
    fn read(&self, entry: Entry) -> Result<Vec<u8>, Fault> {
        let number = match entry {
            Entry::Chunk(ChunkId(id)) => Some(u64::from(id)).filter(|&id| id < self.chunks),
            Entry::Tile(key) => self.tiles.of(key).map(|tile| self.chunks + tile),
            Entry::Manifest | Entry::Layout => None,
        };
        let mut span = Span::default();
        let offset = self.spans_offset + number.ok_or(Fault::Missing)? * size_of::<Span>() as u64;
        read_at(&self.reader, bytemuck::bytes_of_mut(&mut span), offset)?;
        if span.length == 0 {
            return Err(Fault::Missing);
        }
        span.read_entry(entry, &self.reader)
    }
}
