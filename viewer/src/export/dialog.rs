//! The window's Export box.

use std::path::{Path, PathBuf};

use egui::{Context, DragValue, Ui};
use farscroll_table::Table;
use farscroll_world::{Rect, limits};
use glam::DVec2;

use super::{ExportOptions, export, whole_squares};
use crate::dialog::{Answer, Prompt};
use crate::task::Task;
use crate::{Error, keep, panels};

/// Each with its extension, and what it is for.
const FORMATS: [(&str, &str, &str); 6] = [
    (
        "Universal VTT",
        "uvtt",
        "One file with the art, walls, doors and lights. Most tabletops can import it.",
    ),
    ("Foundry", "json", "A scene for Import Data, and its art in a file beside it."),
    ("PNG", "png", "The art alone, exactly."),
    ("JPEG", "jpg", "The art alone, in a smaller file."),
    ("Each chunk", "", "A folder with a Universal VTT file for each chunk."),
    (
        "Web page",
        "",
        "A folder that any static web server shows as a scrolling map, with no notes or secrets.",
    ),
];
const WEB_PAGE: usize = 5;

pub(crate) struct Exporting {
    prompt: Prompt,
    choices: Choices,
    /// It gives the lines to tell the user.
    pub(crate) task: Option<Task<Vec<String>>>,
}

struct Choices {
    format: usize,
    /// A page is made only from a pack.
    is_game: bool,
    whole: Rect,
    on_screen: Rect,
    area: Rect,
    px_per_square: f64,
    player_safe: bool,
}

impl Choices {
    fn show(&mut self, ui: &mut Ui) {
        ui.heading("Export");
        ui.horizontal(|ui| {
            (0..)
                .zip(FORMATS)
                .filter(|&(format, _)| format != WEB_PAGE || !self.is_game)
                .for_each(|(format, (name, ..))| _ = ui.selectable_value(&mut self.format, format, name))
        });
        ui.colored_label(panels::FAINT, FORMATS[self.format].2);
        ui.separator();
        if self.format == WEB_PAGE {
            return;
        }
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.area, self.whole, "Whole map")
                .on_hover_text("Of a map with no end, the ground round its tokens.");
            let is_on = self.area == self.on_screen && self.area != self.whole;
            ui.selectable_label(is_on, "What is on the screen").clicked().then(|| self.area = self.on_screen);
        });
        let (mut at, mut size) = (self.area.min, self.area.size());
        let most = limits::COORDINATE;
        let row = ui.horizontal(|ui| {
            let fields = [
                ("X", &mut at.x, -most),
                ("Y", &mut at.y, -most),
                ("Width", &mut size.x, 0.1),
                ("Height", &mut size.y, 0.1),
            ];
            fields.map(|(name, value, least)| {
                let label = ui.label(name);
                ui.add(DragValue::new(value).range(least..=most).max_decimals(2).min_decimals(0))
                    .labelled_by(label.id)
                    .changed()
            })
        });
        if row.inner.contains(&true) {
            self.area = Rect::new(at, size);
        }
        ui.horizontal(|ui| {
            let (label, pixels) = (ui.label("Pixels to a square"), (size * self.px_per_square).round());
            ui.add(
                DragValue::new(&mut self.px_per_square)
                    .range(limits::PX_PER_SQUARE)
                    .max_decimals(2)
                    .min_decimals(0),
            )
            .labelled_by(label.id);
            ui.colored_label(panels::FAINT, format!("{} x {} px in all", pixels.x, pixels.y));
        });
        ui.checkbox(&mut self.player_safe, "Leave out notes, and turn secret doors into walls");
        ui.separator();
    }
}

impl Exporting {
    /// `stem` is the file's path with no extension.
    pub(crate) fn new(stem: &Path, whole: Rect, on_screen: Rect, px_per_square: f64, is_game: bool) -> Self {
        let path = keep::free_path(
            stem.parent().unwrap_or(stem),
            &stem.file_name().unwrap_or_default().to_string_lossy(),
            FORMATS[0].1,
        );
        let on_screen =
            Rect::new(whole_squares(on_screen).min, whole_squares(on_screen).size().max(DVec2::ONE));
        let choices =
            Choices { format: 0, is_game, whole, on_screen, area: whole, px_per_square, player_safe: false };
        Self {
            prompt: Prompt::for_file("Write it to", "Export", &path, FORMATS[0].1).careful(),
            choices,
            task: None,
        }
    }

    /// Returns what to tell the user, once it has closed. `copy` opens the map afresh, for another thread.
    pub(crate) fn show(
        &mut self,
        ui: &Context,
        copy: impl FnOnce(&Path) -> Result<Table, Error>,
    ) -> Option<Vec<String>> {
        if let Some(task) = &self.task {
            match task.finished() {
                None => return task.show(ui, "Exporting").then(Vec::new),
                Some(Ok(lines)) => return Some(lines),
                Some(Err(error)) => (self.prompt.trouble, self.task) = (Some(error.to_string()), None),
            }
        }
        let answer = self.prompt.show_under(ui, |ui| self.choices.show(ui));
        self.prompt.set_extension(FORMATS[self.choices.format].1);
        match answer {
            Answer::Waiting => {}
            Answer::Cancelled => return Some(Vec::new()),
            Answer::Given(path) => self
                .start(ui, path.into(), copy)
                .unwrap_or_else(|error| self.prompt.trouble = Some(error.to_string())),
        }
        None
    }

    fn start(
        &mut self,
        ui: &Context,
        mut path: PathBuf,
        copy: impl FnOnce(&Path) -> Result<Table, Error>,
    ) -> Result<(), Error> {
        let Choices { format, area, px_per_square, player_safe, .. } = self.choices;
        FORMATS[format].1.is_empty().then(|| path.push(""));
        let scratch = tempfile::tempdir().map_err(|cause| Error::in_file(&std::env::temp_dir(), cause))?;
        let table = copy(scratch.path())?;
        let options = ExportOptions {
            area: Some(area),
            px_per_square: Some(px_per_square),
            player_safe,
            lossless: false,
            // The box has asked about a file, but not about what is in a folder.
            replaces: format != WEB_PAGE,
            is_for_web: format == WEB_PAGE,
        };
        self.task = Some(Task::start(ui, path.clone(), move |progress| {
            let exported = export(table, &path, &options, progress)?;
            drop(scratch);
            Ok([format!("Exported {}", exported.summary(&path))]
                .into_iter()
                .chain(exported.lost.losses().as_deref().map(panels::sentence))
                .collect())
        }));
        Ok(())
    }
}
