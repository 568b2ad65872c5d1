//! The Join box.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use farscroll_link::{Error, Guest, Invite};

use crate::dialog::{Answer, Prompt};
use crate::{cache, panels};

/// Connects to a host. `wake` is called from another thread whenever it has sent something.
pub fn join(invite: &Invite, wake: impl Fn() + Send + Sync + 'static) -> Result<Guest, Error> {
    Guest::join(invite, cache::root().join("tiles"), wake)
}

pub(crate) struct Joining {
    prompt: Prompt,
    connecting: Option<(String, Receiver<Result<Guest, Error>>)>,
}

pub(crate) enum Outcome {
    Waiting,
    Cancelled,
    Joined(Box<Guest>),
    /// What was pasted is a pack's URL.
    Pack(PathBuf),
}

impl Joining {
    pub(crate) fn new(invite: String) -> Self {
        Self {
            prompt: Prompt::new("Paste the invite that your GM sent you", "Join", invite).wide(),
            connecting: None,
        }
    }

    pub(crate) fn show(&mut self, ui: &egui::Context) -> Outcome {
        let Some((address, answer)) = &self.connecting else { return self.ask(ui) };
        let mut is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
        panels::centred(ui, "joining", |ui| {
            ui.label(format!("Connecting to {address}…"));
            is_cancelled |= ui.button("Cancel").on_hover_text("Key: Escape").clicked();
        });
        match answer.try_recv() {
            _ if is_cancelled => return Outcome::Cancelled,
            Ok(Ok(guest)) => return Outcome::Joined(guest.into()),
            Ok(Err(error)) => {
                (self.prompt.trouble, self.connecting) = (Some(panels::sentence(&error.to_string())), None)
            }
            Err(_) => {}
        }
        Outcome::Waiting
    }

    fn ask(&mut self, ui: &egui::Context) -> Outcome {
        let text = match self.prompt.show(ui) {
            Answer::Waiting => return Outcome::Waiting,
            Answer::Cancelled => return Outcome::Cancelled,
            Answer::Given(text) => text,
        };
        self.connect(ui, text)
    }

    pub(crate) fn connect(&mut self, ui: &egui::Context, text: String) -> Outcome {
        match text.parse::<Invite>() {
            Ok(invite) => {
                let ((send, answer), ui, waker) = (mpsc::channel(), ui.clone(), ui.clone());
                self.connecting = Some((invite.address(), answer));
                std::thread::spawn(move || {
                    // Nobody listens if the joining was cancelled.
                    _ = send.send(join(&invite, move || waker.request_repaint()));
                    ui.request_repaint();
                });
            }
            Err(_) if farscroll_link::is_url(&text) && text.to_lowercase().contains(".fspack") => {
                return Outcome::Pack(text.into());
            }
            Err(error) => self.prompt.trouble = Some(panels::sentence(&error.to_string())),
        }
        ui.request_repaint();
        Outcome::Waiting
    }
}
