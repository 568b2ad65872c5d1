//! Writes a pack from front to back. The bytes depend only on what is added, and in what order.

use std::io::{self, Write};

use rawzip::{DataDescriptorOutput, ZipArchiveWriter};

use super::entry::{Entry, TileFormat};
use super::index::{self, Span, TileNumbers};
use super::store::check_size;
use super::text;
use crate::{Art, ArtId, Chunk, ChunkHead, ChunkId, Fault, Manifest, Placement, TileKey, limits};

/// A tile's file.
pub struct EncodedTile {
    pub format: TileFormat,
    pub bytes: Vec<u8>,
}

pub struct PackWriter<W> {
    zip: ZipArchiveWriter<W>,
    manifest: Manifest,
    heads: Vec<ChunkHead>,
    placements: Vec<Placement>,
    chunk_spans: Vec<Span>,
    tile_spans: Vec<Span>,
    tiles: TileNumbers,
}

/// Input that a reader of the pack would refuse is refused here.
fn refuse(fault: Fault) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, fault)
}

fn zip_error(error: rawzip::Error) -> io::Error {
    match error.into_kind() {
        rawzip::ErrorKind::IO(cause) => cause,
        other => io::Error::other(rawzip::Error::from(other)),
    }
}

impl<W: Write> PackWriter<W> {
    pub fn new(out: W, title: &str) -> Self {
        Self {
            zip: ZipArchiveWriter::new(out),
            manifest: Manifest::new(title),
            heads: Vec::new(),
            placements: Vec::new(),
            chunk_spans: Vec::new(),
            tile_spans: Vec::new(),
            tiles: TileNumbers::default(),
        }
    }

    /// The count of chunks, and the arts' sizes, must stay as they are.
    pub fn manifest_mut(&mut self) -> &mut Manifest {
        &mut self.manifest
    }

    /// Declares a picture, whose tiles may then be added in any order.
    pub fn add_art(&mut self, art: Art) -> io::Result<ArtId> {
        art.check().map_err(refuse)?;
        self.tiles.push(art);
        self.tile_spans.resize(self.tiles.count() as usize, Span::default());
        self.manifest.arts.push(art);
        Ok(ArtId(self.manifest.arts.len() as u32 - 1))
    }

    pub fn add_tile(&mut self, key: TileKey, tile: &EncodedTile) -> io::Result<()> {
        let number =
            self.tiles.of(key).ok_or_else(|| refuse(Fault::Invalid(format!("{key} is outside its art"))))?;
        self.tile_spans[number as usize] = self.add_file(&tile.format.path(key), &tile.bytes)?;
        Ok(())
    }

    /// The id that the next chunk will get.
    pub fn next_chunk(&self) -> ChunkId {
        ChunkId(self.manifest.chunks)
    }

    pub fn add_chunk(&mut self, chunk: &Chunk) -> io::Result<ChunkId> {
        let id = self.next_chunk();
        if self.heads.len() == limits::CHUNKS {
            return Err(refuse(Fault::Invalid(format!("a pack holds at most {} chunks", limits::CHUNKS))));
        }
        chunk.check().map_err(refuse)?;
        let span = self.add_ron(Entry::Chunk(id), &text::print(chunk, 2)?)?;
        self.heads.push(chunk.head(span.length as usize));
        self.chunk_spans.push(span);
        self.manifest.chunks += 1;
        self.manifest.has_extras |= !chunk.extras.is_empty();
        Ok(id)
    }

    pub fn place(&mut self, placement: Placement) {
        self.placements.push(placement);
    }

    pub fn finish(mut self) -> io::Result<W> {
        let layout = self.add_ron(Entry::Layout, &text::print(&self.placements, 1)?)?;
        let manifest = self.add_ron(Entry::Manifest, &text::print(&self.manifest, 2)?)?;
        let text_crc =
            super::crc_of(self.chunk_spans.iter().chain([&layout, &manifest]).map(|span| span.crc));
        let mut bytes = index::encode_head(manifest, &self.heads, &self.placements, text_crc);
        let (length, crc) = (bytes.len() as u32, crc32fast::hash(&bytes));
        bytes.extend(bytemuck::cast_slice(&self.chunk_spans));
        bytes.extend(bytemuck::cast_slice(&self.tile_spans));
        let offset = self.add_file(index::PATH, &bytes)?.offset;
        self.zip.set_comment(index::comment(Span { offset, length, crc }, self.zip.stream_offset()));
        self.zip.finish().map_err(zip_error)
    }

    fn add_ron(&mut self, entry: Entry, text: &str) -> io::Result<Span> {
        check_size(entry, text.len() as u64)
            .map_err(|fault| refuse(Fault::Invalid(format!("{entry}: {fault}"))))?;
        self.add_file(&entry.to_string(), text.as_bytes())
    }

    fn add_file(&mut self, path: &str, bytes: &[u8]) -> io::Result<Span> {
        let (mut file, _) = self.zip.new_file(path).unix_permissions(0o100_644).start().map_err(zip_error)?;
        let span =
            Span { offset: file.stream_offset(), length: bytes.len() as u32, crc: crc32fast::hash(bytes) };
        file.write_all(bytes)?;
        file.finish(DataDescriptorOutput::new(span.crc, bytes.len() as u64)).map_err(zip_error)?;
        Ok(span)
    }
}
