//! The system's file dialogs.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use egui::Context;

const PICTURES: [&str; 4] = ["jpg", "jpeg", "png", "webp"];
const MAPS: [&str; 9] = ["fsgame", "fspack", "dd2vtt", "uvtt", "df2vtt", "json", "db", "zip", "ron"];

/// A file dialog that is showing.
pub(crate) struct Picker(Receiver<Option<PathBuf>>);

/// A file is given by the name of its kind, and its extensions.
enum Wanted<'a> {
    File(&'a str, &'a [&'a str]),
    Folder,
    NewFile(&'a Path, &'a str),
}

impl Picker {
    pub(crate) fn for_map(ui: &Context) -> Self {
        Self::show(
            ui,
            "Open a game, a map or a pack",
            Wanted::File("Games, maps and packs", &[&MAPS[..], &PICTURES].concat()),
        )
    }

    pub(crate) fn for_folder(ui: &Context) -> Self {
        Self::show(ui, "Choose a folder of tiles", Wanted::Folder)
    }

    pub(crate) fn for_picture(ui: &Context) -> Self {
        Self::show(ui, "Choose a picture", Wanted::File("Pictures", &PICTURES))
    }

    pub(crate) fn for_new_file(ui: &Context, near: &Path, extension: &str) -> Self {
        Self::show(ui, "Save as", Wanted::NewFile(near, extension))
    }

    /// macOS needs the dialog to be made on the main thread; any thread may then wait for it.
    #[cfg(not(target_family = "wasm"))]
    fn show(ui: &Context, title: &str, wanted: Wanted) -> Self {
        use std::pin::Pin;
        let dialog = || rfd::AsyncFileDialog::new().set_title(title);
        let filtered = |kind: &str, extensions: &[&str]| {
            let either_case: Vec<String> =
                extensions.iter().flat_map(|&name| [name.to_owned(), name.to_uppercase()]).collect();
            dialog().add_filter(kind, &either_case).add_filter("All files", &["*"])
        };
        let choosing: Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match wanted {
            Wanted::File(kind, extensions) => Box::pin(filtered(kind, extensions).pick_file()),
            Wanted::Folder => Box::pin(dialog().pick_folder()),
            Wanted::NewFile(near, extension) => {
                let dialog = filtered(extension, &[extension]).set_directory(near.parent().unwrap_or(near));
                Box::pin(
                    dialog.set_file_name(near.file_name().unwrap_or_default().to_string_lossy()).save_file(),
                )
            }
        };
        let ((send, answer), ui) = (mpsc::channel(), ui.clone());
        std::thread::spawn(move || {
            _ = send.send(pollster::block_on(choosing).map(|file| file.path().to_owned()));
            ui.request_repaint();
        });
        Self(answer)
    }

    /// A page has no paths to choose.
    #[cfg(target_family = "wasm")]
    fn show(_: &Context, _: &str, _: Wanted) -> Self {
        Self(mpsc::channel().1)
    }

    /// Once the dialog has closed: the file, if one was chosen.
    pub(crate) fn answer(&self) -> Option<Option<PathBuf>> {
        self.0.try_recv().ok()
    }
}
