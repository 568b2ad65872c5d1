//! The packs that the GM can take chunks from.

use std::path::Path;
use std::sync::Arc;

use farscroll_table::{BUILT_IN, Table};
use farscroll_world::Pack;

use super::Play;
use crate::opening::{self, Opened};
use crate::picker::Picker;
use crate::task::Task;

#[derive(Clone)]
pub(super) struct Source {
    /// What a command calls it.
    pub(super) word: String,
    pub(super) pack: Arc<Pack>,
}

/// Those that were opened but are not in the game yet.
#[derive(Default)]
pub(super) struct Library {
    opened: Vec<Source>,
    picker: Option<Picker>,
    opening: Option<Task<Opened>>,
}

impl Library {
    /// Returns what a command calls it.
    fn add(&mut self, path: &Path, pack: Pack) -> String {
        let word = path.canonicalize().as_deref().unwrap_or(path).to_string_lossy().into_owned();
        self.opened.retain(|known| known.word != word);
        self.opened.push(Source { word: word.clone(), pack: pack.into() });
        word
    }
}

impl Source {
    pub(super) fn title(&self) -> &str {
        &self.pack.manifest().title
    }
}

impl Play {
    /// The game's own first.
    pub(super) fn sources(&mut self) -> Vec<Source> {
        let in_game = self
            .live
            .known
            .table_mut()
            .map(Table::all_packs)
            .into_iter()
            .flatten()
            .map(|(saved, pack)| Source { word: saved.word(), pack });
        let mut sources: Vec<Source> = in_game.collect();
        let built_in = (!crate::IS_PAGE)
            .then(crate::builtin)
            .and_then(Result::ok)
            .map(|pack| Source { word: BUILT_IN.to_owned(), pack });
        for other in self.library.opened.iter().cloned().chain(built_in) {
            let is_same = |own: &Source| {
                own.word == other.word || other.word == BUILT_IN && own.title() == other.title()
            };
            sources.extend((!sources.iter().any(is_same)).then_some(other));
        }
        sources
    }

    /// Buttons that open another. Returns it once it is ready.
    pub(super) fn offer_more_packs(&mut self, ui: &mut egui::Ui) -> Option<Source> {
        let library = (!crate::IS_PAGE).then_some(&mut self.library)?;
        ui.horizontal(|ui| match &library.opening {
            Some(opening) => {
                ui.add(egui::ProgressBar::new(opening.progress.fraction() as f32).desired_width(150.0));
                ui.ctx().request_repaint_after_secs(0.15);
                library.opening.take_if(|_| ui.button("Cancel").clicked());
            }
            None => {
                let choices = [
                    ("Open a pack…", Picker::for_map as fn(&egui::Context) -> Picker),
                    ("A folder of tiles…", Picker::for_folder),
                ];
                for (label, open) in choices {
                    let tip = "Anything that is not a pack yet is made one, beside the game.";
                    if ui.small_button(label).on_hover_text(tip).clicked() && library.picker.is_none() {
                        library.picker = Some(open(ui.ctx()));
                    }
                }
            }
        });
        if let Some(path) = library.picker.as_ref().and_then(Picker::answer) {
            let game =
                self.live.known.table().and_then(|table| table.path().map(|_| table.folder().to_owned()));
            library.picker = None;
            library.opening = path.map(|path| opening::start(path, Default::default(), game, ui.ctx()));
        }
        let opened = library.opening.as_ref().and_then(Task::finished)?;
        library.opening = None;
        let opened = opened.map_err(|error| self.notices.push((error.to_string(), true))).ok()?;
        self.notices.extend(opened.notes.into_iter().map(|note| (note, false)));
        let word = self.library.add(&opened.path, opened.pack);
        self.sources().into_iter().find(|source| source.word == word)
    }

    /// For one that has just been written.
    pub(super) fn offer_pack(&mut self, path: &Path) {
        match opening::open_pack(path) {
            Ok(pack) => _ = self.library.add(path, pack),
            Err(error) => self.notices.push((error.to_string(), true)),
        }
    }
}
