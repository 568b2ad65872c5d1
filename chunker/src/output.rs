//! A file that appears whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use atomic_write_file::AtomicWriteFile;

const BUFFER_BYTES: usize = 1 << 20;
const SYNC_EVERY_BYTES: usize = 4 << 20;

/// Whether an output is a folder, which need not exist yet if it ends in a slash.
pub fn is_meant_as_folder(output: &Path) -> bool {
    output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator)
}

/// A title as a name that any system takes.
pub fn file_stem(title: &str) -> String {
    let plain = title.replace(|letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter), " ");
    let stem: String = plain.trim_matches([' ', '.']).chars().take(60).collect();
    if stem.is_empty() { "Map".to_owned() } else { stem }
}

/// Dropped before [`Output::commit`], it leaves nothing behind.
///
/// A thread syncs what is written as the job goes on, so that the last sync has little to wait for.
pub(crate) struct Output {
    file: BufWriter<AtomicWriteFile>,
    unsynced_bytes: usize,
    ask_for_sync: SyncSender<()>,
    syncer: JoinHandle<io::Result<()>>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let file = AtomicWriteFile::open(path)?;
        let to_sync = file.as_file().try_clone()?;
        let (ask_for_sync, asked) = mpsc::sync_channel(1);
        let syncer = thread::spawn(move || asked.iter().try_for_each(|()| to_sync.sync_data()));
        Ok(Self {
            file: BufWriter::with_capacity(BUFFER_BYTES, file),
            unsynced_bytes: 0,
            ask_for_sync,
            syncer,
        })
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        drop(self.ask_for_sync);
        // The system reports a failed write to one sync only, which may have been the thread's.
        self.syncer.join().map_err(|_| io::Error::other("syncing stopped"))??;
        file.commit()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.unsynced_bytes += written;
        if self.unsynced_bytes >= SYNC_EVERY_BYTES && self.ask_for_sync.try_send(()).is_ok() {
            self.unsynced_bytes = 0;
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
