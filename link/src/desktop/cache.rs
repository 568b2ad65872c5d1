//! Files kept on the disk under the names of their contents.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use aws_lc_rs::digest::{SHA256, digest};

use crate::ask::Name;

const EXTENSION: &str = "tile";

pub(crate) struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    /// Since it was last trimmed.
    written: AtomicU64,
}

impl Name {
    pub(crate) fn of(file: &[u8]) -> Self {
        let hash = digest(&SHA256, file);
        Self(hash.as_ref().first_chunk().copied().map_or(0, u128::from_be_bytes))
    }
}

impl Cache {
    pub(crate) fn new(folder: PathBuf, most_bytes: u64) -> Self {
        Self { folder, most_bytes, written: AtomicU64::new(most_bytes) }
    }

    fn path(&self, name: Name) -> PathBuf {
        self.folder.join(format!("{name}.{EXTENSION}"))
    }

    /// A file that has been damaged is as good as missing.
    pub(crate) async fn read(&self, name: Name) -> Option<Vec<u8>> {
        let file = fs::read(self.path(name)).ok().filter(|file| Name::of(file) == name)?;
        // This only orders the cache for trimming, so a failure costs nothing.
        _ = fs::File::options()
            .append(true)
            .open(self.path(name))
            .and_then(|file| file.set_modified(SystemTime::now()));
        Some(file)
    }

    /// Play goes on without a cache that cannot be written. A file under another's name is not kept.
    pub(crate) fn write(&self, name: Name, bytes: &[u8]) {
        if Name::of(bytes) != name {
            return;
        }
        let room = self.most_bytes / 8;
        if self.written.fetch_add(bytes.len() as u64, Ordering::Relaxed) + bytes.len() as u64 > room {
            self.written.store(bytes.len() as u64, Ordering::Relaxed);
            trim_cache(&self.folder, EXTENSION, self.most_bytes - room);
        }
        let written = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::File::create(self.path(name))?.write_all(bytes));
        if let Err(cause) = written {
            tracing::debug!("{}: a tile is not kept: {cause}", self.folder.display());
        }
    }
}

/// Deletes a folder's files of one kind, those used longest ago first, until the rest fit. The newest
/// always stays.
pub fn trim_cache(folder: &Path, extension: &str, most_bytes: u64) {
    let describe = |entry: fs::DirEntry| {
        let file = entry.metadata().ok()?;
        (entry.path().extension()? == extension).then_some((file.modified().ok()?, file.len(), entry.path()))
    };
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    files.sort();
    let mut kept = files.pop().map_or(0, |(_, bytes, _)| bytes);
    for (_, bytes, path) in files.into_iter().rev() {
        kept += bytes;
        if kept > most_bytes
            && let Err(cause) = fs::remove_file(&path)
        {
            tracing::debug!("{} stays in the cache: {cause}", path.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn trimming_drops_the_oldest_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["notes.txt", "old.fspack", "middle.fspack", "new.fspack"];
        for (name, seconds) in names.iter().zip(1..) {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds * 1000)).unwrap();
        }
        let left = || names.map(|name| folder.path().join(name).exists());
        trim_cache(folder.path(), "fspack", 250);
        assert_eq!(left(), [true, false, true, true]);
        trim_cache(folder.path(), "fspack", 1);
        assert_eq!(left(), [true, false, false, true]);
    }

    #[test]
    fn the_cache_keeps_to_its_bound_and_trusts_no_damaged_file() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().to_owned(), 8000);
        for number in 0..=255 {
            let file = [number; 100];
            cache.write(Name::of(&file), &file);
            assert_eq!(pollster::block_on(cache.read(Name::of(&file))).unwrap(), file);
            assert!(fs::read_dir(folder.path()).unwrap().count() <= 80);
        }
        fs::write(cache.path(Name::of(&[255; 100])), [0; 100]).unwrap();
        assert_eq!(pollster::block_on(cache.read(Name::of(&[255; 100]))), None);
    }
}
