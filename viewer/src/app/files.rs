//! The files that the app opens, starts games in and exports to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use farscroll_chunker::{Options, file_stem};
use farscroll_table::{Person, Table, quoted};

use super::{Action, App, Origin};
use crate::dialog::{Answer, Prompt};
use crate::export::{Exporting, whole_area};
use crate::opening::{self, Opened};
use crate::picker::Picker;
use crate::play::Play;
use crate::question::Question;
use crate::rig::native_zoom;
use crate::showing::Showing;
use crate::workshop::{Request, Workshop};
use crate::{Error, Framing, IMPORTER, keep};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NewGame {
    /// On the map that is being viewed, or from the game that has no file yet.
    AsShown,
    Labyrinth,
}

impl App {
    pub(super) fn follow_start(&mut self, ui: &egui::Context) {
        let Some((mut prompt, kind)) = self.starting.take() else { return };
        match prompt.show(ui) {
            Answer::Waiting => {}
            Answer::Cancelled => return,
            Answer::Given(path) => match self.start_game(Path::new(&path), kind) {
                Ok(()) => return,
                Err(error) => prompt.trouble = Some(error.to_string()),
            },
        }
        self.starting = Some((prompt, kind));
    }

    fn start_game(&mut self, path: &Path, kind: NewGame) -> Result<(), Error> {
        if kind == NewGame::Labyrinth {
            Table::create_by(path, &["maze add Labyrinth".to_owned()], IMPORTER)?;
            self.play(Table::open(path, IMPORTER)?, Framing::default());
            self.play.iter_mut().for_each(Play::show_labyrinth);
            return Ok(());
        }
        if let Some(play) = &mut self.play
            && let Some(table) = play.live.known.table_mut()
        {
            save_copy(table, path)?;
            play.go_on_in(Table::open(path, IMPORTER)?);
            self.first_screen = None;
            self.note_game();
            return Ok(());
        }
        Table::create(
            path,
            &Vec::from_iter(self.origin.as_ref().map(|origin| origin.pack.clone())),
            IMPORTER,
        )?;
        let camera = self.camera();
        let framing = Framing {
            centre: camera.map(|c| c.centre),
            zoom: camera.map(|c| c.zoom),
            overlays: self.overlays,
        };
        self.play(Table::open(path, IMPORTER)?, framing);
        Ok(())
    }

    pub(super) fn open(&mut self, path: PathBuf, import: Options, ui: &egui::Context) {
        if self.is_joined() {
            return self.notify("Leave this game before opening anything else.".to_owned(), false);
        }
        self.act(Action::CancelOpening);
        let is_open = self
            .table()
            .and_then(Table::path)
            .is_some_and(|open| open.canonicalize().ok() == path.canonicalize().ok());
        match farscroll_table::is_game(&path).then(|| Table::open(&path, IMPORTER)) {
            _ if is_open => {}
            Some(Ok(_)) if !self.may_leave() => {}
            Some(Ok(table)) => self.play(table, Framing::default()),
            Some(Err(error)) => self.notify(error.to_string(), true),
            None => {
                let folder =
                    self.table().filter(|_| !self.is_unsaved()).map(|table| table.folder().to_owned());
                self.opening = Some((opening::start(path, import.clone(), folder, ui), import));
            }
        }
    }

    /// Opens what was dropped or chosen, and shows what has finished opening. In a game, a map is
    /// added to it; but it takes the place of the built-in labyrinth, if that has only been walked in.
    pub(super) fn follow_files(&mut self, ui: &egui::Context) {
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        let chosen = self.picker.as_ref().and_then(Picker::answer);
        if chosen.is_some() {
            self.picker = None;
        }
        if let Some(path) = dropped.or(chosen.flatten()) {
            self.open(path, Options::default(), ui);
        }
        if let Some(answer) = self.question.as_mut().and_then(|question| question.show(ui)) {
            let file = self.question.take().map(|question| question.file).unwrap_or_default();
            answer.into_iter().for_each(|import| self.open(file.clone(), import, ui));
        }
        let Some(opened) = self.opening.as_ref().and_then(|(task, _)| task.finished()) else { return };
        let (file, import) =
            self.opening.take().map(|(task, import)| (task.path.clone(), import)).unwrap_or_default();
        self.notices.clear();
        match (opened, self.launching.take()) {
            (Ok(opened), framing) => self.take_opened(opened, file, framing.unwrap_or_default()),
            (Err(error), framing) => match Question::after(error, file, import) {
                Ok(question) => self.question = Some(question),
                Err(error) if framing.is_some() => self.launch_failure = Some(error),
                Err(error) => self.notify(error.to_string(), true),
            },
        }
    }

    fn take_opened(&mut self, Opened { pack, path, notes, recipe }: Opened, file: PathBuf, framing: Framing) {
        if let Some(play) = self.play.as_mut().filter(|play| play.is_worth_keeping()) {
            play.add_map(&path);
            return play
                .notices
                .extend(notes.iter().map(|note| (format!("{}: {note}", pack.manifest().title), false)));
        }
        let pack = Arc::new(pack);
        self.show(Arc::clone(&pack), Some(Origin { file, pack: path }), notes, framing);
        self.workshop = recipe.map(|recipe| Workshop::new(&self.ui, recipe, pack));
    }

    pub(super) fn follow_workshop(&mut self, map: &egui::Response) {
        match self.camera().and_then(|camera| self.workshop.as_mut()?.update(map, &camera)) {
            Some(Request::Reopen(file, options)) => self.open(file, *options, &map.ctx),
            Some(Request::Saved(pack, notes)) => {
                self.origin.iter_mut().for_each(|origin| origin.pack.clone_from(&pack));
                self.notices.clear();
                notes.into_iter().for_each(|note| self.notify(note, false));
            }
            None => {}
        }
    }

    /// Where a new file is offered, and its name with no extension.
    fn place_for_new(&self) -> (PathBuf, String) {
        let file = self.table().map_or(self.origin.as_ref().map(|origin| &*origin.file), Table::path);
        let beside = file.and_then(|file| Some(file.canonicalize().ok()?.parent()?.to_owned()));
        (beside.unwrap_or_else(keep::documents), file_stem(&self.title().unwrap_or_default()))
    }

    pub(super) fn ask_for_game_file(&mut self, kind: NewGame) {
        let ((folder, stem), verb) = (
            self.place_for_new(),
            if self.is_unsaved() && kind == NewGame::AsShown { "Save" } else { "Start" },
        );
        let path = keep::free_path(&folder, &stem, "fsgame");
        self.starting = Some((
            Prompt::for_game_file("The game saves itself as you play, in this file", verb, &path),
            kind,
        ));
    }

    /// Whether the game may be closed. If that would lose the GM's work, the first answer is an offer to save it.
    pub fn may_leave(&mut self) -> bool {
        let has_work = self.is_unsaved() && self.play.as_ref().is_some_and(Play::is_worth_keeping);
        let revision = self.known().map(|known| known.revision());
        if !has_work || std::mem::replace(&mut self.warned_at, revision) == revision {
            return true;
        }
        self.ask_for_game_file(NewGame::AsShown);
        let warning = "This game has changes, and no file. Save it, or do that again to leave it unsaved.";
        self.starting.iter_mut().for_each(|(prompt, _)| prompt.trouble = Some(warning.to_owned()));
        self.ui.request_repaint();
        false
    }

    pub(super) fn ask_for_export(&mut self) -> Result<(), Error> {
        let (folder, stem) = self.place_for_new();
        let Some(Showing { stage, rig, .. }) = &self.showing else { return Ok(()) };
        let (land, on_screen) = (stage.land(), rig.camera().world_rect());
        let table = self.play.as_mut().and_then(|play| play.live.known.table_mut());
        let whole = table
            .map(|table| whole_area(table, table.game().gm_map()))
            .transpose()?
            .or(land.edge())
            .unwrap_or(on_screen);
        let on_screen = land.edge().and_then(|edge| edge.overlap(on_screen)).unwrap_or(on_screen);
        self.exporting = Some(Exporting::new(
            &folder.join(stem + "-export"),
            whole,
            on_screen,
            native_zoom(land),
            self.play.is_some(),
        ));
        Ok(())
    }

    pub(super) fn follow_export(&mut self, ui: &egui::Context) {
        let copy = |scratch: &Path| {
            let Some(table) = self.play.as_mut().and_then(|play| play.live.known.table_mut()) else {
                let pack = opening::open_pack(self.origin.as_ref().map_or(scratch, |origin| &origin.pack))?;
                return Ok(Table::in_memory(pack.into())?);
            };
            let file = table.path().map_or_else(|| scratch.join("copy.fsgame"), Path::to_owned);
            if table.path().is_none() {
                save_copy(table, &file)?;
            }
            Ok(Table::open_to_read(&file)?)
        };
        if let Some(lines) = self.exporting.as_mut().and_then(|exporting| exporting.show(ui, copy)) {
            self.exporting = None;
            lines.into_iter().for_each(|line| self.notify(line, false));
        }
    }
}

fn save_copy(table: &mut Table, path: &Path) -> Result<(), Error> {
    Ok(table.run(Person::Gm, &format!("save copy {}", quoted(&path.to_string_lossy()))).outcome.map(drop)?)
}
