//! A folder that any static web server shows as a scrolling map.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use farscroll_chunker::Progress;
use farscroll_link::{NO_PAGE, Page};
use farscroll_world::Pack;

use super::{safe, write_file};
use crate::Error;

const DOCUMENT: &str = "index.html";
const SCRIPT: &str = "farscroll.js";
const MODULE: &str = "farscroll.bin";
const PACK: &str = "map.fspack";

/// Only the files of an earlier export are replaced, and never the pack that it is made from.
fn may_write(pack: &Pack, folder: &Path, replaces: bool) -> Result<(), Error> {
    let is_own = fs::read_to_string(folder.join(DOCUMENT)).is_ok_and(|text| Page::has_made(&text));
    let (ours, theirs) = (folder.join(PACK).canonicalize().ok(), Path::new(pack.name()).canonicalize().ok());
    if ours.is_some() && ours == theirs {
        return Err(Error::in_file(
            &folder.join(PACK),
            "it is the input too; give the export another folder",
        ));
    }
    match [DOCUMENT, PACK].map(|name| folder.join(name)).iter().find(|path| path.exists()) {
        Some(path) if !is_own && !replaces => Err(Error::in_file(
            path,
            "it exists and is not an earlier export, so it was left alone; give another folder, or --replace",
        )),
        _ => Ok(()),
    }
}

/// Returns the files, with the page first.
pub(super) fn write(
    pack: &Arc<Pack>,
    folder: &Path,
    replaces: bool,
    progress: &Progress,
) -> Result<Vec<PathBuf>, Error> {
    let page = Page::embedded().ok_or_else(|| Error::in_file(folder, NO_PAGE))?;
    may_write(pack, folder, replaces)?;
    fs::create_dir_all(folder)
        .map_err(|cause| Error::in_file(folder, format!("cannot be written: {cause}")))?;
    let map = write_file(&folder.join(PACK), |out| safe::write(pack, out, progress))?;
    // Each URL names its file's content, so that no cache gives an old one.
    let pack_url = format!("{PACK}?{:016x}", Pack::open(&map)?.fingerprint());
    let [script, module] = [SCRIPT, MODULE].map(|name| format!("./{name}?{}", page.version()));
    let document = page.document(&pack.manifest().title, [&script, &module], &pack_url);
    let files = [(SCRIPT, page.script), (MODULE, page.module), (DOCUMENT, document.as_bytes())];
    let written = files.map(|(name, bytes)| write_file(&folder.join(name), |out| Ok(out.write_all(bytes)?)));
    written.into_iter().rev().chain([Ok(map)]).collect()
}
