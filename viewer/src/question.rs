//! What the window asks when one of Foundry's files cannot be opened as it is.

use std::path::PathBuf;

use egui::Context;
use farscroll_chunker::{Cause, NO_IMAGE, Options};

use crate::picker::Picker;
use crate::{Error, panels};

pub(crate) struct Question {
    pub(crate) file: PathBuf,
    /// Those that it was tried with.
    options: Options,
    about: About,
    picker: Option<Picker>,
}

enum About {
    /// Each with its name, and its id if it has one.
    Scenes(Vec<(String, Option<String>)>),
    /// Where it was looked for.
    Art(String),
}

impl Question {
    /// Gives the error back, unless an answer can mend it.
    pub(crate) fn after(error: Error, file: PathBuf, options: Options) -> Result<Self, Error> {
        let about = match error {
            Error::Chunker(farscroll_chunker::Error {
                cause: Cause::WhichScene { scenes, missing: None },
                ..
            }) => About::Scenes(scenes),
            Error::Chunker(farscroll_chunker::Error { cause: Cause::NoArt(places), .. }) => {
                About::Art(places)
            }
            error => return Err(error),
        };
        Ok(Self { file, options, about, picker: None })
    }

    /// Once it has closed: the options to try next, unless it was cancelled.
    pub(crate) fn show(&mut self, ui: &Context) -> Option<Option<Options>> {
        let mut options = self.options.clone();
        if let Some(chosen) = self.picker.as_ref().and_then(Picker::answer) {
            (options.image, self.picker) = (chosen.or(options.image), None);
        }
        let modal = egui::Modal::new(egui::Id::unique("question")).show(ui, |ui| {
            ui.set_width(400.0);
            let name = self.file.file_name().unwrap_or_default().to_string_lossy();
            match &self.about {
                About::Scenes(scenes) => {
                    ui.label(format!("{name} holds {} scenes. Which do you want?", scenes.len()));
                    egui::ScrollArea::vertical().max_height(340.0).auto_shrink([false, true]).show(
                        ui,
                        |ui| {
                            for (name, id) in scenes {
                                let button = egui::Button::new(name)
                                    .truncate()
                                    .min_size(egui::vec2(ui.available_width(), 0.0));
                                ui.add(button)
                                    .clicked()
                                    .then(|| options.scene = Some(id.as_ref().unwrap_or(name).clone()));
                            }
                        },
                    );
                }
                About::Art(places) => {
                    _ = ui.label(format!("This scene has no picture. {}.", panels::sentence(places)))
                }
            }
            ui.separator();
            let buttons = ui.horizontal(|ui| {
                if matches!(self.about, About::Scenes(_)) {
                    options.all_scenes |= ui.button("All of them").clicked();
                } else {
                    ui.button("Choose a picture…")
                        .clicked()
                        .then(|| self.picker.get_or_insert_with(|| Picker::for_picture(ui.ctx())));
                    ui.button("Do without").clicked().then(|| options.image = Some(NO_IMAGE.into()));
                }
                ui.button("Cancel").clicked()
            });
            buttons.inner
        });
        if modal.inner || modal.should_close() {
            Some(None)
        } else {
            (options != self.options).then_some(Some(options))
        }
    }
}
