//! Opening a file off the frame's thread.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

use farscroll_chunker::{Cutting, Options, Progress};
use farscroll_world::Pack;

use crate::{Error, cache, keep};

pub(crate) struct Opened {
    pub(crate) pack: Pack,
    pub(crate) path: PathBuf,
    /// For its user.
    pub(crate) notes: Vec<String>,
}

pub(crate) fn url_in(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| farscroll_link::is_url(text))
}

/// Opens a pack, on this machine or at a URL. Given some other file, it says how to make a pack of it.
pub fn open_pack(path: &Path) -> Result<Pack, Error> {
    if let Some(url) = url_in(path) {
        return Ok(farscroll_link::open_pack_at(url)?);
    }
    if path.is_file() && !is_meant_as_pack(path) {
        return Err(Error::in_file(path, "it is not a pack; `farscroll chunk` makes one from a map"));
    }
    Ok(Pack::open(path)?)
}

/// Makes a pack of a raw map, or of a folder of tiles. Returns the notes for its user, and whether other
/// pictures were read too.
pub(crate) fn chunk(
    input: &Path,
    pack: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<(Vec<String>, bool), Error> {
    let cutting = if input.is_dir() { Cutting::File } else { options.cutting };
    let report = farscroll_chunker::chunk(
        &[input.to_owned()],
        pack,
        &Options { cutting, ..options.clone() },
        progress,
    )?;
    let note = |(file, note): (PathBuf, String)| match file.strip_prefix(input) {
        Ok(tile) if file != input => format!("{} {note}", tile.display()),
        _ => note,
    };
    Ok((report.notes.into_iter().map(note).collect(), !report.linked_images.is_empty()))
}

/// Content decides. Only a file too short to tell goes by its name.
pub(crate) fn is_meant_as_pack(path: &Path) -> bool {
    if path.is_dir() {
        return path.join("manifest.ron").exists();
    }
    let is_stub = path.metadata().is_ok_and(|file| file.len() < 4);
    url_in(path).is_some()
        || Pack::is_at(path)
        || is_stub && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fspack"))
}

/// A file that is being opened, and chunked first if it is a raw map. Dropping this cancels it.
pub(crate) struct Opening {
    pub(crate) path: PathBuf,
    pub(crate) progress: Progress,
    outcome: Receiver<Result<Opened, Error>>,
    worker: Option<JoinHandle<()>>,
}

impl Opening {
    /// With a game's folder, the pack is one that the game can depend on.
    pub(crate) fn start(path: PathBuf, import: Options, game: Option<PathBuf>, ui: egui::Context) -> Self {
        let progress = Progress::default();
        let (send, outcome) = mpsc::channel();
        let (file, watched) = (path.clone(), progress.clone());
        let worker = thread::spawn(move || {
            let open = |(path, notes): (PathBuf, _)| Ok(Opened { pack: open_pack(&path)?, path, notes });
            let opened = match game {
                Some(folder) => keep::keep(&file, &folder, &watched).and_then(open),
                None if is_meant_as_pack(&file) => open((file, Vec::new())),
                None => cache::pack_for(&file, &import, &watched),
            };
            // Nobody listens if the opening was cancelled.
            _ = send.send(opened);
            ui.request_repaint();
        });
        Self { path, progress, outcome, worker: Some(worker) }
    }

    pub(crate) fn finished(&self) -> Option<Result<Opened, Error>> {
        match self.outcome.try_recv() {
            Ok(opened) => Some(opened),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err(Error::in_file(&self.path, "opening it stopped unexpectedly")))
            }
        }
    }
}

impl Drop for Opening {
    /// Waits for the worker, so that quitting leaves no half-written pack.
    fn drop(&mut self) {
        self.progress.cancel();
        _ = self.worker.take().map(JoinHandle::join);
    }
}
