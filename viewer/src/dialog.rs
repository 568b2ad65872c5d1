//! Asking the user for a line of text.

use std::path::Path;

use egui::{Context, Key};

use crate::picker::Picker;

/// Asks for one line, over everything else.
pub(crate) struct Prompt {
    question: &'static str,
    verb: &'static str,
    text: String,
    /// If the answer is a file's path. It is empty for a folder's.
    extension: Option<&'static str>,
    /// Whether it asks again before it gives a file that exists.
    is_careful: bool,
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
            extension: None,
            is_careful: false,
            is_wide: false,
            is_new: true,
            picker: None,
            trouble: None,
        }
    }

    pub(crate) fn for_game_file(question: &'static str, verb: &'static str, path: &Path) -> Self {
        Self::for_file(question, verb, path, "fsgame")
    }

    pub(crate) fn for_file(
        question: &'static str,
        verb: &'static str,
        path: &Path,
        extension: &'static str,
    ) -> Self {
        Self { extension: Some(extension), ..Self::new(question, verb, path.display().to_string()).wide() }
    }

    pub(crate) fn careful(self) -> Self {
        Self { is_careful: true, ..self }
    }

    pub(crate) fn set_extension(&mut self, extension: &'static str) {
        if let Some(old) = self.extension.replace(extension).filter(|&old| old != extension) {
            self.text =
                with_extension(self.text.strip_suffix(&format!(".{old}")).unwrap_or(&self.text), extension);
        }
    }

    pub(crate) fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    pub(crate) fn show(&mut self, ui: &Context) -> Answer {
        self.show_under(ui, |_| {})
    }

    pub(crate) fn show_under(&mut self, ui: &Context, above: impl FnOnce(&mut egui::Ui)) -> Answer {
        if let Some(answer) = self.picker.as_ref().and_then(Picker::answer) {
            self.picker = None;
            answer.into_iter().for_each(|path| self.text = path.display().to_string());
        }
        let modal = egui::Modal::new(egui::Id::unique("prompt")).show(ui, |ui| {
            ui.set_width(if self.is_wide { 480.0 } else { 320.0 });
            above(ui);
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
                if let Some(extension) = self.extension
                    && ui.button("Browse…").clicked()
                    && self.picker.is_none()
                {
                    self.picker = Some(Picker::for_new_file(ui.ctx(), Path::new(&self.text), extension));
                }
                (is_given, ui.button("Cancel").clicked())
            });
            buttons.inner
        });
        let text = with_extension(self.text.trim(), self.extension.unwrap_or_default());
        let warning = Some(format!("{text} exists. Press {} again to replace it.", self.verb));
        match modal.inner {
            (_, is_cancelled) if is_cancelled || modal.should_close() => Answer::Cancelled,
            (true, _) if self.is_careful && Path::new(&text).is_file() && self.trouble != warning => {
                self.trouble = warning;
                Answer::Waiting
            }
            (true, _) if !self.text.trim().is_empty() => Answer::Given(text),
            _ => Answer::Waiting,
        }
    }
}

fn with_extension(path: &str, extension: &str) -> String {
    let has_it = extension.is_empty() || path.to_lowercase().ends_with(&format!(".{extension}"));
    if has_it { path.to_owned() } else { format!("{path}.{extension}") }
}

/// Selects some letters of a text field, or with none puts its cursor there.
pub(crate) fn select(ui: &Context, field: egui::Id, first: usize, end: usize) {
    let mut state = egui::TextEdit::load_state(ui, field).unwrap_or_default();
    let [first, end] = [first, end].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(first, end)));
    state.store(ui, field);
}
