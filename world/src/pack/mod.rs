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
use std::sync::{Arc, OnceLock};

use rawzip::{FileReader, ReaderAt};

pub use entry::TileFormat;
pub use manifest::{Lighting, Manifest, Scale, Storey};
pub use summary::Summary;
pub use text::{parse as parse_ron, print as print_ron};
pub use writer::{EncodedTile, PackWriter};

use crate::{ArtId, Chunk, ChunkId, Coming, Error, Fault, Geomorph, Map, TileImage, TileKey};
use entry::Entry;
use index::Index;
use store::{Archive, Folder, Store};

/// An open pack. Reading blocks, and may be done from many threads at once.
pub struct Pack {
    files: Files,
    manifest: Manifest,
    map: Map,
    /// Of the CRCs of the chunks, the layout and the manifest, in that order.
    text_crc: u32,
    /// Only if it is afar.
    arrival: Option<Arrival>,
    pub(crate) geomorphs: OnceLock<Arc<[Geomorph]>>,
}

type Arrival = Box<dyn Fn() -> Coming<()> + Send + Sync>;

fn crc_of(crcs: impl IntoIterator<Item = u32>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    crcs.into_iter().for_each(|crc| hasher.update(&crc.to_le_bytes()));
    hasher.finalize()
}

/// A store, and the name that its errors carry.
struct Files {
    name: String,
    store: Box<dyn Store>,
}

impl Files {
    fn read<T>(&self, entry: Entry, parse: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Result<T, Error> {
        (self.store.read(entry)).and_then(|bytes| parse(&bytes)).map_err(|fault| self.blame(entry, fault))
    }

    fn blame(&self, entry: Entry, fault: Fault) -> Error {
        fault.in_file(format!("{}: {entry}", self.name))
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
        let text_crc = index.text_crc;
        let (map, store) = index.open(&manifest, zip.into_inner()).map_err(named)?;
        Ok(Self {
            files: Files { name, store: Box::new(store) },
            manifest,
            map,
            text_crc,
            arrival: None,
            geomorphs: OnceLock::new(),
        })
    }

    fn from_ron(files: Files) -> Result<Self, Error> {
        let (manifest, manifest_crc) =
            files.read(Entry::Manifest, |bytes| Ok((Manifest::parse(bytes)?, crc32fast::hash(bytes))))?;
        let head =
            |bytes: &[u8]| Ok((parse_chunk(bytes, &manifest)?.head(bytes.len()), crc32fast::hash(bytes)));
        let heads = (0..manifest.chunks).map(|id| files.read(Entry::Chunk(ChunkId(id)), head));
        let (heads, mut crcs): (_, Vec<u32>) = heads.collect::<Result<_, _>>()?;
        let map = files.read(Entry::Layout, |bytes| {
            crcs.extend([crc32fast::hash(bytes), manifest_crc]);
            Map::new(manifest.arts.clone(), heads, text::parse(bytes)?)
        })?;
        Ok(Self { files, manifest, map, text_crc: crc_of(crcs), arrival: None, geomorphs: OnceLock::new() })
    }

    /// Tells this pack from a revised one. It covers all the RON and a small copy of each picture,
    /// and is the same for the pack unzipped. Games save it, so its recipe must never change.
    pub fn fingerprint(&self) -> u64 {
        const SMALL_COPY: u32 = 128;
        let copies = self.manifest.arts.iter().zip(0..).map(|(art, id)| {
            let key = TileKey { art: ArtId(id), level: art.first_level_within(SMALL_COPY), x: 0, y: 0 };
            // A damaged tile is reported when it is drawn.
            self.files.store.read(Entry::Tile(key)).map_or(0, |bytes| crc32fast::hash(&bytes))
        });
        u64::from(self.text_crc) << 32 | u64::from(crc_of(copies))
    }

    /// Says that each read waits for a network, so that many should be made at once.
    ///
    /// A reader that cannot wait fails with [`WouldBlock`](std::io::ErrorKind::WouldBlock), and fetches meanwhile.
    /// Such a read is tried again after each `arrival`.
    pub fn afar(self, arrival: impl Fn() -> Coming<()> + Send + Sync + 'static) -> Self {
        Self { arrival: Some(Box::new(arrival)), ..self }
    }

    pub(crate) async fn patiently<T>(&self, read: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        loop {
            match (read(), &self.arrival) {
                (Err(error), Some(arrival)) if error.is_early() => arrival().await,
                (outcome, _) => return outcome,
            }
        }
    }

    pub(crate) fn is_afar(&self) -> bool {
        self.arrival.is_some()
    }

    /// What its errors call it.
    pub fn name(&self) -> &str {
        &self.files.name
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

    /// A tile as it is stored, unless it is painted.
    pub fn tile_file(&self, key: TileKey) -> Result<Option<Vec<u8>>, Error> {
        let is_stored = self.manifest.arts.get(key.art.0 as usize).is_none_or(|art| art.painted.is_none());
        let (files, entry) = (&self.files, Entry::Tile(key));
        is_stored.then(|| files.store.read(entry).map_err(|fault| files.blame(entry, fault))).transpose()
    }

    /// As [`Self::tile`], for a loader.
    pub(crate) async fn load_tile(&self, key: TileKey) -> Result<TileImage, Error> {
        let art = self.manifest.arts.get(key.art.0 as usize).filter(|art| art.has_tile(key));
        match art.zip(self.patiently(|| self.tile_file(key)).await?) {
            Some((art, file)) => (TileImage::decode_apart(&file, art.tile_size(key)).await)
                .map_err(|fault| self.files.blame(Entry::Tile(key), fault)),
            None => self.patiently(|| self.tile(key)).await,
        }
    }

    pub fn tile(&self, key: TileKey) -> Result<TileImage, Error> {
        let art = self.manifest.arts.get(key.art.0 as usize).filter(|art| art.has_tile(key));
        let size = || art.map(|art| art.tile_size(key)).ok_or(Fault::Missing);
        match art.and_then(|art| art.painted) {
            None => self.files.read(Entry::Tile(key), |bytes| TileImage::decode(bytes, size()?)),
            Some(chunk) => self.files.read(Entry::Chunk(chunk), |bytes| {
                let lacking = || Fault::Invalid("an art is painted from it, but it has no cells".to_owned());
                let cells = parse_chunk(bytes, &self.manifest)?.cells.ok_or_else(lacking)?;
                Ok(TileImage::of_opaque(cells.paint(key, size()?)))
            }),
        }
    }
}

fn parse_chunk(bytes: &[u8], manifest: &Manifest) -> Result<Chunk, Fault> {
    let chunk: Chunk = text::parse(bytes)?;
    chunk.check()?;
    for art in chunk
        .ground
        .map(|ground| ground.art)
        .into_iter()
        .chain(chunk.extras.iter().filter_map(crate::Extra::art))
    {
        art.check(manifest.arts.len(), "it")?;
    }
    for id in chunk.neighbours.iter().chain(chunk.exits.iter().flat_map(|exit| &exit.leads_to)) {
        id.check(manifest.chunks as usize, "it")?;
    }
    Ok(chunk)
}
