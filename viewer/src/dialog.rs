//! Questions for the user: the system's file dialogs, and a line of text.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use egui::{Context, Key};

const PICTURES: [&str; 4] = ["jpg", "jpeg", "png", "webp"];
const MAPS: [&str; 5] = ["fsgame", "fspack", "dd2vtt", "uvtt", "df2vtt"];

/// A file dialog that is showing.
pub(crate) struct Picker(Receiver<Option<PathBuf>>);

impl Picker {
    pub(crate) fn for_map(ui: &Context) -> Self {
        Self::wait(
            ui,
            filtered(
                "Open a game, a map or a pack",
                "Games, maps and packs",
                &[&MAPS[..], &PICTURES].concat(),
            )
            .pick_file(),
        )
    }

    pub(crate) fn for_folder(ui: &Context) -> Self {
        Self::wait(ui, rfd::AsyncFileDialog::new().set_title("Choose a folder of tiles").pick_folder())
    }

    pub(crate) fn for_picture(ui: &Context) -> Self {
        Self::wait(ui, filtered("Choose a picture", "Pictures", &PICTURES).pick_file())
    }

    fn for_new_game(ui: &Context, near: &Path) -> Self {
        let dialog =
            filtered("Save the game as", "Games", &MAPS[..1]).set_directory(near.parent().unwrap_or(near));
        Self::wait(
            ui,
            dialog.set_file_name(near.file_name().unwrap_or_default().to_string_lossy()).save_file(),
        )
    }

    /// macOS needs the dialog to be made on the main thread; any thread may then wait for it.
    fn wait(ui: &Context, dialog: impl Future<Output = Option<rfd::FileHandle>> + Send + 'static) -> Self {
        let ((send, answer), ui) = (mpsc::channel(), ui.clone());
        std::thread::spawn(move || {
            _ = send.send(pollster::block_on(dialog).map(|file| file.path().to_owned()));
            ui.request_repaint();
        });
        Self(answer)
    }

    /// Once the dialog has closed: the file, if one was chosen.
    pub(crate) fn answer(&self) -> Option<Option<PathBuf>> {
        self.0.try_recv().ok()
    }
}

fn filtered(title: &str, kind: &str, extensions: &[&str]) -> rfd::AsyncFileDialog {
    let either_case: Vec<String> =
        extensions.iter().flat_map(|&name| [name.to_owned(), name.to_uppercase()]).collect();
    rfd::AsyncFileDialog::new()
        .set_title(title)
        .add_filter(kind, &either_case)
        .add_filter("All files", &["*"])
}

/// Asks for one line, over everything else.
pub(crate) struct Prompt {
    question: &'static str,
    verb: &'static str,
    text: String,
    is_game_file: bool,
    is_wide: bool,
    is_new: bool,
    picker: Option<Picker>,
    /// Why the last answer would not do.
    pub(crate) trouble: Option<String>,
}

pub(crate) enum Answer {
    Waiting,
    Given(String),
    Cancelled,
}

impl Prompt {
    pub(crate) fn new(question: &'static str, verb: &'static str, text: String) -> Self {
        Self {
            question,
            verb,
            text,
            is_game_file: false,
            is_wide: false,
            is_new: true,
            picker: None,
            trouble: None,
        }
    }

    pub(crate) fn for_game_file(question: &'static str, verb: &'static str, path: &Path) -> Self {
        Self { is_game_file: true, ..Self::new(question, verb, path.display().to_string()).wide() }
    }

    pub(crate) fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    pub(crate) fn show(&mut self, ui: &Context) -> Answer {
        if let Some(answer) = self.picker.as_ref().and_then(Picker::answer) {
            self.picker = None;
            answer.into_iter().for_each(|path| self.text = path.display().to_string());
        }
        let modal = egui::Modal::new(egui::Id::unique("prompt")).show(ui, |ui| {
            ui.set_width(if self.is_wide { 480.0 } else { 320.0 });
            let (label, id) = (ui.label(self.question), egui::Id::unique("answer"));
            if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
                ui.memory_mut(|memory| memory.request_focus(id));
                select(ui.ctx(), id, 0, self.text.chars().count());
            }
            let field = ui
                .add(egui::TextEdit::singleline(&mut self.text).id(id).desired_width(f32::INFINITY))
                .labelled_by(label.id);
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if is_entered || ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            if let Some(trouble) = &self.trouble {
                ui.colored_label(crate::panels::ERROR, trouble);
            }
            let buttons = ui.horizontal(|ui| {
                let is_given = ui.button(self.verb).clicked() || is_entered;
                if self.is_game_file && ui.button("Browse…").clicked() && self.picker.is_none() {
                    self.picker = Some(Picker::for_new_game(ui.ctx(), Path::new(&self.text)));
                }
                (is_given, ui.button("Cancel").clicked())
            });
            buttons.inner
        });
        let text = self.text.trim();
        match modal.inner {
            (_, is_cancelled) if is_cancelled || modal.should_close() => Answer::Cancelled,
            (true, _)
                if self.is_game_file && !text.is_empty() && !text.to_lowercase().ends_with(".fsgame") =>
            {
                Answer::Given(format!("{text}.fsgame"))
            }
            (true, _) if !text.is_empty() => Answer::Given(text.to_owned()),
            _ => Answer::Waiting,
        }
    }
}

/// Selects some letters of a text field, or with none puts its cursor there.
pub(crate) fn select(ui: &Context, field: egui::Id, first: usize, end: usize) {
    let mut state = egui::TextEdit::load_state(ui, field).unwrap_or_default();
    let [first, end] = [first, end].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(first, end)));
    state.store(ui, field);
}
