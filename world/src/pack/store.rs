//! Reading a pack's files by name, from a folder or from any ZIP.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};
use rustc_hash::FxHashMap;

use super::entry::Entry;
use crate::Fault;
use crate::error::require;

pub(super) trait Store: Send + Sync {
    fn read(&self, entry: Entry) -> Result<Vec<u8>, Fault>;
}

pub(super) fn check_size(entry: Entry, bytes: u64) -> Result<(), Fault> {
    let most = entry.most_bytes();
    require!(bytes <= most, "it is larger than the limit of {} MB", most >> 20);
    Ok(())
}

fn read_all(entry: Entry, claimed_bytes: u64, reader: impl Read) -> Result<Vec<u8>, Fault> {
    check_size(entry, claimed_bytes)?;
    let mut bytes = Vec::with_capacity(claimed_bytes as usize);
    reader.take(claimed_bytes + 1).read_to_end(&mut bytes)?;
    require!(bytes.len() as u64 == claimed_bytes, "it is not of the size that is listed for it");
    Ok(bytes)
}

pub(super) struct Folder(pub(super) PathBuf);

impl Store for Folder {
    fn read(&self, entry: Entry) -> Result<Vec<u8>, Fault> {
        for path in entry.paths() {
            match File::open(self.0.join(path)) {
                Ok(file) => return read_all(entry, file.metadata()?.len(), file),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => return Err(cause.into()),
            }
        }
        Err(Fault::Missing)
    }
}

pub(super) fn locate<R: ReaderAt>(reader: R, length: u64) -> Result<ZipArchive<R>, Fault> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    Ok(ZipLocator::new().locate_in_reader(reader, &mut buffer, length).map_err(|(_, cause)| cause)?)
}

/// A ZIP read through its own directory.
pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    files: FxHashMap<String, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    /// The folder that holds the manifest: people zip a pack's folder as often as its contents.
    root: String,
}

impl<R: ReaderAt> Archive<R> {
    pub(super) fn list(zip: ZipArchive<R>) -> Result<Self, Fault> {
        let mut files = FxHashMap::default();
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let mut entries = zip.entries(&mut buffer);
        while let Some(entry) = entries.next_entry()? {
            let path = String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
            files.insert(path, (entry.wayfinder(), entry.compression_method()));
        }
        let manifest = Entry::Manifest.to_string();
        let roots = files.keys().filter_map(|path| path.strip_suffix(&manifest));
        let root = roots
            .filter(|root| root.is_empty() || root.ends_with('/'))
            .min_by_key(|root| (root.len(), *root));
        let root = root
            .ok_or_else(|| Fault::Invalid(format!("a ZIP with no {manifest}, so not a pack")))?
            .to_owned();
        Ok(Self { zip, files, root })
    }
}

impl<R: ReaderAt + Send + Sync> Store for Archive<R> {
    fn read(&self, entry: Entry) -> Result<Vec<u8>, Fault> {
        let found = entry.paths().into_iter().find_map(|path| self.files.get(&(self.root.clone() + &path)));
        let &(wayfinder, method) = found.ok_or(Fault::Missing)?;
        let file = self.zip.get_entry(wayfinder)?;
        let contents: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(file.reader()),
            CompressionMethod::DEFLATE => Box::new(flate2::read::DeflateDecoder::new(file.reader())),
            _ => {
                return Err(Fault::Invalid(format!(
                    "it is compressed by {method}; zip it with deflate or none"
                )));
            }
        };
        read_all(entry, wayfinder.uncompressed_size_hint(), file.verifying_reader(contents))
    }
}
