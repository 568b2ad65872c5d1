//! Opening a file off the frame's thread.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

use farscroll_chunker::{Options, Progress};
use farscroll_world::Pack;

use crate::{Error, cache};

/// A pack, and notes for its user.
pub(crate) type Opened = Result<(Pack, Vec<String>), Error>;

/// Opens a pack. Given some other file, it says how to make a pack of it.
pub fn open_pack(path: &Path) -> Result<Pack, Error> {
    if path.is_file() && !is_meant_as_pack(path) {
        return Err(Error::in_file(path, "it is not a pack; `farscroll chunk` makes one from a map"));
    }
    Ok(Pack::open(path)?)
}

/// Content decides. Only a file too short to tell goes by its name.
pub(crate) fn is_meant_as_pack(path: &Path) -> bool {
    let is_stub = path.metadata().is_ok_and(|file| file.len() < 4);
    Pack::is_at(path)
        || is_stub && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fspack"))
}

/// A file that is being opened, and chunked first if it is a raw map. Dropping this cancels it.
pub(crate) struct Opening {
    pub(crate) path: PathBuf,
    pub(crate) progress: Progress,
    outcome: Receiver<Opened>,
    worker: Option<JoinHandle<()>>,
}

impl Opening {
    pub(crate) fn start(path: PathBuf, import: Options, ui: egui::Context) -> Self {
        let progress = Progress::default();
        let (send, outcome) = mpsc::channel();
        let (file, watched) = (path.clone(), progress.clone());
        let worker = thread::spawn(move || {
            let opened = if is_meant_as_pack(&file) {
                open_pack(&file).map(|pack| (pack, Vec::new()))
            } else {
                cache::pack_for(&file, &import, &watched)
            };
            // Nobody listens if the opening was cancelled.
            _ = send.send(opened);
            ui.request_repaint();
        });
        Self { path, progress, outcome, worker: Some(worker) }
    }

    pub(crate) fn finished(&self) -> Option<Opened> {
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

/// Shows the system's Open dialog. The answer arrives later, and is `None` if nothing was chosen.
pub(crate) fn ask_for_file(ui: egui::Context) -> Receiver<Option<PathBuf>> {
    const EXTENSIONS: [&str; 8] = ["fspack", "dd2vtt", "uvtt", "df2vtt", "jpg", "jpeg", "png", "webp"];
    let either_case: Vec<String> =
        EXTENSIONS.iter().flat_map(|&name| [name.to_owned(), name.to_uppercase()]).collect();
    // macOS needs the dialog to be made on the main thread; any thread may then wait for it.
    let dialog = rfd::AsyncFileDialog::new()
        .set_title("Open a map or a pack")
        .add_filter("Maps and packs", &either_case)
        .add_filter("All files", &["*"])
        .pick_file();
    let (send, answer) = mpsc::channel();
    thread::spawn(move || {
        _ = send.send(pollster::block_on(dialog).map(|file| file.path().to_owned()));
        ui.request_repaint();
    });
    answer
}
