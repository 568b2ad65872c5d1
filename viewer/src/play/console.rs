//! Where commands are typed, and where every command shows.

use std::collections::VecDeque;
use std::ops::Range;

use egui::text::LayoutJob;
use egui::{Event, FontId, Key, Modifiers, RichText, Stroke, TextFormat, Ui};
use farscroll_table::{Completion, Reply, shortened};
use serde_json::Value;

use super::Play;
use crate::dialog::select;
use crate::panels::{ERROR, FAINT, TEXT};

const MOST_ENTRIES: usize = 300;
/// Letters of a line or a reply that are shown.
const LONGEST: usize = 4000;

struct Entry {
    line: String,
    wrong: Option<Range<usize>>,
    reply: Result<String, String>,
}

#[derive(Default)]
pub(super) struct Console {
    pub(super) is_open: bool,
    pub(super) wants_focus: bool,
    entries: VecDeque<Entry>,
    has_news: bool,
    text: String,
    /// Typing that came after a key that acts on the line, and so waits for the next frame.
    typed_ahead: VecDeque<Event>,
    /// How far back the arrows have gone, and what was typed before they did.
    recalled: Option<(usize, String)>,
    /// With the text and the game's revision that it is for.
    completion: (String, u64, Completion),
    /// Which choice Tab last put in, and the text that it left.
    tabbed: Option<(usize, String)>,
}

/// A reply's value without JSON's quotes, and with room to wrap.
fn plain(value: &Value) -> String {
    let inner = |value: &Value| match value {
        Value::Array(items) if items.iter().all(Value::is_number) => plain(value).replace(' ', ""),
        Value::Array(_) | Value::Object(_) => format!("({})", plain(value)),
        _ => plain(value),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Null => "none".to_owned(),
        Value::Array(items) if items.is_empty() => "none".to_owned(),
        Value::Array(items) if items[0].is_object() => items.iter().map(plain).collect::<Vec<_>>().join("\n"),
        Value::Array(items) => items.iter().map(inner).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}: {}", inner(value)))
            .collect::<Vec<_>>()
            .join("   "),
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.to_owned(),
    }
}

impl Console {
    pub(super) fn log(&mut self, line: &str, reply: &Reply) {
        let (wrong, reply) = match &reply.outcome {
            Ok(Value::Null) => (None, Ok(String::new())),
            Ok(Value::String(text)) => (None, Ok(text.clone())),
            Ok(value) => (None, Ok(shortened(&plain(value), LONGEST))),
            Err(refusal) => (refusal.span.clone(), Err(refusal.message.clone())),
        };
        self.has_news = true;
        self.entries.push_back(Entry { line: line.to_owned(), wrong, reply });
        self.entries.drain(..self.entries.len().saturating_sub(MOST_ENTRIES));
    }

    /// Leaves the field only the typing before the first key that acts on the line, and returns that key.
    /// Each line of a paste is entered in turn.
    fn take_key(&mut self, events: &mut Vec<Event>) -> Option<Key> {
        let enter = Event::Key {
            key: Key::Enter,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        for event in events
            .extract_if(.., |event| matches!(event, Event::Text(_) | Event::Paste(_) | Event::Key { .. }))
        {
            let Event::Paste(text) = event else {
                self.typed_ahead.push_back(event);
                continue;
            };
            for line in text.split_inclusive('\n') {
                self.typed_ahead.push_back(Event::Paste(line.trim_end_matches(['\r', '\n']).to_owned()));
                self.typed_ahead.extend(line.ends_with('\n').then(|| enter.clone()));
            }
        }
        while let Some(event) = self.typed_ahead.pop_front() {
            match event {
                Event::Key {
                    key: key @ (Key::Tab | Key::ArrowUp | Key::ArrowDown | Key::Enter),
                    pressed: true,
                    ..
                } => return Some(key),
                event => events.push(event),
            }
        }
        None
    }

    /// Goes one line back through the history, or forward. The mouse's commands are in it too.
    fn recall(&mut self, is_back: bool) {
        let mut lines: Vec<&String> = self.entries.iter().rev().map(|entry| &entry.line).collect();
        lines.dedup();
        let (depth, typed) = self.recalled.take().unwrap_or((0, self.text.clone()));
        let depth = if is_back { (depth + 1).min(lines.len()) } else { depth.saturating_sub(1) };
        self.text =
            depth.checked_sub(1).and_then(|index| lines.get(index).copied()).unwrap_or(&typed).clone();
        self.recalled = (depth > 0).then_some((depth, typed));
    }

    /// Puts in the only choice, or each in turn.
    fn complete(&mut self) {
        let (typed, _, Completion { start, choices, .. }) = &self.completion;
        let index = self.tabbed.as_ref().map_or(0, |(index, _)| (index + 1) % choices.len().max(1));
        if let Some(choice) = choices.get(index) {
            self.text = format!("{}{choice}{}", &typed[..*start], if choices.len() == 1 { " " } else { "" });
            self.tabbed = (choices.len() > 1).then(|| (index, self.text.clone()));
        }
    }
}

impl Entry {
    /// The line, with its wrong word marked.
    fn echo(&self) -> LayoutJob {
        let plain = TextFormat::simple(FontId::monospace(12.0), TEXT);
        let marked = TextFormat { color: ERROR, underline: Stroke::new(1.5, ERROR), ..plain.clone() };
        let (mut job, line) = (LayoutJob::default(), shortened(&self.line, LONGEST));
        let wrong = self.wrong.clone().filter(|wrong| line.get(wrong.clone()).is_some()).unwrap_or(0..0);
        let missing = if self.wrong.as_ref().is_some_and(Range::is_empty) { " ?" } else { "" };
        job.append(&format!("> {}", &line[..wrong.start]), 0.0, plain.clone());
        job.append(&format!("{}{missing}", &line[wrong.clone()]), 0.0, marked);
        job.append(&line[wrong.end..], 0.0, plain);
        job
    }
}

pub(super) fn show(play: &mut Play, ui: &mut Ui) {
    let window = ui.ctx().viewport_rect();
    let taken = if play.chat.is_open { 440.0 } else { 220.0 } + if play.is_editing() { 290.0 } else { 0.0 };
    ui.set_width((window.width() - taken).clamp(300.0, 620.0));
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
    ui.style_mut().interaction.selectable_labels = true;
    let height = (window.height() * 0.22).min(240.0);
    let log = egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height).auto_shrink(false);
    log.stick_to_bottom(true).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.label(
            RichText::new("Type `help` for the commands. What the mouse does shows here too.").color(FAINT),
        );
        for entry in &play.console.entries {
            ui.label(entry.echo());
            match &entry.reply {
                Ok(text) if text.is_empty() => {}
                Ok(text) => _ = ui.label(RichText::new(text).monospace().color(FAINT)),
                Err(text) => _ = ui.label(RichText::new(text).color(ERROR)),
            }
        }
        if std::mem::take(&mut play.console.has_news) {
            ui.scroll_to_cursor_animation(None, egui::style::ScrollAnimation::none());
        }
    });
    ui.separator();

    let (id, console) = (egui::Id::unique("console line"), &mut play.console);
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let key = has_focus.then(|| ui.input_mut(|input| console.take_key(&mut input.events))).flatten();
    if !has_focus {
        console.typed_ahead.clear();
    }
    let field = egui::TextEdit::singleline(&mut console.text)
        .id(id)
        .code_editor()
        .hint_text("Command")
        .desired_width(f32::INFINITY);
    let field = ui.add(field);
    if !ui.is_sizing_pass() && std::mem::take(&mut console.wants_focus) {
        field.request_focus();
    }
    console.is_open &= !(field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)));
    console.tabbed.take_if(|(_, text)| *text != console.text);
    let revision = play.live.known.revision();
    let is_stale = console.completion.0 != console.text || console.completion.1 != revision;
    if console.tabbed.is_none() && (is_stale || console.text.is_empty()) {
        let who = play.live.known.person();
        console.completion = (console.text.clone(), revision, play.live.known.complete(who, &console.text));
    }
    let Completion { choices, usage, .. } = &console.completion.2;
    for hint in [usage.unwrap_or("Tab completes. Up and Down go through the history."), &choices.join("  ")] {
        ui.add(egui::Label::new(RichText::new(hint).monospace().size(11.0).color(FAINT)).truncate());
    }
    let Some(key) = key else { return };
    match key {
        Key::Tab => console.complete(),
        Key::Enter => {
            console.recalled = None;
            let line = std::mem::take(&mut console.text);
            if !farscroll_table::is_blank(&line) {
                // The log shows a refusal. The rest of a paste may depend on the line.
                play.run(line.trim(), |play, outcome| {
                    play.console
                        .typed_ahead
                        .retain(|event| outcome.is_ok() || !matches!(event, Event::Paste(_)));
                });
            }
        }
        _ => console.recall(key == Key::ArrowUp),
    }
    let end = play.console.text.chars().count();
    select(ui.ctx(), id, end, end);
    ui.ctx().request_repaint();
}
