//! Work on a file, off the frame's thread.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use egui::{Context, Key};
use farscroll_chunker::Progress;

use crate::{Error, panels};

/// Dropping it cancels it.
pub(crate) struct Task<T> {
    pub(crate) path: PathBuf,
    pub(crate) progress: Progress,
    outcome: Receiver<Result<T, Error>>,
    worker: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Task<T> {
    pub(crate) fn start(
        ui: &Context,
        path: PathBuf,
        work: impl FnOnce(&Progress) -> Result<T, Error> + Send + 'static,
    ) -> Self {
        let (progress, (send, outcome), ui) = (Progress::default(), mpsc::channel(), ui.clone());
        let watched = progress.clone();
        let worker = thread::spawn(move || {
            // Nobody listens if it was cancelled.
            _ = send.send(work(&watched));
            ui.request_repaint();
        });
        Self { path, progress, outcome, worker: Some(worker) }
    }

    pub(crate) fn finished(&self) -> Option<Result<T, Error>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err(Error::in_file(&self.path, "the work on it stopped unexpectedly")))
            }
        }
    }

    /// Shows how far it has come. Returns whether the user has asked to cancel it.
    pub(crate) fn show(&self, ui: &Context, verb: &str) -> bool {
        let mut is_cancelled = ui.input(|input| input.key_pressed(Key::Escape));
        panels::centred(ui, verb, |ui| {
            ui.set_width(340.0);
            let name = self.path.file_name().unwrap_or_default().to_string_lossy();
            ui.add(egui::Label::new(format!("{verb} {name}")).truncate());
            ui.add(egui::ProgressBar::new(self.progress.fraction() as f32).show_percentage());
            is_cancelled |= ui.button("Cancel").on_hover_text("Key: Escape").clicked();
        });
        ui.request_repaint_after(Duration::from_millis(150));
        is_cancelled
    }
}

impl<T> Drop for Task<T> {
    /// Waits for the worker, so that quitting leaves no half-written file.
    fn drop(&mut self) {
        self.progress.cancel();
        _ = self.worker.take().map(JoinHandle::join);
    }
}
