//! What has been said and rolled, and a line to add to it.

use egui::text::LayoutJob;
use egui::{Color32, FontId, Key, RichText, TextFormat, Ui};
use farscroll_table::{Message, Person, quoted};

use crate::panels::{ERROR, FAINT, TEXT};
use crate::play::Play;

const WIDTH: f32 = 270.0;
const PRIVATE: Color32 = Color32::from_rgb(206, 176, 255);

#[derive(Default)]
pub(in crate::play) struct Chat {
    pub(in crate::play) is_open: bool,
    pub(in crate::play) wants_focus: bool,
    pub(in crate::play) unread: usize,
    text: String,
    /// A name, since ids do not outlive a connection. Without one, everyone.
    to: Option<String>,
    trouble: Option<String>,
    is_locked: bool,
}

impl Chat {
    pub(in crate::play) fn new(is_open: bool) -> Self {
        Self { is_open, ..Self::default() }
    }

    /// What was said of a lock goes when it does.
    pub(super) fn follow_lock(&mut self, is_locked: bool) {
        if std::mem::replace(&mut self.is_locked, is_locked) && !is_locked {
            self.trouble = None;
        }
    }
}

/// A player's colour may be too dark to read on a panel.
fn legible([r, g, b]: [u8; 3]) -> Color32 {
    Color32::from_rgb(r, g, b).lerp_to_gamma(Color32::WHITE, 0.35)
}

fn laid_out(message: &Message) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut add = |text: &str, colour: Color32, size: f32| {
        job.append(
            text,
            0.0,
            TextFormat {
                valign: egui::Align::Center,
                ..TextFormat::simple(FontId::proportional(size), colour)
            },
        )
    };
    let colour = if message.to.is_some() { PRIVATE } else { TEXT };
    add(&message.from, legible(message.colour), 13.0);
    if let Some(to) = &message.to {
        let is_own = *to == message.from || to == "GM" && message.from.starts_with("GM ");
        add(&if is_own { ", in secret,".to_owned() } else { format!(" to {to}") }, PRIVATE, 13.0);
    }
    match &message.roll {
        None => add(&format!(": {}", message.text), colour, 13.0),
        Some(roll) => {
            add(&format!(" rolls {}", roll.formula), FAINT, 13.0);
            if !message.text.is_empty() {
                add(&format!(" ({})", message.text), colour, 13.0);
            }
            add(&format!(": {} = ", roll.working), FAINT, 13.0);
            add(&roll.total.to_string(), Color32::WHITE, 17.0);
        }
    }
    job
}

/// What was typed, as a command. Something private is never rolled in the open.
fn command(to: Option<&str>, text: &str) -> String {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    match (&*first.to_lowercase(), to) {
        ("/roll" | "/r", Some(_)) => format!("gmroll {rest}"),
        _ if text.starts_with('/') => text.to_owned(),
        (_, None) => format!("say {}", quoted(text)),
        (_, Some(name)) => format!("whisper \"{}\" {}", name.replace('"', "\"\""), quoted(text)),
    }
}

pub(super) fn show(play: &mut Play, ui: &mut Ui, height: f32) {
    ui.set_width(WIDTH);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
    let log =
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).stick_to_bottom(true);
    log.auto_shrink([false, true]).show(ui, |ui| {
        ui.style_mut().interaction.selectable_labels = true;
        if play.live.chat.is_empty() {
            ui.label(
                RichText::new("Type to talk, or roll with /roll 2d6+3.\n/gmroll is for the GM's eyes.")
                    .color(FAINT),
            );
        }
        play.live.chat.iter().for_each(|message| _ = ui.label(laid_out(message)));
        if std::mem::take(&mut play.chat.unread) > 0 {
            ui.scroll_to_cursor_animation(None, egui::style::ScrollAnimation::none());
        }
    });
    play.chat.trouble.iter().for_each(|trouble| _ = ui.colored_label(ERROR, trouble));
    let (game, me) = (play.live.known.game(), play.live.known.person());
    let others = [Person::Gm]
        .into_iter()
        .chain(game.players.keys().copied().map(Person::Player))
        .filter(|&who| who != me);
    let name = |to: &Option<String>| format!("To {}", to.as_deref().unwrap_or("all"));
    let chat = &mut play.chat;
    let row = ui.horizontal(|ui| {
        let list =
            egui::ComboBox::from_id_salt("chat to").width(60.0).truncate().selected_text(name(&chat.to));
        let choices = [None].into_iter().chain(others.map(|who| Some(game.person_name(who).to_owned())));
        let list = list.show_ui(ui, |ui| {
            choices.for_each(|to| _ = ui.selectable_value(&mut chat.to, to.clone(), name(&to)))
        });
        list.response.on_hover_text("Who reads it.\nCommands: say, whisper, gm");
        let field =
            egui::TextEdit::singleline(&mut chat.text).id(egui::Id::unique("chat line")).hint_text("Message");
        ui.add(field.desired_width(f32::INFINITY))
    });
    let is_entered = row.inner.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    let text = chat.text.trim().to_owned();
    // Enter on an empty line gives the keys back to the map.
    if is_entered && !text.is_empty() || !ui.is_sizing_pass() && std::mem::take(&mut chat.wants_focus) {
        row.inner.request_focus();
    }
    if is_entered && !text.is_empty() {
        (chat.text, chat.trouble) = (String::new(), None);
        play.run(&command(play.chat.to.as_deref(), &text), move |play, outcome| {
            // A roll's answer is in the chat, and any other's in the console.
            play.console.is_open |=
                outcome.as_ref().is_ok_and(|value| !value.is_null() && value.get("dice").is_none());
            if let Err(refusal) = outcome {
                play.chat.trouble = Some(crate::panels::sentence(&refusal));
                play.chat.text =
                    if play.chat.text.is_empty() { text } else { std::mem::take(&mut play.chat.text) };
            }
        });
    }
}
