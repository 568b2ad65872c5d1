//! The `.fspack` file: a ZIP of RON and ordinary pictures. `docs/pack-format.md` describes it.
//!
//! The RON is the truth. A pack as written also has a binary index, so that opening it parses no
//! chunk and no ZIP directory. One that was unzipped or zipped again is indexed from its RON.

mod entry;
mod index;
mod manifest;
mod store;
mod summary;
mod text;
mod writer;

use std::fs::File;
use std::path::Path;

use rawzip::{FileReader, ReaderAt};

pub use entry::TileFormat;
pub use manifest::{Lighting, Manifest};
pub use summary::Summary;
pub use writer::{EncodedTile, PackWriter};

use crate::{Chunk, ChunkId, Error, Fault, Map, TileImage, TileKey};
use entry::Entry;
use index::Index;
use store::{Archive, Folder, Store};

/// An open pack. Reading blocks, and may be done from many threads at once.
pub struct Pack {
    files: Files,
    manifest: Manifest,
    map: Map,
}

/// A store, and the name that its errors carry.
struct Files {
    name: String,
    store: Box<dyn Store>,
}

impl Files {
    fn read<T>(&self, entry: Entry, parse: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Result<T, Error> {
        (self.store.read(entry))
            .and_then(|bytes| parse(&bytes))
            .map_err(|fault| fault.in_file(format!("{}: {entry}", self.name)))
    }
}

impl Pack {
    /// Whether `path` is a folder or a ZIP, and so can only be a pack.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; 4];
        path.is_dir()
            || File::open(path).is_ok_and(|file| {
                FileReader::from(file).read_exact_at(&mut start, 0).is_ok() && start == *b"PK\x03\x04"
            })
    }

    /// Opens a pack's file, or the folder that it was unzipped to.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if path.is_dir() {
            if !path.join(Entry::Manifest.to_string()).exists() {
                return Err(Fault::Invalid(format!("a folder with no {}, so not a pack", Entry::Manifest))
                    .in_file(name));
            }
            return Self::from_ron(Files { name, store: Box::new(Folder(path.to_owned())) });
        }
        match File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))) {
            Ok((length, file)) => Self::from_reader(name, FileReader::from(file), length),
            Err(cause) => Err(Fault::from(cause).in_file(name)),
        }
    }

    /// Opens a pack from anything that gives bytes by position. Errors call it `name`.
    pub fn from_reader(
        name: String,
        reader: impl ReaderAt + Send + Sync + 'static,
        length: u64,
    ) -> Result<Self, Error> {
        let named = |fault: Fault| fault.in_file(&name);
        let zip = store::locate(reader, length).map_err(named)?;
        let Some(index) = Index::read(&zip) else {
            let store = Box::new(Archive::list(zip).map_err(named)?);
            return Self::from_ron(Files { name, store });
        };
        let manifest = (index.manifest(zip.get_ref()))
            .and_then(|bytes| Manifest::parse(&bytes))
            .map_err(|fault| fault.in_file(format!("{name}: {}", Entry::Manifest)))?;
        let (map, store) = index.open(&manifest, zip.into_inner()).map_err(named)?;
        Ok(Self { files: Files { name, store: Box::new(store) }, manifest, map })
    }

    fn from_ron(files: Files) -> Result<Self, Error> {
        let manifest = files.read(Entry::Manifest, Manifest::parse)?;
        let head = |bytes: &[u8]| Ok(parse_chunk(bytes, &manifest)?.head(bytes.len()));
        let heads = (0..manifest.chunks).map(|id| files.read(Entry::Chunk(ChunkId(id)), head));
        let heads = heads.collect::<Result<_, _>>()?;
        let map =
            files.read(Entry::Layout, |bytes| Map::new(manifest.arts.clone(), heads, text::parse(bytes)?))?;
        Ok(Self { files, manifest, map })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    pub fn chunk(&self, id: ChunkId) -> Result<Chunk, Error> {
        self.files.read(Entry::Chunk(id), |bytes| parse_chunk(bytes, &self.manifest))
    }

    /// The chunk, and its ground as triangles unless it is a rectangle.
    pub(crate) fn chunk_to_draw(&self, id: ChunkId) -> Result<(Chunk, Vec<glam::DVec2>), Error> {
        self.files.read(Entry::Chunk(id), |bytes| {
            let chunk = parse_chunk(bytes, &self.manifest)?;
            let triangles = if chunk.outline.is_rect() { Vec::new() } else { chunk.outline.triangles()? };
            Ok((chunk, triangles))
        })
    }

    pub fn tile(&self, key: TileKey) -> Result<TileImage, Error> {
        self.files.read(Entry::Tile(key), |bytes| {
            let art = self.manifest.arts.get(key.art.0 as usize).filter(|art| art.has_tile(key));
            TileImage::decode(bytes, art.ok_or(Fault::Missing)?.tile_size(key))
        })
    }
}

fn parse_chunk(bytes: &[u8], manifest: &Manifest) -> Result<Chunk, Fault> {
    let chunk: Chunk = text::parse(bytes)?;
    chunk.check()?;
    if let Some(ground) = chunk.ground {
        ground.art.check(manifest.arts.len(), "it")?;
    }
    for id in chunk.neighbours.iter().chain(chunk.exits.iter().flat_map(|exit| &exit.leads_to)) {
        id.check(manifest.chunks as usize, "it")?;
    }
    Ok(chunk)
}
