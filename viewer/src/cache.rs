//! Packs made from raw maps, kept so that a map opens at once the second time.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use farscroll_chunker::{Options, Progress};
use farscroll_world::Pack;

use crate::Error;
use crate::opening::{Opened, chunk};

/// Past this, the packs that were used longest ago are deleted. The newest always stays.
const MOST_BYTES: u64 = 4 << 30;
const EXTENSION: &str = "fspack";

/// Where all of the caches are.
pub(crate) fn root() -> PathBuf {
    let own = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("farscroll");
    std::env::var_os("FARSCROLL_CACHE").map_or_else(own, PathBuf::from)
}

fn folder() -> PathBuf {
    root().join("chunked-maps")
}

pub(crate) fn holds(path: &Path) -> bool {
    folder().canonicalize().is_ok_and(|folder| path.canonicalize().is_ok_and(|path| path.starts_with(folder)))
}

/// The pack of a raw map.
pub(crate) fn pack_for(map: &Path, options: &Options, progress: &Progress) -> Result<Opened, Error> {
    let mut hasher = DefaultHasher::new();
    let identity = map.metadata().and_then(|file| Ok((map.canonicalize()?, file.len(), file.modified()?)));
    identity.map_err(|cause| Error::in_file(map, cause))?.hash(&mut hasher);
    // The name as given can set the title and the grid, even when it is a link.
    (map.file_name(), format!("{options:?}"), env!("CARGO_PKG_VERSION")).hash(&mut hasher);
    let folder = folder();
    let mut path = folder.join(format!("{:016x}.{EXTENSION}", hasher.finish()));
    // A folder's own time says nothing of the tiles in it.
    if let Ok(pack) = Pack::open(&path)
        && map.is_file()
    {
        // This only orders the cache for trimming, so a failure costs nothing.
        _ = fs::File::options()
            .append(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        return Ok(Opened { pack, path, notes: Vec::new(), recipe: None });
    }

    fs::create_dir_all(&folder).map_err(|cause| Error::in_file(&folder, cause))?;
    let (notes, has_links) = chunk(map, &path, options, progress)?;
    if has_links {
        // The name does not cover the linked picture, which may change; so nothing may find this.
        let unlisted = path.with_extension(format!("linked.{EXTENSION}"));
        fs::rename(&path, &unlisted).map_err(|cause| Error::in_file(&path, cause))?;
        path = unlisted;
    }
    let pack = Pack::open(&path)?;
    farscroll_link::trim_cache(&folder, EXTENSION, MOST_BYTES);
    Ok(Opened { pack, path, notes, recipe: None })
}
